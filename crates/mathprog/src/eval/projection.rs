//! The `data` attribute of a set, which glpsol accepts although its manual omits it.
//!
//! `set A{I} data S(2, 1)` puts `j` into `A[i]` for each `(j, i)` in `S`, in one pass over `S`.

use super::Evaluator;
use crate::error::Result;
use crate::set::Set;
use crate::syntax::{ObjectId, ObjectKind, Reference, SetAttributes};
use crate::tuples::{Tuple, Tuples};

impl Evaluator<'_> {
    /// Fills the set `id` with its members, which are then checked like those of a data block.
    pub(super) fn apply_projection(&mut self, id: ObjectId) -> Result<()> {
        let object = &self.model.objects[id];
        let ObjectKind::Set(SetAttributes { projection: Some(projection), dimension, .. }) =
            &object.kind
        else {
            return Ok(());
        };
        let source = Reference { object: projection.source, is_in_domain: false };
        // The frame counts a chain of projections towards the recursion limit.
        self.with_member_frame(source, &[], projection.span, |this, _| {
            this.find_or_create_member(source, &[], projection.span).map(drop)
        })?;
        let source = self.store.members[projection.source].sets[0].clone();
        let mut subscripts = Tuples::new(object.domain.dimension());
        let mut sets = Vec::new();
        for tuple in source.iter() {
            self.poll_stop()?;
            let permuted: Tuple = projection.components.iter().map(|&index| tuple[index]).collect();
            let (key, member) = permuted.split_at(subscripts.dimension());
            let index = subscripts.position(key).unwrap_or_else(|| {
                subscripts.push(key);
                sets.push(Tuples::new(*dimension));
                sets.len() - 1
            });
            sets[index].push(member);
        }
        let members = &mut self.store.members[id];
        members.has_pending_projection = false;
        members.unchecked_spans = vec![projection.span; sets.len()];
        members.subscripts = subscripts;
        members.sets = sets.into_iter().map(Set::from).collect();
        Ok(())
    }
}
