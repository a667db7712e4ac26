//! The linear relaxation of the current node: the model's rows, then lazy rows and cuts.
//!
//! One simplex is kept for the entire search. Moving to another node changes only the bounds that
//! differ, and adds or removes cuts.

use std::sync::Arc;

use orbitope_base::{Idx, Stop, TrackedSum};
use orbitope_model::{Basis, BasisStatus, Bounds, Col, Problem, Row, Term};
use orbitope_propagate::Domain;
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexLimits, SimplexSnapshot};

use crate::accumulator::Accumulator;
use crate::cuts::Cut;
use crate::packed_basis::PackedBasis;
use crate::safe_range::SafeRange;
use orbitope_search::PresolvedProblem;

/// A coefficient below this fraction of the largest is removed from a proof where that is valid.
const MIN_PROOF_COEFFICIENT: f64 = 1e-11;

/// A cut or lazy row, stored after the model's rows.
#[derive(Clone, Debug)]
struct AddedRow {
    cut: Cut,
    /// The number of consecutive rounds in which the row was slack, or `None` if it is permanent.
    age: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Relaxation {
    pub simplex: Simplex,
    /// The last optimal solution, its objective value, and its fractional integer variables.
    pub values: Vec<f64>,
    pub objective: f64,
    pub fractional: Vec<Col>,
    presolved: Arc<PresolvedProblem>,
    added: Vec<AddedRow>,
    sum: Accumulator,
    work: u64,
    earlier_iterations: u64,
}

/// A relaxation's bounds and solution, to restore after a dive or strong branching.
pub(crate) struct RelaxationSnapshot {
    snapshot: SimplexSnapshot,
    values: Vec<f64>,
    objective: f64,
    fractional: Vec<Col>,
}

impl Relaxation {
    pub fn new(presolved: Arc<PresolvedProblem>, domain: &Domain) -> Self {
        Self {
            simplex: create_simplex(&presolved, domain),
            values: vec![0.0; presolved.column_count()],
            objective: f64::NEG_INFINITY,
            fractional: Vec::new(),
            presolved,
            added: Vec::new(),
            sum: Accumulator::default(),
            work: 0,
            earlier_iterations: 0,
        }
    }

    pub fn row_count(&self) -> usize {
        self.presolved.row_count() + self.added.len()
    }

    pub fn row(&self, row: Row) -> (&[Term], Bounds) {
        match row.index().checked_sub(self.presolved.row_count()) {
            Some(offset) => {
                (self.added[offset].cut.terms(), Bounds::at_most(self.added[offset].cut.limit()))
            }
            None => {
                (self.presolved.problem.row_terms(row), self.presolved.problem.row_bounds()[row])
            }
        }
    }

    /// The rows after the model's own.
    pub fn cuts(&self) -> impl ExactSizeIterator<Item = &Cut> {
        self.added.iter().map(|added| &added.cut)
    }

    pub fn value(&self, col: Col) -> f64 {
        self.values[col.index()]
    }

    pub fn work(&self) -> u64 {
        self.work + self.simplex.statistics().work
    }

    /// Rebuilds the simplex with the basis that `find_basis` returns, or else the current one. The
    /// simplex's memory is freed while `find_basis` runs. The LP must have no added rows.
    pub fn rebuild_simplex(&mut self, domain: &Domain, find_basis: impl FnOnce() -> Option<Basis>) {
        let (current_basis, statistics) = (self.simplex.basis(), self.simplex.statistics());
        self.work += statistics.work;
        self.earlier_iterations += statistics.iterations;
        self.simplex = Simplex::new(&Problem::default());
        let basis = find_basis().unwrap_or(current_basis);
        self.simplex = create_simplex(&self.presolved, domain);
        self.simplex.set_basis(&basis);
    }

    pub fn iterations(&self) -> u64 {
        self.earlier_iterations + self.simplex.statistics().iterations
    }

    /// Copies the changed bounds of `domain` to the simplex.
    pub fn sync_bounds(&mut self, domain: &mut Domain) {
        while let Some(col) = domain.pop_changed_column() {
            self.simplex.set_col_bounds(col, domain.bounds(col));
            self.work += 20;
        }
    }

    /// Solves within the bounds of `domain`. An optimum above the cutoff counts as cut off.
    pub fn solve(&mut self, domain: &mut Domain, limits: &SimplexLimits, stop: &Stop) -> LpStatus {
        self.sync_bounds(domain);
        self.work += 10 * (self.values.len() + self.row_count()) as u64 + 500;
        let status = self.simplex.solve(Algorithm::Dual, limits, stop);
        if status != LpStatus::Optimal {
            return status;
        }
        self.read_solution(domain);
        let bound =
            if limits.needs_dual_bound { self.simplex.dual_bound() } else { self.objective };
        if limits.cutoff.is_some_and(|cutoff| bound > cutoff) { LpStatus::Cutoff } else { status }
    }

    fn read_solution(&mut self, domain: &Domain) {
        for (col, value) in self.presolved.cols().zip(&mut self.values) {
            *value = self.simplex.value(col);
        }
        self.objective = self.presolved.compute_objective(&self.values);
        self.fractional.clear();
        for &col in &self.presolved.integers {
            let value = self.values[col.index()];
            // A cast is one instruction on every processor, which `round` is not.
            let fraction = (value - value as i64 as f64).abs();
            let tolerance =
                self.presolved.problem.tolerances.integrality + 4.0 * f64::EPSILON * value.abs();
            if fraction > tolerance && fraction < 1.0 - tolerance {
                let bounds = domain.bounds(col);
                self.fractional
                    .extend((bounds.lower < value && value < bounds.upper).then_some(col));
            }
        }
    }

    pub fn save_snapshot(&mut self, domain: &mut Domain) -> RelaxationSnapshot {
        self.sync_bounds(domain);
        let snapshot = self.simplex.save_snapshot();
        RelaxationSnapshot {
            snapshot,
            values: self.values.clone(),
            objective: self.objective,
            fractional: self.fractional.clone(),
        }
    }

    /// `domain` must have its saved bounds again, and no row may have been added or removed.
    pub fn restore_snapshot(&mut self, saved: &RelaxationSnapshot) {
        self.simplex.restore_snapshot(&saved.snapshot);
        self.values.clone_from(&saved.values);
        self.objective = saved.objective;
        self.fractional.clone_from(&saved.fractional);
    }

    pub fn add_cut(&mut self, cut: Cut, is_permanent: bool) {
        self.simplex.add_row(Bounds::at_most(cut.limit()), cut.terms());
        self.work += 10 * cut.terms().len() as u64;
        self.added.push(AddedRow { cut, age: (!is_permanent).then_some(0) });
    }

    /// Increments the age of each cut whose dual is zero, and resets the age of the others.
    pub fn age_cuts(&mut self) {
        for (offset, added) in self.added.iter_mut().enumerate() {
            let is_slack = self.simplex.dual(Row::new(self.presolved.row_count() + offset)) == 0.0;
            added.age = added.age.map(|age| if is_slack { age + 1 } else { 0 });
        }
    }

    /// Removes and returns the basic cuts whose age is at least `min_age`.
    pub fn remove_aged_cuts(&mut self, min_age: u32) -> Vec<Cut> {
        let is_old = |added: &AddedRow| added.age.is_some_and(|age| age >= min_age);
        if !self.added.iter().any(is_old) {
            return Vec::new();
        }
        let (first, basis) = (self.presolved.row_count(), self.simplex.basis());
        let is_removed: Vec<bool> = self
            .added
            .iter()
            .zip(basis.rows.iter().skip(first))
            .map(|(added, &status)| is_old(added) && status == BasisStatus::Basic)
            .collect();
        self.remove_cuts(&is_removed)
    }

    /// Removes and returns every non-permanent cut that does not satisfy `predicate`.
    pub fn retain_cuts(&mut self, mut predicate: impl FnMut(&Cut) -> bool) -> Vec<Cut> {
        let is_removed: Vec<bool> =
            self.added.iter().map(|added| added.age.is_some() && !predicate(&added.cut)).collect();
        self.remove_cuts(&is_removed)
    }

    fn remove_cuts(&mut self, is_removed: &[bool]) -> Vec<Cut> {
        let first = self.presolved.row_count();
        self.simplex
            .retain(|_| true, |row| row.index() < first || !is_removed[row.index() - first]);
        self.work += 5 * self.presolved.pass_work();
        let mut marks = is_removed.iter();
        self.added.extract_if(.., |_| marks.next() == Some(&true)).map(|added| added.cut).collect()
    }

    /// The basis without the cuts' rows, and the cuts that are tight in it.
    pub fn get_basis_and_tight_cuts(&self) -> (Basis, Vec<&Cut>) {
        let (mut basis, row_count) = (self.simplex.basis(), self.presolved.row_count());
        let statuses = self.cuts().zip(basis.rows.iter().skip(row_count));
        let tight = statuses.filter(|(_, status)| **status != BasisStatus::Basic);
        let tight = tight.map(|(cut, _)| cut).collect();
        basis.rows = basis.rows.iter().copied().take(row_count).collect();
        (basis, tight)
    }

    pub fn pack_basis(&self) -> PackedBasis {
        let (basis, tight_cuts) = self.get_basis_and_tight_cuts();
        PackedBasis::new(&basis, tight_cuts)
    }

    pub fn unpack_basis(&mut self, packed: &PackedBasis) {
        let basis = packed.unpack(self.values.len(), self.presolved.row_count(), self.cuts());
        self.simplex.set_basis(&basis);
    }

    /// Starts the next solve from the slack basis, to recover from a numerical failure.
    pub fn reset_basis(&mut self) {
        self.unpack_basis(&PackedBasis::default());
    }

    /// Computes a dual proof after a solve that was infeasible or exceeded `cutoff`: an inequality
    /// `Σ terms ≤ limit` that every solution within the cutoff satisfies and the current bounds
    /// violate. Returns `limit`.
    ///
    /// Source: Witzig, Berthold and Heinz, "Experiments with conflict analysis in mixed integer
    /// programming" (2017).
    pub fn compute_dual_proof(
        &mut self,
        cutoff: Option<f64>,
        domain: &Domain,
        terms: &mut Vec<Term>,
    ) -> f64 {
        let mut sum = std::mem::take(&mut self.sum);
        sum.reset(self.values.len());
        let mut limit = TrackedSum::default();
        let multipliers = match cutoff {
            Some(cutoff) => {
                limit = [cutoff, -self.presolved.problem.objective_constant].into_iter().collect();
                self.presolved
                    .cols()
                    .for_each(|col| sum.add(col.index(), self.presolved.cost(col)));
                (0..self.row_count()).map(|row| self.simplex.dual(Row::new(row))).collect()
            }
            None => self.simplex.compute_farkas_multipliers(),
        };
        for (row, &multiplier) in
            multipliers.enumerated().filter(|(_, multiplier)| **multiplier != 0.0)
        {
            let (row_terms, row_bounds) = self.row(row);
            let rhs = if multiplier > 0.0 { row_bounds.lower } else { row_bounds.upper };
            if rhs.is_finite() {
                sum.add_terms(row_terms, -multiplier);
                limit.add(-multiplier * rhs);
                self.work += 3 * row_terms.len() as u64;
            }
        }
        let max_coefficient = sum.iter().map(|(_, value)| value.abs()).fold(0.0, f64::max);
        terms.clear();
        let mut error = 0.0;
        for (col, coefficient) in sum.sums() {
            let range = SafeRange::new(domain.global_bounds(Col::new(col)), self.values[col]);
            error += range.bound_error(coefficient);
            let is_tiny =
                coefficient.value.abs() <= MIN_PROOF_COEFFICIENT * max_coefficient.min(1.0);
            match (is_tiny || coefficient.has_cancelled()).then(|| range.bound_term(coefficient)) {
                Some(Some(min_term)) => limit.add(-min_term),
                _ => terms.push(Term { col: Col::new(col), coefficient: coefficient.value }),
            }
        }
        self.work += 10 * (sum.len() + self.row_count()) as u64;
        self.sum = sum;
        limit.value + limit.error_bound() + error
    }
}

fn create_simplex(presolved: &PresolvedProblem, domain: &Domain) -> Simplex {
    let mut simplex = Simplex::new(&presolved.problem);
    presolved.cols().for_each(|col| simplex.set_col_bounds(col, domain.bounds(col)));
    simplex
}

#[cfg(test)]
mod tests {
    use orbitope_model::Variable;
    use orbitope_propagate::Literal;

    use orbitope_search::SearchModel;

    use super::*;

    #[test]
    fn rebuilding_the_simplex_keeps_bounds_basis_and_statistics() {
        let (mut problem, stop) = (Problem::default(), Stop::default());
        let cols = [1.0, 3.0]
            .map(|cost| problem.add_variable("", Variable::integer(Bounds::new(0.0, 9.0), cost)));
        problem.add_row("", Bounds::at_least(4.5), cols.map(|col| Term { col, coefficient: 1.0 }));
        let presolved =
            PresolvedProblem::without_presolve(SearchModel::new(&problem).create_postsolve_stack());
        let mut domain = Domain::new(&problem);
        let mut lp = Relaxation::new(Arc::new(presolved), &domain);
        domain.open_level();
        domain.assume_literal(Literal::at_most(cols[0], 3.0)).unwrap();
        lp.solve(&mut domain, &SimplexLimits::default(), &stop);
        let (iterations, work) = (lp.iterations(), lp.work());
        assert!(iterations > 0);

        lp.rebuild_simplex(&domain, || None);
        assert!(lp.work() >= work);
        assert_eq!(lp.solve(&mut domain, &SimplexLimits::default(), &stop), LpStatus::Optimal);
        assert_eq!((lp.objective, lp.iterations()), (7.5, iterations));
    }
}
