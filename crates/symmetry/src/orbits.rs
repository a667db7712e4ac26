//! Orbits: the classes of points that a group can exchange.

use orbitope_base::CsrStorage;

/// The orbits of a group on the items.
#[derive(Clone, Debug, PartialEq)]
pub struct Orbits {
    representatives: Vec<u32>,
    /// Indexed by representative; the lists of other items are empty.
    members: CsrStorage<u32>,
    is_trivial: bool,
}

impl Orbits {
    /// Takes the smallest item in the orbit of each item.
    pub(crate) fn new(representatives: Vec<u32>) -> Self {
        let pairs = representatives.iter().map(|&min_items| min_items as usize).zip(0..);
        let is_trivial = pairs.clone().all(|(min_items, item)| min_items == item as usize);
        Self {
            members: CsrStorage::from_pairs(representatives.len(), pairs),
            representatives,
            is_trivial,
        }
    }

    /// Whether every item is alone in its orbit.
    pub fn is_trivial(&self) -> bool {
        self.is_trivial
    }

    /// The smallest item in the orbit of `item`.
    pub fn representative(&self, item: u32) -> u32 {
        self.representatives[item as usize]
    }

    /// The orbit of `item`, itself included, in increasing order.
    pub fn orbit(&self, item: u32) -> &[u32] {
        &self.members[self.representative(item) as usize]
    }
}
