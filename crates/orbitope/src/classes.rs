//! Partitions a stream of solutions into orbits under the model's symmetry group.

use std::collections::{HashMap, HashSet};
use std::fmt;

use orbitope_base::{Idx, Stop, StopReason};
use orbitope_model::Problem;
use orbitope_symmetry::{detect_problem_symmetries, visit_orbit};

/// The number of permutations of its variables that map a model to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupOrder {
    /// The order's decimal logarithm, which never overflows.
    pub log10: f64,
}

impl GroupOrder {
    /// Returns the order, if it is small enough to be recovered exactly from `log10`.
    pub fn to_exact_integer(self) -> Option<u64> {
        (self.log10 < 12.0).then(|| 10f64.powf(self.log10).round() as u64)
    }
}

impl fmt::Display for GroupOrder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.to_exact_integer() {
            Some(order) => write!(out, "{order}"),
            None => write!(out, "{:.6}e{}", 10f64.powf(self.log10.fract()), self.log10.floor()),
        }
    }
}

/// The integer variables that are not zero, in order, with their values.
type SparseSolution = Vec<(u32, i64)>;

pub(crate) struct OrbitFilter<'a> {
    problem: &'a Problem,
    pub group_order: GroupOrder,
    /// For each generator, the image of each variable that it moves.
    generators: Vec<HashMap<u32, u32>>,
    /// The images of earlier solutions that have not yet been registered.
    pending_images: HashSet<SparseSolution>,
}

impl<'a> OrbitFilter<'a> {
    pub fn new(problem: &'a Problem, stop: &Stop) -> Result<Self, StopReason> {
        let group = detect_problem_symmetries(problem, u64::MAX, stop);
        // Exchanging two copies of a row moves no variable, and must not count.
        let mut rigid_problem = problem.clone();
        problem
            .variables()
            .indices()
            .for_each(|col| rigid_problem.variable_mut(col).cost = col.index() as f64);
        let row_only_group = detect_problem_symmetries(&rigid_problem, u64::MAX, stop);
        stop.check()?;
        let generators = group.generators().iter();
        Ok(Self {
            problem,
            group_order: GroupOrder { log10: group.log10_order() - row_only_group.log10_order() },
            generators: generators
                .map(|generator| generator.moves().iter().copied().collect())
                .collect(),
            pending_images: HashSet::new(),
        })
    }

    /// Returns the orbit size of `values`, or `None` if an earlier solution is in the same orbit.
    /// Each solution must be registered only once.
    pub fn register_solution(
        &mut self,
        values: &[f64],
        stop: &Stop,
    ) -> Result<Option<u64>, StopReason> {
        let variables = (0..).zip(values).zip(self.problem.variables().iter());
        let solution_pattern: SparseSolution = variables
            .filter(|((_, value), variable)| variable.kind.is_integer() && **value != 0.0)
            .map(|((col, &value), _)| (col, value as i64))
            .collect();
        if self.pending_images.remove(&solution_pattern) {
            return Ok(None);
        }
        let apply_generator = |moves: &HashMap<u32, u32>, pattern: &SparseSolution| {
            let move_entry =
                |&(col, value): &(u32, i64)| (moves.get(&col).copied().unwrap_or(col), value);
            let mut image: SparseSolution = pattern.iter().map(move_entry).collect();
            image.sort_unstable();
            image
        };
        let mut orbit_size = 0;
        visit_orbit(
            solution_pattern.clone(),
            &self.generators,
            apply_generator,
            &mut self.pending_images,
            |_| {
                orbit_size += 1;
                stop.check()
            },
        )?;
        self.pending_images.remove(&solution_pattern);
        Ok(Some(orbit_size))
    }

    pub fn has_pending_images(&self) -> bool {
        !self.pending_images.is_empty()
    }
}
