//! A solution in GLPK's representation: a value for every row and column, for any status.

use orbitope_base::Idx;
use orbitope_model::{BasicSolution, Basis, BasisStatus, Bounds, Problem, Row};

/// The method that produced a solution, which determines the layout of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolutionKind {
    /// The simplex method: values, duals and a basis.
    Basic,
    /// The interior-point method: values and duals.
    Interior,
    /// Branch-and-cut: values only.
    Integer,
}

/// The status of a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolutionStatus {
    /// The solution is optimal.
    Optimal,
    /// The solution is feasible.
    Feasible,
    /// The solution is feasible, and the objective is unbounded.
    Unbounded,
    /// The solution is infeasible, but the problem may be feasible.
    Intermediate,
    /// The problem has no feasible solution.
    Infeasible,
    /// The status is unknown.
    Undefined,
}

impl SolutionStatus {
    /// Whether the values satisfy the problem.
    pub fn is_feasible(self) -> bool {
        matches!(self, Self::Optimal | Self::Feasible | Self::Unbounded)
    }
}

/// The solution values of one row or column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    /// The basis status, in a basic solution.
    pub status: BasisStatus,
    /// The value of a column, or the activity of a row.
    pub value: f64,
    /// The reduced cost of a column, or the dual value of a row.
    pub dual: f64,
}

impl Entry {
    /// Returns the basis status as one of GLPK's letters `b l u f s`, given the entry's `bounds`.
    pub fn get_status_letter(self, bounds: Bounds) -> char {
        match self.status {
            BasisStatus::Basic => 'b',
            _ if bounds.lower == bounds.upper => 's',
            BasisStatus::AtLower => 'l',
            BasisStatus::AtUpper => 'u',
            BasisStatus::Free => 'f',
        }
    }
}

/// The outcome of a solve.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The method that produced the solution.
    pub kind: SolutionKind,
    /// The status of the solution.
    pub status: SolutionStatus,
    /// The objective value.
    pub objective: f64,
    /// One entry for each row.
    pub rows: Vec<Entry>,
    /// One entry for each variable.
    pub cols: Vec<Entry>,
}

impl Solution {
    /// Creates a solution in which all values are zero and all rows are basic.
    pub fn zeroed(problem: &Problem, kind: SolutionKind, standing: SolutionStatus) -> Self {
        let cols = problem.variables().iter().map(|variable| {
            let status = match variable.bounds {
                Bounds::FREE => BasisStatus::Free,
                Bounds { lower, upper } if lower.abs() <= upper.abs() => BasisStatus::AtLower,
                _ => BasisStatus::AtUpper,
            };
            Entry { status, ..Entry::default() }
        });
        let rows = vec![Entry::default(); problem.row_bounds().len()];
        Self { kind, status: standing, objective: 0.0, rows, cols: cols.collect() }
    }

    /// Sets the column `values`, and copies the duals and basis of `vertex` if it is given.
    pub fn set_values(
        &mut self,
        problem: &Problem,
        values: &[f64],
        vertex: Option<&BasicSolution>,
    ) {
        self.cols.iter_mut().zip(values).for_each(|(entry, &value)| entry.value = value);
        self.objective = problem.objective_constant + self.compute_cost(problem);
        for row in problem.row_bounds().indices() {
            self.rows[row.index()].value = self.compute_activity(problem, row);
        }
        let Some(BasicSolution { duals, reduced_costs, basis, .. }) = vertex else { return };
        for (col, entry) in problem.variables().indices().zip(&mut self.cols) {
            (entry.status, entry.dual) = (basis.cols[col], reduced_costs[col]);
        }
        for ((row, bounds), entry) in problem.row_bounds().enumerated().zip(&mut self.rows) {
            (entry.status, entry.dual) = (basis.rows[row], duals[row]);
            // A nonbasic row is at its bound by definition, whatever the roundoff error in its
            // activity.
            match entry.status {
                BasisStatus::AtLower if bounds.lower.is_finite() => entry.value = bounds.lower,
                BasisStatus::AtUpper if bounds.upper.is_finite() => entry.value = bounds.upper,
                _ => {}
            }
        }
    }

    /// Returns the objective value without its constant.
    pub fn compute_cost(&self, problem: &Problem) -> f64 {
        let terms = problem.variables().iter().zip(&self.cols);
        terms.map(|(variable, entry)| variable.cost * entry.value).sum()
    }

    pub(super) fn compute_activity(&self, problem: &Problem, row: Row) -> f64 {
        let terms = problem.row_terms(row).iter();
        terms.map(|term| term.coefficient * self.cols[term.col.index()].value).sum()
    }

    /// Returns the values, duals and basis. The basis is empty unless `kind` is `Basic`.
    pub fn to_vertex(&self) -> BasicSolution {
        let (rows, cols) = (|| self.rows.iter(), || self.cols.iter());
        let basis = (self.kind == SolutionKind::Basic).then(|| Basis {
            cols: cols().map(|entry| entry.status).collect(),
            rows: rows().map(|entry| entry.status).collect(),
        });
        BasicSolution {
            values: cols().map(|entry| entry.value).collect(),
            duals: rows().map(|entry| entry.dual).collect(),
            reduced_costs: cols().map(|entry| entry.dual).collect(),
            basis: basis.unwrap_or_default(),
        }
    }
}
