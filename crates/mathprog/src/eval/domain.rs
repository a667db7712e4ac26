//! Loops over indexing expressions, following the plan of [`crate::plan`].
//!
//! A condition that is hoisted may fail where the written order would have guarded it, as `p[i-1] >
//! 0` does in `{i in I, j in J: j < i and p[i-1] > 0}`. Such an error is not reported: the domain
//! is evaluated in the written order from then on, which raises only the real errors.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Evaluator;
use crate::atom::Atom;
use crate::error::{ModelError, Result};
use crate::plan::{IndexScan, Lookup, LookupSource};
use crate::set::Set;
use crate::syntax::{Domain, Entry};
use crate::tuples::{Mask, Tuple, Tuples, select_components};

/// For a set with fewer members, a full scan is faster than an index scan.
const MIN_INDEX_SCAN_SIZE: usize = 4;

type Body<'b, 'a> = dyn FnMut(&mut Evaluator<'a>) -> Result<ControlFlow<()>> + 'b;

impl<'a> Evaluator<'a> {
    /// Runs `body` with the indices set to each tuple in turn.
    pub(super) fn for_each(
        &mut self,
        domain: &Domain,
        mut body: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.try_for_each(domain, &mut |this| body(this).map(Continue)).map(drop)
    }

    /// Like `for_each`, but `body` may break out of the loop.
    pub(super) fn try_for_each(
        &mut self,
        domain: &Domain,
        body: &mut Body<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        if domain.entries.is_empty() { body(self) } else { self.run_entry(domain, 0, body) }
    }

    /// Binds the indices of `domain` to `tuple`, and returns whether `tuple` is in the domain.
    pub(super) fn bind_tuple(&mut self, domain: &Domain, tuple: &[Atom]) -> Result<bool> {
        let mut rest = tuple;
        for entry in &domain.entries {
            let components;
            (components, rest) = rest.split_at(entry.slots.len());
            let is_member = if entry.fixed.is_empty() {
                self.test_membership(&entry.set, components)?
            } else {
                let member = interleave_components(
                    entry.fixed_mask,
                    &self.evaluate_tuple(&entry.fixed)?,
                    components,
                );
                self.test_membership(&entry.set, &member)?
            };
            if !is_member {
                return Ok(false);
            }
            self.indices[self.frame..][entry.slots.clone()].copy_from_slice(components);
        }
        Ok(!self.any_condition_equals(false, &domain.conditions)?)
    }

    fn run_entry(
        &mut self,
        domain: &Domain,
        level: usize,
        body: &mut Body<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        let entry = &domain.entries[level];
        let set = self.evaluate_set(&entry.set)?;
        if let (Set::Explicit(tuples), false) = (&set, entry.fixed.is_empty()) {
            let (key, slices) =
                (self.evaluate_tuple(&entry.fixed)?, tuples.get_slice_index(entry.fixed_mask));
            return self.scan_positions(
                domain,
                level,
                &set,
                slices.get(&key).iter().copied(),
                body,
            );
        }
        if let Some(index_scan) =
            entry.index_scan.filter(|_| set.len() >= MIN_INDEX_SCAN_SIZE && self.is_planned(domain))
        {
            match self.find_candidates(domain, index_scan, &set) {
                Ok(Some(positions)) => {
                    return self.scan_positions(domain, level, &set, positions.into_iter(), body);
                }
                Ok(None) => {}
                Err(error) => self.disable_plan(domain, error)?,
            }
        }
        self.scan_positions(domain, level, &set, 0..set.len() as u32, body)
    }

    fn scan_positions(
        &mut self,
        domain: &Domain,
        level: usize,
        set: &Set,
        positions: impl Iterator<Item = u32>,
        body: &mut Body<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        let entry = &domain.entries[level];
        for position in positions {
            self.poll_stop()?;
            self.bind_member(entry, set, position as usize);
            let flow = match self.test_conditions(domain, level) {
                Ok(false) => continue,
                Ok(true) if level + 1 == domain.entries.len() => body(self),
                Ok(true) => self.run_entry(domain, level + 1, body),
                Err(error) => Err(error),
            };
            if flow.map_err(|error| self.attach_indices(error, domain, entry))?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    #[inline]
    fn bind_member(&mut self, entry: &Entry, set: &Set, position: usize) {
        let mut free = !entry.fixed_mask;
        for index in &mut self.indices[self.frame..][entry.slots.clone()] {
            *index = set.component(position, free.trailing_zeros() as usize);
            free &= free - 1;
        }
    }

    /// Returns whether the conditions that the plan assigns to `level` are true.
    #[inline]
    fn test_conditions(&mut self, domain: &Domain, level: usize) -> Result<bool> {
        if domain.conditions.is_empty() {
            return Ok(true);
        }
        if self.is_planned(domain) {
            let mut tests = domain.entries[level].condition_indices.iter();
            let failed_test =
                tests.find_map(|&test| match self.evaluate_condition(&domain.conditions[test]) {
                    Ok(true) => None,
                    other => Some(other),
                });
            match failed_test.unwrap_or(Ok(true)) {
                // With one entry, the conditions were evaluated in the written order, so the error
                // is real.
                Err(error) if domain.entries.len() > 1 => self.disable_plan(domain, error)?,
                outcome => return outcome,
            }
        }
        Ok(level + 1 < domain.entries.len()
            || !self.any_condition_equals(false, &domain.conditions)?)
    }

    fn is_planned(&self, domain: &Domain) -> bool {
        self.unplanned_domains.is_empty()
            || !self.unplanned_domains.contains(&(domain as *const Domain))
    }

    fn disable_plan(&mut self, domain: &Domain, error: ModelError) -> Result<()> {
        self.unplanned_domains.insert(domain);
        if error.is_guardable() { Ok(()) } else { Err(error) }
    }

    /// Returns the positions in `set` that can satisfy the condition of `index_scan`, or `None` if
    /// a full scan is needed.
    fn find_candidates(
        &mut self,
        domain: &Domain,
        index_scan: IndexScan,
        set: &Set,
    ) -> Result<Option<Vec<u32>>> {
        match index_scan {
            IndexScan::Equal { condition, operand, component } => {
                let value = [self.evaluate_atom(&domain.conditions[condition].operands[operand])?];
                Ok(Some(match set {
                    Set::Explicit(tuples) if tuples.dimension() > 1 => {
                        tuples.get_slice_index(1 << component).get(&value).to_vec()
                    }
                    _ => set.position(&value).map(|position| position as u32).into_iter().collect(),
                }))
            }
            IndexScan::Lookup { condition, known, component } => {
                let Some(lookup) = Lookup::from_condition(&domain.conditions[condition]) else {
                    return Ok(None);
                };
                let key = select_components(lookup.components, known)
                    .map(|expr| self.evaluate_atom(expr));
                let key = key.collect::<Result<Tuple>>()?;
                let project =
                    |stored: &Tuples| project_matches(stored, known, &key, component, set);
                Ok(match lookup.source {
                    LookupSource::Set(stored) => match self.evaluate_set(stored)? {
                        Set::Explicit(stored) => project(&stored),
                        Set::Range { .. } => None,
                    },
                    LookupSource::Parameter(reference, relation, constant) => {
                        self.check_data(reference.object)?;
                        let default = self.get_unstored_default(reference.object);
                        let is_sparse = default
                            .is_some_and(|value| !self.compare_atoms(value, relation, constant));
                        is_sparse
                            .then(|| project(&self.store.members[reference.object].subscripts))
                            .flatten()
                    }
                })
            }
        }
    }

    #[cold]
    fn attach_indices(&self, error: ModelError, domain: &Domain, entry: &Entry) -> ModelError {
        let named = entry.slots.clone().filter_map(|slot| {
            let name = &domain.index_names[slot - domain.first_slot];
            let value = self.store.symbols.format_atom(self.indices[self.frame + slot]);
            (!name.is_empty()).then(|| format!("{name} = {value}"))
        });
        error.with_indices(&named.collect::<Vec<_>>().join(", "))
    }
}

/// Returns the positions in `set` of the `component` of each `stored` tuple that matches `key`.
fn project_matches(
    stored: &Tuples,
    known: Mask,
    key: &[Atom],
    component: usize,
    set: &Set,
) -> Option<Vec<u32>> {
    let slices = stored.get_slice_index(known);
    let matches = Some(slices.get(key)).filter(|matches| matches.len() < set.len())?;
    let position = |&found: &u32| set.position(&[stored.get(found as usize)[component]]);
    let mut positions: Vec<u32> = matches.iter().filter_map(position).map(|at| at as u32).collect();
    positions.sort_unstable();
    positions.dedup();
    Some(positions)
}

/// Returns the tuple that has `fixed` in the components of `mask`, and `free` in the others.
fn interleave_components(mask: Mask, fixed: &[Atom], free: &[Atom]) -> Tuple {
    let mut parts = [free.iter(), fixed.iter()];
    let components = 0..fixed.len() + free.len();
    components
        .filter_map(|component| parts[(mask >> component & 1) as usize].next().copied())
        .collect()
}
