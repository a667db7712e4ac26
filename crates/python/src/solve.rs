//! Solves, which run with the GIL released.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use orbitope::{Interrupt, Job, ModelError, Parameters, SolveError, Solved, Status};
use pyo3::prelude::*;

use crate::callback::{CallbackAdapter, Callbacks};
use crate::distributed::{RunOptions, split_save_error};
use crate::errors::{self, Code};
use crate::gurobi_model::Field;
use crate::signals::{SigintGuard, SigtermGuard};
use crate::state::{Item, Results, State};

/// The solver's parameters that have been set, and whether this is Python's main thread.
#[derive(FromPyObject)]
pub struct SolveSettings(Vec<(String, f64)>, bool);

impl SolveSettings {
    pub fn to_parameters(&self) -> PyResult<Parameters> {
        let mut parameters = Parameters::default();
        for (name, value) in &self.0 {
            parameters.set(name, *value).map_err(|error| Code::InvalidArgument.error(error))?;
        }
        Ok(parameters)
    }

    pub fn has_lazy_rows(&self) -> bool {
        self.to_parameters().is_ok_and(|parameters| parameters.lazy_constraints() > 0)
    }
}

/// Runs `work` with the GIL released. SIGINT raises `interrupt`, and a panic becomes an error.
pub fn run_without_gil<T: Send>(
    py: Python,
    settings: &SolveSettings,
    interrupt: &Interrupt,
    work: impl FnOnce(&Job) -> T + Send,
) -> PyResult<T> {
    let job = Job::start(settings.to_parameters()?, interrupt.clone());
    let _sigint_guard = SigintGuard::start(py, interrupt.clone(), settings.1);
    py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&job)))).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        Code::Internal.error(format!("the solver failed, which is a bug in Orbitope: {cause}"))
    })
}

impl State {
    /// Updates the model and resets its interrupt.
    pub fn prepare_solve<'py>(slf: &Bound<'py, Self>) -> PyResult<PyRef<'py, Self>> {
        let mut state = Self::borrow_for_edit(slf)?;
        state.apply_queue();
        state.gurobi_model.check_inferred_types()?;
        state.interrupt = Interrupt::default();
        drop(state);
        Ok(slf.try_borrow()?)
    }

    fn solve_scenarios(
        &self,
        job: &Job,
        adapter: &mut CallbackAdapter,
    ) -> Result<Results, ModelError> {
        if self.scenarios.is_empty() {
            let folded_model = self.gurobi_model.fold_ranges().map(Arc::new);
            adapter.begin_solve(folded_model.clone(), job);
            let model = folded_model.as_deref().unwrap_or(&self.gurobi_model.model);
            let solved = Some(model.solve_guided(job, adapter)?);
            if let Some(folded) = &folded_model {
                self.gurobi_model.model.inherit_solution(folded);
            }
            return Ok(Results { solved, folded_model, ..Results::default() });
        }
        if job.has_checkpoint_or_cluster() {
            return Err(SolveError::NotResumable("scenarios").into());
        }
        let (mut scenarios, mut job) = (Vec::new(), job.clone());
        for scenario in &self.scenarios {
            let mut gurobi_model = self.gurobi_model.clone();
            for (&field, &value) in &scenario.changes {
                let item = match field {
                    Field::Lower(var) | Field::Upper(var) | Field::Cost(var) => Item::Var(var),
                    Field::Rhs(constr) => Item::Constr(constr),
                };
                if self.contains(item) {
                    gurobi_model.set_field(field, value);
                }
            }
            gurobi_model.compact();
            let model = Arc::new(gurobi_model.model);
            adapter.begin_solve(Some(model.clone()), &job);
            let solved = model.solve_guided(&job, adapter)?;
            job.deduct_from_limits(&solved.answer);
            scenarios.push(solved);
        }
        let solved = aggregate_scenarios(&scenarios, self.gurobi_model.model.sense().sign());
        Ok(Results { solved, scenarios, ..Results::default() })
    }
}

/// Returns the best scenario's result, with the statistics summed over `scenarios` and the status
/// of the first unfinished one.
fn aggregate_scenarios(scenarios: &[Solved], sign: f64) -> Option<Solved> {
    let cost = |solved: &Solved| solved.objective().map_or(f64::INFINITY, |value| sign * value);
    let mut best = scenarios.iter().min_by(|one, other| cost(one).total_cmp(&cost(other)))?.clone();
    let answers = || scenarios.iter().map(|solved| &solved.answer);
    let is_unfinished =
        |status: &Status| !matches!(status, Status::Optimal | Status::Infeasible | Status::Cutoff);
    best.answer.status =
        answers().map(|answer| answer.status).find(is_unfinished).unwrap_or(best.status());
    best.answer.bound =
        sign * answers().map(|answer| sign * answer.bound).fold(f64::INFINITY, f64::min);
    best.answer.nodes = answers().map(|answer| answer.nodes).sum();
    best.answer.iterations = answers().map(|answer| answer.iterations).sum();
    best.answer.work = answers().map(|answer| answer.work).sum();
    best.answer.seconds = answers().map(|answer| answer.seconds).sum();
    Some(best)
}

#[pymethods]
impl State {
    fn optimize(
        slf: &Bound<Self>,
        settings: SolveSettings,
        callbacks: Callbacks,
        run_options: RunOptions,
    ) -> PyResult<()> {
        let (guard, owner) = (Self::prepare_solve(slf)?, slf.as_unbound());
        let (state, parameters) = (&*guard, settings.to_parameters()?);
        let sigterm_guard = run_options.has_checkpoint().then(|| SigtermGuard::start(slf.py()));
        let (results, exception) = run_without_gil(slf.py(), &settings, &state.interrupt, |job| {
            let sense = state.gurobi_model.model.sense();
            let mut adapter =
                CallbackAdapter::new(owner, &callbacks, parameters, state.interrupt.clone(), sense);
            (
                state.solve_scenarios(&run_options.configure_job(job.clone()), &mut adapter),
                adapter.error,
            )
        })?;
        let (results, save_error) = split_save_error(slf.py(), &state.gurobi_model.model, results);
        drop((guard, sigterm_guard));
        // After an exception in the callback, solutions may violate lazy rows that it did not add.
        let is_unchecked = exception.is_some() && settings.has_lazy_rows();
        let results = if is_unchecked { Ok(Results::default()) } else { results };
        let solve_error = match results {
            Ok(results) => {
                Self::borrow_for_edit(slf)?.results = results;
                save_error
            }
            Err(error) => Some(errors::from_model(error)),
        };
        exception.or(solve_error).map_or(Ok(()), Err)
    }

    /// Finds an irreducible infeasible subset, and returns its size.
    fn compute_iis(slf: &Bound<Self>, settings: SolveSettings) -> PyResult<usize> {
        let guard = Self::prepare_solve(slf)?;
        let (model, interrupt) = (&guard.gurobi_model.model, &guard.interrupt);
        let conflict = run_without_gil(slf.py(), &settings, interrupt, |job| model.conflict(job))?;
        drop(guard);
        let conflict = conflict.map_err(errors::from_model)?;
        Ok(Self::borrow_for_edit(slf)?.results.iis.insert(conflict).members.len())
    }

    fn terminate(&self) {
        self.interrupt.raise();
    }
}
