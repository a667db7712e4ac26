//! A problem rewritten as independent packings, with the mapping back to its variables.

use std::sync::{Arc, OnceLock};

use orbitope_base::{CsrStorage, IndexVec, Stop};
use orbitope_model::{Col, Problem};
use orbitope_symmetry::Symmetries;

use crate::components::split_components;
use crate::cover::MAX_ITEMS;
use crate::packing::{Item, Packing, Part, Solution, Weight};
use crate::recognise::{Recognition, Scope, Translation, recognise_packing};
use crate::reduce::{Dominance, Reduced, reduce_packing, remove_implied_rows};
use crate::resume::Resumption;
use crate::rounds::Work;
use crate::side::SideConstraints;
use crate::{SymmetryLevel, Unsupported};

/// Each thread may hold a component's longer rows as bit sets, of at most this many bits in all.
const MAX_ROW_BITS: usize = 1 << 30;
/// The work limits of symmetry detection in one component, for each `SymmetryLevel`.
const NORMAL_SYMMETRY_WORK: Work = 100_000_000;
const AGGRESSIVE_SYMMETRY_WORK: Work = 10_000_000_000;

/// A 0/1 covering or packing problem, reduced and ready for a [`Search`](crate::Search).
pub struct Reformulation {
    pub(crate) translation: Translation,
    /// The items that the reductions chose.
    pub(crate) fixed_items: Solution,
    pub(crate) components: Vec<Component>,
    /// The open subproblems of an earlier search, if this search resumes it.
    pub(crate) resumption: Option<Resumption>,
}

/// A connected packing, or the core of a problem with side constraints.
pub(crate) struct Component {
    pub packing: Packing,
    pub rows_by_item: CsrStorage<u32>,
    pub origins: Vec<Item>,
    pub side: Option<Arc<SideConstraints>>,
    /// Whether the search resumes open subproblems. Those hold a feasible optimum itself, and
    /// searching them for its images too would repeat work.
    pub is_resumed: bool,
    symmetries: OnceLock<Option<Symmetries>>,
}

impl Reformulation {
    /// Recognises and reduces `problem`. Gives `None` if it has no solution.
    pub fn new(problem: &Problem, stop: &Stop) -> Result<Option<Self>, Unsupported> {
        Self::with_options(problem, Scope::SideRows, Dominance::Weak, stop)
    }

    pub(crate) fn with_options(
        problem: &Problem,
        scope: Scope,
        dominance: Dominance,
        stop: &Stop,
    ) -> Result<Option<Self>, Unsupported> {
        let Some(Recognition { packing, side, translation }) =
            recognise_packing(problem, scope, stop)?
        else {
            return Ok(None);
        };
        let (fixed_items, components) = if side.is_some() {
            // Dominance and components would ignore the side rows.
            let part = Part {
                origins: packing.items().collect(),
                packing: remove_implied_rows(packing, stop)?,
            };
            (
                Solution::default(),
                vec![Component { side: side.map(Arc::new), ..Component::new(part)? }],
            )
        } else {
            let Reduced { rest, chosen } = reduce_packing(packing, dominance, stop)?;
            Unsupported::check_stop(rest.packing.rows.entries().len(), stop)?;
            (
                chosen,
                split_components(&rest)
                    .into_iter()
                    .map(Component::new)
                    .collect::<Result<_, _>>()?,
            )
        };
        Ok(Some(Self { translation, fixed_items, components, resumption: None }))
    }

    /// The side constraints. With them there is one component, which has all items.
    pub(crate) fn side(&self) -> Option<&SideConstraints> {
        self.components.first()?.side.as_deref()
    }

    /// Whether a solution can weigh as little as `weight`.
    pub(crate) fn admits_weight(&self, weight: Weight) -> bool {
        self.side().is_none_or(|side| weight >= side.min_weight)
    }

    /// The objective value when the components' solutions weigh `weight` in all. It is infinite if
    /// no solution is that light.
    pub(crate) fn objective(&self, weight: Weight) -> f64 {
        match self.admits_weight(weight) {
            true => self.translation.objective(self.fixed_items.weight + weight),
            false => self.translation.sense_sign * f64::INFINITY,
        }
    }

    /// Returns the solution that one solution for each component stands for, if the side rows hold.
    pub(crate) fn restore_values(&self, solutions: &[Solution]) -> Option<IndexVec<Col, f64>> {
        let auxiliary_values = match self.side() {
            Some(side) => side.find_auxiliary_values(&solutions[0].items)?,
            None => Vec::new(),
        };
        Some(self.translation.restore_values(self.list_items(solutions), &auxiliary_values))
    }

    /// Like [`Self::restore_values`], but calls `visit` with all values of the auxiliary variables.
    pub(crate) fn visit_restored_values<E>(
        &self,
        solutions: &[Solution],
        mut visit: impl FnMut(IndexVec<Col, f64>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut visit = |values: &[i64]| {
            visit(self.translation.restore_values(self.list_items(solutions), values))
        };
        match self.side() {
            Some(side) => side.visit_auxiliary_values(&solutions[0].items, visit),
            None => visit(&[]),
        }
    }

    fn list_items(&self, solutions: &[Solution]) -> impl Iterator<Item = Item> {
        let searched = self.components.iter().zip(solutions).flat_map(|(component, solution)| {
            solution.items.iter().map(|&item| component.origins[item as usize])
        });
        self.fixed_items.items.iter().copied().chain(searched)
    }

    /// Whether the solution `values` chooses an item of a component.
    pub(crate) fn is_item_chosen(
        &self,
        values: &IndexVec<Col, f64>,
        component: &Component,
        item: Item,
    ) -> bool {
        self.translation.is_item_chosen(values, component.origins[item as usize])
    }

    /// The items of a component that the solution `values` chooses.
    pub(crate) fn build_solution(
        &self,
        values: &IndexVec<Col, f64>,
        component: &Component,
    ) -> Solution {
        let packing = &component.packing;
        packing.build_solution(
            packing.items().filter(|&item| self.is_item_chosen(values, component, item)),
        )
    }

    /// Returns a log message with the size of the reduced problem.
    pub fn format_summary(&self) -> String {
        let total = |size: fn(&Packing) -> usize| {
            self.components.iter().map(|part| size(&part.packing)).sum::<usize>()
        };
        let (items, rows) = (total(Packing::len), total(|packing| packing.rows.len()));
        let parts = match self.components.len() {
            0 | 1 => String::new(),
            count => format!(", in {count} independent parts"),
        };
        let side_rows = match self.side().map_or(0, SideConstraints::row_count) {
            0 => String::new(),
            1 => ", and 1 side row".into(),
            count => format!(", and {count} side rows"),
        };
        format!("{items} variables and {rows} forbidden sets after reduction{parts}{side_rows}")
    }
}

impl Component {
    pub fn new(Part { packing, origins }: Part) -> Result<Self, Unsupported> {
        let longer_rows = packing.rows.iter().filter(|row| row.len() > 2).count();
        if packing.len() > MAX_ITEMS || longer_rows * packing.len() > MAX_ROW_BITS {
            return Err(Unsupported::TooLarge {
                variables: packing.len(),
                rows: packing.rows.len(),
            });
        }
        Ok(Self {
            rows_by_item: packing.build_rows_by_item(),
            packing,
            origins,
            side: None,
            is_resumed: false,
            symmetries: OnceLock::new(),
        })
    }

    /// Returns the solution that a search must beat at first. With side constraints it is a
    /// placeholder, which is lighter than every solution.
    pub fn create_initial_solution(&self) -> Solution {
        let weight = self.side.as_ref().map_or(0, |side| side.min_weight - 1);
        Solution { items: Vec::new(), weight }
    }

    /// The symmetries that the searches use, if there are any. They are found on first use.
    pub fn symmetries(&self, level: SymmetryLevel, stop: &Stop) -> Option<&Symmetries> {
        let work_limit = match level {
            SymmetryLevel::Off => return None,
            SymmetryLevel::Normal => NORMAL_SYMMETRY_WORK,
            SymmetryLevel::Aggressive => AGGRESSIVE_SYMMETRY_WORK,
        };
        let detect_group = |side| {
            let (colours, rows) = (compute_colours(&self.packing, side), &self.packing.rows);
            Some(Symmetries::detect_group(&colours, rows, &vec![0; rows.len()], work_limit, stop))
                .filter(|found| !found.is_trivial())
        };
        let select_group = || match self.side.as_deref() {
            None => detect_group(None),
            Some(side) if self.is_resumed => detect_group(Some(side)),
            Some(side) => match detect_group(None)? {
                group if group.elements().is_some_and(|all| side.set_group(all)) => Some(group),
                _ => detect_group(Some(side)),
            },
        };
        self.symmetries.get_or_init(select_group).as_ref()
    }
}

/// Returns a colour for each item. Items of one colour are alike in weight and in the `side` rows.
pub(crate) fn compute_colours(packing: &Packing, side: Option<&SideConstraints>) -> Vec<u64> {
    let weights = packing.weights.iter().map(|&weight| weight as u64);
    let Some(side) = side else { return weights.collect() };
    let keys = Vec::from_iter(weights.zip(side.compute_item_colours()));
    let mut sorted_keys = keys.clone();
    sorted_keys.sort_unstable();
    keys.iter().map(|key| sorted_keys.partition_point(|other| other < key) as u64).collect()
}
