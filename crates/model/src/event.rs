//! What a running solve reports. Libraries emit events; only the front ends print them.

use std::fmt;

use crate::{Engine, Progress};

/// Group orders with more digits than this cannot be recovered exactly from their logarithm.
const MAX_EXACT_DIGITS: f64 = 12.0;

/// An update from a running solve.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A step of the solve. Its `Display` form is a line for the log.
    Log(LogEntry),
    /// The current state. It may arrive thousands of times a second.
    Progress(Progress),
}

/// A step of a solve that is worth a line in the log. Objective values are in the problem's own sense.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the fields say what they hold")]
pub enum LogEntry {
    /// Presolve has left a problem of this size. A linear program has no `integer_count`.
    Presolved {
        row_count: usize,
        column_count: usize,
        integer_count: Option<usize>,
        nonzero_count: usize,
        is_restart: bool,
    },
    /// The root LP is solved: first without a `cut_count`, and again after separation.
    RootLp { bound: f64, cut_count: Option<usize> },
    /// The LP solver works on the dual problem.
    SolvingDual,
    /// The iterations of the LP solver, so far or in total.
    LpIterations { simplex_count: u64, barrier_count: u64, is_final: bool },
    /// The 0/1 search accepts the problem.
    PackingRecognized { instruction_set: &'static str, summary: String },
    /// The scheduler runs these engines.
    EnginesSelected { engines: Vec<Engine> },
    /// `engine` does not accept the problem, for `reason`.
    EngineSkipped { engine: Engine, reason: String },
    /// An engine uses a symmetry group. Unless `is_complete`, it is a subgroup of the problem's.
    Symmetry { engine: Engine, log10_order: f64, is_complete: bool },
    /// Branch-and-cut keeps the columns of `count` matrices of variables sorted.
    Orbitopes { count: usize },
    /// Clause learning has completed its proof.
    ClauseLearningFinished { conflict_count: u64 },
    /// A solution of `engine` has failed the check, so the engine and its bound are discarded.
    EngineDisabled { engine: Engine },
    /// The solve resumes from a checkpoint. `dolls` are the numbers of solved and of all Russian dolls.
    CheckpointLoaded {
        seconds: f64,
        node_count: u64,
        open_count: usize,
        dolls: Option<(usize, usize)>,
    },
    /// The solve continues the search that a limit has ended.
    SearchContinued { node_count: u64 },
    /// The resumed search has pruned solutions that the present gap and cutoff admit.
    SearchReopened,
    /// A checkpoint or a cluster was given for a linear program.
    CheckpointUnused,
    /// The number of threads in the cluster has changed.
    ClusterSize { thread_count: usize },
    /// A problem that does not end the solve, as a complete message.
    Warning(String),
}

impl fmt::Display for LogEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Presolved {
                row_count,
                column_count,
                integer_count,
                nonzero_count,
                is_restart,
            } => {
                let step = if *is_restart { "Restarted" } else { "Presolved" };
                let integers =
                    integer_count.map_or(String::new(), |count| format!(" ({count} integer)"));
                write!(
                    formatter,
                    "{step}: {row_count} rows, {column_count} columns{integers}, {nonzero_count} nonzeros"
                )
            }
            Self::RootLp { bound, cut_count: None } => write!(formatter, "Root LP: {bound}"),
            Self::RootLp { bound, cut_count: Some(count) } => {
                write!(formatter, "Root LP with {count} cuts: {bound}")
            }
            Self::SolvingDual => write!(formatter, "Solving the dual, which has fewer rows"),
            Self::LpIterations { simplex_count, barrier_count, is_final } => {
                let prefix = if *is_final { "Made" } else { "So far:" };
                write!(
                    formatter,
                    "{prefix} {simplex_count} simplex and {barrier_count} barrier iterations"
                )
            }
            Self::PackingRecognized { instruction_set, summary } => {
                write!(formatter, "0/1 search ({instruction_set}): {summary}")
            }
            Self::EnginesSelected { engines } => {
                let names = Vec::from_iter(engines.iter().map(|engine| engine.name()));
                write!(formatter, "Engines: {}", names.join(", "))
            }
            Self::EngineSkipped { engine, reason } => {
                write!(formatter, "Not using the engine {}: {reason}", engine.name())
            }
            Self::Symmetry { engine, log10_order, is_complete } => {
                let order = match log10_order {
                    ..MAX_EXACT_DIGITS => format!("{:.0}", 10f64.powf(*log10_order)),
                    _ => format!("10^{log10_order:.1}"),
                };
                let qualifier = if *is_complete { "" } else { "at least " };
                write!(
                    formatter,
                    "Symmetry: a group of order {qualifier}{order} ({})",
                    engine.name()
                )
            }
            Self::Orbitopes { count } => write!(formatter, "Symmetry: orbitopes: {count}"),
            Self::ClauseLearningFinished { conflict_count } => {
                write!(formatter, "Clause learning: finished after {conflict_count} conflicts")
            }
            Self::EngineDisabled { engine } => {
                let name = engine.name();
                write!(
                    formatter,
                    "Disabled the engine {name}: its solution failed the check, which is a bug"
                )
            }
            Self::CheckpointLoaded { seconds, node_count, open_count, dolls } => {
                write!(formatter, "Resuming after {seconds:.1} s and {node_count} nodes; ")?;
                write!(formatter, "subproblems open: {open_count}")?;
                dolls.map_or(Ok(()), |(solved, total)| {
                    write!(formatter, ", dolls solved: {solved} of {total}")
                })
            }
            Self::SearchContinued { node_count } => {
                write!(formatter, "Continuing the search after {node_count} nodes")
            }
            Self::SearchReopened => formatter.write_str(
                "A wider gap or tighter cutoff ruled out solutions that now count, \
                 so only the incumbent and bound are kept",
            ),
            Self::CheckpointUnused => formatter.write_str(
                "A linear program has no subproblems, so it uses no checkpoint or cluster",
            ),
            Self::ClusterSize { thread_count } => {
                write!(formatter, "Threads in the cluster: {thread_count}")
            }
            Self::Warning(message) => formatter.write_str(message),
        }
    }
}
