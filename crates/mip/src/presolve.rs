//! The first phase: presolve, solve small components, probe, and create the first worker.

use std::sync::Arc;

use orbitope_base::Idx;
use orbitope_model::{Col, Event, LogEntry, Problem, Region};
use orbitope_presolve::{LinearizedProblem, PostsolveStack, PresolveOptions};
use orbitope_propagate::probe_binaries;
use orbitope_search::{Goal, PresolvedProblem, TaskContext};

use crate::Settings;
use crate::components::solve_small_components;
use crate::node_solver::Exit;
use crate::warm_start::WarmStartData;
use crate::worker::Worker;

/// The work of presolve for each nonzero, besides probing.
const PRESOLVE_WORK_PER_NONZERO: u64 = 300;
/// Probing gets `PROBING_WORK`, plus `PROBING_WORK_PER_NONZERO` for each nonzero.
const PROBING_WORK: u64 = 300_000;
const PROBING_WORK_PER_NONZERO: u64 = 100;

/// The input of a presolve.
pub(crate) struct Presolver {
    settings: Arc<Settings>,
    /// After a restart, the previous problem within its global bounds.
    restarted: Option<(LinearizedProblem, PostsolveStack)>,
    warm_start: Option<WarmStartData>,
}

/// A problem that is being presolved.
struct Reduction {
    reduced: LinearizedProblem,
    postsolve_stack: PostsolveStack,
    warm_start: WarmStartData,
}

impl Presolver {
    pub fn new(settings: Arc<Settings>, warm_start: Option<WarmStartData>) -> Self {
        Self { settings, restarted: None, warm_start }
    }

    pub fn for_restart(worker: &Worker) -> Self {
        let solver = &worker.solver;
        let get_bounds = |col| solver.domain.global_bounds(col);
        let reduced = solver.presolved.create_subproblem(get_bounds, std::iter::empty());
        Self {
            settings: Arc::clone(&solver.settings),
            restarted: Some((reduced, solver.presolved.postsolve_stack.clone())),
            warm_start: Some(WarmStartData::for_restart(worker)),
        }
    }

    /// Fails with `Exit::Pruned` if the problem is infeasible.
    pub fn create_worker(self, context: &mut TaskContext) -> Result<Box<Worker>, Exit> {
        context.check_limits()?;
        let Self { settings, restarted, warm_start } = self;
        let (model, is_restart) = (context.model, restarted.is_some());
        let (reduced, postsolve_stack) = restarted
            .unwrap_or_else(|| ((**model.linearize()).clone(), model.create_postsolve_stack()));
        let warm_start = warm_start.unwrap_or_else(|| {
            WarmStartData::new(reduced.problem.variables().len(), &context.request.hints.priorities)
        });
        let mut reduction = Reduction { reduced, postsolve_stack, warm_start };
        if settings.allows_presolve(context.request) {
            reduction.presolve(&settings, context)?;
            if solve_small_components(&mut reduction.reduced, &settings, context)? > 0 {
                reduction.presolve(&settings, context)?;
            }
            context.emit_event(|| describe_problem(&reduction.reduced.problem, is_restart));
        }

        let Reduction { reduced, postsolve_stack, warm_start } = reduction;
        let mut domain = reduced.create_domain();
        let probing_work = compute_probing_work(&reduced.problem, &settings);
        let implications = probe_binaries(&mut domain, probing_work, context.stop)
            .map_err(|_| Exit::Pruned("probing"))?;
        context.check_stop()?;
        let presolved = Arc::new(PresolvedProblem::new(reduced, postsolve_stack, implications));
        Ok(Box::new(Worker::new(presolved, settings, domain, warm_start, context.request)))
    }
}

impl Reduction {
    fn presolve(&mut self, settings: &Settings, context: &mut TaskContext) -> Result<(), Exit> {
        let scope = PresolveOptions {
            protected_columns: self.find_resumed_columns(context),
            keeps_all_solutions: context.request.goal != Goal::Optimize,
            probing_work: compute_probing_work(&self.reduced.problem, settings),
        };
        context.add_work(PRESOLVE_WORK_PER_NONZERO * self.reduced.problem.nonzero_count() as u64);
        let (reduced, postsolve) =
            self.reduced.presolve(scope, context.stop).ok_or(Exit::Pruned("presolve"))?;
        self.reduced = reduced;
        self.warm_start.apply_presolve(&postsolve);
        self.postsolve_stack.push(postsolve);
        Ok(context.check_stop()?)
    }

    /// Returns the variables that the resumed subproblems restrict. Presolve must not trade a
    /// solution inside those subproblems for an equal one outside, so it leaves these unchanged.
    fn find_resumed_columns(&self, context: &TaskContext) -> Vec<Col> {
        let Some(resumed) = context.request.get_resumed_subproblems() else { return Vec::new() };
        let mut is_restricted =
            vec![false; self.postsolve_stack.linearized.problem.variables().len()];
        let mut mark_region = Region::create_translator((), |(), restrictions| {
            restrictions.iter().for_each(|(col, _)| is_restricted[col.index()] = true);
        });
        resumed.subproblems.iter().for_each(|subproblem| mark_region(&subproblem.region));
        drop(mark_region);
        let cols = self.reduced.problem.variables().indices();
        cols.filter(|&col| is_restricted[self.postsolve_stack.find_origin(col).index()]).collect()
    }
}

fn compute_probing_work(problem: &Problem, settings: &Settings) -> u64 {
    (PROBING_WORK + PROBING_WORK_PER_NONZERO * problem.nonzero_count() as u64)
        >> (2 * settings.depth)
}

fn describe_problem(problem: &Problem, is_restart: bool) -> Event {
    Event::Log(LogEntry::Presolved {
        row_count: problem.row_bounds().len(),
        column_count: problem.variables().len(),
        integer_count: Some(problem.variables().iter().filter(|it| it.kind.is_integer()).count()),
        nonzero_count: problem.nonzero_count(),
        is_restart,
    })
}
