//! An inequality `Σ terms ≤ limit`.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use orbitope_model::{Bounds, Term, compute_activity};
use rustc_hash::FxHasher;

#[derive(Clone, Debug)]
pub(crate) struct Cut {
    /// Sorted by column.
    terms: Arc<[Term]>,
    limit: f64,
    norm: f64,
    hash: u64,
}

impl Cut {
    pub fn new(mut terms: Vec<Term>, limit: f64) -> Self {
        terms.sort_unstable_by_key(|term| term.col);
        let norm = terms
            .iter()
            .map(|term| term.coefficient * term.coefficient)
            .sum::<f64>()
            .sqrt()
            .max(f64::MIN_POSITIVE);
        // In single precision, cuts that differ by a factor or by roundoff mostly have equal
        // hashes.
        let quantize = |value: f64| ((value / norm) as f32).to_bits();
        let mut hasher = FxHasher::default();
        terms.iter().for_each(|term| (term.col, quantize(term.coefficient)).hash(&mut hasher));
        quantize(limit).hash(&mut hasher);
        Self { terms: terms.into(), limit, norm, hash: hasher.finish() }
    }

    /// Returns one inequality for each finite bound of a row.
    pub fn from_row(terms: &[Term], bounds: Bounds) -> impl Iterator<Item = Self> {
        let row_bounds = [(1.0, bounds.upper), (-1.0, -bounds.lower)]
            .into_iter()
            .filter(|(_, limit)| *limit < f64::INFINITY);
        row_bounds.map(|(sign, limit)| {
            Self::new(
                terms
                    .iter()
                    .map(|&term| Term { coefficient: sign * term.coefficient, ..term })
                    .collect(),
                limit,
            )
        })
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn limit(&self) -> f64 {
        self.limit
    }

    pub fn norm(&self) -> f64 {
        self.norm
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// `Σ terms` at a point.
    pub fn compute_activity(&self, point: &[f64]) -> f64 {
        compute_activity(&self.terms, point)
    }

    /// The distance by which the cut excludes a point, also called its efficacy.
    pub fn compute_efficacy(&self, point: &[f64]) -> f64 {
        (self.compute_activity(point) - self.limit) / self.norm
    }
}
