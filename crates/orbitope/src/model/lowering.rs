//! Reformulating a model as the [`Problem`] that engines and files take.
//!
//! The model's own variables and rows keep their indices, and auxiliary ones come after them.

use std::borrow::Cow;

use orbitope_model::{Bounds, Col, Indicator, Problem, Row, Sos, SosKind, Variable, VariableKind};

use super::{Comparison, Expr, General, Model, ModelError, Var, merge_terms};

impl Model {
    /// The full model as a problem, with its first objective. The model's variables and linear
    /// constraints come first, and are followed by those that state its general constraints.
    pub fn to_problem(&self) -> Result<Cow<'_, Problem>, ModelError> {
        let mut problem = Cow::Borrowed(&self.problem);
        for (product, factors) in self.products.iter() {
            if let Some(&factor) = factors.iter().find(|&&factor| !self.is_binary(factor)) {
                return Err(ModelError::Nonlinear(self.var_name(factor).to_owned()));
            }
            Lowering { model: self, problem: problem.to_mut(), name: self.var_name(product) }
                .lower_constraint(&General::And(product, factors.to_vec()));
        }
        for (name, general) in self.general_constraints.iter().flatten() {
            Lowering { model: self, problem: problem.to_mut(), name }.lower_constraint(general);
        }
        if !problem.sos.is_empty() && self.is_convex_piecewise_lp() {
            problem.to_mut().sos.clear();
        }
        validate_problem(&problem)?;
        Ok(problem)
    }
}

/// The rows that make a binary `result` the conjunction of binary `operands`.
pub(super) fn linearize_and(result: Var, operands: &[Var]) -> impl Iterator<Item = Comparison> {
    let total: Expr = operands.iter().copied().sum();
    let if_all = result.at_least(total - (operands.len() as f64 - 1.0));
    operands.iter().map(move |&operand| result.at_most(operand)).chain([if_all])
}

fn linearize_or(result: Var, operands: &[Var]) -> impl Iterator<Item = Comparison> {
    let only_if_any = result.at_most(operands.iter().copied().sum::<Expr>());
    operands.iter().map(move |&operand| result.at_least(operand)).chain([only_if_any])
}

/// The reformulation of one general constraint. Whatever it adds is named after the constraint.
struct Lowering<'a> {
    model: &'a Model,
    problem: &'a mut Problem,
    name: &'a str,
}

impl Lowering<'_> {
    fn lower_constraint(&mut self, general: &General) {
        match general {
            General::Indicator(trigger, when_one, comparison) => {
                let trigger = self.make_binary(*trigger);
                self.add_indicator(trigger, *when_one, comparison);
            }
            General::And(result, operands) => {
                self.lower_logical(*result, operands, linearize_and(*result, operands));
            }
            General::Or(result, operands) => {
                self.lower_logical(*result, operands, linearize_or(*result, operands));
            }
            General::Max(result, operands) => self.lower_min_or_max(*result, operands, 1.0),
            General::Min(result, operands) => self.lower_min_or_max(*result, operands, -1.0),
            General::Piecewise { x, y, points } => self.lower_piecewise(*x, *y, points),
            General::Sos(kind, members) => {
                self.add_sos(*kind, self.model.map_terms_to_columns(members).collect());
            }
        }
    }

    fn lower_logical(
        &mut self,
        result: Var,
        operands: &[Var],
        rows: impl Iterator<Item = Comparison>,
    ) {
        operands.iter().chain([&result]).for_each(|&var| _ = self.make_binary(var));
        rows.for_each(|comparison| _ = self.add_comparison(&comparison));
    }

    /// The result is at least (`sign` 1) or at most (`sign` -1) every operand, and equals a
    /// selected one.
    fn lower_min_or_max(&mut self, result: Var, operands: &[Expr], sign: f64) {
        let mut choices = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let excess = sign * (result - operand.clone());
            let chosen = self.add_auxiliary_variable("choice", position, Variable::binary(0.0));
            self.add_comparison(&excess.clone().at_least(0.0));
            self.add_indicator(chosen, true, &excess.at_most(0.0));
            choices.push((chosen, 1.0));
        }
        self.problem.add_row(self.name, Bounds::exactly(1.0), merge_terms(choices.into_iter()));
    }

    /// `(x, y)` is a weighted mean of two neighbouring points, or an end point plus a multiple of a
    /// ray. One set of type 2 says both, as each ray is a member whose only neighbour is its end
    /// point.
    fn lower_piecewise(&mut self, x: Var, y: Var, points: &[(f64, f64)]) {
        let Variable { bounds: range, kind, .. } = self.model.variable(x);
        let compute_ray = |end: Option<&[(f64, f64); 2]>, step: f64, limit: f64| {
            let &[(x0, y0), (x1, y1)] = end?;
            let edge = if step < 0.0 { x0 } else { x1 };
            let is_reached = kind.is_semi() || step * (limit - edge) > 0.0;
            (is_reached && x0 < x1).then(|| [step, step * (y1 - y0) / (x1 - x0), 0.0])
        };
        // Each member's coefficients in x, in y and in the sum of the weights.
        let members = compute_ray(points.first_chunk(), -1.0, range.lower)
            .into_iter()
            .chain(points.iter().map(|&(x, y)| [x, y, 1.0]))
            .chain(compute_ray(points.last_chunk(), 1.0, range.upper));
        let [x, y] = [x, y].map(|var| vec![(self.model.require_col(var), -1.0)]);
        let (mut rows, mut set) = ([x, y, Vec::new()], Vec::new());
        for (position, coefficients) in members.enumerate() {
            let upper = if coefficients[2] == 0.0 { f64::INFINITY } else { 1.0 };
            let weight = Variable::continuous(Bounds::new(0.0, upper), 0.0);
            let col = self.add_auxiliary_variable("weight", position, weight);
            rows.iter_mut().zip(coefficients).for_each(|(row, factor)| row.push((col, factor)));
            set.push((col, position as f64));
        }
        for (terms, rhs) in rows.into_iter().zip([0.0, 0.0, 1.0]) {
            self.problem.add_row(self.name, Bounds::exactly(rhs), merge_terms(terms.into_iter()));
        }
        self.add_sos(SosKind::Two, set);
    }

    fn add_comparison(&mut self, comparison: &Comparison) -> Row {
        let terms = merge_terms(self.model.map_terms_to_columns(&comparison.terms));
        self.problem.add_row(self.name, comparison.bounds, terms)
    }

    fn add_indicator(&mut self, trigger: Col, when_one: bool, comparison: &Comparison) {
        let row = self.add_comparison(comparison);
        self.problem.indicators.push(Indicator { row, trigger, when_one });
    }

    fn add_sos(&mut self, kind: SosKind, mut members: Vec<(Col, f64)>) {
        members.sort_by(|one, other| one.1.total_cmp(&other.1));
        self.problem.sos.push(Sos { name: self.name.to_owned(), kind, members });
    }

    fn add_auxiliary_variable(&mut self, role: &str, position: usize, variable: Variable) -> Col {
        self.problem.add_variable(&format!("{}_{role}{position}", self.name), variable)
    }

    fn make_binary(&mut self, var: Var) -> Col {
        let col = self.model.require_col(var);
        let Variable { bounds, kind, .. } = self.problem.variable_mut(col);
        let allows = |value: f64| (bounds.lower..=bounds.upper).contains(&value);
        let lower = if allows(0.0) || kind.is_semi() { 0.0 } else { 1.0 };
        *bounds = Bounds::new(lower, f64::from(allows(1.0)));
        *kind = VariableKind::Integer;
        col
    }
}

/// Rejects the input that no engine expects.
pub(super) fn validate_problem(problem: &Problem) -> Result<(), ModelError> {
    problem.validate().map_err(ModelError::Invalid)
}
