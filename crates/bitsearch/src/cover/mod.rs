//! Branch and bound with clique covers, strongest when rows are short.
//!
//! A subproblem is a set of chosen items and a set of candidates. Expanding it takes these steps:
//!
//! - `order` orders the candidates by the rows that are left among them;
//! - `conflicts` turns the rows into bit tables;
//! - `bound` finds the few candidates that must be branched on;
//! - `expansion` passes small branches to `dive` and returns large ones as new subproblems.
//!
//! Symmetry is used by orbital branching and orbital fixing (Ostrowski, Linderoth, Rossi and
//! Smriglio), with the symmetries of the full packing that map the chosen set to itself. Both
//! discard a solution only when a symmetric image of it lies in an earlier branch, so the earliest
//! image of every optimum survives. A subproblem from a checkpoint knows of no earlier branches, so
//! it is the root of a tree of its own, with just the symmetries that map it to itself.

mod bits;
mod bound;
mod conflicts;
mod dive;
mod expansion;
mod order;
mod sample;

use std::sync::Arc;

use fearless_simd::dispatch;
use fixedbitset::FixedBitSet;
use orbitope_base::Stop;
use orbitope_symmetry::{Orbits, Symmetries};

pub(crate) use self::bound::certificate::{Absorption, BoundCertificate};
use self::expansion::Expansion;
pub(crate) use self::expansion::SplitThresholds;
pub(crate) use self::sample::Sampler;
use crate::frontier::{SearchStatistics, Tree};
use crate::packing::{Item, Packing, Weight};
use crate::reformulation::compute_colours;
use crate::rounds::Work;
use crate::side::{CardinalityRow, SideConstraints};
use crate::{Settings, SymmetryLevel};

/// The capacity of the widest bit set.
pub(crate) const MAX_ITEMS: usize = 8192;

/// The work allowed for one stabiliser. When it runs out, a subgroup is used.
const STABILISER_WORK: Work = 5_000_000;
/// The additional work limit per row entry for detecting the symmetries of a resumed subproblem.
const DETECTION_WORK_PER_ENTRY: Work = 500;

/// The solutions that hold all of `chosen` and otherwise only `candidates`.
#[derive(Clone)]
pub(crate) struct Subproblem {
    chosen: FixedBitSet,
    /// The items that can each join `chosen` without completing a row.
    candidates: FixedBitSet,
    /// An upper bound on the weight of the subproblem's solutions.
    pub bound: Weight,
    /// The estimated fraction of the full tree's work. The tree weights of its children add up to
    /// it.
    pub tree_weight: f64,
    parent_is_symmetric: bool,
    group: Group,
}

/// The symmetries that a subproblem may use.
#[derive(Clone)]
enum Group {
    /// The symmetries of the full packing.
    Root,
    /// The subproblem is resumed and not yet prepared, so a candidate may complete a row.
    Unknown,
    /// The symmetries of the resumed subproblem that is its ancestor.
    Resumed(Option<Arc<Symmetries>>),
}

/// No solution of a subproblem satisfies the side rows.
struct Infeasible;

pub(crate) struct CoverTree<'a> {
    pub packing: &'a Packing,
    pub symmetries: Option<&'a Symmetries>,
    pub side: Option<&'a SideConstraints>,
    pub settings: &'a Settings,
    pub stop: &'a Stop,
    pub split_thresholds: SplitThresholds,
    pub total_weight: Weight,
    /// Whether weights differ, and the mean row has about three items or more.
    pub has_weighted_long_rows: bool,
}

impl<'a> CoverTree<'a> {
    /// Every row of `packing` must have two items or more.
    pub fn new(
        packing: &'a Packing,
        symmetries: Option<&'a Symmetries>,
        settings: &'a Settings,
        stop: &'a Stop,
    ) -> Self {
        Self {
            packing,
            symmetries,
            side: None,
            settings,
            stop,
            split_thresholds: SplitThresholds::DEFAULT,
            total_weight: packing.total_weight(),
            has_weighted_long_rows: packing
                .weights
                .iter()
                .any(|&weight| weight != packing.weights[0])
                && 2 * packing.rows.entries().len() > 5 * packing.rows.len(),
        }
    }

    pub fn root(&self) -> Subproblem {
        let chosen = FixedBitSet::with_capacity(self.packing.len());
        let mut candidates = chosen.clone();
        candidates.insert_range(..);
        Subproblem {
            chosen,
            candidates,
            bound: self.total_weight,
            tree_weight: 1.0,
            parent_is_symmetric: true,
            group: Group::Root,
        }
    }

    /// Returns a function that gives each item's value in `subproblem`, or `None` for a candidate.
    /// It applies orbital fixing first, since the resuming search could not derive those fixings.
    pub fn build_assignment_lookup(
        &self,
        subproblem: &Subproblem,
    ) -> impl Fn(usize) -> Option<bool> + use<> {
        let mut subproblem = subproblem.clone();
        if let Some(orbits) = self.compute_orbits(&subproblem, &mut 0) {
            subproblem.apply_orbital_fixing(&orbits);
        }
        move |item| (!subproblem.candidates[item]).then(|| subproblem.chosen[item])
    }

    /// Removes the candidates that would complete a row, and detects the symmetries of a resumed
    /// `subproblem`. Returns false if it is infeasible.
    fn prepare_resumed_subproblem(&self, subproblem: &mut Subproblem, work: &mut Work) -> bool {
        if !self.remove_blocked_candidates(subproblem, work) {
            return false;
        }
        let (Subproblem { chosen, candidates, group, .. }, rows) = (subproblem, &self.packing.rows);
        // If the chosen set has a trivial stabiliser, so has the subproblem.
        let set: Vec<Item> = chosen.ones().map(|item| item as Item).collect();
        let symmetric = self.symmetries.filter(|symmetries| {
            !symmetries
                .compute_stabiliser_orbits(&set, STABILISER_WORK, self.stop, work)
                .is_trivial()
        });
        *group = Group::Resumed(symmetric.map(|_| {
            let colour = |(item, colour): (usize, u64)| {
                4 * colour + 2 * u64::from(chosen[item]) + u64::from(candidates[item])
            };
            let colours: Vec<_> = compute_colours(self.packing, self.side)
                .into_iter()
                .enumerate()
                .map(colour)
                .collect();
            let limit = DETECTION_WORK_PER_ENTRY * rows.entries().len() as Work;
            *work += limit / 10;
            let row_colours = vec![0; rows.len()];
            Arc::new(Symmetries::detect_group(
                &colours,
                rows,
                &row_colours,
                STABILISER_WORK + limit,
                self.stop,
            ))
        }));
        true
    }

    /// Removes the candidates that would complete a row. Returns false if the chosen items do.
    fn remove_blocked_candidates(&self, subproblem: &mut Subproblem, work: &mut Work) -> bool {
        *work += 2 * self.packing.rows.entries().len() as Work;
        for row in self.packing.rows.iter() {
            let mut missing = row.iter().filter(|&&item| !subproblem.chosen[item as usize]);
            match (missing.next(), missing.next()) {
                (None, _) => return false,
                (Some(&last), None) => subproblem.candidates.remove(last as usize),
                _ => {}
            }
        }
        true
    }

    /// Applies what the side rows imply, and returns the row that is to strengthen the bound.
    fn propagate_side_rows(
        &self,
        subproblem: &mut Subproblem,
        work: &mut Work,
    ) -> Result<Option<CardinalityRow>, Infeasible> {
        let Some(side) = self.side else { return Ok(None) };
        loop {
            let Subproblem { chosen, candidates, .. } = subproblem;
            let implications =
                side.propagate_subproblem(chosen, candidates, work).ok_or(Infeasible)?;
            candidates.intersect_with(&implications.allowed);
            if implications.required == *chosen {
                return Ok(implications.cardinality_row);
            }
            candidates.difference_with(&implications.required);
            *chosen = implications.required;
            if !self.remove_blocked_candidates(subproblem, work) {
                return Err(Infeasible);
            }
        }
    }

    /// Returns the orbits of the chosen set's stabiliser, or `None` if they are trivial or not
    /// computed.
    fn compute_orbits(&self, subproblem: &Subproblem, work: &mut Work) -> Option<Orbits> {
        let symmetries = match &subproblem.group {
            Group::Root => self.symmetries?,
            Group::Resumed(group) => group.as_deref()?,
            Group::Unknown => return None,
        };
        // A superset can have a nontrivial stabiliser again, but testing that is cheap only for an
        // enumerated group.
        let is_always_enabled =
            symmetries.elements().is_some() || self.settings.symmetry == SymmetryLevel::Aggressive;
        if !is_always_enabled && !subproblem.parent_is_symmetric {
            return None;
        }
        let chosen: Vec<Item> = subproblem.chosen.ones().map(|item| item as Item).collect();
        Some(symmetries.compute_stabiliser_orbits(&chosen, STABILISER_WORK, self.stop, work))
            .filter(|orbits| !orbits.is_trivial())
    }
}

impl Tree for CoverTree<'_> {
    type Subproblem = Subproblem;

    fn expand_subproblem(
        &self,
        mut subproblem: Subproblem,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Subproblem>,
    ) {
        if subproblem.bound <= statistics.best.weight
            || matches!(subproblem.group, Group::Unknown)
                && !self.prepare_resumed_subproblem(&mut subproblem, &mut statistics.work)
        {
            statistics.finished_tree_weight += subproblem.tree_weight;
            return;
        }
        let Ok(cardinality_row) = self.propagate_side_rows(&mut subproblem, &mut statistics.work)
        else {
            statistics.finished_tree_weight += subproblem.tree_weight;
            return;
        };
        let orbits = self.compute_orbits(&subproblem, &mut statistics.work);
        if let Some(orbits) = &orbits {
            subproblem.apply_orbital_fixing(orbits);
        }
        dispatch!(self.settings.vector_path.level(), simd => {
            Expansion::new(simd, self, subproblem, orbits, cardinality_row).expand_node(simd, statistics, open)
        });
    }

    fn upper_bound(&self) -> Weight {
        self.total_weight
    }
}

impl Subproblem {
    /// Creates a subproblem from a checkpoint. The caller must set `bound` and `tree_weight`.
    pub fn from_checkpoint(
        chosen: FixedBitSet,
        excluded: &FixedBitSet,
        is_in_root_tree: bool,
    ) -> Self {
        let mut candidates = &chosen | excluded;
        candidates.toggle_range(..);
        let group = if is_in_root_tree { Group::Root } else { Group::Unknown };
        Self { chosen, candidates, bound: 0, tree_weight: 0.0, parent_is_symmetric: true, group }
    }

    /// Whether the subproblem descends from the root of the full packing.
    pub fn is_in_root_tree(&self) -> bool {
        matches!(self.group, Group::Root)
    }

    /// Orbital fixing: removes from `candidates` every orbit that contains an item which is not a
    /// candidate.
    fn apply_orbital_fixing(&mut self, orbits: &Orbits) {
        for item in 0..self.candidates.len() as Item {
            let orbit = orbits.orbit(item);
            if orbit[0] == item && orbit.iter().any(|&member| !self.candidates[member as usize]) {
                orbit.iter().for_each(|&member| self.candidates.remove(member as usize));
            }
        }
    }
}
