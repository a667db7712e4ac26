//! Applies the results of propagation and probing: tighter bounds, cliques to
//! [merge](super::clique_merging), and binary variables that are equivalent.
//!
//! Undo: of two equivalent variables, the removed one is computed from the other.

use orbitope_base::{IndexVec, Stop};
use orbitope_model::Col;
use orbitope_propagate::{Domain, Equivalence, probe_binaries};

use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;
use crate::rules::clique_merging;

pub(crate) fn apply(reducer: &mut Reducer, work: u64, stop: &Stop) {
    let mut domain = Domain::new(&reducer.build_unrenumbered_problem());
    let Ok(implications) = probe_binaries(&mut domain, work, stop) else {
        reducer.is_infeasible = true;
        return;
    };
    reducer
        .cols
        .list_active()
        .into_iter()
        .for_each(|col| reducer.set_col_bounds(col, domain.bounds(col)));
    clique_merging::apply(reducer, &domain, &implications.cliques, work, stop);
    for &Equivalence(kept, removed) in &implications.equivalences {
        let is_active_binary = |col| reducer.cols.contains(col) && domain.is_binary(col);
        let offset = removed.sign() * (domain.lower(removed) - domain.lower(kept));
        if is_active_binary(kept.col())
            && is_active_binary(removed.col())
            && !reducer.is_protected(removed.col())
            && reducer.can_eliminate(removed.col(), 1.0, [(kept.col(), 1.0)].into_iter(), offset)
        {
            let step = EquivalentBinary {
                removed: removed.col(),
                kept: kept.col(),
                factor: removed.sign() * kept.sign(),
                offset,
            };
            reducer.eliminate_column(step.removed, 1.0, &[(step.kept, -step.factor)], offset);
            reducer.push_undo_step(step);
        }
    }
}

struct EquivalentBinary {
    removed: Col,
    kept: Col,
    factor: f64,
    offset: f64,
}

impl PostsolveStep for EquivalentBinary {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        values[self.removed] = self.factor * values[self.kept] + self.offset;
    }
}
