//! Taking snapshots of a search, and evaluating a snapshot without searching.

use orbitope_base::Stop;
use orbitope_model::{
    CheckpointWriter, Event, EventCallback, LogEntry, OpenSubproblems, Outcome, Snapshot, Status,
};

use crate::{Purpose, SearchModel, SharedState, SolveRequest, SubproblemExport, Termination};

pub(crate) struct Checkpointer<'a> {
    writer: &'a mut dyn CheckpointWriter,
    /// The exported subproblems that represent the most work. They stay valid as the search goes on.
    latest: Snapshot,
}

impl<'a> Checkpointer<'a> {
    pub fn new(writer: &'a mut dyn CheckpointWriter, start: &Snapshot) -> Self {
        Self { writer, latest: start.clone() }
    }

    pub fn is_due(&self) -> bool {
        self.writer.is_due()
    }

    /// Writes a snapshot, unless a subsolver is busy.
    pub fn write_snapshot(
        &mut self,
        exports: impl DoubleEndedIterator<Item = SubproblemExport>,
        shared: &mut SharedState,
    ) {
        // The reference subsolver's export is the largest, so it is requested last.
        for export in exports.rev() {
            if matches!(export, SubproblemExport::Busy(_)) {
                return;
            }
            self.merge_export(export, shared);
        }
        self.write(self.create_snapshot(shared), shared);
    }

    pub fn write_final_snapshot(
        &mut self,
        exports: Vec<SubproblemExport>,
        termination: Termination,
        shared: &mut SharedState,
    ) {
        let (bounds, is_cluster_task) =
            (shared.bounds, shared.request.purpose == Purpose::ClusterTask);
        exports.into_iter().for_each(|export| self.merge_export(export, shared));
        let (mut snapshot, gap_pruned_bound) =
            (self.create_snapshot(shared), bounds.compute_gap_pruned_bound());
        // Exact subproblems outlast a gap, for a later run that closes it. The driver of a cluster
        // task would only assign them again.
        let is_proven = termination == Termination::Stopped(Status::Optimal)
            && (is_cluster_task || gap_pruned_bound.is_infinite());
        if is_proven || termination == Termination::Exhausted {
            let resumed = shared.request.get_resumed_subproblems();
            let work = resumed.map_or(0, |it| it.work).saturating_add(shared.reference.work);
            snapshot.open_subproblems = OpenSubproblems { work, ..OpenSubproblems::default() };
            snapshot.gap_pruned_bound = gap_pruned_bound;
            snapshot.unresolved_node_bound =
                if bounds.is_gap_closed() { f64::INFINITY } else { bounds.unresolved_node_bound };
        }
        self.write(snapshot, shared);
    }

    fn merge_export(&mut self, export: SubproblemExport, shared: &SharedState) {
        let (start, bounds) = (&shared.request.start, &shared.bounds);
        let (open_subproblems, gap_pruned_bound, unresolved_node_bound) = match export {
            SubproblemExport::Unavailable | SubproblemExport::Busy(None) => return,
            SubproblemExport::Exact(open_subproblems)
            | SubproblemExport::Busy(Some(open_subproblems)) => {
                (open_subproblems, start.gap_pruned_bound, start.unresolved_node_bound)
            }
            SubproblemExport::WithinCutoff(open_subproblems) => {
                (open_subproblems, bounds.compute_gap_pruned_bound(), bounds.unresolved_node_bound)
            }
        };
        if open_subproblems.work >= self.latest.open_subproblems.work {
            self.latest = Snapshot {
                incumbent: None,
                open_subproblems,
                gap_pruned_bound,
                unresolved_node_bound,
                node_count: 0,
            };
        }
    }

    fn create_snapshot(&self, shared: &SharedState) -> Snapshot {
        let (start, mut snapshot) = (&shared.request.start, self.latest.clone());
        let (incumbent, gap_pruned_bound) =
            (shared.incumbent(), shared.bounds.compute_gap_pruned_bound());
        if incumbent.is_none() {
            // A subsolver prunes by its own solutions, even those that the cutoff keeps out of the pool.
            snapshot.gap_pruned_bound = snapshot.gap_pruned_bound.min(gap_pruned_bound);
        }
        snapshot.incumbent =
            incumbent.map(|best| &best.values).or(start.incumbent.as_ref()).cloned();
        snapshot.node_count = start.node_count.saturating_add(shared.statistics.node_count);
        let min_bound = shared.bounds.dual_bound.min(gap_pruned_bound);
        snapshot
            .open_subproblems
            .subproblems
            .iter_mut()
            .for_each(|open| open.bound = open.bound.max(min_bound));
        snapshot
    }

    fn write(&mut self, snapshot: Snapshot, shared: &mut SharedState) {
        if let Err(warning) = self.writer.write_snapshot(snapshot) {
            shared.emit_event(Event::Log(LogEntry::Warning(warning)));
        }
    }
}

/// Opens the full problem again if `request` asks for solutions that a wider gap or a tighter
/// cutoff has pruned from `request.start`. Returns whether it did.
pub fn reopen_snapshot(model: &SearchModel, request: &mut SolveRequest) -> bool {
    let cutoff = with_shared_state(model, request, |shared| shared.bounds.cutoff());
    let start = &mut request.start;
    let must_reopen = start.gap_pruned_bound.is_finite() && start.gap_pruned_bound <= cutoff;
    if must_reopen {
        let bound = start
            .open_subproblems
            .compute_min_bound()
            .min(start.gap_pruned_bound)
            .min(start.unresolved_node_bound);
        let (incumbent, open_subproblems) =
            (start.incumbent.take(), OpenSubproblems::from_root_bound(bound));
        *start = Snapshot {
            incumbent,
            open_subproblems,
            node_count: start.node_count,
            ..Snapshot::default()
        };
    }
    must_reopen
}

/// Returns the outcome of a search that ends at `request.start`. If there is reason to go on, its
/// status is `Interrupted`.
pub fn compute_snapshot_outcome(model: &SearchModel, request: &SolveRequest) -> Outcome {
    with_shared_state(model, request, conclude_at_start)
}

/// Like [`compute_snapshot_outcome`] with the given `status`, but also polishes the incumbent.
pub fn compute_final_outcome(
    model: &SearchModel,
    request: &SolveRequest,
    status: Status,
    stop: &Stop,
) -> Outcome {
    with_shared_state(model, request, |mut shared| {
        shared.polish_incumbent(stop);
        Outcome { status, ..conclude_at_start(shared) }
    })
}

fn with_shared_state<T>(
    model: &SearchModel,
    request: &SolveRequest,
    evaluate: impl FnOnce(SharedState) -> T,
) -> T {
    evaluate(SharedState::new(model, request, &Stop::default(), &mut EventCallback(drop)))
}

fn conclude_at_start(shared: SharedState) -> Outcome {
    let termination = if shared.request.start.open_subproblems.subproblems.is_empty() {
        Termination::Exhausted
    } else {
        Termination::Stopped(shared.check_termination().err().unwrap_or(Status::Interrupted))
    };
    shared.into_outcome(termination)
}
