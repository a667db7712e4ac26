//! Side constraints: the rows of a problem that are not forbidden sets.
//!
//! Without them the problem is a packing, its *core*, whose bounds stay valid. So the searches run
//! on the core, and accept a solution only if the side rows hold. The cover search also propagates
//! them in each subproblem.
//!
//! One side row can break all symmetry of the core, and multiply the tree by the group's order.
//! The searches therefore keep the core's group, and accept a solution if *some image* of it
//! satisfies the side rows. That property is symmetric again. A subproblem is pruned once every
//! image of the side rows is violated in it.

mod rows;

use std::ops::ControlFlow;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use orbitope_base::{CsrStorage, DisjointSets};
use rustc_hash::{FxHashMap, FxHashSet};

use self::rows::{Range, propagate_rows, visit_assignments};
pub(crate) use self::rows::{SideRow, ViolatedRow};
use crate::packing::{Item, Solution, Weight};
use crate::rounds::Work;

/// Each image is propagated separately, so with more than this many a subgroup is used instead.
pub(crate) const MAX_IMAGE_COUNT: usize = 24;
/// Completing a solution propagates all rows for each auxiliary variable, so their number is limited.
const MAX_AUXILIARY_COUNT: usize = 128;
/// The auxiliary variables that rows connect may have this many combinations of values, not
/// counting the one with the widest range. That bounds the work of completing a solution.
const MAX_COMBINATION_COUNT: f64 = 1024.0;
/// A row serves as a [`CardinalityRow`] if it admits less than its candidates divided by this value.
const MIN_CANDIDATES_PER_CAPACITY: usize = 3;

#[derive(Debug)]
pub(crate) struct SideConstraints {
    item_count: usize,
    rows: Vec<SideRow>,
    /// The maximum of each auxiliary variable. The minimum is 0.
    auxiliary_maxima: Vec<i64>,
    /// The auxiliary variables, in groups that share no row.
    auxiliary_groups: CsrStorage<u32>,
    /// Every solution weighs at least `min_weight` and at most `max_weight`.
    pub min_weight: Weight,
    pub max_weight: Weight,
    /// Whether the weights come from a row and not from the objective, so that any solution is optimal.
    pub is_feasibility_problem: bool,
    /// The distinct images of `rows` under the group of the search, other than `rows` itself.
    images: OnceLock<Vec<SideImage>>,
}

/// A solution satisfies `rows` if its image under `permutation` satisfies the side rows.
#[derive(Debug)]
struct SideImage {
    permutation: Vec<Item>,
    rows: Vec<SideRow>,
}

/// At most `capacity` of `items` can be chosen.
pub(crate) struct CardinalityRow {
    pub items: FixedBitSet,
    pub capacity: usize,
}

/// What the side rows imply in a subproblem.
pub(crate) struct Implications {
    /// The items that must be chosen, and those that may be.
    pub required: FixedBitSet,
    pub allowed: FixedBitSet,
    /// The tightest limit on the candidates, if one image of the rows is left.
    pub cardinality_row: Option<CardinalityRow>,
}

impl SideConstraints {
    /// Fails with the index of an auxiliary variable whose value is too costly to search for.
    pub fn new(
        weights: &[Weight],
        mut rows: Vec<SideRow>,
        auxiliary_maxima: Vec<i64>,
        is_feasibility_problem: bool,
    ) -> Result<Self, usize> {
        if auxiliary_maxima.len() > MAX_AUXILIARY_COUNT {
            return Err(MAX_AUXILIARY_COUNT);
        }
        let (mut min_weight, mut max_weight) = (0, weights.iter().sum::<Weight>());
        let is_weight_row = |row: &SideRow, sign: i64| {
            row.terms.iter().copied().eq((0..).zip(weights.iter().map(|weight| sign * weight)))
        };
        for row in rows.extract_if(.., |row| is_weight_row(row, -1)) {
            min_weight = min_weight.max(-row.limit);
        }
        for row in rows.iter().filter(|row| is_weight_row(row, 1)) {
            max_weight = max_weight.min(row.limit);
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(Self {
            item_count: weights.len(),
            auxiliary_groups: group_auxiliary_variables(&rows, weights.len(), &auxiliary_maxima)?,
            rows,
            auxiliary_maxima,
            min_weight,
            max_weight,
            is_feasibility_problem,
            images: OnceLock::new(),
        })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn get_row(&self, ViolatedRow(index): ViolatedRow) -> &SideRow {
        &self.rows[index]
    }

    /// Returns a colour for each item. A permutation that keeps the colours keeps every side row.
    pub fn compute_item_colours(&self) -> Vec<u64> {
        let mut columns = vec![Vec::new(); self.item_count + self.auxiliary_maxima.len()];
        for (index, row) in self.rows.iter().enumerate() {
            for &(variable, coefficient) in &row.terms {
                columns[variable as usize].push((index, coefficient));
            }
        }
        let mut colours = FxHashMap::default();
        let item_colours = columns[..self.item_count].iter().map(|column| {
            let next_colour = colours.len() as u64;
            *colours.entry(column).or_insert(next_colour)
        });
        item_colours.collect()
    }

    /// Makes solutions count if an image under the group of `elements` is feasible. Returns false,
    /// and changes nothing, if the rows have too many images.
    pub fn set_group(&self, elements: &[Vec<Item>]) -> bool {
        let mut seen = FxHashSet::from_iter([self.rows.clone()]);
        let mut images = Vec::new();
        for permutation in elements {
            let rows = self.pull_back_rows(permutation);
            if seen.insert(rows.clone()) {
                images.push(SideImage { permutation: permutation.clone(), rows });
            }
            if seen.len() > MAX_IMAGE_COUNT {
                return false;
            }
        }
        self.images.set(images).is_ok()
    }

    /// The permutations, other than the identity, that may map a solution of the search to a feasible one.
    pub fn permutations(&self) -> impl Iterator<Item = &[Item]> {
        self.images().iter().map(|image| &*image.permutation)
    }

    /// Returns an image of `solution` that satisfies the side rows, or a row that it violates itself.
    pub fn find_feasible_image(
        &self,
        solution: Solution,
        work: &mut Work,
    ) -> Result<Solution, ViolatedRow> {
        let ranges = self.create_solution_ranges(&solution.items);
        let Err(violated_row) = self.complete_ranges(&self.rows, ranges.clone(), work) else {
            return Ok(solution);
        };
        let mut images = self.images().iter();
        let image = images.find(|it| self.complete_ranges(&it.rows, ranges.clone(), work).is_ok());
        let permutation = &image.ok_or(violated_row)?.permutation;
        let items = solution.items.iter().map(|&item| permutation[item as usize]).collect();
        Ok(Solution { items, ..solution })
    }

    /// Returns values of the auxiliary variables with which `items` satisfy the side rows.
    pub fn find_auxiliary_values(&self, items: &[Item]) -> Option<Vec<i64>> {
        let ranges = self.complete_ranges(&self.rows, self.create_solution_ranges(items), &mut 0);
        Some(self.extract_auxiliary_values(&ranges.ok()?))
    }

    /// Calls `visit` on all values of the auxiliary variables with which `items` satisfy the side rows.
    pub fn visit_auxiliary_values<E>(
        &self,
        items: &[Item],
        mut visit: impl FnMut(&[i64]) -> Result<(), E>,
    ) -> Result<(), E> {
        // A group without values would otherwise be searched for each value of the others.
        if self.find_auxiliary_values(items).is_none() {
            return Ok(());
        }
        let (ranges, variables) =
            (self.create_solution_ranges(items), self.auxiliary_groups.entries());
        let flow = visit_assignments(&self.rows, ranges, variables, &mut 0, |ranges| {
            let result = visit(&self.extract_auxiliary_values(&ranges));
            result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        flow.break_value().map_or(Ok(()), Err)
    }

    /// Propagates each image of the rows. Returns `None` if all of them are violated.
    pub fn propagate_subproblem(
        &self,
        chosen: &FixedBitSet,
        candidates: &FixedBitSet,
        work: &mut Work,
    ) -> Option<Implications> {
        let initial_ranges = self.create_ranges(chosen.ones(), candidates.ones());
        let all_rows = [&self.rows].into_iter().chain(self.images().iter().map(|it| &it.rows));
        let mut result: Option<Implications> = None;
        for rows in all_rows {
            let mut ranges = initial_ranges.clone();
            *work += ranges.len() as Work;
            if propagate_rows(rows, &mut ranges, work).is_err() {
                continue;
            }
            let required = self.select_items(&ranges, |range| range.lower == 1);
            let allowed = self.select_items(&ranges, |range| range.upper == 1);
            let Some(implications) = &mut result else {
                let cardinality_row = self.find_cardinality_row(rows, &ranges);
                result = Some(Implications { required, allowed, cardinality_row });
                continue;
            };
            implications.required.intersect_with(&required);
            implications.allowed.union_with(&allowed);
            implications.cardinality_row = None;
            if implications.required == *chosen && candidates.is_subset(&implications.allowed) {
                break;
            }
        }
        result
    }

    fn images(&self) -> &[SideImage] {
        self.images.get().map_or(&[], Vec::as_slice)
    }

    fn pull_back_rows(&self, permutation: &[Item]) -> Vec<SideRow> {
        let inverse = crate::packing::compute_positions(permutation, self.item_count);
        let mut rows = self.rows.clone();
        for row in &mut rows {
            for (variable, _) in &mut row.terms {
                *variable = inverse.get(*variable as usize).copied().unwrap_or(*variable);
            }
            row.terms.sort_unstable();
        }
        rows.sort_unstable();
        rows
    }

    fn create_ranges(
        &self,
        chosen: impl Iterator<Item = usize>,
        candidates: impl Iterator<Item = usize>,
    ) -> Vec<Range> {
        let maxima = std::iter::repeat_n(&0, self.item_count).chain(&self.auxiliary_maxima);
        let mut ranges = Vec::from_iter(maxima.map(|&upper| Range { lower: 0, upper }));
        chosen.for_each(|item| ranges[item] = Range { lower: 1, upper: 1 });
        candidates.for_each(|item| ranges[item].upper = 1);
        ranges
    }

    fn create_solution_ranges(&self, items: &[Item]) -> Vec<Range> {
        self.create_ranges(items.iter().map(|&item| item as usize), std::iter::empty())
    }

    /// Fixes the auxiliary variables in `ranges` so that `rows` hold. The items must be fixed.
    fn complete_ranges(
        &self,
        rows: &[SideRow],
        mut ranges: Vec<Range>,
        work: &mut Work,
    ) -> Result<Vec<Range>, ViolatedRow> {
        *work += ranges.len() as Work;
        propagate_rows(rows, &mut ranges, work)?;
        for group in self.auxiliary_groups.iter() {
            let is_fixed =
                |&index: &u32| ranges[index as usize].lower == ranges[index as usize].upper;
            if !group.iter().all(is_fixed) {
                let flow = visit_assignments(rows, ranges, group, work, ControlFlow::Break);
                ranges = flow.break_value().ok_or(ViolatedRow(0))?;
            }
        }
        Ok(ranges)
    }

    fn extract_auxiliary_values(&self, ranges: &[Range]) -> Vec<i64> {
        ranges[self.item_count..].iter().map(|range| range.lower).collect()
    }

    fn select_items(&self, ranges: &[Range], predicate: impl Fn(Range) -> bool) -> FixedBitSet {
        let mut items = FixedBitSet::with_capacity(self.item_count);
        (0..self.item_count).for_each(|item| items.set(item, predicate(ranges[item])));
        items
    }

    /// Returns the row that excludes the most candidates, as a limit on their number.
    fn find_cardinality_row(&self, rows: &[SideRow], ranges: &[Range]) -> Option<CardinalityRow> {
        let is_limited = |&&(variable, coefficient): &&(u32, i64)| {
            let range = ranges[variable as usize];
            (variable as usize) < self.item_count && coefficient > 0 && range.lower < range.upper
        };
        let scored_rows = rows.iter().filter_map(|row| {
            let terms = row.terms.iter().filter(is_limited);
            let min_coefficient = terms.clone().map(|&(_, coefficient)| coefficient).min()?;
            let capacity = usize::try_from(row.compute_slack(ranges) / min_coefficient).ok()?;
            let min_count = MIN_CANDIDATES_PER_CAPACITY.checked_mul(capacity)?;
            Some((terms.clone().count().checked_sub(min_count + 1)?, capacity, terms))
        });
        let (_, capacity, terms) = scored_rows.max_by_key(|&(excess, ..)| excess)?;
        let mut items = FixedBitSet::with_capacity(self.item_count);
        items.extend(terms.map(|&(item, _)| item as usize));
        Some(CardinalityRow { items, capacity })
    }
}

/// Fails with the index of a variable whose group has over `MAX_COMBINATION_COUNT` combinations.
fn group_auxiliary_variables(
    rows: &[SideRow],
    item_count: usize,
    maxima: &[i64],
) -> Result<CsrStorage<u32>, usize> {
    let mut sets = DisjointSets::new(maxima.len());
    for row in rows {
        let variables = row.terms.iter().filter_map(|term| term.0.checked_sub(item_count as u32));
        sets.union_pairs(variables.clone().zip(variables.skip(1)));
    }
    let labels = sets.compute_labels();
    let groups = CsrStorage::from_pairs(sets.set_count(), labels.iter().copied().zip(0..));
    let sort_by_range = |group: &[usize]| {
        // The widest range comes last, when propagation alone decides which of its values are feasible.
        let mut group = group.to_vec();
        group.sort_by_key(|&index| maxima[index]);
        let sizes = group.iter().rev().skip(1).map(|&index| (maxima[index] + 1) as f64);
        if sizes.product::<f64>() > MAX_COMBINATION_COUNT {
            return Err(group[0]);
        }
        Ok(group.into_iter().map(|index| (item_count + index) as u32))
    };
    groups.iter().map(sort_by_range).collect()
}
