//! Seeded random problems, for each engine's tests and for differential fuzzing.

pub mod ill_conditioned;
pub mod linear;
pub mod magnitudes;
pub mod mixed;
pub mod puzzles;
mod seeds;
pub mod side_rows;

use orbitope_base::Rng;
use orbitope_model::{Col, Term};

pub use seeds::{for_each_seed, get_seed_range};

/// Returns a random element of `items`, which must not be empty.
pub fn choose_item<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn draw_integer(rng: &mut Rng, min: i32, max: i32) -> f64 {
    f64::from(rng.i32(min..=max))
}

fn collect_terms(pairs: impl IntoIterator<Item = (Col, f64)>) -> Vec<Term> {
    pairs.into_iter().map(|(col, coefficient)| Term { col, coefficient }).collect()
}
