//! What a worker of a cluster runs: some subproblems, on one thread, until a budget is spent.
//!
//! A task and its result are each a line of JSON, and then a snapshot as a checkpoint holds it.

use orbitope_base::{Idx, Interrupt, Stop, ThreadPool};
use orbitope_bitsearch::{Reformulation, ResumeMode, Search};
use orbitope_checkpoint::{Codec, EncodedProblem};
use orbitope_model::{
    Col, Event, EventCallback, Hints, OpenSubproblems, Problem, SearchMethod, Snapshot, Status,
};
use orbitope_search::{Purpose, SearchContext, SearchModel, SolveRequest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::{self, FinalSnapshot};
use crate::settings::{apply_tolerances, create_bitsearch_settings, create_request};
use crate::subsolvers::{EngineChoice, run_subsolvers};
use crate::{Engine, Parameters, SolveError};

/// The parameters that limit an entire run. The driver checks them.
const DRIVER_PARAMETERS: [&str; 9] = [
    "Threads",
    "TimeLimit",
    "NodeLimit",
    "WorkLimit",
    "IterationLimit",
    "SolutionLimit",
    "MemLimit",
    "BestObjStop",
    "BestBdStop",
];
/// The approximate duration of a work unit.
pub(super) const SECONDS_PER_WORK: f64 = 1e-9;

/// What to do with a task's snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum TaskKind {
    /// Run all engines, to select the best.
    Racing,
    /// Continue with the method that exported it.
    Continue,
    /// Search a subset of the partial assignments of one doll.
    SplitDoll,
    /// Look for a better incumbent by local search, from this seed.
    LocalSearch(u64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct TaskRequest {
    pub task_kind: TaskKind,
    pub budget: u64,
}

/// What a task reports besides its snapshot.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TaskStatistics {
    /// The work on its subproblems, which sets the budgets of later tasks.
    pub work: u64,
    /// All its work, which counts towards `WorkLimit`.
    pub total_work: u64,
    /// The estimated work of its unfinished subproblems.
    pub remaining_work: u64,
    pub iteration_count: u64,
    pub is_unbounded: bool,
    /// Whether the heuristic that `Engine` selects has ended.
    pub is_incomplete: bool,
    /// The engine that searched its subproblems. Local search has none.
    pub engine: Option<Engine>,
}

/// What all the tasks of a solve share. Numbers are bits, since JSON has no infinity.
#[derive(Serialize, Deserialize)]
struct JobSpec {
    problem: EncodedProblem,
    parameters: Vec<(String, u64)>,
    starts: Vec<Vec<(usize, u64)>>,
    priorities: Vec<(usize, i32)>,
}

pub(super) fn encode_job_spec(problem: &Problem, hints: &Hints, parameters: &Parameters) -> String {
    let parameters =
        parameters.list_changed().filter(|(row, _)| !DRIVER_PARAMETERS.contains(&row.name));
    let start = |start: &Vec<(Col, f64)>| {
        start.iter().map(|(col, value)| (col.index(), value.to_bits())).collect()
    };
    to_json(&JobSpec {
        problem: EncodedProblem::from_problem(problem),
        parameters: parameters.map(|(row, value)| (row.name.into(), value.to_bits())).collect(),
        starts: hints.starts.iter().map(start).collect(),
        priorities: hints
            .priorities
            .iter()
            .map(|&(col, priority)| (col.index(), priority))
            .collect(),
    })
}

pub(super) fn encode_message(
    codec: &Codec,
    header: &impl Serialize,
    snapshot: &Snapshot,
) -> String {
    let header = to_json(&(header, snapshot.open_subproblems.is_single_cover_tree));
    format!("{header}\n{}", codec.write(snapshot, 0.0))
}

pub(super) fn decode_message<T: DeserializeOwned>(
    codec: &Codec,
    text: &str,
) -> Result<(T, Snapshot), SolveError> {
    let (header, snapshot) = text.split_once('\n').unwrap_or_default();
    let (header, is_one_tree) = serde_json::from_str(header).map_err(make_decode_error)?;
    let (mut snapshot, _) = codec.read(snapshot).map_err(make_decode_error)?;
    snapshot.open_subproblems.is_single_cover_tree = is_one_tree;
    Ok((header, snapshot))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it has only lists, numbers and strings")
}

fn make_decode_error(cause: impl std::fmt::Display) -> SolveError {
    let version = env!("CARGO_PKG_VERSION");
    SolveError::Cluster(format!(
        "cannot decode a message: {cause}; check that the driver and all workers run Orbitope {version}"
    ))
}

/// Runs one task of a [`Cluster`](crate::Cluster) on the calling thread, and returns its result.
pub fn run_task(job_spec: &str, task: &str) -> Result<String, SolveError> {
    let job_spec: JobSpec = serde_json::from_str(job_spec).map_err(make_decode_error)?;
    let problem = job_spec.problem.to_problem();
    let mut parameters = Parameters::default();
    for (name, bits) in &job_spec.parameters {
        parameters.set(name, f64::from_bits(*bits)).map_err(make_decode_error)?;
    }
    parameters.set("Threads", 1.0).map_err(make_decode_error)?;
    let problem = apply_tolerances(&problem, &parameters);
    let codec = Codec::new(&problem);
    let (task_request, start): (TaskRequest, _) = decode_message(&codec, task)?;

    let values = |start: &Vec<(usize, u64)>| {
        start.iter().map(|&(col, bits)| (Col::new(col), f64::from_bits(bits))).collect()
    };
    let starts = job_spec
        .starts
        .iter()
        .filter(|_| task_request.task_kind == TaskKind::Racing)
        .map(values)
        .collect();
    let priorities =
        job_spec.priorities.iter().map(|&(col, priority)| (Col::new(col), priority)).collect();
    let task = Task {
        problem: &problem,
        hints: Hints { starts, priorities },
        parameters,
        task_request,
        start,
    };
    let (task_statistics, snapshot) =
        match (task.task_request.task_kind, task.start.open_subproblems.method) {
            (TaskKind::Racing, _) => task.run_racing_task()?,
            (TaskKind::LocalSearch(seed), _) => task.run_local_search(seed),
            (_, Some(SearchMethod::BitSearch)) => {
                task.run_bit_search().map_or_else(|| task.run_branch_and_cut(), Ok)?
            }
            _ => task.run_branch_and_cut()?,
        };
    Ok(encode_message(&codec, &task_statistics, &snapshot))
}

struct Task<'a> {
    problem: &'a Problem,
    hints: Hints,
    parameters: Parameters,
    task_request: TaskRequest,
    start: Snapshot,
}

impl Task<'_> {
    /// The engines count their work separately, so here the budget is a time.
    fn run_racing_task(&self) -> Result<(TaskStatistics, Snapshot), SolveError> {
        let Self { problem, hints, parameters, task_request: TaskRequest { budget, .. }, start } =
            self;
        let stop = Stop::new(*budget as f64 * SECONDS_PER_WORK, Interrupt::default());
        let (mut last, mut remaining_work) = (FinalSnapshot::new(start.clone()), f64::INFINITY);
        let mut listener = EventCallback(|event| {
            if let Event::Progress(progress) = event {
                remaining_work = progress.estimate_remaining_seconds(*budget as f64);
            }
        });
        let options = last.create_run_options();
        let answer =
            engine::run_engines(problem, hints, parameters, &stop, &mut listener, options)?;
        let task_statistics = TaskStatistics {
            work: *budget,
            remaining_work: remaining_work as u64,
            iteration_count: answer.iterations,
            is_unbounded: answer.status == Status::Unbounded,
            is_incomplete: answer.status == Status::Incomplete,
            total_work: answer.work,
            engine: Some(answer.engine),
        };
        Ok((task_statistics, last.take()))
    }

    /// It is `None` if the 0/1 search rejects this problem, though another release did.
    fn run_bit_search(&self) -> Option<(TaskStatistics, Snapshot)> {
        let Self { problem, parameters, task_request, start, .. } = self;
        let (settings, stop) =
            (create_bitsearch_settings(parameters, ThreadPool::default()), Stop::default());
        let model = Reformulation::from_open_subproblems(problem, &start.open_subproblems, &stop)
            .ok()??;
        let role = if task_request.task_kind == TaskKind::SplitDoll {
            ResumeMode::PartialDoll
        } else {
            ResumeMode::Continue
        };
        let mut search = Search::new(&model, &settings, &stop).with_resume_mode(role);
        start.incumbent.iter().for_each(|values| search.import_solution(values));
        search.advance_search(task_request.budget, &mut drop);
        let open_subproblems: OpenSubproblems = loop {
            match search.export_subproblems() {
                Some(open_subproblems) => break open_subproblems,
                None => _ = search.advance_search(task_request.budget, &mut drop),
            }
        };
        let (outcome, remaining_work) =
            (search.build_outcome(), search.estimate_remaining_work() as u64);
        let snapshot = Snapshot {
            incumbent: outcome.values,
            open_subproblems,
            node_count: outcome.node_count,
            ..*start
        };
        let engine = Some(Engine::BitSearch);
        let work = search.work();
        Some((
            TaskStatistics {
                work,
                total_work: work,
                remaining_work,
                engine,
                ..TaskStatistics::default()
            },
            snapshot,
        ))
    }

    /// Only the 0/1 search has a local search. Branch-and-cut's tasks run their own heuristics.
    fn run_local_search(&self, seed: u64) -> (TaskStatistics, Snapshot) {
        let (mut settings, stop) =
            (create_bitsearch_settings(&self.parameters, ThreadPool::default()), Stop::default());
        settings.seed = settings.seed.wrapping_add(seed);
        let mut total_work = 0;
        let incumbent = Reformulation::new(self.problem, &stop).ok().flatten().and_then(|model| {
            let mut search =
                Search::new(&model, &settings, &stop).with_resume_mode(ResumeMode::LocalSearch);
            self.start.incumbent.iter().for_each(|values| search.import_solution(values));
            search.advance_search(self.task_request.budget, &mut drop);
            total_work = search.work();
            search.build_outcome().values
        });
        (
            TaskStatistics { total_work, ..TaskStatistics::default() },
            Snapshot { incumbent, ..Snapshot::default() },
        )
    }

    fn run_branch_and_cut(&self) -> Result<(TaskStatistics, Snapshot), SolveError> {
        let Self { problem, hints, parameters, task_request, start } = self;
        let request = SolveRequest {
            purpose: Purpose::ClusterTask,
            hints: hints.clone(),
            start: start.clone(),
            takes_snapshots: true,
            ..create_request(parameters)
        };
        let (stop, mut listener, mut last) =
            (Stop::default(), EventCallback(drop), FinalSnapshot::new(start.clone()));
        let context = SearchContext {
            checkpoint_writer: Some(&mut last),
            ..SearchContext::new(&stop, &mut listener)
        };
        let choice = EngineChoice::TreeTask { work_limit: task_request.budget };
        let outcome =
            run_subsolvers(&SearchModel::new(problem), &request, parameters, choice, context)?
                .outcome;
        let snapshot = last.take();
        let task_statistics = TaskStatistics {
            total_work: outcome.work,
            is_incomplete: false,
            work: snapshot.open_subproblems.work.saturating_sub(start.open_subproblems.work),
            remaining_work: 0,
            iteration_count: outcome.iteration_count,
            is_unbounded: outcome.status == Status::Unbounded,
            engine: Some(Engine::BranchAndCut),
        };
        Ok((task_statistics, snapshot))
    }
}
