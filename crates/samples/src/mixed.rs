//! Random mixed-integer programs that are small enough for brute force.

use orbitope_base::{Idx, Rng};
use orbitope_model::{
    Bounds, Col, Indicator, Problem, Sense, Sos, SosKind, Term, Variable, VariableKind,
};

use crate::draw_integer;

/// Returns a MIP whose integer variables have about `2^bits` assignments, with `continuous_count`
/// continuous variables. Most rows are satisfied by a planted point, so most problems are feasible.
pub fn generate_mip(rng: &mut Rng, bits: u32, continuous_count: usize) -> Problem {
    let (mut problem, mut point, mut assignment_count) = (Problem::default(), Vec::new(), 1.0);
    problem.sense = if rng.bool() { Sense::Minimize } else { Sense::Maximize };
    problem.objective_constant = draw_integer(rng, -3, 3);
    let (unit, span, only_binary) =
        ([1.0, 1.0, 0.1, 7.0][rng.usize(..4)], [1, 3, 20][rng.usize(..3)], rng.bool());
    let cost =
        |rng: &mut Rng| if rng.u8(..6) == 0 { 0.0 } else { unit * draw_integer(rng, -20, 20) };
    while assignment_count < f64::from(1 << bits) {
        let (lower, range) = if only_binary || rng.bool() {
            (0.0, 1)
        } else {
            (draw_integer(rng, -3, 2), rng.i32(1..=5))
        };
        problem.add_variable(
            "",
            Variable::integer(Bounds::new(lower, lower + f64::from(range)), cost(rng)),
        );
        point.push(lower + draw_integer(rng, 0, range));
        assignment_count *= f64::from(range + 1);
    }
    let integer_count = point.len();
    point.resize(integer_count + continuous_count, 0.0);
    for _ in 0..continuous_count {
        let bounds =
            [Bounds::new(0.0, 9.5), Bounds::at_least(0.0), Bounds::new(-4.0, 4.0), Bounds::FREE]
                [rng.usize(..4)];
        let col = problem.add_variable("", Variable::continuous(bounds, cost(rng)));
        if rng.u8(..3) > 0 {
            let (indicator, capacity) =
                (Col::new(rng.usize(..integer_count)), [2.5, 8.0, 1e4][rng.usize(..3)]);
            let terms =
                [Term { col, coefficient: 1.0 }, Term { col: indicator, coefficient: -capacity }];
            problem.add_row(
                "",
                Bounds::at_most((-capacity * point[indicator.index()]).max(0.0)),
                terms,
            );
        }
    }
    for _ in 0..rng.usize(1..=point.len()) {
        let (density, min_coefficient) =
            (0.15 + 0.7 * rng.f64(), if rng.bool() { 1 } else { -span });
        let cols: Vec<_> = problem.variables().indices().filter(|_| rng.f64() < density).collect();
        let terms: Vec<_> = cols
            .into_iter()
            .map(|col| Term { col, coefficient: unit * draw_integer(rng, min_coefficient, span) })
            .collect();
        let activity =
            terms.iter().map(|term| term.coefficient * point[term.col.index()]).sum::<f64>()
                + if rng.u8(..40) == 0 { unit } else { 0.0 };
        let slack = unit * draw_integer(rng, 0, 2 * span) / 2.0;
        let bounds = match rng.u8(..10) {
            0 => Bounds::exactly(activity),
            1 => Bounds::new(activity - slack, activity + unit),
            2..6 => Bounds::at_most(activity + slack),
            _ => Bounds::at_least(activity - slack),
        };
        problem.add_row("", bounds, terms);
    }
    problem
}

/// Adds indicators, special ordered sets and semi-continuous variables.
pub fn add_special_constraints(rng: &mut Rng, problem: &mut Problem) {
    let mut cols: Vec<_> = problem.variables().indices().collect();
    let binaries: Vec<_> = cols
        .iter()
        .copied()
        .filter(|&col| problem.variables()[col].bounds == Bounds::new(0.0, 1.0))
        .collect();
    for row in problem.row_bounds().indices() {
        if let Some(&trigger) = rng.choice(&binaries).filter(|_| rng.u8(..3) == 0) {
            problem.indicators.push(Indicator { row, trigger, when_one: rng.bool() });
        }
    }
    rng.shuffle(&mut cols);
    if rng.bool() {
        let members = cols.iter().take(4).copied().zip([1.0, 2.0, 3.0, 4.0]).collect();
        problem.sos.push(Sos {
            name: String::new(),
            kind: if rng.bool() { SosKind::One } else { SosKind::Two },
            members,
        });
    }
    if let Some(&col) = cols
        .iter()
        .rfind(|&&col| problem.variables()[col].kind == VariableKind::Continuous)
        .filter(|_| rng.bool())
    {
        let bounds = Bounds::new(1.5, if rng.bool() { 6.0 } else { f64::INFINITY });
        *problem.variable_mut(col) =
            Variable { bounds, kind: VariableKind::SemiContinuous, ..problem.variables()[col] };
    }
}

/// Returns copies of one random block of binaries, with rows that are invariant under cyclic shifts
/// of the copies.
pub fn generate_cyclic_symmetric(rng: &mut Rng) -> Problem {
    let (copies, size) = [(2, 6), (3, 4), (4, 3), (6, 2), (13, 1)][rng.usize(..5)];
    let mut problem = Problem::default();
    let costs: Vec<_> = (0..size).map(|_| draw_integer(rng, -9, 3)).collect();
    (0..copies * size)
        .for_each(|index| _ = problem.add_variable("", Variable::binary(costs[index % size])));
    for _ in 0..rng.usize(2..=4) {
        let pattern: Vec<_> = (0..copies * size)
            .map(|_| if rng.u8(..3) == 0 { draw_integer(rng, -1, 4) } else { 0.0 })
            .collect();
        let limit = (pattern.iter().sum::<f64>() * (0.3 + 0.4 * rng.f64())).round();
        for shift in 0..copies {
            let rotated = pattern.iter().enumerate().map(|(index, &coefficient)| Term {
                col: Col::new((index + shift * size) % pattern.len()),
                coefficient,
            });
            problem.add_row("", Bounds::at_most(limit), rotated);
        }
    }
    problem
}

/// Returns copies of one random block of integers, with full permutation symmetry: each copy has
/// the same local rows, and the other rows sum over all copies.
pub fn generate_fully_symmetric(rng: &mut Rng) -> Problem {
    let shapes: [(usize, &[i32]); 5] =
        [(3, &[1, 1, 1, 1]), (4, &[1, 1, 1]), (3, &[2, 1, 2]), (4, &[3, 1]), (2, &[2, 3, 1, 2])];
    let (copies, ranges) = shapes[rng.usize(..shapes.len())];
    let mut problem = Problem::default();
    let mut matrix = Vec::new();
    for &range in ranges {
        let lower = draw_integer(rng, -1, 0);
        let variable = Variable::integer(
            Bounds::new(lower, lower + f64::from(range)),
            draw_integer(rng, -9, -1),
        );
        let mut row: Vec<_> = (0..copies).map(|_| problem.add_variable("", variable)).collect();
        rng.shuffle(&mut row);
        let max_sum = copies as f64 * lower + draw_integer(rng, 1, copies as i32 * range - 1);
        let total = row.iter().map(|&col| Term { col, coefficient: 1.0 });
        problem.add_row("", Bounds::new(max_sum - draw_integer(rng, 0, 4), max_sum), total);
        matrix.push(row);
    }
    for _ in 0..rng.usize(1..=2) {
        let weights: Vec<_> = ranges.iter().map(|_| draw_integer(rng, 2, 9)).collect();
        let capacity = Bounds::at_most(draw_integer(rng, -3, 14));
        for copy in 0..copies {
            let load = matrix.iter().zip(&weights);
            let load = load.map(|(row, &coefficient)| Term { col: row[copy], coefficient });
            problem.add_row("", capacity, load);
        }
    }
    problem
}
