//! Checks solution pools and enumerations against brute force.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use orbitope::{Interrupt, Job, Parameters, Problem, check};

const MAX_POINT_COUNT: f64 = 20_000.0;

/// Does nothing unless all variables are integer and have at most `MAX_POINT_COUNT` assignments.
pub fn verify_counts(problem: &Problem, parameters: &Parameters) -> Result<()> {
    let Some(objectives) = enumerate_objectives(problem) else { return Ok(()) };
    let size: f64 = problem.variables().iter().map(|variable| variable.cost.abs()).sum();
    let min_cost = problem.find_min_cost().unwrap_or(0.0);
    let is_same = |a: f64, b: f64| {
        (a - b).abs()
            <= 1e-9 * size.min(a.abs().max(1e3 * min_cost))
                + 2e-15 * problem.objective_constant.abs()
    };
    let mut parameters = parameters.clone();
    for (name, value) in [
        ("MIPGap", 0.0),
        ("NodeLimit", f64::INFINITY),
        ("SolutionLimit", 2e9),
        ("Cutoff", f64::INFINITY),
    ] {
        parameters.set(name, value)?;
    }

    let answer = orbitope::solve(problem, &parameters)?;
    let pool = answer.solution.iter().chain(&answer.pool_solutions);
    let pool = Vec::from_iter(pool.map(|solution| problem.sense.sign() * solution.objective));
    let best = &objectives[..objectives.len().min(parameters.pool_solutions())];
    let is_full = pool.len() == best.len() && pool.iter().zip(best).all(|(&a, &b)| is_same(a, b));
    ensure!(is_full, "the pool holds {pool:?}, not {best:?}");

    parameters.set("PoolSearchMode", 0.0)?;
    let job = Job::start(parameters, Interrupt::default());
    let answer = job.solve(problem, &mut |_| {})?;
    // With an active penalty cost, values that are less than the resolution apart may count as tied.
    let count_ties = |are_tied: &dyn Fn(f64, f64) -> bool| {
        objectives.iter().take_while(|&&other| are_tied(other, objectives[0])).count() as u64
    };
    let optima = count_ties(&|a, b| is_same(a, b) && (a - b).abs() <= 1e-3 * min_cost)
        ..=count_ties(&is_same);
    for up_to_symmetry in [false, true] {
        let visit = &mut |_: &_| ControlFlow::Continue(());
        let census = job.list(problem, &answer, up_to_symmetry, &mut |_| {}, visit)?;
        ensure!(
            census.is_complete() && optima.contains(&census.total),
            "{census:?}, not {optima:?}"
        );
    }
    Ok(())
}

/// The objective value of every solution, as one to minimise, best first.
fn enumerate_objectives(problem: &Problem) -> Option<Vec<f64>> {
    let variables: &[_] = problem.variables();
    let ranges = variables.iter().map(|variable| variable.bounds.upper - variable.bounds.lower);
    let is_integer = variables.iter().all(|variable| variable.kind.is_integer());
    if variables.is_empty()
        || !is_integer
        || ranges.map(|range| range + 1.0).product::<f64>() > MAX_POINT_COUNT
    {
        return None;
    }
    let lower_bounds =
        Vec::from_iter(variables.iter().map(|variable| variable.bounds.lower.ceil()));
    let (mut point, mut objectives) = (lower_bounds.clone(), Vec::new());
    loop {
        let report = check(problem, &point);
        objectives
            .extend(report.violations.is_empty().then(|| problem.sense.sign() * report.objective));
        let can_increment = |&index: &usize| point[index] + 1.0 <= variables[index].bounds.upper;
        let Some(next) = (0..point.len()).find(can_increment) else { break };
        point[next] += 1.0;
        point[..next].copy_from_slice(&lower_bounds[..next]);
    }
    objectives.sort_by(f64::total_cmp);
    Some(objectives)
}
