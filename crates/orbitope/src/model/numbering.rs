//! Handles that stay valid while the rows and columns behind them are renumbered.

use orbitope_base::{Idx, IndexVec};

/// The current row or column index of each handle. Both are in the order of creation.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbering<Handle, Index> {
    indices: IndexVec<Handle, Option<Index>>,
    handles: IndexVec<Index, Handle>,
}

impl<Handle: Idx, Index: Idx> Numbering<Handle, Index> {
    /// Creates handles for the first `count` indices.
    pub fn with_count(count: usize) -> Self {
        Self {
            indices: (0..count).map(|index| Some(Index::new(index))).collect(),
            handles: (0..count).map(Handle::new).collect(),
        }
    }

    /// A new handle for the next index.
    pub fn push(&mut self) -> Handle {
        let handle = self.indices.push(Some(Index::new(self.handles.len())));
        self.handles.push(handle);
        handle
    }

    pub fn get_index(&self, handle: Handle) -> Option<Index> {
        *self.indices.get(handle.index())?
    }

    pub fn handles(&self) -> &IndexVec<Index, Handle> {
        &self.handles
    }

    /// Removes the index of `handle`. The others are renumbered in
    /// [`close_gaps`](Self::close_gaps).
    pub fn remove_handle(&mut self, handle: Handle) {
        self.indices[handle] = None;
    }

    /// Renumbers the indices, and returns which of the old ones remain.
    pub fn compact_indices(&mut self) -> IndexVec<Index, bool> {
        let old = std::mem::take(&mut self.handles);
        let renumber = |&handle: &Handle| {
            self.indices[handle].as_mut().map(|index| *index = self.handles.push(handle)).is_some()
        };
        old.iter().map(renumber).collect()
    }
}
