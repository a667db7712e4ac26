//! Symmetry breaking for the last doll, which is the full packing.
//!
//! A solution that improves on the previous doll contains the first position. So do its images, so
//! it contains that position's entire orbit. Of its images, only the lexicographically greatest
//! needs to be searched (the lex-leader of Crawford, Ginsberg, Luks and Roy).

use orbitope_symmetry::Symmetries;

use crate::packing::{Item, compute_positions};

/// The number of positions that a constraint compares. It distinguishes nearly every solution from
/// its image.
const COMPARED_POSITIONS: usize = 8;
/// More constraints than this would cost more work than they prune.
const MAX_CONSTRAINTS: usize = 48;

/// A symmetry-breaking constraint on a partial solution.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LexLeaderConstraint {
    Contains(usize),
    /// The first few positions that one symmetry moves, each with its image.
    NoLessThanImage(Vec<(usize, usize)>),
}

impl LexLeaderConstraint {
    /// Returns the constraints that can be checked earliest, each with the last position that it
    /// reads. There are none if the group is too large to enumerate.
    pub fn generate_constraints(symmetries: &Symmetries, order: &[Item]) -> Vec<(usize, Self)> {
        let positions = compute_positions(order, order.len());
        let mut constraints = Vec::new();
        for images in symmetries.elements().unwrap_or_default() {
            let image =
                |position: usize| positions[images[order[position] as usize] as usize] as usize;
            let moves =
                (0..order.len()).map(|from| (from, image(from))).filter(|(from, to)| from != to);
            let moves: Vec<_> = moves.take(COMPARED_POSITIONS).collect();
            if let Some(last) = moves.iter().map(|&(from, to)| from.max(to)).max() {
                constraints.extend([
                    (image(0), Self::Contains(image(0))),
                    (last, Self::NoLessThanImage(moves)),
                ]);
            }
        }
        constraints.sort();
        constraints.dedup();
        constraints.truncate(MAX_CONSTRAINTS);
        constraints
    }

    pub fn is_satisfied(&self, is_chosen: impl Fn(usize) -> bool) -> bool {
        match self {
            Self::Contains(position) => is_chosen(*position),
            Self::NoLessThanImage(moves) => {
                let first_difference =
                    moves.iter().find(|&&(from, to)| is_chosen(from) != is_chosen(to));
                first_difference.is_none_or(|&(from, _)| is_chosen(from))
            }
        }
    }
}
