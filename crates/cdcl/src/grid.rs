//! Putting continuous variables on a grid, where that provably loses no optimum.
//!
//! An equation can make a variable an integer multiple of some step. For the other variables, fix
//! the integers and consider the remaining LP. If its entries are ±1 with at most two in each row
//! (start times) or in each column (flows), its vertices are multiples of half the unit of its
//! data. If the signs balance, it is totally unimodular and the half is not needed.
//!
//! Sources: Heller and Tompkins, "An extension of a theorem of Dantzig's" (1956); Hochbaum, Megiddo,
//! Naor and Tamir, "Tight bounds and 2-approximation algorithms for integer programs with two
//! variables per inequality" (1993).

use orbitope_base::{CsrStorage, DisjointSets, Idx, IndexVec, find_common_unit};
use orbitope_model::{Bounds, Col, Problem, Row, Term};

/// The maximum number of passes over the equations.
const MAX_PASSES: usize = 8;
/// A finer grid would have points that lie within the tolerance of a row, but outside it.
const MIN_STEP: f64 = 1e-4;
/// The step of a variable that has none yet.
const UNKNOWN: f64 = 0.0;

pub(crate) struct Grid {
    pub steps: IndexVec<Col, f64>,
    pub is_continuous: IndexVec<Col, bool>,
    /// Whether every solution lies on the grid, and not only some optimum.
    pub holds_all_solutions: bool,
    /// Whether some row has more than two continuous variables whose steps no equation implies.
    /// Bound propagation then does not decide whether they have feasible values.
    pub has_flows: bool,
}

impl Grid {
    pub fn from_problem(problem: &Problem) -> Option<Self> {
        let is_continuous: IndexVec<Col, _> =
            problem.variables().iter().map(|v| !v.kind.is_integer()).collect();
        let steps =
            is_continuous.iter().map(|&is_continuous| if is_continuous { UNKNOWN } else { 1.0 });
        let mut grid = Self {
            steps: steps.collect(),
            is_continuous,
            holds_all_solutions: true,
            has_flows: false,
        };
        for _ in 0..MAX_PASSES {
            if !grid.steps.contains(&UNKNOWN) || !grid.derive_steps_from_equations(problem) {
                break;
            }
        }
        if grid.steps.contains(&UNKNOWN) {
            let step = grid.compute_vertex_step(problem)?;
            let is_junction = |row| {
                problem.row_terms(row).iter().filter(|term| grid.has_unknown_step(term)).count() > 2
            };
            grid.has_flows = problem.row_bounds().indices().any(is_junction);
            grid.steps
                .iter_mut()
                .filter(|known| **known == UNKNOWN)
                .for_each(|known| *known = step);
            grid.holds_all_solutions = false;
        }
        grid.steps.iter().all(|&step| step >= MIN_STEP).then_some(grid)
    }

    /// Derives steps from equations with one unknown step. Returns whether it derived any.
    fn derive_steps_from_equations(&mut self, problem: &Problem) -> bool {
        let mut has_new_step = false;
        for row in problem.row_bounds().indices() {
            let row_bounds = problem.row_bounds()[row];
            let mut unknown =
                problem.row_terms(row).iter().filter(|term| self.has_unknown_step(term));
            if row_bounds.lower == row_bounds.upper
                && let (Some(term), None) = (unknown.next(), unknown.next())
                && let Some(unit) = find_common_unit(self.iter_row_constants(problem, row))
            {
                self.steps[term.col] = unit / term.coefficient.abs();
                has_new_step = true;
            }
        }
        has_new_step
    }

    /// A step of which all vertices of the remaining LP are multiples.
    fn compute_vertex_step(&self, problem: &Problem) -> Option<f64> {
        let (mut data, mut shared, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for row in problem.row_bounds().indices() {
            entries.clear();
            entries
                .extend(problem.row_terms(row).iter().filter(|term| self.has_unknown_step(term)));
            let Some(size) = entries.first().map(|term: &Term| term.coefficient.abs()) else {
                continue;
            };
            if entries.iter().any(|term| term.coefficient.abs() != size) {
                return None;
            }
            data.extend(self.iter_row_constants(problem, row).map(|value| value / size));
            // A row with one such variable is only a bound on it.
            if entries.len() > 1 {
                shared.extend(
                    entries
                        .iter()
                        .map(|term| (row.index(), term.col.index(), term.coefficient > 0.0)),
                );
            }
        }
        let unknown =
            problem.variables().enumerated().filter(|&(col, _)| self.steps[col] == UNKNOWN);
        data.extend(unknown.flat_map(|(_, variable)| iter_finite_bounds(variable.bounds)));

        let (row_count, column_count) = (problem.row_bounds().len(), self.steps.len());
        let rows = CsrStorage::from_pairs(
            row_count,
            shared.iter().map(|&(row, col, sign)| (row, (col, sign))),
        );
        let cols = CsrStorage::from_pairs(
            column_count,
            shared.iter().map(|&(row, col, sign)| (col, (row, sign))),
        );
        let is_balanced = is_balanced(&rows, column_count).max(is_balanced(&cols, row_count))?;
        Some(find_common_unit(data.into_iter())? * if is_balanced { 1.0 } else { 0.5 })
    }

    fn has_unknown_step(&self, term: &Term) -> bool {
        self.steps[term.col] == UNKNOWN
    }

    /// Returns each coefficient of `row` times its variable's step, and the row's finite bounds.
    fn iter_row_constants(&self, problem: &Problem, row: Row) -> impl Iterator<Item = f64> + Clone {
        let moves =
            problem.row_terms(row).iter().map(|term| term.coefficient * self.steps[term.col]);
        moves.chain(iter_finite_bounds(problem.row_bounds()[row]))
    }
}

pub(crate) fn iter_finite_bounds(bounds: Bounds) -> impl Iterator<Item = f64> + Clone {
    [bounds.lower, bounds.upper].into_iter().filter(|side| side.is_finite())
}

/// Whether some of the `count` indices can be negated so that each of `lines` (rows or columns) has
/// entries of opposite signs. Returns `None` if a line has more than two entries.
fn is_balanced(lines: &CsrStorage<(usize, bool)>, count: usize) -> Option<bool> {
    let mut sign_classes = DisjointSets::new(2 * count);
    let point = |index: usize, sign: bool| (2 * index + usize::from(sign)) as u32;
    for line in lines.iter() {
        match *line {
            [] | [_] => {}
            [(first, up), (second, down)] => {
                sign_classes.union_pairs([
                    (point(first, up), point(second, !down)),
                    (point(first, !up), point(second, down)),
                ]);
            }
            _ => return None,
        }
    }
    Some((0..count).all(|index| {
        sign_classes.find_root(point(index, false)) != sign_classes.find_root(point(index, true))
    }))
}
