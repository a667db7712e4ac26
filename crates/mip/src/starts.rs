//! Completing partial solutions: the user's starts, and those that the callback suggests.

use orbitope_base::Idx;
use orbitope_check::check;
use orbitope_model::{Assignment, Bounds, Engine};
use orbitope_search::{
    Acquisition, Demand, InvalidSolution, SharedState, Subsolver, SubsolverProgress, TaskContext,
};

use crate::Settings;
use crate::sub_mip::SubMip;

/// Completing a start may take `START_WORK`, plus `START_WORK_PER_NONZERO` for each nonzero.
const START_WORK: u64 = 1_000_000_000;
const START_WORK_PER_NONZERO: u64 = 10_000;

/// The subsolver that completes and submits [`SharedState::suggestions`].
pub struct StartCompletion {
    settings: Settings,
    is_deferred: bool,
}

impl StartCompletion {
    /// Creates the subsolver. It goes first, unless `is_deferred` is set and every start is partial.
    /// It then goes just before branch-and-cut starts.
    pub fn new(settings: Settings, is_deferred: bool) -> Self {
        Self { settings, is_deferred }
    }
}

impl Subsolver for StartCompletion {
    type Worker = (Vec<Assignment>, Settings);

    fn engine(&self) -> Engine {
        Engine::BranchAndCut
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        let is_partial = |start: &Assignment| start.len() < shared.model.original.variables().len();
        let is_deferred = self.is_deferred && shared.suggestions.iter().all(is_partial);
        match (shared.suggestions.is_empty(), is_deferred) {
            (true, _) => Demand::default(),
            (false, true) => Demand {
                work: shared.model.estimate_first_lp_work(),
                weight: 1.0,
                ..Demand::default()
            },
            (false, false) => Demand { weight: f64::INFINITY, ..Demand::default() },
        }
    }

    /// It occupies every free thread, so that no other first solution overtakes a start.
    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<Self::Worker> {
        let worker = (std::mem::take(&mut shared.suggestions), self.settings.clone());
        Acquisition::Task { worker, thread_count: free_thread_count, expected_work: 0 }
    }

    fn run_task((suggestions, settings): &mut Self::Worker, context: &mut TaskContext) {
        for assignment in suggestions {
            if let Some(values) = complete_assignment(assignment, settings, context) {
                let values =
                    context.model.create_postsolve_stack().extract_original_values(&values);
                context.add_work(context.model.check_work());
                context.submit_solution(values);
            }
        }
    }

    fn release_worker(
        &mut self,
        _: Self::Worker,
        _: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        SubsolverProgress::default()
    }
}

/// The values of continuous variables count only in an assignment that is complete and feasible.
fn complete_assignment(
    assignment: &Assignment,
    settings: &Settings,
    context: &mut TaskContext,
) -> Option<Vec<f64>> {
    let model = context.model;
    let mut values = vec![f64::NAN; model.original.variables().len()];
    assignment.iter().for_each(|&(col, value)| values[col.index()] = value);
    if check(model.original, &values).violations.is_empty() {
        return Some(values);
    }
    let mut problem = (**model.linearize()).clone();
    for &(col, value) in assignment.iter().filter(|(_, value)| value.is_finite()) {
        let variable = problem.problem.variable_mut(col);
        if variable.kind.is_integer() {
            let Bounds { lower, upper } = variable.bounds;
            variable.bounds = Bounds::new(lower.max(value.round()), upper.min(value.round()));
        }
    }
    problem.problem.add_constraints(context.lazy_rows());
    let work_limit =
        Some(START_WORK + START_WORK_PER_NONZERO * problem.problem.nonzero_count() as u64);
    let sub_mip = SubMip { problem, cutoff: context.cutoff(), work_limit, warm_start: None };
    sub_mip.solve(settings, context).values.map(|values| values.to_vec())
}
