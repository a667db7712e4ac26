//! Linked lists with shared prefixes, such as the paths of a search tree: a memoised fold, and a drop
//! without recursion.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Caches the result for each shared link, so that a tree is translated in linear time.
pub struct PathCache<'a, Link, T> {
    parent: fn(&Link) -> Option<&Arc<Link>>,
    /// The links are borrowed for `'a`, so no address is used twice.
    cache: FxHashMap<*const Link, T>,
    pending: Vec<&'a Arc<Link>>,
    start: T,
}

impl<'a, Link, T: Clone> PathCache<'a, Link, T> {
    /// `start` is the result for the empty list.
    pub fn new(parent: fn(&Link) -> Option<&Arc<Link>>, start: T) -> Self {
        Self { parent, cache: FxHashMap::default(), pending: Vec::new(), start }
    }

    /// Translates the chain that ends in `last`. `extend` is given each link that is new, with the
    /// translation of the links before it.
    pub fn fold_path(
        &mut self,
        mut last: Option<&'a Arc<Link>>,
        mut extend: impl FnMut(T, &Link) -> T,
    ) -> T {
        let mut value = loop {
            let Some(link) = last else { break self.start.clone() };
            if let Some(value) = self.cache.get(&Arc::as_ptr(link)) {
                break value.clone();
            }
            self.pending.push(link);
            last = (self.parent)(link);
        };
        while let Some(link) = self.pending.pop() {
            value = extend(value, link);
            if Arc::strong_count(link) > 1 {
                self.cache.insert(Arc::as_ptr(link), value.clone());
            }
        }
        value
    }
}

/// Drops the chain that starts at `first` in a loop, since it may be too long for recursion.
/// `take_parent` detaches a link from the next.
pub fn drop_chain<Link>(
    first: Option<Arc<Link>>,
    take_parent: impl Fn(&mut Link) -> Option<Arc<Link>>,
) {
    let mut next = first;
    while let Some(mut link) = next.and_then(Arc::into_inner) {
        next = take_parent(&mut link);
    }
}
