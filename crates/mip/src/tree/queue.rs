//! The open nodes, and which to take next.
//!
//! Staying near the last node is cheap, since few bounds and pivots separate the two. So the search
//! *plunges* depth first while the nodes there look promising. Then it selects the node with the
//! best estimate, which is where solutions are, or now and then to that with the minimum bound.

use std::collections::{BTreeMap, BTreeSet};

use super::Node;

/// Below `TARGET_NODE_COUNT` open nodes, a plunge goes on while its bound lies within this fraction of the gap above the minimum bound.
const PLUNGE_GAP_FRACTION: f64 = 0.5;
/// It backtracks at most this often.
const MAX_BACKTRACKS: f64 = 50.0;
/// With more open nodes than this, plunges go further and last longer, so that fewer nodes are left
/// behind. Memory then grows far more slowly than time, and the price is a bound that rises less.
const TARGET_NODE_COUNT: usize = 15_000;
/// The backtracks allowed then grow with this power of the number of open nodes.
const CROWDING_POWER: i32 = 4;
/// One best-node selection in this many takes the minimum bound.
const BOUND_PERIOD: u64 = 2;
/// A plunge has run away if it is this much deeper than any among binary variables could be.
const RUNAWAY_DEPTH: u32 = 20;

/// Orders by a value, and then puts the latest first.
type Key = (i64, u64);

fn key(value: f64, serial: u64) -> Key {
    let bits = value.to_bits().cast_signed();
    (bits ^ (bits >> 63 & i64::MAX), !serial)
}

/// How the search got to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeSelection {
    Child,
    Backtrack,
    BestNode,
}

#[derive(Clone, Default)]
pub(crate) struct NodeQueue {
    /// The child to visit next, and the other children met in the current plunge.
    child: Option<Node>,
    stack: Vec<Node>,
    by_bound: BTreeMap<Key, Node>,
    by_estimate: BTreeSet<(Key, Key)>,
    serial: u64,
    pop_count: u64,
    backtrack_count: u32,
    runaway_count: u32,
    /// The number of best-node selections since [`Self::take_selection_count`].
    selection_count: usize,
    /// The number and the minimum bound of the nodes in the queue that lent to this one.
    central_summary: Option<(usize, f64)>,
    /// The sum of 2^−depth over the nodes that are closed. It is 1 when the entire tree is.
    pub closed_weight: f64,
}

impl NodeQueue {
    pub fn len(&self) -> usize {
        usize::from(self.child.is_some()) + self.stack.len() + self.by_bound.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.child.iter().chain(&self.stack).chain(self.by_bound.values())
    }

    pub fn min_bound(&self) -> f64 {
        let nodes = self.child.iter().chain(&self.stack).chain(self.by_bound.values().take(1));
        nodes.map(|node| node.bound).fold(f64::INFINITY, f64::min)
    }

    pub fn push(&mut self, node: Node) {
        self.serial += 1;
        self.by_estimate.insert((key(node.estimate, self.serial), key(node.bound, self.serial)));
        self.by_bound.insert(key(node.bound, self.serial), node);
    }

    /// The first child is the one to visit first.
    pub fn push_children(&mut self, [first, second]: [Node; 2]) {
        self.stack.push(second);
        self.child = Some(first);
    }

    pub fn close(&mut self, node: &Node) {
        self.closed_weight += 0.5f64.powi(node.depth as i32);
    }

    /// Closes the stored nodes whose bounds are above `cutoff`.
    pub fn prune(&mut self, cutoff: f64) {
        while let Some((&key, _)) =
            self.by_bound.last_key_value().filter(|(_, node)| node.bound > cutoff)
        {
            self.remove(key).inspect(|node| self.close(node));
        }
    }

    /// `integers` is the number of integer variables.
    pub fn pop(&mut self, cutoff: f64, integers: usize) -> Option<(Node, NodeSelection)> {
        let deepest = integers as u32 + RUNAWAY_DEPTH + self.runaway_count;
        if self.child.as_ref().is_some_and(|child| child.depth > deepest) {
            return self.pop_shallowest().map(|node| (node, NodeSelection::BestNode));
        }
        let (central_count, central_bound) = self.central_summary.unwrap_or((0, f64::INFINITY));
        let min_bound = self.min_bound().min(central_bound);
        let crowding =
            ((self.by_bound.len() + central_count) as f64 / TARGET_NODE_COUNT as f64).max(1.0);
        let is_promising = |node: &Node| {
            node.bound > cutoff
                || node.bound - min_bound <= crowding * PLUNGE_GAP_FRACTION * (cutoff - min_bound)
                || !min_bound.is_finite()
        };
        if let Some(child) = self.child.take_if(|child| is_promising(child)) {
            return Some((child, NodeSelection::Child));
        }
        self.stack.extend(self.child.take());
        if f64::from(self.backtrack_count) < crowding.powi(CROWDING_POWER) * MAX_BACKTRACKS
            && let Some(node) = self.stack.pop_if(|node| is_promising(node))
        {
            self.backtrack_count += 1;
            return Some((node, NodeSelection::Backtrack));
        }
        self.end_plunge();
        self.selection_count += 1;
        self.pop_best().map(|node| (node, NodeSelection::BestNode))
    }

    pub fn take_selection_count(&mut self) -> usize {
        std::mem::take(&mut self.selection_count)
    }

    /// Moves the best `count` nodes to a worker's queue.
    pub fn lend_nodes(&mut self, count: usize, borrower: &mut Self) {
        std::iter::from_fn(|| self.pop_best()).take(count).for_each(|node| borrower.push(node));
        borrower.central_summary = Some((self.len(), self.min_bound()));
    }

    /// Moves the nodes of a worker's queue here, except for its next child and, with `keeps_plunge`,
    /// the rest of its plunge. Returns the number of nodes moved.
    pub fn take_back_nodes(&mut self, borrower: &mut Self, keeps_plunge: bool) -> usize {
        let previous_count = self.len();
        borrower.by_estimate.clear();
        std::mem::take(&mut borrower.by_bound).into_values().for_each(|node| self.push(node));
        if !keeps_plunge {
            borrower.stack.drain(..).for_each(|node| self.push(node));
        }
        self.len() - previous_count
    }

    /// Takes the stored node with the best estimate or, periodically, with the minimum bound.
    fn pop_best(&mut self) -> Option<Node> {
        self.pop_count += 1;
        if self.pop_count.is_multiple_of(BOUND_PERIOD) {
            self.remove(*self.by_bound.first_key_value()?.0)
        } else {
            self.remove(self.by_estimate.first()?.1)
        }
    }

    fn end_plunge(&mut self) {
        self.backtrack_count = 0;
        while let Some(node) = self.child.take().or_else(|| self.stack.pop()) {
            self.push(node);
        }
    }

    /// Among wide ranges a plunge can follow a ray for ever, with solutions lying just beside it.
    fn pop_shallowest(&mut self) -> Option<Node> {
        self.end_plunge();
        self.runaway_count += 1;
        self.remove(*self.by_bound.iter().min_by_key(|(_, node)| node.depth)?.0)
    }

    fn remove(&mut self, bound_key: Key) -> Option<Node> {
        let node = self.by_bound.remove(&bound_key)?;
        self.by_estimate.remove(&(key(node.estimate, !bound_key.1), bound_key));
        Some(node)
    }
}

#[cfg(test)]
mod tests {
    use orbitope_base::Rng;

    use super::*;

    #[test]
    fn a_huge_tree_leaves_few_nodes_open() {
        let (mut queue, mut rng, cutoff) = (NodeQueue::default(), Rng::with_seed(1), 30.0);
        queue.push(Node::new(None, 0.0, 0));
        for _ in 0..50 * TARGET_NODE_COUNT {
            let (node, _) = queue.pop(cutoff, 1000).expect("the tree is far larger");
            if node.bound <= cutoff {
                let mut child = || Node::new(None, node.bound + 2.0 * rng.f64(), node.depth + 1);
                queue.push_children([child(), child()]);
            }
        }
        assert!(queue.len() < 3 * TARGET_NODE_COUNT, "{} nodes are open", queue.len());
    }
}
