//! Converting between a [`Model`] and the contents of a model file: a [`Problem`] with
//! [`Extensions`] for multiple objectives and general constraints.

use std::borrow::Cow;

use orbitope_formats::{Extensions, Function, GeneralConstraint, Objective};
use orbitope_model::{Col, Problem};

use super::{Expr, General, Model, ModelError, Rank, Var, merge_terms};

/// Constants of this magnitude or more are infinite in a file.
const INFINITE_CONSTANT: f64 = 1e20;

impl Model {
    /// Names the objective that [`set_ranked_objective`](Self::set_ranked_objective) sets for
    /// `index`.
    pub fn set_objective_name(&mut self, index: usize, name: &str) {
        self.objective_names.insert(index, name.to_owned());
    }

    /// Returns the name of one of several objectives, which may be empty.
    pub fn get_objective_name(&self, index: usize) -> &str {
        self.objective_names.get(&index).map_or("", String::as_str)
    }

    pub(crate) fn from_extended(
        problem: Problem,
        extensions: Extensions,
    ) -> Result<Self, ModelError> {
        let mut model = Self::from(problem);
        for (index, objective) in extensions.objectives.into_iter().enumerate() {
            let Objective { priority, weight, absolute_tolerance, relative_tolerance, .. } =
                objective;
            let terms = objective.terms.iter().map(|it| (model.vars()[it.col], it.coefficient));
            let expression = Expr { terms: terms.collect(), constant: objective.constant };
            let rank = Rank { priority, weight, absolute_tolerance, relative_tolerance };
            model.set_ranked_objective(index, expression, rank);
            model.set_objective_name(index, &objective.name);
        }
        for constraint in extensions.general_constraints {
            model.add_general(&constraint.name, model.import_general(&constraint))?;
        }
        Ok(model)
    }

    /// A general constraint that no file section can state, such as the maximum of two sums, is
    /// reformulated within the problem.
    pub(crate) fn to_extended(&self) -> Result<(Cow<'_, Problem>, Extensions), ModelError> {
        let objectives = (0..).map_while(|index| self.export_objective(index)).collect();
        let (problem, general_constraints) =
            self.reformulate_except(|name, general| self.export_general(name, general))?;
        Ok((problem, Extensions { objectives, general_constraints }))
    }

    /// Like [`to_problem`](Self::to_problem), but leaves out each general constraint for which
    /// `extract` returns a value, and returns those values too.
    pub(super) fn reformulate_except<T>(
        &self,
        extract: impl Fn(&str, &General) -> Option<T>,
    ) -> Result<(Cow<'_, Problem>, Vec<T>), ModelError> {
        let (mut general_constraints, mut extracted) =
            (self.general_constraints.clone(), Vec::new());
        for entry in general_constraints.iter_mut() {
            if let Some(value) = entry.as_ref().and_then(|(name, general)| extract(name, general)) {
                extracted.push(value);
                *entry = None;
            }
        }
        if extracted.is_empty() {
            return Ok((self.to_problem()?, extracted));
        }
        let reduced_model = Self {
            problem: self.problem.clone(),
            vars: self.vars.clone(),
            constrs: self.constrs.clone(),
            products: self.products.clone(),
            general_constraints,
            ..Self::default()
        };
        Ok((Cow::Owned(reduced_model.to_problem()?.into_owned()), extracted))
    }

    fn import_general(&self, constraint: &GeneralConstraint) -> General {
        let result = self.vars()[constraint.result];
        let operands = Vec::from_iter(constraint.operands.iter().map(|&col| self.vars()[col]));
        let with_constant = |constant: Option<f64>| {
            operands.iter().map(|&var| var.into()).chain(constant.map(Expr::from)).collect()
        };
        match &constraint.function {
            Function::Max(constant) => General::Max(result, with_constant(*constant)),
            Function::Min(constant) => General::Min(result, with_constant(*constant)),
            Function::Abs => General::abs(result, operands[0]),
            Function::And => General::And(result, operands),
            Function::Or => General::Or(result, operands),
            Function::Piecewise(points) => {
                General::Piecewise { x: operands[0], y: result, points: points.clone() }
            }
        }
    }

    fn export_objective(&self, index: usize) -> Option<Objective> {
        let (expression, rank) = self.get_ranked_objective(index)?;
        let Rank { priority, weight, absolute_tolerance, relative_tolerance } = rank;
        Some(Objective {
            name: self.get_objective_name(index).to_owned(),
            terms: merge_terms(self.map_terms_to_columns(&expression.terms)),
            constant: expression.constant,
            priority,
            weight,
            absolute_tolerance,
            relative_tolerance,
        })
    }

    fn export_general(&self, name: &str, general: &General) -> Option<GeneralConstraint> {
        let (result, function, operands) = match general {
            General::And(result, operands) => (result, Function::And, operands.clone()),
            General::Or(result, operands) => (result, Function::Or, operands.clone()),
            General::Max(result, operands) => match get_abs_operand(operands) {
                Some(operand) => (result, Function::Abs, vec![operand]),
                None => {
                    let (variables, constant) = split_operands(operands, f64::max)?;
                    (result, Function::Max(constant), variables)
                }
            },
            General::Min(result, operands) => {
                let (variables, constant) = split_operands(operands, f64::min)?;
                (result, Function::Min(constant), variables)
            }
            General::Piecewise { x, y, points } => {
                (y, Function::Piecewise(points.clone()), vec![*x])
            }
            General::Indicator(..) | General::Sos(..) => return None,
        };
        let operands: Vec<Col> = operands.into_iter().map(|var| self.require_col(var)).collect();
        let (name, result) = (name.to_owned(), self.require_col(*result));
        Some(GeneralConstraint { name, result, function, operands })
    }
}

/// Returns `x` if `expression` is exactly `coefficient * x`.
fn get_scaled_variable(expression: &Expr, coefficient: f64) -> Option<Var> {
    match expression.terms[..] {
        [(var, found)] if found == coefficient && expression.constant == 0.0 => Some(var),
        _ => None,
    }
}

/// Returns `x` if `operands` are `x` and `-x`, as [`General::abs`] makes them.
fn get_abs_operand(operands: &[Expr]) -> Option<Var> {
    let [positive, negative] = operands else { return None };
    get_scaled_variable(positive, 1.0)
        .filter(|&var| get_scaled_variable(negative, -1.0) == Some(var))
}

/// Returns the variables among `operands`, and their constants reduced by `combine`, unless an
/// operand is neither a variable nor a constant.
fn split_operands(
    operands: &[Expr],
    combine: fn(f64, f64) -> f64,
) -> Option<(Vec<Var>, Option<f64>)> {
    let (constants, variables): (Vec<&Expr>, Vec<&Expr>) = operands
        .iter()
        .partition(|it| it.terms.is_empty() && it.constant.abs() < INFINITE_CONSTANT);
    let variables = variables.into_iter().map(|operand| get_scaled_variable(operand, 1.0));
    let constant = constants.into_iter().map(|operand| operand.constant).reduce(combine);
    Some((variables.collect::<Option<_>>()?, constant))
}
