//! Reduces a failing case to a minimal one that still fails.

use std::time::{Duration, Instant};

use orbitope::{Bounds, Problem, VariableKind};

use super::case::Case;

/// Shrinking stops after this time, because each trial of a case that hangs is slow.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Makes a case simpler, or leaves it as it is.
type Step = Box<dyn Fn(&mut Case)>;

pub fn shrink_case(mut case: Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    let (mut next, mut untried) = (0, usize::MAX);
    let (mut steps, started) = (list_steps(&case), Instant::now());
    while untried.min(steps.len()) > 0 && started.elapsed() < TIMEOUT {
        let mut simpler = case.clone();
        steps[next % steps.len()](&mut simpler);
        if simpler != case && fails(&simpler) {
            (steps, case, untried) = (list_steps(&simpler), simpler, usize::MAX);
        } else {
            (next, untried) = (next % steps.len() + 1, untried.min(steps.len()) - 1);
        }
    }
    case
}

/// The largest reductions come first. No step undoes another, so shrinking terminates.
fn list_steps(case: &Case) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for position in (0..case.edits.len()).rev() {
        steps.push(Box::new(move |case| _ = case.edits.remove(position)));
    }
    let problem = &case.problem;
    for row in problem.row_bounds().indices() {
        steps
            .push(make_problem_step(move |problem| problem.retain(|_| true, |other| other != row)));
    }
    for col in problem.variables().indices() {
        steps
            .push(make_problem_step(move |problem| problem.retain(|other| other != col, |_| true)));
    }
    for (parameter, _) in case
        .parameters
        .list_changed()
        .filter(|(parameter, _)| !["Threads", "LazyConstraints"].contains(&parameter.name))
    {
        steps.push(Box::new(|case| _ = case.parameters.set(parameter.name, parameter.default)));
    }
    steps.push(Box::new(|case| _ = case.parameters.set("Threads", 1.0)));
    steps.push(make_problem_step(|problem| problem.sos.clear()));
    steps.push(make_problem_step(|problem| _ = problem.indicators.pop()));
    steps.push(make_problem_step(|problem| problem.objective_constant = 0.0));
    for (col, variable) in problem.variables().enumerated() {
        steps.push(make_problem_step(move |problem| problem.variable_mut(col).cost = 0.0));
        if variable.kind.is_semi() {
            steps.push(make_problem_step(move |problem| {
                problem.variable_mut(col).kind = VariableKind::Continuous
            }));
        }
    }
    for (row, &Bounds { lower, upper }) in problem.row_bounds().enumerated() {
        let relaxations = [Bounds::at_least(lower), Bounds::at_most(upper)];
        for bounds in relaxations.into_iter().filter(|&bounds| bounds != Bounds::FREE) {
            steps.push(make_problem_step(move |problem| problem.set_row_bounds(row, bounds)));
        }
        for col in problem.row_terms(row).iter().map(|term| term.col) {
            steps.push(make_problem_step(move |problem| problem.set_coefficient(row, col, 0.0)));
        }
    }
    steps
}

fn make_problem_step(step: impl Fn(&mut Problem) + 'static) -> Step {
    Box::new(move |case| step(&mut case.problem))
}

#[cfg(test)]
mod tests {
    use orbitope_base::Rng;

    use super::*;
    use crate::campaign::shapes::Shape;

    #[test]
    fn shrinking_keeps_only_what_the_failure_needs() {
        let case = Shape::Sets.generate_case(1, &mut Rng::with_seed(1));
        let Case { problem, .. } = shrink_case(case, |case| case.problem.nonzero_count() > 0);
        assert_eq!((problem.variables().len(), problem.row_bounds().len()), (1, 1));
    }
}
