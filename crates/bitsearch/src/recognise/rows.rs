//! Divides the inequalities into forbidden sets and side rows.

use orbitope_base::{CsrStorage, Stop};
use orbitope_model::{Bounds, Problem};
use orbitope_symmetry::Symmetries;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::covers::push_minimal_covers;
use super::domains::Domains;
use super::inequality::Inequality;
use super::items::VariableClasses;
use crate::Unsupported;
use crate::integer_scaling::scale_to_integers;
use crate::packing::Item;
use crate::side::{MAX_IMAGE_COUNT, SideRow};

/// Side rows are accepted only beside a strong core: `MIN_CORE_ROWS_PER_SIDE_ROW` knapsacks for each,
/// which together hold `MIN_CORE_ITEM_FRACTION` of the items. Otherwise an LP serves better.
const MIN_CORE_ROWS_PER_SIDE_ROW: usize = 4;
const MIN_CORE_ITEM_FRACTION: f64 = 0.75;
/// They are not accepted beside more items than this, where setting up costs more than an LP.
const MAX_SIDE_ITEM_COUNT: usize = 1024;
/// Knapsacks of a shape that occurs at most this often may be all that breaks the others' symmetry.
const MAX_RARE_SHAPE_COUNT: usize = 2;
/// That is tested on problems with this many entries, within this work for each.
const SYMMETRY_ENTRY_RANGE: std::ops::Range<usize> = 20..100_000;
const SYMMETRY_WORK_PER_ENTRY: u64 = 1000;
/// The terms of a side row add up to less than this, so that all sums are exact.
const MAX_SIDE_ACTIVITY: f64 = 1e15;

/// The inequalities of a problem, and what their variables mean.
pub(super) struct RowTranslator<'a> {
    pub problem: &'a Problem,
    pub inequalities: &'a [Inequality<'a>],
    pub domains: &'a Domains,
    pub classes: &'a VariableClasses,
}

impl RowTranslator<'_> {
    /// Returns the forbidden sets and the side rows. Each inequality must be satisfiable.
    pub fn translate_rows(
        &self,
        scope: Scope,
        stop: &Stop,
    ) -> Result<(CsrStorage<Item>, Vec<SideRow>), Unsupported> {
        let (mut knapsacks, mut side): (Vec<_>, Vec<_>) = self
            .inequalities
            .iter()
            .partition(|it| self.classes.find_non_packing_col(it).is_none());
        self.check_core(&knapsacks, &side, scope)?;
        if scope == Scope::SideRows {
            // Many long covers would bound less than they cost, and would often break symmetry.
            self.move_to_side(&mut knapsacks, &mut side, |it| self.has_many_long_covers(it));
            let asymmetric = self.find_asymmetric_shapes(&knapsacks, stop);
            if !asymmetric.is_empty() {
                self.move_to_side(&mut knapsacks, &mut side, |it| {
                    asymmetric.contains(&self.compute_shape(it))
                });
            }
        }
        let mut forbidden_sets = CsrStorage::default();
        for inequality in &knapsacks {
            Unsupported::check_stop(forbidden_sets.entries().len(), stop)?;
            let capacity = inequality.compute_max_slack(self.domains);
            push_minimal_covers(
                &mut Vec::from_iter(self.list_item_sizes(inequality)),
                capacity,
                &mut forbidden_sets,
            )
            .map_err(|_| Unsupported::GeneralRow(self.get_row_name(inequality)))?;
        }
        if side.is_empty() {
            return Ok((forbidden_sets, Vec::new()));
        }
        let base_values = self.classes.compute_base_values(self.domains);
        let base_domains = base_values.iter().copied().map(Bounds::exactly).collect();
        let side_rows = side.iter().map(|inequality| {
            let row = self.create_side_row(inequality, &base_domains);
            row.ok_or_else(|| Unsupported::FractionalRow(self.get_row_name(inequality)))
        });
        Ok((forbidden_sets, side_rows.collect::<Result<_, _>>()?))
    }

    /// Moves the `knapsacks` that satisfy `predicate` to `side`, if the core stays strong enough.
    fn move_to_side<'i>(
        &self,
        knapsacks: &mut Vec<&'i Inequality<'i>>,
        side: &mut Vec<&'i Inequality<'i>>,
        predicate: impl Fn(&Inequality) -> bool,
    ) {
        let (moved, kept): (Vec<_>, Vec<_>) = knapsacks.iter().partition(|it| predicate(it));
        let extended_side = [&side[..], &moved].concat();
        if self.check_core(&kept, &extended_side, Scope::SideRows).is_ok() {
            (*knapsacks, *side) = (kept, extended_side);
        }
    }

    /// Returns the rare shapes of `knapsacks`, if the others have a larger symmetry group without them.
    fn find_asymmetric_shapes(&self, knapsacks: &[&Inequality], stop: &Stop) -> FxHashSet<u64> {
        let mut rare_shapes = FxHashSet::default();
        let entry_count: usize = knapsacks.iter().map(|it| it.terms().len()).sum();
        if !SYMMETRY_ENTRY_RANGE.contains(&entry_count) {
            return rare_shapes;
        }
        let shapes = Vec::from_iter(knapsacks.iter().map(|it| self.compute_shape(it)));
        let mut counts = FxHashMap::<u64, usize>::default();
        shapes.iter().for_each(|&shape| *counts.entry(shape).or_default() += 1);
        rare_shapes.extend(shapes.iter().filter(|shape| counts[shape] <= MAX_RARE_SHAPE_COUNT));
        let compute_order = |excluded_shapes: &FxHashSet<u64>| {
            let kept =
                knapsacks.iter().zip(&shapes).filter(|(_, it)| !excluded_shapes.contains(it));
            let rows = kept
                .clone()
                .map(|(it, _)| self.list_item_sizes(it).map(|(item, _)| item))
                .collect();
            let gains =
                self.classes.item_cols.iter().map(|&col| self.classes.gains[col].abs().to_bits());
            let (colours, row_colours) =
                (Vec::from_iter(gains), Vec::from_iter(kept.map(|(_, &shape)| shape)));
            let work_limit = SYMMETRY_WORK_PER_ENTRY * entry_count as u64;
            Symmetries::detect_group(&colours, &rows, &row_colours, work_limit, stop).order()
        };
        let has_gain = !rare_shapes.is_empty() && {
            let order = compute_order(&rare_shapes);
            order > 1.0
                && order <= MAX_IMAGE_COUNT as f64
                && compute_order(&FxHashSet::default()) < order
        };
        rare_shapes.retain(|_| has_gain);
        rare_shapes
    }

    /// Returns a hash of a knapsack's length and of how far its items can exceed it.
    fn compute_shape(&self, inequality: &Inequality) -> u64 {
        let excess = inequality.compute_min_slack(self.domains) as f32;
        (self.list_item_sizes(inequality).count() as u64) << 32 | u64::from(excess.to_bits())
    }

    /// Fails, and names the first of the `side` inequalities, unless `core` is strong enough for them.
    fn check_core(
        &self,
        core: &[&Inequality],
        side: &[&Inequality],
        scope: Scope,
    ) -> Result<(), Unsupported> {
        let Some(first) = side.first() else { return Ok(()) };
        let covers_items = || {
            let mut is_covered = vec![false; self.classes.item_cols.len()];
            let sizes = core.iter().flat_map(|inequality| self.list_item_sizes(inequality));
            sizes.for_each(|(item, _)| is_covered[item as usize] = true);
            let covered_count = is_covered.iter().filter(|&&is_covered| is_covered).count();
            covered_count as f64 >= MIN_CORE_ITEM_FRACTION * is_covered.len() as f64
        };
        let side_count = side.iter().filter(|it| !self.classes.is_objective_limit(it)).count();
        let is_small = self.classes.item_cols.len() <= MAX_SIDE_ITEM_COUNT;
        let is_strong = core.len() >= (MIN_CORE_ROWS_PER_SIDE_ROW * side_count).max(1);
        if scope != Scope::Packing && is_strong && (side_count == 0 || (is_small && covers_items()))
        {
            return Ok(());
        }
        let row = self.get_row_name(first);
        Err(match self.classes.find_non_packing_col(first) {
            Some(col) => Unsupported::NotPacking {
                row,
                variable: self.problem.variable_name(col).into(),
                side_count: side.len(),
                core_count: core.len(),
            },
            None => Unsupported::GeneralRow(row),
        })
    }

    /// Whether a knapsack admits any two of its items, and must exclude two or more.
    fn has_many_long_covers(&self, inequality: &Inequality) -> bool {
        let sizes = self.list_item_sizes(inequality).map(|(_, size)| size);
        let (total, max_size) =
            sizes.fold((0.0, 0.0), |(total, max), size| (total + size, size.max(max)));
        let capacity = inequality.compute_max_slack(self.domains);
        2.0 * max_size <= capacity && total - 2.0 * max_size > capacity
    }

    fn list_item_sizes(&self, inequality: &Inequality<'_>) -> impl Iterator<Item = (Item, f64)> {
        let terms = self.classes.list_unfixed_terms(inequality);
        terms.filter_map(|(col, coefficient)| Some((self.classes.indices[col]?, coefficient.abs())))
    }

    /// Returns `None` if the row cannot be stated in integers of at most `MAX_SIDE_ACTIVITY`.
    fn create_side_row(&self, inequality: &Inequality, base_domains: &Domains) -> Option<SideRow> {
        let VariableClasses { indices, gains, .. } = self.classes;
        let terms = self.classes.list_unfixed_terms(inequality);
        let (unit, multiples) =
            scale_to_integers(terms.clone().map(|(_, coefficient)| coefficient))?;
        let limit = (inequality.compute_max_slack(base_domains) / unit).floor();
        let (mut activity, mut row) =
            (limit.abs(), SideRow { terms: Vec::new(), limit: limit as i64 });
        for ((col, _), multiple) in terms.zip(multiples) {
            activity += multiple.abs() * (self.domains[col].upper - self.domains[col].lower);
            row.terms
                .push((indices[col]?, if gains[col] < 0.0 { -multiple } else { multiple } as i64));
        }
        row.terms.sort_unstable();
        (activity < MAX_SIDE_ACTIVITY).then_some(row)
    }

    fn get_row_name(&self, inequality: &Inequality) -> String {
        self.problem.row_name(inequality.row).into()
    }
}
