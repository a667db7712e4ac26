//! Parts of a problem's space, given by bounds on its own variables.

use std::sync::Arc;

use orbitope_base::{PathCache, drop_chain};

use crate::{Bounds, Col};

/// A range that a variable must lie in, besides its own.
pub type Restriction = (Col, Bounds);

/// The points that meet some restrictions. The default is the full space. Subregions share the
/// memory of their parent.
#[derive(Clone, Debug, Default)]
pub struct Region(Option<Arc<Link>>);

#[derive(Debug)]
struct Link {
    parent: Region,
    restrictions: Box<[Restriction]>,
}

impl Region {
    /// The part of this region that also meets `restrictions`.
    pub fn create_subregion(&self, restrictions: impl IntoIterator<Item = Restriction>) -> Self {
        let restrictions: Box<[_]> = restrictions.into_iter().collect();
        if restrictions.is_empty() {
            return self.clone();
        }
        Self(Some(Arc::new(Link { parent: self.clone(), restrictions })))
    }

    /// Whether there is no restriction.
    pub fn is_unrestricted(&self) -> bool {
        self.0.is_none()
    }

    /// Every restriction. A variable may have several.
    pub fn restrictions(&self) -> impl Iterator<Item = Restriction> {
        let links = std::iter::successors(self.0.as_deref(), |link| link.parent.0.as_deref());
        links.flat_map(|link| link.restrictions.iter().copied())
    }

    /// A function that translates regions, visiting what they share only once. The full space
    /// becomes `root`, and `translate_child` makes the translation of a region from that of its
    /// parent.
    pub fn create_translator<'a, T: Clone>(
        root: T,
        mut translate_child: impl FnMut(T, &[Restriction]) -> T,
    ) -> impl FnMut(&'a Self) -> T {
        let mut map = PathCache::new(|link: &Link| link.parent.0.as_ref(), root);
        move |region| {
            map.fold_path(region.0.as_ref(), |parent, link| {
                translate_child(parent, &link.restrictions)
            })
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        drop_chain(self.parent.0.take(), |link| link.parent.0.take());
    }
}
