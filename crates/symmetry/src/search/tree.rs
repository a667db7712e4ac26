//! The traversal of the search tree.

use orbitope_base::Rng;
use rustc_hash::FxHashMap;

use super::Group;
use super::first_path::FirstPath;
use super::refine::Refiner;
use crate::Permutation;
use crate::budget::{Budget, BudgetExhausted};
use crate::graph::Graph;
use crate::verify::Verifier;

/// Work to enter and leave a node, and for each cell that a guess looks at.
const NODE_WORK: usize = 50;
const GUESS_WORK: usize = 8;

/// The failure of a node that has the right trace, but no automorphism beneath it.
const NO_AUTOMORPHISM: u64 = 1;

/// Random probing ends after `MAX_STALLED_PROBES` probes that merge no orbits.
const MAX_STALLED_PROBES: usize = 2;

/// How a node compares with the node of the first path at the same depth.
enum NodeComparison {
    /// This automorphism maps one to the other.
    Equivalent(Permutation),
    /// No automorphism relates the nodes. Equivalent nodes fail with the same hash.
    Failed(u64),
    /// The comparison depends on the node's children.
    Undecided,
}

/// An undecided node off the first path.
struct Frame {
    /// The child being explored.
    child: u32,
    /// The other children, listed only once the first has failed.
    untried: Option<Vec<u32>>,
    failures: FxHashMap<u64, u32>,
}

pub struct Tree<'a> {
    refiner: Refiner<'a>,
    verifier: Verifier<'a>,
    path: FirstPath,
}

impl<'a> Tree<'a> {
    /// Takes the refined root.
    pub fn new(
        graph: &'a Graph,
        mut refiner: Refiner<'a>,
        budget: &mut Budget,
    ) -> Result<Self, BudgetExhausted> {
        let path = FirstPath::descend(&mut refiner, budget)?;
        Ok(Self { refiner, verifier: Verifier::new(graph), path })
    }

    /// Adds generators of the full group to a trivial `group`, from the deepest level up.
    pub fn search_generators(
        &mut self,
        group: &mut Group,
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        (0..self.path.levels.len()).rev().try_for_each(|depth| {
            let outcome = self.complete_orbit(depth, group, budget);
            // The stabiliser of this base is complete, so the order is right even if stopped early.
            group.order_factors.push(group.orbits.get_set_size(self.path.levels[depth].base));
            outcome
        })
    }

    /// Follows random paths and adds the automorphisms that they lead to, until the orbits fill
    /// the cells of the root. Returns whether they did: no group could then have larger orbits.
    ///
    /// Two or three random elements usually generate a group, where the systematic search finds
    /// one or more for each level.
    pub fn probe_random_paths(
        &mut self,
        group: &mut Group,
        budget: &mut Budget,
    ) -> Result<bool, BudgetExhausted> {
        let root_cells = self.path.levels[0].cell_count as usize;
        let mut rng = Rng::with_seed(0);
        let mut stalled_probe_count = 0;
        while group.orbits.set_count() > root_cells {
            let before = group.orbits.set_count();
            if let Some(automorphism) = self.probe_random_path(group, &mut rng, budget)? {
                group.add_generator(automorphism);
            }
            stalled_probe_count += usize::from(group.orbits.set_count() == before);
            if stalled_probe_count == MAX_STALLED_PROBES {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Prepares for [`search`](Self::search) after probing.
    pub fn return_to_first_leaf(&mut self) {
        self.refiner.partition.clone_from(&self.path.leaf);
    }

    fn probe_random_path(
        &mut self,
        group: &Group,
        rng: &mut Rng,
        budget: &mut Budget,
    ) -> Result<Option<Permutation>, BudgetExhausted> {
        for depth in 0..self.path.levels.len() {
            let level = &self.path.levels[depth];
            self.refiner.undo(level.cell_count);
            let children = self.refiner.partition.members(level.target);
            // An automorphism through a child outside the base's orbit always merges orbits.
            let (before, after) = children.split_at(rng.u32(..children.len() as u32) as usize);
            let base_orbit = group.orbits.find_root(level.base);
            let new_orbit_child =
                after.iter().chain(before).find(|&&c| group.orbits.find_root(c) != base_orbit);
            budget.charge_work(children.len())?;
            let child = *new_orbit_child.unwrap_or(&after[0]);
            if self.enter_child(depth, child, budget)?.is_some() {
                return Ok(None);
            }
        }
        self.guess_and_verify(0, budget)
    }

    /// Finds every vertex to which the base at `depth` can be mapped while the bases above it stay
    /// fixed.
    fn complete_orbit(
        &mut self,
        depth: usize,
        group: &mut Group,
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        let level = &self.path.levels[depth];
        let base = level.base;
        self.refiner.undo(level.cell_count);
        let span = self.refiner.partition.span(level.target);
        // One failed vertex stands for its entire orbit, which is known by its root.
        let mut failed: FxHashMap<u32, u64> = FxHashMap::default();
        for position in span.clone().rev() {
            if group.orbits.get_set_size(base) as usize == span.len() {
                break;
            }
            budget.charge_work(10)?;
            let vertex = self.path.vertex_at(position);
            let root = group.orbits.find_root(vertex);
            if root == group.orbits.find_root(base) || failed.contains_key(&root) {
                continue;
            }
            match self.explore_subtree(depth, vertex, budget)? {
                Ok(automorphism) => {
                    group.add_generator(automorphism);
                    failed =
                        failed.into_iter().map(|(v, f)| (group.orbits.find_root(v), f)).collect();
                }
                Err(failure) => _ = failed.insert(root, failure),
            }
        }
        for (root, failure) in failed {
            *self.path.levels[depth].failures.entry(failure).or_default() +=
                group.orbits.get_set_size(root);
        }
        Ok(())
    }

    /// Searches depth-first for an automorphism that maps the base at `fork` to `vertex`.
    /// The stack is explicit, as there may be nearly as many levels as vertices.
    fn explore_subtree(
        &mut self,
        fork: usize,
        vertex: u32,
        budget: &mut Budget,
    ) -> Result<Result<Permutation, u64>, BudgetExhausted> {
        let mut stack: Vec<Frame> = Vec::new();
        loop {
            let depth = fork + stack.len();
            let child = stack.last().map_or(vertex, |frame| frame.child);
            match self.compare_child(fork, depth, child, budget)? {
                NodeComparison::Equivalent(automorphism) => return Ok(Ok(automorphism)),
                NodeComparison::Undecided => stack.push(self.open_frame(depth + 1)),
                NodeComparison::Failed(mut failure) => loop {
                    let depth = fork + stack.len();
                    let Some(frame) = stack.last_mut() else { return Ok(Err(failure)) };
                    if self.advance_frame(frame, depth, failure) {
                        break;
                    }
                    stack.pop();
                    failure = NO_AUTOMORPHISM;
                },
            }
        }
    }

    /// Compares `child` of the current node at `depth` with the first path.
    fn compare_child(
        &mut self,
        fork: usize,
        depth: usize,
        child: u32,
        budget: &mut Budget,
    ) -> Result<NodeComparison, BudgetExhausted> {
        Ok(if let Some(deviation) = self.enter_child(depth, child, budget)? {
            NodeComparison::Failed(deviation)
        } else if let Some(automorphism) = self.guess_and_verify(fork, budget)? {
            NodeComparison::Equivalent(automorphism)
        } else if self.refiner.partition.is_discrete() {
            NodeComparison::Failed(NO_AUTOMORPHISM)
        } else {
            NodeComparison::Undecided
        })
    }

    /// Moves to a child of the current node at `depth`. Returns its deviation, if it has one.
    fn enter_child(
        &mut self,
        depth: usize,
        child: u32,
        budget: &mut Budget,
    ) -> Result<Option<u64>, BudgetExhausted> {
        budget.charge_work(NODE_WORK)?;
        let level = &self.path.levels[depth];
        self.refiner.undo(level.cell_count);
        self.refiner.partition.individualise(child);
        self.refiner.refine_along(&level.trace, budget)
    }

    fn guess_and_verify(
        &mut self,
        fork: usize,
        budget: &mut Budget,
    ) -> Result<Option<Permutation>, BudgetExhausted> {
        let node = &self.refiner.partition;
        let Some(guess) = self.path.guess_automorphism(node, fork) else { return Ok(None) };
        let new_cells = node.cell_count() - self.path.levels[fork].cell_count;
        budget.charge_work(GUESS_WORK * new_cells as usize)?;
        Ok(self.verifier.is_automorphism(&guess, budget)?.then_some(guess))
    }

    /// Starts on the children of the current node. Trying the base first keeps generators sparse.
    fn open_frame(&self, depth: usize) -> Frame {
        let (level, node) = (&self.path.levels[depth], &self.refiner.partition);
        let has_base = node.cell_of(level.base) == level.target;
        let child = if has_base { level.base } else { node.members(level.target)[0] };
        Frame { child, untried: None, failures: FxHashMap::default() }
    }

    /// Records the `failure` of a child, and moves to the next child. Returns false if the node has
    /// failed.
    ///
    /// A node that is equivalent to the first path's has the same number of children with each
    /// failure hash. So the node fails once a count is exceeded: a counted form of bliss's failure
    /// recording.
    fn advance_frame(&mut self, frame: &mut Frame, depth: usize, failure: u64) -> bool {
        let level = &self.path.levels[depth];
        let count = frame.failures.entry(failure).or_default();
        *count += 1;
        if level.failures.get(&failure).is_none_or(|allowed| *count > *allowed) {
            return false;
        }
        self.refiner.undo(level.cell_count);
        let untried = frame.untried.get_or_insert_with(|| {
            let children = self.refiner.partition.members(level.target);
            children.iter().copied().filter(|&child| child != frame.child).collect()
        });
        untried.pop().map(|child| frame.child = child).is_some()
    }
}
