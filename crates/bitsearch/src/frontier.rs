//! Parallel search with repeatable results.
//!
//! Work goes in rounds. In a round each worker takes subproblems from its own stack until it has
//! done a fixed amount of counted work, without communication. Between rounds the workers merge
//! their best solutions and idle ones are given subproblems. No decision depends on the clock, so
//! the same number of workers always traverses the same tree.

use crate::packing::{Solution, Weight};
use crate::rounds::{MIN_ROUND_BUDGET, RoundExecutor, Work};
use crate::side::SideConstraints;

/// The serial cost of inspecting one worker's stack, and of moving one subproblem between stacks.
const BALANCING_STEP_WORK: Work = 10;
/// Load is balanced only between rounds. So the next round is half as long if the threads used less
/// than this fraction of their budgets, and may otherwise be `BUDGET_GROWTH` times as long.
const MIN_UTILISATION: f64 = 0.8;
const BUDGET_GROWTH: Work = 4;

/// The best solution of a search, and its work and node counters.
#[derive(Clone, Debug, Default)]
pub(crate) struct SearchStatistics {
    pub best: Solution,
    pub work: Work,
    pub nodes: u64,
    /// The total tree weight of the finished subproblems, if the tree tracks it.
    pub finished_tree_weight: f64,
    /// During enumeration, this collects the solutions heavier than `best`, and `best` is not
    /// updated. It may contain duplicates.
    pub enumerated_solutions: Option<Vec<Solution>>,
}

impl SearchStatistics {
    /// Starts collecting the solutions that weigh `optimum`.
    pub fn start_enumeration(&mut self, optimum: Weight) {
        self.best = Solution { items: Vec::new(), weight: optimum - 1 };
        self.enumerated_solutions = Some(Vec::new());
    }

    /// Records `solution`, or an image of it, if it is heavier than `best` and satisfies `side`.
    pub fn offer_solution(&mut self, solution: Solution, side: Option<&SideConstraints>) {
        match side {
            _ if solution.weight <= self.best.weight => {}
            None => self.record_solution(solution),
            Some(side) => {
                _ = side
                    .find_feasible_image(solution, &mut self.work)
                    .map(|it| self.record_solution(it))
            }
        }
    }

    fn record_solution(&mut self, solution: Solution) {
        match &mut self.enumerated_solutions {
            Some(enumerated_solutions) => enumerated_solutions.push(solution),
            None => self.best = solution,
        }
    }
}

/// A search tree that splits into independent subproblems.
pub(crate) trait Tree: Sync {
    type Subproblem: Send;

    /// Does a bounded amount of work on `subproblem`, looking for a solution heavier than
    /// `statistics.best`, and pushes the parts that remain onto `open`.
    fn expand_subproblem(
        &self,
        subproblem: Self::Subproblem,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Self::Subproblem>,
    );

    /// Returns an upper bound on the weight of the tree's solutions.
    fn upper_bound(&self) -> Weight;
}

/// The open subproblems of a tree.
pub(crate) struct Frontier<Subproblem> {
    workers: Vec<Worker<Subproblem>>,
    /// The maximum budget of the next round, if it has several threads.
    max_budget: Work,
}

/// Aligned so that two workers never write to one cache line.
#[repr(align(128))]
struct Worker<Subproblem> {
    open: Vec<Subproblem>,
    statistics: SearchStatistics,
}

impl<Subproblem: Send> Frontier<Subproblem> {
    pub fn new(root: Subproblem) -> Self {
        Self::from_subproblems(vec![root])
    }

    /// The last of `open` is taken first.
    pub fn from_subproblems(open: Vec<Subproblem>) -> Self {
        Self {
            workers: vec![Worker { open, statistics: SearchStatistics::default() }],
            max_budget: MIN_ROUND_BUDGET,
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &Subproblem> {
        self.workers.iter().flat_map(|worker| &worker.open)
    }

    /// The subproblem that each worker will take next.
    pub fn iter_next_subproblems(&self) -> impl Iterator<Item = &Subproblem> {
        self.workers.iter().filter_map(|worker| worker.open.last())
    }

    pub fn is_empty(&self) -> bool {
        self.open().next().is_none()
    }

    /// Runs one round with `budget` work per worker, and adds the results to `statistics`.
    pub fn run_round(
        &mut self,
        tree: &impl Tree<Subproblem = Subproblem>,
        executor: &mut RoundExecutor,
        budget: Work,
        statistics: &mut SearchStatistics,
    ) {
        self.balance_load(executor);
        let thread_count = executor.thread_count();
        let budget = if thread_count > 1 { budget.min(self.max_budget) } else { budget };
        // Workers beyond the thread count keep their stacks until another worker has none.
        let active_count = self.workers.len().min(thread_count);
        let workers = &mut self.workers[..active_count];
        executor.run_jobs(&mut *workers, |worker| {
            let enumerated_solutions = statistics.enumerated_solutions.as_ref().map(|_| Vec::new());
            worker.statistics = SearchStatistics {
                best: statistics.best.clone(),
                enumerated_solutions,
                ..SearchStatistics::default()
            };
            while worker.statistics.work < budget
                && worker.statistics.best.weight < tree.upper_bound()
                && let Some(subproblem) = worker.open.pop()
            {
                tree.expand_subproblem(subproblem, &mut worker.statistics, &mut worker.open);
            }
            worker.statistics.work
        });
        let used_work: Work = workers.iter().map(|worker| worker.statistics.work.min(budget)).sum();
        let is_utilised = used_work as f64 >= MIN_UTILISATION * budget as f64 * thread_count as f64;
        let next_budget =
            if is_utilised { budget.saturating_mul(BUDGET_GROWTH) } else { budget / 2 };
        self.max_budget = next_budget.max(MIN_ROUND_BUDGET);
        for worker in workers {
            statistics.best.update_if_better(&worker.statistics.best);
            worker
                .statistics
                .enumerated_solutions
                .take()
                .into_iter()
                .flatten()
                .for_each(|solution| statistics.record_solution(solution));
            statistics.work += worker.statistics.work;
            statistics.nodes += worker.statistics.nodes;
            statistics.finished_tree_weight += worker.statistics.finished_tree_weight;
        }
        if statistics.best.weight >= tree.upper_bound() {
            self.workers.clear();
        }
    }

    /// Gives each idle worker every other subproblem of the busiest. A stack holds large
    /// subproblems at the bottom and small ones on top, so both get some of each.
    fn balance_load(&mut self, executor: &mut RoundExecutor) {
        self.workers.retain(|worker| !worker.open.is_empty());
        while self.workers.len() < executor.thread_count()
            && let Some(busiest) = self.workers.iter_mut().max_by_key(|worker| worker.open.len())
            && busiest.open.len() > 1
        {
            let mut alternate = [true, false].into_iter().cycle();
            let open = busiest.open.extract_if(.., |_| alternate.next() == Some(true)).collect();
            let step_count = 2 * busiest.open.len() + self.workers.len();
            executor.add_overhead(BALANCING_STEP_WORK * step_count as Work);
            self.workers.push(Worker { open, statistics: SearchStatistics::default() });
        }
    }
}
