//! A problem as a coloured set system, whose symmetries are the problem's.

use std::hash::{BuildHasher, Hash};

use orbitope_base::{CsrStorage, Idx, Stop};
use orbitope_model::{Bounds, Problem, Term};

use crate::Symmetries;

/// The permutations that map a problem to itself. Its variables are the first items; the others
/// stand for rows, sets and indicators. If `work` runs out, the result is a subgroup.
pub fn detect_problem_symmetries(problem: &Problem, work: u64, stop: &Stop) -> Symmetries {
    let bits = |bounds: Bounds| [bounds.lower, bounds.upper].map(|bound| (bound + 0.0).to_bits());
    let mut graph = SetSystem::default();
    for variable in problem.variables().iter() {
        graph.add_item((
            "variable",
            bits(variable.bounds),
            (variable.cost + 0.0).to_bits(),
            variable.kind as u8,
        ));
    }
    let mut triggers = vec![Vec::new(); problem.row_bounds().len()];
    problem.indicators.iter().for_each(|indicator| triggers[indicator.row.index()].push(indicator));
    let mut terms = Vec::new();
    for ((row, &bounds), triggers) in problem.row_bounds().enumerated().zip(triggers) {
        let sign = compute_row_sign(problem.row_terms(row), bounds);
        let bounds = if sign < 0.0 { bounds.negated() } else { bounds };
        let signed = |term: &Term| ((sign * term.coefficient).to_bits(), term.col.index() as u32);
        terms.clear();
        terms.extend(problem.row_terms(row).iter().map(signed));
        terms.sort_unstable();
        // A row with one coefficient is one set. Others need an item to hold their parts together.
        let is_uniform = triggers.is_empty()
            && terms.first().map(|term| term.0) == terms.last().map(|term| term.0);
        let auxiliary_item = (!is_uniform).then(|| graph.add_item(("row", bits(bounds))));
        for part in terms.chunk_by(|a, b| a.0 == b.0) {
            graph.add_set(
                ("terms", bits(bounds), part[0].0),
                part.iter().map(|term| term.1).chain(auxiliary_item),
            );
        }
        for indicator in triggers {
            graph.add_set(
                ("trigger", indicator.when_one),
                [indicator.trigger.index() as u32].into_iter().chain(auxiliary_item),
            );
        }
    }
    for set in &problem.sos {
        let auxiliary_item = graph.add_item(("set", set.kind as u8));
        for (rank, (col, _)) in set.members.iter().enumerate() {
            let rank = if set.kind == orbitope_model::SosKind::One { 0 } else { rank };
            graph.add_set(("member", rank), [col.index() as u32, auxiliary_item].into_iter());
        }
    }
    Symmetries::detect_group(&graph.item_colours, &graph.sets, &graph.set_colours, work, stop)
}

/// A sign that makes a row and its negation look alike, unless both are balanced about zero.
fn compute_row_sign(terms: &[Term], bounds: Bounds) -> f64 {
    let coefficients = terms.iter().map(|term| term.coefficient);
    let extremes = coefficients.clone().fold(0.0, f64::max) + coefficients.fold(0.0, f64::min);
    let middle = bounds.lower + bounds.upper;
    if middle < 0.0 || (middle == 0.0 && extremes < 0.0) { -1.0 } else { 1.0 }
}

#[derive(Default)]
struct SetSystem {
    item_colours: Vec<u64>,
    sets: CsrStorage<u32>,
    set_colours: Vec<u64>,
}

impl SetSystem {
    fn add_item(&mut self, colour: impl Hash) -> u32 {
        self.item_colours.push(hash_colour(colour));
        self.item_colours.len() as u32 - 1
    }

    fn add_set(&mut self, colour: impl Hash, items: impl Iterator<Item = u32>) {
        self.sets.push(items);
        self.set_colours.push(hash_colour(colour));
    }
}

fn hash_colour(colour: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(colour)
}
