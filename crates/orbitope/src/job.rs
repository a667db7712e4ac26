//! Running a solve under its parameters and limits.

use std::sync::Arc;

use orbitope_base::{Interrupt, Stop};
use orbitope_model::{Callback, Event, EventCallback, Hints, Problem};

use crate::settings::apply_tolerances;
use crate::{Answer, Checkpoint, Cluster, Parameters, SolveError, checkpoint, engine};

/// Solves a problem silently. Use a [`Job`] to monitor or interrupt the solve.
pub fn solve(problem: &Problem, parameters: &Parameters) -> Result<Answer, SolveError> {
    Job::start(parameters.clone(), Interrupt::default()).solve(problem, &mut |_| {})
}

/// Parameters and a running clock, so that one `TimeLimit` covers both loading and solving.
///
/// ```
/// use orbitope::{Event, Interrupt, Job, ModelFile, Parameters, Status};
///
/// # std::env::set_current_dir("../..")?;
/// let mut parameters = Parameters::default();
/// parameters.set("TimeLimit", 600.0)?;
/// let interrupt = Interrupt::default(); // Raise a clone, from any thread, to stop early.
/// let job = Job::start(parameters, interrupt);
///
/// let file = ModelFile::new("examples/quad_spoiling.mod");
/// let model = file.load(job.stop(), &mut std::io::stdout())?;
/// let answer = job.solve(&model.problem, &mut |event| {
///     if let Event::Log(entry) = event {
///         eprintln!("{entry}");
///     }
/// })?;
/// assert_eq!((answer.status, answer.bound), (Status::Optimal, 20.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Job {
    parameters: Parameters,
    stop: Stop,
    checkpoint: Option<Checkpoint>,
    cluster: Option<Arc<dyn Cluster>>,
}

impl Job {
    /// Starts the clock of `TimeLimit`, and the count of `MemLimit`.
    pub fn start(parameters: Parameters, interrupt: Interrupt) -> Self {
        let stop = Stop::new(parameters.time_limit(), interrupt)
            .with_memory_limit(1e9 * parameters.mem_limit());
        Self { parameters, stop, checkpoint: None, cluster: None }
    }

    /// Makes the solve save its state, and resume from the file if that exists already.
    ///
    /// ```
    /// use orbitope::{Checkpoint, Interrupt, Job, ModelFile, Parameters, Status, Stop};
    ///
    /// # std::env::set_current_dir("../..")?;
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("quads.checkpoint");
    /// let file = ModelFile::new("examples/quad_spoiling.mod");
    /// let problem = file.load(&Stop::default(), &mut std::io::sink())?.problem;
    /// let solve = |parameters| {
    ///     let job = Job::start(parameters, Interrupt::default());
    ///     job.with_checkpoint(Checkpoint::new(&path).every(30.0)).solve(&problem, &mut drop)
    /// };
    ///
    /// let mut limited = Parameters::default();
    /// limited.set("NodeLimit", 1000.0)?;
    /// assert_eq!(solve(limited)?.status, Status::NodeLimit);
    /// assert_eq!(solve(Parameters::default())?.bound, 20.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_checkpoint(self, checkpoint: Checkpoint) -> Self {
        Self { checkpoint: Some(checkpoint), ..self }
    }

    /// Makes the solve run on a cluster instead of this process's threads.
    pub fn with_cluster(self, cluster: Arc<dyn Cluster>) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// Whether there is a checkpoint or a cluster. Both are for one solve of one problem.
    pub fn has_checkpoint_or_cluster(&self) -> bool {
        self.checkpoint.is_some() || self.cluster.is_some()
    }

    pub(crate) fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    pub(crate) fn cluster(&self) -> Option<&dyn Cluster> {
        self.cluster.as_deref()
    }

    /// The job's deadline and interrupt, to pass to [`ModelFile::load`](crate::ModelFile::load).
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    pub(crate) fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The clock is running already, so a change of `TimeLimit` has no effect.
    pub(crate) fn parameters_mut(&mut self) -> &mut Parameters {
        &mut self.parameters
    }

    /// Subtracts the nodes, iterations and work of `answer` from `NodeLimit`, `IterationLimit` and
    /// `WorkLimit`, so that these cover a sequence of solves as `TimeLimit` does.
    pub fn deduct_from_limits(&mut self, answer: &Answer) {
        let parameters = &mut self.parameters;
        for (name, remaining) in [
            ("NodeLimit", parameters.node_limit() - answer.nodes as f64),
            ("IterationLimit", parameters.iteration_limit() - answer.iterations as f64),
            ("WorkLimit", parameters.work_limit() - answer.get_work_units()),
        ] {
            parameters.set(name, remaining.max(0.0)).expect("the value is within range");
        }
    }

    /// Solves a problem. A limit or an interrupt is no error: the answer has the best solution.
    pub fn solve(
        &self,
        problem: &Problem,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Answer, SolveError> {
        self.solve_guided(problem, &Hints::default(), &mut EventCallback(on_event))
    }

    /// Like [`solve`](Self::solve), with starts, priorities, lazy rows or all of them.
    pub fn solve_guided(
        &self,
        problem: &Problem,
        hints: &Hints,
        callback: &mut dyn Callback,
    ) -> Result<Answer, SolveError> {
        problem.validate().map_err(SolveError::InvalidModel)?;
        let problem = &*apply_tolerances(problem, &self.parameters);
        if self.has_checkpoint_or_cluster() {
            return checkpoint::solve_with_snapshots(self, problem, hints, callback);
        }
        engine::solve_problem(problem, hints, &self.parameters, &self.stop, callback, None)
    }
}
