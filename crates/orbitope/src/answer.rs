//! The result of a solve, and the check of every solution before it is returned.

use std::path::PathBuf;
use std::time::Instant;

use orbitope_base::IndexVec;
use orbitope_check::check;
use orbitope_lp::Certificate;
use orbitope_model::{BasicSolution, Col, Engine, Outcome, Problem, Status};
use orbitope_search::Unsupported;

use crate::settings::WORK_PER_PUBLIC_UNIT;

/// A solution that has passed [`check`] against the original problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The objective value, as the check computed it.
    pub objective: f64,
    /// The value of each variable.
    pub values: IndexVec<Col, f64>,
}

/// The result of a solve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// How the solve ended.
    pub status: Status,
    /// The best solution found, if any.
    pub solution: Option<Solution>,
    /// Other solutions found, best first: at most one fewer than `PoolSolutions`.
    pub pool_solutions: Vec<Solution>,
    /// The duals, reduced costs and basis of a linear program's solution.
    pub vertex: Option<BasicSolution>,
    /// The proof that a linear program is infeasible or unbounded.
    pub certificate: Option<Certificate>,
    /// No solution is better than this. It may be infinite; when optimal it is the objective.
    pub bound: f64,
    /// The number of search nodes visited.
    pub nodes: u64,
    /// The number of simplex iterations made.
    pub iterations: u64,
    /// The counted work, summed over threads. A unit is roughly a nanosecond.
    pub work: u64,
    /// The counted work of the longest chain of steps that depend on each other.
    pub critical_path: u64,
    /// The method used.
    pub engine: Engine,
    /// Wall time from the loaded problem to the checked result.
    pub seconds: f64,
}

/// Why a solve failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// An engine's result failed the check, for the reason given. This is a bug in Orbitope.
    #[error("the result failed its check and is withheld, which is a bug in Orbitope: {0}")]
    FailedCheck(String),
    /// The model is invalid, for the reason given.
    #[error("{0}")]
    InvalidModel(String),
    /// The parameter `Engine` selects an engine that does not accept the model or the other
    /// parameters.
    #[error("the engine {} cannot solve this model: {cause}", engine.name())]
    UnsupportedEngine {
        /// The selected engine.
        engine: Engine,
        /// What it does not support.
        cause: Unsupported,
    },
    /// A checkpoint cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// The solve has ended, but its last save failed, so the checkpoint is out of date.
    #[error("{}: the search was not saved: {cause}", path.display())]
    CheckpointNotSaved {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
        /// The result of the solve, with the best solution.
        answer: Box<Answer>,
    },
    /// The named feature needs state that a snapshot cannot hold.
    #[error("a solve with {0} cannot use a checkpoint or a cluster")]
    NotResumable(&'static str),
    /// The cluster failed, for the reason given. The checkpoint is up to date, unless it says
    /// otherwise.
    #[error("the cluster failed: {0}")]
    Cluster(String),
}

impl Answer {
    /// Returns [`work`](Self::work) in the unit of `WorkLimit`, which is roughly a second.
    pub fn get_work_units(&self) -> f64 {
        self.work as f64 / WORK_PER_PUBLIC_UNIT
    }

    /// Adds the counters and the time of an `earlier` solve of the same sequence.
    pub(crate) fn add_statistics(&mut self, earlier: &Self) {
        self.nodes += earlier.nodes;
        self.iterations += earlier.iterations;
        self.work += earlier.work;
        self.critical_path += earlier.critical_path;
        self.seconds += earlier.seconds;
    }

    pub(crate) fn from_lp_solution(
        problem: &Problem,
        solved: orbitope_lp::Solution,
        started: Instant,
    ) -> Result<Self, SolveError> {
        let orbitope_lp::Solution {
            status, basic_solution: vertex, certificate, statistics, ..
        } = solved;
        let vertex = vertex.filter(|_| status == Status::Optimal);
        let min_objective =
            if status == Status::Infeasible { f64::INFINITY } else { f64::NEG_INFINITY };
        let outcome = Outcome {
            values: vertex.as_ref().map(|vertex| vertex.values.clone()),
            iteration_count: statistics.simplex_iterations,
            work: statistics.work,
            critical_path: statistics.work,
            ..Outcome::without_solution(status, problem.sense.sign() * min_objective)
        };
        let answer = Self::from_outcome(problem, Engine::Lp, outcome, started)?;
        Ok(Self { vertex, certificate, ..answer })
    }

    pub(crate) fn from_outcome(
        problem: &Problem,
        engine: Engine,
        outcome: Outcome,
        started: Instant,
    ) -> Result<Self, SolveError> {
        let Outcome {
            status,
            values,
            pool_solutions,
            bound,
            node_count: nodes,
            iteration_count: iterations,
            work,
            critical_path,
        } = outcome;
        let check_values = |values| Solution::from_values(problem, values);
        let solution = values.map(check_values).transpose()?;
        let pool_solutions =
            pool_solutions.into_iter().map(check_values).collect::<Result<_, _>>()?;
        let bound = match (status, &solution) {
            (Status::Optimal, Some(solution)) => solution.objective,
            (Status::Optimal, None) | (Status::Infeasible, Some(_)) => {
                let message = format!("the status {status:?} contradicts the solution found");
                return Err(SolveError::FailedCheck(message));
            }
            _ => bound,
        };
        Ok(Self {
            status,
            solution,
            pool_solutions,
            vertex: None,
            certificate: None,
            bound,
            nodes,
            iterations,
            work,
            critical_path,
            engine,
            seconds: started.elapsed().as_secs_f64(),
        })
    }
}

impl Solution {
    pub(crate) fn from_values(
        problem: &Problem,
        values: IndexVec<Col, f64>,
    ) -> Result<Self, SolveError> {
        let report = check(problem, &values);
        match report.violations.first() {
            Some(violation) => Err(SolveError::FailedCheck(violation.to_string())),
            None => Ok(Self { objective: report.objective, values }),
        }
    }
}

#[cfg(test)]
mod tests {
    use orbitope_model::{Bounds, Term, Variable};

    use super::*;

    /// Checks an outcome of: minimise 3x subject to x >= 1, x binary.
    fn check_outcome(status: Status, x: Option<f64>, bound: f64) -> Result<Answer, SolveError> {
        let mut problem = Problem::default();
        let col = problem.add_variable("x", Variable::binary(3.0));
        problem.add_row("needed", Bounds::at_least(1.0), [Term { col, coefficient: 1.0 }]);
        let outcome = Outcome {
            values: x.map(|x| vec![x].into()),
            ..Outcome::without_solution(status, bound)
        };
        Answer::from_outcome(&problem, Engine::BitSearch, outcome, Instant::now())
    }

    #[test]
    fn a_wrong_solution_is_withheld_whatever_the_status() {
        for status in [Status::Optimal, Status::TimeLimit] {
            let error = check_outcome(status, Some(0.0), 0.0).unwrap_err();
            assert!(error.to_string().contains("needed"), "{error}");
        }
    }

    #[test]
    fn a_status_must_agree_with_the_solution() {
        assert!(check_outcome(Status::Optimal, None, 3.0).is_err());
        assert!(check_outcome(Status::Infeasible, Some(1.0), 3.0).is_err());
    }

    #[test]
    fn the_bound_is_the_objective_only_when_optimal() {
        assert_eq!(check_outcome(Status::Optimal, Some(1.0), 2.5).unwrap().bound, 3.0);
        assert_eq!(check_outcome(Status::TimeLimit, Some(1.0), 2.5).unwrap().bound, 2.5);
    }
}
