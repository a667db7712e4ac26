//! The value of a set expression.

use std::sync::Arc;

use crate::atom::Atom;
use crate::tuples::{Tuple, Tuples};

/// An ordered set of tuples. It is cheap to clone.
#[derive(Clone)]
pub enum Set {
    /// `first .. last by step`, which takes no memory.
    Range {
        first: f64,
        step: f64,
        len: usize,
    },
    Explicit(Arc<Tuples>),
}

impl Set {
    pub fn range(first: f64, last: f64, step: f64) -> Self {
        // The cast saturates, so a backward range is empty and an infinite one exceeds the member
        // limit.
        Self::Range { first, step, len: (((last - first) / step).floor() + 1.0) as usize }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Range { len, .. } => *len,
            Self::Explicit(tuples) => tuples.len(),
        }
    }

    #[inline]
    pub fn component(&self, position: usize, component: usize) -> Atom {
        match self {
            Self::Range { first, step, .. } => Atom::from_number(first + position as f64 * step),
            Self::Explicit(tuples) => tuples.get(position)[component],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Tuple> {
        let dimension = match self {
            Self::Range { .. } => 1,
            Self::Explicit(tuples) => tuples.dimension(),
        };
        let tuple = move |position| (0..dimension).map(|k| self.component(position, k)).collect();
        (0..self.len()).map(tuple)
    }

    #[inline]
    pub fn position(&self, tuple: &[Atom]) -> Option<usize> {
        match self {
            Self::Range { first, step, len } => {
                let position = ((tuple[0].as_number()? - first) / step + 0.5) as usize;
                (position < *len && self.component(position, 0) == tuple[0]).then_some(position)
            }
            Self::Explicit(tuples) => tuples.position(tuple),
        }
    }

    #[inline]
    pub fn contains(&self, tuple: &[Atom]) -> bool {
        self.position(tuple).is_some()
    }
}

impl From<Tuples> for Set {
    fn from(tuples: Tuples) -> Self {
        Self::Explicit(Arc::new(tuples))
    }
}
