//! Distinct tuples in insertion order, with hash indexes that are built on first use.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use arrayvec::ArrayVec;
use hashbrown::HashTable;
use orbitope_base::CsrStorage;

use crate::atom::Atom;
use crate::limits::MAX_DIMENSION;

/// One tuple, stored inline.
pub type Tuple = ArrayVec<Atom, MAX_DIMENSION>;

/// A subset of a tuple's components: bit `k` represents component `k`.
pub type Mask = u32;

/// A collection of at most this size is searched linearly.
const MAX_LINEAR_SEARCH_SIZE: usize = 4;

/// The members of a set, or the subscripts of an object's members.
#[derive(Default)]
pub struct Tuples {
    dimension: usize,
    len: usize,
    atoms: Vec<Atom>,
    /// Whether some tuple is not greater than the one before it, comparing bits.
    is_unsorted: bool,
    /// The position after the result of the last lookup.
    cursor: AtomicUsize,
    positions: OnceLock<HashTable<u32>>,
    slices: Mutex<Vec<(Mask, Arc<SliceIndex>)>>,
}

impl Tuples {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, ..Self::default() }
    }

    pub fn dimension(&self) -> usize {
        self.dimension
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, position: usize) -> &[Atom] {
        &self.atoms[position * self.dimension..][..self.dimension]
    }

    pub fn get_owned(&self, position: usize) -> Tuple {
        self.get(position).iter().copied().collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Atom]> {
        (0..self.len).map(|position| self.get(position))
    }

    /// Models mostly create members in increasing order and then access them in that order. Both
    /// cases bypass the hash index, whose cache misses would dominate generation.
    #[inline]
    pub fn position(&self, tuple: &[Atom]) -> Option<usize> {
        if self.len <= MAX_LINEAR_SEARCH_SIZE {
            return self.iter().position(|member| member == tuple);
        }
        let next = self.cursor.load(Relaxed);
        let position = if next < self.len && self.get(next) == tuple {
            next
        } else if !self.is_unsorted && self.is_greater_than_last(tuple) {
            return None;
        } else {
            let positions = self.positions.get_or_init(|| self.build_hash_index());
            *positions.find(hash_tuple(tuple), |&position| self.get(position as usize) == tuple)?
                as usize
        };
        self.cursor.store(position + 1, Relaxed);
        Some(position)
    }

    #[inline]
    fn is_greater_than_last(&self, tuple: &[Atom]) -> bool {
        let bits = |atom: &Atom| atom.bits();
        self.len == 0 || tuple.iter().map(bits).gt(self.get(self.len - 1).iter().map(bits))
    }

    /// Appends a tuple that is known to be new.
    pub fn push(&mut self, tuple: &[Atom]) {
        self.is_unsorted = self.is_unsorted || !self.is_greater_than_last(tuple);
        let Self { dimension, len, atoms, positions, slices, .. } = self;
        atoms.extend_from_slice(tuple);
        if let Some(positions) = positions.get_mut() {
            positions.insert_unique(hash_tuple(tuple), *len as u32, |&position| {
                hash_tuple(&atoms[position as usize * *dimension..][..*dimension])
            });
        }
        *len += 1;
        slices.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Appends `tuple` unless it is present, and returns whether it was new.
    pub fn insert(&mut self, tuple: &[Atom]) -> bool {
        let is_new = self.position(tuple).is_none();
        if is_new {
            self.push(tuple);
        }
        is_new
    }

    /// Returns an index that groups the tuples by their components in `mask`.
    pub fn get_slice_index(&self, mask: Mask) -> Arc<SliceIndex> {
        let mut cache = self.slices.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, slices)) = cache.iter().find(|(cached_mask, _)| *cached_mask == mask) {
            return Arc::clone(slices);
        }
        let slices = Arc::new(SliceIndex::new(self, mask));
        cache.push((mask, Arc::clone(&slices)));
        slices
    }

    #[cold]
    fn build_hash_index(&self) -> HashTable<u32> {
        let mut positions = HashTable::with_capacity(self.len);
        let hash_at = |&position: &u32| hash_tuple(self.get(position as usize));
        for position in 0..self.len as u32 {
            positions.insert_unique(hash_at(&position), position, hash_at);
        }
        positions
    }
}

/// An index of tuples by the values of some components. A lookup takes time linear in its result.
pub struct SliceIndex {
    keys: Tuples,
    groups: CsrStorage<u32>,
}

impl SliceIndex {
    fn new(tuples: &Tuples, mask: Mask) -> Self {
        let mut keys = Tuples::new(mask.count_ones() as usize);
        let group_of = |tuple: &[Atom]| {
            let key: Tuple = select_components(tuple, mask).copied().collect();
            keys.position(&key).unwrap_or_else(|| {
                keys.push(&key);
                keys.len() - 1
            })
        };
        let groups: Vec<usize> = tuples.iter().map(group_of).collect();
        Self { groups: CsrStorage::from_pairs(keys.len(), groups.iter().copied().zip(0..)), keys }
    }

    /// Returns the positions of the tuples that match `key`, in increasing order.
    pub fn get(&self, key: &[Atom]) -> &[u32] {
        self.keys.position(key).map_or(&[], |group| &self.groups[group])
    }
}

/// Returns the `components` whose bits are set in `mask`.
pub fn select_components<T>(components: &[T], mask: Mask) -> impl Iterator<Item = &T> {
    let indexed = components.iter().enumerate();
    indexed.filter(move |(position, _)| mask >> position & 1 == 1).map(|(_, component)| component)
}

/// Small integers as `f64` differ only in their high bits, so each step XORs the halves of a
/// 128-bit product.
#[inline]
fn hash_tuple(tuple: &[Atom]) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |word: u64| {
        let product = u128::from(word) * u128::from(GOLDEN_RATIO);
        product as u64 ^ (product >> 64) as u64
    };
    mix(tuple.iter().fold(GOLDEN_RATIO, |state, atom| mix(state ^ atom.bits())))
}
