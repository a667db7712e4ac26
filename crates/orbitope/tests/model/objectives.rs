use orbitope::{Bounds, Model, Rank, Sense, Status, Var, Variable};
use orbitope_base::Rng;
use orbitope_samples::get_seed_range;

use crate::{
    assert_close, create_parameters, draw_comparison, draw_expression, draw_small_integer, solve,
};

fn build_random_lp(rng: &mut Rng) -> (Model, Vec<Var>) {
    let mut model = Model::default();
    let variable = Variable::continuous(Bounds::new(-5.0, 5.0), 0.0);
    let vars = Vec::from_iter((0..4).map(|_| model.add_var("x", variable)));
    (0..3).for_each(|_| _ = model.add_constr("", draw_comparison(rng, &vars)));
    model.set_sense(if rng.bool() { Sense::Minimize } else { Sense::Maximize });
    model.set_objective(draw_expression(rng, &vars));
    (model, vars)
}

#[test]
fn convex_cost_agrees_with_its_epigraph() {
    for seed in get_seed_range(60) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, vars) = build_random_lp(rng);
        let (x, sign, mut epigraph) = (vars[0], model.sense().sign(), model.clone());
        let (left_slope, kink) = (draw_small_integer(rng), draw_small_integer(rng));
        let right_slope = left_slope + sign * draw_small_integer(rng).abs();
        let points = vec![(kink - 1.0, -left_slope), (kink, 0.0), (kink + 1.0, right_slope)];
        model.add_piecewise_cost(x, points).unwrap();
        let y = epigraph.add_var("y", Variable::continuous(Bounds::FREE, 1.0));
        for slope in [left_slope, right_slope] {
            epigraph.add_constr("", (sign * (y - slope * (x - kink))).at_least(0.0));
        }
        let solved = solve(&model);
        assert_close(solved.objective(), solve(&epigraph).objective(), seed);
        assert_eq!(solved.answer.vertex.is_some(), solved.status() == Status::Optimal);
        model.remove(&[x], &[]);
        assert_eq!(**model.vars(), vars[1..]);
    }
}

#[test]
fn reduced_cost_fixing_agrees_with_an_objective_row() {
    for seed in get_seed_range(100) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, vars) = build_random_lp(rng);
        let (first, second) = (model.objective(), draw_expression(rng, &vars));
        model.set_ranked_objective(0, second, Rank::default());
        let [by_row, by_fixing] = [0.0, 1e-7].map(|absolute_tolerance| {
            let rank = Rank { priority: 1, absolute_tolerance, ..Rank::default() };
            model.set_ranked_objective(1, first.clone(), rank);
            solve(&model).objective()
        });
        assert_close(by_fixing, by_row, seed);
    }
}

#[test]
fn cutoff_applies_to_a_linear_program() {
    for seed in get_seed_range(60) {
        let rng = &mut Rng::with_seed(seed);
        let (model, _) = build_random_lp(rng);
        let Some(optimum) = solve(&model).objective() else { continue };
        let (margin, mut parameters) = (draw_small_integer(rng), create_parameters(&[]));
        parameters.set("Cutoff", optimum + model.sense().sign() * margin).unwrap();
        let expected = if margin < 0.0 { Status::Cutoff } else { Status::Optimal };
        let cold = orbitope::solve(model.linear_part(), &parameters).unwrap();
        for answer in [cold, model.solve(&parameters).unwrap().answer] {
            assert_eq!((answer.status, answer.solution.is_none()), (expected, margin < 0.0));
        }
    }
}
