//! The clique table: sets of binary views of which at most one is true.
//!
//! Source: Atamtürk, Nemhauser and Savelsbergh, "Conflict graphs in solving integer programming
//! problems" (2000).

use orbitope_base::{CsrStorage, DynamicCsrStorage, Idx, IndexVec};

use crate::inequalities::{Summand, compute_tolerance};
use crate::{Domain, View};

/// Greedy clique extension takes quadratic time, which is too slow for more candidates than this.
const MAX_GREEDY_CANDIDATES: usize = 200;
/// Besides its main clique, a row yields at most `MAX_EXTRA_CLIQUES` cliques that each have one
/// lighter view.
const MAX_EXTRA_CLIQUES: usize = 10;

/// Cliques of views. Two views are *neighbours* if some clique holds both.
#[derive(Clone, Debug, Default)]
pub struct Cliques {
    members: CsrStorage<View>,
    /// The cliques of each view.
    memberships: DynamicCsrStorage<u32>,
}

impl Cliques {
    /// Finds in each row the heaviest binary views, of which no two fit into the slack.
    pub fn from_rows(domain: &Domain) -> Self {
        let mut cliques = Self::default();
        cliques.memberships.reset(std::iter::repeat_n(0, domain.trail.lower.len()));
        let mut binaries = Vec::new();
        for (summands, limit) in domain.inequalities.iter() {
            let min_terms =
                summands.iter().map(|summand| summand.weight * domain.lower(summand.view));
            let slack = limit - min_terms.clone().sum::<f64>()
                + compute_tolerance(summands, min_terms.map(f64::abs).sum(), &domain.trail);
            binaries.clear();
            binaries.extend(summands.iter().filter(|summand| domain.is_binary(summand.view.col())));
            binaries.sort_by(|a: &Summand, b| b.weight.total_cmp(&a.weight));
            let size = 1 + binaries
                .windows(2)
                .take_while(|pair| pair[0].weight + pair[1].weight > slack)
                .count();
            if size < 2 {
                continue;
            }
            cliques.add_clique(binaries[..size].iter().map(|summand| summand.view));
            for light in binaries[size..].iter().take(MAX_EXTRA_CLIQUES) {
                let heavy =
                    binaries[..size].partition_point(|other| other.weight + light.weight > slack);
                if heavy > 0 {
                    cliques.add_clique(
                        binaries[..heavy].iter().chain([light]).map(|summand| summand.view),
                    );
                }
            }
        }
        cliques
    }

    /// Adds a clique.
    pub fn add_clique(&mut self, views: impl IntoIterator<Item = View>) {
        let clique = self.members.len();
        self.members.push(views);
        self.members[clique]
            .iter()
            .for_each(|view| self.memberships.push(view.index(), clique as u32));
    }

    /// The number of cliques.
    pub fn clique_count(&self) -> usize {
        self.members.len()
    }

    /// The indices of the cliques that hold a view.
    pub fn get_cliques_containing(&self, view: View) -> &[u32] {
        &self.memberships[view.index()]
    }

    /// A clique's views.
    pub fn members(&self, clique: u32) -> &[View] {
        &self.members[clique as usize]
    }
}

/// Scratch buffers for questions about one view's neighbours.
#[derive(Clone, Debug)]
pub struct Neighbourhood {
    /// The current neighbours have the current stamp.
    stamps: IndexVec<View, u64>,
    clique_stamps: Vec<u64>,
    stamp: u64,
    /// The work spent so far.
    pub work: u64,
}

impl Neighbourhood {
    /// Allocates the buffers for the views of `cliques`.
    pub fn new(cliques: &Cliques) -> Self {
        Self {
            stamps: vec![0; cliques.memberships.len()].into(),
            clique_stamps: Vec::new(),
            stamp: 0,
            work: 0,
        }
    }

    /// Marks the neighbours of `centre`, and calls `visit` once on each.
    pub fn visit_neighbours(
        &mut self,
        cliques: &Cliques,
        centre: View,
        mut visit: impl FnMut(View),
    ) {
        self.stamp += 1;
        for &clique in cliques.get_cliques_containing(centre) {
            self.work += 5 + 2 * cliques.members(clique).len() as u64;
            for &view in cliques.members(clique) {
                if view.col() != centre.col()
                    && std::mem::replace(&mut self.stamps[view], self.stamp) != self.stamp
                {
                    visit(view);
                }
            }
        }
    }

    /// Whether `view` is a neighbour of the last centre.
    pub fn contains(&self, view: View) -> bool {
        self.stamps[view] == self.stamp
    }

    /// Greedily adds views that are not fixed to a clique, until it is maximal or has taken in a
    /// long one of the table.
    pub fn extend_clique(&mut self, cliques: &Cliques, domain: &Domain, clique: &mut Vec<View>) {
        let Some(&first) =
            clique.iter().min_by_key(|&&view| cliques.get_cliques_containing(view).len())
        else {
            return;
        };
        let mut candidates = Vec::new();
        self.visit_neighbours(cliques, first, |view| candidates.push(view));
        clique.iter().for_each(|&member| self.stamps[member] = 0);
        candidates.retain(|&view| self.contains(view) && domain.is_binary(view.col()));
        let mut checked = 0;
        while let Some(&candidate) = candidates.last() {
            if checked == clique.len() {
                if let Some(part) = self.find_long_subclique(cliques, &candidates) {
                    return clique.extend(part);
                }
                clique.push(candidate);
            }
            self.retain_neighbours(cliques, clique[checked], &mut candidates);
            checked += 1;
        }
    }

    /// Returns the largest subset of `views` that shares one clique with the last view, if it has
    /// more than `MAX_GREEDY_CANDIDATES` members.
    fn find_long_subclique(&mut self, cliques: &Cliques, views: &[View]) -> Option<Vec<View>> {
        let &last = views.last().filter(|_| views.len() > MAX_GREEDY_CANDIDATES)?;
        self.stamp += 1;
        views.iter().for_each(|&view| self.stamps[view] = self.stamp);
        let known =
            cliques.get_cliques_containing(last).iter().map(|&clique| cliques.members(clique));
        let long = known.filter(|members| members.len() > MAX_GREEDY_CANDIDATES);
        self.work += long.clone().map(|members| 2 * members.len() as u64).sum::<u64>();
        let parts = long.map(|members| members.iter().filter(|&&view| self.contains(view)));
        let part = parts.max_by_key(|part| part.clone().count())?;
        Some(Vec::from_iter(part.copied())).filter(|part| part.len() > MAX_GREEDY_CANDIDATES)
    }

    /// Where cliques are long, it is quicker to look through the candidates' lists of cliques.
    fn retain_neighbours(&mut self, cliques: &Cliques, centre: View, candidates: &mut Vec<View>) {
        let centre_cliques = cliques.get_cliques_containing(centre);
        let member_count: usize =
            centre_cliques.iter().map(|&clique| cliques.members(clique).len()).sum();
        self.work += 2 * (centre_cliques.len() + candidates.len()) as u64;
        if member_count <= candidates.len() * cliques.get_cliques_containing(candidates[0]).len() {
            self.visit_neighbours(cliques, centre, |_| {});
            return candidates.retain(|&view| self.contains(view));
        }
        self.stamp += 1;
        self.clique_stamps.resize(cliques.clique_count(), 0);
        centre_cliques.iter().for_each(|&clique| self.clique_stamps[clique as usize] = self.stamp);
        candidates.retain(|&view| {
            let mut candidate_cliques =
                cliques.get_cliques_containing(view).iter().inspect(|_| self.work += 2);
            view.col() != centre.col()
                && candidate_cliques
                    .any(|&clique| self.clique_stamps[clique as usize] == self.stamp)
        });
    }
}

#[cfg(test)]
mod tests {
    use orbitope_model::{Bounds, Problem, Variable};

    use super::*;

    /// Extends the first of `column_count` binaries, given the sets of which at most one is true.
    fn extend_first_view(
        column_count: usize,
        sets: impl Iterator<Item = Vec<usize>>,
    ) -> Vec<usize> {
        let mut problem = Problem::default();
        let binary = |_| View::from_col(problem.add_variable("", Variable::binary(0.0)));
        let views = Vec::from_iter((0..column_count).map(binary));
        for set in sets {
            problem.add_row(
                "",
                Bounds::at_most(1.0),
                set.iter().map(|&index| views[index].to_term(1.0)),
            );
        }
        let domain = Domain::new(&problem);
        let (cliques, mut clique) = (Cliques::from_rows(&domain), vec![views[0]]);
        Neighbourhood::new(&cliques).extend_clique(&cliques, &domain, &mut clique);
        clique.sort();
        clique.iter().map(|view| view.col().index()).collect()
    }

    #[test]
    fn long_clique_is_found_completely_from_one_row_or_from_pairs() {
        let size = MAX_GREEDY_CANDIDATES + 50;
        let pairs = (0..size).flat_map(|first| (0..first).map(move |second| vec![first, second]));
        assert_eq!(extend_first_view(size, pairs), Vec::from_iter(0..size));
        let rows = [1..size, size..2 * size].map(|others| Vec::from_iter(others.chain([0])));
        assert_eq!(
            extend_first_view(2 * size, rows.into_iter())[1..],
            Vec::from_iter(size..2 * size)
        );
    }
}
