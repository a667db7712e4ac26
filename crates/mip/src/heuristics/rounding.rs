//! Rounding the LP solution.

use orbitope_base::Idx;
use orbitope_model::Col;
use orbitope_propagate::{Literal, View};

use crate::node_solver::NodeSolver;
use orbitope_search::TaskContext;

/// Simple rounding may take the total work divided by `ROUNDING_WORK_DIVISOR`.
const ROUNDING_WORK_DIVISOR: u64 = 30;

#[derive(Clone, Default)]
pub(crate) struct SimpleRounding {
    work: u64,
}

impl SimpleRounding {
    /// Rounds each fractional variable in a direction without locks, if all have one.
    pub fn run(&mut self, solver: &mut NodeSolver, context: &mut TaskContext) {
        let (locks, mut objective) = (&solver.presolved.locks, solver.lp.objective);
        let rounded = |col: Col| match (locks[!View::from_col(col)], locks[View::from_col(col)]) {
            (0, _) => Some(solver.lp.value(col).floor()),
            (_, 0) => Some(solver.lp.value(col).ceil()),
            _ => None,
        };
        for &col in &solver.lp.fractional {
            let Some(value) = rounded(col) else { return };
            objective += solver.presolved.cost(col) * (value - solver.lp.value(col));
        }
        if objective < context.cutoff()
            && context.request.heuristic_fraction > 0.0
            && ROUNDING_WORK_DIVISOR * self.work <= solver.work()
        {
            let (mut point, before) = (solver.lp.values.clone(), solver.work());
            solver
                .lp
                .fractional
                .iter()
                .for_each(|&col| point[col.index()] = rounded(col).unwrap_or_default());
            solver.submit_integers(&point, context);
            self.work += solver.work() - before;
        }
    }
}

/// Fixes the integers one by one near their LP values, with propagation after each.
pub(crate) fn round_with_propagation(solver: &mut NodeSolver, context: &mut TaskContext) {
    if context.request.heuristic_fraction == 0.0 {
        return;
    }
    let mut point = solver.lp.values.clone();
    for &col in &solver.lp.fractional {
        let locks =
            [View::from_col(col), !View::from_col(col)].map(|view| solver.presolved.locks[view]);
        let threshold = match locks {
            [0, _] => 0.0,
            [_, 0] => 1.0,
            _ => 0.3 + 0.4 * solver.rng.f64(),
        };
        let value = point[col.index()];
        point[col.index()] = value.floor() + f64::from(value - value.floor() > threshold);
    }
    if fix_integers(solver, &mut point) {
        solver.submit_integers(&point, context);
    }
}

/// Moves the integers of `point` to where propagation allows them, those that are furthest above
/// their lower bounds first. Returns whether that met no conflict. The domain is left as it was.
pub(super) fn fix_integers(solver: &mut NodeSolver, point: &mut [f64]) -> bool {
    let level = solver.domain.level();
    let mut order = solver.presolved.integers.clone();
    order.retain(|&col| !solver.domain.is_fixed(col));
    solver.rng.shuffle(&mut order);
    let distance_from_lower =
        |col: Col| (solver.lp.value(col) - solver.domain.bounds(col).lower).min(1.0);
    order.sort_by(|&a, &b| distance_from_lower(b).total_cmp(&distance_from_lower(a)));
    solver.other_work += 50 * order.len() as u64;
    let is_consistent =
        order.into_iter().all(|col| fix_near_target(solver, col, point[col.index()]));
    for &col in solver.presolved.integers.iter().filter(|&&col| solver.domain.is_fixed(col)) {
        point[col.index()] = solver.domain.bounds(col).lower;
    }
    solver.domain.backtrack(level);
    is_consistent
}

/// Opens levels that fix `col` as near to `target` as propagation allows, with one backtrack.
fn fix_near_target(solver: &mut NodeSolver, col: Col, target: f64) -> bool {
    for sign in [1.0, -1.0] {
        let bounds = solver.domain.bounds(col);
        let value = target.round().max(bounds.lower).min(bounds.upper);
        let literal =
            if sign > 0.0 { Literal::at_least(col, value) } else { Literal::at_most(col, value) };
        if solver.domain.lower(literal.view) < literal.value
            && !try_literal_or_opposite(solver, literal)
        {
            return false;
        }
    }
    true
}

/// Opens a level on which `literal` or, failing that, its opposite holds.
fn try_literal_or_opposite(solver: &mut NodeSolver, literal: Literal) -> bool {
    let level = solver.domain.level();
    solver.try_literal(literal) || {
        solver.domain.backtrack(level);
        solver.try_literal(literal.negated())
    }
}
