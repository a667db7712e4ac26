//! Giving each row the form that propagates best: a clause, an at-most-one set or an inequality.
//!
//! Models often encode an integer as `Σ value·x` over binaries of which one is true. An inequality
//! would propagate as if all could be false, or all true. So such a sum gets its own variable,
//! linked to the binaries by clauses, and learned clauses can then contain its bounds.
//!
//! Source: Bofill, Coll, Suy and Villaret, "SAT encodings of pseudo-Boolean constraints with
//! at-most-one relations" (2019).

use std::collections::HashMap;

use orbitope_base::{CsrStorage, Idx, IndexVec, gcd};
use orbitope_model::{Bounds, Col, Problem, Term, Variable};
use orbitope_propagate::{Domain, Literal, View};

use crate::integer_model::{FiniteBounds, IntegerModel, MAX_BOUND};

/// A sum gets a variable if it has at least `MIN_TERMS` terms and covers half of its set.
const MIN_TERMS: usize = 3;

/// The constraints of a search. The variables of the problem come first.
#[derive(Default)]
pub(crate) struct Encoding {
    /// All variables, the objective, and the rows that stay inequalities.
    pub linear: Problem,
    pub objective_offset: f64,
    clauses: CsrStorage<Literal>,
    /// Binary views of which at most one is true, and whether one must be.
    sets: CsrStorage<View>,
    is_exactly_one: Vec<bool>,
    /// The variable for each sum of a set's members, keyed by the set and the members' weights.
    sums: HashMap<(u32, Vec<i64>), Col>,
}

impl Encoding {
    pub fn new(model: &IntegerModel, finite_bounds: &FiniteBounds) -> Self {
        let mut encoding = Self::default();
        finite_bounds.bounds.iter().for_each(|&bounds| _ = encoding.add_variable(bounds));
        let mut inequalities = Vec::new();
        for (row, &row_bounds) in model.problem.row_bounds().enumerated() {
            let terms = model.problem.row_terms(row);
            let (sets, clauses) = (encoding.sets.len(), encoding.clauses.len());
            let [is_upper_done, is_lower_done] =
                [(1.0, row_bounds.upper), (-1.0, -row_bounds.lower)]
                    .map(|(sign, limit)| encoding.add_as_clauses_or_set(terms, sign, limit));
            // A row that gives both an at-most-one set and a clause is an exactly-one set.
            encoding.is_exactly_one[sets..].fill(encoding.clauses.len() == clauses + 1);
            let lower = if is_lower_done { f64::NEG_INFINITY } else { row_bounds.lower };
            let row_bounds =
                Bounds::new(lower, if is_upper_done { f64::INFINITY } else { row_bounds.upper });
            inequalities.extend((row_bounds != Bounds::FREE).then_some((row_bounds, terms)));
        }
        let members = encoding.sets.iter().zip(0..).flat_map(|(set, set_index)| {
            set.iter().map(move |view| (view.col().index(), set_index))
        });
        let memberships = CsrStorage::from_pairs(finite_bounds.bounds.len(), members);
        let mut weights = IndexVec::from(vec![0.0; finite_bounds.bounds.len()]);
        let mut counts = vec![0; encoding.sets.len()];
        let mut substitute_sums = |encoding: &mut Self, terms: &[Term]| {
            encoding.substitute_sums(terms, &memberships, &mut weights, &mut counts)
        };
        for (row_bounds, terms) in inequalities {
            let (terms, constant) = substitute_sums(&mut encoding, terms);
            encoding.linear.add_row(
                "",
                Bounds::new(row_bounds.lower - constant, row_bounds.upper - constant),
                terms,
            );
        }
        let (costs, constant) = substitute_sums(&mut encoding, &Vec::from_iter(model.costs()));
        costs
            .iter()
            .for_each(|term| encoding.linear.variable_mut(term.col).cost = term.coefficient);
        Self { objective_offset: constant, ..encoding }
    }

    pub fn create_domain(&self) -> Domain {
        let mut domain = Domain::new_exact(&self.linear);
        self.sets.iter().for_each(|set| domain.add_at_most_one(set));
        self.clauses.iter().for_each(|clause| domain.add_clause(clause, 0));
        domain
    }

    /// The sets of which exactly one member is true.
    pub fn exactly_one_sets(&self) -> CsrStorage<Literal> {
        let exactly_one_sets = self
            .sets
            .iter()
            .zip(&self.is_exactly_one)
            .filter(|(_, is_exactly_one)| **is_exactly_one);
        exactly_one_sets.map(|(set, _)| set.iter().map(|&view| self.true_literal(view))).collect()
    }

    /// Adds `sign × Σ terms ≤ limit` as clauses or as a set if that is equivalent, and returns
    /// whether the inequality is no longer needed.
    fn add_as_clauses_or_set(&mut self, terms: &[Term], sign: f64, limit: f64) -> bool {
        if limit == f64::INFINITY {
            return true;
        }
        let signed = terms.iter().map(|term| {
            (
                View::from_term(Term { coefficient: sign * term.coefficient, ..*term }),
                term.coefficient.abs(),
            )
        });
        let slack =
            limit - signed.clone().map(|(view, weight)| weight * self.lower(view)).sum::<f64>();
        let mut unfixed: Vec<_> = signed.filter(|&(view, _)| self.range(view) > 0.0).collect();
        let total: f64 = unfixed.iter().map(|&(view, weight)| weight * self.range(view)).sum();
        if total <= slack {
            return true;
        }
        if let [first, second] = *unfixed
            && slack >= 0.0
        {
            let ((indicator, indicator_weight), (view, weight)) =
                if self.range(first.0) == 1.0 { (first, second) } else { (second, first) };
            if self.range(indicator) == 1.0 && total - indicator_weight <= slack {
                let max_value =
                    self.lower(view) + ((slack - indicator_weight) / weight).floor().max(-1.0);
                self.clauses.push([
                    self.true_literal(!indicator),
                    Literal { view: !view, value: -max_value },
                ]);
                return true;
            }
        }
        unfixed.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(_, min_weight), (_, next), ..] = *unfixed else { return false };
        let (indicator, max_weight) = unfixed[unfixed.len() - 1];
        if max_weight > slack || unfixed.iter().any(|&(view, _)| self.range(view) > 1.0) {
            return false;
        }
        if total - min_weight <= slack {
            self.clauses
                .push(Vec::from_iter(unfixed.iter().map(|&(view, _)| self.true_literal(!view))));
        } else if min_weight + next > slack {
            self.sets.push(unfixed.iter().map(|&(view, _)| view));
            self.is_exactly_one.push(false);
        } else if total - max_weight <= slack && max_weight + min_weight > slack {
            for &(view, _) in &unfixed[..unfixed.len() - 1] {
                self.clauses.push([self.true_literal(!indicator), self.true_literal(!view)]);
            }
        } else {
            return false;
        }
        true
    }

    /// Rewrites a sum with a variable for each part that lies in one set. Also returns a constant.
    /// `weights` and `counts` are scratch buffers, and all zero between calls.
    fn substitute_sums(
        &mut self,
        terms: &[Term],
        memberships: &CsrStorage<u32>,
        weights: &mut IndexVec<Col, f64>,
        counts: &mut [usize],
    ) -> (Vec<Term>, f64) {
        let (mut new_terms, mut constant, mut candidates) = (Vec::new(), 0.0, Vec::new());
        for term in terms {
            weights[term.col] = term.coefficient;
            for &set in &memberships[term.col.index()] {
                counts[set as usize] += 1;
                candidates.extend((counts[set as usize] == 1).then_some(set));
            }
        }
        let mut ranked: Vec<_> = candidates
            .into_iter()
            .map(|set| (std::mem::take(&mut counts[set as usize]), set))
            .collect();
        let has_enough_terms = |count: usize, size: usize| count >= MIN_TERMS && 2 * count >= size;
        ranked.retain(|&(count, set)| has_enough_terms(count, self.sets[set as usize].len()));
        ranked.sort_by_key(|&(count, set)| (std::cmp::Reverse(count), set));
        for (_, set) in ranked {
            let members = self.sets[set as usize].to_vec();
            let values: Vec<_> =
                members.iter().map(|view| (view.sign() * weights[view.col()]) as i64).collect();
            let count = values.iter().filter(|&&value| value != 0).count();
            if !has_enough_terms(count, members.len())
                || values.iter().any(|value| value.abs() as f64 > MAX_BOUND)
            {
                continue;
            }
            for (&view, &value) in members.iter().zip(&values) {
                constant += value as f64 * self.lower(view);
                weights[view.col()] = 0.0;
            }
            let divisor =
                values.iter().fold(0, |divisor, value| gcd(divisor, value.unsigned_abs())) as i64;
            let factor = divisor
                * values.iter().find(|&&value| value != 0).map_or(1, |value| value.signum());
            let col = self
                .get_or_add_sum_variable(set, values.iter().map(|value| value / factor).collect());
            new_terms.push(Term { col, coefficient: factor as f64 });
        }
        new_terms.extend(terms.iter().filter(|term| std::mem::take(&mut weights[term.col]) != 0.0));
        new_terms.retain(|term| {
            let view = View::from_col(term.col);
            constant +=
                if self.range(view) == 0.0 { term.coefficient * self.lower(view) } else { 0.0 };
            self.range(view) > 0.0
        });
        (new_terms, constant)
    }

    /// Returns a variable that equals the entry of `values` for the true member of `set`, or zero
    /// if there is none.
    fn get_or_add_sum_variable(&mut self, set: u32, values: Vec<i64>) -> Col {
        let key = (set, values);
        if let Some(&col) = self.sums.get(&key) {
            return col;
        }
        let mut cases: Vec<_> = key
            .1
            .iter()
            .map(|&value| value as f64)
            .zip(self.sets[set as usize].iter().copied())
            .collect();
        if !self.is_exactly_one[set as usize] {
            let none = View::from_col(self.add_variable(Bounds::new(0.0, 1.0)));
            cases.push((0.0, none));
            self.sets.push(cases.iter().map(|case| case.1));
            self.is_exactly_one.push(false);
            self.clauses.push(Vec::from_iter(cases.iter().map(|case| self.true_literal(case.1))));
        }
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        let col = self.add_variable(Bounds::new(cases[0].0, cases[cases.len() - 1].0));
        let mut previous = None;
        for group in cases.chunk_by(|a, b| a.0 == b.0) {
            let value = group[0].0;
            let is_equal = [Literal::at_least(col, value), Literal::at_most(col, value)];
            for (&(_, view), side) in
                group.iter().flat_map(|case| is_equal.map(|side| (case, side)))
            {
                self.clauses.push([self.true_literal(!view), side]);
            }
            let supports = group.iter().map(|case| self.true_literal(case.1));
            self.clauses.push(Vec::from_iter(supports.chain(is_equal.map(Literal::negated))));
            if let Some(previous) =
                previous.replace(value).filter(|&previous| previous < value - 1.0)
            {
                self.clauses.push([Literal::at_most(col, previous), is_equal[0]]);
            }
        }
        self.sums.insert(key, col);
        col
    }

    fn add_variable(&mut self, bounds: Bounds) -> Col {
        self.linear.add_variable("", Variable::integer(bounds, 0.0))
    }

    fn lower(&self, view: View) -> f64 {
        let bounds = self.linear.variables()[view.col()].bounds;
        if view.is_negated() { -bounds.upper } else { bounds.lower }
    }

    fn range(&self, view: View) -> f64 {
        -self.lower(!view) - self.lower(view)
    }

    /// The literal that makes a binary view true.
    fn true_literal(&self, view: View) -> Literal {
        Literal { view, value: self.lower(view) + 1.0 }
    }
}
