//! The watches of clauses, indexed by the bound change that falsifies them.
//!
//! Each view has one list at first. An integer view with many watches later gets several, each for
//! an interval of its range, so that a small increase in its bound reads only a few.

use std::ops::Range;

use orbitope_base::IndexVec;

use crate::View;
use crate::literal::PackedLiteral;
use crate::trail::Trail;

/// The minimum average number of watches per list when a view's range is divided.
const WATCHES_PER_LIST: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    pub blocker: PackedLiteral,
    /// The value in the watched literal.
    pub value: i32,
    /// Where the clause starts, and whether it is a pair.
    pub clause: u32,
}

/// The lists of one view. Each covers `2^shift` bounds, from `origin` on.
#[derive(Clone, Copy, Debug)]
struct WatchBuckets {
    first: u32,
    last: u32,
    origin: i32,
    shift: u32,
}

impl WatchBuckets {
    #[inline]
    fn get_list_index(self, bound: i64) -> usize {
        let offset = bound.saturating_sub(self.origin.into()).max(0) >> self.shift;
        (self.first as usize + offset as usize).min(self.last as usize)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Watches {
    buckets_by_view: IndexVec<View, WatchBuckets>,
    pub lists: Vec<Vec<Watch>>,
}

impl Watches {
    pub fn add_view(&mut self) {
        let first = self.lists.len() as u32;
        self.buckets_by_view.push(WatchBuckets { first, last: first, origin: 0, shift: 0 });
        self.lists.push(Vec::new());
    }

    #[inline]
    pub fn add(&mut self, watched: PackedLiteral, blocker: PackedLiteral, clause: u32) {
        let list = self.buckets_by_view[!watched.view].get_list_index(1 - i64::from(watched.value));
        self.lists[list].push(Watch { blocker, value: watched.value, clause });
    }

    /// The lists that hold all watches which an increase in a view's bound falsifies.
    #[inline]
    pub fn get_affected_lists(&self, view: View, from: f64, to: f64) -> Range<usize> {
        let buckets = self.buckets_by_view[view];
        if buckets.first == buckets.last {
            return buckets.first as usize..buckets.first as usize + 1;
        }
        buckets.get_list_index(from as i64 + 1)..buckets.get_list_index(to as i64) + 1
    }

    /// Empties all lists, and divides each view's range to suit the number of watches that it had.
    pub fn clear(&mut self, trail: &Trail) {
        let mut old = std::mem::take(&mut self.lists);
        for view in self.buckets_by_view.indices() {
            let view_lists = &mut old[self.buckets_by_view[view].first as usize
                ..=self.buckets_by_view[view].last as usize];
            let target_list_count =
                view_lists.iter().map(Vec::len).sum::<usize>() / WATCHES_PER_LIST;
            let (lower, upper) = (trail.lower[view], trail.upper(view));
            let is_divisible =
                trail.is_integer(view) && lower.abs().max(upper.abs()) < f64::from(i32::MAX);
            let range = if is_divisible { (upper - lower).max(1.0) as usize } else { 1 };
            let shift = range.div_ceil(target_list_count.max(1)).next_power_of_two().ilog2();
            let (first, count) = (self.lists.len(), range.div_ceil(1 << shift));
            self.lists.extend(view_lists.iter_mut().map(std::mem::take).take(count));
            self.lists.resize(first + count, Vec::new());
            let last = (first + count - 1) as u32;
            self.buckets_by_view[view] =
                WatchBuckets { first: first as u32, last, origin: (lower + 1.0) as i32, shift };
        }
        self.lists.iter_mut().for_each(Vec::clear);
    }
}
