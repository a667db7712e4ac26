//! The subproblems of a distributed solve. Each is unassigned or in flight, and only the result of
//! its task removes it, so a lost task cannot make the search end early.
//!
//! Each task has a work budget, and returns what it has not finished as smaller subproblems.

use std::collections::BTreeMap;

use orbitope_model::{OpenSubproblems, RussianDollSnapshot, SearchMethod, Subproblem};

use super::task::{TaskKind, TaskRequest, TaskStatistics};

/// The minimum budget, since a task takes some milliseconds to send and to set up.
pub(super) const MIN_TASK_WORK: u64 = 10_000_000;
/// The divisor from the remaining work per thread to a budget, so that all finish together.
const TASKS_PER_REMAINING_WORK: f64 = 1.5;
/// The minimum budget as a fraction of the total work per thread, since shorter tasks gain nothing.
const MIN_TASK_WORK_FRACTION: f64 = 0.03;
/// The maximum ratio of a budget to the work per thread so far, until every thread has a
/// subproblem.
const RAMP_UP_FACTOR: f64 = 2.0;
/// With fewer than `RESERVE_PER_THREAD` subproblems per thread, the largest are assigned, to create
/// more. Otherwise the smallest are, so that the list stays short.
const RESERVE_PER_THREAD: usize = 200;
/// Limits the size of a message.
const MAX_SUBPROBLEMS_PER_TASK: usize = 2000;

pub(super) struct SubproblemQueue {
    /// A subproblem with Russian doll state stays here while its partial assignments are in flight.
    unassigned: OpenSubproblems,
    in_flight: BTreeMap<u64, (TaskKind, OpenSubproblems)>,
    max_task_work: u64,
    /// The work of this run, which has closed the difference between `start_tree_weight` and the
    /// open weight.
    pub work: u64,
    start_tree_weight: f64,
    /// The work done when the last task with all subproblems finished, and its estimate of the
    /// total.
    work_at_last_split: u64,
    estimated_total_work: f64,
}

impl SubproblemQueue {
    pub fn new(unassigned: OpenSubproblems, max_task_work: u64) -> Self {
        let (start_tree_weight, max_task_work) =
            (unassigned.compute_tree_weight(), max_task_work.max(MIN_TASK_WORK));
        let in_flight = BTreeMap::new();
        Self {
            unassigned,
            in_flight,
            max_task_work,
            work: 0,
            start_tree_weight,
            work_at_last_split: 0,
            estimated_total_work: 0.0,
        }
    }

    /// Returns the unassigned subproblems and those in flight.
    pub fn collect_open_subproblems(&self) -> OpenSubproblems {
        let mut all = self.unassigned.clone();
        self.in_flight.values().for_each(|(task_kind, assigned)| {
            merge_unfinished(&mut all, *task_kind, assigned.clone())
        });
        all
    }

    /// Returns the minimum bound of the open subproblems, if there are any.
    pub fn compute_min_bound(&self) -> Option<f64> {
        self.subproblems().map(|open| open.bound).reduce(f64::min)
    }

    /// Returns the search method, and whether it has Russian doll state.
    pub fn get_search_kind(&self) -> (Option<SearchMethod>, bool) {
        let has_russian_doll =
            |open_subproblems: &OpenSubproblems| open_subproblems.russian_doll.is_some();
        let is_assigned = self.in_flight.values().any(|(_, assigned)| has_russian_doll(assigned));
        (self.unassigned.method, has_russian_doll(&self.unassigned) || is_assigned)
    }

    /// The work that went into the subproblems, in this run and before.
    pub fn invested_work(&self) -> u64 {
        self.unassigned.work
    }

    /// Extrapolates from the closed tree weight, or uses the estimate of Russian doll search.
    pub fn estimate_remaining_work(&self) -> f64 {
        let work = self.work as f64;
        if self.get_search_kind().1 {
            return (self.estimated_total_work - work)
                .max((self.work - self.work_at_last_split) as f64);
        }
        let share = self.compute_tree_weight();
        work.max(1.0) * share / (self.start_tree_weight - share).max(f64::MIN_POSITIVE)
    }

    fn compute_tree_weight(&self) -> f64 {
        self.subproblems().map(|open| open.tree_weight).sum()
    }

    fn subproblems(&self) -> impl Iterator<Item = &Subproblem> {
        let assigned = self.in_flight.values().flat_map(|(_, assigned)| &assigned.subproblems);
        self.unassigned.subproblems.iter().chain(assigned)
    }

    /// The work that a task should do now, with `thread_count` threads.
    pub fn compute_task_budget(&self, thread_count: usize) -> u64 {
        let (remaining_work, thread_count) = (self.estimate_remaining_work(), thread_count as f64);
        let tail = (self.work as f64 + remaining_work) * MIN_TASK_WORK_FRACTION;
        let mut total_budget = (remaining_work / TASKS_PER_REMAINING_WORK).max(tail);
        // While one subproblem holds several threads' tree weight, they wait for it to be split.
        let largest = self.subproblems().map(|open| open.tree_weight).fold(0.0, f64::max);
        if largest * thread_count >= self.compute_tree_weight()
            || self.get_search_kind() != (Some(SearchMethod::BitSearch), false)
        {
            total_budget =
                total_budget.min((self.work - self.work_at_last_split) as f64 * RAMP_UP_FACTOR);
        }
        ((total_budget / thread_count) as u64).clamp(MIN_TASK_WORK, self.max_task_work)
    }

    /// Creates at most `count` tasks with consecutive IDs from `task_id`. They are then in flight.
    pub fn assign_tasks(
        &mut self,
        task_id: u64,
        count: usize,
        thread_count: usize,
    ) -> Vec<(TaskRequest, OpenSubproblems)> {
        let budget = self.compute_task_budget(thread_count);
        let tree_weight_per_task =
            self.compute_tree_weight() * budget as f64 / self.estimate_remaining_work();
        self.sort_subproblems(thread_count);
        let mut assignments = Vec::new();
        for (task_id, part_count) in (task_id..).zip((1..=count).rev()) {
            let Some((task_kind, assigned)) =
                self.take_assignment(part_count, tree_weight_per_task)
            else {
                break;
            };
            let budget = match (task_kind, &assigned.russian_doll) {
                // A racing task that exports no subproblems needs a larger budget next time.
                (TaskKind::Racing, _) => self.work.max(2 * MIN_TASK_WORK),
                // All threads wait for the next doll to be split.
                (TaskKind::Continue, Some(_)) => MIN_TASK_WORK,
                _ => budget,
            };
            assignments.push((TaskRequest { task_kind, budget }, assigned.clone()));
            self.in_flight.insert(task_id, (task_kind, assigned));
        }
        assignments
    }

    /// Queues the `unfinished` subproblems of a task. Returns `false` if `task_id` is not in
    /// flight.
    pub fn complete_task(
        &mut self,
        task_id: u64,
        task_statistics: &TaskStatistics,
        unfinished: OpenSubproblems,
    ) -> bool {
        let Some((task_kind, assigned)) = self.in_flight.remove(&task_id) else { return false };
        self.work += task_statistics.work;
        self.unassigned.work = if task_kind == TaskKind::Racing {
            unfinished.work
        } else {
            self.unassigned.work.saturating_add(task_statistics.work)
        };
        if task_kind == TaskKind::Racing
            || (task_kind == TaskKind::Continue && assigned.russian_doll.is_some())
        {
            self.unassigned.method = unfinished.method;
            self.estimated_total_work = self.work as f64 + task_statistics.remaining_work as f64;
            self.work_at_last_split = if unfinished.russian_doll.is_some() { self.work } else { 0 };
        }
        self.unassigned.is_single_cover_tree = match task_kind {
            TaskKind::Racing => unfinished.is_single_cover_tree,
            _ => {
                self.unassigned.is_single_cover_tree
                    && (unfinished.is_single_cover_tree || unfinished.subproblems.is_empty())
            }
        };
        // A task starts from the stored pseudocosts, so its own include them.
        if !unfinished.pseudocosts.is_empty() {
            self.unassigned.pseudocosts = unfinished.pseudocosts.clone();
        }
        merge_unfinished(&mut self.unassigned, task_kind, unfinished);
        true
    }

    /// Puts the subproblem to assign first at the end.
    fn sort_subproblems(&mut self, thread_count: usize) {
        let is_short = self.unassigned.subproblems.len() < RESERVE_PER_THREAD * thread_count;
        let key = |open: &Subproblem| match self.unassigned.method {
            Some(SearchMethod::BranchAndCut) => -open.bound,
            _ if is_short => open.tree_weight,
            _ => -open.tree_weight,
        };
        self.unassigned.subproblems.sort_by(|a, b| key(a).total_cmp(&key(b)));
    }

    /// Removes the subproblems of the first of `part_count` tasks.
    fn take_assignment(
        &mut self,
        part_count: usize,
        share: f64,
    ) -> Option<(TaskKind, OpenSubproblems)> {
        let OpenSubproblems {
            subproblems: open,
            russian_doll,
            method,
            work,
            is_single_cover_tree,
            pseudocosts,
        } = &mut self.unassigned;
        let (method, work, is_single_cover_tree) = (*method, *work, *is_single_cover_tree);
        let create_assignment = |task_kind, open, russian_doll| {
            Some((
                task_kind,
                OpenSubproblems {
                    subproblems: open,
                    russian_doll,
                    method,
                    work,
                    is_single_cover_tree,
                    pseudocosts: pseudocosts.clone(),
                },
            ))
        };
        if open.is_empty() {
            return None;
        }
        match (method, russian_doll.as_mut()) {
            (None, _) => {
                create_assignment(TaskKind::Racing, std::mem::take(open), russian_doll.take())
            }
            (_, Some(full_doll)) if !full_doll.open_assignments.is_empty() => {
                let mut choices = std::mem::take(&mut full_doll.open_assignments);
                let mut part = RussianDollSnapshot {
                    open_assignments: take_interleaved(&mut choices, part_count + 1),
                    ..full_doll.clone()
                };
                part.node_counts.last_mut().into_iter().for_each(|nodes| *nodes = 0);
                full_doll.open_assignments = choices;
                create_assignment(TaskKind::SplitDoll, open.clone(), Some(part))
            }
            // The next doll needs the optimum of this one.
            (_, Some(_)) if !self.in_flight.is_empty() => None,
            (_, Some(_)) => {
                create_assignment(TaskKind::Continue, std::mem::take(open), russian_doll.take())
            }
            (Some(SearchMethod::BranchAndCut), None) => {
                create_assignment(TaskKind::Continue, take_interleaved(open, part_count), None)
            }
            (Some(SearchMethod::BitSearch), None) => {
                let mut total = 0.0;
                let is_needed = |open: &&Subproblem| {
                    total += open.tree_weight;
                    total - open.tree_weight <= share
                };
                let count =
                    open.iter().rev().take(MAX_SUBPROBLEMS_PER_TASK).take_while(is_needed).count();
                create_assignment(
                    TaskKind::Continue,
                    open.split_off(open.len() - count.max(1)),
                    None,
                )
            }
        }
    }
}

/// Removes every `part_count`th element of `list`, from the end, and keeps the order.
fn take_interleaved<T>(list: &mut Vec<T>, part_count: usize) -> Vec<T> {
    let mut index = list.len();
    let is_taken = |_: &mut T| {
        index -= 1;
        index.is_multiple_of(part_count) && index / part_count < MAX_SUBPROBLEMS_PER_TASK
    };
    list.extract_if(.., is_taken).collect()
}

/// Adds the `unfinished` subproblems of a task to `all`.
fn merge_unfinished(all: &mut OpenSubproblems, task_kind: TaskKind, unfinished: OpenSubproblems) {
    match (task_kind, &mut all.russian_doll, unfinished.russian_doll) {
        (TaskKind::SplitDoll, Some(full_doll), Some(part)) => {
            full_doll.open_assignments.extend(part.open_assignments);
            if part.best.0 > full_doll.best.0 {
                full_doll.best = part.best;
            }
            let nodes = full_doll.node_counts.last_mut().into_iter().zip(part.node_counts.last());
            nodes.for_each(|(nodes, &more)| *nodes = nodes.saturating_add(more));
        }
        // The incumbent has reached the bound of Russian doll search.
        (TaskKind::SplitDoll, ..) if unfinished.subproblems.is_empty() => {
            (all.subproblems, all.russian_doll) = (Vec::new(), None)
        }
        // A worker could not use the Russian doll state, so its subproblem is searched without it.
        (TaskKind::SplitDoll, ..) => all.russian_doll = None,
        (_, _, russian_doll) => {
            all.subproblems.extend(unfinished.subproblems);
            all.russian_doll = russian_doll;
        }
    }
}
