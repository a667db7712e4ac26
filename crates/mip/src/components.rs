//! Connected components are solved one by one, so that their trees add up instead of multiplying.
//! The largest component, and any that proves hard, is left to the main search.

use orbitope_base::{CsrStorage, DisjointSets, Idx, IndexVec};
use orbitope_model::{Bounds, Col, Problem, Row, Status, Term};
use orbitope_presolve::LinearizedProblem;
use orbitope_search::{Goal, TaskContext};

use crate::Settings;
use crate::node_solver::Exit;
use crate::sub_mip::SubMip;

/// The work limit for one component.
const COMPONENT_WORK: u64 = 1_000_000_000;

/// Fixes the variables of small components at their optimum, and returns the number of those
/// components. It fails if one is infeasible.
pub(crate) fn solve_small_components(
    reduced: &mut LinearizedProblem,
    settings: &Settings,
    context: &mut TaskContext,
) -> Result<usize, Exit> {
    let problem = &mut reduced.problem;
    if context.request.goal != Goal::Optimize
        || !reduced.indicator_bounds.is_empty()
        || context.request.get_resumed_subproblems().is_some()
    {
        return Ok(0);
    }
    let (cols, rows) = find_components(problem);
    let mut order: Vec<_> = (0..cols.len()).collect();
    order.sort_by_key(|&component| cols[component].len());
    order.pop();
    let mut new_cols = IndexVec::from(vec![Col::default(); problem.variables().len()]);
    for (solved_count, &component) in order.iter().enumerate() {
        let mut subproblem = Problem::default();
        subproblem.tolerances = problem.tolerances;
        cols[component]
            .iter()
            .for_each(|&col| new_cols[col] = subproblem.add_variable("", problem.variables()[col]));
        for &row in &rows[component] {
            let terms =
                problem.row_terms(row).iter().map(|term| Term { col: new_cols[term.col], ..*term });
            subproblem.add_row("", problem.row_bounds()[row], terms);
        }
        let sub_mip = SubMip {
            problem: LinearizedProblem::new(&subproblem),
            cutoff: f64::INFINITY,
            work_limit: Some(COMPONENT_WORK),
            warm_start: None,
        };
        let outcome = sub_mip.solve(settings, context);
        let values = match (outcome.status, outcome.values) {
            (Status::Infeasible, _) => return Err(Exit::Pruned("an infeasible component")),
            (Status::Optimal, Some(values)) => values,
            _ => return Ok(solved_count),
        };
        cols[component].iter().for_each(|&col| {
            problem.variable_mut(col).bounds = Bounds::exactly(values[new_cols[col]])
        });
        rows[component].iter().for_each(|&row| problem.set_row_bounds(row, Bounds::FREE));
    }
    Ok(order.len())
}

/// The variables and the rows of each component.
fn find_components(problem: &Problem) -> (CsrStorage<Col>, CsrStorage<Row>) {
    let rows = (0..problem.row_bounds().len()).map(Row::new);
    let first_cols =
        rows.filter_map(|row| Some((row, problem.row_terms(row).first()?.col.index())));
    let mut connected = DisjointSets::new(problem.variables().len());
    for (row, first_col) in first_cols.clone() {
        connected.union_pairs(
            problem.row_terms(row).iter().map(|term| (first_col as u32, term.col.index() as u32)),
        );
    }
    let labels = connected.compute_labels();
    (
        CsrStorage::from_pairs(
            connected.set_count(),
            labels.iter().enumerate().map(|(col, &label)| (label, Col::new(col))),
        ),
        CsrStorage::from_pairs(
            connected.set_count(),
            first_cols.map(|(row, first_col)| (labels[first_col], row)),
        ),
    )
}
