//! The editable model, against cold solves and brute force on small seeded models.

mod engines;
mod general_constraints;
mod iis;
mod limits;
mod objectives;
mod tolerances;
mod warm;

use orbitope::{
    Bounds, Comparison, Expr, Interrupt, Job, Model, Parameters, Sense, Solved, Var, Variable,
};
use orbitope_base::Rng;

/// Creates parameters for one thread, unless `settings` has `Threads`.
fn create_parameters(settings: &[(&str, f64)]) -> Parameters {
    let mut parameters = Parameters::default();
    [("Threads", 1.0)]
        .iter()
        .chain(settings)
        .for_each(|&(name, value)| parameters.set(name, value).unwrap());
    parameters
}

fn create_job_with(settings: &[(&str, f64)]) -> Job {
    Job::start(create_parameters(settings), Interrupt::default())
}

fn solve_with(model: &Model, settings: &[(&str, f64)]) -> Solved {
    model.solve(&create_parameters(settings)).unwrap()
}

/// A knapsack of three rows whose profits follow its weights, so that it needs a search tree.
fn build_knapsack(item_count: usize) -> Model {
    let (mut model, mut rng) = (Model::default(), Rng::with_seed(1));
    let mut loads = [(); 3].map(|()| Expr::default());
    for _ in 0..item_count {
        let weights = [(); 3].map(|()| f64::from(rng.u32(100..1000)));
        let profit = weights.iter().sum::<f64>() + f64::from(rng.u32(..150));
        let var = model.add_var("", Variable::binary(profit));
        loads.iter_mut().zip(weights).for_each(|(load, weight)| *load += weight * var);
    }
    for load in loads {
        model.add_constr("", load.at_most(250.0 * item_count as f64));
    }
    model.set_sense(Sense::Maximize);
    model
}

fn solve(model: &Model) -> Solved {
    solve_with(model, &[])
}

fn create_job() -> Job {
    create_job_with(&[])
}

fn draw_small_integer(rng: &mut Rng) -> f64 {
    f64::from(rng.i32(-4..=4))
}

fn choose_item<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn draw_expression(rng: &mut Rng, vars: &[Var]) -> Expr {
    (0..rng.usize(1..5)).map(|_| draw_small_integer(rng) * choose_item(rng, vars)).sum()
}

/// Bounds that mostly allow zero, so that many models are feasible.
fn draw_bounds(rng: &mut Rng) -> Bounds {
    let (lower, upper) = (draw_small_integer(rng) - 3.0, draw_small_integer(rng) + 3.0);
    match rng.u8(..8) {
        0 => Bounds::exactly(draw_small_integer(rng)),
        1 | 2 => Bounds::at_least(lower),
        3 | 4 => Bounds::at_most(upper),
        _ => Bounds::new(lower.min(upper), upper),
    }
}

fn draw_comparison(rng: &mut Rng, vars: &[Var]) -> Comparison {
    draw_expression(rng, vars).within(draw_bounds(rng))
}

fn assert_close(found: Option<f64>, expected: Option<f64>, seed: u64) {
    let is_close = match (found, expected) {
        (Some(found), Some(expected)) => (found - expected).abs() <= 1e-6 * (1.0 + expected.abs()),
        _ => found == expected,
    };
    assert!(is_close, "seed {seed}: found {found:?}, expected {expected:?}");
}
