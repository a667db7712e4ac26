//! Bit-parallel search for 0/1 covering and packing.
//!
//! Many puzzles ask for a maximum set of items that contains no forbidden set, or a minimum set
//! that intersects every given set. Their LP bounds are weak, so branch-and-cut spends milliseconds
//! per node for little pruning. This engine uses no LP and visits millions of nodes per second.
//!
//! To solve a problem, make a [`Reformulation`] of it and advance a [`Search`] of that.
//!
//! | module | job |
//! |---|---|
//! | `recognise` | rewrites the problem as a `packing` |
//! | `side` | holds the rows that are not forbidden sets |
//! | `reduce`, `components` | make it smaller and split it |
//! | `reformulation` | holds the parts, and the mapping back to the problem |
//! | `search` | solves the parts in turn and reports progress |
//! | `resume` | turns a checkpoint's subproblems into those of a search, and back |
//! | `portfolio` | divides the work among the next three |
//! | `cover` | branch and bound with clique covers and symmetry |
//! | `dolls` | Russian-doll search |
//! | `local_search` | finds good solutions early |
//! | `frontier`, `rounds` | run any of them on many threads, repeatably |
//! | `enumeration` | finds every optimum |
//! | `proof` | writes a proof of optimality that VeriPB checks |

mod components;
mod cover;
mod dolls;
mod enumeration;
mod frontier;
mod integer_scaling;
mod local_search;
mod packing;
mod portfolio;
mod proof;
mod recognise;
mod reduce;
mod reformulation;
mod resume;
mod rounds;
mod search;
mod side;
#[cfg(test)]
mod tests;
mod vector_path;

pub use enumeration::OptimaEnumerator;
pub use local_search::compute_local_search_budget;
use orbitope_base::{Stop, ThreadPool};
use orbitope_model::Feature;
pub use portfolio::ResumeMode;
pub use proof::{ProofError, Prover};
pub use reformulation::Reformulation;
pub use search::Search;
pub use vector_path::VectorPath;

/// The work limit and frequency of symmetry detection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymmetryLevel {
    /// No symmetry detection.
    Off,
    /// A small work limit. Stabilisers are computed along each branch until one is trivial.
    #[default]
    Normal,
    /// A large work limit. Stabilisers are computed in every subproblem.
    Aggressive,
}

/// The options of a search.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The threads that the search runs on.
    pub thread_pool: ThreadPool,
    /// The work limit and frequency of symmetry detection.
    pub symmetry: SymmetryLevel,
    /// Seeds the local search and the sampling of the tree.
    pub seed: u64,
    /// Whether the run estimates the remaining work, so that half of its work goes into sampling.
    pub is_estimation_run: bool,
    /// The vector instructions to use.
    pub vector_path: VectorPath,
}

/// The reason why this engine does not support a problem.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// The named variable can take more than two values.
    #[error("variable {0} is not 0/1")]
    NotBinary(String),
    /// The problem has a feature other than integer variables.
    #[error("it has {0}")]
    Feature(Feature),
    /// Too many rows are side rows.
    #[error(
        "row {row} is not a packing row, because of variable {variable}; the model has {side_count} such inequalities and {core_count} packing rows"
    )]
    NotPacking {
        /// The name of the first such row.
        row: String,
        /// The name of a variable that the objective and the row do not pull in opposite directions.
        variable: String,
        /// The number of such inequalities.
        side_count: usize,
        /// The number of packing rows.
        core_count: usize,
    },
    /// Most rows are equations.
    #[error("row {row} is not a packing row, but one of {count} equations")]
    Equations {
        /// The name of the first.
        row: String,
        /// Their number.
        count: usize,
    },
    /// The coefficients of the named side row are not small multiples of one unit.
    #[error("the coefficients of row {0} cannot be scaled to integers")]
    FractionalRow(String),
    /// The named row cannot be rewritten as few enough covering rows.
    #[error("row {0} forbids too many combinations to list")]
    GeneralRow(String),
    /// The objective coefficients are not small multiples of one unit.
    #[error("its objective coefficients cannot be scaled to integers")]
    FractionalObjective,
    /// The named variable is not in the objective, and the search cannot try all of its values.
    #[error("variable {0} is not in the objective")]
    ZeroCostVariable(String),
    /// A limit or an interrupt came while a large problem was being rewritten.
    #[error("the run was stopped while its rows were being rewritten")]
    Stopped,
    /// A connected part is past the engine's limits.
    #[error(
        "a connected part has {variables} variables and {rows} rows, which is too large for the 0/1 search"
    )]
    TooLarge {
        /// The number of variables in the part.
        variables: usize,
        /// The number of rows in the part.
        rows: usize,
    },
}

impl Unsupported {
    /// Up to this many row entries, rewriting ignores a stop request: it is fast, and yields a
    /// first solution.
    const MAX_UNINTERRUPTED_ENTRIES: usize = 100_000;

    fn check_stop(entries: usize, stop: &Stop) -> Result<(), Self> {
        if entries > Self::MAX_UNINTERRUPTED_ENTRIES {
            stop.check().or(Err(Self::Stopped))
        } else {
            Ok(())
        }
    }
}
