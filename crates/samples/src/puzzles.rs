//! Combinatorial problems for the 0/1 engines and for symmetry detection.

use orbitope_base::{Idx, Rng};
use orbitope_model::{Bounds, Col, Problem, Sense, Variable};

use crate::{choose_item, collect_terms, draw_integer};

/// Returns covering, packing, partitioning and cardinality rows over `size` binaries. Each row is
/// repeated under a cyclic shift, and one cost or bound may then break that symmetry.
pub fn generate_set_system(rng: &mut Rng, size: usize) -> Problem {
    let steps: Vec<_> = (1..=size).filter(|&step| size.is_multiple_of(step)).collect();
    let step = choose_item(rng, &steps);
    let mut problem = Problem::default();
    problem.sense = choose_item(rng, &[Sense::Minimize, Sense::Maximize]);
    let max_cost = choose_item(rng, &[1, 1, 3, 30]);
    let costs: Vec<_> = (0..step).map(|_| draw_integer(rng, 1, max_cost)).collect();
    (0..size).for_each(|index| _ = problem.add_variable("", Variable::binary(costs[index % step])));
    let is_pure = rng.bool();
    for _ in 0..rng.usize(1..=2 * step) {
        let length = rng.usize(2..=5).min(size);
        let members = rng.choose_multiple(0..size, length);
        let bounds = match (problem.sense, if is_pure { rng.u8(..2) } else { rng.u8(..7) }) {
            (Sense::Minimize, 0 | 1) | (_, 2) => Bounds::at_least(1.0),
            (_, 0 | 3) => Bounds::at_most(1.0),
            (_, 1) => Bounds::at_most(length as f64 - 1.0),
            (_, 4) => Bounds::exactly(1.0),
            (Sense::Minimize, _) => Bounds::at_least(2.0),
            (Sense::Maximize, _) => Bounds::at_most(2.0),
        };
        for shift in (0..size).step_by(step) {
            let rotated = members.iter().map(|member| (Col::new((member + shift) % size), 1.0));
            problem.add_row("", bounds, collect_terms(rotated));
        }
    }
    maybe_break_symmetry(rng, &mut problem);
    if rng.u8(..5) == 0 {
        add_objective_row(rng, &mut problem);
    }
    problem
}

/// Adds a multiple of the objective as a row, with bounds that may or may not be active.
fn add_objective_row(rng: &mut Rng, problem: &mut Problem) {
    let factor = choose_item(rng, &[1.0, -1.0, 0.5, 3.0]);
    let costs = problem.variables().enumerated().map(|(col, it)| (col, factor * it.cost));
    let row = collect_terms(costs);
    let rhs = (rng.f64() * row.iter().map(|term| term.coefficient).sum::<f64>()).round();
    let bound_choices = [Bounds::at_least(rhs), Bounds::at_most(rhs), Bounds::new(rhs, rhs + 1.0)];
    problem.add_row("", choose_item(rng, &bound_choices), row);
}

/// Returns a bin-packing problem with identical bins, an opening cost and, in some problems, an
/// overflow penalty.
pub fn generate_bin_packing(rng: &mut Rng, item_count: usize, bin_count: usize) -> Problem {
    let mut problem = Problem::default();
    let (copies, capacity, penalty) =
        (draw_integer(rng, 1, 2), draw_integer(rng, 6, 15), draw_integer(rng, 0, 3));
    let sizes: Vec<_> = (0..item_count).map(|_| draw_integer(rng, 2, 7)).collect();
    let mut assignment_terms = vec![Vec::new(); item_count];
    for _ in 0..bin_count {
        let mut load = vec![(problem.add_variable("", Variable::binary(5.0)), -capacity)];
        for (&size, assignment_terms) in sizes.iter().zip(&mut assignment_terms) {
            let col = problem.add_variable("", Variable::integer(Bounds::new(0.0, copies), 0.0));
            load.push((col, size));
            assignment_terms.push((col, 1.0));
        }
        if penalty > 0.0 {
            let excess = Variable::continuous(Bounds::new(0.0, 3.5), penalty);
            load.push((problem.add_variable("", excess), -1.0));
        }
        problem.add_row("", Bounds::at_most(0.0), collect_terms(load));
    }
    let demand = choose_item(rng, &[Bounds::exactly(copies), Bounds::at_least(copies)]);
    assignment_terms.into_iter().for_each(|assignment_terms| {
        _ = problem.add_row("", demand, collect_terms(assignment_terms))
    });
    maybe_break_symmetry(rng, &mut problem);
    problem
}

/// Returns up to four dense knapsack rows with varied weights, which exercise every separator.
pub fn generate_knapsacks(rng: &mut Rng, size: usize) -> Problem {
    let mut problem = Problem::default();
    problem.sense = choose_item(rng, &[Sense::Minimize, Sense::Maximize]);
    let (max_upper_bound, continuous) =
        (choose_item(rng, &[1, 1, 4]), choose_item(rng, &[0, 0, 2]));
    for index in 0..size {
        let (bounds, cost) =
            (Bounds::new(0.0, draw_integer(rng, 1, max_upper_bound)), draw_integer(rng, 1, 30));
        let create_variable =
            if index < continuous { Variable::continuous } else { Variable::integer };
        problem.add_variable("", create_variable(bounds, cost));
    }
    for _ in 0..rng.usize(1..=4) {
        let weights =
            problem.variables().indices().map(|col| (col, draw_integer(rng, -8, 25).max(0.0)));
        let row = collect_terms(weights);
        let total: f64 = row.iter().map(|term| term.coefficient).sum();
        let rhs = (total * (0.2 + 0.5 * rng.f64())).round();
        let is_cover = problem.sense == Sense::Minimize;
        problem.add_row(
            "",
            if is_cover { Bounds::at_least(rhs) } else { Bounds::at_most(rhs) },
            row,
        );
    }
    problem
}

/// With probability 1/2, changes one cost, bound or coefficient, which symmetry detection must take
/// into account.
pub fn maybe_break_symmetry(rng: &mut Rng, problem: &mut Problem) {
    let col = Col::new(rng.usize(..problem.variables().len()));
    let Some(row) = rng.choice(problem.row_bounds().indices()) else { return };
    let (Bounds { lower, upper }, change) =
        (problem.row_bounds()[row], choose_item(rng, &[-1.0, 1.0]));
    match rng.u8(..8) {
        0 => problem.variable_mut(col).cost += change,
        1 => problem.variable_mut(col).bounds.upper += 1.0,
        2 => problem.set_row_bounds(row, Bounds::new(lower + change, upper + change)),
        3 => {
            if let Some(&term) = rng.choice(problem.row_terms(row)) {
                problem.set_coefficient(row, term.col, 2.0 * term.coefficient);
            }
        }
        _ => {}
    }
}
