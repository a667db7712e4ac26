//! Random transformations of a problem into an equivalent one.

use orbitope::{Bounds, Col, Problem, Sense, Variable};
use orbitope_base::Rng;
use orbitope_samples::{choose_item, linear::rescale_problem};

use crate::shuffle::shuffle_problem;

/// Complements some variables, negates some rows, changes units and shuffles everything.
/// Units change by up to `digits` powers of ten.
pub fn transform_problem(mut problem: Problem, digits: i32, rng: &mut Rng) -> Problem {
    let complement_probability = choose_item(rng, &[0.0, 0.3, 1.0]);
    for col in problem.variables().indices() {
        if rng.f64() < complement_probability {
            complement_variable(&mut problem, col);
        }
    }
    for row in problem.row_bounds().indices().filter(|_| rng.bool()) {
        problem.set_row_bounds(row, reflect_bounds(problem.row_bounds()[row], 0.0));
        for term in problem.row_terms(row).to_vec() {
            problem.set_coefficient(row, term.col, -term.coefficient);
        }
    }
    let digits = choose_item(rng, &[0, digits]);
    let (sense, mut problem) = (problem.sense, rescale_problem(&problem, digits, rng));
    problem.sense = choose_item(rng, &[Sense::Minimize, Sense::Maximize]);
    let factor =
        sense.sign() * problem.sense.sign() * 10f64.powi(rng.i32(-2 * digits..=2 * digits));
    problem.variables().indices().for_each(|col| problem.variable_mut(col).cost *= factor);
    problem.objective_constant *= factor;
    round_to_decimals(&mut problem);
    shuffle_problem(&problem, Some(rng.u64(..)))
}

/// Replaces a variable by its distance below an integer: a binary `x` becomes `1 - x`.
fn complement_variable(problem: &mut Problem, col: Col) {
    let Variable { bounds, cost, kind } = problem.variables()[col];
    let in_set = problem.sos.iter().flat_map(|set| &set.members).any(|member| member.0 == col);
    let is_trigger = problem.indicators.iter().any(|indicator| indicator.trigger == col);
    let may_shift = !in_set && !kind.is_semi() && bounds.upper.abs() <= 100.0;
    if is_trigger && !may_shift {
        return;
    }
    let origin = if may_shift { bounds.upper.round() } else { 0.0 };
    *problem.variable_mut(col) =
        Variable { bounds: reflect_bounds(bounds, origin), cost: -cost, kind };
    problem.objective_constant += cost * origin;
    for row in problem.row_bounds().indices() {
        if let Some(&term) = problem.row_terms(row).iter().find(|term| term.col == col) {
            let Bounds { lower, upper } = problem.row_bounds()[row];
            let shift = |row_bound| subtract_rounded(row_bound, term.coefficient * origin);
            problem.set_row_bounds(row, Bounds::new(shift(lower), shift(upper)));
            problem.set_coefficient(row, col, -term.coefficient);
        }
    }
    problem
        .indicators
        .iter_mut()
        .for_each(|indicator| indicator.when_one ^= indicator.trigger == col);
}

fn reflect_bounds(bounds: Bounds, origin: f64) -> Bounds {
    Bounds::new(origin - bounds.upper, origin - bounds.lower)
}

/// The samples' numbers have few decimals, so any further ones are rounding errors.
fn subtract_rounded(first: f64, second: f64) -> f64 {
    let difference = first - second;
    if difference.abs() < 1e9 { (difference * 1e5).round() / 1e5 } else { difference }
}

/// Removes rounding errors from every number, so that 3 × 0.1 is 0.3 to the oracle too.
fn round_to_decimals(problem: &mut Problem) {
    let round = |number: f64| match number {
        _ if number.abs() < 1e-13 => 0.0,
        _ if number as i32 as f64 == number => number,
        _ => format!("{number:.13e}").parse().expect("a number reads back"),
    };
    let round_both = |bounds: Bounds| Bounds::new(round(bounds.lower), round(bounds.upper));
    for col in problem.variables().indices() {
        let variable = problem.variable_mut(col);
        (variable.bounds, variable.cost) = (round_both(variable.bounds), round(variable.cost));
    }
    for row in problem.row_bounds().indices() {
        problem.set_row_bounds(row, round_both(problem.row_bounds()[row]));
        for term in problem.row_terms(row).to_vec() {
            problem.set_coefficient(row, term.col, round(term.coefficient));
        }
    }
    problem.objective_constant = round(problem.objective_constant);
}
