//! A node's bound in cutting planes.
//!
//! Write `s(C)` for the *slack* of a clique `C`: one less the number of its members chosen. A
//! clique gives `s(C) >= 0`. An item `x` that is absorbed by the cliques `T` gives `s(T) >= x`,
//! where `s(T)` adds up their slacks. Adding these, each times its weight, to the assumption that a
//! heavier solution exists cancels every candidate that is not branched on.
//!
//! The rows used also hold items on the node's path. Those terms are carried implicitly, and vanish
//! when the path is assumed.

use super::ProofError;
use super::log::{Derivation, Id, ProofWriter};
use super::tree::Node;
use crate::cover::{Absorption, BoundCertificate};
use crate::packing::Item;

/// Derives the sum for `node`, starting from the assumption `improvement_constraint`.
pub(super) fn derive_bound(
    node: &Node,
    certificate: &BoundCertificate,
    improvement_constraint: Id,
    log: &mut ProofWriter,
) -> Result<Id, ProofError> {
    let mut sum = Sum { node, cliques: &certificate.cliques, slacks: Vec::new() };
    let mut lines = Vec::new();
    for (index, (members, _)) in certificate.cliques.iter().enumerate() {
        let mut slack = sum.derive_at_most_one(members);
        // A slack inequality that is used more than once is shorter as a separate proof line.
        let absorptions = certificate.groups.iter().flatten();
        if members.len() > 2 && absorptions.filter(|one| one.cliques.contains(&index)).count() > 1 {
            lines.push(log.add_derivation(&slack)?);
            slack = Derivation::from_constraint(lines[lines.len() - 1]);
        }
        sum.slacks.push(slack);
    }

    let mut total = Derivation::default();
    let mut unused: Vec<_> = certificate.cliques.iter().map(|(_, weight)| *weight).collect();
    for group in &certificate.groups {
        let (inequality, used_cliques) = sum.absorb_conflicting_items(group)?;
        total.add(&inequality, group[0].weight as u64);
        used_cliques.into_iter().for_each(|clique| unused[clique] -= group[0].weight);
    }
    sum.slacks.iter().zip(unused).for_each(|(slack, weight)| total.add(slack, weight as u64));
    total.add_constraint(improvement_constraint, 1);
    let total = log.add_derivation(&total)?;
    log.delete_constraints(&lines)?;
    Ok(total)
}

struct Sum<'a> {
    node: &'a Node,
    cliques: &'a [(Vec<Item>, i64)],
    /// For each clique, `s(C) >= 0`.
    slacks: Vec<Derivation>,
}

/// Why propagation decided an item.
#[derive(Clone, Copy)]
enum Reason<'a> {
    /// It is the item being absorbed.
    Assumed,
    /// It is chosen, as the last member of this clique.
    LastOf(usize),
    /// It is excluded, as the rest of this row is chosen.
    Completes(&'a [Item], Id),
}

impl<'a> Sum<'a> {
    /// At most one of `clique` is chosen: by induction, from the conflicts of each member with the
    /// `count` before it.
    fn derive_at_most_one(&self, clique: &[Item]) -> Derivation {
        if let [only] = *clique {
            return Derivation::axiom(self.node.excluded[only as usize]);
        }
        let mut inequality = Derivation::default();
        for (count, &item) in clique.iter().enumerate().skip(1) {
            inequality.multiply(count as u64 - 1);
            for earlier in &clique[..count] {
                let conflict = self
                    .node
                    .iter_rows_containing(item)
                    .find(|(row, _)| row.len() == 2 && row.contains(earlier));
                inequality.add_constraint(conflict.expect("a clique's members conflict").1, 1);
            }
            inequality.divide(count as u64);
        }
        inequality
    }

    /// `s(T) >= X` for the sum `X` of some conflicting items, with the cliques `T` that they use.
    /// For one more conflicting item `x`: `s(T) >= X`, `s(T) >= x` and `1 >= X + x` add up to twice
    /// that.
    fn absorb_conflicting_items(
        &self,
        group: &[Absorption],
    ) -> Result<(Derivation, Vec<usize>), ProofError> {
        let (mut inequality, mut used_cliques) = self.absorb_item(&group[0])?;
        let conflicting_items: Vec<Item> = group.iter().map(|absorption| absorption.item).collect();
        for (index, absorption) in group.iter().enumerate().skip(1) {
            let (next, next_used_cliques) = self.absorb_item(absorption)?;
            inequality.add(&next, 1);
            for (clique, slack) in self.slacks.iter().enumerate() {
                inequality.add(
                    slack,
                    u64::from(
                        used_cliques.contains(&clique) != next_used_cliques.contains(&clique),
                    ),
                );
            }
            inequality.add(&self.derive_at_most_one(&conflicting_items[..=index]), 1);
            inequality.divide(2);
            used_cliques.extend(next_used_cliques);
            used_cliques.sort_unstable();
            used_cliques.dedup();
        }
        Ok((inequality, used_cliques))
    }

    /// `s(T) >= x` for one item, with the cliques `T` that it needs.
    ///
    /// "A member of `C` is chosen, or `s(C)` is 1" is a clause that costs nothing, since it
    /// cancels to `0 >= 0`. Resolving such clauses with rows, back along the trail, leaves
    /// `k (1 - x) + Σ k(C) s(C) >= 1`. Raise every factor to the largest, and divide by it.
    fn absorb_item(&self, absorption: &Absorption) -> Result<(Derivation, Vec<usize>), ProofError> {
        let (trail, emptied) = self.replay_propagation(absorption);
        let mut inequality = Derivation::default();
        // For each item, its coefficient so far, which its reason must cancel.
        let mut coefficients = vec![0u64; self.node.packing.len()];
        let add_coefficients = |coefficients: &mut [u64], items: &[Item], factor: u64| {
            items.iter().for_each(|&item| {
                coefficients[item as usize] = coefficients[item as usize].saturating_add(factor)
            });
        };
        let mut factors = vec![(emptied, 1)];
        add_coefficients(&mut coefficients, &self.cliques[emptied].0, 1);
        for &(item, reason) in trail.iter().rev() {
            match (coefficients[item as usize], reason) {
                (0, _) | (_, Reason::Assumed) => {}
                (u64::MAX, _) => return Err(ProofError::Overflow),
                (factor, Reason::LastOf(clique)) => {
                    factors.push((clique, factor));
                    add_coefficients(&mut coefficients, &self.cliques[clique].0, factor);
                }
                (factor, Reason::Completes(row, clause)) => {
                    inequality.add_constraint(clause, factor);
                    add_coefficients(&mut coefficients, row, factor);
                }
            }
        }
        let own_factor = coefficients[absorption.item as usize];
        let max_factor = factors.iter().map(|&(_, factor)| factor).fold(own_factor, u64::max);
        if max_factor == u64::MAX {
            return Err(ProofError::Overflow);
        }
        inequality.add(&self.derive_at_most_one(&[absorption.item]), max_factor - own_factor);
        factors.iter().for_each(|&(clique, factor)| {
            inequality.add(&self.slacks[clique], max_factor - factor)
        });
        inequality.divide(max_factor);
        Ok((inequality, factors.into_iter().map(|(clique, _)| clique).collect()))
    }

    /// Replays the propagation that the bound did, with reasons, until it empties a clique.
    fn replay_propagation(&self, absorption: &Absorption) -> (Vec<(Item, Reason<'a>)>, usize) {
        let mut is_chosen = vec![None; self.node.packing.len()];
        let mut trail = Vec::new();
        let mut next = (absorption.item, Reason::Assumed);
        loop {
            is_chosen[next.0 as usize] = Some(true);
            trail.push(next);
            for (row, clause) in self.node.iter_rows_containing(next.0) {
                let mut open = row.iter().filter(|&&item| is_chosen[item as usize] != Some(true));
                if let (Some(&last), None) = (open.next(), open.next())
                    && is_chosen[last as usize].replace(false).is_none()
                {
                    trail.push((last, Reason::Completes(row, clause)));
                }
            }
            let mut forced = None;
            for &clique in &absorption.cliques {
                let members = self.cliques[clique].0.iter();
                let mut possible = members.filter(|&&item| is_chosen[item as usize] != Some(false));
                match (possible.next(), possible.next()) {
                    (None, _) => return (trail, clique),
                    (Some(&last), None) if is_chosen[last as usize].is_none() => {
                        forced.get_or_insert((last, Reason::LastOf(clique)));
                    }
                    _ => {}
                }
            }
            next = forced.expect("the bound found a contradiction among these cliques");
        }
    }
}
