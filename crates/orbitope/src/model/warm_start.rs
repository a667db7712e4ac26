//! The warm start data that a model keeps between solves.
//!
//! The first solve of a linear program is cold, with presolve, and stores its basis. The next solve
//! builds a `Simplex` on that basis, which is then kept and receives all edits. For any other
//! model, the best solution is stored as a MIP start, and a search that a limit has ended is
//! stored for `resume`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use orbitope_base::Idx;
use orbitope_lp::{self as lp, Method};
use orbitope_model::{Basis, BasisStatus, Callback, Hints, Status};
use orbitope_simplex::{Sensitivity, Simplex};

use super::resume::SuspendedSearch;
use super::{Constr, Model, ModelError, Var};
use crate::engine::apply_lp_cutoff;
use crate::settings::{apply_tolerances, create_lp_settings};
use crate::{Answer, Job, SolveError};

/// The number of added or removed rows and columns between two solves above which rebuilding the
/// simplex is faster, since each costs a pass over its vectors.
const MAX_DIMENSION_CHANGES: usize = 200;

/// The kinds of edit that can be applied to a stored simplex.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EditKind {
    Bounds,
    Cost,
    Column,
    Row,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WarmStart {
    simplex: Option<Simplex>,
    /// The last basis, by handle, so that it stays valid after any edit.
    var_statuses: Vec<BasisStatus>,
    constr_statuses: Vec<BasisStatus>,
    pub solution: Vec<(Var, f64)>,
    pub suspended_search: Option<Arc<SuspendedSearch>>,
    dimension_change_count: usize,
    /// Whether the last basis is known to be feasible still, which suits the primal method.
    is_feasible: bool,
}

/// Behind a lock so that a solve needs only `&Model`, which its callback can then read too.
#[derive(Debug, Default)]
pub(super) struct WarmStartCell(Mutex<WarmStart>);

impl Clone for WarmStartCell {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

impl WarmStartCell {
    pub fn lock(&self) -> MutexGuard<'_, WarmStart> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_mut(&mut self) -> &mut WarmStart {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn apply_edit(&mut self, change: EditKind, apply: impl FnOnce(&mut Simplex)) {
        let warm_start = self.get_mut();
        warm_start.is_feasible &= matches!(change, EditKind::Cost | EditKind::Column);
        warm_start.dimension_change_count +=
            usize::from(matches!(change, EditKind::Column | EditKind::Row));
        if warm_start.dimension_change_count > MAX_DIMENSION_CHANGES {
            warm_start.simplex = None;
        } else if let Some(simplex) = &mut warm_start.simplex {
            apply(simplex);
        }
    }

    /// Discards the simplex, for an edit that cannot be applied to it.
    pub fn discard_simplex(&mut self) {
        let warm_start = self.get_mut();
        (warm_start.simplex, warm_start.is_feasible) = (None, false);
    }
}

impl WarmStart {
    fn has_basis(&self) -> bool {
        !self.var_statuses.is_empty() || !self.constr_statuses.is_empty()
    }

    /// A simplex on the last basis, in which newer variables are nonbasic and newer rows are basic.
    fn take_simplex(&mut self, model: &Model) -> Simplex {
        self.simplex.take().unwrap_or_else(|| {
            let get_var_status =
                |var: &Var| *self.var_statuses.get(var.index()).unwrap_or(&NEW_VAR_STATUS);
            let get_constr_status = |constr: &Constr| {
                *self.constr_statuses.get(constr.index()).unwrap_or(&NEW_CONSTR_STATUS)
            };
            let mut simplex = Simplex::new(&model.problem);
            simplex.set_basis(&Basis {
                cols: model.vars().iter().map(get_var_status).collect(),
                rows: model.constrs().iter().map(get_constr_status).collect(),
            });
            simplex
        })
    }

    fn set_basis(&mut self, model: &Model, basis: &Basis) {
        for (&var, &status) in model.vars().iter().zip(basis.cols.iter()) {
            record_status(&mut self.var_statuses, var, status, NEW_VAR_STATUS);
        }
        for (&constr, &status) in model.constrs().iter().zip(basis.rows.iter()) {
            record_status(&mut self.constr_statuses, constr, status, NEW_CONSTR_STATUS);
        }
    }
}

const NEW_VAR_STATUS: BasisStatus = BasisStatus::AtLower;
const NEW_CONSTR_STATUS: BasisStatus = BasisStatus::Basic;

fn record_status(
    statuses: &mut Vec<BasisStatus>,
    handle: impl Idx,
    status: BasisStatus,
    default_status: BasisStatus,
) {
    if statuses.len() <= handle.index() {
        statuses.resize(handle.index() + 1, default_status);
    }
    statuses[handle.index()] = status;
}

impl Model {
    /// Discards the last basis, solution and search, so that the next solve starts cold.
    pub fn reset(&mut self) {
        self.warm_start = WarmStartCell::default();
    }

    /// Makes the last solution of `other`, which must share this model's handles, a start of the
    /// next search, and takes over its unfinished search. It suits a model that is solved through
    /// a modified clone.
    pub fn inherit_solution(&self, other: &Self) {
        let inherited = {
            let source = other.warm_start.lock();
            (source.solution.clone(), source.suspended_search.clone())
        };
        let warm_start = &mut *self.warm_start.lock();
        (warm_start.solution, warm_start.suspended_search) = inherited;
    }

    /// Sets a variable's status in the basis that the next solve starts from.
    /// A basis that is singular, or has the wrong size, is repaired.
    pub fn set_var_status(&mut self, var: Var, status: BasisStatus) {
        self.warm_start.discard_simplex();
        record_status(&mut self.warm_start.get_mut().var_statuses, var, status, NEW_VAR_STATUS);
    }

    /// Sets a constraint's status in the basis that the next solve starts from.
    pub fn set_constr_status(&mut self, constr: Constr, status: BasisStatus) {
        self.warm_start.discard_simplex();
        record_status(
            &mut self.warm_start.get_mut().constr_statuses,
            constr,
            status,
            NEW_CONSTR_STATUS,
        );
    }

    /// The ranges of costs and bounds over which the optimal basis stays optimal, by
    /// [`col`](Self::col) and [`row`](Self::row). There are none unless the model is a linear
    /// program with an optimum. It is solved first, which is quick if it has just been solved.
    pub fn sensitivity(&self, job: &Job) -> Result<Option<Sensitivity>, ModelError> {
        if !self.is_linear_program() {
            return Ok(None);
        }
        self.to_problem()?;
        let mut simplex = self.warm_start.lock().take_simplex(self);
        let settings =
            lp::Settings { method: Method::Dual, ..create_lp_settings(job.parameters()) };
        let problem = apply_tolerances(&self.problem, job.parameters());
        let solved = lp::solve_from_basis(&problem, &mut simplex, &settings, job.stop(), &mut drop);
        Ok((solved.status == Status::Optimal).then(|| simplex.compute_sensitivity()))
    }

    /// Solves a model that is a linear program, from the last basis if there is one.
    pub(super) fn solve_linear_program(
        &self,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Result<Answer, SolveError> {
        let mut warm_start = std::mem::take(&mut *self.warm_start.lock());
        let answer = match self.solve_from_basis(&mut warm_start, job, callback) {
            Some(answer) => answer,
            None => job.solve_guided(&self.problem, &Hints::default(), callback)?,
        };
        match (&answer.vertex, &warm_start.simplex) {
            (Some(vertex), _) => warm_start.set_basis(self, &vertex.basis),
            (None, Some(simplex)) => warm_start.set_basis(self, &simplex.basis()),
            (None, None) => {}
        }
        (warm_start.dimension_change_count, warm_start.is_feasible) =
            (0, answer.status == Status::Optimal);
        *self.warm_start.lock() = warm_start;
        Ok(answer)
    }

    /// Returns `None` if there is no basis to start from, or if a cold solve may do better.
    fn solve_from_basis(
        &self,
        warm_start: &mut WarmStart,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Option<Answer> {
        let started = Instant::now();
        let mut settings = create_lp_settings(job.parameters());
        if settings.method == Method::Barrier || !warm_start.has_basis() {
            warm_start.simplex = None;
            return None;
        }
        if settings.method == Method::Automatic && warm_start.is_feasible {
            settings.method = Method::Primal;
        }
        let mut simplex = warm_start.take_simplex(self);
        let on_event = &mut |event| callback.on_event(event);
        let problem = apply_tolerances(&self.problem, job.parameters());
        let solved = lp::solve_from_basis(&problem, &mut simplex, &settings, job.stop(), on_event);
        let answer = Answer::from_lp_solution(&problem, solved, started).ok()?;
        (answer.status != Status::Numeric).then(|| {
            warm_start.simplex = Some(simplex);
            apply_lp_cutoff(answer, self.sense(), job.parameters())
        })
    }
}
