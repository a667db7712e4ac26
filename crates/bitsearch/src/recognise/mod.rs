//! Recognises 0/1 covering and packing, however it is written.
//!
//! 1. Indicators become rows, and `elimination` removes the variables that rows define.
//! 2. `domains` tightens the ranges, which reveals 0/1 variables that are not declared so.
//! 3. `items` makes each variable of the objective an item. Giving it the value that the objective
//!    prefers is *choosing* it.
//! 4. `rows` turns each inequality that only choosing can violate into forbidden sets. The others
//!    become side rows.

mod covers;
mod domains;
mod elimination;
mod inequality;
mod items;
mod rows;
mod translation;

use orbitope_base::Stop;
use orbitope_model::{Bounds, Feature, Problem, Variable};
use orbitope_presolve::LinearizedProblem;
use rustc_hash::FxHashSet;

pub(crate) use self::domains::round_declared_bounds;
use self::elimination::eliminate_defined_variables;
use self::inequality::Inequality;
use self::items::{VariableClasses, fix_dominated_variables};
use self::rows::RowTranslator;
pub(crate) use self::translation::Translation;
use crate::Unsupported;
use crate::integer_scaling::scale_to_integers;
use crate::packing::{Packing, Weight};
use crate::side::{SideConstraints, SideRow};

/// Recognition uses this fraction of the feasibility tolerance. That absorbs the rounding of decimal
/// input, and every solution stays well within the tolerance of the final check.
const FEASIBILITY_TOLERANCE_FRACTION: f64 = 1e-3;
/// Values and coefficients are combined only up to this size, so that sums of their products are exact.
const MAX_EXACT_NUMBER: f64 = 1e7;
/// Up to this many equations are propagated, since they may all turn out to fix variables.
const MAX_UNCHECKED_EQUATION_COUNT: usize = 100;

/// Which problems to accept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Those that are packings as they stand, which a proof can follow.
    Packing,
    /// Also those with defined variables and side rows. Every knapsack becomes forbidden sets.
    ExpandedKnapsacks,
    /// The same, but a few knapsacks with many covers become side rows.
    SideRows,
}

/// A problem as a packing.
pub(crate) struct Recognition {
    pub packing: Packing,
    pub side: Option<SideConstraints>,
    pub translation: Translation,
}

/// Returns `None` if the problem has no solution.
pub(crate) fn recognise_packing(
    problem: &Problem,
    scope: Scope,
    stop: &Stop,
) -> Result<Option<Recognition>, Unsupported> {
    if scope == Scope::Packing {
        return recognise_integer_problem(problem, scope, stop);
    }
    let linear = linearize_indicators(problem)?;
    let problem = linear.as_ref().unwrap_or(problem);
    let Some(reduced) = eliminate_defined_variables(problem) else {
        return recognise_integer_problem(problem, scope, stop);
    };
    let mut recognition = recognise_integer_problem(&reduced.problem, scope, stop)?;
    if let Some(Recognition { translation, .. }) = &mut recognition {
        if let Some((col, _)) =
            translation.base_values.enumerated().find(|(_, it)| it.abs() > MAX_EXACT_NUMBER)
        {
            return Err(Unsupported::NotBinary(problem.variable_name(col).into()));
        }
        translation.definitions = reduced.definitions;
        translation.zero_cost_col = translation.zero_cost_col.or(reduced.undetermined_col);
    }
    Ok(recognition)
}

fn recognise_integer_problem(
    problem: &Problem,
    scope: Scope,
    stop: &Stop,
) -> Result<Option<Recognition>, Unsupported> {
    check_supported_features(problem)?;
    check_equation_count(problem)?;
    let mut inequalities = Inequality::collect_from_problem(problem);
    let Some(mut domains) = domains::tighten_domains(problem, &inequalities) else {
        return Ok(None);
    };
    let capped_col = domains::cap_covering_variables(problem, &inequalities, &mut domains);
    inequalities.retain(|inequality| inequality.compute_min_slack(&domains) < 0.0);
    if inequalities.iter().any(|inequality| inequality.compute_max_slack(&domains) < 0.0) {
        return Ok(None);
    }
    let zero_cost_col =
        fix_dominated_variables(problem, &mut inequalities, &mut domains).or(capped_col);

    let classes = VariableClasses::new(problem, &inequalities, &domains);
    let get_range = |&col: &_| domains[col].upper - domains[col].lower;
    let get_name = |&col: &_| problem.variable_name(col).to_owned();
    let non_binary_item = classes.item_cols.iter().find(|col| get_range(col) > 1.0);
    let unbounded = classes.auxiliary_cols.iter().find(|col| get_range(col) > MAX_EXACT_NUMBER);
    if let Some(col) = non_binary_item.or(unbounded) {
        return Err(Unsupported::NotBinary(get_name(col)));
    }
    let translator = RowTranslator {
        problem,
        inequalities: &inequalities,
        domains: &domains,
        classes: &classes,
    };
    let (mut rows, mut side_rows) = translator.translate_rows(scope, stop)?;
    let (unit, weights) =
        scale_to_integers(classes.item_cols.iter().map(|&col| classes.gains[col].abs()))
            .ok_or(Unsupported::FractionalObjective)?;
    let weights = Vec::from_iter(weights.map(|weight| weight as Weight));

    let side = if side_rows.is_empty() && classes.auxiliary_cols.is_empty() {
        None
    } else if side_rows.is_empty() {
        return Err(Unsupported::ZeroCostVariable(get_name(&classes.auxiliary_cols[0])));
    } else {
        // Beside side rows no reduction runs, and the searches need two items in each forbidden set.
        let excluded_items = rows.iter().filter(|row| row.len() == 1).map(|row| row[0]);
        side_rows.extend(excluded_items.map(|item| SideRow { terms: vec![(item, 1)], limit: 0 }));
        rows = rows.iter().filter(|row| row.len() > 1).map(|row| row.iter().copied()).collect();
        let maxima = classes.auxiliary_cols.iter().map(|col| get_range(col) as i64).collect();
        let side =
            SideConstraints::new(&weights, side_rows, maxima, classes.is_feasibility_problem);
        Some(side.map_err(|index| {
            Unsupported::ZeroCostVariable(get_name(&classes.auxiliary_cols[index]))
        })?)
    };

    let base_values = classes.compute_base_values(&domains);
    let base_terms =
        problem.variables().iter().zip(base_values.iter()).map(|(it, value)| it.cost * value);
    let translation = Translation {
        base_objective: problem.objective_constant + base_terms.sum::<f64>(),
        base_values,
        choices: classes
            .item_cols
            .iter()
            .map(|&col| (col, classes.get_values(col, &domains).1))
            .collect(),
        auxiliary_cols: classes.auxiliary_cols.clone(),
        definitions: Vec::new(),
        gain_per_weight: if classes.is_feasibility_problem { 0.0 } else { unit },
        sense_sign: problem.sense.sign(),
        zero_cost_col,
    };
    Ok(Some(Recognition { packing: Packing { weights, rows }, side, translation }))
}

/// Rejects a large problem that is mostly equations, before propagation spends time on it.
fn check_equation_count(problem: &Problem) -> Result<(), Unsupported> {
    let rows = problem.row_bounds();
    let is_equation =
        |&row: &_| rows[row].lower == rows[row].upper && problem.row_terms(row).len() > 1;
    let count = rows.indices().filter(is_equation).count();
    match rows.indices().find(is_equation) {
        Some(row) if count > MAX_UNCHECKED_EQUATION_COUNT.max(rows.len() / 2) => {
            Err(Unsupported::Equations { row: problem.row_name(row).into(), count })
        }
        _ => Ok(()),
    }
}

/// Returns the problem with a big-M row for each indicator, if it has any.
fn linearize_indicators(problem: &Problem) -> Result<Option<Problem>, Unsupported> {
    let supported = [Feature::IntegerVariables, Feature::IndicatorConstraints];
    problem.detect_features().check_supported(&supported).map_err(Unsupported::Feature)?;
    if problem.indicators.is_empty() {
        return Ok(None);
    }
    let LinearizedProblem { problem: minimization, indicator_bounds } =
        LinearizedProblem::new(problem);
    if !indicator_bounds.is_empty() {
        return Err(Unsupported::Feature(Feature::IndicatorConstraints));
    }
    let mut linear = problem.clone();
    linear.indicators.clear();
    problem.indicators.iter().for_each(|it| linear.set_row_bounds(it.row, Bounds::FREE));
    for (col, variable) in minimization.variables().enumerated() {
        *linear.variable_mut(col) = Variable { cost: problem.variables()[col].cost, ..*variable };
    }
    let conditional_rows = FxHashSet::from_iter(problem.indicators.iter().map(|it| it.row));
    let unconditional_count = problem.row_bounds().len() - conditional_rows.len();
    for (row, &bounds) in minimization.row_bounds().enumerated().skip(unconditional_count) {
        linear.add_row("of an indicator", bounds, minimization.row_terms(row).iter().copied());
    }
    Ok(Some(linear))
}

/// The violation of a bound, or of a row with a coefficient of 1 or more, that counts as roundoff.
pub(crate) fn compute_rounding_tolerance(problem: &Problem) -> f64 {
    FEASIBILITY_TOLERANCE_FRACTION * problem.tolerances.feasibility
}

/// Accepts linear rows over variables that are integer or fixed.
pub(crate) fn check_supported_features(problem: &Problem) -> Result<(), Unsupported> {
    let features = problem.detect_features();
    features.check_supported(&[Feature::IntegerVariables]).map_err(Unsupported::Feature)?;
    for (col, variable) in problem.variables().enumerated() {
        let is_unfixed = variable.bounds.lower < variable.bounds.upper;
        if is_unfixed && !variable.kind.is_integer() {
            return Err(Unsupported::NotBinary(problem.variable_name(col).into()));
        }
    }
    Ok(())
}
