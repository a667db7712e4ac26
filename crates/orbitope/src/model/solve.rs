//! Solving a model.

use std::collections::HashSet;

use orbitope_base::Interrupt;
use orbitope_model::{Assignment, Callback, EventCallback, Hints, Problem, Status};
use orbitope_search::compute_support;

use super::resume::{list_solutions, restore_solutions};
use super::{General, Model, ModelError, Solved, Var};
use crate::settings::supports_snapshots;
use crate::{Answer, Job, Parameters, Solution, SolveError};

impl Model {
    /// Solves the model silently. After a limit, it continues the search if the model is unchanged.
    pub fn solve(&self, parameters: &Parameters) -> Result<Solved, ModelError> {
        let mut job = Job::start(parameters.clone(), Interrupt::default());
        // No callback can add rows, so a linear program may start from its last basis.
        if self.is_linear_program() {
            job.parameters_mut().set("LazyConstraints", 0.0).expect("the value is within range");
        }
        self.solve_guided(&job, &mut EventCallback(drop))
    }

    /// Solves the model under a job, which can be interrupted, and with a callback. That sees
    /// columns: [`col`](Self::col) and [`Self::to_column_constraint`] translate for it.
    pub fn solve_guided(
        &self,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Result<Solved, ModelError> {
        let (problem, parameters) = (self.to_problem()?, job.parameters());
        let suspended_search = self.warm_start.lock().suspended_search.take();
        if job.has_checkpoint_or_cluster() && !self.objectives.is_empty() {
            return Err(SolveError::NotResumable("ranked objectives").into());
        }
        let answer = if !self.objectives.is_empty() {
            self.solve_multi_objective(&problem, job, callback)?
        } else if self.is_linear_program() && parameters.lazy_constraints() == 0 {
            self.solve_linear_program(job, callback)?
        } else if job.has_checkpoint_or_cluster() || !supports_snapshots(parameters) {
            self.solve_with_distinct_pool(&problem, &self.create_hints(), job, callback)?
        } else {
            self.resume_search(&problem, suspended_search, job, callback)?
        };
        Ok(self.adopt_answer(answer))
    }

    /// Makes this model's `answer`, such as that of [`SolveError::CheckpointNotSaved`], readable by
    /// handle, and keeps its solution as a start for the next solve.
    pub fn adopt_answer(&self, answer: Answer) -> Solved {
        if let Some(Solution { values, .. }) = &answer.solution {
            let solution = self.vars().iter().copied().zip(values.iter().copied());
            self.warm_start.lock().solution = solution.collect();
        }
        Solved { answer, vars: self.vars.clone(), constrs: self.constrs.clone() }
    }

    /// Whether every variable is continuous and every constraint is linear.
    pub fn is_linear_program(&self) -> bool {
        self.problem.is_continuous() && self.list_general_constraints().next().is_none()
    }

    pub(super) fn create_hints(&self) -> Hints {
        let given: Vec<(Var, f64)> =
            self.starts.iter().map(|(&var, &value)| (var, value)).collect();
        let in_columns = |start: &[(Var, f64)]| -> Assignment {
            self.map_terms_to_columns(start).filter(|(_, value)| value.is_finite()).collect()
        };
        let mut starts = vec![in_columns(&given), in_columns(&self.warm_start.lock().solution)];
        starts.retain(|start| !start.is_empty());
        let priorities = self.priorities.iter();
        let priorities =
            priorities.filter_map(|(&var, &priority)| Some((self.col(var)?, priority)));
        Hints { starts, priorities: priorities.collect() }
    }

    /// Solves `problem`, the reformulation of this model.
    ///
    /// Where operands of a maximum tie, solutions differ only in an auxiliary variable. They count
    /// as one, so a pool that deduplication has shrunk is refilled by solving with a larger
    /// `PoolSolutions`.
    pub(super) fn solve_with_distinct_pool(
        &self,
        problem: &Problem,
        hints: &Hints,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Result<Answer, SolveError> {
        if !self.has_min_or_max() {
            return job.solve_guided(problem, hints, callback);
        }
        let (target_count, mut job) = (job.parameters().pool_solutions() - 1, job.clone());
        let mut earlier: Option<Answer> = None;
        loop {
            let mut answer = job.solve_guided(problem, hints, callback)?;
            job.deduct_from_limits(&answer);
            let pool_capacity = job.parameters().pool_solutions();
            let may_be_more = job.parameters().pool_search_mode() > 0
                && answer.status == Status::Optimal
                && answer.pool_solutions.len() + 1 == pool_capacity;
            if let Some(earlier) = earlier {
                answer.add_statistics(&earlier);
                // A limit may have ended this solve before it found those solutions again.
                restore_solutions(
                    &mut answer,
                    &list_solutions(&earlier),
                    problem.sense,
                    job.parameters(),
                );
            }
            self.deduplicate_solutions(problem, &mut answer);
            answer.pool_solutions.truncate(target_count);
            if !may_be_more
                || answer.pool_solutions.len() == target_count
                || job.parameters_mut().set("PoolSolutions", 4.0 * pool_capacity as f64).is_err()
            {
                return Ok(answer);
            }
            earlier = Some(answer);
        }
    }

    pub(super) fn has_min_or_max(&self) -> bool {
        let mut general_constraints = self.general_constraints.iter().flatten();
        general_constraints
            .any(|(_, general)| matches!(general, General::Max(..) | General::Min(..)))
    }

    pub(super) fn deduplicate_solutions(&self, problem: &Problem, answer: &mut Answer) {
        // As in the solution pool, but without the binaries that choose an operand.
        let compute_key = |solution: &Solution| -> Vec<u64> {
            let cols = self.vars().indices();
            let cols = cols.filter(|&col| problem.variables()[col].kind.is_integer());
            let integers = cols.map(|col| (solution.values[col] + 0.0).to_bits());
            integers.chain(compute_support(problem, &solution.values).map(u64::from)).collect()
        };
        let mut seen: HashSet<_> = answer.solution.iter().map(compute_key).collect();
        answer.pool_solutions.retain(|solution| seen.insert(compute_key(solution)));
    }
}
