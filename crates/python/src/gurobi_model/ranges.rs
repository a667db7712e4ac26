//! Rows with two finite bounds. As in Gurobi, each is an equation with a bounded variable of its
//! own, so `Sense`, `RHS` and `getRow` describe it completely.
//!
//! That variable is continuous, which would exclude a pure integer model from the 0/1 search, clause
//! learning and proofs. So the ranges of a file are folded back into their rows for a MIP solve.

use std::collections::BTreeMap;

use orbitope::{Bounds, Constr, Expr, Model, Var, Variable, VariableKind};

use super::{GurobiModel, VarType};
use crate::comparison::Relation;

/// The equation is anchored at the lower bound if the upper is this many times larger in magnitude,
/// since `upper - lower` would round the lower bound away.
const MAX_BOUND_RATIO: f64 = 1e6;

/// Returns `(rhs, coefficient)` such that `bounds` on a row's activity are equivalent to
/// `activity + coefficient * slack = rhs` with `0 <= slack <= upper - lower`.
fn compute_equation(Bounds { lower, upper }: Bounds) -> (f64, f64) {
    if upper.abs() > MAX_BOUND_RATIO * lower.abs().max(1.0) { (lower, -1.0) } else { (upper, 1.0) }
}

fn compute_slack_bounds(Bounds { lower, upper }: Bounds) -> Bounds {
    Bounds::new(0.0, upper - lower)
}

impl GurobiModel {
    /// Restates `constr`, whose bounds are both finite, and returns its new variable.
    pub fn add_range_var(&mut self, constr: Constr) -> Var {
        let bounds = self.model.constr_bounds(constr);
        let (rhs, coefficient) = compute_equation(bounds);
        self.model.set_constr_bounds(constr, Bounds::exactly(rhs));
        self.record_relation(constr, Relation::Equal);
        let name = format!("Rg{}", self.model.constr_name(constr));
        let (kind, domain) =
            (VarType::Other(VariableKind::Continuous), compute_slack_bounds(bounds));
        self.add_var(&name, kind, (domain, 0.0), &[(constr, coefficient)])
    }

    /// Restates the ranged rows of a model that has been read.
    pub(super) fn unfold_ranges(&mut self) {
        for constr in self.model.constrs().to_vec() {
            let bounds @ Bounds { lower, upper } = self.model.constr_bounds(constr);
            if lower.is_finite() && upper.is_finite() && lower != upper {
                let var = self.add_range_var(constr);
                self.file_ranges.insert(var, (constr, bounds));
            }
        }
    }

    /// A clone of a MIP in which the file's ranges that are unedited are ranged rows again.
    /// It is `None` if there is nothing to fold. The model must be compact.
    pub fn fold_ranges(&self) -> Option<Model> {
        let model = &self.model;
        if self.file_ranges.is_empty() || !self.is_mip() {
            return None;
        }
        let mut ranges = BTreeMap::from_iter(&self.file_ranges);
        ranges.retain(|&&var, &mut &(constr, bounds)| {
            let (rhs, coefficient) = compute_equation(bounds);
            self.contains_var(var)
                && self.constrs.contains(constr)
                && model.variable(var) == Variable::continuous(compute_slack_bounds(bounds), 0.0)
                && model.constr_bounds(constr) == Bounds::exactly(rhs)
                && self.get_column(var).eq([(constr, coefficient)])
        });
        let generals = model
            .list_general_constraints()
            .filter_map(|handle| model.get_general_constraint(handle));
        let objectives = (1..).map_while(|number| model.get_ranked_objective(number));
        generals
            .flat_map(|(_, general)| general.variables())
            .chain(objectives.flat_map(|(objective, _)| objective.terms).map(|(var, _)| var))
            .for_each(|var| _ = ranges.remove(&var));
        let mut folded = model.clone();
        ranges.values().for_each(|&&(constr, bounds)| folded.set_constr_bounds(constr, bounds));
        folded.remove(&Vec::from_iter(ranges.into_keys().copied()), &[]);
        Some(folded)
    }

    /// The terms and the constant that equal a folded variable.
    pub fn expand_range_var(&self, var: Var) -> Option<Expr> {
        let range = self.file_ranges.get(&var);
        let &(constr, bounds) = range.filter(|(constr, _)| self.constrs.contains(*constr))?;
        let (rhs, coefficient) = compute_equation(bounds);
        let others = self.get_row(constr).filter(|&(other, _)| other != var);
        let terms = others.map(|(other, factor)| (other, -factor / coefficient)).collect();
        Some(Expr { terms, constant: rhs / coefficient })
    }

    /// The value of `var` in a solution for which `get_value` knows all but the folded variables.
    /// Variables that are newer than the solution count as zero in a range.
    pub fn unfold_value(&self, var: Var, get_value: impl Fn(Var) -> Option<f64>) -> Option<f64> {
        get_value(var).or_else(|| {
            let expr = self.expand_range_var(var)?;
            let products =
                expr.terms.iter().filter_map(|&(var, factor)| Some(factor * get_value(var)?));
            Some(expr.constant + products.sum::<f64>())
        })
    }
}
