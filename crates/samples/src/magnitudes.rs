//! Problems with one kind of extreme magnitude: large finite bounds that represent infinity, or
//! penalty costs.

use orbitope_base::Rng;
use orbitope_model::{Bounds, Col, Problem, Row, Variable};

use crate::{choose_item, collect_terms, draw_integer};

/// Returns a magnitude from 1e6 to 1e19, as modellers write in place of infinity.
pub fn draw_large_bound(rng: &mut Rng) -> f64 {
    match rng.u8(..8) {
        0 => f64::from(i32::MAX),
        1 => i64::MAX as f64,
        _ => 10f64.powi(rng.i32(6..=19)),
    }
}

/// Replaces infinite variable bounds by large finite ones: all of them, or each with probability
/// 1/2. Adds a variable with such bounds if no bound was replaced.
pub fn add_large_bounds(rng: &mut Rng, problem: &mut Problem) {
    let (common_bound, fraction) = (draw_large_bound(rng), choose_item(rng, &[0.5, 1.0]));
    let (is_uniform, mut replaced_count) = (rng.bool(), 0);
    for col in problem.variables().indices() {
        let Bounds { lower, upper } = &mut problem.variable_mut(col).bounds;
        for bound in [lower, upper] {
            if bound.is_infinite() && rng.f64() < fraction {
                let magnitude = if is_uniform { common_bound } else { draw_large_bound(rng) };
                *bound = magnitude.copysign(*bound);
                replaced_count += 1;
            }
        }
    }
    if replaced_count == 0 {
        let bounds = Bounds::new(-common_bound, common_bound);
        let col = problem.add_variable("", Variable::integer(bounds, 0.0));
        for row in problem.row_bounds().indices().take(3) {
            problem.set_coefficient(row, col, draw_integer(rng, -9, 9));
        }
    }
}

/// Dense inequalities in integer and continuous variables, which give many rounding cuts.
/// Only non-negative variables have costs, so the objective is bounded below.
pub fn generate_dense_inequalities(rng: &mut Rng, column_count: usize) -> Problem {
    let (mut problem, mut point) = (Problem::default(), Vec::new());
    let (integer_fraction, unit) = (choose_item(rng, &[0.5, 1.0]), choose_item(rng, &[1.0, 1e-3]));
    let max_multiple = if unit == 1.0 { 60 } else { 9000 };
    for _ in 0..column_count {
        let create =
            if rng.f64() < integer_fraction { Variable::integer } else { Variable::continuous };
        let variable = match rng.u8(..3) {
            0 => create(Bounds::FREE, 0.0),
            _ => create(Bounds::at_least(0.0), draw_integer(rng, 0, 9)),
        };
        point.push((problem.add_variable("", variable), draw_integer(rng, 0, 9)));
    }
    for _ in 0..rng.usize(2..=column_count) {
        let (mut row, mut activity) = (Vec::new(), 0.0);
        for &(col, value) in &point {
            let multiple = if rng.u8(..4) == 0 { 0 } else { max_multiple };
            let multiple = draw_integer(rng, -multiple, multiple);
            row.push((col, unit * multiple));
            activity += multiple * value;
        }
        let rhs = unit * (activity + draw_integer(rng, 0, max_multiple));
        problem.add_row("", Bounds::at_most(rhs), collect_terms(row));
    }
    problem
}

/// Returns a penalty cost from 1e5 to 1e11.
pub fn draw_penalty(rng: &mut Rng) -> f64 {
    10f64.powi(rng.i32(5..=11))
}

/// Adds a non-negative variable with cost `penalty` for each finite bound of `row`, by which that
/// bound may be violated.
pub fn add_penalized_slacks(problem: &mut Problem, row: Row, penalty: f64) {
    let Bounds { lower, upper } = problem.row_bounds()[row];
    for (bound, coefficient) in [(lower, 1.0), (upper, -1.0)] {
        if bound.is_finite() {
            let cost = problem.sense.sign() * penalty;
            let col = problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), cost));
            problem.set_coefficient(row, col, coefficient);
        }
    }
}

/// Scales the costs down to as little as 1e-6, then adds penalised slacks to some rows and a
/// penalised variable that may be needed.
pub fn add_penalties(rng: &mut Rng, problem: &mut Problem) {
    let (scale, fraction) = (10f64.powi(rng.i32(-6..=0)), choose_item(rng, &[0.3, 1.0]));
    problem.variables().indices().for_each(|col| problem.variable_mut(col).cost *= scale);
    problem.objective_constant *= scale;
    let (common_penalty, is_uniform) = (draw_penalty(rng), rng.bool());
    for row in problem.row_bounds().indices() {
        if rng.f64() < fraction {
            let penalty = if is_uniform { common_penalty } else { draw_penalty(rng) };
            add_penalized_slacks(problem, row, penalty);
        }
    }
    let cost = problem.sense.sign() * common_penalty;
    let col = problem.add_variable("", Variable::binary(cost));
    if problem.variables().iter().filter(|variable| variable.kind.is_integer()).count() == 1 {
        *problem.variable_mut(col) = Variable::continuous(Bounds::new(0.0, 1.0), cost);
    }
    if let Some(row) = rng.choice(problem.row_bounds().indices()) {
        problem.set_coefficient(row, col, draw_integer(rng, -4, 4));
    }
    // A penalty that must be paid gives the presolved objective a huge constant.
    if rng.u8(..10) == 0 {
        let amount = 10f64.powi(rng.i32(0..=6));
        problem.add_variable("", Variable::continuous(Bounds::at_least(amount), cost));
    }
}

/// A transportation problem with unit costs as low as 1e-6 and a penalty on unmet demand.
/// In half of the problems each source has a fixed charge.
pub fn generate_transportation(rng: &mut Rng, source_count: usize, sink_count: usize) -> Problem {
    let mut problem = Problem::default();
    let (cost_unit, penalty) = (10f64.powi(rng.i32(-6..=-2)), draw_penalty(rng));
    let (flow_unit, has_fixed_charges) = (10f64.powi(rng.i32(-1..=7)), rng.bool());
    let has_losses = rng.u8(..4) == 0;
    let mut inflows: Vec<Vec<(Col, f64)>> = vec![Vec::new(); sink_count];
    for _ in 0..source_count {
        let mut outflows = Vec::new();
        for inflow in &mut inflows {
            let cost = cost_unit * draw_integer(rng, 1, 99);
            let col = problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), cost));
            inflow.push((col, if has_losses { draw_integer(rng, 90, 100) / 100.0 } else { 1.0 }));
            outflows.push((col, 1.0));
        }
        let mut supply = flow_unit * draw_integer(rng, 1, 6);
        if has_fixed_charges {
            let charge = cost_unit * flow_unit * draw_integer(rng, 1, 99);
            outflows.push((problem.add_variable("", Variable::binary(charge)), -supply));
            supply = 0.0;
        }
        problem.add_row("", Bounds::at_most(supply), collect_terms(outflows));
    }
    let create_demand = choose_item(rng, &[Bounds::exactly, Bounds::at_least]);
    for mut inflow in inflows {
        let shortage = Variable::continuous(Bounds::at_least(0.0), penalty);
        inflow.push((problem.add_variable("", shortage), 1.0));
        problem.add_row(
            "",
            create_demand(flow_unit * draw_integer(rng, 1, 3)),
            collect_terms(inflow),
        );
    }
    problem
}
