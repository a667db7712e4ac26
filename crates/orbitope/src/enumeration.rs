//! Enumerating and counting every optimal solution.

use std::ops::ControlFlow;
use std::time::Instant;

use orbitope_base::Interrupt;
use orbitope_model::{Callback, CallbackContext, CallbackResult, Event, Problem, Progress, Status};
use orbitope_search::{Goal, PoolSettings, SearchContext, SearchLimits, SearchModel};

use crate::classes::{GroupOrder, OrbitFilter};
use crate::settings::{apply_tolerances, create_request};
use crate::subsolvers::run_enumeration;
use crate::{Answer, Engine, Job, Solution, SolveError};

/// One solution of an enumeration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Optimum {
    /// Its position in the enumeration, from 1.
    pub number: u64,
    /// The checked solution.
    pub solution: Solution,
    /// Up to symmetry, how many solutions it represents, itself included.
    pub orbit: Option<u64>,
}

/// The result of an enumeration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// The status of the solve, or the reason that the enumeration stopped early.
    pub status: Status,
    /// The number of solutions listed.
    pub count: u64,
    /// The number of solutions that they represent.
    pub total: u64,
    /// Up to symmetry, the order of the model's group.
    pub group_order: Option<GroupOrder>,
    /// Wall time, without that of the solve.
    pub seconds: f64,
}

impl Census {
    /// Whether it is proven that there are no other optimal solutions.
    pub fn is_complete(&self) -> bool {
        matches!(self.status, Status::Optimal | Status::Infeasible)
    }
}

/// Why an enumeration failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EnumerationError {
    /// A linear program has one optimum or infinitely many.
    #[error("only a model with integer variables has solutions that can be counted")]
    NoIntegers,
    /// An engine failed.
    #[error(transparent)]
    Solve(#[from] SolveError),
}

impl Job {
    /// Calls `visit` with every optimal solution as it is found or, `up_to_symmetry`, one of each
    /// class. Solutions that agree in their integer variables count as one. `answer` must come from
    /// solving `problem`; unless it is optimal, nothing is listed.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use orbitope::{Interrupt, Job, ModelFile, Parameters};
    ///
    /// # std::env::set_current_dir("../..")?;
    /// let job = Job::start(Parameters::default(), Interrupt::default());
    /// let problem = ModelFile::new("examples/queens.mod").load(job.stop(), &mut Vec::new())?.problem;
    /// let answer = job.solve(&problem, &mut |_| {})?;
    /// let census = job.list(&problem, &answer, true, &mut |_| {}, &mut |optimum| {
    ///     println!("{:?}", optimum.solution.values);
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!((census.count, census.total), (12, 92));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn list(
        &self,
        problem: &Problem,
        answer: &Answer,
        up_to_symmetry: bool,
        on_event: &mut dyn FnMut(Event),
        visit: &mut dyn FnMut(&Optimum) -> ControlFlow<()>,
    ) -> Result<Census, EnumerationError> {
        let (started, problem) = (Instant::now(), &*apply_tolerances(problem, self.parameters()));
        if !problem.variables().iter().any(|variable| variable.kind.is_integer()) {
            return Err(EnumerationError::NoIntegers);
        }
        let mut enumeration =
            Census { status: answer.status, count: 0, total: 0, group_order: None, seconds: 0.0 };
        let (Status::Optimal, Some(known_optimum)) = (answer.status, &answer.solution) else {
            return Ok(enumeration);
        };
        let mut classes =
            match up_to_symmetry.then(|| OrbitFilter::new(problem, self.stop())).transpose() {
                Ok(classes) => classes,
                Err(reason) => return Ok(Census { status: reason.into(), ..enumeration }),
            };
        enumeration.group_order = classes.as_ref().map(|classes| classes.group_order);

        let mut early_termination = None;
        let status = self.enumerate_optima(
            problem,
            answer.engine,
            known_optimum,
            on_event,
            &mut |solution| {
                let orbit = match classes
                    .as_mut()
                    .map(|classes| classes.register_solution(&solution.values, self.stop()))
                {
                    Some(Ok(None)) => return ControlFlow::Continue(()),
                    Some(Ok(orbit)) => orbit,
                    Some(Err(reason)) => {
                        early_termination = Some(reason.into());
                        return ControlFlow::Break(());
                    }
                    None => None,
                };
                enumeration.count += 1;
                enumeration.total += orbit.unwrap_or(1);
                let flow = visit(&Optimum { number: enumeration.count, solution, orbit });
                flow.map_break(|()| early_termination = Some(Status::Interrupted))
            },
        );
        enumeration.status = early_termination.unwrap_or(status?);
        // The solution that is known, and the images of each one listed, must all have been
        // enumerated.
        let is_solution_missing =
            enumeration.count == 0 || classes.is_some_and(|classes| classes.has_pending_images());
        if enumeration.is_complete() && is_solution_missing {
            return Err(SolveError::FailedCheck("the enumeration missed a solution".into()).into());
        }
        Ok(Census { seconds: started.elapsed().as_secs_f64(), ..enumeration })
    }

    /// Returns `Optimal` if `visit` has seen every optimum. `engine` has proved `known_optimum`.
    fn enumerate_optima(
        &self,
        problem: &Problem,
        engine: Engine,
        known_optimum: &Solution,
        on_event: &mut dyn FnMut(Event),
        visit: &mut dyn FnMut(Solution) -> ControlFlow<()>,
    ) -> Result<Status, SolveError> {
        let (parameters, mut request) = (self.parameters(), create_request(self.parameters()));
        (request.goal, request.pool, request.heuristic_fraction) =
            (Goal::Enumerate, PoolSettings::default(), 0.0);
        request.limits = SearchLimits {
            cutoff: Some(known_optimum.objective),
            relative_gap: 0.0,
            absolute_gap: 0.0,
            ..request.limits
        };
        let mut callback = VisitorCallback {
            visit,
            on_event,
            optimum: known_optimum.objective,
            cancellation: Interrupt::default(),
        };
        let stop = self.stop().with_cancellation(callback.cancellation.clone());
        let (model, context) =
            (SearchModel::new(problem), SearchContext::new(&stop, &mut callback));
        let result =
            run_enumeration(&model, &request, parameters, (engine, known_optimum), context)?;
        // The pool keeps no solution, so a complete search ends with `Cutoff`.
        Ok(if result.outcome.status == Status::Cutoff {
            Status::Optimal
        } else {
            result.outcome.status
        })
    }
}

/// Passes solutions to `visit`, and ends the search once that breaks.
struct VisitorCallback<'a> {
    visit: &'a mut dyn FnMut(Solution) -> ControlFlow<()>,
    on_event: &'a mut dyn FnMut(Event),
    optimum: f64,
    cancellation: Interrupt,
}

impl Callback for VisitorCallback<'_> {
    fn on_event(&mut self, event: Event) {
        if let Event::Progress(progress) = event {
            let (incumbent, bound) = (Some(self.optimum), self.optimum);
            (self.on_event)(Event::Progress(Progress { incumbent, bound, ..progress }));
        }
    }

    fn on_solution(&mut self, context: CallbackContext) -> CallbackResult {
        let solution = Solution { objective: context.objective, values: context.values.clone() };
        if !self.cancellation.is_raised() && (self.visit)(solution).is_break() {
            self.cancellation.raise();
        }
        CallbackResult::default()
    }
}
