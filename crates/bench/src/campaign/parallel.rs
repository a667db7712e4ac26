//! Models whose search is long enough to start many threads. The solver finishes the models of the
//! other shapes before it starts a second thread, or with too few open nodes for more than a few.

use orbitope::{Bounds, Col, Parameters, Problem, Sense, Term, Variable};
use orbitope_base::Rng;
use orbitope_samples::choose_item;

/// Replaces the campaign's default node limits, which are for small models.
const NODE_LIMIT: f64 = 1e6;
/// Only the 3-SAT models have this many variables.
const MIN_SAT_VARIABLE_COUNT: usize = 100;

/// Overrides the random `parameters` under which `problem` would take minutes.
pub fn adjust_parameters(problem: &Problem, parameters: &mut Parameters) {
    let mut set = |name, value| parameters.set(name, value).expect("the value is allowed");
    set("NodeLimit", NODE_LIMIT);
    set("PoolSearchMode", 0.0);
    // Branch-and-cut is slow on 3-SAT, whose LP bound is weak.
    if problem.variables().len() >= MIN_SAT_VARIABLE_COUNT {
        set("ClauseLearning", 1.0);
    }
}

/// Returns a model for branch-and-cut, the 0/1 search or clause learning, with equal probability.
pub fn generate_problem(rng: &mut Rng) -> Problem {
    choose_item(rng, &[generate_market_split, generate_independent_set, generate_3_sat])(rng)
}

/// Equality knapsacks with penalized slacks (Cornuéjols and Dawande). The LP bound is zero at most
/// nodes, so the tree is wide.
fn generate_market_split(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    let columns = add_binaries(&mut problem, rng.usize(18..=21), || 0.0);
    for _ in 0..3 {
        let mut terms = make_terms(&columns, || rng.u8(1..100).into());
        let rhs = (terms.iter().map(|term| term.coefficient).sum::<f64>() / 2.0).floor();
        for coefficient in [1.0, -1.0] {
            let col = problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), 1.0));
            terms.push(Term { col, coefficient });
        }
        problem.add_row("", Bounds::exactly(rhs), terms);
    }
    problem
}

/// A maximum-weight independent set in a random hypergraph with edges of three vertices.
fn generate_independent_set(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    problem.sense = Sense::Maximize;
    let columns = add_binaries(&mut problem, rng.usize(52..=58), || rng.u8(4..=6).into());
    for _ in 0..12 * columns.len() {
        let edge = rng.choose_multiple(columns.iter().copied(), 3);
        problem.add_row("", Bounds::at_most(2.0), make_terms(&edge, || 1.0));
    }
    problem
}

/// Random 3-SAT with four clauses per variable, just below the satisfiability threshold.
fn generate_3_sat(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    let columns = add_binaries(&mut problem, MIN_SAT_VARIABLE_COUNT + rng.usize(..=20), || {
        rng.u8(..3).into()
    });
    for _ in 0..4 * columns.len() {
        let clause = rng.choose_multiple(columns.iter().copied(), 3);
        let terms = make_terms(&clause, || choose_item(rng, &[1.0, -1.0]));
        let negated_count = terms.iter().filter(|term| term.coefficient < 0.0).count();
        problem.add_row("", Bounds::at_least(1.0 - negated_count as f64), terms);
    }
    problem
}

fn add_binaries(
    problem: &mut Problem,
    count: usize,
    mut get_cost: impl FnMut() -> f64,
) -> Vec<Col> {
    (0..count).map(|_| problem.add_variable("", Variable::binary(get_cost()))).collect()
}

fn make_terms(columns: &[Col], mut get_coefficient: impl FnMut() -> f64) -> Vec<Term> {
    columns.iter().map(|&col| Term { col, coefficient: get_coefficient() }).collect()
}
