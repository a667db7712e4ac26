//! Reverts [`simplify_model`](super::simplify_model), wherever the model stays equivalent.

use orbitope_model::{Bounds, Col, Indicator, Problem, Row, Sos};

use super::annotations::{AnnotationKind, Annotations};
use super::simplify::index_indicators_by_row;
use crate::Extensions;

/// Applies the annotations at the top of `text` to the model that was read from it.
pub(crate) fn restore_model(
    simplified: Problem,
    extensions: &mut Extensions,
    text: &str,
    comment: char,
) -> Problem {
    let annotations = Annotations::parse(text, comment);
    if annotations.is_empty() {
        return simplified;
    }
    let mut problem = Problem::default();
    problem.name =
        annotations.get_original_name(AnnotationKind::Problem, &simplified.name).into_owned();
    problem.objective_name =
        annotations.get_original_name(AnnotationKind::Row, &simplified.objective_name).into_owned();
    problem.sense = simplified.sense;
    problem.objective_constant = simplified.objective_constant;
    for (col, &variable) in simplified.variables().enumerated() {
        let name = simplified.variable_name(col);
        let is_last = simplified.variables().indices().next_back() == Some(col);
        if is_last
            && annotations.contains(AnnotationKind::Constant, name)
            && is_constant(&simplified, col)
            && !extensions.uses_variable(col)
        {
            problem.objective_constant += variable.cost;
        } else {
            problem.add_variable(
                &annotations.get_original_name(AnnotationKind::Variable, name),
                variable,
            );
        }
    }
    add_rows(&simplified, &annotations, &mut problem);
    for set in &simplified.sos {
        let name = annotations.get_original_name(AnnotationKind::Row, &set.name).into_owned();
        problem.sos.push(Sos { name, ..set.clone() });
    }
    let objective_names = extensions.objectives.iter_mut().map(|objective| &mut objective.name);
    let constraint_names = extensions.general_constraints.iter_mut().map(|it| &mut it.name);
    for name in objective_names.chain(constraint_names) {
        *name = annotations.get_original_name(AnnotationKind::Row, name).into_owned();
    }
    problem
}

/// Whether a variable is fixed at 1 and appears only in the objective.
fn is_constant(simplified: &Problem, col: Col) -> bool {
    let variable = simplified.variables()[col];
    let mut terms = simplified.row_bounds().indices().flat_map(|row| simplified.row_terms(row));
    variable.bounds == Bounds::exactly(1.0)
        && !variable.kind.is_semi()
        && terms.all(|term| term.col != col)
        && simplified.sos.iter().flat_map(|set| &set.members).all(|member| member.0 != col)
        && simplified.indicators.iter().all(|indicator| indicator.trigger != col)
}

fn add_rows(simplified: &Problem, annotations: &Annotations, problem: &mut Problem) {
    let indicators = index_indicators_by_row(simplified);
    let condition =
        |row: Row| indicators[row].map(|indicator| (indicator.trigger, indicator.when_one));
    let mut rows = simplified.row_bounds().enumerated().peekable();
    while let Some((row, &(mut bounds))) = rows.next() {
        let (name, terms) = (simplified.row_name(row), simplified.row_terms(row));
        let is_redundant = terms.is_empty() && (bounds.lower..=bounds.upper).contains(&0.0);
        if is_redundant && annotations.contains(AnnotationKind::Placeholder, name) {
            continue;
        }
        let upper_row = rows.next_if(|&(next, _)| {
            annotations.contains(AnnotationKind::UpperBound, simplified.row_name(next))
                && simplified.row_terms(next) == terms
                && condition(next) == condition(row)
        });
        if let Some((_, other)) = upper_row {
            bounds = Bounds::new(bounds.lower.max(other.lower), bounds.upper.min(other.upper));
        }
        let added = problem.add_row(
            &annotations.get_original_name(AnnotationKind::Row, name),
            bounds,
            terms.iter().copied(),
        );
        problem
            .indicators
            .extend(indicators[row].map(|indicator| Indicator { row: added, ..indicator }));
    }
}
