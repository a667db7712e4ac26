//! Several objectives. Those of equal priority are blended, and the blends are optimised in order
//! of priority, each under a row that keeps the earlier ones at their optima. The tolerances have
//! Gurobi's meanings, which differ between linear and mixed-integer programs.

use std::collections::BTreeMap;

use orbitope_check::check;
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Callback, Problem, Sense, Status, Term};

use super::lowering::validate_problem;
use super::{Expr, Model, ModelError, merge_terms};
use crate::{Answer, Job};

/// The priority, weight and tolerances of one of several objectives.
///
/// ```
/// use orbitope::{Bounds, Model, Parameters, Rank, Sense, Variable};
///
/// let mut model = Model::default();
/// let amount = Variable::continuous(Bounds::new(0.0, 6.0), 0.0);
/// let [x, y] = ["x", "y"].map(|name| model.add_var(name, amount));
/// model.add_constr("total", (x + y).at_most(10.0));
/// model.set_sense(Sense::Maximize);
/// model.set_ranked_objective(0, x, Rank { priority: 1, ..Rank::default() });
/// model.set_ranked_objective(1, y, Rank { priority: 2, ..Rank::default() });
///
/// let solved = model.solve(&Parameters::default())?;
/// assert_eq!([x, y].map(|var| solved.value(var)), [Some(4.0), Some(6.0)]);
/// # Ok::<(), orbitope::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rank {
    /// Objectives of higher priority are optimised first.
    pub priority: i32,
    /// Its factor in the blend of its priority. A negative one reverses the model's sense.
    pub weight: f64,
    /// How much worse than its optimum it may become, for the sake of lower priorities.
    ///
    /// In a linear program it is a threshold instead: a variable or row stays at its bound in later
    /// stages if its reduced cost or dual value exceeds this in magnitude.
    pub absolute_tolerance: f64,
    /// The allowed degradation as a fraction of the optimum. The larger of the two tolerances
    /// applies. A linear program ignores it.
    pub relative_tolerance: f64,
}

impl Default for Rank {
    fn default() -> Self {
        Self { priority: 0, weight: 1.0, absolute_tolerance: 0.0, relative_tolerance: 0.0 }
    }
}

/// The objectives of one priority.
#[derive(Default)]
struct Blend {
    objective: Expr,
    absolute_tolerance: f64,
    relative_tolerance: f64,
}

impl Model {
    /// Sets one of several objectives. Index 0 is the ordinary objective, whose value a solve
    /// reports.
    pub fn set_ranked_objective(&mut self, index: usize, objective: impl Into<Expr>, rank: Rank) {
        self.set_objective_count(self.objectives.len().max(index + 1));
        self.objectives[index].1 = rank;
        match index {
            0 => self.set_objective(objective),
            _ => self.objectives[index].0 = objective.into(),
        }
    }

    /// One of several objectives.
    pub fn get_ranked_objective(&self, index: usize) -> Option<(Expr, Rank)> {
        let (mut objective, rank) = self.objectives.get(index)?.clone();
        objective.terms.retain(|&(var, _)| self.col(var).is_some());
        Some((if index == 0 { self.objective() } else { objective }, rank))
    }

    /// The number of ranked objectives; zero if there is only the ordinary one.
    pub fn objective_count(&self) -> usize {
        self.objectives.len()
    }

    /// Removes the last ranked objectives, or adds empty ones.
    pub fn set_objective_count(&mut self, count: usize) {
        self.objectives.resize_with(count, Default::default);
    }

    /// Returns the blended objectives, by decreasing priority.
    fn compute_blends(&self) -> impl Iterator<Item = Blend> {
        let mut blends = BTreeMap::<i32, Blend>::new();
        for (objective, rank) in (0..).map_while(|index| self.get_ranked_objective(index)) {
            let blend = blends.entry(rank.priority).or_default();
            blend.objective += rank.weight * objective;
            blend.absolute_tolerance = blend.absolute_tolerance.max(rank.absolute_tolerance);
            blend.relative_tolerance = blend.relative_tolerance.max(rank.relative_tolerance);
        }
        blends.into_values().rev()
    }

    pub(super) fn solve_multi_objective(
        &self,
        problem: &Problem,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Result<Answer, ModelError> {
        let (mut stage, mut hints, mut combined) = (problem.clone(), self.create_hints(), None);
        let mut job = job.clone();
        for blend in self.compute_blends() {
            let terms = merge_terms(self.map_terms_to_columns(&blend.objective.terms));
            set_objective(&mut stage, &terms, blend.objective.constant);
            validate_problem(&stage)?;
            let answer = self.solve_with_distinct_pool(&stage, &hints, &job, callback)?;
            job.deduct_from_limits(&answer);
            let is_finished = matches!(answer.status, Status::Optimal | Status::GapLimit);
            let answer = combine_stages(combined.take(), answer);
            let answer = combined.insert(answer);
            let Some(best) = answer.solution.as_ref().filter(|_| is_finished) else { break };
            let cutoff = job.parameters().cutoff();
            if cutoff.is_finite() {
                stage.add_row(
                    "cutoff",
                    blend.compute_term_bounds(cutoff, stage.sense),
                    terms.clone(),
                );
            }
            match &answer.vertex {
                Some(vertex) if blend.absolute_tolerance > 0.0 => {
                    fix_by_reduced_cost(&mut stage, vertex, blend.absolute_tolerance);
                }
                _ => {
                    let degradation = blend.compute_max_degradation(best.objective, &stage);
                    let limit = best.objective + stage.sense.sign() * degradation;
                    stage.add_row("optimum", blend.compute_term_bounds(limit, stage.sense), terms);
                }
            }
            // These are values of the first stage's objective, and mean nothing for later ones.
            for name in ["Cutoff", "BestObjStop", "BestBdStop"] {
                job.parameters_mut().set(name, f64::INFINITY).expect("the value is within range");
            }
            hints.starts =
                vec![best.values.enumerated().map(|(col, &value)| (col, value)).collect()];
        }
        let mut answer = combined.expect("there is at least one objective");
        for solution in answer.solution.iter_mut().chain(&mut answer.pool_solutions) {
            solution.objective = check(problem, &solution.values).objective;
        }
        // The stages' bounds and duals belong to other objectives and rows than the model's.
        answer.bound = match &answer.solution {
            Some(solution) if answer.status == Status::Optimal => solution.objective,
            _ => -problem.sense.sign() * f64::INFINITY,
        };
        (answer.vertex, answer.certificate) = (None, None);
        Ok(answer)
    }
}

impl Blend {
    /// How much worse than `optimum` the blend may become in the stages after `stage`.
    fn compute_max_degradation(&self, optimum: f64, stage: &Problem) -> f64 {
        let relative_tolerance = if stage.is_continuous() { 0.0 } else { self.relative_tolerance };
        self.absolute_tolerance.max(relative_tolerance * optimum.abs())
    }

    /// The range of the blend's terms in which its value is no worse than `limit`.
    fn compute_term_bounds(&self, limit: f64, sense: Sense) -> Bounds {
        let limit = limit - self.objective.constant;
        if sense == Sense::Minimize { Bounds::at_most(limit) } else { Bounds::at_least(limit) }
    }
}

/// Fixes each variable and row whose reduced cost or dual exceeds `threshold` at its active bound.
fn fix_by_reduced_cost(stage: &mut Problem, vertex: &BasicSolution, threshold: f64) {
    let fix = |bounds: Bounds, status: BasisStatus, reduced_cost: f64| match status {
        _ if reduced_cost.abs() <= threshold => bounds,
        BasisStatus::AtLower => Bounds::exactly(bounds.lower),
        BasisStatus::AtUpper => Bounds::exactly(bounds.upper),
        _ => bounds,
    };
    for (col, &reduced_cost) in vertex.reduced_costs.enumerated() {
        let bounds = &mut stage.variable_mut(col).bounds;
        *bounds = fix(*bounds, vertex.basis.cols[col], reduced_cost);
    }
    for (row, &dual) in vertex.duals.enumerated() {
        stage.set_row_bounds(row, fix(stage.row_bounds()[row], vertex.basis.rows[row], dual));
    }
}

fn set_objective(problem: &mut Problem, terms: &[Term], constant: f64) {
    problem.variables().indices().for_each(|col| problem.variable_mut(col).cost = 0.0);
    terms.iter().for_each(|term| problem.variable_mut(term.col).cost = term.coefficient);
    problem.objective_constant = constant;
}

/// Merges the answer of the `earlier` stages into that of the `later` one.
fn combine_stages(earlier: Option<Answer>, mut later: Answer) -> Answer {
    let Some(earlier) = earlier else { return later };
    later.status = match later.status {
        Status::Optimal => earlier.status,
        // The earlier solution satisfies every row, so only roundoff error can have caused this.
        Status::Infeasible => Status::Numeric,
        status => status,
    };
    later.add_statistics(&earlier);
    later.solution = later.solution.or(earlier.solution);
    later
}
