//! The dual of a linear program. It has a row for each variable, so its bases are the smaller when
//! the rows far outnumber the variables.
//!
//! Each finite bound of a row or variable becomes a variable: its multiplier. A bound is active in
//! a basis of the program exactly when its multiplier is basic in the matching basis of the dual.

use orbitope_base::{CsrStorage, Idx};
use orbitope_model::{Basis, BasisStatus, Bounds, Col, Problem, Sense, Term, Tolerances, Variable};

/// The dual of a problem, with the mapping of its bases to the primal.
pub struct Dual {
    /// The dual program.
    pub problem: Problem,
    /// The bound that each multiplier belongs to. Its index counts the variables, then the rows.
    primal_bounds: Vec<(usize, BasisStatus)>,
    primal_index_count: usize,
}

impl Dual {
    /// Forms the dual of `primal`.
    pub fn new(primal: &Problem) -> Self {
        let (variables, rows) = (primal.variables(), primal.row_bounds());
        let (mut problem, mut primal_bounds) = (Problem::default(), Vec::new());
        problem.sense = Sense::Maximize;
        // The rows of the dual are the sign conditions on the reduced costs of the primal.
        let Tolerances { feasibility, optimality, integrality } = primal.tolerances;
        problem.tolerances =
            Tolerances { feasibility: optimality, optimality: feasibility, integrality };
        problem.objective_constant = primal.sense.sign() * primal.objective_constant;
        let all_bounds =
            variables.iter().map(|variable| variable.bounds).chain(rows.iter().copied());
        for (primal_index, Bounds { lower, upper }) in all_bounds.enumerate() {
            let mut add = |bound_status, bound: f64, signs| {
                if bound.is_finite() {
                    problem.add_variable("", Variable::continuous(signs, bound));
                    primal_bounds.push((primal_index, bound_status));
                }
            };
            if lower == upper {
                add(BasisStatus::AtLower, lower, Bounds::FREE);
            } else {
                add(BasisStatus::AtLower, lower, Bounds::at_least(0.0));
                add(BasisStatus::AtUpper, upper, Bounds::at_most(0.0));
            }
        }
        let entries =
            primal_bounds.iter().enumerate().flat_map(|(multiplier, &(primal_index, _))| {
                let row = primal_index.checked_sub(variables.len());
                let unit_term =
                    row.is_none().then_some(Term { col: Col::new(primal_index), coefficient: 1.0 });
                let terms =
                    row.map_or(&[][..], |row| primal.row_terms(Idx::new(row))).iter().copied();
                terms
                    .chain(unit_term)
                    .map(move |term| (term.col.index(), Term { col: Col::new(multiplier), ..term }))
            });
        for (terms, variable) in
            CsrStorage::from_pairs(variables.len(), entries).iter().zip(variables.iter())
        {
            problem.add_row(
                "",
                Bounds::exactly(primal.sense.sign() * variable.cost),
                terms.iter().copied(),
            );
        }
        Self { problem, primal_bounds, primal_index_count: variables.len() + rows.len() }
    }

    /// The basis of the primal that matches `basis` of the dual. If the dual's is degenerate and
    /// optimal, this one may be a few pivots from optimal.
    pub fn to_primal_basis(&self, basis: &Basis) -> Basis {
        let complement_status = |&status: &BasisStatus| {
            if status == BasisStatus::Basic { BasisStatus::Free } else { BasisStatus::Basic }
        };
        let mut cols: Vec<_> = basis.rows.iter().map(complement_status).collect();
        cols.resize(self.primal_index_count, BasisStatus::Basic);
        for (&(primal_index, bound_status), &status) in
            self.primal_bounds.iter().zip(basis.cols.iter())
        {
            if status == BasisStatus::Basic {
                cols[primal_index] = bound_status;
            }
        }
        let rows = cols.split_off(basis.rows.len());
        Basis { cols: cols.into(), rows: rows.into() }
    }
}
