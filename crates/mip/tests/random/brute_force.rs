//! The reference solver: enumerates all integer assignments, and solves an LP for each.

use orbitope_base::{IndexVec, Stop};
use orbitope_check::check;
use orbitope_model::{Bounds, Col, Problem, SosKind, Status, VariableKind};

/// An objective value, as one to minimise, with its solution. An unbounded one has no values.
pub type ScoredSolution = (f64, IndexVec<Col, f64>);

/// Returns the best solution for each feasible integer assignment, best first.
pub fn enumerate_solutions(problem: &Problem) -> Vec<ScoredSolution> {
    let variables = problem.variables();
    let integers: Vec<_> =
        variables.indices().filter(|&col| variables[col].kind.is_integer()).collect();
    let mut point: IndexVec<Col, f64> =
        variables.iter().map(|variable| variable.bounds.lower).collect();
    let mut found = Vec::new();
    loop {
        if integers.len() == variables.len() {
            let report = check(problem, &point);
            found.extend(
                report
                    .violations
                    .is_empty()
                    .then(|| (problem.sense.sign() * report.objective, point.clone())),
            );
        } else {
            found.extend(
                enumerate_lp_cases(problem, &point)
                    .iter()
                    .filter_map(solve_lp)
                    .min_by(|a, b| a.0.total_cmp(&b.0)),
            );
        }
        let Some(next) = integers.iter().position(|&col| point[col] < variables[col].bounds.upper)
        else {
            break;
        };
        point[integers[next]] += 1.0;
        integers[..next].iter().for_each(|&col| point[col] = variables[col].bounds.lower);
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

/// Linear programs whose solutions together are those with the integers of `point`.
fn enumerate_lp_cases(problem: &Problem, point: &IndexVec<Col, f64>) -> Vec<Problem> {
    let mut fixed = problem.clone();
    for (col, _) in
        problem.variables().enumerated().filter(|(_, variable)| variable.kind.is_integer())
    {
        fixed.variable_mut(col).bounds = Bounds::exactly(point[col]);
    }
    for indicator in problem
        .indicators
        .iter()
        .filter(|indicator| (point[indicator.trigger] == 1.0) != indicator.when_one)
    {
        fixed.set_row_bounds(indicator.row, Bounds::FREE);
    }
    let mut cases = vec![fixed];
    for (col, _) in problem
        .variables()
        .enumerated()
        .filter(|(_, variable)| variable.kind == VariableKind::SemiContinuous)
    {
        cases.extend_from_within(..);
        let half = cases.len() / 2;
        cases[half..]
            .iter_mut()
            .for_each(|case| case.variable_mut(col).bounds = Bounds::exactly(0.0));
    }
    for set in &problem.sos {
        let windows = set.members.windows(set.members.len().min(if set.kind == SosKind::One {
            1
        } else {
            2
        }));
        let restricted = |mut case: Problem, window: &[(Col, f64)]| {
            for &(col, _) in set.members.iter().filter(|member| !window.contains(member)) {
                let bounds = &mut case.variable_mut(col).bounds;
                *bounds = Bounds::new(bounds.lower.max(0.0), bounds.upper.min(0.0));
            }
            case
        };
        cases = cases
            .iter()
            .flat_map(|case| windows.clone().map(|window| restricted(case.clone(), window)))
            .collect();
    }
    cases
}

fn solve_lp(problem: &Problem) -> Option<ScoredSolution> {
    let settings = orbitope_lp::Settings {
        presolve: false,
        method: orbitope_lp::Method::Dual,
        ..Default::default()
    };
    let solved = orbitope_lp::solve_lp(problem, &settings, &Stop::default(), &mut |_| {});
    match solved.status {
        Status::Infeasible => None,
        Status::Unbounded => Some((f64::NEG_INFINITY, IndexVec::default())),
        _ => {
            let values = solved.basic_solution.expect("a tiny LP is solved").values;
            Some((problem.sense.sign() * check(problem, &values).objective, values))
        }
    }
}
