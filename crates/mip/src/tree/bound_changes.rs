//! The path from the root to a node, as a linked list of bound changes that nodes share.

use std::sync::Arc;

use orbitope_base::drop_chain;
use orbitope_propagate::Literal;

/// Bounds that hold in a subtree, in addition to those of its ancestors.
#[derive(Debug)]
pub(crate) struct BoundChanges {
    parent: Option<Arc<BoundChanges>>,
    /// The number of ancestors.
    depth: usize,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Decided(Literal),
    Deduced(Box<[Literal]>),
    Resumed(Box<[Literal]>),
}

impl BoundChanges {
    /// One branch of a branching.
    pub fn from_decision(parent: Option<&Arc<Self>>, literal: Literal) -> Arc<Self> {
        Self::new(parent, Content::Decided(literal))
    }

    /// Creates an entry for the `literals` deduced in a node.
    pub fn from_deductions(parent: Option<&Arc<Self>>, literals: Vec<Literal>) -> Arc<Self> {
        Self::new(parent, Content::Deduced(literals.into()))
    }

    /// Creates an entry for the `literals` that a checkpoint stores for a node.
    pub fn from_checkpoint(parent: Option<&Arc<Self>>, literals: Vec<Literal>) -> Arc<Self> {
        Self::new(parent, Content::Resumed(literals.into()))
    }

    fn new(parent: Option<&Arc<Self>>, content: Content) -> Arc<Self> {
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        Arc::new(Self { parent: parent.cloned(), depth, content })
    }

    pub fn parent(&self) -> Option<&Arc<Self>> {
        self.parent.as_ref()
    }

    pub fn is_resumed(&self) -> bool {
        matches!(self.content, Content::Resumed(_))
    }

    pub fn is_deduced(&self) -> bool {
        matches!(self.content, Content::Deduced(_))
    }

    pub fn literals(&self) -> &[Literal] {
        match &self.content {
            Content::Decided(literal) => std::slice::from_ref(literal),
            Content::Deduced(literals) | Content::Resumed(literals) => literals,
        }
    }

    pub fn decision(&self) -> Option<Literal> {
        if let Content::Decided(literal) = self.content { Some(literal) } else { None }
    }

    /// Returns `last` and its ancestors that are not on `path`, deepest first, and the length of
    /// the common prefix.
    pub fn find_missing(last: Option<&Arc<Self>>, path: &[Arc<Self>]) -> (Vec<Arc<Self>>, usize) {
        let is_on_path = |entry: &Arc<Self>| {
            path.get(entry.depth).is_some_and(|other| Arc::ptr_eq(entry, other))
        };
        let entries = std::iter::successors(last, |entry| entry.parent.as_ref());
        let missing: Vec<_> = entries.take_while(|entry| !is_on_path(entry)).cloned().collect();
        let shared = last.map_or(0, |last| last.depth + 1) - missing.len();
        (missing, shared)
    }
}

impl Drop for BoundChanges {
    fn drop(&mut self) {
        drop_chain(self.parent.take(), |entry| entry.parent.take());
    }
}
