//! The dual ratio test with bound flipping: which variable enters.
//!
//! As the dual step grows, reduced costs reach zero one after another, each at its *breakpoint*.
//! The step may pass a breakpoint if that variable flips to its other bound. Each flip reduces the
//! leaving variable's violation, and the step ends when that reaches zero.
//!
//! Breakpoints are taken in groups that lie within the dual tolerance of each other, and the
//! largest pivot of the last group enters. If that is small, an earlier group is used.
//!
//! Sources: Harris, "Pivot selection methods of the Devex LP code" (1973); Koberstein, "The dual
//! simplex method, techniques for a fast and stable implementation" (2005), chapter 6.

use std::hint::select_unpredictable;

use orbitope_base::SparseEntry;

use crate::point::Point;
use crate::tolerances::Tolerances;

/// A pivot is stable if it is at least `MIN_PIVOT_FRACTION · min(1, largest candidate pivot)`.
const MIN_PIVOT_FRACTION: f64 = 0.1;
/// The factor by which the coarse search increases the step in each pass.
const STEP_GROWTH_FACTOR: f64 = 4.0;
/// The coarse search is skipped for at most this number of breakpoints.
const COARSE_SEARCH_THRESHOLD: usize = 8;
/// Above this number, breakpoints are bisected first, since each group costs a pass over the rest.
const BISECTION_THRESHOLD: usize = 64;
/// The number of row entries between updates of the step limit.
const CHUNK_SIZE: usize = 32;
/// This factor ensures that a step reaches the breakpoint that set it, despite rounding.
const ROUNDOFF_MARGIN: f64 = 1.0 + 4.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug, Default)]
struct Breakpoint {
    /// The variable's entry in the tableau row.
    entry: SparseEntry,
    /// The distance of the variable's reduced cost from dual infeasibility.
    slack: f64,
}

impl Breakpoint {
    fn rate(&self) -> f64 {
        self.entry.value.abs()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RatioTest {
    /// Has capacity for a full row, so that it can be filled without branches.
    breakpoints: Vec<Breakpoint>,
    /// Where each group starts, and its largest pivot.
    groups: Vec<(usize, SparseEntry)>,
    flip_count: usize,
}

impl RatioTest {
    /// Chooses from a tableau `row` whose basic variable is `excess` above its upper bound or,
    /// if that is negative, below its lower.
    pub fn choose_entering(
        &mut self,
        row: &[SparseEntry],
        excess: f64,
        point: &Point,
        reduced_costs: &[f64],
        tolerances: &Tolerances,
    ) -> Option<SparseEntry> {
        if self.breakpoints.len() < row.len() {
            self.breakpoints.resize(row.len(), Breakpoint::default());
        }
        let count = self.collect_breakpoints(row, excess, point, reduced_costs, tolerances);
        let count = partition_reachable(
            &mut self.breakpoints[..count],
            excess.abs(),
            point,
            tolerances.dual,
        );
        let batch_end = self.form_groups(count, excess.abs(), point, tolerances.dual, true);
        let (mut start, mut pivot) = self.find_last_stable_group()?;
        if start < batch_end {
            self.form_groups(count, excess.abs(), point, tolerances.dual, false);
            (start, pivot) = self.find_last_stable_group()?;
        }
        self.flip_count = start;
        Some(pivot)
    }

    fn find_last_stable_group(&self) -> Option<(usize, SparseEntry)> {
        let largest = self.groups.iter().map(|(_, pivot)| pivot.value.abs()).fold(0.0, f64::max);
        let is_stable = |(_, pivot): &(usize, SparseEntry)| {
            pivot.value.abs() >= MIN_PIVOT_FRACTION * largest.min(1.0)
        };
        self.groups.iter().copied().rfind(is_stable)
    }

    /// The variables whose breakpoints the chosen step passes.
    pub fn flipped_variables(&self) -> impl ExactSizeIterator<Item = usize> {
        self.breakpoints[..self.flip_count].iter().map(|breakpoint| breakpoint.entry.index())
    }

    /// Collects the breakpoints and returns their number. A breakpoint whose flip alone removes the
    /// violation limits the step, so breakpoints beyond it are omitted.
    fn collect_breakpoints(
        &mut self,
        row: &[SparseEntry],
        excess: f64,
        point: &Point,
        reduced_costs: &[f64],
        tolerances: &Tolerances,
    ) -> usize {
        let (breakpoints, all_move_directions) =
            (&mut self.breakpoints[..], &point.all_move_directions()[..reduced_costs.len()]);
        let (sign, min_pivot) = (excess.signum(), tolerances.pivot);
        let (mut count, mut step_limit) = (0, f64::INFINITY);
        for chunk in row.chunks(CHUNK_SIZE) {
            let start = count;
            for &entry in chunk {
                let (direction, rate) = (entry.value * sign, entry.value.abs());
                let slack = reduced_costs[entry.index()] * 1f64.copysign(direction);
                breakpoints[count] = Breakpoint { entry, slack };
                let blocks =
                    all_move_directions[entry.index()].allows(direction) & (rate > min_pivot);
                count += usize::from(blocks & (slack <= step_limit * rate));
            }
            for breakpoint in &breakpoints[start..count] {
                let step = (breakpoint.slack + tolerances.dual) / breakpoint.rate();
                let decrease = breakpoint.rate() * point.range(breakpoint.entry.index());
                let step = select_unpredictable(decrease >= excess.abs(), step, f64::INFINITY);
                step_limit = if step < step_limit { step } else { step_limit };
            }
            step_limit = step_limit.max(0.0) * ROUNDOFF_MARGIN;
        }
        partition_reached(&mut breakpoints[..count], step_limit)
    }

    /// Bisection passes many breakpoints as one *batch*. Their ratios differ widely, so none of
    /// them may enter. Returns the index at which the batches end and the groups begin.
    fn form_groups(
        &mut self,
        mut end: usize,
        mut violation: f64,
        point: &Point,
        tolerance: f64,
        mut may_bisect: bool,
    ) -> usize {
        self.groups.clear();
        let (mut start, mut batch_end) = (0, 0);
        while start < end && violation > 0.0 {
            let rest = &mut self.breakpoints[start..end];
            let is_bisecting = may_bisect && rest.len() > BISECTION_THRESHOLD;
            let bounding = if is_bisecting { &rest[rest.len() / 2..][..1] } else { &*rest };
            let size = partition_reached(rest, compute_max_step(bounding, tolerance));
            let (group, decrease) =
                (&rest[..size], compute_violation_decrease(&rest[..size], point));
            if is_bisecting && decrease >= violation {
                (may_bisect, end) = (start + size < end, start + size);
                continue;
            }
            let Some(largest) = group.iter().max_by_key(|point| point.rate().to_bits()) else {
                break;
            };
            self.groups.push((start, largest.entry));
            violation -= decrease;
            start += size;
            batch_end = if is_bisecting { start } else { batch_end };
        }
        batch_end
    }
}

/// Moves to the front some breakpoints that include all that the step can reach, and counts them.
fn partition_reachable(
    breakpoints: &mut [Breakpoint],
    mut violation: f64,
    point: &Point,
    tolerance: f64,
) -> usize {
    if breakpoints.len() <= COARSE_SEARCH_THRESHOLD {
        return breakpoints.len();
    }
    let mut step = compute_max_step(breakpoints, tolerance);
    let mut count = 0;
    loop {
        let size = partition_reached(&mut breakpoints[count..], step);
        violation -= compute_violation_decrease(&breakpoints[count..count + size], point);
        count += size;
        if violation <= 0.0 || count == breakpoints.len() || step == f64::INFINITY {
            return count;
        }
        step = (STEP_GROWTH_FACTOR * step).max(compute_max_step(&breakpoints[count..], tolerance));
    }
}

/// The longest step that takes no reduced cost more than `tolerance` past zero.
fn compute_max_step(breakpoints: &[Breakpoint], tolerance: f64) -> f64 {
    let mut step = f64::INFINITY;
    for breakpoint in breakpoints {
        let limit = (breakpoint.slack + tolerance) / breakpoint.rate();
        step = if limit < step { limit } else { step };
    }
    step.max(0.0) * ROUNDOFF_MARGIN
}

/// Moves the breakpoints that `step` reaches to the front, and counts them.
fn partition_reached(breakpoints: &mut [Breakpoint], step: f64) -> usize {
    let mut count = 0;
    for index in 0..breakpoints.len() {
        // An unconditional swap is cheaper than a mispredicted branch.
        let is_reached = breakpoints[index].slack <= step * breakpoints[index].rate();
        breakpoints.swap(index, count);
        count += usize::from(is_reached);
    }
    count
}

/// Returns the decrease of the violation if all variables of `group` flip.
fn compute_violation_decrease(group: &[Breakpoint], point: &Point) -> f64 {
    group.iter().map(|breakpoint| breakpoint.rate() * point.range(breakpoint.entry.index())).sum()
}
