//! Finds the maximum of many scores, of which few change between searches.
//!
//! Scores are grouped in blocks whose maxima are cached. A change only flags its block, so it
//! has no branch to mispredict, and a search reads the flagged blocks and the maxima.

use crate::blocks::run_vectorized;

const BLOCK_SIZE: usize = 64;

/// Scores are kept as the bits of single-precision numbers. Those of nonnegative numbers order as
/// integers do, and an integer maximum compiles to vector instructions.
#[derive(Clone, Debug, Default)]
pub(crate) struct MaxScoreTracker {
    scores: Vec<[i32; BLOCK_SIZE]>,
    maxima: Vec<i32>,
    changed: Vec<bool>,
}

impl MaxScoreTracker {
    /// Resets to `len` scores of zero.
    pub fn reset(&mut self, len: usize) {
        let blocks = len.div_ceil(BLOCK_SIZE);
        self.scores.clear();
        self.scores.resize(blocks, [0; BLOCK_SIZE]);
        self.maxima.resize(blocks, 0);
        self.changed.clear();
        self.changed.resize(blocks, true);
    }

    #[inline]
    pub fn set(&mut self, item: usize, score: f64) {
        self.scores[item / BLOCK_SIZE][item % BLOCK_SIZE] = (score as f32).to_bits().cast_signed();
        self.changed[item / BLOCK_SIZE] = true;
    }

    /// The item with the maximum score, if any is positive.
    pub fn select_best(&mut self) -> Option<usize> {
        run_vectorized(
            #[inline(always)]
            || {
                let blocks = self.changed.iter_mut().zip(&mut self.maxima).zip(&self.scores);
                for ((changed, maximum), scores) in blocks {
                    if *changed {
                        (*changed, *maximum) = (false, compute_max(scores));
                    }
                }
                let best = Some(compute_max(&self.maxima)).filter(|&best| best > 0)?;
                let block = find_first_equal(&self.maxima, best);
                Some(block * BLOCK_SIZE + find_first_equal(&self.scores[block], best))
            },
        )
    }

    pub fn positive_count(&self) -> usize {
        self.scores.as_flattened().iter().filter(|&&score| score > 0).count()
    }

    /// The work of a search.
    pub fn search_work(&self) -> u64 {
        (BLOCK_SIZE + 2 * self.maxima.len()) as u64
    }
}

#[inline(always)]
fn find_first_equal(scores: &[i32], target: i32) -> usize {
    let mut first = u32::MAX;
    for (index, &score) in scores.iter().enumerate() {
        first = first.min(if score == target { index as u32 } else { u32::MAX });
    }
    first as usize
}

#[inline(always)]
fn compute_max(scores: &[i32]) -> i32 {
    scores.iter().fold(0, |max, &score| max.max(score))
}
