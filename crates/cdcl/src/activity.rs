//! Variable activities (VSIDS): a heap of variables, ordered by their part in recent conflicts.
//!
//! Source: Eén and Sörensson, "An extensible SAT-solver" (2003).

use orbitope_base::IndexVec;
use orbitope_model::Col;

const RESCALE_THRESHOLD: f64 = 1e100;
const ABSENT: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Activities {
    pub scores: IndexVec<Col, f64>,
    heap: Vec<Col>,
    positions: IndexVec<Col, u32>,
    increment: f64,
}

impl Activities {
    pub fn new() -> Self {
        Self {
            scores: IndexVec::default(),
            heap: Vec::new(),
            positions: IndexVec::default(),
            increment: 1.0,
        }
    }

    /// Adds the next variable. A negative `score` is never bumped, so it has the lowest priority.
    pub fn push(&mut self, score: f64) {
        self.positions.push(ABSENT);
        let col = self.scores.push(score);
        self.reinsert(col);
    }

    #[inline]
    pub fn bump(&mut self, col: Col) {
        if self.scores[col] >= 0.0 {
            self.scores[col] += self.increment;
            if self.positions[col] != ABSENT {
                self.sift_up(col, self.positions[col] as usize);
            }
        }
    }

    /// Makes later conflicts count `growth` times as much.
    pub fn decay(&mut self, growth: f64) {
        self.increment *= growth;
        if self.increment > RESCALE_THRESHOLD {
            self.scores
                .iter_mut()
                .filter(|score| **score > 0.0)
                .for_each(|score| *score /= RESCALE_THRESHOLD);
            self.increment /= RESCALE_THRESHOLD;
        }
    }

    #[inline]
    pub fn reinsert(&mut self, col: Col) {
        if self.positions[col] == ABSENT {
            self.heap.push(col);
            self.sift_up(col, self.heap.len() - 1);
        }
    }

    pub fn top(&self) -> Option<Col> {
        self.heap.first().copied()
    }

    pub fn remove_top(&mut self) {
        let top = self.heap.swap_remove(0);
        self.positions[top] = ABSENT;
        let Some(col) = self.top() else { return };
        let mut position = 0;
        while let Some(&left) = self.heap.get(2 * position + 1) {
            let is_right = self
                .heap
                .get(2 * position + 2)
                .is_some_and(|&right| self.scores[right] > self.scores[left]);
            let child = 2 * position + 1 + usize::from(is_right);
            if self.scores[self.heap[child]] <= self.scores[col] {
                break;
            }
            self.set_position(self.heap[child], position);
            position = child;
        }
        self.set_position(col, position);
    }

    fn sift_up(&mut self, col: Col, mut position: usize) {
        while position > 0 && self.scores[self.heap[(position - 1) / 2]] < self.scores[col] {
            self.set_position(self.heap[(position - 1) / 2], position);
            position = (position - 1) / 2;
        }
        self.set_position(col, position);
    }

    #[inline]
    fn set_position(&mut self, col: Col, position: usize) {
        (self.heap[position], self.positions[col]) = (col, position as u32);
    }
}
