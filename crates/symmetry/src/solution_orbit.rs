//! The orbit of a solution: its images under all products of a group's generators.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};

/// Inserts the orbit of `solution` into `visited`, and calls `visit` on each inserted solution,
/// `solution` first. It does nothing if `visited` contains `solution`, and stops at the first error.
///
/// The caller chooses the representation of solutions and generators, and supplies `apply_generator`.
pub fn visit_orbit<Solution: Clone + Eq + Hash, Generator, Error>(
    solution: Solution,
    generators: &[Generator],
    apply_generator: impl Fn(&Generator, &Solution) -> Solution,
    visited: &mut HashSet<Solution, impl BuildHasher>,
    mut visit: impl FnMut(&Solution) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut stack = Vec::from_iter(visited.insert(solution.clone()).then_some(solution));
    while let Some(solution) = stack.pop() {
        visit(&solution)?;
        let images = generators.iter().map(|generator| apply_generator(generator, &solution));
        stack.extend(images.filter(|image| visited.insert(image.clone())));
    }
    Ok(())
}
