//! Clique cuts: of binary views that exclude each other in pairs, at most one is true.
//!
//! A clique is grown greedily from each fractional view, in order of decreasing LP value. If its LP
//! values add up to more than 1, it is extended with views that are at zero.

use fixedbitset::FixedBitSet;
use orbitope_propagate::View;

use super::{Cut, SeparationContext};
use orbitope_search::PresolvedProblem;

const MAX_VIEWS: usize = 1000;
const MIN_WEIGHT: f64 = 1.02;

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let SeparationContext { presolved, domain, point, budget, .. } = *context;
    let neighbourhood = &mut *context.neighbourhood;
    let (cliques, end_work) = (&presolved.implications.cliques, neighbourhood.work + 2 * budget);
    let weight = |view: View| point.get_bound_and_distance(view).1;
    let binaries = presolved.integers.iter().filter(|&&col| point.is_binary(col));
    let mut views: Vec<_> = binaries
        .flat_map(|&col| [View::from_col(col), !View::from_col(col)])
        .filter(|&view| {
            (1e-4..1.0 - 1e-4).contains(&weight(view))
                && !cliques.get_cliques_containing(view).is_empty()
        })
        .collect();
    views.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    views.truncate(MAX_VIEWS);
    let neighbours = build_adjacency(&views, presolved, &mut neighbourhood.work);

    let (mut cuts, mut is_covered) = (Vec::new(), vec![false; views.len()]);
    for start in 0..views.len() {
        if is_covered[start] || neighbourhood.work > end_work {
            continue;
        }
        let (mut members, mut candidates) = (vec![start], neighbours[start].clone());
        while let Some(next) = candidates.minimum() {
            candidates.intersect_with(&neighbours[next]);
            members.push(next);
        }
        neighbourhood.work += 50 + (members.len() * views.len().div_ceil(64)) as u64;
        let mut clique: Vec<_> = members.iter().map(|&member| views[member]).collect();
        if clique.iter().map(|&view| weight(view)).sum::<f64>() > MIN_WEIGHT {
            members.into_iter().for_each(|member| is_covered[member] = true);
            neighbourhood.extend_clique(cliques, domain, &mut clique);
            let limit =
                1.0 + clique.iter().map(|&view| point.get_bound_and_distance(view).0).sum::<f64>();
            cuts.push(Cut::new(clique.into_iter().map(|view| view.to_term(1.0)).collect(), limit));
        }
    }
    cuts
}

/// Returns the neighbours of each of `views` in the conflict graph, as indices into `views`.
fn build_adjacency(
    views: &[View],
    presolved: &PresolvedProblem,
    work: &mut u64,
) -> Vec<FixedBitSet> {
    let cliques = &presolved.implications.cliques;
    let memberships = views.iter().enumerate().flat_map(|(index, &view)| {
        cliques.get_cliques_containing(view).iter().map(move |&clique| (clique, index))
    });
    let mut memberships: Vec<_> = memberships.collect();
    memberships.sort_unstable();
    *work += 30 * memberships.len() as u64;
    let mut neighbours = vec![FixedBitSet::with_capacity(views.len()); views.len()];
    for members in memberships.chunk_by(|a, b| a.0 == b.0) {
        *work += (members.len() * members.len()) as u64;
        for (&(_, first), &(_, second)) in
            members.iter().flat_map(|first| members.iter().map(move |second| (first, second)))
        {
            if views[first].col() != views[second].col() {
                neighbours[first].insert(second);
            }
        }
    }
    neighbours
}
