//! The parameter `Engine`.

use orbitope::{Bounds, Engine, Model, ModelError, Sense, SolveError, Status, Variable, check};

use crate::{create_parameters, solve_with};

/// The maximum independent set of a cycle of 15 vertices has 7.
fn build_independent_set() -> Model {
    let mut model = Model::default();
    let vars = [(); 15].map(|()| model.add_var("", Variable::binary(1.0)));
    for index in 0..15 {
        model.add_constr("", (vars[index] + vars[(index + 1) % 15]).at_most(1.0));
    }
    model.set_sense(Sense::Maximize);
    model
}

#[test]
fn each_exact_engine_proves_the_optimum() {
    for (value, expected) in
        [(0.0, Engine::BranchAndCut), (1.0, Engine::BitSearch), (2.0, Engine::ClauseLearning)]
    {
        let answer = solve_with(&build_independent_set(), &[("Engine", value)]).answer;
        assert_eq!((answer.status, answer.bound, answer.engine), (Status::Optimal, 7.0, expected));
    }
}

#[test]
fn each_heuristic_finds_a_solution_and_no_proof() {
    for (value, expected) in [(3.0, Engine::FeasibilityJump), (4.0, Engine::NeighborhoodSearch)] {
        let model = build_independent_set();
        let answer = solve_with(&model, &[("Engine", value)]).answer;
        assert_eq!((answer.status, answer.engine), (Status::Incomplete, expected));
        assert!(check(model.linear_part(), &answer.solution.unwrap().values).violations.is_empty());
        assert!(answer.bound >= 7.0);
    }
}

#[test]
fn an_engine_that_rejects_the_model_or_request_is_named_in_the_error() {
    let mut model = build_independent_set();
    let [x, y] = [(); 2].map(|()| model.add_var("", Variable::continuous(Bounds::FREE, 1.0)));
    model.add_constr("", (0.3 * x + 0.7 * y + *model.vars().first().unwrap()).at_most(2.5));
    for (value, pool_search_mode, expected) in [
        (1.0, 0.0, Engine::BitSearch),
        (2.0, 0.0, Engine::ClauseLearning),
        (3.0, 2.0, Engine::FeasibilityJump),
        (4.0, 2.0, Engine::NeighborhoodSearch),
    ] {
        let parameters =
            create_parameters(&[("Engine", value), ("PoolSearchMode", pool_search_mode)]);
        let error = model.solve(&parameters).unwrap_err();
        assert!(
            matches!(error, ModelError::Solve(SolveError::UnsupportedEngine { .. })),
            "{error}"
        );
        assert!(error.to_string().contains(expected.name()), "{error}");
    }
}
