//! Lex-leader clauses, which keep only the lexicographically largest of symmetric solutions.
//!
//! The order begins with *leaders*. Each is at least as great as the others of its orbit, under the
//! symmetries that fix the leaders before it. That suits large groups, such as the permutations of
//! colours. Then a solution is compared with its image under each symmetry, or each generator if
//! there are many, for the first few variables that it moves.
//!
//! Sources: Liberti and Ostrowski, "Stabilizer-based symmetry breaking constraints for mathematical
//! programs" (2014); Devriendt, Bogaerts, Bruynooghe and Denecker, "Improved static symmetry breaking
//! for SAT" (2016).

use orbitope_base::{CsrStorage, DisjointSets, Idx};
use orbitope_model::{Bounds, Col, Problem, Variable};
use orbitope_propagate::{Domain, Literal, View};
use orbitope_symmetry::Symmetries;

/// The maximum order of a group that needs no leaders, since every element gets a comparison.
const MAX_SMALL_ORDER: f64 = 64.0;
const MAX_LEADERS: usize = 32;
const MAX_PROBED_ORBITS: usize = 300;
/// The maximum number of variables in one lexicographic comparison.
const MAX_COMPARED: usize = 50;
/// The work of symmetry detection for each nonzero.
const DETECTION_WORK: u64 = 300;

/// Finds the symmetries of a problem. Its variables must be the first items.
pub type SymmetryDetector<'a> = dyn Fn(&Problem) -> Symmetries + 'a;

pub(crate) struct SymmetryBreaker {
    /// A copy of the search's domain on level 0, to see what the clauses so far imply.
    domain: Domain,
    pub clauses: CsrStorage<Literal>,
    /// The number of binary variables that the clauses add.
    pub added_variable_count: usize,
    pub log10_order: f64,
    pub work: u64,
}

impl SymmetryBreaker {
    /// Variables with higher `scores` come first in the order.
    pub fn new(
        problem: &Problem,
        domain: Domain,
        scores: &[f64],
        detect: &SymmetryDetector,
    ) -> Self {
        let (mut group, column_count) = (detect(problem), problem.variables().len());
        let pass_work = DETECTION_WORK * problem.nonzero_count() as u64;
        let mut breaker = Self {
            domain,
            clauses: CsrStorage::default(),
            added_variable_count: 0,
            log10_order: group.log10_order(),
            work: pass_work,
        };
        let is_binary = |&col: &Col| problem.variables()[col].bounds == Bounds::new(0.0, 1.0);
        let mut order: Vec<_> = problem.variables().indices().filter(is_binary).collect();
        order.sort_by(|a, b| scores[b.index()].total_cmp(&scores[a.index()]));

        let (mut marked, mut permutations) =
            (problem.clone(), compute_image_tables(&group, column_count));
        for rank in 0..MAX_LEADERS {
            let Some(position) = (group.order() > MAX_SMALL_ORDER)
                .then(|| breaker.select_leader(&group, column_count, &order[rank..]))
                .flatten()
            else {
                break;
            };
            order[rank..=rank + position].rotate_right(1);
            // A cost that no other variable has makes every symmetry fix the leader.
            marked.variable_mut(order[rank]).cost = rank as f64 + 0.5;
            group = detect(&marked);
            breaker.work += pass_work;
            if group.order() <= MAX_SMALL_ORDER {
                permutations.extend(compute_image_tables(&group, column_count));
            }
        }
        permutations.iter().for_each(|images| breaker.add_lex_leader_clauses(&order, images));
        breaker
    }

    /// Selects the next leader among `candidates`, adds clauses that make it the maximum of its
    /// orbit, and returns its position.
    fn select_leader(
        &mut self,
        group: &Symmetries,
        column_count: usize,
        candidates: &[Col],
    ) -> Option<usize> {
        let mut orbits = DisjointSets::new(column_count);
        let moves = group.generators().iter().flat_map(|generator| generator.moves());
        orbits.union_pairs(moves.copied().filter(|&(item, _)| (item as usize) < column_count));
        let labels = orbits.compute_labels();
        let members = CsrStorage::from_pairs(
            orbits.set_count(),
            candidates.iter().map(|&col| (labels[col.index()], col)),
        );
        let is_unfixed = |orbit: &&[Col]| orbit.len() > 1 && !self.domain.is_fixed(orbit[0]);
        let unfixed: Vec<_> = members.iter().filter(is_unfixed).collect();
        // An orbit is best if one of its members must be true, since its leader then is.
        let ranked = unfixed.into_iter().map(|orbit| {
            let position = candidates.iter().position(|&col| col == orbit[0]);
            let (is_needed, consequences) = self.probe_orbit(orbit);
            ((is_needed, consequences, std::cmp::Reverse(position)), orbit)
        });
        let ((.., position), orbit) = ranked.take(MAX_PROBED_ORBITS).max()?;
        for &other in &orbit[1..] {
            self.add_clause(&[Literal::at_least(orbit[0], 1.0), Literal::at_most(other, 0.0)]);
        }
        self.domain.propagate().ok().and(position.0)
    }

    /// Returns whether some member of `orbit` must be true, and the number of bound changes that
    /// setting the first member implies.
    fn probe_orbit(&mut self, orbit: &[Col]) -> (bool, usize) {
        let before = self.domain.work();
        self.domain.open_level();
        let all_false = orbit
            .iter()
            .try_for_each(|&col| self.domain.assume_literal(Literal::at_most(col, 0.0)));
        let is_needed = all_false.and_then(|()| self.domain.propagate()).is_err();
        self.domain.backtrack(0);
        _ = self.domain.decide_literal(Literal::at_least(orbit[0], 1.0));
        let consequences = self.domain.current_level_changes().len();
        self.domain.backtrack(0);
        self.work += self.domain.work() - before;
        (is_needed, consequences)
    }

    /// Adds clauses that make a solution lexicographically at least its image under `images`.
    fn add_lex_leader_clauses(&mut self, order: &[Col], images: &[u32]) {
        let image = |col: Col| Col::new(images[col.index()] as usize);
        let mut differs_earlier = None;
        let mut is_seen = vec![false; images.len()];
        // The second variable of a swap is equal to its image if the first was.
        let needs_comparison = |&&col: &&Col| {
            is_seen[col.index()] = true;
            image(col) != col && !(image(image(col)) == col && is_seen[image(col).index()])
        };
        for &col in order.iter().filter(needs_comparison).take(MAX_COMPARED) {
            let (is_high, is_image_low) =
                (Literal::at_least(col, 1.0), Literal::at_most(image(col), 0.0));
            let is_equal = Literal {
                view: View::from_col(self.domain.add_variable(&Variable::binary(0.0))),
                value: 1.0,
            };
            self.added_variable_count += 1;
            for pair in [[is_high, is_image_low], [is_high, is_equal], [is_image_low, is_equal]] {
                self.clauses.push(pair.into_iter().chain(differs_earlier));
            }
            differs_earlier = Some(is_equal.negated());
        }
    }

    fn add_clause(&mut self, clause: &[Literal]) {
        self.domain.add_clause(clause, 0);
        self.clauses.push(clause.iter().copied());
    }
}

/// The image tables of a small group's elements, or else of the generators.
fn compute_image_tables(group: &Symmetries, column_count: usize) -> Vec<Vec<u32>> {
    if let Some(elements) = group.elements().filter(|_| group.order() <= MAX_SMALL_ORDER) {
        return elements[1..].to_vec();
    }
    let table = |moves: &[(u32, u32)]| {
        let mut images: Vec<_> = (0..column_count as u32).collect();
        moves
            .iter()
            .filter(|&&(item, _)| (item as usize) < column_count)
            .for_each(|&(item, image)| images[item as usize] = image);
        images
    };
    group
        .generators()
        .iter()
        .take(MAX_SMALL_ORDER as usize)
        .map(|generator| table(generator.moves()))
        .collect()
}
