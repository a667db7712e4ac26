//! Cuts from single rows, and from short chains of rows.
//!
//! A continuous variable that is far from its bounds weakens a MIR cut. So when a sum of rows gives
//! no cut, another tight row is added to eliminate the variable furthest from its bounds.
//!
//! Source: Marchand and Wolsey, "Aggregation and mixed integer rounding to solve MIPs" (2001).

use orbitope_base::Idx;
use orbitope_model::{Col, Row};

use super::generator::CutGenerator;
use super::point::SeparationPoint;
use super::{Cut, SeparationContext};

use orbitope_search::PresolvedProblem;

const MAX_AGGREGATED_ROWS: usize = 6;
/// A row with more slack than this, for each unit of its norm, is not used.
const MAX_SLACK: f64 = 0.1;
/// The row multipliers of an aggregation lie within a factor `MAX_MULTIPLIER` of 1.
const MAX_MULTIPLIER: f64 = 1e4;

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let SeparationContext { presolved, point, budget, .. } = *context;
    let (lp, generator) = (&*context.lp, &mut *context.generator);
    let compute_slack = |row: Row| {
        let state = point.variables[point.column_count + row.index()];
        let norm: f64 = lp.row(row).0.iter().map(|term| term.coefficient * term.coefficient).sum();
        state.get_bound_and_distance(state.get_nearest_bound_sign()).1 / norm.sqrt().max(1e-9)
    };
    let slacks: Vec<_> = presolved.problem.row_bounds().indices().map(compute_slack).collect();
    let mut starts: Vec<_> = presolved
        .problem
        .row_bounds()
        .indices()
        .filter(|row| slacks[row.index()] <= MAX_SLACK)
        .collect();
    starts.sort_by_key(|&row| (slacks[row.index()] > 1e-6, lp.row(row).0.len()));

    let (mut cuts, end_work) = (Vec::new(), generator.work + 2 * budget);
    let mut uses = vec![0u32; slacks.len()];
    for start in starts {
        // An aggregation may follow either direction of flow from its start row.
        for direction in [1.0, -1.0] {
            if generator.work > end_work {
                return cuts;
            }
            generator.clear(point);
            generator.add_row(start, 1.0, lp, point);
            let mut aggregated_rows = vec![start];
            if direction > 0.0 && generator.generate_cuts(lp, point, &mut cuts) {
                break;
            }
            while aggregated_rows.len() < MAX_AGGREGATED_ROWS {
                let rank =
                    |row: Row| (slacks[row.index()] > 1e-6, uses[row.index()], lp.row(row).0.len());
                let is_usable =
                    |row: Row| slacks[row.index()] <= MAX_SLACK && !aggregated_rows.contains(&row);
                let Some((row, multiplier)) = select_next_row(
                    presolved,
                    point,
                    generator,
                    (direction, aggregated_rows.len() == 1),
                    is_usable,
                    rank,
                ) else {
                    break;
                };
                uses[row.index()] += 1;
                aggregated_rows.push(row);
                generator.add_row(row, multiplier, lp, point);
                if generator.generate_cuts(lp, point, &mut cuts) {
                    break;
                }
            }
        }
    }
    cuts
}

/// The row to add next, and its multiplier. It cancels the continuous variable that is furthest from
/// its bounds, by preference one whose coefficient has the sign of `direction`.
fn select_next_row<Rank: Ord>(
    presolved: &PresolvedProblem,
    point: &SeparationPoint,
    generator: &mut CutGenerator,
    (direction, is_strict): (f64, bool),
    is_usable: impl Fn(Row) -> bool,
    rank: impl Fn(Row) -> Rank,
) -> Option<(Row, f64)> {
    let (mut best, mut best_score) = (None, (false, 1e-6));
    for (var, coefficient) in generator.equation.iter().filter(|&(var, coefficient)| {
        var < point.column_count && !point.variables[var].is_integer && coefficient.abs() > 1e-9
    }) {
        let score = (
            coefficient * direction > 0.0,
            point.get_bound_distance(var, 1.0).min(point.get_bound_distance(var, -1.0)),
        );
        if score.1 > 1e-6 && score > best_score && (score.0 || !is_strict) {
            let column = presolved.column(Col::new(var));
            let links = column.iter().map(|&(row, entry)| (row, -coefficient / entry));
            let usable = links.filter(|&(row, multiplier)| {
                is_usable(row)
                    && (MAX_MULTIPLIER.recip()..=MAX_MULTIPLIER).contains(&multiplier.abs())
            });
            if let Some(link) = usable.min_by_key(|&(row, _)| rank(row)) {
                (best, best_score) = (Some(link), score);
            }
            generator.work += 10 * column.len() as u64;
        }
    }
    generator.work += 5 * generator.equation.len() as u64;
    best
}
