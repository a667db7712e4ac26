//! The callback and the hints through which a caller observes and steers a solve.

use orbitope_base::IndexVec;

use crate::{Bounds, Col, Event, Progress, Term};

/// Values for some or all of the variables. The solver completes it.
pub type Assignment = Vec<(Col, f64)>;

/// Hints for the search. They change how soon the optimum is found, never its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// Solutions to start from. Those that cannot be completed are ignored.
    pub starts: Vec<Assignment>,
    /// Variables of higher priority are branched on first. The default is zero.
    pub priorities: Vec<(Col, i32)>,
}

/// A row that is not part of the problem as stated. No variable may appear twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// Its nonzeros.
    pub terms: Vec<Term>,
    /// The range of their sum.
    pub bounds: Bounds,
}

/// A point that a search has reached, in the original variables.
#[derive(Clone, Copy, Debug)]
pub struct CallbackContext<'a> {
    /// The value of each variable.
    pub values: &'a IndexVec<Col, f64>,
    /// The objective value there.
    pub objective: f64,
    /// The state of the search before this point was reached.
    pub progress: Progress,
}

/// What a [`Callback`] returns to the search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallbackResult {
    /// Rows that every solution must satisfy from now on. They need `LazyConstraints` to be set.
    pub rows: Vec<Constraint>,
    /// Solutions to try.
    pub solutions: Vec<Assignment>,
}

/// Observes a solve. Every method is called on the thread that started the solve.
pub trait Callback {
    /// Receives a log message or a progress report.
    fn on_event(&mut self, _event: Event) {}

    /// Receives a solution. With `LazyConstraints` it receives every one before it is accepted, and
    /// rejects it by returning a row that it violates.
    fn on_solution(&mut self, _visit: CallbackContext) -> CallbackResult {
        CallbackResult::default()
    }

    /// Whether to call [`on_relaxation`](Self::relaxation), which costs time at every node.
    fn needs_relaxations(&self) -> bool {
        false
    }

    /// Receives the optimum of a node's linear relaxation.
    fn on_relaxation(&mut self, _visit: CallbackContext) -> CallbackResult {
        CallbackResult::default()
    }
}

/// A [`Callback`] that only passes events to a function.
pub struct EventCallback<F>(pub F);

impl<F: FnMut(Event)> Callback for EventCallback<F> {
    fn on_event(&mut self, event: Event) {
        (self.0)(event);
    }
}
