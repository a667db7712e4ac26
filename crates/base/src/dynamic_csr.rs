//! Sparse storage that can be edited: many short lists that grow and shrink in one allocation.

use std::ops::{Index, IndexMut};

/// One nonzero of a sparse vector. It is packed into 12 bytes, so read its fields by value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, packed(4))]
pub struct SparseEntry {
    index: u32,
    /// The number stored.
    pub value: f64,
}

impl SparseEntry {
    /// `value` at `index`.
    #[inline]
    pub fn new(index: usize, value: f64) -> Self {
        debug_assert!(u32::try_from(index).is_ok());
        Self { index: index as u32, value }
    }

    /// The position of the entry in its vector.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    len: u32,
    capacity: u32,
}

/// A sequence of growable lists. A list that exceeds its capacity moves to the end of the storage
/// with twice the capacity, so that no edit allocates once the storage has reached its working
/// size.
#[derive(Clone, Debug, Default)]
pub struct DynamicCsrStorage<T> {
    spans: Vec<Span>,
    items: Vec<T>,
}

impl<T: Copy + Default> DynamicCsrStorage<T> {
    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The lists, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|list| &self[list])
    }

    /// Removes every list and keeps the storage.
    pub fn clear(&mut self) {
        self.spans.clear();
        self.items.clear();
    }

    /// Replaces the contents by one empty list for each of `capacities`.
    pub fn reset(&mut self, capacities: impl IntoIterator<Item = usize>) {
        let mut end = 0;
        self.spans.clear();
        self.spans.extend(capacities.into_iter().map(|capacity| {
            end += capacity;
            Span { start: (end - capacity) as u32, len: 0, capacity: capacity as u32 }
        }));
        self.items.resize(to_u32(end) as usize, T::default());
    }

    /// Appends a list.
    #[inline]
    pub fn push_list(&mut self, list: impl IntoIterator<Item = T>) {
        let start = self.items.len() as u32;
        self.items.extend(list);
        let len = to_u32(self.items.len()) - start;
        self.spans.push(Span { start, len, capacity: len });
    }

    /// Inserts a list, renumbering those after it.
    pub fn insert_list(&mut self, position: usize, list: impl IntoIterator<Item = T>) {
        self.push_list(list);
        self.spans[position..].rotate_right(1);
    }

    /// Appends an item to a list.
    #[inline]
    pub fn push(&mut self, list: usize, item: T) {
        if self.spans[list].len == self.spans[list].capacity {
            self.grow_list(list);
        }
        let span = &mut self.spans[list];
        self.items[(span.start + span.len) as usize] = item;
        span.len += 1;
    }

    /// Removes the item at `offset` from `list`, and moves the list's last item to that offset.
    #[inline]
    pub fn swap_remove(&mut self, list: usize, offset: usize) -> T {
        let items = &mut self[list];
        let removed = items[offset];
        items[offset] = items[items.len() - 1];
        self.spans[list].len -= 1;
        removed
    }

    /// Shortens a list to at most `len` items.
    #[inline]
    pub fn truncate(&mut self, list: usize, len: usize) {
        self.spans[list].len = self.spans[list].len.min(len as u32);
    }

    #[inline(never)]
    fn grow_list(&mut self, list: usize) {
        let span = &mut self.spans[list];
        let (start, capacity) = (self.items.len(), 2 * span.len + 4);
        self.items.extend_from_within(span.start as usize..(span.start + span.len) as usize);
        self.items.resize(to_u32(start + capacity as usize) as usize, T::default());
        (span.start, span.capacity) = (start as u32, capacity);
    }
}

impl DynamicCsrStorage<SparseEntry> {
    /// Overwrites `self` with the transpose of `source`: `count` lists, each with `extra_capacity` unused
    /// capacity.
    pub fn transpose_from(&mut self, source: &Self, count: usize, extra_capacity: u32) {
        self.spans.clear();
        self.spans.resize(count, Span { start: 0, len: 0, capacity: extra_capacity });
        source.iter().flatten().for_each(|entry| self.spans[entry.index()].capacity += 1);
        let mut end = 0;
        for span in &mut self.spans {
            span.start = end as u32;
            end += span.capacity as usize;
        }
        self.items.resize(to_u32(end) as usize, SparseEntry::default());
        for (index, list) in source.iter().enumerate() {
            for entry in list {
                let span = &mut self.spans[entry.index()];
                self.items[(span.start + span.len) as usize] = SparseEntry::new(index, entry.value);
                span.len += 1;
            }
        }
    }
}

impl<T: Copy + Default + PartialEq> PartialEq for DynamicCsrStorage<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

#[inline]
fn to_u32(size: usize) -> u32 {
    u32::try_from(size).expect("a sparse matrix holds fewer than 2^32 entries")
}

impl<T> Index<usize> for DynamicCsrStorage<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        let span = self.spans[list];
        &self.items[span.start as usize..span.start as usize + span.len as usize]
    }
}

impl<T> IndexMut<usize> for DynamicCsrStorage<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        let span = self.spans[list];
        &mut self.items[span.start as usize..span.start as usize + span.len as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_a_list_preserves_other_lists() {
        let mut pool = DynamicCsrStorage::default();
        pool.push_list([1]);
        pool.push_list([7, 8]);
        (2..=6).for_each(|item| pool.push(0, item));
        assert_eq!(pool.swap_remove(0, 1), 2);
        pool.insert_list(1, [0]);
        assert_eq!(Vec::from_iter(pool.iter()), [&[1, 6, 3, 4, 5][..], &[0], &[7, 8]]);
    }
}
