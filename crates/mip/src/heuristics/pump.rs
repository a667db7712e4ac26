//! The feasibility pump: round the LP solution, find the LP point nearest to that, and repeat.
//!
//! The weight of the original objective decays in each iteration, and rounding uses propagation.
//!
//! Sources: Achterberg and Berthold, "Improving the feasibility pump" (2007); Fischetti and Salvagnin,
//! "Feasibility pump 2.0" (2009).

use std::sync::Arc;

use orbitope_base::Idx;
use orbitope_simplex::{Algorithm, LpStatus, SimplexLimits};

use super::rounding::fix_integers;
use crate::node_solver::NodeSolver;
use orbitope_search::{SubmitResult, TaskContext};

const MAX_ITERATIONS: usize = 100;
/// The factor on the weight of the original objective in each iteration.
const DECAY: f64 = 0.8;
/// When a rounding repeats, up to `MAX_FLIPS` variables are rounded the other way.
const MAX_FLIPS: usize = 20;

pub(super) fn run_pump(solver: &mut NodeSolver, budget: u64, context: &mut TaskContext) {
    let (presolved, saved, end_work) = (
        Arc::clone(&solver.presolved),
        solver.lp.save_snapshot(&mut solver.domain),
        solver.work() + budget,
    );
    let cost_norm = presolved.cols().map(|col| presolved.cost(col).powi(2)).sum::<f64>().sqrt();
    let mut weight =
        if cost_norm > 0.0 { (presolved.integers.len() as f64).sqrt() / cost_norm } else { 0.0 };
    // The costs keep the magnitude of the original ones, for which the simplex is scaled.
    let unit = if weight > 0.0 { weight.recip() } else { 1.0 };
    let mut previous = Vec::new();
    for _ in 0..MAX_ITERATIONS {
        solver.flush_statistics(context);
        let mut target = solver.lp.values.clone();
        presolved.integers.iter().for_each(|col| {
            target[col.index()] = (target[col.index()] + 0.2 * solver.rng.f64() - 0.1).round()
        });
        if (fix_integers(solver, &mut target)
            && solver.submit_integers(&target, context) == SubmitResult::Feasible)
            || solver.work() > end_work
        {
            break;
        }
        if !previous.is_empty()
            && presolved.integers.iter().all(|col| target[col.index()] == previous[col.index()])
        {
            flip_furthest_variables(solver, &mut target);
        }
        weight *= DECAY;
        for col in presolved.cols() {
            let (target_value, bounds) = (target[col.index()], solver.domain.bounds(col));
            let direction = match presolved.is_integer(col) {
                false => 0.0,
                true if target_value <= bounds.lower => 1.0,
                true if target_value >= bounds.upper => -1.0,
                true => 0.0,
            };
            solver.lp.simplex.set_cost(col, unit * (direction + weight * presolved.cost(col)));
        }
        solver.lp.sync_bounds(&mut solver.domain);
        if solver.lp.simplex.solve(
            Algorithm::Primal,
            &SimplexLimits {
                max_work: budget,
                needs_dual_bound: false,
                ..SimplexLimits::default()
            },
            context.stop,
        ) != LpStatus::Optimal
        {
            break;
        }
        presolved
            .cols()
            .for_each(|col| solver.lp.values[col.index()] = solver.lp.simplex.value(col));
        previous = target;
    }
    presolved.cols().for_each(|col| solver.lp.simplex.set_cost(col, presolved.cost(col)));
    solver.lp.restore_snapshot(&saved);
}

fn flip_furthest_variables(solver: &mut NodeSolver, target: &mut [f64]) {
    let mut cols = solver.presolved.integers.clone();
    let gap = |col: orbitope_model::Col, target: &[f64]| solver.lp.value(col) - target[col.index()];
    cols.retain(|&col| gap(col, target).abs() > 1e-6);
    cols.sort_by(|&a, &b| gap(b, target).abs().total_cmp(&gap(a, target).abs()));
    cols.into_iter()
        .take(solver.rng.usize(1..=MAX_FLIPS))
        .for_each(|col| target[col.index()] += gap(col, target).signum());
}
