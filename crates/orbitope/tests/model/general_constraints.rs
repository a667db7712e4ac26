use orbitope::{Bounds, Expr, General, Model, ModelError, Rank, Var, Variable};
use orbitope_base::Rng;
use orbitope_samples::get_seed_range;

use crate::{assert_close, create_parameters, draw_small_integer, solve};

const BREAKPOINTS: [(f64, f64); 3] = [(-1.0, 2.0), (0.0, -1.0), (1.0, 3.0)];

/// A model of two small integers, two binaries, and one variable for each function of them.
fn build_general_constraint_model() -> (Model, Vec<Var>) {
    let mut model = Model::default();
    let [x, y] =
        ["x", "y"].map(|at| model.add_var(at, Variable::integer(Bounds::new(-2.0, 2.0), 0.0)));
    let [a, b] = ["a", "b"].map(|name| model.add_var(name, Variable::binary(0.0)));
    let [max, min, abs, line, and, or] =
        [(); 6].map(|()| model.add_var("", Variable::continuous(Bounds::FREE, 0.0)));
    for general in [
        General::Max(max, vec![x.into(), y.into(), 1.0.into()]),
        General::Min(min, vec![x.into(), y.into()]),
        General::abs(abs, x - y),
        General::Piecewise { x, y: line, points: BREAKPOINTS.to_vec() },
        General::And(and, vec![a, b]),
        General::Or(or, vec![a, b]),
        General::Indicator(a, false, (x + y).at_least(1.0)),
    ] {
        model.add_general("f", general).unwrap();
    }
    model.product(a, b);
    let vars = model.vars().to_vec();
    (model, vars)
}

/// Every solution of [`build_general_constraint_model`].
fn enumerate_feasible_points() -> impl Iterator<Item = [f64; 11]> {
    (0..100).filter_map(|code: i32| {
        let [x, y, a, b] =
            [code % 5 - 2, code / 5 % 5 - 2, code / 25 % 2, code / 50].map(f64::from);
        let line = if x < 0.0 { -1.0 - 3.0 * x } else { -1.0 + 4.0 * x };
        let (max, min, abs) = (x.max(y).max(1.0), x.min(y), (x - y).abs());
        let point = [x, y, a, b, max, min, abs, line, a.min(b), a.max(b), a * b];
        (a == 1.0 || x + y >= 1.0).then_some(point)
    })
}

fn draw_costs(rng: &mut Rng, vars: &[Var]) -> (Expr, impl Fn(&[f64; 11]) -> f64 + use<>) {
    let costs = Vec::from_iter(vars.iter().map(|_| draw_small_integer(rng)));
    let expr = vars.iter().zip(&costs).map(|(&var, &cost)| cost * var).sum();
    (expr, move |point: &[f64; 11]| point.iter().zip(&costs).map(|(at, cost)| at * cost).sum())
}

#[test]
fn general_constraints_agree_with_brute_force() {
    let (mut model, vars) = build_general_constraint_model();
    for seed in get_seed_range(60) {
        let (objective, value) = draw_costs(&mut Rng::with_seed(seed), &vars);
        model.set_objective(objective);
        let min_value = enumerate_feasible_points().map(|point| value(&point)).reduce(f64::min);
        assert_close(solve(&model).objective(), min_value, seed);
    }
}

#[test]
fn ranked_objectives_agree_with_brute_force() {
    let (mut model, vars) = build_general_constraint_model();
    for seed in get_seed_range(30) {
        let rng = &mut Rng::with_seed(seed);
        let ((first, first_at), (second, second_at)) =
            (draw_costs(rng, &vars), draw_costs(rng, &vars));
        let allowance = (seed % 3) as f64;
        let rank = Rank { priority: 1, absolute_tolerance: allowance, ..Rank::default() };
        model.set_ranked_objective(0, second, Rank { weight: -2.0, ..Rank::default() });
        model.set_ranked_objective(1, first, rank);
        let min_value =
            enumerate_feasible_points().map(|point| first_at(&point)).fold(f64::INFINITY, f64::min);
        let allowed =
            enumerate_feasible_points().filter(|point| first_at(point) <= min_value + allowance);
        let max_value = allowed.map(|point| second_at(&point)).reduce(f64::max);
        assert_close(solve(&model).objective(), max_value, seed);
    }
}

#[test]
fn pool_deduplicates_solutions_that_differ_only_in_auxiliary_variables() {
    let (model, _) = build_general_constraint_model();
    let mut parameters = create_parameters(&[]);
    parameters.set("PoolSearchMode", 2.0).unwrap();
    for pool_capacity in [20, 90] {
        parameters.set("PoolSolutions", pool_capacity as f64).unwrap();
        assert_eq!(
            model.solve(&parameters).unwrap().pool_size(),
            enumerate_feasible_points().count().min(pool_capacity)
        );
    }
}

#[test]
fn only_binaries_may_be_multiplied() {
    let (mut model, vars) = build_general_constraint_model();
    let product = model.product(vars[0], vars[2]);
    let error = model.solve(&create_parameters(&[])).unwrap_err();
    assert_eq!(error, ModelError::Nonlinear("x".to_owned()));
    model.remove(&[vars[0]], &[]);
    assert_eq!((model.col(product), model.list_general_constraints().count()), (None, 3));
}
