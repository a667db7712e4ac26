//! Random linear programs. Their data are small integers, so ties and degeneracy are frequent.

use orbitope_base::{Idx, Rng};
use orbitope_model::{Bounds, Col, Problem, Row, Sense, Term, Variable};

/// Returns an integer from -4 to 4.
pub fn draw_small_integer(rng: &mut Rng) -> f64 {
    rng.i32(-4..=4).into()
}

/// Returns bounds of a random kind that contain `value`, and are often tight at it.
pub fn draw_bounds_around(value: f64, rng: &mut Rng) -> Bounds {
    let (lower, upper) =
        (value - draw_small_integer(rng).max(0.0), value + draw_small_integer(rng).max(0.0));
    match rng.u32(0..10) {
        0 => Bounds::FREE,
        1 | 2 => Bounds::exactly(value),
        3..=5 => Bounds::at_least(lower),
        6 | 7 => Bounds::at_most(upper),
        _ => Bounds::new(lower, upper),
    }
}

/// Returns a dual value whose sign is feasible for `bounds`.
fn draw_dual(bounds: Bounds, rng: &mut Rng) -> f64 {
    let dual = draw_small_integer(rng);
    let active_bound = if dual > 0.0 { bounds.lower } else { bounds.upper };
    if active_bound.is_finite() && rng.bool() { dual } else { 0.0 }
}

/// Returns a sparse matrix in which some rows and columns are multiples of others.
fn generate_matrix(row_count: usize, column_count: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    let density = (1.5 + 4.0 * rng.f64()) / column_count.min(row_count).max(1) as f64;
    let mut entry = |_| if rng.f64() < density { draw_small_integer(rng) } else { 0.0 };
    let mut rows: Vec<Vec<_>> =
        (0..row_count).map(|_| (0..column_count).map(&mut entry).collect()).collect();
    for _ in 0..rng.usize(0..=row_count.min(column_count).min(2)) {
        let (from, to, ratio) =
            (rng.usize(..row_count), rng.usize(..row_count), draw_small_integer(rng));
        rows[to] = rows[from].iter().map(|value| ratio * value).collect();
        let (from, to, ratio) =
            (rng.usize(..column_count), rng.usize(..column_count), draw_small_integer(rng));
        rows.iter_mut().for_each(|row| row[to] = ratio * row[from]);
    }
    rows
}

/// Returns an LP that is primal feasible by construction with probability 3/4, and dual feasible
/// with probability 2/3.
pub fn generate_lp(row_count: usize, column_count: usize, rng: &mut Rng) -> Problem {
    let (is_feasible, is_bounded) = (rng.u32(0..4) > 0, rng.u32(0..3) > 0);
    let mut problem = Problem::default();
    problem.sense = if rng.bool() { Sense::Minimize } else { Sense::Maximize };
    problem.objective_constant = draw_small_integer(rng);
    let point: Vec<_> = (0..column_count).map(|_| draw_small_integer(rng).max(0.0)).collect();
    for &value in &point {
        let bounds = draw_bounds_around(value, rng);
        let cost = if is_bounded { draw_dual(bounds, rng) } else { draw_small_integer(rng) };
        problem.add_variable("", Variable::continuous(bounds, problem.sense.sign() * cost));
    }
    for row in generate_matrix(row_count, column_count, rng) {
        let activity: f64 = row.iter().zip(&point).map(|(entry, value)| entry * value).sum();
        let bounds = draw_bounds_around(
            activity + if is_feasible { 0.0 } else { draw_small_integer(rng) },
            rng,
        );
        let terms = row
            .iter()
            .enumerate()
            .map(|(col, &coefficient)| Term { col: Col::new(col), coefficient });
        let dual = problem.sense.sign() * draw_dual(bounds, rng);
        terms
            .clone()
            .for_each(|term| problem.variable_mut(term.col).cost += dual * term.coefficient);
        problem.add_row("", bounds, terms);
    }
    problem
}

/// Scales the rows and continuous columns of `problem` by powers of ten, from `10^-digits` to
/// `10^digits`.
pub fn rescale_problem(problem: &Problem, digits: i32, rng: &mut Rng) -> Problem {
    let mut unit = || 10f64.powi(rng.i32(-digits..=digits));
    let scale_bounds =
        |bounds: Bounds, factor: f64| Bounds::new(bounds.lower * factor, bounds.upper * factor);
    let mut scaled = problem.clone();
    let units: Vec<_> = problem
        .variables()
        .iter()
        .map(|variable| if variable.kind.is_integer() { 1.0 } else { unit() })
        .collect();
    for (col, variable) in problem.variables().enumerated() {
        let unit = units[col.index()];
        *scaled.variable_mut(col) = Variable {
            bounds: scale_bounds(variable.bounds, unit),
            cost: variable.cost / unit,
            ..*variable
        };
    }
    for row in problem.row_bounds().indices() {
        let factor = unit();
        scaled.set_row_bounds(row, scale_bounds(problem.row_bounds()[row], factor));
        for term in problem.row_terms(row) {
            scaled.set_coefficient(
                row,
                term.col,
                term.coefficient * factor / units[term.col.index()],
            );
        }
    }
    scaled
}

/// Returns up to three distinct indices below `count`, each with a random coefficient.
pub fn draw_entries<I: Idx>(count: usize, rng: &mut Rng) -> Vec<(I, f64)> {
    let chosen = rng.choose_multiple(0..count, count.min(3));
    chosen.into_iter().map(|index| (I::new(index), draw_small_integer(rng))).collect()
}

/// Returns a random column, or `None` if `problem` has none.
pub fn choose_column(problem: &Problem, rng: &mut Rng) -> Option<Col> {
    rng.choice(problem.variables().indices())
}

/// Returns a random row, or `None` if `problem` has none.
pub fn choose_row(problem: &Problem, rng: &mut Rng) -> Option<Row> {
    rng.choice(problem.row_bounds().indices())
}
