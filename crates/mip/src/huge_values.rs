//! Finding a solution near an LP optimum whose integer variables exceed 2^53.
//!
//! There, neighbouring doubles are more than 1 apart, so rounding violates the tight rows and no
//! branching can repair them. Tightening the inequalities by more than the rounding error gives a
//! solution whose objective is within the resolution of the bound.

use orbitope_base::Idx;
use orbitope_model::Bounds;

use crate::node_solver::NodeSolver;
use orbitope_search::TaskContext;

/// From `MIN_HUGE_VALUE` on, not every integer is a double.
const MIN_HUGE_VALUE: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// A row with a huge term is tightened by this fraction of its terms.
const ROW_MARGIN: f64 = 1e-12;

impl NodeSolver {
    /// Whether an integer variable's LP value is too large to branch on.
    pub fn has_huge_integer(&self) -> bool {
        self.presolved.integers.iter().any(|&col| self.lp.value(col).abs() >= MIN_HUGE_VALUE)
    }

    /// Submits the rounded optimum of the node's LP with its huge rows tightened.
    pub fn submit_interior_point(&mut self, context: &mut TaskContext) {
        let mut problem = self.create_node_problem(context).problem;
        for row in problem.row_bounds().indices() {
            let Bounds { lower, upper } = problem.row_bounds()[row];
            let sizes = problem
                .row_terms(row)
                .iter()
                .map(|term| (term.coefficient.abs(), self.lp.values[term.col.index()].abs()));
            let margin: f64 = sizes.clone().map(|(entry, value)| entry * ROW_MARGIN * value).sum();
            // A smaller margin would not even cover the rounding to integers.
            if margin > sizes.map(|(entry, _)| entry).sum() && upper - lower > 2.0 * margin {
                problem.set_row_bounds(row, Bounds::new(lower + margin, upper - margin));
            }
        }
        if let Some(vertex) = self.run_lp_solver(&problem, context).basic_solution {
            self.submit_point(&vertex.values, context);
        }
    }
}
