//! The terms of an expression, stored so that `a + b` need not copy `a`.
//!
//! Python's `sum` and long chains of `+` create a new expression at each step, and must not modify
//! the old one. So an expression is a slice of a shared buffer. A slice that reaches the end of the
//! buffer is extended in place, which does not affect other slices; any other slice is copied
//! first. Prepending works in the same way.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use orbitope::Var;

type Term = (Var, f64);

/// Most rows fit in this capacity, so their buffer is never reallocated.
const MIN_CAPACITY: usize = 8;

#[derive(Clone, Default)]
pub enum Terms {
    #[default]
    Empty,
    One(Term),
    Many(SharedSlice),
}

#[derive(Clone)]
pub struct SharedSlice {
    buffer: Arc<Mutex<Buffer>>,
    start: isize,
    len: usize,
}

struct Buffer {
    terms: VecDeque<Term>,
    /// The position of the first term. It decreases as terms are prepended.
    start: isize,
}

impl From<Vec<Term>> for Terms {
    fn from(terms: Vec<Term>) -> Self {
        let len = terms.len();
        let buffer = Arc::new(Mutex::new(Buffer { terms: terms.into(), start: 0 }));
        Self::Many(SharedSlice { buffer, start: 0, len })
    }
}

impl SharedSlice {
    /// Locks the buffer, and returns it with the offset of this slice.
    fn lock_buffer(&self) -> (MutexGuard<'_, Buffer>, usize) {
        let buffer = self.buffer.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = self.start.abs_diff(buffer.start);
        (buffer, offset)
    }

    fn try_append(&mut self, terms: &[Term]) -> bool {
        let (mut buffer, offset) = self.lock_buffer();
        let is_at_end = offset + self.len == buffer.terms.len();
        if is_at_end {
            buffer.terms.extend(terms);
            drop(buffer);
            self.len += terms.len();
        }
        is_at_end
    }

    fn try_prepend(&self, terms: &[Term]) -> Option<Self> {
        let (mut buffer, 0) = self.lock_buffer() else { return None };
        terms.iter().rev().for_each(|&term| buffer.terms.push_front(term));
        buffer.start -= terms.len() as isize;
        Some(Self { buffer: self.buffer.clone(), start: buffer.start, len: self.len + terms.len() })
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::One(_) => 1,
            Self::Many(slice) => slice.len,
        }
    }

    pub fn get(&self, position: usize) -> Option<Term> {
        match self {
            Self::One(term) if position == 0 => Some(*term),
            Self::Many(slice) if position < slice.len => {
                let (buffer, offset) = slice.lock_buffer();
                Some(buffer.terms[offset + position])
            }
            _ => None,
        }
    }

    /// Appends the terms, times `factor`, to `out`.
    pub fn copy_to(&self, out: &mut Vec<Term>, factor: f64) {
        let scaled = |&(var, coefficient): &Term| (var, factor * coefficient);
        match self {
            Self::Empty => {}
            Self::One(term) => out.push(scaled(term)),
            Self::Many(slice) => {
                let (buffer, offset) = slice.lock_buffer();
                out.extend(buffer.terms.range(offset..offset + slice.len).map(scaled));
            }
        }
    }

    pub fn scaled(&self, factor: f64) -> Vec<Term> {
        let mut terms = Vec::with_capacity(self.len());
        self.copy_to(&mut terms, factor);
        terms
    }

    /// Appends `other` times `factor`.
    pub fn append(&mut self, other: &Self, factor: f64) {
        match (&*self, other) {
            (_, Self::Empty) => {}
            (Self::Empty, &Self::One((var, coefficient))) => {
                *self = Self::One((var, factor * coefficient));
            }
            (_, &Self::One((var, coefficient))) => self.extend(&[(var, factor * coefficient)]),
            (_, Self::Many(slice)) => {
                let is_prepend_cheaper = factor == 1.0 && self.len() < slice.len;
                match is_prepend_cheaper.then(|| slice.try_prepend(&self.scaled(1.0))) {
                    Some(Some(extended)) => *self = Self::Many(extended),
                    _ => self.extend(&other.scaled(factor)),
                }
            }
        }
    }

    fn extend(&mut self, terms: &[Term]) {
        if let Self::Many(slice) = self
            && slice.try_append(terms)
        {
            return;
        }
        let mut all = Vec::with_capacity(MIN_CAPACITY.max(self.len() + terms.len()));
        self.copy_to(&mut all, 1.0);
        all.extend(terms);
        *self = all.into();
    }
}
