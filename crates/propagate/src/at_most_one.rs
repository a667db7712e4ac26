//! Sets of binary views of which at most one is true.
//!
//! They need no activity and no watches: a member that becomes true makes the others false, and is
//! their only reason.

use orbitope_base::{CsrStorage, DynamicCsrStorage, Idx};

use crate::literal::PackedLiteral;
use crate::trail::{Reason, Trail};
use crate::{Conflict, Literal, View};

#[derive(Clone, Debug, Default)]
pub(crate) struct AtMostOnePropagator {
    /// For each set, the literals that make its members false.
    negated_literals: CsrStorage<PackedLiteral>,
    /// The sets of each view.
    memberships: DynamicCsrStorage<u32>,
    pub work: u64,
}

impl AtMostOnePropagator {
    pub fn add_view(&mut self) {
        self.memberships.push_list([]);
    }

    /// Adds a set of views that are all still open.
    pub fn add(&mut self, views: &[View], trail: &Trail) {
        views.iter().for_each(|view| {
            self.memberships.push(view.index(), self.negated_literals.len() as u32)
        });
        let negated_literal =
            |&view: &View| PackedLiteral::new(Literal { view: !view, value: -trail.lower[view] });
        self.negated_literals.push(views.iter().map(negated_literal));
    }

    /// Propagates the change at trail `position`, which raised the lower bound of `view`.
    #[inline]
    pub fn propagate_change(
        &mut self,
        view: View,
        position: u32,
        trail: &mut Trail,
    ) -> Result<(), Conflict> {
        for &set in &self.memberships[view.index()] {
            let negated_literals = &self.negated_literals[set as usize];
            self.work += 10 + 2 * negated_literals.len() as u64;
            for negated_literal in negated_literals {
                if !trail.is_true(negated_literal.literal()) && negated_literal.view != !view {
                    trail.tighten(negated_literal.literal(), Reason::AtMostOne(position))?;
                }
            }
        }
        Ok(())
    }
}
