//! Open nodes as subproblems in the original variables, and back.
//!
//! A region may be larger than its node, which costs time but never loses a solution. So it omits
//! bounds that can be deduced again or cannot be expressed in the original variables.

use std::collections::HashMap;
use std::sync::Arc;

use orbitope_base::{Idx, PathCache};
use orbitope_model::{Bounds, OpenSubproblems, Region, Restriction, Subproblem};
use orbitope_presolve::PostsolveStack;
use orbitope_propagate::{Domain, Literal};
use orbitope_search::PresolvedProblem;

use super::{BoundChanges, Node};
use crate::symmetry::SymmetryHandler;

/// Returns the nodes for `open_subproblems`, whose variables presolve must have protected.
pub(super) fn import_nodes(
    open_subproblems: &OpenSubproblems,
    presolved: &PresolvedProblem,
    bound: f64,
) -> Vec<Node> {
    let cols_by_origin: HashMap<_, _> =
        presolved.cols().map(|col| (presolved.postsolve_stack.find_origin(col), col)).collect();
    let mut translate_region =
        Region::create_translator(None, |parent: Option<Arc<BoundChanges>>, restrictions| {
            let literals = restrictions.iter().flat_map(|(origin, Bounds { lower, upper })| {
                let col = cols_by_origin[origin];
                let is_integer = presolved.is_integer(col);
                [Literal::at_least(col, *lower), Literal::at_most(col, *upper)].map(|literal| {
                    Literal {
                        value: if is_integer { literal.value.ceil() } else { literal.value },
                        ..literal
                    }
                })
            });
            let literals = literals.filter(|literal| literal.value.is_finite());
            Some(BoundChanges::from_checkpoint(parent.as_ref(), literals.collect()))
        });
    let total = open_subproblems.compute_tree_weight();
    let nodes = open_subproblems.subproblems.iter().map(|open| {
        let depth = (total / open.tree_weight).log2().round().min(f64::MAX_EXP.into()) as u32;
        Node::new(translate_region(&open.region), open.bound.max(bound), depth)
    });
    nodes.collect()
}

/// Returns the subproblems for `nodes`, in a tree that is `tree_weight` of the full search.
pub(super) fn export_nodes<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    presolved: &PresolvedProblem,
    symmetry: &SymmetryHandler,
    tree_weight: f64,
) -> Vec<Subproblem> {
    let mut translator = BoundTranslator { stack: &presolved.postsolve_stack, domain: None };
    let mut regions = PathCache::new(BoundChanges::parent, Region::default());
    let subproblems = nodes.map(|node| {
        let region = regions.fold_path(node.bound_changes.as_ref(), |region, changes| {
            let mut restrictions = Vec::new();
            for &literal in changes.literals() {
                // Deductions by symmetry depend on the rest of the tree, so they cannot be repeated.
                let col = literal.view.col();
                if !changes.is_deduced() || (presolved.is_integer(col) && symmetry.may_tighten(col))
                {
                    translator.translate_literal(literal, &mut restrictions);
                }
            }
            region.create_subregion(restrictions)
        });
        Subproblem {
            region,
            bound: node.bound,
            tree_weight: tree_weight * 0.5f64.powi(node.depth as i32),
        }
    });
    subproblems.collect()
}

/// States bounds of the presolved problem in the original variables.
struct BoundTranslator<'a> {
    stack: &'a PostsolveStack,
    /// The domain of the linearized problem, created on first use.
    domain: Option<Domain>,
}

impl BoundTranslator<'_> {
    fn translate_literal(&mut self, literal: Literal, restrictions: &mut Vec<Restriction>) {
        let Some(literal) = self.stack.restore_literal(literal) else { return };
        let is_original =
            |literal: &Literal| literal.view.col().index() < self.stack.original_column_count;
        if is_original(&literal) {
            return restrictions.push(to_restriction(literal));
        }
        // An auxiliary binary of a semi-continuous variable or an SOS is exported as its
        // implications.
        let domain = self.domain.get_or_insert_with(|| {
            let mut domain = self.stack.linearized.create_domain();
            _ = domain.propagate();
            domain
        });
        if domain.decide_literal(literal).is_ok() {
            restrictions
                .extend(domain.current_level_changes().filter(is_original).map(to_restriction));
        }
        domain.backtrack(0);
    }
}

fn to_restriction(Literal { view, value }: Literal) -> Restriction {
    (view.col(), if view.is_negated() { Bounds::at_most(-value) } else { Bounds::at_least(value) })
}
