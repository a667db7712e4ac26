//! Snapshots: the open subproblems of a search, in the variables of the original problem.
//!
//! The invariant is: **if any solution is better than the incumbent, then an optimal
//! one lies in an open subproblem, and that subproblem's bound holds for it.** It does not say that
//! the rest of the space is empty, since symmetry and dual reductions discard good solutions for
//! the sake of others that they keep.
//!
//! So a resumed search must not apply such reductions to the full problem again. A different
//! presolve might keep just the optimum that the first discarded, and discard the one that the
//! first kept. An engine may drop a solution of an open subproblem only for one that is strictly
//! better, or for one that is as good and lies in that same subproblem. Then no subproblem depends
//! on another, or on the history.
//!
//! Objective values here are minimised: those of a maximisation are negated.

use std::sync::Arc;

use orbitope_base::IndexVec;

use crate::{Col, Region};

/// A part of the search that can be solved independently.
#[derive(Clone, Debug)]
pub struct Subproblem {
    /// Where to search.
    pub region: Region,
    /// If the optimum is here, it is no better than this.
    pub bound: f64,
    /// Its estimated fraction of the search tree.
    pub tree_weight: f64,
}

/// The kind of search that exported a [`OpenSubproblems`], and so is likely to finish it soonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchMethod {
    /// The 0/1 search: Russian dolls if there is a [`RussianDollSnapshot`], and otherwise clique covers.
    BitSearch,
    /// Branch-and-cut.
    BranchAndCut,
}

/// The work that a search has still to do.
#[derive(Clone, Debug, Default)]
pub struct OpenSubproblems {
    /// The subproblems. With none, the search is over.
    pub subproblems: Vec<Subproblem>,
    /// What Russian dolls have proven about the one subproblem.
    pub russian_doll: Option<RussianDollSnapshot>,
    /// The search that got this far, if its subproblems can be distributed.
    pub method: Option<SearchMethod>,
    /// The counted work that it took to get this far. A unit is roughly a nanosecond.
    pub work: u64,
    /// Whether the subproblems are leaves of one 0/1 cover tree, grown from its root with all of
    /// the problem's symmetries, which may then still be used. That depends on how this release
    /// branches, so no file records it.
    pub is_single_cover_tree: bool,
    /// The branching history. It only guides the search that resumes.
    pub pseudocosts: Arc<[Pseudocost]>,
}

/// The mean increase of the LP bound for each unit by which branching has moved a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pseudocost {
    /// The variable.
    pub col: Col,
    /// The mean for the down branch and for the up branch.
    pub rates: [f64; 2],
    /// The number of observations behind each mean.
    pub counts: [u32; 2],
}

impl OpenSubproblems {
    /// A search that has not begun, though `bound` may be known.
    pub fn from_root_bound(bound: f64) -> Self {
        let root = Subproblem { region: Region::default(), bound, tree_weight: 1.0 };
        Self { subproblems: vec![root], ..Self::default() }
    }

    /// Whether some of the space is ruled out.
    pub fn is_split(&self) -> bool {
        self.subproblems.iter().all(|subproblem| !subproblem.region.is_unrestricted())
    }

    /// The minimum bound of any subproblem.
    pub fn compute_min_bound(&self) -> f64 {
        self.subproblems.iter().map(|subproblem| subproblem.bound).fold(f64::INFINITY, f64::min)
    }

    /// The sum of the subproblems' tree weights.
    pub fn compute_tree_weight(&self) -> f64 {
        self.subproblems.iter().map(|subproblem| subproblem.tree_weight).sum()
    }
}

/// The state of a Russian-doll search of some two-valued variables.
///
/// To *choose* a variable is to give it the value that the objective prefers, and the objective's
/// improvement is its *gain*. A doll is a tail of `order`, with no earlier variable chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RussianDollSnapshot {
    /// The variables. Positions count from zero in this list.
    pub order: Vec<Col>,
    /// The maximum gain of each solved doll, from that of one variable upwards.
    pub optima: Vec<f64>,
    /// The nodes visited by the time each of those was solved, and then by now.
    pub node_counts: Vec<u64>,
    /// The gain of the best known choice in the next doll, and its positions.
    pub best: (f64, Vec<u32>),
    /// Unless that is the next doll's optimum, a better choice begins as one of these does.
    pub open_assignments: Vec<PartialAssignments>,
}

/// Choices that have decided the same positions of a [`RussianDollSnapshot`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartialAssignments {
    /// The number of positions decided.
    pub decided_count: usize,
    /// For each choice in turn, a bit for each of those positions, in as few words as hold them.
    pub words: Vec<u64>,
}

/// The state from which a solve can resume.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The best solution found.
    pub incumbent: Option<IndexVec<Col, f64>>,
    /// What is still to be searched.
    pub open_subproblems: OpenSubproblems,
    /// The invariant holds only for objective values below this bound: a gap or cutoff pruned the
    /// rest.
    pub gap_pruned_bound: f64,
    /// The minimum bound of the nodes dropped for numerical reasons. It limits the invariant too.
    pub unresolved_node_bound: f64,
    /// The nodes visited.
    pub node_count: u64,
}

/// A solve that has not begun.
impl Default for Snapshot {
    fn default() -> Self {
        Self {
            incumbent: None,
            open_subproblems: OpenSubproblems::from_root_bound(f64::NEG_INFINITY),
            gap_pruned_bound: f64::INFINITY,
            unresolved_node_bound: f64::INFINITY,
            node_count: 0,
        }
    }
}

/// Receives the snapshots of a solve, without changing its search path.
pub trait CheckpointWriter {
    /// Whether a snapshot is due. It is called many times a second.
    fn is_due(&self) -> bool;

    /// Stores a snapshot. It is always called at the end of a search. An error is a log message.
    fn write_snapshot(&mut self, snapshot: Snapshot) -> Result<(), String>;
}
