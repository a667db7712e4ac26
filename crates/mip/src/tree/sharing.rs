//! What the workers of a tree tell each other: global bounds, cuts, short clauses and pseudocosts.
//!
//! Each task appends one update to a log, and each worker reads the log from where it stopped.
//! The scheduler's thread only moves pointers; the workers apply the updates in parallel.

use std::collections::VecDeque;
use std::sync::Arc;

use orbitope_propagate::Literal;

use crate::branching::Observation;
use crate::cuts::Cut;
use crate::worker::Worker;

/// The work of applying one item of an update.
const ITEM_WORK: u64 = 10;

#[derive(Default)]
pub(super) struct WorkerUpdate {
    pub observations: Vec<Observation>,
    global_bounds: Vec<Literal>,
    cuts: Vec<Cut>,
    clauses: Vec<Vec<Literal>>,
}

impl WorkerUpdate {
    pub fn from_clauses(clauses: Vec<Vec<Literal>>) -> Self {
        Self { clauses, ..Self::default() }
    }

    /// Makes `worker` record what [`Self::take_from`] returns.
    pub fn start_recording(worker: &mut Worker) {
        worker.brancher.pseudocosts.start_journal();
        worker.solver.exported_clauses = Some(Vec::new());
        worker.separation.exported_cuts = Some(Vec::new());
    }

    pub fn take_from(worker: &mut Worker) -> Self {
        Self {
            observations: worker.brancher.pseudocosts.take_journal(),
            global_bounds: std::mem::take(&mut worker.new_global_bounds),
            cuts: worker.separation.exported_cuts.replace(Vec::new()).unwrap_or_default(),
            clauses: worker.solver.exported_clauses.replace(Vec::new()).unwrap_or_default(),
        }
    }

    pub fn apply(&self, worker: &mut Worker) {
        worker.brancher.pseudocosts.add_observations(&self.observations);
        for &literal in &self.global_bounds {
            worker.solver.domain.assume_globally(literal);
            let shared_bound = &mut worker.shared_bounds[literal.view];
            *shared_bound = shared_bound.max(literal.value);
        }
        worker.separation.import_cuts(&self.cuts);
        worker.solver.import_clauses(&self.clauses);
        worker.solver.other_work += ITEM_WORK * self.count_items() as u64;
    }

    fn count_items(&self) -> usize {
        self.observations.len() + self.global_bounds.len() + self.cuts.len() + self.clauses.len()
    }
}

pub(super) struct UpdateLog {
    /// The updates that some worker has not read, each with the index of the worker that wrote it.
    entries: VecDeque<(Option<usize>, Arc<WorkerUpdate>)>,
    /// The number of entries that have been removed from the front.
    removed_count: usize,
    /// For each worker, the number of entries that it has read.
    read_counts: Vec<usize>,
}

impl UpdateLog {
    /// Creates the log of one worker, whose index is 0.
    pub fn new() -> Self {
        Self { entries: VecDeque::new(), removed_count: 0, read_counts: vec![0] }
    }

    /// Registers a copy of the worker `source_index`, and returns its index.
    pub fn add_reader(&mut self, source_index: usize) -> usize {
        self.read_counts.push(self.read_counts[source_index]);
        self.read_counts.len() - 1
    }

    pub fn append(&mut self, writer_index: Option<usize>, update: WorkerUpdate) {
        if update.count_items() > 0 {
            self.entries.push_back((writer_index, Arc::new(update)));
        }
    }

    /// Returns the updates of others that the worker `reader_index` has not read.
    pub fn read_updates(&mut self, reader_index: usize) -> Vec<Arc<WorkerUpdate>> {
        let total_count = self.removed_count + self.entries.len();
        let read_count = std::mem::replace(&mut self.read_counts[reader_index], total_count);
        let unread = self.entries.range(read_count - self.removed_count..);
        let updates = unread.filter(|(writer_index, _)| *writer_index != Some(reader_index));
        let updates = updates.map(|(_, update)| Arc::clone(update)).collect();
        let min_read_count = self.read_counts.iter().copied().min().unwrap_or(total_count);
        self.entries.drain(..min_read_count - self.removed_count);
        self.removed_count = min_read_count;
        updates
    }
}
