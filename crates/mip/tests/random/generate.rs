//! Random problems and settings.

use orbitope_base::{Rng, ThreadPool};
use orbitope_model::Problem;
use orbitope_samples::mixed;
pub use orbitope_samples::mixed::{add_special_constraints, generate_mip};

use crate::harness::TestConfig;

pub fn generate_symmetric(rng: &mut Rng) -> Problem {
    if rng.bool() {
        mixed::generate_cyclic_symmetric(rng)
    } else {
        mixed::generate_fully_symmetric(rng)
    }
}

pub fn create_config(rng: &mut Rng) -> TestConfig {
    TestConfig::default().with(|request, settings| {
        request.thread_pool = ThreadPool::new([1, 1, 2, 16][rng.usize(..4)]);
        request.seed = rng.u64(..1000);
        request.is_presolve_enabled = rng.u8(..4) > 0;
        request.is_symmetry_enabled = rng.u8(..4) > 0;
        request.heuristic_fraction = if rng.bool() { 0.05 } else { 0.0 };
        settings.cuts = rng.u8(..4) > 0;
    })
}
