//! The 0/1 search's enumeration of optima, as the only subsolver of a search.

use orbitope_bitsearch::OptimaEnumerator;
use orbitope_model::Engine;
use orbitope_search::{
    Acquisition, Demand, InvalidSolution, SearchStatistics, SharedState, SubmitResult, Subsolver,
    SubsolverProgress, TaskContext, Termination,
};

pub(super) struct PackingEnumeration<'a> {
    /// `None` while a task runs.
    enumerator: Option<Box<OptimaEnumerator<'a>>>,
    progress: SubsolverProgress,
}

/// One round of the enumeration.
pub(super) struct EnumerationTask<'a> {
    enumerator: Box<OptimaEnumerator<'a>>,
    termination: Option<Termination>,
    has_invalid_solution: bool,
}

impl<'a> PackingEnumeration<'a> {
    /// `optimum` is the minimised objective value of the solutions.
    pub fn new(enumerator: OptimaEnumerator<'a>, optimum: f64) -> Self {
        let progress = SubsolverProgress { dual_bound: optimum, ..SubsolverProgress::default() };
        Self { enumerator: Some(Box::new(enumerator)), progress }
    }
}

impl<'a> Subsolver for PackingEnumeration<'a> {
    type Worker = EnumerationTask<'a>;

    fn engine(&self) -> Engine {
        Engine::BitSearch
    }

    fn compute_demand(&self, _: &SharedState) -> Demand {
        Demand { work: self.progress.work, weight: 1.0, ..Demand::default() }
    }

    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<EnumerationTask<'a>> {
        let Some(enumerator) = self.enumerator.take() else { return Acquisition::NoWork };
        shared.are_solutions_distinct = true;
        let worker = EnumerationTask { enumerator, termination: None, has_invalid_solution: false };
        Acquisition::Task { worker, thread_count: free_thread_count, expected_work: 0 }
    }

    fn run_task(task: &mut EnumerationTask<'a>, context: &mut TaskContext) {
        let enumerator = &mut task.enumerator;
        let (node_count, work) = (enumerator.node_count(), enumerator.work());
        let result = enumerator.run_round(&mut |values| {
            context.check_limits()?;
            context.add_work(context.model.check_work());
            task.has_invalid_solution |=
                context.submit_solution(values) == SubmitResult::Infeasible;
            Ok(())
        });
        task.termination = match result {
            Ok(()) => enumerator.is_complete().then_some(Termination::Exhausted),
            Err(status) => Some(Termination::Stopped(status)),
        };
        let statistics = SearchStatistics {
            node_count: enumerator.node_count().saturating_sub(node_count),
            iteration_count: 0,
            work: enumerator.work().saturating_sub(work),
        };
        context.add_statistics(statistics, statistics.work / context.thread_count as u64);
    }

    fn release_worker(
        &mut self,
        task: EnumerationTask<'a>,
        _: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.progress = SubsolverProgress {
            work: task.enumerator.work(),
            fraction_done: task.enumerator.estimate_fraction_done(),
            termination: task.termination,
            ..self.progress
        };
        self.enumerator = Some(task.enumerator);
        if task.has_invalid_solution { Err(InvalidSolution) } else { Ok(()) }
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.progress
    }
}
