//! Continuous values carry no trace of the safety margins of cuts and bounds.

use orbitope_base::Rng;
use orbitope_model::{
    Bounds, Callback, CallbackContext, CallbackResult, Col, Hints, Indicator, Outcome, Problem,
    Snapshot, Sos, SosKind, Status, Term, Variable, VariableKind,
};
use orbitope_search::{Goal, SearchModel, compute_final_outcome, reopen_snapshot};

use crate::resuming::resume_search;
use crate::{TestConfig, compute_checked_objective, create_stop, for_each_seed};

fn create_term(col: Col, coefficient: f64) -> Term {
    Term { col, coefficient }
}

/// Generates a fixed-charge transportation problem. For any open routes, every vertex is integral.
fn generate_fixed_charge_problem(rng: &mut Rng) -> Problem {
    let (mut problem, link) = (Problem::default(), rng.u8(..4));
    let mut route = || {
        let flow = Variable::continuous(Bounds::at_least(0.0), rng.u32(1..9).into());
        let flow = problem.add_variable("", flow);
        let open = problem.add_variable("", Variable::binary(rng.u32(20..90).into()));
        if link == 0 {
            let row = problem.add_row("", Bounds::at_most(0.0), [create_term(flow, 1.0)]);
            problem.indicators.push(Indicator { row, trigger: open, when_one: false });
        } else {
            problem.add_row(
                "",
                Bounds::at_most(0.0),
                [create_term(flow, 1.0), create_term(open, -47.0)],
            );
        }
        if link == 1 {
            let variable = problem.variable_mut(flow);
            (variable.kind, variable.bounds) =
                (VariableKind::SemiContinuous, Bounds::new(7.0, 47.0));
        }
        create_term(flow, 1.0)
    };
    let flows = [(); 4].map(|()| [(); 5].map(|()| route()));
    for from_depot in flows {
        problem.add_row("", Bounds::at_most(rng.u32(35..47).into()), from_depot);
    }
    for shop in 0..5 {
        let demand = Bounds::exactly(rng.u32(11..29).into());
        problem.add_row("", demand, flows.map(|from_depot| from_depot[shop]));
        if link == 2 {
            let members =
                flows.iter().map(|from_depot| from_depot[shop].col).zip([1.0, 2.0, 3.0, 4.0]);
            problem.sos.push(Sos {
                name: String::new(),
                kind: SosKind::Two,
                members: members.collect(),
            });
        }
    }
    problem
}

fn assert_integral(outcome: &Outcome) {
    let values = outcome.values.as_ref().unwrap();
    assert!(values.iter().all(|value| value.fract() == 0.0), "{values:?}");
}

#[test]
fn flows_are_exactly_integral_and_the_pool_is_sorted() {
    for_each_seed(60, |rng| {
        let (problem, mut config) = (generate_fixed_charge_problem(rng), TestConfig::default());
        config.request.pool.size = 4;
        config.request.goal = if rng.bool() { Goal::BestSolutions } else { Goal::Optimize };
        let outcome = config.solve(&problem);
        assert_integral(&outcome);
        let solutions = outcome.values.iter().chain(&outcome.pool_solutions);
        assert!(solutions.map(|values| compute_checked_objective(&problem, values)).is_sorted());
    });
}

#[test]
fn resuming_after_the_gap_limit_stays_finished_and_integral() {
    for_each_seed(60, |rng| {
        let (problem, mut snapshot) = (generate_fixed_charge_problem(rng), Snapshot::default());
        let mut config =
            TestConfig::default().with(|request, _| request.limits.relative_gap = 1e-3);
        assert_integral(&resume_search(&problem, &config, &mut snapshot));
        let model = SearchModel::new(&problem);
        config.request.start = snapshot.clone();
        assert!(!reopen_snapshot(&model, &mut config.request));
        assert_integral(&compute_final_outcome(
            &model,
            &config.request,
            Status::GapLimit,
            &create_stop(),
        ));
        assert_integral(&resume_search(&problem, &config, &mut snapshot));
    });
}

struct ObjectiveRecorder(Vec<f64>);

impl Callback for ObjectiveRecorder {
    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        self.0.push(visit.objective);
        CallbackResult::default()
    }
}

#[test]
fn callback_receives_a_significant_improvement() {
    let mut problem = Problem::default();
    let flow = problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), 1.0));
    let open = problem.add_variable("", Variable::binary(1.0));
    problem.add_row("", Bounds::at_least(3.0), [create_term(flow, 1.0), create_term(open, 1.0)]);
    let hints = Hints { starts: vec![vec![(flow, 9.0), (open, 1.0)]], ..Hints::default() };
    let (mut config, mut recorder) = (TestConfig::default(), ObjectiveRecorder(Vec::new()));
    (config.request.hints, config.request.limits.solution_count) = (hints, 1);
    let outcome = config.solve_with(&problem, &mut recorder, None);
    assert_eq!((recorder.0, outcome.values.unwrap().to_vec()), (vec![10.0, 3.0], vec![2.0, 1.0]));
}
