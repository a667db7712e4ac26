//! `FeasibilityTol` on each path that solves a model.

use orbitope::{Bounds, Model, ModelError, Var, Variable};

use crate::{create_job, create_job_with, solve, solve_with};

const TIGHT_TOLERANCE: [(&str, f64); 1] = [("FeasibilityTol", 1e-9)];

/// With both variables at 1, which the objective prefers, the row is violated by 5e-8.
fn build_nearly_redundant_row(variable: Variable) -> (Model, [Var; 2]) {
    let mut model = Model::default();
    let [x, y] = ["x", "y"].map(|name| model.add_var(name, variable));
    model.add_constr("", (0.5 * x + 0.500_000_05 * y).at_most(1.0));
    (model, [x, y])
}

#[test]
fn cold_and_warm_solves_meet_the_tolerance() {
    for variable in [Variable::continuous(Bounds::new(0.0, 1.0), -1.0), Variable::binary(-1.0)] {
        for is_warm in [false, true] {
            let (model, [x, y]) = build_nearly_redundant_row(variable);
            if is_warm {
                solve(&model);
            }
            let activity =
                solve_with(&model, &TIGHT_TOLERANCE).evaluate(&(0.5 * x + 0.500_000_05 * y));
            assert!(activity.unwrap() <= 1.0 + 1e-9, "{variable:?}, is_warm = {is_warm}");
        }
    }
}

#[test]
fn completion_and_iis_use_the_tolerance() {
    let (model, vars) = build_nearly_redundant_row(Variable::integer(Bounds::exactly(1.0), -1.0));
    let (assignment, tight_job) =
        (vars.map(|var| (model.col(var).unwrap(), 1.0)), create_job_with(&TIGHT_TOLERANCE));
    assert!(model.complete_solution(&assignment.to_vec(), &create_job()).unwrap().is_some());
    assert_eq!(model.complete_solution(&assignment.to_vec(), &tight_job), Ok(None));
    assert_eq!(model.conflict(&create_job()), Err(ModelError::Feasible));
    assert_eq!(model.conflict(&tight_job).unwrap().members.len(), 3);
}
