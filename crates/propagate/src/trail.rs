//! The current bounds, and the record of how they came about.

use orbitope_base::IndexVec;
use orbitope_model::{Col, Variable};

use crate::{Conflict, Literal, View};

/// The sentinel for a missing trail position.
const NO_POSITION: u32 = u32::MAX;

/// Why a bound changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    /// A decision or an assumption of the caller.
    Decision,
    Inequality(u32),
    Clause(u32),
    /// The change at this position made another member of an at-most-one set true.
    AtMostOne(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub literal: Literal,
    pub reason: Reason,
    /// The lower bound before the change.
    pub old: f64,
    /// The position of the change that set `old`, or `NO_POSITION` if `old` is global.
    previous: u32,
    pub level: u32,
}

/// Changes made before the first level is opened are *global*, and are never undone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    /// The maximum violation of a row or a bound that is not a conflict.
    pub feasibility_tolerance: f64,
    pub lower: IndexVec<View, f64>,
    pub global: IndexVec<View, f64>,
    pub changes: Vec<Change>,
    /// Where in `changes` each level starts.
    pub levels: Vec<usize>,
    latest: IndexVec<View, u32>,
    is_integer: IndexVec<Col, bool>,
    /// The variables whose bounds have changed, in either direction, since they were last popped.
    pub moved: Vec<Col>,
    is_changed: IndexVec<Col, bool>,
}

impl Trail {
    pub fn new(feasibility_tolerance: f64) -> Self {
        Self { feasibility_tolerance, ..Self::default() }
    }

    pub fn add_variable(&mut self, variable: &Variable) -> Col {
        let is_integer = variable.kind.is_integer();
        for bound in [variable.bounds.lower, -variable.bounds.upper] {
            let bound =
                if is_integer { (bound - self.feasibility_tolerance).ceil() } else { bound };
            self.lower.push(bound);
            self.global.push(bound);
            self.latest.push(NO_POSITION);
        }
        self.is_changed.push(false);
        self.is_integer.push(is_integer)
    }

    #[inline]
    pub fn upper(&self, view: View) -> f64 {
        -self.lower[!view]
    }

    #[inline]
    pub fn is_integer(&self, view: View) -> bool {
        self.is_integer[view.col()]
    }

    #[inline]
    pub fn is_true(&self, literal: Literal) -> bool {
        self.lower[literal.view] >= literal.value
    }

    #[inline]
    pub fn is_false(&self, literal: Literal) -> bool {
        self.upper(literal.view) < literal.value - self.feasibility_tolerance
    }

    /// Makes `literal` true, unless it is false.
    #[inline]
    pub fn tighten(&mut self, literal: Literal, reason: Reason) -> Result<(), Conflict> {
        if self.is_false(literal) {
            return Err(Conflict { reason, literal });
        }
        let (view, upper) = (literal.view, self.upper(literal.view));
        let literal =
            Literal { view, value: if literal.value < upper { literal.value } else { upper } };
        if self.is_true(literal) {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.lower[view], literal.value);
        let previous = if self.levels.is_empty() {
            self.global[view] = literal.value;
            NO_POSITION
        } else {
            std::mem::replace(&mut self.latest[view], self.changes.len() as u32)
        };
        let level = self.levels.len() as u32;
        self.changes.push(Change { literal, reason, old, previous, level });
        self.mark_changed(view.col());
        Ok(())
    }

    /// Undoes the last change, if there are more than `len`.
    #[inline]
    pub fn pop_above(&mut self, len: usize) -> Option<Change> {
        let change = (self.changes.len() > len).then(|| self.changes.pop())??;
        self.lower[change.literal.view] = change.old;
        self.latest[change.literal.view] = change.previous;
        self.mark_changed(change.literal.view.col());
        Some(change)
    }

    /// The positions of the local changes to a view from position `next` back, latest first.
    #[inline]
    fn iter_history(&self, mut next: u32) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let previous = self.changes.get(next as usize)?.previous;
            Some(std::mem::replace(&mut next, previous) as usize)
        })
    }

    /// Returns the position of the last local change to `view` before position `end`.
    ///
    /// Rows that repeatedly tighten each other's bounds give a view a very long history. It then
    /// also changed shortly before `end`, so the trail is searched from there at the same time.
    #[inline]
    pub fn find_change_before(&self, view: View, end: usize) -> Option<usize> {
        for (step, position) in self.iter_history(self.latest[view]).enumerate() {
            if position < end {
                return Some(position);
            }
            let earlier = end.checked_sub(step + 1)?;
            let change = &self.changes[earlier];
            if change.literal.view == view {
                return (change.level > 0).then_some(earlier);
            }
        }
        None
    }

    /// The position of the change that made `literal` false, unless it is globally so.
    #[inline]
    pub fn find_falsifier(&self, literal: Literal) -> Option<usize> {
        self.find_falsifier_from(self.latest[!literal.view] as usize, literal)
    }

    /// Like [`find_falsifier`](Self::find_falsifier), but searches back from the change at `start`,
    /// which must make `literal` false.
    #[inline]
    pub fn find_falsifier_from(&self, start: usize, literal: Literal) -> Option<usize> {
        let was_open = |&position: &usize| {
            -self.changes[position].old >= literal.value - self.feasibility_tolerance
        };
        self.iter_history(start as u32).find(was_open)
    }

    pub fn pop_moved(&mut self) -> Option<Col> {
        self.moved.pop().inspect(|&col| self.is_changed[col] = false)
    }

    #[inline]
    fn mark_changed(&mut self, col: Col) {
        if !std::mem::replace(&mut self.is_changed[col], true) {
            self.moved.push(col);
        }
    }
}
