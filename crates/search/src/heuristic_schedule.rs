//! When a primal heuristic is due, and how much work it gets.
//!
//! A success is followed by another call at once, since better solutions tend to follow. After a
//! failure, the tree search first does a multiple of the call's work. That multiple grows with each
//! failure since the last new incumbent.

/// Without an incumbent, heuristics get this multiple of their fraction of the work.
const NO_INCUMBENT_BUDGET_FACTOR: f64 = 5.0;
/// After a new incumbent they get this multiple in addition, times `DECAY` for each failure since.
const SUCCESS_BUDGET_FACTOR: f64 = 10.0;
const DECAY: f64 = 0.8;
/// A failure counts as this value plus the fraction of its budget that it used, up to 1.
const MIN_FAILURE_WEIGHT: f64 = 0.3;
/// A call may always spend `MIN_CALL_PASSES` passes over the problem, up to `MAX_BASE_CALL_WORK`.
const MIN_CALL_PASSES: u64 = 2000;
const MAX_BASE_CALL_WORK: u64 = 100_000_000;
const MAX_CALL_WORK: u64 = 1_000_000_000;

/// Returns the budget of a call that should take about `target_work`, on a problem that takes
/// `pass_work` to read.
pub fn compute_call_budget(target_work: u64, pass_work: u64) -> u64 {
    target_work.min(MAX_CALL_WORK).max((MIN_CALL_PASSES * pass_work).min(MAX_BASE_CALL_WORK))
}

/// A finished call of a heuristic.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeuristicCall {
    /// The work that it was allowed.
    pub budget: u64,
    /// The work that it did.
    pub work: u64,
    /// Whether it lowered the cutoff.
    pub has_succeeded: bool,
}

/// The totals of one heuristic's calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeuristicRecord {
    success_count: u64,
    work: u64,
}

impl HeuristicRecord {
    /// Adds a call to the totals.
    pub fn record_call(&mut self, call: HeuristicCall) {
        self.success_count += u64::from(call.has_succeeded);
        self.work += call.work;
    }

    /// Of several heuristics, the one with the minimum cost runs next.
    pub fn cost(&self) -> u64 {
        self.work / (1 + 2 * self.success_count)
    }
}

/// The schedule of a group of heuristics. Its clock is the work of the tree search.
#[derive(Clone, Debug)]
pub struct HeuristicSchedule {
    last_call: HeuristicCall,
    last_start: u64,
    /// The weighted number of failures since the cutoff fell to `cutoff`.
    failure_count: f64,
    cutoff: f64,
}

impl Default for HeuristicSchedule {
    fn default() -> Self {
        let last_call = HeuristicCall::default();
        Self { last_call, last_start: 0, failure_count: 0.0, cutoff: f64::INFINITY }
    }
}

impl HeuristicSchedule {
    /// Whether a call is due, for a group that gets `fraction` of `tree_work` while it finds nothing.
    pub fn is_due(&self, tree_work: u64, fraction: f64, cutoff: f64) -> bool {
        let failure_count = if cutoff < self.cutoff { 0.0 } else { self.failure_count };
        let base_factor = if cutoff.is_finite() { 1.0 } else { NO_INCUMBENT_BUDGET_FACTOR };
        let factor = base_factor + SUCCESS_BUDGET_FACTOR * DECAY.powf(failure_count);
        let earned_work = fraction * factor * tree_work.saturating_sub(self.last_start) as f64;
        self.last_call.has_succeeded || earned_work > self.last_call.work as f64
    }

    /// Records that a call starts. Until it ends, it is assumed to fail after `expected_work`.
    pub fn record_start(&mut self, tree_work: u64, expected_work: u64) {
        self.last_start = tree_work;
        self.last_call = HeuristicCall { work: expected_work, ..HeuristicCall::default() };
    }

    /// Records a finished call, and the cutoff after it.
    pub fn record_call(&mut self, call: HeuristicCall, cutoff: f64) {
        if cutoff < self.cutoff {
            (self.cutoff, self.failure_count) = (cutoff, 0.0);
        }
        if !call.has_succeeded {
            let budget_fraction = call.work as f64 / call.budget.max(1) as f64;
            self.failure_count += (MIN_FAILURE_WEIGHT + budget_fraction).min(1.0);
        }
        self.last_call = call;
    }
}
