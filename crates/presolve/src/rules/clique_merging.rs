//! A row that allows at most one of some binaries is extended to a larger clique, if that makes
//! other such rows redundant. This removes rows and tightens the relaxation.
//!
//! There is nothing to undo.

use orbitope_base::{IndexVec, Stop};
use orbitope_model::{Bounds, Row, Term};
use orbitope_propagate::{Cliques, Domain, Neighbourhood, View};

use crate::interval::scale_interval;
use crate::reducer::Reducer;

pub(crate) fn apply(
    reducer: &mut Reducer,
    domain: &Domain,
    cliques: &Cliques,
    work_limit: u64,
    stop: &Stop,
) {
    let (row_count, _) = reducer.shape();
    let mut rows = reducer.rows.list_active();
    let mut signs = IndexVec::from(vec![None; row_count]);
    rows.iter().for_each(|&row| signs[row] = find_packing_sign(reducer, domain, row));
    rows.retain(|&row| signs[row].is_some());
    rows.sort_by_key(|&row| std::cmp::Reverse(reducer.matrix().row_len(row)));

    let mut neighbourhood = Neighbourhood::new(cliques);
    let mut shared_counts = IndexVec::from(vec![0; row_count]);
    for row in rows {
        if neighbourhood.work >= work_limit || stop.check().is_err() {
            break;
        }
        let Some(sign) = signs[row] else { continue };
        let mut clique: Vec<_> = row_views(reducer, row, sign).collect();
        let size = clique.len();
        neighbourhood.extend_clique(cliques, domain, &mut clique);

        let mut intersecting_rows = Vec::new();
        for &view in &clique {
            let holds_view = |&(other, entry): &(Row, f64)| {
                other != row && signs[other] == Some(entry * view.sign())
            };
            intersecting_rows.extend(
                reducer.matrix().col(view.col()).filter(holds_view).map(|(other, _)| other),
            );
        }
        neighbourhood.work += 5 * intersecting_rows.len() as u64;
        intersecting_rows.iter().for_each(|&other| shared_counts[other] += 1);
        intersecting_rows.retain(|&other| {
            std::mem::take(&mut shared_counts[other]) == reducer.matrix().row_len(other)
        });
        if !intersecting_rows.is_empty() {
            clique[size..]
                .iter()
                .for_each(|view| reducer.set_entry(row, view.col(), sign * view.sign()));
            reducer.set_row_bounds(
                row,
                scale_interval(
                    Bounds::at_most(compute_clique_rhs(domain, clique.into_iter())),
                    sign,
                ),
            );
        }
        for other in intersecting_rows {
            signs[other] = None;
            reducer.remove_row(other);
        }
    }
}

/// The sign that makes a row read "at most one of these views is true", if there is one.
fn find_packing_sign(reducer: &Reducer, domain: &Domain, row: Row) -> Option<f64> {
    let row_bounds = reducer.row_bounds(row);
    let sign = if row_bounds.upper.is_finite() { 1.0 } else { -1.0 };
    let has_unit_binaries =
        reducer.matrix().row(row).all(|(col, entry)| entry.abs() == 1.0 && domain.is_binary(col));
    (has_unit_binaries
        && scale_interval(row_bounds, sign)
            == Bounds::at_most(compute_clique_rhs(domain, row_views(reducer, row, sign))))
    .then_some(sign)
}

fn row_views(reducer: &Reducer, row: Row, sign: f64) -> impl Iterator<Item = View> {
    reducer
        .matrix()
        .row(row)
        .map(move |(col, entry)| View::from_term(Term { col, coefficient: sign * entry }))
}

/// Returns the sum of `views` when exactly one is true.
fn compute_clique_rhs(domain: &Domain, views: impl Iterator<Item = View>) -> f64 {
    1.0 + views.map(|view| domain.lower(view)).sum::<f64>()
}
