//! The oracle: textbook branch-and-bound in exact arithmetic. It shares no code with any engine, and
//! has no presolve, cuts, symmetry or tolerances.

mod integer_problem;
mod tableau;

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;
use orbitope::{Bounds, Problem};

pub use self::integer_problem::DecimalInterpretation;
use self::integer_problem::{IntegerProblem, Restriction};
use self::tableau::{Range, Tableau};

struct Node {
    tableau: Tableau,
    /// The optimum of its relaxation, without the constant, or minus infinity.
    bound: f64,
    /// The choices that no branching has made yet.
    open: Vec<usize>,
}

/// The optimum, as one to minimise: infinity if there is no solution, and minus infinity if there
/// is no best. Returns `None` if `node_limit` nodes do not suffice.
pub fn compute_optimum(
    problem: &Problem,
    interpretation: DecimalInterpretation,
    node_limit: usize,
) -> Option<f64> {
    let integer_problem = IntegerProblem::from_problem(problem, interpretation);
    let open = (0..integer_problem.choices.len()).collect();
    let start = Node { tableau: integer_problem.tableau.clone(), bound: f64::NEG_INFINITY, open };
    let mut nodes = Vec::from_iter(start.create_child(&integer_problem.bounds, &integer_problem));
    for _ in 0..node_limit {
        let Some(mut node) = nodes.pop() else { return Some(f64::INFINITY) };
        let Some(branches) = node.find_branches(problem, &integer_problem) else {
            return Some(node.bound + problem.sense.sign() * problem.objective_constant);
        };
        for child in
            branches.iter().filter_map(|branch| node.create_child(branch, &integer_problem))
        {
            nodes.insert(nodes.partition_point(|other| other.bound >= child.bound), child);
        }
    }
    None
}

/// The [`compute_optimum`] among the solutions that share their integer variables with `values`.
pub fn compute_optimum_with_fixed_integers(
    problem: &Problem,
    values: &[f64],
    node_limit: usize,
) -> Option<f64> {
    let mut fixed = problem.clone();
    for ((col, variable), value) in problem.variables().enumerated().zip(values) {
        let (Bounds { lower, upper }, value) = (variable.bounds, value.round());
        if variable.kind.is_integer() {
            fixed.variable_mut(col).bounds = Bounds::new(lower.max(value), upper.min(value));
        }
    }
    compute_optimum(&fixed, DecimalInterpretation::Shortest, node_limit)
}

impl Node {
    /// Returns `None` if it has no solution.
    fn create_child(
        &self,
        restriction: &Restriction,
        integer_problem: &IntegerProblem,
    ) -> Option<Self> {
        let mut tableau = self.tableau.clone();
        let is_feasible =
            restriction.iter().all(|(variable, range)| tableau.restrict(*variable, range))
                && tableau.make_feasible(self.bound.is_finite());
        is_feasible.then(|| {
            let bound = if tableau.optimise() {
                let scale =
                    tableau.denominator() * &integer_problem.unit * &integer_problem.cost_unit;
                divide_to_f64(tableau.objective(), &scale)
            } else {
                f64::NEG_INFINITY
            };
            Self { tableau, bound, open: self.open.clone() }
        })
    }

    /// Returns `None` if the node's point is a solution. If its relaxation is unbounded as well,
    /// every choice has been made, so integer multiples of the ray give arbitrarily good solutions.
    fn find_branches(
        &mut self,
        problem: &Problem,
        integer_problem: &IntegerProblem,
    ) -> Option<Vec<Restriction>> {
        let holds = |restriction: &Restriction| {
            restriction.iter().all(|(variable, range)| self.tableau.is_within(*variable, range))
        };
        let is_needed = |&choice: &usize| {
            self.bound.is_infinite() || !integer_problem.choices[choice].iter().any(holds)
        };
        if let Some(position) = self.open.iter().position(is_needed) {
            return Some(integer_problem.choices[self.open.remove(position)].clone());
        }
        let step = self.tableau.denominator() * &integer_problem.unit;
        let mut integers = problem
            .variables()
            .iter()
            .enumerate()
            .filter(|(_, variable)| variable.kind.is_integer());
        integers.find_map(|(index, _)| {
            let value = self.tableau.value(index);
            let floor = (&value).div_euclid(&step);
            (&floor * &step != value).then(|| {
                let (below, above) =
                    (&floor * &integer_problem.unit, (floor + 1) * &integer_problem.unit);
                vec![
                    vec![(index, Range(Some(above), None))],
                    vec![(index, Range(None, Some(below)))],
                ]
            })
        })
    }
}

/// To double precision, even where both numbers are beyond a double's range.
fn divide_to_f64(numerator: IBig, denominator: &IBig) -> f64 {
    const FRACTION_BITS: usize = 128;
    ((numerator << FRACTION_BITS) / denominator).to_f64().value() / 2f64.powi(FRACTION_BITS as i32)
}

#[cfg(test)]
mod tests {
    use orbitope::{Term, Variable};

    use super::*;

    /// Minimises `x - 2y` over integers from 0 up, with `a·x + b·y` within `sides`.
    fn minimize_over_row(a: f64, b: f64, row_bounds: Bounds) -> Option<f64> {
        let mut problem = Problem::default();
        let terms = [(1.0, a), (-2.0, b)].map(|(cost, coefficient)| {
            let col = problem.add_variable("", Variable::integer(Bounds::at_least(0.0), cost));
            Term { col, coefficient }
        });
        problem.add_row("", row_bounds, terms);
        compute_optimum(&problem, DecimalInterpretation::Shortest, 100)
    }

    #[test]
    fn every_status_is_exact() {
        assert_eq!(minimize_over_row(0.1, 0.2, Bounds::exactly(0.3)), Some(-1.0));
        assert_eq!(minimize_over_row(1e13, 1e13, Bounds::at_most(2e13 - 1.0)), Some(-2.0));
        assert_eq!(minimize_over_row(3.0, 5.0, Bounds::exactly(7.0)), Some(f64::INFINITY));
        assert_eq!(minimize_over_row(2.0, -3.0, Bounds::exactly(1.0)), Some(f64::NEG_INFINITY));
        assert_eq!(minimize_over_row(2.0, -2.0, Bounds::exactly(1.0)), None);
    }
}
