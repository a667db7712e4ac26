//! Estimates the work left in a tree by searching a sample of it.
//!
//! Knuth follows one random path, and counts each node on it as often as the path is unlikely. Here
//! a population goes down together and is resampled after each level, as Chen does, and subproblems
//! that look large are the likelier to stay. The estimate is unbiased for the incumbent at the time
//! of sampling.
//!
//! Sources: Knuth, "Estimating the efficiency of backtrack programs" (1975); Chen, "Heuristic
//! sampling" (1992).

use orbitope_base::Rng;

use super::{CoverTree, Subproblem};
use crate::frontier::{Frontier, SearchStatistics, Tree};
use crate::packing::Solution;
use crate::rounds::{RoundExecutor, Work};

/// Each worker's initial population. It doubles until a sample takes `MAX_GROWTH_WORK`.
const INITIAL_POPULATION: usize = 8;
const MAX_POPULATION: usize = 1024;
const MAX_GROWTH_WORK: Work = 50_000_000;
/// A sample is aborted at this multiple of its expected work.
const WORK_LIMIT_FACTOR: Work = 2;
const INITIAL_EXPECTED_WORK: Work = 5_000_000;
/// If a sample's expected work exceeds this limit, the estimate uses the tree weights instead.
const MAX_EXPECTED_WORK: Work = 300_000_000;
/// A sample's weight decays by this power of the ratio of the open tree weight now to that at the
/// time of the sample.
const DECAY_EXPONENT: i32 = 8;

pub(crate) struct Sampler {
    rng: Rng,
    population: usize,
    /// The work expected of each worker in the next sample.
    expected_work: Work,
    /// The work of the samples themselves.
    pub work: Work,
    /// The weighted sum of the estimates of work per unit of tree weight.
    weighted_density_sum: f64,
    weight_sum: f64,
    /// The open tree weight at the last sample.
    tree_weight: f64,
}

struct SampleRun {
    rng: Rng,
    /// The estimated work, or `None` if the sample was aborted.
    estimate: Option<f64>,
    work: Work,
    work_limit: Work,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        let (rng, population) = (Rng::with_seed(seed), INITIAL_POPULATION);
        Self {
            rng,
            population,
            expected_work: INITIAL_EXPECTED_WORK,
            work: 0,
            weighted_density_sum: 0.0,
            weight_sum: 0.0,
            tree_weight: 1.0,
        }
    }

    /// Returns the remaining work for an open `tree_weight`, or `None` before the first sample.
    pub fn estimate_remaining_work(&self, tree_weight: f64) -> Option<f64> {
        (self.weight_sum > 0.0).then(|| tree_weight * self.weighted_density_sum / self.weight_sum)
    }

    /// Whether another sample would keep the work of all within `work_budget`.
    pub fn is_within_budget(&self, work_budget: Work, executor: &RoundExecutor) -> bool {
        self.expected_work <= MAX_EXPECTED_WORK
            && self.work + self.expected_work * executor.thread_count() as Work <= work_budget
    }

    /// Takes one sample on each worker.
    pub fn take_samples(
        &mut self,
        tree: &CoverTree,
        frontier: &Frontier<Subproblem>,
        best: &Solution,
        executor: &mut RoundExecutor,
    ) {
        let open: Vec<_> = frontier.open().map(|subproblem| (subproblem.clone(), 1.0)).collect();
        let tree_weight: f64 = open.iter().map(|(subproblem, _)| subproblem.tree_weight).sum();
        if !tree_weight.is_normal() {
            return;
        }
        let new_sample_run = |_| SampleRun {
            rng: self.rng.fork(),
            estimate: Some(0.0),
            work: 0,
            work_limit: WORK_LIMIT_FACTOR * self.expected_work,
        };
        let mut sample_runs: Vec<_> = (0..executor.thread_count()).map(new_sample_run).collect();
        executor.run_jobs(&mut sample_runs, |sample_run| {
            sample_run.sample_tree(tree, open.clone(), self.population, best);
            sample_run.work
        });

        let decay = (tree_weight / std::mem::replace(&mut self.tree_weight, tree_weight))
            .powi(DECAY_EXPONENT);
        (self.weighted_density_sum, self.weight_sum) =
            (decay * self.weighted_density_sum, decay * self.weight_sum);
        for estimate in sample_runs.iter().filter_map(|sample_run| sample_run.estimate) {
            self.weighted_density_sum += self.population as f64 * estimate / tree_weight;
            self.weight_sum += self.population as f64;
        }
        self.work += sample_runs.iter().map(|sample_run| sample_run.work).sum::<Work>();
        self.expected_work = sample_runs
            .iter()
            .map(|sample_run| sample_run.work)
            .fold(INITIAL_EXPECTED_WORK, Work::max);
        if sample_runs.iter().all(|sample_run| sample_run.estimate.is_some())
            && self.expected_work < MAX_GROWTH_WORK
        {
            (self.population, self.expected_work) =
                (MAX_POPULATION.min(2 * self.population), 2 * self.expected_work);
        }
    }
}

impl SampleRun {
    /// Each subproblem of `level` comes with the number of subproblems that it stands for.
    fn sample_tree(
        &mut self,
        tree: &CoverTree,
        mut level: Vec<(Subproblem, f64)>,
        population: usize,
        best: &Solution,
    ) {
        let mut parts = Vec::new();
        while !level.is_empty() {
            if self.work > self.work_limit
                || tree.stop.check().is_err()
                || !self.resample_level(&mut level, population)
            {
                return self.estimate = None;
            }
            for (subproblem, count) in std::mem::take(&mut level) {
                let mut statistics =
                    SearchStatistics { best: best.clone(), ..SearchStatistics::default() };
                tree.expand_subproblem(subproblem, &mut statistics, &mut parts);
                self.work += statistics.work;
                self.estimate = self.estimate.map(|sum| sum + count * statistics.work as f64);
                level.extend(parts.drain(..).map(|part| (part, count)));
            }
        }
    }

    /// Keeps about `population` entries of `level` by systematic sampling. Returns false if the
    /// tree weights have underflowed.
    fn resample_level(&mut self, level: &mut Vec<(Subproblem, f64)>, population: usize) -> bool {
        let size = |(subproblem, count): &(Subproblem, f64)| count * subproblem.tree_weight;
        let spacing = level.iter().map(size).sum::<f64>() / population as f64;
        let mut distance = self.rng.f64();
        level.retain_mut(|entry| {
            let probability = (size(entry) / spacing).min(1.0);
            distance -= probability;
            let is_kept = distance < 0.0;
            distance += f64::from(is_kept);
            entry.1 /= probability;
            is_kept
        });
        spacing.is_normal()
    }
}
