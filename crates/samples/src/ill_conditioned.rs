//! Ill-conditioned problems, on which roundoff error can cause a wrong result.

use orbitope_base::Rng;
use orbitope_model::{Bounds, Problem, Sense, Variable, VariableKind};

use crate::{choose_item, collect_terms, draw_integer, linear};

fn draw_power_of_ten(rng: &mut Rng, min_exponent: i32, max_exponent: i32) -> f64 {
    10f64.powi(rng.i32(min_exponent..=max_exponent))
}

/// Returns a fixed-charge network flow problem, with a big M of up to 10⁹ on uncapacitated arcs.
pub fn generate_fixed_charge_network(rng: &mut Rng, node_count: usize) -> Problem {
    let (mut problem, big_m) = (Problem::default(), draw_power_of_ten(rng, 1, 9));
    let mut balances = vec![Vec::new(); node_count];
    let make_flow =
        choose_item(rng, &[Variable::continuous, Variable::continuous, Variable::integer]);
    for arc in 0..2 * node_count {
        let to = 1 + arc % (node_count - 1);
        let from = if arc < node_count {
            rng.usize(..to)
        } else {
            (to + rng.usize(1..node_count)) % node_count
        };
        let flow =
            problem.add_variable("", make_flow(Bounds::at_least(0.0), draw_integer(rng, 0, 5)));
        let is_open = problem.add_variable("", Variable::binary(draw_integer(rng, 1, 40)));
        let capacity = if rng.u8(..4) == 0 { draw_integer(rng, 3, 20) } else { big_m };
        problem.add_row(
            "",
            Bounds::at_most(0.0),
            collect_terms([(flow, 1.0), (is_open, -capacity)]),
        );
        balances[to].push((flow, 1.0));
        balances[from].push((flow, -1.0));
    }
    let demand = choose_item(rng, &[Bounds::exactly, Bounds::at_least]);
    for balance in balances.into_iter().skip(1) {
        problem.add_row("", demand(draw_integer(rng, 0, 9)), collect_terms(balance));
    }
    problem
}

/// Returns a single-machine scheduling problem with big-M disjunctions.
pub fn generate_big_m_schedule(rng: &mut Rng, job_count: usize) -> Problem {
    let (mut problem, big_m) = (Problem::default(), draw_power_of_ten(rng, 2, 9));
    let make_start = choose_item(rng, &[Variable::continuous, Variable::integer]);
    let mut earlier = Vec::new();
    for _ in 0..job_count {
        let window = Bounds::new(
            draw_integer(rng, 0, 6),
            choose_item(rng, &[f64::INFINITY, big_m / 2.0, 12.0]),
        );
        let start = problem.add_variable("", make_start(window, draw_integer(rng, 0, 5)));
        let length = draw_integer(rng, 1, 7);
        for &(other, other_length) in &earlier {
            let is_first = problem.add_variable("", Variable::binary(0.0));
            let precedence_terms = collect_terms([(start, 1.0), (other, -1.0), (is_first, big_m)]);
            problem.add_row("", Bounds::at_most(big_m - length), precedence_terms.clone());
            problem.add_row("", Bounds::at_least(other_length), precedence_terms);
        }
        earlier.push((start, length));
    }
    problem
}

/// Returns an LP of [`linear`] with some or all variables integer, many of them unbounded.
pub fn generate_unbounded_integers(
    rng: &mut Rng,
    row_count: usize,
    column_count: usize,
) -> Problem {
    let (mut problem, integer_fraction) =
        (linear::generate_lp(row_count, column_count, rng), choose_item(rng, &[0.4, 0.8, 1.0]));
    for col in problem.variables().indices() {
        let variable = problem.variable_mut(col);
        if rng.f64() < integer_fraction {
            variable.kind = VariableKind::Integer;
        }
    }
    // The planted point is integral and often optimal. Shifting row bounds moves the optimum away
    // from it.
    for row in problem.row_bounds().indices() {
        let (Bounds { lower, upper }, shift) =
            (problem.row_bounds()[row], draw_integer(rng, -2, 2));
        if rng.u8(..3) == 0 {
            problem.set_row_bounds(row, Bounds::new(lower + shift, upper + shift));
        }
    }
    problem
}

/// Returns a problem with coefficients from 10⁻³ to 10⁶, in a pattern that scaling cannot
/// equilibrate.
pub fn generate_wide_ranges(rng: &mut Rng, size: usize) -> Problem {
    let (mut problem, mut point) = (Problem::default(), Vec::new());
    let (integer_fraction, max_exponent) = (choose_item(rng, &[0.0, 0.5, 1.0]), rng.i32(1..=5));
    let number = |rng: &mut Rng| {
        draw_integer(rng, -9, 9) * draw_power_of_ten(rng, -max_exponent.min(3), max_exponent)
    };
    for _ in 0..size {
        let create_variable =
            if rng.f64() < integer_fraction { Variable::integer } else { Variable::continuous };
        let (upper, value) =
            (choose_item(rng, &[1.0, 10.0, 1e4, f64::INFINITY]), draw_integer(rng, 0, 3));
        let col = problem.add_variable("", create_variable(Bounds::new(0.0, upper), number(rng)));
        point.push((col, value.min(upper)));
    }
    for _ in 0..rng.usize(1..=size) {
        let length = rng.usize(2..=4);
        let members = rng.choose_multiple(&point, length);
        let row = collect_terms(members.iter().map(|(col, _)| (*col, number(rng))));
        let activity: f64 =
            row.iter().zip(members).map(|(term, planted)| term.coefficient * planted.1).sum();
        // Round to a multiple of 0.001, to remove the roundoff error of the sum.
        let (rhs, slack) = ((activity * 1e3).round() / 1e3, number(rng).max(0.0));
        let bound_choices = [Bounds::at_most(rhs + slack), Bounds::at_least(rhs - slack)];
        problem.add_row(
            "",
            if rng.u8(..6) == 0 { Bounds::exactly(rhs) } else { choose_item(rng, &bound_choices) },
            row,
        );
    }
    problem
}

/// Returns an integer program with right-hand sides of up to 10¹³, where a difference of 1
/// determines feasibility. Either the coefficients or the solution values are large.
pub fn generate_large_rhs(rng: &mut Rng, size: usize) -> Problem {
    let (mut problem, mut point) = (Problem::default(), Vec::new());
    problem.sense = choose_item(rng, &[Sense::Minimize, Sense::Maximize]);
    let (scale, has_large_values) = (draw_power_of_ten(rng, 5, 11), rng.bool());
    let draw_large = |rng: &mut Rng| {
        if rng.bool() {
            (rng.f64() * 9.0 * scale).round()
        } else {
            scale * draw_integer(rng, 1, 9) + draw_integer(rng, -3, 3)
        }
    };
    for _ in 0..size {
        let (value, upper) = match has_large_values {
            true => (draw_large(rng), choose_item(rng, &[10.0 * scale, f64::INFINITY])),
            false => (draw_integer(rng, 0, 1), draw_integer(rng, 1, 2)),
        };
        let variable = Variable::integer(Bounds::new(0.0, upper), draw_integer(rng, 0, 20));
        point.push((problem.add_variable("", variable), value));
    }
    for _ in 0..rng.usize(1..=3) {
        let mut weight =
            || if has_large_values { draw_integer(rng, -2, 7) } else { draw_large(rng) };
        let row = collect_terms(point.iter().map(|&(col, _)| (col, weight())));
        let activity: f64 =
            row.iter().zip(&point).map(|(term, planted)| term.coefficient * planted.1).sum();
        let rhs = activity + draw_integer(rng, -1, 1);
        let bound_choices = [Bounds::exactly(rhs), Bounds::at_most(rhs), Bounds::at_least(rhs)];
        problem.add_row("", choose_item(rng, &bound_choices), row);
    }
    problem
}
