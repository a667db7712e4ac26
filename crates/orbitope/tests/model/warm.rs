use orbitope::{Bounds, Model, ModelError, Sense, Status, Variable, VariableKind};
use orbitope_base::Rng;
use orbitope_samples::get_seed_range;

use crate::{
    assert_close, choose_item, create_job, create_parameters, draw_bounds, draw_comparison,
    draw_expression, draw_small_integer, solve,
};

fn apply_random_edit(rng: &mut Rng, model: &mut Model) {
    let var = choose_item(rng, model.vars());
    let constr = choose_item(rng, model.constrs());
    match rng.u8(..10) {
        0 => model.set_var_bounds(var, draw_bounds(rng)),
        1 => model.set_constr_bounds(constr, draw_bounds(rng)),
        2 => model.set_cost(var, draw_small_integer(rng)),
        3 => model.set_coefficient(constr, var, draw_small_integer(rng)),
        4 => _ = model.add_constr("", draw_comparison(rng, model.vars())),
        5 => {
            let column = [
                (constr, draw_small_integer(rng)),
                (choose_item(rng, model.constrs()), draw_small_integer(rng)),
            ];
            model.add_column(
                "",
                Variable::continuous(draw_bounds(rng), draw_small_integer(rng)),
                &column,
            );
        }
        6 if model.vars().len() > 1 => model.remove(&[var], &[]),
        7 if model.constrs().len() > 1 => model.remove(&[], &[constr]),
        8 => model.set_sense(choose_item(rng, &[Sense::Minimize, Sense::Maximize])),
        _ => model.set_objective(draw_expression(rng, model.vars()) + draw_small_integer(rng)),
    }
}

fn build_random_model(rng: &mut Rng) -> Model {
    let mut model = Model::default();
    for _ in 0..6 {
        model.add_var("", Variable::continuous(Bounds::new(-5.0, 5.0), draw_small_integer(rng)));
    }
    for _ in 0..4 {
        model.add_constr("", draw_comparison(rng, model.vars()));
    }
    model
}

#[test]
fn a_warm_solve_after_random_edits_agrees_with_a_cold_one() {
    let mut statuses = Vec::new();
    for seed in get_seed_range(300) {
        let rng = &mut Rng::with_seed(seed);
        let mut model = build_random_model(rng);
        for _ in 0..20 {
            let warm = solve(&model);
            let cold = orbitope::solve(model.linear_part(), &create_parameters(&[])).unwrap();
            assert_eq!(warm.status(), cold.status, "seed {seed}");
            assert_close(warm.objective(), cold.solution.map(|best| best.objective), seed);
            statuses.push(cold.status);
            (0..rng.u8(1..4)).for_each(|_| apply_random_edit(rng, &mut model));
        }
    }
    for status in [Status::Optimal, Status::Infeasible, Status::Unbounded] {
        assert!(statuses.iter().filter(|&&met| met == status).count() > 100, "{status:?}");
    }
}

#[test]
fn the_previous_solution_does_not_change_the_optimum() {
    for seed in get_seed_range(60) {
        let rng = &mut Rng::with_seed(seed);
        let mut model = build_random_model(rng);
        model
            .vars()
            .to_vec()
            .into_iter()
            .for_each(|var| model.set_kind(var, VariableKind::Integer));
        for _ in 0..5 {
            let cold = orbitope::solve(model.linear_part(), &create_parameters(&[])).unwrap();
            assert_close(solve(&model).objective(), cold.solution.map(|best| best.objective), seed);
            model.add_constr("", draw_comparison(rng, model.vars()));
        }
    }
}

#[test]
fn a_basis_carries_over_to_another_model() {
    for seed in get_seed_range(50) {
        let model = build_random_model(&mut Rng::with_seed(seed));
        let mut copy = model.clone();
        let solved = solve(&model);
        if solved.status() == Status::Optimal {
            for &var in model.vars().iter() {
                copy.set_var_status(var, solved.var_status(var).unwrap());
            }
            for &constr in model.constrs().iter() {
                copy.set_constr_status(constr, solved.constr_status(constr).unwrap());
            }
            assert_eq!(solve(&copy).answer.iterations, 0, "seed {seed}");
        }
    }
}

#[test]
fn handles_and_results_stay_valid_after_removals() {
    let mut model = Model::default();
    let amount = Variable::continuous(Bounds::at_least(1.0), 1.0);
    let [x, y] = ["x", "y"].map(|name| model.add_var(name, amount));
    let first = model.add_constr("first", x.at_least(2.0));
    let second = model.add_constr("second", (x + y + y).at_least(8.0));
    let before = solve(&model);
    model.remove(&[x], &[first]);
    model.set_var_name(y, "renamed");
    assert_eq!((model.var_name(y), model.constr_name(second)), ("renamed", "second"));
    assert_eq!(Vec::from_iter(model.terms(second)), [(y, 2.0)]);
    assert_eq!((before.value(y), solve(&model).value(y)), (Some(3.0), Some(4.0)));
    let ranges = model.sensitivity(&create_job()).unwrap().unwrap();
    assert_eq!(ranges.row_bounds[model.row(second).unwrap()], Bounds::at_least(2.0));
}

#[test]
fn a_nan_is_rejected_until_its_row_is_removed() {
    let mut model = Model::default();
    let x = model.add_var("x", Variable::continuous(Bounds::new(1.0, 2.0), 1.0));
    (0..2).for_each(|_| _ = solve(&model));
    let broken = model.add_constr("broken", (f64::NAN * x).at_most(1.0));
    let error = model.solve(&create_parameters(&[])).unwrap_err();
    assert!(
        matches!(&error, ModelError::Invalid(message) if message.contains("broken")),
        "{error}"
    );
    model.remove(&[], &[broken]);
    assert_eq!(solve(&model).objective(), Some(1.0));
}
