//! Orbitope, a linear and mixed-integer solver.
//!
//! Build a [`Problem`], or load one from a [`ModelFile`], and [`solve`] it. A [`Job`] adds progress
//! events and interruption. Every solution is checked against the problem before it is returned.
//! A [`Model`] adds expressions, general constraints, and edits with warm re-solves.
//!
//! ```
//! use orbitope::{Bounds, Parameters, Problem, Status, Term, Variable};
//!
//! // Guard the three streets of a triangle from its corners, as cheaply as possible.
//! let mut problem = Problem::default();
//! let [a, b, c] = [("a", 2.0), ("b", 3.0), ("c", 4.0)]
//!     .map(|(name, cost)| problem.add_variable(name, Variable::binary(cost)));
//! for (street, corners) in [("ab", [a, b]), ("bc", [b, c]), ("ca", [c, a])] {
//!     let guards = corners.map(|col| Term { col, coefficient: 1.0 });
//!     problem.add_row(street, Bounds::at_least(1.0), guards);
//! }
//!
//! let answer = orbitope::solve(&problem, &Parameters::default())?;
//! assert_eq!(answer.status, Status::Optimal);
//! let solution = answer.solution.unwrap();
//! assert_eq!((solution.objective, solution.values[c]), (5.0, 0.0));
//! # Ok::<(), orbitope::SolveError>(())
//! ```

mod answer;
mod checkpoint;
mod classes;
mod distributed;
mod drawing;
mod engine;
mod enumeration;
mod estimate;
mod format;
mod job;
mod load;
mod model;
mod parameters;
mod proof;
mod save;
mod settings;
mod subsolvers;
mod supervisor;
mod sweep;

pub use answer::{Answer, Solution, SolveError};
pub use checkpoint::Checkpoint;
pub use classes::GroupOrder;
pub use distributed::{Cluster, run_task};
pub use drawing::{Drawing, check_picture_name, save_picture};
pub use enumeration::{Census, EnumerationError, Optimum};
pub use estimate::Estimate;
pub use format::Format;
pub use job::{Job, solve};
pub use load::{LoadError, Loaded, ModelFile, load_solution};
pub use model::{
    Comparison, Constr, Expr, GenConstr, General, Iis, IisMember, Model, ModelError, Rank, Solved,
    Var, load_start,
};
pub use orbitope_base::{Idx, IndexVec, Interrupt, Stop, StopReason};
pub use orbitope_bitsearch::ProofError;
pub use orbitope_check::{Report, Violation, check, check_row};
pub use orbitope_draw::{Board, DrawError, DrawOptions, Layout, Picture};
pub use orbitope_files::{Access, Diagnostic, FileUsage};
pub use orbitope_formats::Dialect;
pub use orbitope_lp::Certificate;
pub use orbitope_model::{
    Assignment, BasicSolution, Basis, BasisStatus, Bounds, Callback, CallbackContext,
    CallbackResult, Col, Constraint, Engine, Event, EventCallback, Hints, Indicator, LogEntry,
    Problem, Progress, Row, Sense, Sos, SosKind, Status, Term, Tolerances, Variable, VariableKind,
};
pub use orbitope_search::Unsupported;
pub use orbitope_simplex::Sensitivity;
pub use parameters::{PARAMETERS, Parameter, ParameterError, Parameters};
pub use proof::Proof;
pub use save::{check_writable, save_model, save_problem, save_solution};
pub use sweep::{Sweep, SweepError, SweepResult, SweepRow};
