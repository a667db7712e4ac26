//! Solves that start from a snapshot.

use orbitope_base::Rng;
use orbitope_model::{
    Bounds, CheckpointWriter, EventCallback, OpenSubproblems, Outcome, Problem, Region, Snapshot,
    Status, Subproblem,
};
use orbitope_search::{SearchModel, reopen_snapshot};

use crate::{TestConfig, assert_matches_brute_force, brute_force, for_each_seed, generate};

struct LastSnapshotWriter(Snapshot);

impl CheckpointWriter for LastSnapshotWriter {
    fn is_due(&self) -> bool {
        true
    }

    fn write_snapshot(&mut self, snapshot: Snapshot) -> Result<(), String> {
        self.0 = snapshot;
        Ok(())
    }
}

/// Resumes from `snapshot`, and replaces it by the last snapshot taken.
pub fn resume_search(problem: &Problem, config: &TestConfig, snapshot: &mut Snapshot) -> Outcome {
    let mut config = config.clone();
    (config.request.start, config.request.takes_snapshots) = (snapshot.clone(), true);
    reopen_snapshot(&SearchModel::new(problem), &mut config.request);
    let mut writer = LastSnapshotWriter(config.request.start.clone());
    let outcome = config.solve_with(problem, &mut EventCallback(drop), Some(&mut writer));
    *snapshot = writer.0;
    outcome
}

fn generate_problem(rng: &mut Rng) -> Problem {
    match rng.u8(..4) {
        0 => generate::generate_symmetric(rng),
        1 => generate::generate_mip(rng, 11, 0),
        2 => generate::generate_mip(rng, 6, 3),
        _ => {
            let mut problem = generate::generate_mip(rng, 5, 2);
            generate::add_special_constraints(rng, &mut problem);
            problem
        }
    }
}

/// Another release may have kept any one optimum, whatever presolve and symmetry prefer today.
#[test]
fn the_one_optimum_that_a_snapshot_holds_is_found() {
    for_each_seed(500, |rng| {
        let mut problem = generate_problem(rng);
        // Equal costs make many optima.
        for col in problem.variables().indices().filter({
            let has_unit_costs = rng.bool();
            move |_| has_unit_costs
        }) {
            let cost = &mut problem.variable_mut(col).cost;
            *cost = if *cost == 0.0 { 0.0 } else { cost.signum() };
        }
        let solutions = brute_force::enumerate_solutions(&problem);
        let Some(&(best, _)) = solutions.first().filter(|(best, _)| best.is_finite()) else {
            return;
        };
        let optima = solutions.iter().take_while(|(value, _)| *value <= best + 1e-9).count();
        let kept =
            [rng.usize(..optima), rng.usize(..solutions.len()), rng.usize(..solutions.len())];
        let open = kept.map(|index| {
            let density = rng.f64();
            let integers = problem.variables().enumerated().filter(|(_, it)| it.kind.is_integer());
            let fixed = integers.filter(|_| rng.f64() < density);
            let region = Region::default().create_subregion(
                fixed.map(|(col, _)| (col, Bounds::exactly(solutions[index].1[col]))),
            );
            Subproblem { region, bound: f64::NEG_INFINITY, tree_weight: 0.3 }
        });
        let open_subproblems =
            OpenSubproblems { subproblems: open.into(), ..OpenSubproblems::default() };
        let mut snapshot = Snapshot { open_subproblems, ..Snapshot::default() };
        let config =
            generate::create_config(rng).with(|request, _| request.heuristic_fraction = 0.0);
        assert_matches_brute_force(
            &problem,
            &resume_search(&problem, &config, &mut snapshot),
            &solutions,
        );
    });
}

#[test]
fn repeated_resumes_with_different_settings_find_the_optimum() {
    for_each_seed(400, |rng| {
        let (problem, mut snapshot) = (generate_problem(rng), Snapshot::default());
        let solutions = brute_force::enumerate_solutions(&problem);
        let outcome = (2..).find_map(|node_limit| {
            let relative_gap = if rng.u8(..8) == 0 { 0.3 } else { 0.0 };
            let config = generate::create_config(rng).with(|request, settings| {
                (request.limits.node_count, request.limits.relative_gap) =
                    (node_limit, relative_gap);
                (settings.cuts, request.heuristic_fraction) = (false, 0.0);
            });
            let outcome = resume_search(&problem, &config, &mut snapshot);
            let best = solutions.first().map_or(f64::INFINITY, |(best, _)| *best);
            assert!(problem.sense.sign() * outcome.bound <= best + 1e-5);
            (!matches!(outcome.status, Status::NodeLimit | Status::GapLimit)).then_some(outcome)
        });
        assert_matches_brute_force(&problem, &outcome.unwrap(), &solutions);
        assert_matches_brute_force(
            &problem,
            &resume_search(&problem, &TestConfig::default(), &mut snapshot),
            &solutions,
        );
    });
}
