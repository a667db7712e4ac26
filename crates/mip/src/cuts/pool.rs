//! The cut pool: cuts that are not in the LP, their ageing and their selection.
//!
//! Cuts are selected by decreasing efficacy, skipping those nearly parallel to a selected cut.
//!
//! Source: Wesselmann and Suhl, "Implementing cutting plane management and selection techniques" (2012).

use orbitope_base::Idx;
use rustc_hash::FxHashSet;

use super::Cut;

/// The minimum efficacy of a selected cut.
const MIN_VIOLATION: f64 = 1e-5;
/// The maximum cosine between two cuts of one round.
const MAX_PARALLELISM: f64 = 0.5;
/// A cut is deleted after `MAX_AGE` rounds without being selected, a new one after `NEW_CUT_LIFETIME`.
const MAX_AGE: u32 = 100;
const NEW_CUT_LIFETIME: u32 = 3;
/// Selection stops at a score below `MIN_RELATIVE_SCORE` times the best, or when the selected cuts
/// exceed `NONZEROS_PER_VARIABLE`.
const MIN_RELATIVE_SCORE: f64 = 1e-3;
const NONZEROS_PER_VARIABLE: usize = 10;
const CAPACITY: usize = 5000;

#[derive(Clone, Debug, Default)]
pub(super) struct CutPool {
    /// Each cut with its age.
    entries: Vec<(Cut, u32)>,
    hashes: FxHashSet<u64>,
    pub work: u64,
}

impl CutPool {
    pub fn add(&mut self, cut: Cut) {
        self.insert(cut, MAX_AGE - NEW_CUT_LIFETIME);
    }

    /// Adds a cut that has been in an LP, which is kept for longer than a new one.
    pub fn add_used_cut(&mut self, cut: Cut) {
        self.insert(cut, 0);
    }

    /// Removes and returns the cuts that satisfy `predicate`, whether they are violated or not.
    pub fn take_if(&mut self, predicate: impl Fn(&Cut) -> bool) -> Vec<Cut> {
        let taken = self.entries.extract_if(.., |(cut, _)| predicate(cut)).map(|(cut, _)| cut);
        taken.inspect(|cut| _ = self.hashes.remove(&cut.hash())).collect()
    }

    /// Removes and returns at most `max_cut_count` cuts that `point` violates.
    pub fn select_cuts(&mut self, point: &[f64], max_cut_count: usize) -> Vec<Cut> {
        let mut ranked = Vec::new();
        for (index, (cut, age)) in self.entries.iter_mut().enumerate() {
            let violation = cut.compute_efficacy(point);
            *age += 1;
            self.work += 20 + 2 * cut.terms().len() as u64;
            if violation > MIN_VIOLATION {
                // Of two cuts of equal efficacy, the sparser costs the LP less.
                ranked.push((violation / (cut.terms().len() as f64).sqrt().sqrt(), index));
            }
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        // The selected cuts' unit normals by column, so that only overlapping cuts are compared.
        let mut normals = vec![Vec::new(); point.len()];
        let (mut selected, mut cosines) = (Vec::new(), Vec::new());
        let (mut nonzeros, best) = (0, ranked.first().map_or(0.0, |first| first.0));
        for (score, index) in ranked {
            if selected.len() == max_cut_count
                || score < MIN_RELATIVE_SCORE * best
                || nonzeros > NONZEROS_PER_VARIABLE * (point.len() + 100)
            {
                break;
            }
            let (cut, age) = &mut self.entries[index];
            cosines.fill(0.0);
            for term in cut.terms() {
                normals[term.col.index()].iter().for_each(|&(other, entry): &(usize, f64)| {
                    cosines[other] += entry * term.coefficient
                });
                self.work += 3 + 2 * normals[term.col.index()].len() as u64;
            }
            self.work += cosines.len() as u64;
            if cosines.iter().all(|&cosine| cosine <= MAX_PARALLELISM * cut.norm()) {
                cut.terms().iter().for_each(|term| {
                    normals[term.col.index()].push((selected.len(), term.coefficient / cut.norm()))
                });
                nonzeros += cut.terms().len();
                cosines.push(0.0);
                selected.push(cut.clone());
                *age = MAX_AGE;
            }
        }
        let limit = if self.entries.len() > CAPACITY { MAX_AGE / 2 } else { MAX_AGE };
        self.entries
            .extract_if(.., |(_, age)| *age >= limit)
            .for_each(|(cut, _)| _ = self.hashes.remove(&cut.hash()));
        selected
    }

    fn insert(&mut self, cut: Cut, age: u32) {
        if self.hashes.insert(cut.hash()) {
            self.entries.push((cut, age));
        }
    }
}

#[cfg(test)]
mod tests {
    use orbitope_model::{Col, Term};

    use super::*;

    #[test]
    fn cut_can_be_taken_and_added_repeatedly() {
        let [target, other] = [1.0, 2.0]
            .map(|limit| Cut::new(vec![Term { col: Col::new(0), coefficient: 1.0 }], limit));
        let mut pool = CutPool::default();
        pool.add_used_cut(other);
        for _ in 0..2 {
            pool.add_used_cut(target.clone());
            assert_eq!(pool.take_if(|cut| cut.hash() == target.hash()).len(), 1);
        }
        assert_eq!(Vec::from_iter(pool.select_cuts(&[3.0], 2).iter().map(Cut::limit)), [2.0]);
    }
}
