//! Runs branch-and-cut alone under the scheduler.

use orbitope_base::{Interrupt, Stop};
use orbitope_mip::{BranchAndCut, Settings, StartCompletion};
use orbitope_model::{Callback, CheckpointWriter, EventCallback, Outcome, Problem};
use orbitope_search::{SearchContext, SearchModel, SolveRequest, SubsolverList, run_search};

#[derive(Clone, Default)]
pub struct TestConfig {
    pub request: SolveRequest,
    pub settings: Settings,
}

/// The timeout only turns a hang into a failure.
pub fn create_stop() -> Stop {
    Stop::new(60.0, Interrupt::default())
}

impl TestConfig {
    /// Returns this configuration after `edit`.
    pub fn with(mut self, edit: impl FnOnce(&mut SolveRequest, &mut Settings)) -> Self {
        edit(&mut self.request, &mut self.settings);
        self
    }

    pub fn solve(&self, problem: &Problem) -> Outcome {
        self.solve_with(problem, &mut EventCallback(drop), None)
    }

    pub fn solve_with(
        &self,
        problem: &Problem,
        callback: &mut dyn Callback,
        checkpoint_writer: Option<&mut dyn CheckpointWriter>,
    ) -> Outcome {
        let (model, stop, mut subsolvers) =
            (SearchModel::new(problem), create_stop(), SubsolverList::default());
        subsolvers.push(BranchAndCut::new(&model, self.settings.clone()).unwrap());
        subsolvers.push(StartCompletion::new(self.settings.clone(), false));
        let checkpoint_writer = checkpoint_writer.map(|writer| writer as _);
        let context = SearchContext { checkpoint_writer, ..SearchContext::new(&stop, callback) };
        run_search(&model, &self.request, subsolvers, context).outcome
    }
}
