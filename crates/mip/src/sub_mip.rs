//! Sub-MIPs: recursive solves, silent and on the calling thread.

use std::sync::Arc;

use orbitope_model::{EventCallback, Outcome};
use orbitope_presolve::LinearizedProblem;
use orbitope_search::{
    LpSnapshot, Purpose, SearchContext, SearchLimits, SearchModel, SearchStatistics, SolveRequest,
    SubMipSolver, SubsolverList, TaskContext, run_search,
};
use orbitope_simplex::{LpStatus, SimplexLimits};

use crate::heuristics::{Dive, DiveRule, SimpleRounding};
use crate::node_solver::NodeSolver;
use crate::warm_start::WarmStartData;
use crate::{BranchAndCut, Settings};

pub(crate) struct SubMip {
    pub problem: LinearizedProblem,
    pub cutoff: f64,
    /// Without a limit, the sub-MIP stands in for the outer search, and its nodes count there.
    pub work_limit: Option<u64>,
    pub warm_start: Option<WarmStartData>,
}

impl SubMip {
    /// Solves the sub-MIP, and adds its statistics to `outer`.
    pub fn solve(self, outer_settings: &Settings, outer: &mut TaskContext) -> Outcome {
        let (outer_limits, spent) = (outer.request.limits, outer.total_statistics());
        let counts_nodes = self.work_limit.is_none();
        let limits = SearchLimits {
            cutoff: Some(self.cutoff),
            work: outer_limits
                .work
                .saturating_sub(spent.work)
                .min(self.work_limit.unwrap_or(u64::MAX)),
            iteration_count: outer_limits.iteration_count.saturating_sub(spent.iteration_count),
            node_count: if counts_nodes { outer_limits.node_count } else { u64::MAX },
            ..SearchLimits::default()
        };
        let request = SolveRequest {
            purpose: Purpose::SubMip,
            limits,
            is_symmetry_enabled: false,
            heuristic_fraction: outer.request.heuristic_fraction,
            seed: outer.request.seed + spent.node_count,
            ..SolveRequest::default()
        };
        let settings = Settings {
            cuts: outer_settings.cuts,
            depth: outer_settings.depth + 1,
            has_warm_start: self.warm_start.is_some(),
            ..Settings::default()
        };
        let (problem, mut listener) = (Arc::new(self.problem), EventCallback(drop));
        let mut subsolvers = SubsolverList::default();
        subsolvers.push(BranchAndCut::with_warm_start(settings, self.warm_start));
        let work_clock = outer.create_work_clock();
        let context = SearchContext { work_clock, ..SearchContext::new(outer.stop, &mut listener) };
        let model = SearchModel::from_linearized(&problem);
        let outcome = run_search(&model, &request, subsolvers, context).outcome;
        let work = outcome.work.max(outcome.critical_path);
        let node_count = if counts_nodes { outcome.node_count } else { 0 };
        outer.add_statistics(
            SearchStatistics { node_count, iteration_count: outcome.iteration_count, work },
            work,
        );
        outcome
    }
}

/// Returns a solver for sub-MIPs that has no warm start.
pub fn create_sub_mip_solver(settings: Settings) -> Arc<dyn SubMipSolver> {
    Arc::new(NeighborhoodSolver { settings: Arc::new(settings), warm_start: None })
}

/// Solves restrictions of the problem that `warm_start` belongs to.
pub(crate) struct NeighborhoodSolver {
    pub settings: Arc<Settings>,
    pub warm_start: Option<WarmStartData>,
}

impl SubMipSolver for NeighborhoodSolver {
    fn solve_sub_mip(
        &self,
        problem: LinearizedProblem,
        work_limit: u64,
        context: &mut TaskContext,
    ) -> Outcome {
        // The stored basis has no status for lazy rows.
        let warm_start = self.warm_start.clone().filter(|_| context.lazy_rows().len() == 0);
        SubMip { problem, cutoff: context.cutoff(), work_limit: Some(work_limit), warm_start }
            .solve(&self.settings, context)
    }

    fn run_dive(
        &self,
        snapshot: &LpSnapshot,
        max_fractional_count: usize,
        work_limit: u64,
        context: &mut TaskContext,
    ) -> Vec<f64> {
        let Some(warm_start) = &self.warm_start else { return snapshot.values.clone() };
        let (presolved, settings) = (Arc::clone(&snapshot.presolved), Arc::clone(&self.settings));
        let solver = &mut NodeSolver::new(
            presolved,
            settings,
            snapshot.domain.clone(),
            warm_start,
            context.request,
        );
        solver.debug_solution = None;
        solver.discard_unreported_work();
        let limits = SimplexLimits { max_work: work_limit, ..SimplexLimits::default() };
        let values = if solver.solve_lp(limits, context) == LpStatus::Optimal {
            let (pseudocosts, rounding) = (&warm_start.pseudocosts, &mut SimpleRounding::default());
            let dive = Dive { solver, pseudocosts, rounding, rule: DiveRule::Nearest };
            dive.run(max_fractional_count, work_limit, context)
        } else {
            snapshot.values.clone()
        };
        solver.flush_statistics(context);
        values
    }
}
