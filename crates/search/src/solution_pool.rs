//! The best solutions found. Two count as one if they agree in their integer variables, and in which
//! semi-continuous variables and members of special ordered sets are nonzero.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Col, Problem};
use rustc_hash::FxHashMap;

/// A solution of the original problem that has passed its check.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The minimised objective value.
    pub objective: f64,
    /// The value of each original variable.
    pub values: IndexVec<Col, f64>,
}

/// Returns whether each semi-continuous variable and each member of a set is nonzero in `values`.
pub fn compute_support(problem: &Problem, values: &[f64]) -> impl Iterator<Item = bool> + Clone {
    let members = problem.sos.iter().flat_map(|set| &set.members).map(|(col, _)| col.index());
    let variables = problem.variables().iter().enumerate();
    let semi_indices = variables.filter(|(_, it)| it.kind.is_semi()).map(|(index, _)| index);
    members.chain(semi_indices).map(|index| values[index].abs() > problem.tolerances.feasibility)
}

/// A 128-bit hash of a solution's discrete choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint([u64; 2]);

impl Fingerprint {
    /// Hashes the integer values and the result of [`compute_support`].
    pub fn from_discrete_values(problem: &Problem, values: &[f64]) -> Self {
        Self::compute(problem, values, compute_support(problem, values))
    }

    /// Hashes the integer values alone, which identify a solution in an enumeration.
    pub fn from_integers(problem: &Problem, values: &[f64]) -> Self {
        Self::compute(problem, values, std::iter::empty())
    }

    fn compute(
        problem: &Problem,
        values: &[f64],
        support: impl Iterator<Item = bool> + Clone,
    ) -> Self {
        let integers = problem.variables().iter().zip(values).enumerate();
        let nonzero =
            integers.filter(|(_, (variable, value))| variable.kind.is_integer() && **value != 0.0);
        Self([0u8, 1].map(|salt| {
            let mut hasher = DefaultHasher::new();
            salt.hash(&mut hasher);
            nonzero.clone().for_each(|(col, (_, value))| (col, value.to_bits()).hash(&mut hasher));
            support.clone().for_each(|is_nonzero| is_nonzero.hash(&mut hasher));
            hasher.finish()
        }))
    }
}

#[derive(Debug, Default)]
pub(crate) struct SolutionPool {
    /// Best first.
    solutions: Vec<(Fingerprint, Arc<Solution>)>,
    /// The best objective value seen with each fingerprint, kept or not.
    seen: FxHashMap<Fingerprint, f64>,
}

impl SolutionPool {
    pub fn best(&self) -> Option<&Arc<Solution>> {
        self.solutions.first().map(|(_, solution)| solution)
    }

    /// The objective value of the solution at a rank, from zero. It is infinite if there is none.
    pub fn get_objective(&self, rank: usize) -> f64 {
        self.solutions.get(rank).map_or(f64::INFINITY, |(_, solution)| solution.objective)
    }

    /// The best objective value seen with a fingerprint.
    pub fn find_seen_objective(&self, fingerprint: Fingerprint) -> Option<f64> {
        self.seen.get(&fingerprint).copied()
    }

    pub fn insert(&mut self, fingerprint: Fingerprint, solution: Solution, capacity: usize) {
        if self.seen.insert(fingerprint, solution.objective).is_some() {
            self.solutions.retain(|(other, _)| *other != fingerprint);
        }
        let rank =
            self.solutions.partition_point(|(_, other)| other.objective <= solution.objective);
        self.solutions.insert(rank, (fingerprint, Arc::new(solution)));
        self.solutions.truncate(capacity);
    }

    pub fn into_solutions(self) -> impl Iterator<Item = Solution> {
        self.solutions.into_iter().map(|(_, solution)| Arc::unwrap_or_clone(solution))
    }
}
