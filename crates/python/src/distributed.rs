//! Checkpoints, estimates and Dask.

use std::path::PathBuf;
use std::sync::Arc;

use orbitope::{Checkpoint, Cluster, Job, Model, ModelError, SolveError};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::errors::{self, Code};
use crate::signals::is_sigterm_pending;
use crate::solve::{SolveSettings, run_without_gil};
use crate::state::{Results, State};

/// A solve's checkpoint path, the seconds between saves, and its `_cluster.DaskCluster`.
#[derive(FromPyObject)]
pub struct RunOptions(Option<PathBuf>, Option<f64>, Option<Py<PyAny>>);

impl RunOptions {
    pub fn has_checkpoint(&self) -> bool {
        self.0.is_some()
    }

    pub fn configure_job(self, mut job: Job) -> Job {
        let Self(path, interval, cluster) = self;
        if let Some(path) = path {
            let mut checkpoint = Checkpoint::new(path);
            checkpoint.interval = interval;
            job = job.with_checkpoint(checkpoint);
        }
        match cluster {
            Some(cluster) => job.with_cluster(Arc::new(DaskCluster(cluster))),
            None => job,
        }
    }
}

/// Separates the results of a solve from the failure of its last save, to be raised once they are
/// stored. A deferred SIGTERM may end the process before that, so then the error is printed too.
pub fn split_save_error(
    py: Python,
    model: &Model,
    results: Result<Results, ModelError>,
) -> (Result<Results, ModelError>, Option<PyErr>) {
    let Err(ModelError::Solve(error @ SolveError::CheckpointNotSaved { answer, .. })) = &results
    else {
        return (results, None);
    };
    let exception = errors::from_model(error.clone().into());
    if is_sigterm_pending() {
        exception.display(py);
    }
    let solved = Some(model.adopt_answer((**answer).clone()));
    (Ok(Results { solved, ..Results::default() }), Some(exception))
}

#[derive(Debug)]
struct DaskCluster(Py<PyAny>);

impl DaskCluster {
    fn call_method<T: for<'py> FromPyObjectOwned<'py>>(
        &self,
        method: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
    ) -> Result<T, String> {
        Python::attach(|py| {
            let result = self.0.bind(py).call_method1(method, arguments);
            let extracted = result.and_then(|result| result.extract().map_err(Into::into));
            extracted.map_err(|error: PyErr| error.to_string())
        })
    }
}

impl Cluster for DaskCluster {
    fn begin_job(&self, job_spec: String) -> Result<(), String> {
        self.call_method("begin_solve", (job_spec,)).map(|_: Py<PyAny>| ())
    }

    fn get_thread_count(&self) -> Result<usize, String> {
        self.call_method("get_thread_count", ())
    }

    fn submit_task(&self, task_id: u64, task: String) -> Result<(), String> {
        self.call_method("submit_task", (task_id, task)).map(|_: Py<PyAny>| ())
    }

    fn wait_for_results(&self, seconds: f64) -> Result<Vec<(u64, String)>, String> {
        self.call_method("wait_for_results", (seconds,))
    }

    fn end_job(&self) {
        // The result is valid even if the scheduler is unreachable.
        _ = self.call_method::<Py<PyAny>>("end_solve", ());
    }
}

/// Connects the `orbitope` command to a scheduler.
pub fn connect(address: &str) -> Result<Arc<dyn Cluster>, String> {
    Python::attach(|py| {
        let module = py.import("orbitope._cluster");
        match module.and_then(|module| module.call_method1("connect", (address,))) {
            Ok(cluster) => Ok(Arc::new(DaskCluster(cluster.unbind())) as _),
            Err(error) => Err(error.value(py).to_string()),
        }
    })
}

/// Runs one `task` on a cluster worker.
#[pyfunction]
pub fn run_task(py: Python, job_spec: &str, task: &str) -> PyResult<String> {
    py.detach(|| orbitope::run_task(job_spec, task)).map_err(|error| Code::Internal.error(error))
}

/// The result of `Model.estimate`.
#[pyclass(frozen, module = "orbitope")]
pub struct Estimate(orbitope::Estimate);

#[pymethods]
impl Estimate {
    /// The time that the rest of the solve would take, with as many threads.
    #[getter]
    fn seconds(&self) -> f64 {
        self.0.seconds
    }

    /// The remaining time on one core, in hours.
    #[getter(coreHours)]
    fn core_hours(&self) -> f64 {
        self.0.core_hours()
    }

    /// The best objective value that the trial found.
    #[getter]
    fn objective(&self) -> Option<f64> {
        self.0.answer.solution.as_ref().map(|solution| solution.objective)
    }

    /// The bound that the trial proved.
    #[getter]
    fn bound(&self) -> f64 {
        self.0.answer.bound
    }

    fn __repr__(&self) -> String {
        orbitope_cli::describe_estimate(&self.0)
    }
}

#[pymethods]
impl State {
    fn estimate(
        slf: &Bound<Self>,
        settings: SolveSettings,
        run_options: RunOptions,
    ) -> PyResult<Estimate> {
        let state = Self::prepare_solve(slf)?;
        state.require_single_problem(&settings)?;
        let folded = state.gurobi_model.fold_ranges();
        let problem = folded
            .as_ref()
            .unwrap_or(&state.gurobi_model.model)
            .to_problem()
            .map_err(errors::from_model)?;
        let estimate = run_without_gil(slf.py(), &settings, &state.interrupt, |job| {
            run_options.configure_job(job.clone()).estimate(&problem, &mut drop)
        })?;
        estimate.map(Estimate).map_err(|error| errors::from_model(error.into()))
    }
}
