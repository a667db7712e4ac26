//! Plans the loops of an indexing expression, so that its cost is close to the number of tuples
//! that it yields.
//!
//! Evaluated as written, `{i in I, j in J: big[i] and (i,j) in S}` visits all of `I × J`. Two
//! optimisations avoid that, and neither changes which tuples are yielded or their order:
//!
//! - Hoisting: each conjunct is tested in the outermost loop that defines all its indices.
//! - Index scan: if only a few stored tuples can satisfy a conjunct, the loop looks them up
//!   in a hash index and visits no others.

use crate::atom::Atom;
use crate::syntax::{Domain, Entry, Expr, ExprKind, Reference, Relation};
use crate::tuples::Mask;

/// The condition that restricts one entry's loop. `condition` is an index into
/// `Domain::conditions`.
#[derive(Clone, Copy)]
pub enum IndexScan {
    /// The entry's `component` must equal the condition's `operand`.
    Equal { condition: usize, operand: usize, component: usize },
    /// The entry's index is a `component` of a [`Lookup`], whose `known` components are already
    /// bound.
    Lookup { condition: usize, known: Mask, component: usize },
}

/// A condition that is true only if `components` equals one of the tuples of `source`.
pub struct Lookup<'a> {
    pub components: &'a [Expr],
    pub source: LookupSource<'a>,
}

pub enum LookupSource<'a> {
    /// `(i, j) in S`.
    Set(&'a Expr),
    /// A comparison such as `p[i, j] > 0`, provided that the parameter's default fails it.
    Parameter(Reference, Relation, Atom),
}

impl<'a> Lookup<'a> {
    pub fn from_condition(condition: &'a Expr) -> Option<Self> {
        let (tested, relation, constant) = match (&condition.kind, &condition.operands[..]) {
            (ExprKind::In, [tuple, set @ Expr { kind: ExprKind::Set(_), .. }]) => {
                return Some(Self {
                    components: tuple.components(),
                    source: LookupSource::Set(set),
                });
            }
            (
                ExprKind::Compare(relation),
                [tested, Expr { kind: ExprKind::Constant(constant), .. }],
            ) => (tested, *relation, *constant),
            _ => (condition, Relation::Unequal, Atom::ZERO),
        };
        match tested.kind {
            // A subscript that might be out of range must be visited, so that it is reported.
            ExprKind::Parameter(reference) if reference.is_in_domain => {
                let source = LookupSource::Parameter(reference, relation, constant);
                Some(Self { components: &tested.operands, source })
            }
            _ => None,
        }
    }
}

/// Assigns the conditions and the index scan of each entry of `domain`.
pub fn plan_domain(domain: &mut Domain) {
    let is_volatile = domain.expressions().any(|expr| expr.is_volatile);
    let Domain { entries, conditions, .. } = domain;
    for (position, condition) in conditions.iter().enumerate() {
        let first_ready_level =
            entries.iter().position(|entry| condition.is_known_before(entry.slots.end));
        let level = first_ready_level.filter(|_| !is_volatile).unwrap_or(entries.len() - 1);
        entries[level].condition_indices.push(position);
    }
    for entry in entries.iter_mut().filter(|entry| entry.fixed.is_empty() && !is_volatile) {
        let indexed_conditions = || conditions.iter().enumerate();
        let equality = indexed_conditions()
            .find_map(|(position, test)| find_equality_scan(entry, position, test));
        entry.index_scan = equality.or_else(|| {
            indexed_conditions()
                .find_map(|(position, test)| find_lookup_scan(entry, position, test))
        });
    }
}

/// Returns the component of `entry` that `expr` refers to, if `expr` is one of the entry's indices.
fn find_entry_component(entry: &Entry, expr: &Expr) -> Option<usize> {
    match expr.kind {
        ExprKind::Index(slot) if entry.slots.contains(&slot) => Some(slot - entry.slots.start),
        _ => None,
    }
}

fn find_equality_scan(entry: &Entry, condition: usize, test: &Expr) -> Option<IndexScan> {
    let ExprKind::Compare(Relation::Equal) = test.kind else { return None };
    let operand = test.operands.iter().position(|expr| expr.is_known_before(entry.slots.start))?;
    let component = find_entry_component(entry, &test.operands[1 - operand])?;
    Some(IndexScan::Equal { condition, operand, component })
}

fn find_lookup_scan(entry: &Entry, condition: usize, test: &Expr) -> Option<IndexScan> {
    let Lookup { components, source } =
        Lookup::from_condition(test).filter(|_| entry.slots.len() == 1)?;
    let is_known = |expr: &Expr| expr.is_known_before(entry.slots.start);
    if matches!(source, LookupSource::Set(set) if !is_known(set)) {
        return None;
    }
    let component =
        components.iter().position(|expr| find_entry_component(entry, expr).is_some())?;
    let known =
        components.iter().rev().fold(0, |mask, expr| mask << 1 | Mask::from(is_known(expr)));
    Some(IndexScan::Lookup { condition, known, component })
}
