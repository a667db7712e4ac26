//! Problems, solutions and statuses: what readers produce and engines consume.

mod callback;
mod engine;
mod event;
mod names;
mod outcome;
mod problem;
mod region;
mod snapshot;
mod tolerances;
mod vertex;

pub use callback::{
    Assignment, Callback, CallbackContext, CallbackResult, Constraint, EventCallback, Hints,
};
pub use engine::Engine;
pub use event::{Event, LogEntry};
pub use outcome::{Outcome, Progress, Status};
pub use problem::{
    Bounds, Col, Feature, Indicator, Problem, ProblemFeatures, Row, Sense, Sos, SosKind, Term,
    Variable, VariableKind, compute_activity,
};
pub use region::{Region, Restriction};
pub use snapshot::{
    CheckpointWriter, OpenSubproblems, PartialAssignments, Pseudocost, RussianDollSnapshot,
    SearchMethod, Snapshot, Subproblem,
};
pub use tolerances::Tolerances;
pub use vertex::{BasicSolution, Basis, BasisStatus};
