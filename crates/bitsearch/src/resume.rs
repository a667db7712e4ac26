//! Converts between a checkpoint's [`OpenSubproblems`] and the subproblems of a search.

use fixedbitset::FixedBitSet;
use orbitope_base::{Idx, Stop};
use orbitope_model::{OpenSubproblems, Problem, Region, Restriction, RussianDollSnapshot};
use rustc_hash::FxHashMap;

use crate::Unsupported;
use crate::cover::Subproblem;
use crate::packing::{Item, Weight};
use crate::recognise::{Scope, Translation};
use crate::reduce::Dominance;
use crate::reformulation::{Component, Reformulation};

/// Open subproblems are not imported if their count times the item count exceeds this limit. Such a
/// frontier comes from branch-and-cut, and would be far larger with an explicit value for each
/// item.
const MAX_ASSIGNMENT_COUNT: usize = 1 << 25;
/// The tolerance on an imported bound, as a fraction of one unit of weight.
const BOUND_MARGIN: f64 = 1e-3;

/// The open subproblems of a checkpoint, in terms of the items of the full problem.
pub(crate) struct Resumption {
    open: Vec<OpenSubproblem>,
    russian_doll: Option<RussianDollSnapshot>,
    /// The work of the runs before the checkpoint.
    pub work: u64,
    /// See [`OpenSubproblems::is_single_cover_tree`].
    pub is_one_tree: bool,
}

struct OpenSubproblem {
    assignments: PartialAssignment,
    bound: f64,
    tree_weight: f64,
}

/// The items that a region fixes as chosen, and those that it fixes as excluded.
#[derive(Clone)]
struct PartialAssignment {
    chosen: FixedBitSet,
    excluded: FixedBitSet,
}

impl Reformulation {
    /// Like [`new`](Self::new), for a search of the open subproblems in `open_subproblems`.
    pub fn from_open_subproblems(
        problem: &Problem,
        open_subproblems: &OpenSubproblems,
        stop: &Stop,
    ) -> Result<Option<Self>, Unsupported> {
        let has_dolls = open_subproblems.russian_doll.is_some();
        let scope = open_subproblems.russian_doll.as_ref().map_or(Scope::SideRows, |dolls| {
            // The optima of saved dolls rest on all knapsacks. Version 1 also eliminated no variable.
            let model = Self::with_options(problem, Scope::Packing, Dominance::Weak, stop);
            let is_match = |model: Self| {
                model.components.iter().any(|it| model.translate_doll_order(it, dolls).is_some())
            };
            if model.ok().flatten().is_some_and(is_match) {
                Scope::Packing
            } else {
                Scope::ExpandedKnapsacks
            }
        });
        let Some(model) = Self::with_options(problem, scope, Dominance::Weak, stop)? else {
            return Ok(None);
        };
        let has_progress = open_subproblems.is_split() || (has_dolls && model.side().is_none());
        if !has_progress
            || open_subproblems.subproblems.len() * model.translation.choices.len()
                > MAX_ASSIGNMENT_COUNT
        {
            return Ok(Some(model));
        }
        let mut resumption =
            Resumption::new(&model.translation, problem.variables().len(), open_subproblems);
        // Dominance between equals may discard the optimum that the subproblems hold, unless they
        // have all made the same choices already.
        let contains_fixed_items = |open: &OpenSubproblem| {
            model.fixed_items.items.iter().all(|&item| open.assignments.chosen[item as usize])
        };
        let model = if resumption.open.iter().all(contains_fixed_items) {
            Some(model)
        } else {
            resumption.is_one_tree = false;
            Self::with_options(problem, scope, Dominance::Strict, stop)?
        };
        let Some(mut model) = model else { return Ok(None) };
        if model.side().is_some() {
            (resumption.is_one_tree, resumption.russian_doll) = (false, None);
            model.components[0].is_resumed = true;
        }
        Ok(Some(Self { resumption: Some(resumption), ..model }))
    }

    /// Returns the open subproblems projected onto `component`, or `None` if one of them fixes none
    /// of its items. The other components weigh at least `other_components_weight`.
    pub(crate) fn project_open_subproblems(
        &self,
        component: &Component,
        other_components_weight: Weight,
    ) -> Option<Vec<Subproblem>> {
        let packing = &component.packing;
        let within = |set: &FixedBitSet| {
            packing.build_item_set(
                packing.items().filter(|&item| set[component.origins[item as usize] as usize]),
            )
        };
        let mut subproblems: Vec<Subproblem> = Vec::new();
        let mut indices = FxHashMap::default();
        let Resumption { open, is_one_tree, .. } = self.resumption.as_ref()?;
        for OpenSubproblem { assignments, bound, tree_weight } in open {
            let (chosen, excluded) = (within(&assignments.chosen), within(&assignments.excluded));
            if chosen.is_clear() && excluded.is_clear() {
                return None;
            }
            let bound = self.compute_max_weight(*bound).saturating_sub(other_components_weight);
            let index =
                *indices.entry((chosen, excluded)).or_insert_with_key(|(chosen, excluded)| {
                    subproblems.push(Subproblem::from_checkpoint(
                        chosen.clone(),
                        excluded,
                        *is_one_tree,
                    ));
                    subproblems.len() - 1
                });
            let subproblem = &mut subproblems[index];
            subproblem.bound = subproblem.bound.max(bound.min(packing.total_weight()));
            subproblem.tree_weight += tree_weight.max(f64::MIN_POSITIVE);
        }
        Some(subproblems)
    }

    /// Returns the Russian doll snapshot and its order as items, if the snapshot belongs to
    /// `component`.
    pub(crate) fn find_doll_snapshot(
        &self,
        component: &Component,
    ) -> Option<(&RussianDollSnapshot, Vec<Item>)> {
        let russian_doll = self.resumption.as_ref()?.russian_doll.as_ref()?;
        Some((russian_doll, self.translate_doll_order(component, russian_doll)?))
    }

    fn translate_doll_order(
        &self,
        component: &Component,
        russian_doll: &RussianDollSnapshot,
    ) -> Option<Vec<Item>> {
        let col_of = |&origin: &Item| self.translation.choices[origin as usize].0;
        let mut items: FxHashMap<_, _> = component.origins.iter().map(col_of).zip(0..).collect();
        let order =
            russian_doll.order.iter().map(|col| items.remove(col)).collect::<Option<_>>()?;
        items.is_empty().then_some(order)
    }

    /// Returns the variable fixing that gives `item` of the full problem the value `is_chosen`.
    pub(crate) fn build_restriction(&self, item: Item, is_chosen: bool) -> Restriction {
        let (col, value) = self.translation.value(item, is_chosen);
        (col, orbitope_model::Bounds::exactly(value))
    }

    /// Restricts `region` by fixing each item of `component` for which `assignment` returns a value.
    pub(crate) fn restrict_region(
        &self,
        region: &Region,
        component: &Component,
        assignment: impl Fn(usize) -> Option<bool>,
    ) -> Region {
        let origins = component.origins.iter().enumerate();
        region.create_subregion(
            origins.filter_map(|(item, &origin)| {
                Some(self.build_restriction(origin, assignment(item)?))
            }),
        )
    }

    /// Converts the components' total `weight` to the minimisation objective that checkpoints use.
    pub(crate) fn to_minimised_objective(&self, weight: Weight) -> f64 {
        self.translation.sense_sign * self.translation.objective(self.fixed_items.weight + weight)
    }

    /// Returns the maximum total weight of the components that a checkpoint's `bound` allows.
    fn compute_max_weight(&self, bound: f64) -> Weight {
        let unit = self.translation.gain_per_weight;
        if unit == 0.0 {
            return Weight::MAX;
        }
        let roundoff_error =
            4.0 * f64::EPSILON * (bound.abs() + self.to_minimised_objective(0).abs());
        ((self.to_minimised_objective(0) - bound + roundoff_error) / unit + BOUND_MARGIN).floor()
            as Weight
    }
}

impl Resumption {
    /// Restrictions on variables that are not items are dropped, which only enlarges the subproblems.
    fn new(
        translation: &Translation,
        column_count: usize,
        open_subproblems: &OpenSubproblems,
    ) -> Self {
        let mut item_of = vec![None; column_count];
        (0..)
            .zip(&translation.choices)
            .for_each(|(item, (col, _))| item_of[col.index()] = Some(item));
        let none = FixedBitSet::with_capacity(translation.choices.len());
        let unassigned = PartialAssignment { chosen: none.clone(), excluded: none };
        let mut to_assignments =
            Region::create_translator(unassigned, |mut assignments, restrictions| {
                for &(col, bounds) in restrictions {
                    let Some(item) = item_of[col.index()] else { continue };
                    let allows = |is_chosen| {
                        (bounds.lower..=bounds.upper)
                            .contains(&translation.value(item, is_chosen).1)
                    };
                    // A restriction that allows neither value may lie beyond a capped range.
                    if allows(false) != allows(true) {
                        let set = if allows(true) {
                            &mut assignments.chosen
                        } else {
                            &mut assignments.excluded
                        };
                        set.insert(item as usize);
                    }
                }
                assignments
            });
        let open = open_subproblems.subproblems.iter().map(|subproblem| OpenSubproblem {
            assignments: to_assignments(&subproblem.region),
            bound: subproblem.bound,
            tree_weight: subproblem.tree_weight,
        });
        Self {
            open: open
                .filter(|open| open.assignments.chosen.is_disjoint(&open.assignments.excluded))
                .collect(),
            russian_doll: open_subproblems.russian_doll.clone(),
            work: open_subproblems.work,
            is_one_tree: open_subproblems.is_single_cover_tree,
        }
    }
}
