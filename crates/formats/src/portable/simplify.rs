//! Reformulates a problem with only the constructs that all readers of a format support.

use std::io::{self, ErrorKind, Write};

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Indicator, Problem, Row, Sos, Variable};

use super::annotations::{AnnotationKind, AnnotationWriter};
use super::{FormatCapabilities, Namespace};
use crate::features::check_features;
use crate::number::normalize_bound;
use crate::{Extensions, Function, Objective};

/// Returns an equivalent model within `capabilities`, and writes the annotations that revert the
/// changes. The indicators of the result are in row order.
pub(crate) fn simplify_model(
    problem: &Problem,
    extensions: &Extensions,
    capabilities: &FormatCapabilities,
    out: &mut dyn Write,
) -> io::Result<(Problem, Extensions)> {
    check_features(problem, capabilities.format_name, capabilities.supported_features)?;
    check_numbers(problem)?;
    check_extensions(extensions)?;
    let annotations = &mut AnnotationWriter { comment: capabilities.comment, out };
    let mut simplified = Problem::default();
    simplified.sense = problem.sense;
    if capabilities.supports_problem_name {
        simplified.name = capabilities.name_rules.sanitize_name(&problem.name, "");
    }
    annotations.write_rename(AnnotationKind::Problem, &simplified.name, &problem.name)?;
    // The solvers that read multiple objectives agree on their constants.
    let constant = if extensions.objectives.is_empty() { problem.objective_constant } else { 0.0 };
    add_variables(problem, constant, capabilities, annotations, &mut simplified)?;

    let originals = problem.row_bounds().indices().map(|row| problem.row_name(row));
    let set_names = problem.sos.iter().map(|set| set.name.as_str());
    let originals = originals.chain(set_names).chain([problem.objective_name.as_str()]);
    let names =
        &mut Namespace::new(&capabilities.name_rules, originals.chain(extensions.iter_names()));
    add_rows(problem, capabilities, names, annotations, &mut simplified)?;

    let mut rename = |original, fallback| {
        let name = names.assign_name(original, fallback).into_owned();
        annotations.write_rename(AnnotationKind::Row, &name, original).map(|()| name)
    };
    if extensions.objectives.is_empty() {
        simplified.objective_name = rename(&problem.objective_name, "obj")?;
    }
    for set in problem.sos.iter().filter(|set| !set.members.is_empty()) {
        simplified.sos.push(Sos { name: rename(&set.name, "set")?, ..set.clone() });
    }
    let mut renamed = extensions.clone();
    for (objective, original) in renamed.objectives.iter_mut().zip(&extensions.objectives) {
        objective.name = rename(&original.name, "obj")?;
    }
    let constraints = renamed.general_constraints.iter_mut();
    for (constraint, original) in constraints.zip(&extensions.general_constraints) {
        constraint.name = rename(&original.name, "GC")?;
    }
    renamed.copy_first_objective(&mut simplified);
    Ok((simplified, renamed))
}

fn add_variables(
    problem: &Problem,
    objective_constant: f64,
    capabilities: &FormatCapabilities,
    annotations: &mut AnnotationWriter,
    simplified: &mut Problem,
) -> io::Result<()> {
    let originals = || problem.variables().indices().map(|col| problem.variable_name(col));
    let mut names = Namespace::new(&capabilities.name_rules, originals());
    for (original, &variable) in originals().zip(problem.variables().iter()) {
        let name = names.assign_name(original, "x");
        annotations.write_rename(AnnotationKind::Variable, &name, original)?;
        simplified.add_variable(&name, variable);
    }
    // GLPK rejects a constant in LP files, and gives it the opposite sign in MPS files.
    let lacks_variable = capabilities.requires_row_and_variable && problem.variables().is_empty();
    if objective_constant != 0.0 || lacks_variable {
        let name = names.generate_name("constant", "");
        annotations.write_marker(AnnotationKind::Constant, &name)?;
        simplified
            .add_variable(&name, Variable::continuous(Bounds::exactly(1.0), objective_constant));
    }
    Ok(())
}

fn add_rows<'a>(
    problem: &'a Problem,
    capabilities: &FormatCapabilities,
    names: &mut Namespace<'a>,
    annotations: &mut AnnotationWriter,
    simplified: &mut Problem,
) -> io::Result<()> {
    let indicators = index_indicators_by_row(problem);
    if indicators.iter().flatten().count() < problem.indicators.len() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "a row has more than one indicator"));
    }
    for (row, &bounds) in problem.row_bounds().enumerated() {
        let mut add = |name: &str, bounds| {
            let added = simplified.add_row(name, bounds, problem.row_terms(row).iter().copied());
            simplified
                .indicators
                .extend(indicators[row].map(|indicator| Indicator { row: added, ..indicator }));
        };
        let name = names.assign_name(problem.row_name(row), "c");
        annotations.write_rename(AnnotationKind::Row, &name, problem.row_name(row))?;
        let Bounds { lower, upper } = bounds;
        let is_range = lower != upper && lower.is_finite() && upper.is_finite();
        if is_range && (indicators[row].is_some() || !(capabilities.supports_range)(bounds)) {
            let upper_name = names.generate_name(&format!("{name}_upper"), "");
            annotations.write_marker(AnnotationKind::UpperBound, &upper_name)?;
            add(&name, Bounds::at_least(lower));
            add(&upper_name, Bounds::at_most(upper));
        } else {
            add(&name, bounds);
        }
    }
    if capabilities.requires_row_and_variable && problem.row_bounds().is_empty() {
        let name = names.generate_name("filler", "");
        annotations.write_marker(AnnotationKind::Placeholder, &name)?;
        simplified.add_row(&name, Bounds::at_least(0.0), []);
    }
    Ok(())
}

pub(super) fn index_indicators_by_row(problem: &Problem) -> IndexVec<Row, Option<Indicator>> {
    let mut by_row = IndexVec::from(vec![None; problem.row_bounds().len()]);
    problem.indicators.iter().for_each(|&indicator| by_row[indicator.row] = Some(indicator));
    by_row
}

/// Rejects coefficients and bounds that would not read back.
pub(crate) fn check_numbers(problem: &Problem) -> io::Result<()> {
    let is_valid = |bounds: Bounds| {
        normalize_bound(bounds.lower) < f64::INFINITY
            && normalize_bound(bounds.upper) > f64::NEG_INFINITY
    };
    let reject = |name: &str| {
        let message = format!(
            "`{name}` has a coefficient that is not finite or a bound that is out of range"
        );
        Err(io::Error::new(ErrorKind::InvalidInput, message))
    };
    for (col, variable) in problem.variables().enumerated() {
        if !(is_valid(variable.bounds) && variable.cost.is_finite()) {
            return reject(problem.variable_name(col));
        }
    }
    for (row, &bounds) in problem.row_bounds().enumerated() {
        if !(is_valid(bounds)
            && problem.row_terms(row).iter().all(|term| term.coefficient.is_finite()))
        {
            return reject(problem.row_name(row));
        }
    }
    if problem.objective_constant.is_finite() { Ok(()) } else { reject("the objective") }
}

/// Rejects objectives and general constraints that would not read back.
fn check_extensions(extensions: &Extensions) -> io::Result<()> {
    const NOT_FINITE: &str = "coefficients and constants must be finite";
    let make_error = |name: &str, cause| {
        io::Error::new(ErrorKind::InvalidInput, format!("`{name}` is invalid: {cause}"))
    };
    for objective in &extensions.objectives {
        let coefficients = objective.terms.iter().map(|term| term.coefficient);
        if !coefficients.chain([objective.constant]).all(f64::is_finite) {
            return Err(make_error(&objective.name, NOT_FINITE));
        }
        for (index, value) in objective.get_attributes().into_iter().enumerate() {
            let validated = Objective::new("").set_attribute(index, value);
            validated.map_err(|cause| make_error(&objective.name, cause))?;
        }
    }
    for constraint in &extensions.general_constraints {
        constraint.validate().map_err(|cause| make_error(&constraint.name, cause))?;
        let is_finite = match &constraint.function {
            Function::Piecewise(points) => {
                points.iter().all(|(x, y)| x.is_finite() && y.is_finite())
            }
            function => {
                function.get_constant().is_none_or(|value| normalize_bound(value).is_finite())
            }
        };
        if !is_finite {
            return Err(make_error(&constraint.name, NOT_FINITE));
        }
    }
    Ok(())
}
