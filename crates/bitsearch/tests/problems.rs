//! End-to-end solves of covering and packing problems in many equivalent forms, against brute
//! force.

use std::fs::File;
use std::process::Command;

use orbitope_base::{IndexVec, Interrupt, Rng, Stop, ThreadPool};
use orbitope_bitsearch::{
    OptimaEnumerator, ProofError, Prover, Reformulation, ResumeMode, Search, Settings,
    SymmetryLevel, Unsupported, VectorPath,
};
use orbitope_model::{Bounds, Col, Event, Outcome, Problem, Sense, Status, Term, Variable};
use orbitope_model::{Feature, OpenSubproblems, Region, Subproblem, VariableKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Random variables lie within this range.
const VALUES: std::ops::RangeInclusive<i32> = -1..=2;

fn solve_problem(
    problem: &Problem,
    settings: &Settings,
    stop: &Stop,
    on_event: &mut dyn FnMut(Event),
) -> Result<Outcome, Unsupported> {
    let Some(model) = Reformulation::new(problem, stop)? else {
        return Ok(Outcome::without_solution(
            Status::Infeasible,
            problem.sense.sign() * f64::INFINITY,
        ));
    };
    let mut search = Search::new(&model, settings, stop);
    search.advance_search(u64::MAX, on_event);
    Ok(search.build_outcome())
}

fn solve_to_completion(problem: &Problem, settings: &Settings) -> Result<Outcome, Unsupported> {
    solve_problem(problem, settings, &Stop::default(), &mut |_| {})
}

fn add_row(problem: &mut Problem, bounds: Bounds, terms: impl IntoIterator<Item = (Col, f64)>) {
    let name = format!("r{}", problem.row_bounds().len());
    problem.add_row(
        &name,
        bounds,
        terms.into_iter().map(|(col, coefficient)| Term { col, coefficient }),
    );
}

/// The objective value, or `None` if `values` is not a solution.
fn evaluate_solution(problem: &Problem, values: &IndexVec<Col, f64>) -> Option<f64> {
    let within =
        |bounds: Bounds, value: f64| bounds.lower - 1e-9 <= value && value <= bounds.upper + 1e-9;
    let variables = || problem.variables().iter().zip(values.iter());
    let activity =
        |row| problem.row_terms(row).iter().map(|term| term.coefficient * values[term.col]).sum();
    let holds = variables()
        .all(|(variable, &value)| within(variable.bounds, value) && value.fract() == 0.0)
        && problem.row_bounds().enumerated().all(|(row, &bounds)| within(bounds, activity(row)));
    holds.then(|| {
        problem.objective_constant
            + variables().map(|(variable, value)| variable.cost * value).sum::<f64>()
    })
}

/// Every solution that starts with `values`, with its objective value, in lexicographic order.
fn enumerate_solutions(problem: &Problem, values: &mut Vec<f64>) -> Vec<(Vec<f64>, f64)> {
    let Some(variable) = problem.variables().get(values.len()) else {
        let objective = evaluate_solution(problem, &values.clone().into());
        return Vec::from_iter(objective.map(|objective| (values.clone(), objective)));
    };
    let allowed = VALUES
        .map(f64::from)
        .filter(|value| (variable.bounds.lower..=variable.bounds.upper).contains(value));
    let solutions = allowed.flat_map(|value| {
        values.push(value);
        let solutions = enumerate_solutions(problem, values);
        values.pop();
        solutions
    });
    solutions.collect()
}

fn solve_by_brute_force(problem: &Problem) -> Option<f64> {
    let objectives =
        enumerate_solutions(problem, &mut Vec::new()).into_iter().map(|(_, value)| value);
    objectives.min_by(|a, b| (a * problem.sense.sign()).total_cmp(&(b * problem.sense.sign())))
}

/// Knapsacks of all shapes over variables that are shifted, complemented, fixed or bounded by rows.
fn generate_transformed_problem(rng: &mut Rng, size: usize) -> Problem {
    let mut problem = Problem::default();
    problem.sense = if rng.bool() { Sense::Minimize } else { Sense::Maximize };
    problem.objective_constant = rng.i32(-5..=5).into();
    let cost_unit = [1.0, 0.1, 250.0, 1.0 / 4.0][rng.usize(..4)];
    // Each variable with the direction in which it fills rows, and its value when it fills none.
    let mut items = Vec::new();
    for index in 0..size {
        let (direction, lower) = (if rng.bool() { 1.0 } else { -1.0 }, f64::from(rng.i32(-1..=1)));
        let cost = -problem.sense.sign() * direction * cost_unit * f64::from(rng.i32(-1..=6));
        let range = Bounds::new(lower, lower + 1.0);
        let (declared, by_row) = match rng.u32(..12) {
            0 => (Bounds::exactly(lower), None),
            1 => (Bounds::new(lower - 0.5, lower + 1.9), None),
            2 => (Bounds::FREE, Some(range)),
            3 => (range, Some(Bounds::exactly(lower + 1.0))),
            _ => (range, None),
        };
        let col = problem.add_variable(&format!("x{index}"), Variable::integer(declared, cost));
        by_row.into_iter().for_each(|bounds| add_row(&mut problem, bounds, [(col, 1.0)]));
        items.push((col, direction, if direction > 0.0 { lower } else { lower + 1.0 }));
    }
    for _ in 0..rng.usize(..=2 * size) {
        let length = rng.usize(2..=5);
        let members = rng.choose_multiple(&items, length);
        let max_size = [1, 1, 4][rng.usize(..3)];
        let sizes: Vec<f64> = members.iter().map(|_| rng.i32(1..=max_size).into()).collect();
        let total: f64 = sizes.iter().sum();
        let capacity = [total - 1.0, total - 1.0, 1.0, 1.5, total / 2.0][rng.usize(..5)];
        let scale = [1.0, -1.0, 0.1, -0.7, 3e6][rng.usize(..5)];
        let base: f64 = members
            .iter()
            .zip(&sizes)
            .map(|((_, direction, empty), size)| direction * size * empty)
            .sum();
        let limit = scale * (base + capacity);
        let terms = members
            .iter()
            .zip(&sizes)
            .map(|((col, direction, _), size)| (*col, scale * direction * size));
        add_row(
            &mut problem,
            if scale > 0.0 { Bounds::at_most(limit) } else { Bounds::at_least(limit) },
            terms,
        );
    }
    problem
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(82),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn transformed_problems_match_brute_force(
        seed: u64,
        size in 0..=10usize,
        threads in 1..=2usize,
        symmetry in prop::sample::select(vec![SymmetryLevel::Off, SymmetryLevel::Normal, SymmetryLevel::Aggressive]),
        vector_path in prop::sample::select(VectorPath::available()),
    ) {
        let problem = generate_transformed_problem(&mut Rng::with_seed(seed), size);
        let outcome = solve_to_completion(&problem, &Settings { thread_pool: ThreadPool::new(threads), symmetry, vector_path, ..Settings::default() }).unwrap();
        match solve_by_brute_force(&problem) {
            None => prop_assert_eq!((outcome.status, outcome.values), (Status::Infeasible, None)),
            Some(optimum) => {
                prop_assert_eq!(outcome.status, Status::Optimal);
                let objective = evaluate_solution(&problem, &outcome.values.unwrap()).unwrap();
                prop_assert!((objective - optimum).abs() < 1e-9 && (outcome.bound - optimum).abs() < 1e-9);
            }
        }
    }

    /// Another release may have kept any one optimum, whatever dominance and symmetry prefer today.
    #[test]
    fn resumed_search_finds_the_only_optimum_in_the_open_subproblems(seed: u64, size in 1..=10usize, is_ring: bool) {
        let mut rng = Rng::with_seed(seed);
        let mut problem = if is_ring { build_progression_free_problem(size, 1) } else { generate_transformed_problem(&mut rng, size) };
        for col in problem.variables().indices() {
            problem.variable_mut(col).cost = problem.variables()[col].cost.signum();
        }
        let (sign, mut solutions) = (problem.sense.sign(), enumerate_solutions(&problem, &mut Vec::new()));
        rng.shuffle(&mut solutions);
        let Some(optimum) = solutions.iter().min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))) else { return Ok(()) };
        let open = [optimum, &solutions[0]].map(|(values, objective)| {
            let density = rng.f64();
            let fixed = problem.variables().indices().zip(values).filter(|_| rng.f64() < density);
            let region = Region::default().create_subregion(fixed.map(|(col, &value)| (col, Bounds::exactly(value))));
            Subproblem { region, bound: sign * objective, tree_weight: 0.5 }
        });
        let (settings, stop) = (Settings::default(), Stop::default());
        let open_subproblems = OpenSubproblems { subproblems: open.into(), ..OpenSubproblems::default() };
        let model = Reformulation::from_open_subproblems(&problem, &open_subproblems, &stop).unwrap().unwrap();
        // With no local search, only the subproblems can yield the optimum.
        let mut search = Search::new(&model, &settings, &stop).with_resume_mode(ResumeMode::Continue);
        search.advance_search(u64::MAX, &mut drop);
        prop_assert_eq!(evaluate_solution(&problem, &search.build_outcome().values.unwrap()), Some(optimum.1));
    }

    #[test]
    fn enumerated_optima_match_brute_force(seed: u64, size in 0..=10usize, threads in 1..=2usize) {
        let mut problem = generate_transformed_problem(&mut Rng::with_seed(seed), size);
        if seed.is_multiple_of(2) {
            // Equal costs make many optima.
            for col in problem.variables().indices() {
                problem.variable_mut(col).cost = problem.variables()[col].cost.signum();
            }
        }
        let settings = Settings { thread_pool: ThreadPool::new(threads), ..Settings::default() };
        let Outcome { values: Some(optimum), bound, .. } = solve_to_completion(&problem, &settings).unwrap() else { return Ok(()) };
        match enumerate_optima(&problem, &optimum, &settings) {
            Ok(enumerated_optima) => {
                let solutions = enumerate_solutions(&problem, &mut Vec::new()).into_iter();
                let optima = solutions.filter(|(_, objective)| (objective - bound).abs() < 1e-9);
                prop_assert_eq!(enumerated_optima, Vec::from_iter(optima.map(|(values, _)| values)));
            }
            Err(reason) => prop_assert!(matches!(reason, Unsupported::ZeroCostVariable(_))),
        }
    }
}

/// Every optimum, in lexicographic order.
fn enumerate_optima(
    problem: &Problem,
    optimum: &IndexVec<Col, f64>,
    settings: &Settings,
) -> Result<Vec<Vec<f64>>, Unsupported> {
    let mut enumerated_optima = Vec::new();
    let stop = Stop::default();
    let model = Reformulation::for_enumeration(problem, &stop)?.unwrap();
    let mut enumerator = OptimaEnumerator::new(&model, optimum, settings, &stop);
    while !enumerator.is_complete() {
        let result = enumerator.run_round(&mut |values| {
            enumerated_optima.push(values.to_vec());
            Ok(())
        });
        assert_eq!(result, Ok(()));
    }
    enumerated_optima.sort_by(|a, b| a.partial_cmp(b).unwrap());
    Ok(enumerated_optima)
}

#[test]
fn the_optima_of_independent_parts_are_combined_in_every_way() {
    // Of 0 to 3, the sets without a progression that have three members are 013 and 023.
    let (problem, settings) = (build_progression_free_problem(4, 5), Settings::default());
    let optimum = solve_to_completion(&problem, &settings).unwrap().values.unwrap();
    let mut enumerated_optima = enumerate_optima(&problem, &optimum, &settings).unwrap();
    enumerated_optima.dedup();
    assert_eq!(enumerated_optima.len(), 32);
}

#[test]
#[ignore = "needs the checker veripb on the path"]
fn veripb_accepts_the_proofs_of_random_problems() {
    let (directory, stop) = (tempfile::tempdir().unwrap(), Stop::default());
    let [model, proof] = ["model.opb", "proof.pbp"].map(|name| directory.path().join(name));
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut problem = match seed % 3 {
            0 => generate_transformed_problem(rng, seed as usize % 25),
            _ => build_progression_free_problem(rng.usize(3..=22), rng.usize(1..=2)),
        };
        for col in problem.variables().indices() {
            let Variable { bounds, cost, .. } = problem.variable_mut(col);
            *bounds = if *bounds == Bounds::FREE { Bounds::new(0.0, 1.0) } else { *bounds };
            *cost *= if seed % 3 == 1 { rng.i32(1..=9).into() } else { 1.0 };
        }
        let optimum = solve_to_completion(&problem, &Settings::default()).unwrap().values;
        let prover = Prover::new(&problem, &stop).unwrap();
        prover.write_model(&mut File::create(&model).unwrap()).unwrap();
        let mut text = Vec::new();
        prover.write_proof(optimum.as_ref(), &stop, &mut text).unwrap();
        std::fs::write(&proof, text).unwrap();
        let output = Command::new("veripb").args([&model, &proof]).output().unwrap();
        assert!(output.status.success(), "seed {seed}: {output:?}");
    }
}

#[test]
fn prover_rejects_an_incorrect_result() {
    let (problem, stop) = (build_progression_free_problem(9, 1), Stop::default());
    let prover = Prover::new(&problem, &stop).unwrap();
    let suboptimal = vec![1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for claim in [None, Some(suboptimal.into()), Some(vec![1.0; 9].into())] {
        let result = prover.write_proof(claim.as_ref(), &stop, &mut std::io::sink());
        assert!(matches!(result, Err(ProofError::Inexact)), "{claim:?}");
    }
}

/// Builds `copies` copies of the problem of a maximum subset of `0..size` with no three-term
/// arithmetic progression.
fn build_progression_free_problem(size: usize, copies: usize) -> Problem {
    let mut problem = Problem::default();
    problem.sense = Sense::Maximize;
    for _ in 0..copies {
        let cols: Vec<Col> =
            (0..size).map(|_| problem.add_variable("x", Variable::binary(1.0))).collect();
        for first in 0..size {
            for step in 1..=(size - 1 - first) / 2 {
                add_row(
                    &mut problem,
                    Bounds::at_most(2.0),
                    [0, 1, 2].map(|k| (cols[first + k * step], 1.0)),
                );
            }
        }
    }
    problem
}

/// Solves `problem` in short steps, with the thread counts of `schedule` in rotation.
/// Returns the outcome, the work and the critical path.
fn solve_with_thread_schedule(problem: &Problem, schedule: &[usize]) -> (Outcome, u64, u64) {
    let settings = Settings { thread_pool: ThreadPool::new(16), ..Settings::default() };
    let stop = Stop::default();
    let model = Reformulation::new(problem, &stop).unwrap().unwrap();
    let mut search = Search::new(&model, &settings, &stop);
    for &thread_count in schedule.iter().cycle() {
        search.set_thread_count(thread_count);
        if search.advance_search(1, &mut drop) {
            break;
        }
    }
    (search.build_outcome(), search.work(), search.critical_path())
}

#[test]
fn results_repeat_exactly_for_constant_and_changing_thread_counts() {
    let problem = build_progression_free_problem(63, 1);
    for schedule in [&[2][..], &[16], &[16, 1, 5, 16, 2, 1, 1]] {
        let result = solve_with_thread_schedule(&problem, schedule);
        let (outcome, ..) = &result;
        assert_eq!((outcome.status, outcome.bound), (Status::Optimal, 20.0));
        assert_eq!(evaluate_solution(&problem, outcome.values.as_ref().unwrap()), Some(20.0));
        (0..2).for_each(|_| assert_eq!(solve_with_thread_schedule(&problem, schedule), result));
    }
}

#[test]
fn critical_path_equals_work_on_one_thread_and_is_shorter_on_more() {
    let problem = build_progression_free_problem(63, 1);
    let [serial, two_threads, many_threads] =
        [1, 2, 16].map(|thread_count| solve_with_thread_schedule(&problem, &[thread_count]));
    assert_eq!(serial.0, solve_to_completion(&problem, &Settings::default()).unwrap());
    assert_eq!(serial.1, serial.2);
    assert!(many_threads.2 < two_threads.2 && two_threads.2 < serial.2);
    assert!(16 * many_threads.2 > many_threads.1);
}

#[test]
fn independent_components_are_solved_separately() {
    let outcome =
        solve_to_completion(&build_progression_free_problem(30, 400), &Settings::default())
            .unwrap();
    assert_eq!((outcome.status, outcome.bound), (Status::Optimal, 400.0 * 12.0));
}

#[test]
fn an_interrupt_keeps_a_solution_and_a_true_bound() {
    let (problem, interrupt) = (build_progression_free_problem(82, 2), Interrupt::default());
    let mut rounds = 0;
    let outcome = solve_problem(
        &problem,
        &Settings::default(),
        &Stop::new(f64::INFINITY, interrupt.clone()),
        &mut |event| {
            rounds += u32::from(matches!(event, Event::Progress(_)));
            if rounds == 10 {
                interrupt.raise();
            }
        },
    );
    let outcome = outcome.unwrap();
    assert_eq!((outcome.status, rounds), (Status::Interrupted, 10));
    assert!(
        evaluate_solution(&problem, &outcome.values.unwrap()).unwrap() >= 20.0
            && outcome.bound >= 46.0
    );
}

#[test]
fn an_interrupt_ends_the_rewriting_of_many_rows() {
    let (mut problem, interrupt) = (Problem::default(), Interrupt::default());
    let item = Variable::integer(Bounds::new(0.0, 1.0), -1.0);
    let items: Vec<_> = (0..500).map(|_| (problem.add_variable("", item), 1.0)).collect();
    add_row(&mut problem, Bounds::at_most(1.0), items);
    let stop = Stop::new(f64::INFINITY, interrupt.clone());
    assert!(Reformulation::new(&problem, &stop).is_ok());
    interrupt.raise();
    assert_eq!(Reformulation::new(&problem, &stop).err(), Some(Unsupported::Stopped));
}

#[test]
fn imported_solution_becomes_the_incumbent() {
    let (problem, settings, stop) =
        (build_progression_free_problem(36, 1), Settings::default(), Stop::default());
    let optimal = solve_to_completion(&problem, &settings).unwrap().values.unwrap();
    let model = Reformulation::new(&problem, &stop).unwrap().unwrap();
    let mut search = Search::new(&model, &settings, &stop);
    assert!(search.progress().incumbent < Some(14.0));
    search.import_solution(&optimal);
    assert_eq!(search.build_outcome().values, Some(optimal));
}

#[test]
fn a_cover_by_unbounded_integers_is_recognised() {
    let mut problem = Problem::default();
    let [a, b, c] = [2.0, 3.0, 4.0]
        .map(|cost| problem.add_variable("x", Variable::integer(Bounds::at_least(0.0), cost)));
    for pair in [[a, b], [b, c], [a, c]] {
        add_row(&mut problem, Bounds::at_least(1.0), pair.map(|col| (col, 1.0)));
    }
    assert_eq!(
        solve_to_completion(&problem, &Settings::default()).unwrap().values,
        Some(vec![1.0, 1.0, 0.0].into())
    );

    add_row(&mut problem, Bounds::at_least(2.0), [(a, 1.0), (c, 1.0)]);
    assert_eq!(
        solve_to_completion(&problem, &Settings::default()),
        Err(Unsupported::NotBinary("x".into()))
    );
}

#[test]
fn row_tolerance_scales_with_the_feasibility_tolerance() {
    for (feasibility, violation, expected) in [
        (1e-9, 5e-10, 1.0),
        (1e-6, 5e-10, 2.0),
        (1e-6, 2e-6, 1.0),
        (1e-2, 2e-6, 2.0),
        (1e-2, 2e-2, 1.0),
    ] {
        let mut problem = Problem::default();
        (problem.sense, problem.tolerances.feasibility) = (Sense::Maximize, feasibility);
        let terms = ["x", "y"].map(|name| (problem.add_variable(name, Variable::binary(1.0)), 1.0));
        add_row(&mut problem, Bounds::at_most(2.0 - violation), terms);
        let outcome = solve_to_completion(&problem, &Settings::default()).unwrap();
        assert_eq!(outcome.bound, expected, "tolerance {feasibility}, violation {violation}");
    }
}

#[test]
fn unlisted_features_are_rejected_by_search_and_prover() {
    let mut problem = Problem::default();
    let variable = Variable { kind: VariableKind::SemiInteger, ..Variable::binary(1.0) };
    problem.add_variable("x", variable);
    let expected = Unsupported::Feature(Feature::SemiVariables);
    assert_eq!(solve_to_completion(&problem, &Settings::default()), Err(expected.clone()));
    let error = Prover::new(&problem, &Stop::default()).err();
    assert!(matches!(error, Some(ProofError::Unsupported(reason)) if reason == expected));
}

#[test]
fn unsupported_problems_are_rejected_with_the_reason() {
    let reason = |rows: &[(Bounds, [f64; 2])]| {
        let mut problem = Problem::default();
        let cols = ["x", "y"].map(|name| problem.add_variable(name, Variable::binary(1.0)));
        rows.iter().for_each(|&(bounds, coefficients)| {
            add_row(&mut problem, bounds, cols.into_iter().zip(coefficients))
        });
        solve_to_completion(&problem, &Settings::default()).unwrap_err().to_string()
    };
    let expected = "row r1 is not a packing row, because of variable y; the model has 1 such inequalities and 1 packing rows";
    assert_eq!(
        reason(&[(Bounds::at_least(1.0), [1.0, 1.0]), (Bounds::at_least(0.0), [1.0, -1.0])]),
        expected
    );
}

fn build_binary_maximization(count: usize) -> (Problem, Vec<Col>) {
    let mut problem = Problem::default();
    problem.sense = Sense::Maximize;
    let cols = (0..count)
        .map(|index| problem.add_variable(&format!("x{index}"), Variable::binary(1.0)))
        .collect();
    (problem, cols)
}

#[test]
fn a_total_with_a_large_constant_keeps_the_solution_on_its_bound() {
    let (mut problem, x) = build_binary_maximization(2);
    let total =
        problem.add_variable("z", Variable::continuous(Bounds::new(0.0, 10_000_000.1), 0.0));
    add_row(&mut problem, Bounds::exactly(1e7), [(total, 1.0), (x[0], -0.1), (x[1], -0.1)]);
    add_row(&mut problem, Bounds::at_most(2.0), [(x[0], 1.0), (x[1], 1.0)]);
    assert_eq!(solve_to_completion(&problem, &Settings::default()).unwrap().bound, 1.0);
}

#[test]
fn enumeration_is_rejected_if_a_variable_without_cost_has_lost_values() {
    let (mut problem, x) = build_binary_maximization(9);
    (0..9).for_each(|it| {
        add_row(&mut problem, Bounds::at_most(1.0), [(x[it], 1.0), (x[(it + 1) % 9], 1.0)])
    });
    let y = problem.add_variable("y", Variable::integer(Bounds::new(0.0, 3.0), 0.0));
    add_row(&mut problem, Bounds::at_most(0.0), [(x[0], 1.0), (y, -1.0)]);
    add_row(&mut problem, Bounds::at_most(3.0), [(y, 1.0), (x[4], 3.0)]);
    let error = Reformulation::for_enumeration(&problem, &Stop::default()).err();
    assert_eq!(error, Some(Unsupported::ZeroCostVariable("y".into())));
}

#[test]
fn a_limit_on_the_objective_is_accepted_beside_any_core() {
    for (limit, expected) in [(1.0, Status::Optimal), (3.0, Status::Infeasible)] {
        let (mut problem, x) = build_binary_maximization(3);
        x.windows(2).for_each(|it| {
            add_row(&mut problem, Bounds::at_most(1.0), [(it[0], 1.0), (it[1], 1.0)])
        });
        add_row(&mut problem, Bounds::at_least(limit), x.iter().map(|&col| (col, 1.0)));
        assert_eq!(solve_to_completion(&problem, &Settings::default()).unwrap().status, expected);
    }
}
