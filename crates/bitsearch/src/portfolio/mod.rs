//! Solves one connected packing by interleaving the cover search, the Russian doll search and local
//! search.
//!
//! Neither exact search is always faster, and the rows do not predict which will be. So both run,
//! each estimates its remaining work, and the one with the lower estimate gets most of the work.

mod bound_search;
mod resume;
#[cfg(test)]
mod tests;

use orbitope_base::{Rng, Stop};
use orbitope_symmetry::Symmetries;

use self::bound_search::BoundSearch;
pub use self::resume::ResumeMode;
use crate::Settings;
use crate::cover::{CoverTree, Sampler, Subproblem};
use crate::dolls::Dolls;
use crate::frontier::{Frontier, SearchStatistics};
use crate::local_search::{LocalSearch, compute_local_search_budget};
use crate::packing::{Solution, Weight};
use crate::reformulation::Component;
use crate::rounds::{MIN_ROUND_BUDGET, RoundExecutor, Work};
use crate::side::SideConstraints;

/// A round's budget is the completed work divided by this, within per-worker limits. Short rounds
/// waste time on waking threads; long rounds waste it on waiting for them, and delay a stop.
const ROUNDS_PER_DOUBLING: Work = 24;
const MAX_ROUND_BUDGET: Work = 10_000_000;
/// Workers exceed the budget of a cover search round by uneven amounts, and then wait for each
/// other. So once the dolls' remaining work is this multiple of the cover search's, the cover
/// search divides its remaining work into about that many rounds, of at most `MAX_EXTENDED_BUDGET`.
const MIN_DOMINANCE_RATIO: f64 = 3.0;
const MAX_EXTENDED_BUDGET: f64 = 1e6;
/// Once the remaining work is below both this and the completed work, only the search with the
/// lower estimate runs.
const FINAL_PHASE_WORK: f64 = 1e7;

/// Local search gets at least this fraction of its usual budget, however much work earlier runs did.
const MIN_CURRENT_RUN_FRACTION: f64 = 0.06;
/// The minimum fraction of the work for the search with the higher estimate, in case the estimates
/// are wrong.
const MIN_WORK_FRACTION: f64 = 0.02;
/// The work per row entry that the cover search does before the dolls start, since easy packings
/// are solved in less than the dolls' setup work. It also limits the first round of local search.
const INITIAL_WORK_PER_ENTRY: Work = 100;
/// A resumed cover search runs alone for as much work as it had done, up to this limit.
const MAX_RESUMED_INITIAL_WORK: Work = 100_000_000;
/// Sampling only serves progress reports, so it is limited to this fraction of the cover search's
/// work. Until the first sample, the estimate uses the subproblems' tree weights.
const SAMPLING_FRACTION: f64 = 0.002;
/// Work estimates are clamped to this value, which no real run reaches.
const MAX_WORK_ESTIMATE: f64 = 1e30;

pub(crate) struct Portfolio<'a> {
    component: &'a Component,
    pub best: Solution,
    /// An upper bound on the weight of any solution; during enumeration, of any solution not yet
    /// found.
    pub bound: Weight,
    tree: CoverTree<'a>,
    frontier: Frontier<Subproblem>,
    cover: SearchStatistics,
    /// One for each worker, made on first use.
    local_searches: Vec<LocalSearch<'a>>,
    dolls: Option<Dolls<'a>>,
    bound_search: BoundSearch,
    rng: Rng,
    sampler: Sampler,
    /// The work of the cover search before it was resumed, and the tree weight that was open then.
    resumed_cover_work: Work,
    resumed_tree_weight: f64,
    role: ResumeMode,
    /// The [`RoundExecutor::idle_work`] of each search. It counts towards that search's fraction of
    /// the work, or a trailing search that parallelises poorly would take much of the time.
    cover_idle_work: Work,
    dolls_idle_work: Work,
}

impl<'a> Portfolio<'a> {
    pub fn new(
        component: &'a Component,
        symmetries: Option<&'a Symmetries>,
        settings: &'a Settings,
        stop: &'a Stop,
    ) -> Self {
        let side = component.side.as_deref();
        let tree =
            CoverTree { side, ..CoverTree::new(&component.packing, symmetries, settings, stop) };
        let best = component.create_initial_solution();
        Self {
            component,
            bound: side.map_or(tree.total_weight, |side| side.max_weight),
            frontier: Frontier::new(tree.root()),
            tree,
            cover: SearchStatistics { best: best.clone(), ..SearchStatistics::default() },
            best,
            local_searches: Vec::new(),
            dolls: None,
            bound_search: BoundSearch::default(),
            rng: Rng::with_seed(settings.seed),
            sampler: Sampler::new(settings.seed),
            resumed_cover_work: 0,
            resumed_tree_weight: 1.0,
            role: ResumeMode::Portfolio,
            cover_idle_work: 0,
            dolls_idle_work: 0,
        }
    }

    /// Makes the searches enumerate all solutions that are as good as `optimum`, up to symmetry.
    /// The enumeration is complete once `bound` is below the weight of `best`.
    pub fn start_enumeration(&mut self, optimum: Solution) {
        self.best = match self.tree.side.filter(|side| side.is_feasibility_problem) {
            Some(side) => Solution { items: Vec::new(), weight: side.min_weight },
            None => optimum,
        };
        self.cover.start_enumeration(self.best.weight);
    }

    /// Returns the solutions enumerated since the last call.
    pub fn take_enumerated_solutions(&mut self) -> Vec<Solution> {
        let dolls =
            self.dolls.iter_mut().flat_map(|dolls| &mut dolls.statistics.enumerated_solutions);
        self.cover.enumerated_solutions.iter_mut().chain(dolls).flat_map(std::mem::take).collect()
    }

    fn is_enumerating(&self) -> bool {
        self.cover.enumerated_solutions.is_some()
    }

    /// Runs whichever activity is due, for one round.
    pub fn run_round(&mut self, executor: &mut RoundExecutor) {
        executor.adjust_thread_count(self.work().saturating_add(self.resumed_work()));
        let thread_count = executor.thread_count();
        let budget = (self.work() / ROUNDS_PER_DOUBLING / thread_count as Work)
            .clamp(MIN_ROUND_BUDGET, MAX_ROUND_BUDGET);
        let initial_work =
            INITIAL_WORK_PER_ENTRY * self.component.packing.rows.entries().len() as Work;
        if self.role == ResumeMode::LocalSearch {
            self.run_local_search(executor, thread_count, budget);
        } else if self.role != ResumeMode::Portfolio && self.dolls.is_some() {
            self.run_doll_search(executor, budget);
        } else if self.role != ResumeMode::Portfolio {
            self.run_cover_search(executor, budget);
        } else if !self.is_enumerating() && self.local_searches.is_empty() {
            self.run_local_search(executor, 1, budget.min(initial_work));
        } else if !self.is_enumerating() && self.cover.work > 0 && self.is_local_search_due() {
            self.run_local_search(executor, thread_count, budget);
        } else if !self.is_enumerating() && self.is_bound_search_due() {
            let results = (&mut self.best, &mut self.bound);
            self.bound_search.run_round(&self.tree, executor, budget, results);
        } else if self.cover.work
            >= initial_work.max(self.resumed_cover_work.min(MAX_RESUMED_INITIAL_WORK))
            && (self.dolls.is_none() || self.is_doll_search_due())
        {
            self.run_doll_search(executor, budget);
        } else {
            self.run_cover_search(executor, budget.max(self.compute_extended_budget(executor)));
            if self.is_sample_due(executor) {
                self.sampler.take_samples(&self.tree, &self.frontier, &self.cover.best, executor);
            }
        }
        let is_solved = |side: &SideConstraints| {
            side.is_feasibility_problem && self.best.weight >= side.min_weight
        };
        if self.tree.side.is_some_and(is_solved) && !self.is_enumerating() {
            self.bound = self.best.weight;
        }
    }

    pub fn nodes(&self) -> u64 {
        self.cover.nodes + self.dolls.as_ref().map_or(0, |dolls| dolls.statistics.nodes)
    }

    pub fn work(&self) -> Work {
        self.local_search_work()
            + self.cover.work
            + self.dolls_work()
            + self.bound_search.statistics.work
    }

    /// Returns an estimate of the remaining work.
    pub fn estimate_remaining_work(&self) -> f64 {
        self.estimate_remaining_cover_work().min(self.estimate_remaining_dolls_work())
    }

    /// Returns a more accurate estimate, from samples if there are any. Scheduling does not depend
    /// on it.
    pub fn estimate_remaining_work_from_samples(&self) -> f64 {
        let tree_weight = self.frontier.open().map(|subproblem| subproblem.tree_weight).sum();
        let cover = self
            .sampler
            .estimate_remaining_work(tree_weight)
            .unwrap_or_else(|| self.estimate_remaining_cover_work());
        cover.min(self.estimate_remaining_dolls_work())
    }

    pub fn sampling_work(&self) -> Work {
        self.sampler.work
    }

    fn is_sample_due(&self, executor: &RoundExecutor) -> bool {
        let work_budget = if self.tree.settings.is_estimation_run {
            self.cover.work
        } else {
            (SAMPLING_FRACTION * self.cover.work as f64) as Work
        };
        self.sampler.is_within_budget(work_budget, executor) && !self.is_enumerating()
    }

    fn compute_extended_budget(&self, executor: &RoundExecutor) -> Work {
        let remaining_work = self.estimate_remaining_cover_work();
        let is_dominant = self.dolls.is_some()
            && MIN_DOMINANCE_RATIO * remaining_work < self.estimate_remaining_dolls_work();
        if is_dominant {
            (remaining_work / MIN_DOMINANCE_RATIO / executor.thread_count() as f64)
                .min(MAX_EXTENDED_BUDGET) as Work
        } else {
            0
        }
    }

    fn is_in_final_phase(&self) -> bool {
        self.estimate_remaining_work() < FINAL_PHASE_WORK.min(self.work() as f64)
    }

    /// Returns this run's fraction of the total work. A resumed search was the faster one in
    /// earlier runs, so while the fraction is small, the initial estimates of the other searches
    /// get little weight.
    fn compute_current_run_fraction(&self) -> f64 {
        let earlier = self.resumed_work() as f64;
        1.0 - earlier / (earlier + self.work() as f64).max(1.0)
    }

    /// The work of the runs that this one resumes.
    fn resumed_work(&self) -> Work {
        self.resumed_cover_work.saturating_add(self.resumed_dolls_work())
    }

    fn resumed_dolls_work(&self) -> Work {
        self.dolls.as_ref().map_or(0, |dolls| dolls.total_work() - dolls.statistics.work)
    }

    fn is_local_search_due(&self) -> bool {
        let completed_work = self.work() as f64;
        let work_budget = compute_local_search_budget(
            self.compute_current_run_fraction().max(MIN_CURRENT_RUN_FRACTION) * completed_work,
            completed_work + self.estimate_remaining_work(),
        );
        (self.local_search_work() as f64) < work_budget && !self.is_in_final_phase()
    }

    fn is_bound_search_due(&self) -> bool {
        let (completed_work, gap) = (self.work() as f64, self.bound - self.best.weight);
        self.bound_search.is_due(completed_work, self.estimate_remaining_work(), gap)
    }

    fn is_doll_search_due(&self) -> bool {
        if self.is_in_final_phase() {
            return self.estimate_remaining_dolls_work() < self.estimate_remaining_cover_work();
        }
        // Squaring favours the faster search sooner: one with a third of the remaining work gets
        // 90%.
        let squared_work_ratio =
            (self.estimate_remaining_dolls_work() / self.estimate_remaining_cover_work()).powi(2);
        let (current_run_fraction, has_doll_snapshot) =
            (self.compute_current_run_fraction(), self.resumed_dolls_work() > 0);
        let fraction = current_run_fraction / (1.0 + squared_work_ratio)
            + if has_doll_snapshot { 1.0 - current_run_fraction } else { 0.0 };
        let fraction = fraction.clamp(MIN_WORK_FRACTION, 1.0 - MIN_WORK_FRACTION);
        let dolls_cost = self.dolls_work() + self.dolls_idle_work;
        (dolls_cost as f64)
            < fraction * (dolls_cost + self.cover.work + self.cover_idle_work) as f64
    }

    fn run_local_search(&mut self, executor: &mut RoundExecutor, job_count: usize, budget: Work) {
        while self.local_searches.len() < job_count {
            self.local_searches.push(LocalSearch::new(self.component, self.rng.fork()));
        }
        let searches = &mut self.local_searches[..job_count];
        executor.run_jobs(&mut *searches, |search| {
            let start_work = search.statistics.work;
            search.statistics.best.update_if_better(&self.best);
            search.run_search(budget, self.bound);
            search.statistics.work - start_work
        });
        searches.iter().for_each(|search| self.best.update_if_better(&search.statistics.best));
    }

    fn run_cover_search(&mut self, executor: &mut RoundExecutor, budget: Work) {
        if !self.is_enumerating() {
            self.cover.best.update_if_better(&self.best);
        }
        let start_idle_work = executor.idle_work();
        self.frontier.run_round(&self.tree, executor, budget, &mut self.cover);
        self.cover_idle_work += executor.idle_work() - start_idle_work;
        self.best.update_if_better(&self.cover.best);
        let open_bounds = self.frontier.open().map(|subproblem| subproblem.bound);
        self.bound = self.bound.min(open_bounds.fold(self.cover.best.weight, Weight::max));
    }

    fn run_doll_search(&mut self, executor: &mut RoundExecutor, budget: Work) {
        let dolls = self.dolls.get_or_insert_with(|| {
            Dolls::new(self.component, self.tree.symmetries, self.tree.settings.vector_path)
        });
        dolls.is_enumerating = self.cover.enumerated_solutions.is_some();
        let start_idle_work = executor.idle_work();
        dolls.run_round(executor, budget, &self.best);
        self.dolls_idle_work += executor.idle_work() - start_idle_work;
        if !dolls.is_enumerating {
            let mut statistics = SearchStatistics {
                best: std::mem::take(&mut self.best),
                ..SearchStatistics::default()
            };
            statistics.offer_solution(dolls.statistics.best.clone(), self.tree.side);
            self.best = statistics.best;
        }
        self.bound = self.bound.min(dolls.bound());
    }

    fn local_search_work(&self) -> Work {
        self.local_searches.iter().map(|search| search.statistics.work).sum()
    }

    fn dolls_work(&self) -> Work {
        self.dolls.as_ref().map_or(0, |dolls| dolls.statistics.work)
    }

    fn estimate_remaining_cover_work(&self) -> f64 {
        // Until a subproblem is finished, the minimum tree weight in progress indicates the tree's
        // depth.
        let min_tree_weight = self
            .frontier
            .iter_next_subproblems()
            .map(|subproblem| subproblem.tree_weight)
            .fold(1.0, f64::min);
        let tree_weight = self.cover.finished_tree_weight.max(min_tree_weight / 2.0);
        (self.cover.work as f64 * (1.0 / tree_weight - 1.0)).clamp(1.0, MAX_WORK_ESTIMATE)
    }

    fn estimate_remaining_dolls_work(&self) -> f64 {
        self.dolls.as_ref().map_or(MAX_WORK_ESTIMATE, |dolls| {
            dolls.estimate_remaining_work().clamp(1.0, MAX_WORK_ESTIMATE)
        })
    }
}
