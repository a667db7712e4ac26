//! The result of solving a model, read by handle.

use orbitope_model::{BasicSolution, BasisStatus, Col, Row, Status};

use super::numbering::Numbering;
use super::{Constr, Expr, Var};
use crate::{Answer, Solution};

/// The result of [`Model::solve`](super::Model::solve). It stays valid while the model is edited.
///
/// A getter returns `None` if the solve did not produce the value, or if the handle is newer than
/// it.
#[derive(Clone, Debug)]
pub struct Solved {
    /// The status, bound, statistics and everything else, by [`col`](Self::col) and
    /// [`row`](Self::row).
    pub answer: Answer,
    pub(super) vars: Numbering<Var, Col>,
    pub(super) constrs: Numbering<Constr, Row>,
}

impl Solved {
    /// How the solve ended.
    pub fn status(&self) -> Status {
        self.answer.status
    }

    /// The objective value of the best solution.
    pub fn objective(&self) -> Option<f64> {
        Some(self.get_pool_solution(0)?.objective)
    }

    /// A variable's value in the best solution.
    pub fn value(&self, var: Var) -> Option<f64> {
        self.get_pool_value(0, var)
    }

    /// An expression's value in the best solution.
    pub fn evaluate(&self, expr: &Expr) -> Option<f64> {
        let add = |sum: f64, &(var, factor): &(Var, f64)| Some(sum + factor * self.value(var)?);
        expr.terms.iter().try_fold(expr.constant, add)
    }

    /// The number of solutions in the pool.
    pub fn pool_size(&self) -> usize {
        self.answer.solution.iter().len() + self.answer.pool_solutions.len()
    }

    /// One of the solutions in the pool. The best has index 0.
    pub fn get_pool_solution(&self, index: usize) -> Option<&Solution> {
        match index.checked_sub(1) {
            None => self.answer.solution.as_ref(),
            Some(index) => self.answer.pool_solutions.get(index),
        }
    }

    /// A variable's value in one of the solutions in the pool.
    pub fn get_pool_value(&self, index: usize, var: Var) -> Option<f64> {
        Some(self.get_pool_solution(index)?.values[self.col(var)?] + 0.0)
    }

    /// For a linear program: the change in the objective for a unit increase in the active bound.
    pub fn dual(&self, constr: Constr) -> Option<f64> {
        Some(self.vertex()?.duals[self.row(constr)?] + 0.0)
    }

    /// For a linear program: a variable's reduced cost.
    pub fn reduced_cost(&self, var: Var) -> Option<f64> {
        Some(self.vertex()?.reduced_costs[self.col(var)?] + 0.0)
    }

    /// For a linear program: a variable's status in the optimal basis.
    pub fn var_status(&self, var: Var) -> Option<BasisStatus> {
        Some(self.vertex()?.basis.cols[self.col(var)?])
    }

    /// For a linear program: a constraint's status in the optimal basis.
    pub fn constr_status(&self, constr: Constr) -> Option<BasisStatus> {
        Some(self.vertex()?.basis.rows[self.row(constr)?])
    }

    /// The column that a variable had in the solve.
    pub fn col(&self, var: Var) -> Option<Col> {
        self.vars.get_index(var)
    }

    /// The row that a constraint had in the solve.
    pub fn row(&self, constr: Constr) -> Option<Row> {
        self.constrs.get_index(constr)
    }

    fn vertex(&self) -> Option<&BasicSolution> {
        self.answer.vertex.as_ref()
    }
}
