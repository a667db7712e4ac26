//! One solver's result on one instance, and its consistency checks.

use anyhow::{Result, bail, ensure};
use orbitope::Sense;
use serde::{Deserialize, Serialize};

use crate::instance::Expected;

/// Objective values agree within this, relative to their size: published optima are rounded.
const TOLERANCE: f64 = 1e-6;

/// The part of `orbitope solve --json` that every solver reports.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Run {
    pub status: Status,
    pub objective: Option<f64>,
    pub bound: Option<f64>,
    pub seconds: f64,
    /// The peak resident memory of the process, which for a peer includes Python.
    #[serde(default)]
    pub peak_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Optimal,
    Infeasible,
    Unbounded,
    GapLimit,
    TimeLimit,
}

impl Run {
    pub fn is_finished(&self) -> bool {
        self.status != Status::TimeLimit
    }

    /// Applies a time `limit`: a run that does not finish within it counts as taking `limit`
    /// seconds.
    pub fn with_time_limit(mut self, limit: f64) -> Self {
        if !self.is_finished() || self.seconds > limit {
            (self.status, self.seconds) = (Status::TimeLimit, limit);
        }
        self
    }

    /// Converts a peer's `Optimal` to `GapLimit` if it ran with a nonzero relative `gap`.
    pub fn with_allowed_gap(mut self, gap: f64, sense: Sense) -> Self {
        if gap > 0.0 && self.status == Status::Optimal {
            let implied_bound =
                self.objective.map(|found| found - sense.sign() * gap * found.abs());
            (self.status, self.bound) = (Status::GapLimit, self.bound.or(implied_bound));
        }
        self
    }

    /// Fails if the run stopped on a relative `gap` that it had not reached.
    pub fn check_gap(&self, gap: f64) -> Result<()> {
        if self.status == Status::GapLimit {
            let (Some(found), Some(bound)) = (self.objective, self.bound) else {
                bail!("stopped on the gap without both a solution and a bound");
            };
            let allowed = gap * found.abs() + TOLERANCE * found.abs().max(1.0);
            ensure!((found - bound).abs() <= allowed, "{found} is not within the gap of {bound}");
        }
        Ok(())
    }

    /// Fails if the status, the solution or the bound contradicts the known answer.
    pub fn check(&self, expected: Expected, sense: Sense) -> Result<()> {
        let status = self.status;
        ensure!(status != Status::Optimal || self.objective.is_some(), "optimal with no solution");
        match (expected, status) {
            (Expected::Unknown, _) => self.check_against_solution(self.objective, sense),
            (
                Expected::Optimum(optimum),
                Status::Optimal | Status::GapLimit | Status::TimeLimit,
            ) => {
                if let Some(found) =
                    self.objective.filter(|&found| is_better(found, optimum, sense))
                {
                    bail!("the solution {found} is better than the known optimum {optimum}");
                }
                self.check_against_solution(Some(optimum), sense)
            }
            (Expected::Infeasible, Status::Infeasible | Status::TimeLimit) => {
                ensure!(self.objective.is_none(), "a solution to an infeasible model");
                Ok(())
            }
            (Expected::Unbounded, Status::Unbounded | Status::TimeLimit) => Ok(()),
            _ => bail!("the status is {status:?}, but the known answer is {expected:?}"),
        }
    }

    /// Fails if the run claims that there is no solution as good as one that exists.
    pub fn check_against_solution(&self, solution: Option<f64>, sense: Sense) -> Result<()> {
        let Some(solution) = solution else { return Ok(()) };
        ensure!(self.status != Status::Infeasible, "infeasible, but {solution} can be reached");
        let proven = self.objective.filter(|_| self.status == Status::Optimal);
        for bound in proven.into_iter().chain(self.bound) {
            ensure!(
                !is_better(solution, bound, sense),
                "claims the bound {bound}, but {solution} exists"
            );
        }
        Ok(())
    }
}

pub fn is_close(first: f64, second: f64) -> bool {
    (first - second).abs() <= TOLERANCE * second.abs().max(1.0)
}

fn is_better(first: f64, second: f64, sense: Sense) -> bool {
    sense.sign() * first < sense.sign() * second && !is_close(first, second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_contradiction_is_caught_in_both_senses() {
        use Status::*;
        // When minimising, against a known optimum of 10, with a gap of a tenth.
        let cases = [
            (Optimal, Some(10.0), Some(10.0), true),
            (Optimal, Some(10.000_000_1), None, true),
            (Optimal, Some(11.0), Some(10.0), false),
            (Optimal, Some(9.0), Some(9.0), false),
            (Optimal, None, Some(10.0), false),
            (GapLimit, Some(10.5), Some(9.5), true),
            (GapLimit, Some(12.0), Some(9.5), false),
            (GapLimit, Some(11.0), Some(10.5), false),
            (GapLimit, Some(10.0), None, false),
            (TimeLimit, Some(12.0), Some(8.0), true),
            (TimeLimit, None, None, true),
            (TimeLimit, Some(9.0), Some(8.0), false),
            (TimeLimit, Some(12.0), Some(11.0), false),
            (Infeasible, None, None, false),
            (Unbounded, None, None, false),
        ];
        for (status, objective, bound, is_valid) in cases {
            for sense in [Sense::Minimize, Sense::Maximize] {
                let signed = |value: Option<f64>| value.map(|value| sense.sign() * value);
                let run = Run {
                    status,
                    objective: signed(objective),
                    bound: signed(bound),
                    seconds: 0.0,
                    peak_bytes: 0,
                };
                let result = run.check(Expected::Optimum(sense.sign() * 10.0), sense);
                assert_eq!(result.and(run.check_gap(0.1)).is_ok(), is_valid, "{run:?}");
            }
        }
    }
}
