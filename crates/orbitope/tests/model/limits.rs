//! Limits that cover several solves, and continuing a search after a limit.

use orbitope::{
    Bounds, Callback, Event, EventCallback, Expr, Model, ModelError, Rank, Status, Variable,
};

use crate::{build_knapsack, create_job_with, solve, solve_with};

/// Solves `model` under a small `NodeLimit`, and returns whether that continued a search.
fn is_continued(model: &Model, settings: &[(&str, f64)]) -> bool {
    let mut is_continued = false;
    let callback: &mut dyn Callback = &mut EventCallback(|event| {
        is_continued |= matches!(event, Event::Log(orbitope::LogEntry::SearchContinued { .. }));
    });
    model
        .solve_guided(&create_job_with(&[&[("NodeLimit", 20.0)], settings].concat()), callback)
        .unwrap();
    is_continued
}

#[test]
fn repeated_solves_under_a_limit_reach_the_optimum() {
    let reference = solve(&build_knapsack(30)).answer;
    for (name, limit, expected) in [
        ("NodeLimit", reference.nodes as f64 / 8.0, Status::NodeLimit),
        ("WorkLimit", reference.get_work_units() / 3.0, Status::WorkLimit),
        ("IterationLimit", reference.iterations as f64 / 3.0, Status::IterationLimit),
        ("SolutionLimit", 1.0, Status::SolutionLimit),
    ] {
        for thread_count in [1.0, 2.0] {
            let (model, settings) =
                (build_knapsack(30), [(name, limit), ("Threads", thread_count)]);
            let mut answers = (0..60).map(|_| solve_with(&model, &settings).answer);
            assert_eq!(answers.next().unwrap().status, expected);
            let answer = answers.find(|answer| answer.status != expected).expect(name);
            assert_eq!((answer.status, answer.bound), (Status::Optimal, reference.bound), "{name}");
        }
    }
}

#[test]
fn a_supervised_search_continues() {
    let mut model = build_knapsack(30);
    let reference = solve(&model.clone()).answer;
    (0..50_000)
        .for_each(|_| _ = model.add_var("", Variable::continuous(Bounds::exactly(0.0), 0.0)));
    let settings = [("NodeLimit", reference.nodes as f64 / 4.0), ("Engine", 0.0)];
    let mut answers = (0..20).map(|_| solve_with(&model, &settings).answer);
    assert_eq!(answers.next().unwrap().status, Status::NodeLimit);
    let answer = answers.find(|answer| answer.status != Status::NodeLimit).unwrap();
    assert_eq!((answer.status, answer.bound), (Status::Optimal, reference.bound));
}

#[test]
fn only_an_unfinished_search_of_the_same_problem_continues() {
    let edits: [fn(&mut Model); 5] = [
        Model::reset,
        |model| model.set_cost(*model.vars().first().unwrap(), 1.0),
        |model| _ = model.product(*model.vars().first().unwrap(), *model.vars().last().unwrap()),
        |model| model.set_ranked_objective(0, model.objective(), Rank::default()),
        |model| _ = solve(model),
    ];
    let suspended = build_knapsack(30);
    assert!(!is_continued(&suspended, &[]));
    assert!(is_continued(&suspended.clone(), &[("Seed", 1.0)]));
    for (index, edit) in edits.into_iter().enumerate() {
        let mut model = suspended.clone();
        edit(&mut model);
        assert!(!is_continued(&model, &[]), "edit {index}");
    }
    for setting in [("FeasibilityTol", 1e-8), ("LazyConstraints", 1.0), ("PoolSearchMode", 2.0)] {
        assert!(!is_continued(&suspended.clone(), &[setting]), "{setting:?}");
    }
}

#[test]
fn a_continued_search_keeps_its_pool_and_reopens_pruned_nodes() {
    let (model, optimum) = (build_knapsack(30), solve(&build_knapsack(30)).objective());
    let first = solve_with(&model, &[("PoolSolutions", 100.0), ("SolutionLimit", 3.0)]);
    let cutoff = [("Cutoff", optimum.unwrap() + 1.0), ("NodeLimit", 200.0)];
    let pruned_model = model.clone();
    assert_eq!(solve_with(&pruned_model, &cutoff).pool_size(), 0);
    assert_eq!(solve(&pruned_model).objective(), optimum);

    let second = solve_with(&model, &[("PoolSolutions", 100.0)]);
    assert!(first.pool_size() >= 3 && second.objective() == optimum);
    for index in 0..first.pool_size() {
        let copies = (0..second.pool_size())
            .filter(|&other| second.get_pool_solution(other) == first.get_pool_solution(index));
        assert_eq!(copies.count(), 1);
    }
}

#[test]
fn limits_cover_all_objectives() {
    let mut model = build_knapsack(20);
    model.set_ranked_objective(0, model.objective(), Rank { priority: 1, ..Rank::default() });
    let first_pass = solve(&model.clone()).answer;
    let item_count: Expr = model.vars().iter().copied().sum();
    model.set_ranked_objective(1, item_count, Rank::default());
    let total = solve(&model.clone()).answer;
    assert!(total.work > first_pass.work);
    let solved = solve_with(&model, &[("WorkLimit", first_pass.get_work_units() + 1e-6)]);
    assert_eq!((solved.status(), solved.objective()), (Status::WorkLimit, Some(first_pass.bound)));
}

#[test]
fn limits_stop_a_warm_linear_program_and_an_iis() {
    let mut model = build_knapsack(30).relaxed();
    solve(&model);
    model.set_objective(model.vars().iter().copied().sum::<Expr>());
    assert_eq!(solve_with(&model, &[("IterationLimit", 0.0)]).status(), Status::IterationLimit);

    let mut model = build_knapsack(30);
    let optimum = solve(&model).objective().unwrap();
    model.add_constr("", model.objective().at_least(optimum + 1.0));
    assert_eq!(
        model.conflict(&create_job_with(&[("WorkLimit", 1e-4)])),
        Err(ModelError::InfeasibilityNotProven)
    );
}
