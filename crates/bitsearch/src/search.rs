//! Solves the components of a reformulation one after another, in steps whose work the caller
//! limits.

use orbitope_base::{IndexVec, Stop};
use orbitope_model::{Col, Engine, Event, LogEntry, Outcome, Progress, Status};
use orbitope_model::{OpenSubproblems, Region, SearchMethod, Subproblem};

use crate::Settings;
use crate::local_search::build_feasible_solution;
use crate::packing::{Solution, Weight};
use crate::portfolio::{Portfolio, ResumeMode};
use crate::reformulation::{Component, Reformulation};
use crate::rounds::{RoundExecutor, Work};

/// A 0/1 search in progress. Work is counted in units of roughly a nanosecond on one thread.
pub struct Search<'a> {
    model: &'a Reformulation,
    settings: &'a Settings,
    stop: &'a Stop,
    executor: RoundExecutor<'a>,
    /// The best solution of each component.
    solutions: Vec<Solution>,
    /// The total weight of `solutions`.
    incumbent: Weight,
    /// The index of the current component. All earlier components are solved.
    current: usize,
    /// The search of the current component, once it has begun.
    portfolio: Option<Portfolio<'a>>,
    /// The optima of the solved components, plus the full weight of those not begun.
    other_components_bound: Weight,
    solved_node_count: u64,
    solved_work: Work,
    solved_sampling_work: Work,
    limit_reached: Option<Status>,
    role: ResumeMode,
}

// A scheduler moves a search between threads.
const _: fn(Search) -> Box<dyn Send + '_> = |search| Box::new(search);

impl<'a> Search<'a> {
    /// Starts with a greedy solution, so that a stop at any time leaves one unless there are side rows.
    pub fn new(model: &'a Reformulation, settings: &'a Settings, stop: &'a Stop) -> Self {
        let solutions: Vec<_> = model
            .components
            .iter()
            .map(|component| build_feasible_solution(component, |_| false))
            .collect();
        Self {
            model,
            settings,
            stop,
            executor: RoundExecutor::new(&settings.thread_pool),
            incumbent: solutions.iter().map(|solution| solution.weight).sum(),
            solutions,
            current: 0,
            portfolio: None,
            other_components_bound: model
                .components
                .iter()
                .map(|component| component.packing.total_weight())
                .sum(),
            solved_node_count: 0,
            solved_work: 0,
            solved_sampling_work: 0,
            limit_reached: None,
            role: ResumeMode::default(),
        }
    }

    /// Sets how the search resumes the open subproblems of a [resumed](Reformulation::from_open_subproblems)
    /// reformulation.
    pub fn with_resume_mode(self, role: ResumeMode) -> Self {
        let last = self.model.components.len().saturating_sub(1);
        Self {
            role,
            current: if role == ResumeMode::LocalSearch { last } else { self.current },
            ..self
        }
    }

    /// Searches for about `work`, summed over threads. Returns whether the search has ended.
    pub fn advance_search(&mut self, work: u64, on_event: &mut dyn FnMut(Event)) -> bool {
        let work_limit = self.work().saturating_add(work);
        while self.incumbent < self.bound() && self.current < self.model.components.len() {
            self.limit_reached = self.stop.check().err().map(Status::from);
            if self.limit_reached.is_some() {
                break;
            }
            if self.work() >= work_limit
                || self.portfolio.as_ref().is_some_and(Portfolio::is_waiting)
            {
                return false;
            }
            let portfolio = self.portfolio.take().unwrap_or_else(|| self.begin_component(on_event));
            self.run_round(portfolio);
            on_event(Event::Progress(self.progress()));
        }
        true
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.solved_work + self.portfolio.as_ref().map_or(0, Portfolio::work)
    }

    /// Sets how many of the pool's threads the following calls of [`Self::advance_search`] use. The default
    /// is all of them. A change costs nothing, and discards no state.
    pub fn set_thread_count(&mut self, thread_count: usize) {
        self.executor.set_max_thread_count(thread_count);
    }

    /// The counted work on the critical path so far: the sum over all rounds of the serial work,
    /// synchronisation and load balancing included, and the work of the longest job.
    pub fn critical_path(&self) -> u64 {
        let sampling_work = self.portfolio.as_ref().map_or(0, Portfolio::sampling_work);
        let total_work = self.work() + self.solved_sampling_work + sampling_work;
        self.executor.compute_critical_path(total_work)
    }

    /// A rough estimate of the remaining work, taking later components to be like the current one.
    pub fn estimate_remaining_work(&self) -> f64 {
        self.extrapolate_remaining_work(Portfolio::estimate_remaining_work)
    }

    fn extrapolate_remaining_work(&self, estimate: fn(&Portfolio<'a>) -> f64) -> f64 {
        let later = self.model.components.len().saturating_sub(self.current + 1) as f64;
        match &self.portfolio {
            Some(portfolio) => {
                let remaining_work = estimate(portfolio);
                remaining_work + later * (portfolio.work() as f64 + remaining_work)
            }
            None => {
                (self.model.components.len() - self.current) as f64 * self.solved_work as f64
                    / self.current.max(1) as f64
            }
        }
    }

    /// Imports the external solution `values` into each component that it improves.
    pub fn import_solution(&mut self, values: &IndexVec<Col, f64>) {
        let solved = if self.role == ResumeMode::LocalSearch { 0 } else { self.current };
        for (index, component) in self.model.components.iter().enumerate().skip(solved) {
            self.update_if_better(
                index,
                &build_feasible_solution(component, |item| {
                    self.model.is_item_chosen(values, component, item)
                }),
            );
        }
    }

    /// Returns the current incumbent value and bound.
    pub fn progress(&self) -> Progress {
        let completed_work =
            (self.work() + self.portfolio.as_ref().map_or(0, Portfolio::sampling_work)) as f64;
        Progress {
            incumbent: Some(self.model.objective(self.incumbent)).filter(|it| it.is_finite()),
            bound: self.model.objective(self.bound()),
            node_count: self.solved_node_count
                + self.portfolio.as_ref().map_or(0, Portfolio::nodes),
            fraction_done: completed_work
                / (completed_work
                    + self.extrapolate_remaining_work(
                        Portfolio::estimate_remaining_work_from_samples,
                    ))
                .max(1.0),
        }
    }

    /// The best solution so far. A search that has not ended counts as interrupted.
    pub fn build_outcome(&self) -> Outcome {
        let Progress { bound, node_count: nodes, .. } = self.progress();
        let has_solution = self.model.admits_weight(self.incumbent);
        let status = match self.incumbent >= self.bound() {
            true if has_solution => Status::Optimal,
            true => Status::Infeasible,
            false => self.limit_reached.unwrap_or(Status::Interrupted),
        };
        let values = has_solution.then(|| self.model.restore_values(&self.solutions)).flatten();
        Outcome { values, node_count: nodes, ..Outcome::without_solution(status, bound) }
    }

    /// Returns the open subproblems, assuming that the caller keeps the incumbent. Returns `None`
    /// until the search has reached every component that has resumed subproblems.
    pub fn export_subproblems(&self) -> Option<OpenSubproblems> {
        let Self { model, current, .. } = *self;
        if self.incumbent >= self.bound() {
            return Some(OpenSubproblems::default());
        }
        let is_resumed = |component| {
            model.find_doll_snapshot(component).is_some()
                || model.project_open_subproblems(component, 0).is_some()
        };
        let (portfolio, later) = (self.portfolio.as_ref()?, &model.components[current + 1..]);
        if later.iter().any(is_resumed) {
            return None;
        }
        let fix_component = |region: Region, index: usize| {
            let component = &model.components[index];
            let chosen =
                component.packing.build_item_set(self.solutions[index].items.iter().copied());
            model.restrict_region(&region, component, |item| Some(chosen[item]))
        };
        let fixed_items =
            model.fixed_items.items.iter().map(|&item| model.build_restriction(item, true));
        let region =
            (0..current).fold(Region::default().create_subregion(fixed_items), fix_component);
        let mut open_subproblems =
            portfolio.export_subproblems(model, region.clone(), self.other_components_bound);
        open_subproblems.work = open_subproblems.work.saturating_add(self.solved_work);
        if later.is_empty() {
            open_subproblems.method = Some(SearchMethod::BitSearch);
        } else if open_subproblems.russian_doll.is_none() {
            open_subproblems.is_single_cover_tree = false;
            // If this component has nothing better, the later ones still may.
            let bound = model.to_minimised_objective(
                self.other_components_bound + self.solutions[current].weight,
            );
            open_subproblems.subproblems.push(Subproblem {
                region: fix_component(region, current),
                bound,
                tree_weight: 0.0,
            });
        }
        Some(open_subproblems)
    }

    fn begin_component(&mut self, on_event: &mut dyn FnMut(Event)) -> Portfolio<'a> {
        let component: &'a Component = &self.model.components[self.current];
        let symmetries = component.symmetries(self.settings.symmetry, self.stop);
        let is_largest = self.current + 1 == self.model.components.len();
        if is_largest && let Some(symmetries) = symmetries {
            on_event(Event::Log(LogEntry::Symmetry {
                engine: Engine::BitSearch,
                log10_order: symmetries.log10_order(),
                is_complete: symmetries.is_complete(),
            }));
        }
        self.other_components_bound -= component.packing.total_weight();
        let mut portfolio = Portfolio::new(component, symmetries, self.settings, self.stop);
        let other_components_weight = self.incumbent - self.solutions[self.current].weight;
        portfolio.import_subproblems(self.model, other_components_weight, self.role);
        portfolio
    }

    fn run_round(&mut self, mut portfolio: Portfolio<'a>) {
        portfolio.best.update_if_better(&self.solutions[self.current]);
        portfolio.run_round(&mut self.executor);
        self.update_if_better(self.current, &portfolio.best);
        if portfolio.best.weight < portfolio.bound {
            self.portfolio = Some(portfolio);
        } else {
            self.other_components_bound += portfolio.best.weight;
            self.solved_node_count += portfolio.nodes();
            self.solved_work += portfolio.work();
            self.solved_sampling_work += portfolio.sampling_work();
            self.current += 1;
        }
    }

    fn update_if_better(&mut self, component: usize, solution: &Solution) {
        self.incumbent += (solution.weight - self.solutions[component].weight).max(0);
        self.solutions[component].update_if_better(solution);
    }

    fn bound(&self) -> Weight {
        self.other_components_bound + self.portfolio.as_ref().map_or(0, |portfolio| portfolio.bound)
    }
}
