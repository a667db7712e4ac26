//! Solving a case, and judging the answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use orbitope::{
    Answer, Bounds, Callback, CallbackContext, CallbackResult, Constraint, EventCallback, Hints,
    Idx, Interrupt, Job, Model, Parameters, Problem, Row, Status, check,
};

use super::case::{Case, LAZY_ROW_PREFIX};
use super::oracle::DecimalInterpretation;
use super::{edits, enumeration, metamorphic, oracle};

/// The oracle stops after `ORACLE_MAX_NODES` nodes, or once their tableaus have
/// `ORACLE_MAX_ENTRIES` entries.
const ORACLE_MAX_NODES: usize = 600;
const ORACLE_MAX_ENTRIES: usize = 100_000;
/// The oracle skips a problem with more rows, whose root LP alone takes it many seconds.
const ORACLE_MAX_ROWS: usize = 300;
/// If the oracle solves a problem, a solve that exceeds `MAX_NODES` or `TIMEOUT_SECONDS` counts as
/// a hang.
const MAX_NODES: u64 = 50_000;
const TIMEOUT_SECONDS: f64 = 20.0;
/// The node limit of a problem that the oracle cannot solve. Reaching it is not a failure.
const MAX_NODES_WITHOUT_ORACLE: f64 = 5_000.0;
/// The errors that `docs/guarantees.md` allows in an optimum: relative to the objective value or the
/// smallest cost in any model, and twice the absolute and relative ones for integer objectives.
const MAX_RELATIVE_ERROR: f64 = 1e-6;
const INTEGER_ABSOLUTE_ERROR: f64 = 2e-6;
const INTEGER_RELATIVE_ERROR: f64 = 2e-9;
/// The rounding error of adding the objective constant, relative to that constant.
const CONSTANT_ERROR: f64 = 1e-14;
/// A solution may beat the exact optimum only if its violations are this small relative to their terms.
const ROUNDOFF_VIOLATION: f64 = 1e-12;

/// The outcome of a trial, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// The answer agrees with the exact optimum.
    Proven,
    /// The solution passes the check, and the exact model has none with its integer values. Or the
    /// model is so ill-conditioned that roundoff errors in its numbers explain the difference.
    Tolerated,
    /// The oracle reached its limit, and no reference solution contradicts the result.
    Unrefuted,
    /// The solver returned the status `Numeric`.
    Numeric,
    Hang,
    Panic,
    Wrong,
}

pub struct Outcome {
    pub grade: Grade,
    pub detail: String,
    /// The nodes of the judged solve, or 0 if there is no result.
    pub node_count: u64,
}

/// Returns the solutions that other solvers find for a problem.
pub type ReferenceSolverFn<'a> = dyn FnMut(&Problem) -> Vec<Vec<f64>> + 'a;

pub fn run_case(case: &Case, reference_solvers: &mut ReferenceSolverFn) -> Outcome {
    catch_unwind(AssertUnwindSafe(|| find_worst_outcome(case, reference_solvers))).unwrap_or_else(
        |payload| {
            let message = payload.downcast_ref::<String>().map(String::as_str);
            Grade::Panic.with_detail(
                message.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default(),
            )
        },
    )
}

fn find_worst_outcome(case: &Case, reference_solvers: &mut ReferenceSolverFn) -> Outcome {
    if case.parameters.pool_search_mode() > 0
        && let Err(error) = enumeration::verify_counts(&case.problem, &case.parameters)
    {
        return Grade::Wrong.with_detail(error);
    }
    if let Some(seed) = case.relaxation {
        return compare_with_relaxation(case, seed)
            .unwrap_or_else(|error| Grade::Wrong.with_detail(error));
    }
    if case.edits.is_empty() {
        let (initial_problem, mut callback) = LazyRowCallback::split(&case.problem);
        return solve_and_grade(&case.problem, &case.parameters, reference_solvers, |job| {
            Ok(job.solve_guided(&initial_problem, &Hints::default(), &mut callback)?)
        });
    }
    let mut model = Model::from(case.problem.clone());
    let edits = [None].into_iter().chain(case.edits.iter().map(Some));
    let outcomes = edits.map(|edit| {
        edit.inspect(|&&seed| edits::apply_edits(seed, &mut model));
        solve_and_grade(model.linear_part(), &case.parameters, reference_solvers, |job| {
            Ok(model.solve_guided(job, &mut EventCallback(drop))?.answer)
        })
    });
    outcomes.max_by_key(|outcome| outcome.grade).expect("the model is solved before any edit")
}

/// Judges the answer for a relaxation by the solution of the original problem.
fn compare_with_relaxation(case: &Case, seed: u32) -> anyhow::Result<Outcome> {
    let mut parameters = case.parameters.clone();
    parameters.set("NodeLimit", parameters.node_limit().min(MAX_NODES_WITHOUT_ORACLE))?;
    let relaxed = metamorphic::relax_problem(&case.problem, seed);
    let original = orbitope::solve(&case.problem, &parameters)?;
    let known = match (original.status, original.solution) {
        (Status::Unbounded, _) => f64::NEG_INFINITY,
        (_, best) => best.map_or(f64::INFINITY, |best| relaxed.sense.sign() * best.objective),
    };
    Ok(grade_result(&relaxed, &parameters, &orbitope::solve(&relaxed, &parameters)?, known, false))
}

fn solve_and_grade(
    problem: &Problem,
    parameters: &Parameters,
    reference_solvers: &mut ReferenceSolverFn,
    solve: impl FnOnce(&Job) -> anyhow::Result<Answer>,
) -> Outcome {
    let entries = (problem.variables().len() + 1) * (problem.row_bounds().len() + 1);
    let node_limit = ORACLE_MAX_NODES.min(1 + ORACLE_MAX_ENTRIES / entries);
    let optimum = (problem.row_bounds().len() <= ORACLE_MAX_ROWS)
        .then(|| oracle::compute_optimum(problem, DecimalInterpretation::Shortest, node_limit))
        .flatten();
    let mut limited = parameters.clone();
    let nodes = match (parameters.node_limit(), optimum) {
        (limit, _) if limit.is_finite() => limit,
        (_, Some(_)) => MAX_NODES as f64,
        (_, None) => MAX_NODES_WITHOUT_ORACLE,
    };
    for (name, limit) in [("NodeLimit", nodes), ("TimeLimit", TIMEOUT_SECONDS)] {
        limited.set(name, limit).expect("the limit is allowed");
    }
    let answer = match solve(&Job::start(limited.clone(), Interrupt::default())) {
        Ok(answer) => answer,
        Err(error) => return Grade::Wrong.with_detail(error),
    };
    let is_hang = optimum.is_some() && answer.nodes >= MAX_NODES;
    if is_hang || answer.status == Status::TimeLimit {
        return Grade::Hang.with_detail(format!("no result after {} nodes", answer.nodes));
    }
    let known = optimum.unwrap_or_else(|| {
        let reference_solutions = reference_solvers(problem)
            .into_iter()
            .chain(solve_with_toggled_parameters(problem, limited));
        let exact = reference_solutions.filter_map(|values| {
            oracle::compute_optimum_with_fixed_integers(problem, &values, ORACLE_MAX_NODES)
        });
        exact.fold(f64::INFINITY, f64::min)
    });
    grade_result(problem, parameters, &answer, known, optimum.is_some())
}

/// Returns Orbitope's solution on one thread, with presolve, cuts and symmetry each toggled.
fn solve_with_toggled_parameters(
    problem: &Problem,
    mut parameters: Parameters,
) -> Option<Vec<f64>> {
    for name in ["Presolve", "Cuts", "Symmetry"] {
        parameters.set(name, if parameters.get(name) == Ok(0.0) { -1.0 } else { 0.0 }).ok()?;
    }
    parameters.set("Threads", 1.0).ok()?;
    Some(orbitope::solve(problem, &parameters).ok()?.solution?.values.to_vec())
}

/// `known` is the exact value of some solution, to be minimised, and the best if `is_optimum`.
fn grade_result(
    problem: &Problem,
    parameters: &Parameters,
    answer: &Answer,
    known: f64,
    is_optimum: bool,
) -> Outcome {
    let sign = problem.sense.sign();
    let found = answer.solution.as_ref().map_or(f64::INFINITY, |best| sign * best.objective);
    let term_error =
        answer.solution.as_ref().map_or(0.0, |best| compute_term_error(problem, &best.values));
    let exceeds = |high: f64, low: f64| {
        high - low > term_error + compute_allowed_error(problem, high.abs().min(low.abs()))
    };
    let is_bound_too_high = exceeds(sign * answer.bound, known);
    let is_solution_too_good = is_optimum && exceeds(known, found);
    let mut solutions = answer.solution.iter().chain(&answer.pool_solutions);
    let is_wrong = solutions
        .any(|solution| !check(problem, &solution.values).violations.is_empty())
        || (is_bound_too_high && !is_ill_conditioned(problem, known, sign * answer.bound - known))
        || (is_solution_too_good
            && known.is_finite()
            && !answer.solution.as_ref().is_some_and(|best| {
                is_feasible_up_to_roundoff(problem, &best.values, |_| true)
                    || is_gain_permitted(problem, &best.values, |optimum| !exceeds(optimum, found))
            }))
        || match answer.status {
            Status::Infeasible => known < f64::INFINITY,
            Status::Unbounded => is_optimum && known > f64::NEG_INFINITY,
            Status::Cutoff => known <= sign * parameters.cutoff(),
            Status::GapLimit => {
                exceeds(found - parameters.mip_gap() * found.abs(), sign * answer.bound)
            }
            _ => false,
        };
    let grade = match answer.status {
        _ if is_wrong => Grade::Wrong,
        Status::Numeric => Grade::Numeric,
        _ if !is_optimum => Grade::Unrefuted,
        _ if is_solution_too_good || is_bound_too_high => Grade::Tolerated,
        _ => Grade::Proven,
    };
    let [found, known] = [found, known].map(|value| sign * value);
    let detail = format!(
        "{:?} with objective {found} and bound {}; exactly, {known} is reached",
        answer.status, answer.bound
    );
    Outcome { grade, detail, node_count: answer.nodes }
}

/// Returns the difference from the exact optimum that is allowed in an objective of this `magnitude`.
fn compute_allowed_error(problem: &Problem, magnitude: f64) -> f64 {
    let costly = problem.variables().iter().filter(|variable| variable.cost != 0.0);
    let costs = costly.clone().map(|variable| variable.cost.abs());
    let constant = problem.objective_constant.abs();
    let min_cost = costs.clone().reduce(f64::min).unwrap_or(1e-9);
    let error = MAX_RELATIVE_ERROR * magnitude.max(min_cost) + CONSTANT_ERROR * constant;
    if costly.into_iter().all(|variable| variable.kind.is_integer()) {
        let max_cost = costs.fold(1e-9, f64::max).min(1.0);
        let relative = INTEGER_RELATIVE_ERROR * (magnitude + constant);
        return error.min(INTEGER_ABSOLUTE_ERROR * max_cost + relative);
    }
    error
}

/// Returns the change in the objective if each fractional value moves to a neighbouring double.
fn compute_term_error(problem: &Problem, values: &[f64]) -> f64 {
    let pairs = problem.variables().iter().zip(values).filter(|(_, value)| value.fract() != 0.0);
    f64::EPSILON * pairs.map(|(variable, value)| (variable.cost * value).abs()).sum::<f64>()
}

/// Whether `values` satisfy every bound, and the rows that `is_checked` selects, to within `ROUNDOFF_VIOLATION` of their terms.
fn is_feasible_up_to_roundoff(
    problem: &Problem,
    values: &[f64],
    is_checked: impl Fn(Row) -> bool,
) -> bool {
    let holds = |terms: &mut dyn Iterator<Item = f64>, bounds: Bounds| {
        let (sum, size) =
            terms.fold((0.0, 1.0), |(sum, size), term| (sum + term, size + term.abs()));
        (sum - bounds.clamp(sum)).abs() <= ROUNDOFF_VIOLATION * size
    };
    let mut variables = problem.variables().iter().zip(values);
    variables.all(|(variable, &value)| holds(&mut [value].into_iter(), variable.bounds))
        && problem.row_bounds().enumerated().filter(|&(row, _)| is_checked(row)).all(
            |(row, &bounds)| {
                let terms = problem.row_terms(row).iter();
                holds(&mut terms.map(|term| term.coefficient * values[term.col.index()]), bounds)
            },
        )
}

/// Whether `values` may beat the exact optimum, though they violate rows with continuous variables.
/// They may if their integer values have no exact completion, like a model that is feasible only
/// within the tolerances. They also may if `is_as_good` holds for the exact optimum once those rows
/// are relaxed by `ROUNDOFF_VIOLATION`, since a smaller violation elsewhere then gains as much.
fn is_gain_permitted(problem: &Problem, values: &[f64], is_as_good: impl Fn(f64) -> bool) -> bool {
    let is_discrete_row = |row| {
        let mut variables = problem.row_terms(row).iter().map(|term| problem.variables()[term.col]);
        variables.all(|it| it.kind.is_integer() || it.bounds.lower == it.bounds.upper)
    };
    let mut relaxed = problem.clone();
    for (row, bounds) in problem.row_bounds().enumerated().filter(|it| !is_discrete_row(it.0)) {
        let terms = problem.row_terms(row).iter();
        let size: f64 = terms.map(|it| (it.coefficient * values[it.col.index()]).abs()).sum();
        let margin = ROUNDOFF_VIOLATION * size;
        relaxed.set_row_bounds(row, Bounds::new(bounds.lower - margin, bounds.upper + margin));
    }
    let solve = |it| oracle::compute_optimum_with_fixed_integers(it, values, ORACLE_MAX_NODES);
    is_feasible_up_to_roundoff(problem, values, is_discrete_row)
        && (solve(problem) == Some(f64::INFINITY) || solve(&relaxed).is_some_and(is_as_good))
}

/// Whether merely storing the problem's decimals as doubles moves its optimum by about `error`.
fn is_ill_conditioned(problem: &Problem, optimum: f64, error: f64) -> bool {
    let has_continuous = problem.variables().iter().any(|variable| !variable.kind.is_integer());
    has_continuous
        && error < 1e-3 * optimum.abs()
        && oracle::compute_optimum(problem, DecimalInterpretation::Stored, ORACLE_MAX_NODES)
            .is_some_and(|stored| error <= 10.0 * (stored - optimum).abs())
}

impl Grade {
    fn with_detail(self, detail: impl ToString) -> Outcome {
        Outcome { grade: self, detail: detail.to_string(), node_count: 0 }
    }
}

/// A callback that adds one lazy row at a time, when a solution violates it.
struct LazyRowCallback(Vec<Constraint>);

impl LazyRowCallback {
    fn split(problem: &Problem) -> (Problem, Self) {
        let is_lazy = |row| problem.row_name(row).starts_with(LAZY_ROW_PREFIX);
        let lazy = problem.row_bounds().enumerated().filter(|&(row, _)| is_lazy(row));
        let rows = lazy
            .map(|(row, &bounds)| Constraint { terms: problem.row_terms(row).to_vec(), bounds });
        let mut initial_problem = problem.clone();
        initial_problem.retain(|_| true, |row| !is_lazy(row));
        (initial_problem, Self(rows.collect()))
    }
}

impl Callback for LazyRowCallback {
    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        let violation = |row: &Constraint| {
            let activity: f64 =
                row.terms.iter().map(|term| term.coefficient * visit.values[term.col]).sum();
            (row.bounds.lower - activity).max(activity - row.bounds.upper)
        };
        // A violation within the solver's tolerance does not reject the solution, so the most
        // violated row is added.
        let worst = self.0.iter().max_by(|a, b| violation(a).total_cmp(&violation(b)));
        let rows = Vec::from_iter(worst.filter(|row| violation(row) > 1e-9).cloned());
        CallbackResult { rows, ..CallbackResult::default() }
    }
}
