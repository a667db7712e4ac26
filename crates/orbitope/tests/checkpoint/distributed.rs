//! Distributed solves, on a cluster that runs its tasks in this process and in any order.

use std::sync::{Arc, Mutex};

use orbitope::{
    Answer, Bounds, Checkpoint, Cluster, Engine, Job, Problem, SolveError, Status, Term, Variable,
    run_task,
};
use orbitope_base::Rng;
use orbitope_checkpoint::Codec;
use orbitope_samples::get_seed_range;

use crate::resuming::build_rings;
use crate::{
    assert_optimum, build_knapsack, create_job, load_example, load_hearts, load_quads,
    solve_directly, solve_with,
};

#[derive(Debug)]
struct MockCluster(Mutex<State>);

#[derive(Debug)]
struct State {
    rng: Rng,
    job_spec: String,
    pending_tasks: Vec<(u64, String)>,
    /// The number of tasks that the cluster runs before it fails.
    remaining_task_count: usize,
}

impl MockCluster {
    fn new(seed: u64, remaining_task_count: usize) -> Arc<Self> {
        let (rng, job_spec, pending_tasks) = (Rng::with_seed(seed), String::new(), Vec::new());
        Arc::new(Self(Mutex::new(State { rng, job_spec, pending_tasks, remaining_task_count })))
    }
}

impl Cluster for MockCluster {
    fn begin_job(&self, job_spec: String) -> Result<(), String> {
        self.0.lock().unwrap().job_spec = job_spec;
        Ok(())
    }

    fn get_thread_count(&self) -> Result<usize, String> {
        Ok(self.0.lock().unwrap().rng.usize(..4))
    }

    fn submit_task(&self, task_id: u64, task: String) -> Result<(), String> {
        self.0.lock().unwrap().pending_tasks.push((task_id, task));
        Ok(())
    }

    fn wait_for_results(&self, _: f64) -> Result<Vec<(u64, String)>, String> {
        let State { rng, job_spec, pending_tasks, remaining_task_count } =
            &mut *self.0.lock().unwrap();
        *remaining_task_count =
            remaining_task_count.checked_sub(1).ok_or("the scheduler is unreachable")?;
        let (task_id, task) = pending_tasks.swap_remove(rng.usize(..pending_tasks.len()));
        Ok(vec![(task_id, run_task(job_spec, &task).unwrap())])
    }

    fn end_job(&self) {}
}

fn solve_on(
    job: Job,
    problem: &Problem,
    seed: u64,
    remaining_task_count: usize,
) -> Result<Answer, SolveError> {
    job.with_cluster(MockCluster::new(seed, remaining_task_count)).solve(problem, &mut drop)
}

#[test]
fn clusters_and_threads_resume_each_others_checkpoints() {
    for problem in [load_hearts(), load_quads(), build_knapsack()] {
        let directory = tempfile::tempdir().unwrap();
        let (path, reference) = (directory.path().join("run"), solve_directly(&problem));
        let create_saving_job = || create_job(&[]).with_checkpoint(Checkpoint::new(&path));
        let limit = [("NodeLimit", (reference.nodes / 4) as f64), ("Threads", 1.0)];
        assert_eq!(solve_with(&path, &problem, &limit).unwrap().status, Status::NodeLimit);
        let result = solve_on(create_saving_job(), &problem, 1, 0);
        assert!(
            matches!(&result, Err(SolveError::Cluster(cause)) if cause.contains("unreachable")),
            "{result:?}"
        );
        solve_with(&path, &problem, &limit).unwrap();
        assert_optimum(
            &solve_on(create_saving_job(), &problem, 2, usize::MAX).unwrap(),
            reference.bound,
        );
    }
}

#[test]
fn random_packings_keep_their_optimum() {
    for seed in get_seed_range(8) {
        let problem = build_rings(&mut Rng::with_seed(seed));
        let answer = solve_on(create_job(&[]), &problem, seed, usize::MAX).unwrap();
        assert_optimum(&answer, solve_directly(&problem).bound);
    }
}

#[test]
fn distributed_solves_report_limits_and_statuses() {
    let status = |problem: &Problem, settings: &[_]| {
        // The checkpoint interval caps the work of a task, which this cluster cannot interrupt.
        let directory = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint::new(directory.path().join("run")).every(0.01);
        solve_on(create_job(settings).with_checkpoint(checkpoint), problem, 3, usize::MAX)
            .unwrap()
            .status
    };
    let intractable = load_example("love_hearts.mod", 15);
    assert!(matches!(solve_on(create_job(&[]), &intractable, 3, 2), Err(SolveError::Cluster(_))));
    assert_eq!(status(&intractable, &[("TimeLimit", 0.1)]), Status::TimeLimit);
    assert_eq!(status(&intractable, &[("NodeLimit", 1e5)]), Status::NodeLimit);
    assert_eq!(status(&intractable, &[("WorkLimit", 0.02)]), Status::WorkLimit);
    assert_eq!(status(&build_knapsack(), &[("IterationLimit", 5.0)]), Status::IterationLimit);
    assert_eq!(status(&intractable, &[("SolutionLimit", 1.0)]), Status::SolutionLimit);
    assert_eq!(status(&intractable, &[("MIPGap", 10.0)]), Status::GapLimit);
    assert_eq!(status(&build_knapsack(), &[("MIPGap", 0.01)]), Status::GapLimit);

    let mut problem = Problem::default();
    let col = problem.add_variable("", Variable::integer(Bounds::at_least(0.0), -1.0));
    assert_eq!(status(&problem, &[]), Status::Unbounded);
    problem.add_row("", Bounds::exactly(1.0), [Term { col, coefficient: 2.0 }]);
    assert_eq!(status(&problem, &[]), Status::Infeasible);
}

#[test]
fn the_engine_that_finishes_a_racing_task_is_reported() {
    let mut problem = Problem::default();
    let terms = [7.0, 11.0, 13.0, 17.0].map(|coefficient| {
        let col = problem.add_variable("", Variable::integer(Bounds::new(0.0, 5.0), 1.0));
        Term { col, coefficient }
    });
    problem.add_row("", Bounds::exactly(61.0), terms);
    for (setting, expected) in [(2.0, Engine::ClauseLearning), (0.0, Engine::BranchAndCut)] {
        let answer = solve_on(create_job(&[("Engine", setting)]), &problem, 1, usize::MAX).unwrap();
        assert_optimum(&answer, 5.0);
        assert_eq!(answer.engine, expected);
    }
}

#[test]
fn a_heuristic_that_runs_alone_ends_a_distributed_solve() {
    let answer =
        solve_on(create_job(&[("Engine", 3.0)]), &load_example("love_hearts.mod", 5), 1, 100)
            .unwrap();
    assert_eq!((answer.status, answer.solution.is_some()), (Status::Incomplete, true));
}

#[test]
fn tasks_receive_and_return_pseudocosts() {
    let (directory, problem) =
        (tempfile::tempdir().unwrap(), crate::build_knapsack_with(150, 48000.0));
    let (path, settings) = (directory.path().join("run"), [("Engine", 0.0), ("NodeLimit", 100.0)]);
    let count_observations = || -> u32 {
        let (snapshot, _) =
            Codec::new(&problem).read(&std::fs::read_to_string(&path).unwrap()).unwrap();
        snapshot.open_subproblems.pseudocosts.iter().flat_map(|pseudocost| pseudocost.counts).sum()
    };
    solve_with(&path, &problem, &settings).unwrap();
    let local_count = count_observations();
    // The interval caps the work of a task. One that finished the tree would return no pseudocosts.
    let job = create_job(&settings).with_checkpoint(Checkpoint::new(&path).every(0.01));
    let cluster = MockCluster::new(1, 0);
    job.clone().with_cluster(cluster.clone()).solve(&problem, &mut drop).unwrap_err();
    assert!(cluster.0.lock().unwrap().pending_tasks[0].1.contains("\"pseudocosts\":[["));
    solve_on(job, &problem, 1, usize::MAX).unwrap();
    assert!(local_count > 0 && count_observations() > local_count);
}

#[test]
fn a_failed_last_save_is_reported_with_the_answer_or_the_cluster_failure() {
    for (problem, remaining_task_count) in
        [(load_example("love_hearts.mod", 4), usize::MAX), (load_hearts(), 0)]
    {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("run");
        let job = create_job(&[]).with_checkpoint(Checkpoint::new(&path));
        let job = job.with_cluster(MockCluster::new(1, remaining_task_count));
        let error = job.solve(&problem, &mut |_| _ = std::fs::create_dir(&path)).unwrap_err();
        assert!(error.to_string().contains("the search was not saved"), "{error}");
        match error {
            SolveError::CheckpointNotSaved { answer, .. } => assert_optimum(&answer, 6.0),
            error => assert!(remaining_task_count == 0 && matches!(error, SolveError::Cluster(_))),
        }
    }
}
