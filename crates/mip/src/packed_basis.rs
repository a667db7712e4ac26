//! A compressed basis, since every open node stores one.

use std::sync::Arc;

use orbitope_model::{Basis, BasisStatus};

use crate::cuts::Cut;

/// A byte holds the number of positions to skip, and in its `STATUS_BITS` low bits an index into
/// [`STATUSES`].
const STATUS_BITS: u32 = 2;
const STATUSES: [BasisStatus; 4] =
    [BasisStatus::Basic, BasisStatus::AtLower, BasisStatus::AtUpper, BasisStatus::Free];
const MAX_GAP: u8 = u8::MAX >> STATUS_BITS;

/// Part of a cut's hash. A collision costs only a few pivots.
type Tag = [u8; 4];

/// A byte for each difference from the slack basis, and one for the last position. The sorted tags
/// of the tight cuts follow, so that the basis stays usable when cuts are added or removed.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedBasis(Arc<[u8]>);

impl PackedBasis {
    /// The `basis` has only the model's own rows.
    pub fn new<'a>(basis: &Basis, tight_cuts: impl IntoIterator<Item = &'a Cut>) -> Self {
        let cols = basis.cols.iter().map(|&status| (status, BasisStatus::AtLower));
        let rows = basis.rows.iter().map(|&status| (status, BasisStatus::Basic));
        let (mut bytes, mut gap, count) = (Vec::new(), 0, cols.len() + rows.len());
        for (position, (status, default_status)) in cols.chain(rows).enumerate() {
            if status == default_status && gap < MAX_GAP && position + 1 < count {
                gap += 1;
            } else {
                let index = STATUSES.iter().position(|&other| other == status);
                bytes.push(gap << STATUS_BITS | index.expect("all are listed") as u8);
                gap = 0;
            }
        }
        let mut tags: Vec<_> = tight_cuts.into_iter().map(compute_tag).collect();
        tags.sort_unstable();
        bytes.extend(tags.as_flattened());
        Self(bytes.into())
    }

    /// Returns the basis for `column_count` columns and `row_count` model rows, followed by `cuts`.
    pub fn unpack<'a>(
        &self,
        column_count: usize,
        row_count: usize,
        cuts: impl Iterator<Item = &'a Cut>,
    ) -> Basis {
        let mut cols = vec![BasisStatus::AtLower; column_count];
        let mut rows = vec![BasisStatus::Basic; row_count];
        let tags = self.decode_statuses(column_count + row_count, |position, status| {
            *cols.get_mut(position).unwrap_or_else(|| &mut rows[position - column_count]) = status;
        });
        rows.extend(cuts.map(|cut| match tags.binary_search(&compute_tag(cut)) {
            Ok(_) => BasisStatus::AtUpper,
            Err(_) => BasisStatus::Basic,
        }));
        Basis { cols: cols.into(), rows: rows.into() }
    }

    /// Returns a predicate for whether a cut is tight in this basis.
    pub fn create_tightness_predicate(
        &self,
        column_count: usize,
        row_count: usize,
    ) -> impl Fn(&Cut) -> bool {
        let tags = self.decode_statuses(column_count + row_count, |_, _| {});
        |cut| tags.binary_search(&compute_tag(cut)).is_ok()
    }

    /// Visits the stored statuses among `count` positions, and returns the tags after them.
    fn decode_statuses(&self, count: usize, mut visit: impl FnMut(usize, BasisStatus)) -> &[Tag] {
        let (mut bytes, mut position) = (self.0.iter(), 0);
        while position < count
            && let Some(&byte) = bytes.next()
        {
            position += usize::from(byte >> STATUS_BITS);
            visit(position, STATUSES[usize::from(byte) % STATUSES.len()]);
            position += 1;
        }
        bytes.as_slice().as_chunks().0
    }
}

fn compute_tag(cut: &Cut) -> Tag {
    (cut.hash() as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use BasisStatus::{AtLower, AtUpper, Basic, Free};
    use orbitope_base::Idx;
    use orbitope_model::{Col, Term};

    use super::*;

    #[test]
    fn unpacking_handles_added_and_removed_cuts() {
        let [tight, slack, removed, new] = [1.0, 2.0, 3.0, 4.0]
            .map(|limit| Cut::new(vec![Term { col: Col::new(0), coefficient: 1.0 }], limit));
        let (cols, model_rows) = (vec![AtUpper, AtLower, Basic, Free], [AtLower, AtUpper, Basic]);
        let basis = Basis { cols: cols.clone().into(), rows: model_rows.to_vec().into() };
        let packed = PackedBasis::new(&basis, [&tight, &removed]);
        let unpacked = packed.unpack(4, 3, [&new, &slack, &tight].into_iter());
        assert_eq!(*unpacked.cols, cols);
        assert_eq!(*unpacked.rows, [model_rows, [Basic, Basic, AtUpper]].concat());
        assert_eq!(
            [&tight, &slack, &removed].map(packed.create_tightness_predicate(4, 3)),
            [true, false, true]
        );
    }

    #[test]
    fn statuses_round_trip_for_any_gap_length() {
        for position in 0..200 {
            let mut cols = vec![AtLower; 200];
            cols[position] = Basic;
            let basis = Basis { cols: cols.clone().into(), rows: vec![AtUpper].into() };
            let packed = PackedBasis::new(&basis, []);
            assert!(packed.0.len() <= 5);
            let unpacked = packed.unpack(200, 1, [].into_iter());
            assert_eq!((unpacked.cols.to_vec(), unpacked.rows.to_vec()), (cols, vec![AtUpper]));
        }
    }
}
