//! Integer inequalities over items and auxiliary variables: propagation, and a search for values.
//!
//! Nothing is stored between calls. Side rows are few, so a pass over all of them costs less than
//! setting up the subproblem that asks for it, and threads need no state of their own.

use std::ops::ControlFlow;

use crate::rounds::Work;

/// Propagation on wide ranges may converge slowly, so it stops after this many passes.
const MAX_PASSES: usize = 16;
const WORK_PER_TERM: Work = 3;

/// The values that a variable can still take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub lower: i64,
    pub upper: i64,
}

/// `Σ coefficient·variable ≤ limit`. The items are the first variables, and 1 means chosen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SideRow {
    /// The variables in increasing order, each with its coefficient.
    pub terms: Vec<(u32, i64)>,
    pub limit: i64,
}

/// The index of a row that cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViolatedRow(pub usize);

impl SideRow {
    /// Returns how far the row's minimum within `ranges` is below its limit.
    pub fn compute_slack(&self, ranges: &[Range]) -> i64 {
        let min_terms = self.terms.iter().map(|&(variable, coefficient)| {
            let Range { lower, upper } = ranges[variable as usize];
            coefficient * if coefficient > 0 { lower } else { upper }
        });
        self.limit - min_terms.sum::<i64>()
    }

    /// Removes the values that would use up more than `slack`. Returns whether there were any.
    fn tighten_ranges(&self, slack: i64, ranges: &mut [Range]) -> bool {
        let mut has_changed = false;
        for &(variable, coefficient) in &self.terms {
            let range = &mut ranges[variable as usize];
            if coefficient.abs() * (range.upper - range.lower) > slack {
                match slack / coefficient.abs() {
                    step if coefficient > 0 => range.upper = range.lower + step,
                    step => range.lower = range.upper - step,
                }
                has_changed = true;
            }
        }
        has_changed
    }
}

/// Tightens `ranges` by `rows`. If it succeeds and leaves every variable fixed, all rows hold.
pub(super) fn propagate_rows(
    rows: &[SideRow],
    ranges: &mut [Range],
    work: &mut Work,
) -> Result<(), ViolatedRow> {
    for pass in 0..=MAX_PASSES {
        let mut has_changed = false;
        for (index, row) in rows.iter().enumerate() {
            *work += WORK_PER_TERM * row.terms.len() as Work;
            let slack = row.compute_slack(ranges);
            if slack < 0 {
                return Err(ViolatedRow(index));
            }
            has_changed |= pass < MAX_PASSES && row.tighten_ranges(slack, ranges);
        }
        if !has_changed {
            break;
        }
    }
    Ok(())
}

/// Calls `visit` on each way to fix `variables` within `ranges` that propagation does not refute.
pub(super) fn visit_assignments<T>(
    rows: &[SideRow],
    ranges: Vec<Range>,
    variables: &[u32],
    work: &mut Work,
    mut visit: impl FnMut(Vec<Range>) -> ControlFlow<T>,
) -> ControlFlow<T> {
    let mut stack = vec![ranges];
    while let Some(mut ranges) = stack.pop() {
        if propagate_rows(rows, &mut ranges, work).is_err() {
            continue;
        }
        let mut indices = variables.iter().map(|&variable| variable as usize);
        let Some(index) = indices.find(|&index| ranges[index].lower < ranges[index].upper) else {
            visit(ranges)?;
            continue;
        };
        let middle = ranges[index].lower.midpoint(ranges[index].upper);
        let mut upper_half = ranges.clone();
        (ranges[index].upper, upper_half[index].lower) = (middle, middle + 1);
        stack.extend([upper_half, ranges]);
    }
    ControlFlow::Continue(())
}
