//! Compressed sparse storage: many short lists in one allocation.

use std::ops::Index;

/// A sequence of lists stored end to end, such as the rows of a sparse matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct CsrStorage<T> {
    /// List `i` is `entries[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    entries: Vec<T>,
}

impl<T> CsrStorage<T> {
    /// The number of lists.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries of all lists, end to end.
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// Reserves capacity for `entries` more entries.
    pub fn reserve(&mut self, entries: usize) {
        self.entries.reserve(entries);
    }

    /// Appends a list.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.entries.extend(list);
        self.starts.push(self.entries.len());
    }

    /// The lists, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator + Clone {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }
}

impl<T: Copy + Default> CsrStorage<T> {
    /// Sorts `(list, entry)` pairs into `count` lists, keeping their order within each.
    /// This is how a sparse matrix is transposed.
    pub fn from_pairs(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(list, _)| starts[list + 1] += 1);
        for list in 0..count {
            starts[list + 1] += starts[list];
        }
        let mut entries = vec![T::default(); starts[count]];
        let mut next = starts.clone();
        pairs.for_each(|(list, entry)| {
            entries[next[list]] = entry;
            next[list] += 1;
        });
        Self { starts, entries }
    }
}

impl<T> Default for CsrStorage<T> {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl<T, List: IntoIterator<Item = T>> FromIterator<List> for CsrStorage<T> {
    fn from_iter<All: IntoIterator<Item = List>>(all: All) -> Self {
        let mut lists = Self::default();
        all.into_iter().for_each(|list| lists.push(list));
        lists
    }
}

impl<T> Index<usize> for CsrStorage<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.entries[self.starts[list]..self.starts[list + 1]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_order_and_empty_lists() {
        let lists = CsrStorage::from_pairs(3, [(2, 'b'), (0, 'c'), (2, 'a')].into_iter());
        assert_eq!(lists, CsrStorage::from_iter([vec!['c'], vec![], vec!['b', 'a']]));
    }
}
