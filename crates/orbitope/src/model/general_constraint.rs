//! Constraints that are not linear rows, and products of binary variables.

use std::collections::{BTreeMap, HashMap};

use orbitope_base::Idx;
use orbitope_model::{Indicator, Sos, SosKind, Variable, VariableKind};

use super::{Comparison, Expr, GenConstr, Model, ModelError, Var};

/// A constraint that is reformulated with indicators and special ordered sets, never with a guessed
/// big-M, so its variables need no bounds. Triggers and logical variables are made binary.
///
/// ```
/// use orbitope::{Bounds, General, Model, Parameters, Variable};
///
/// let mut model = Model::default();
/// let x = model.add_var("x", Variable::continuous(Bounds::new(-7.0, 5.0), 0.0));
/// let size = model.add_var("size", Variable::continuous(Bounds::FREE, -1.0));
/// model.add_general("size", General::abs(size, x))?;
/// assert_eq!(model.solve(&Parameters::default())?.value(x), Some(-7.0));
/// # Ok::<(), orbitope::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum General {
    /// If the variable is 1 (for `true`) or 0 (for `false`), the comparison holds.
    Indicator(Var, bool, Comparison),
    /// The variable is 1 exactly when all the others are.
    And(Var, Vec<Var>),
    /// The variable is 1 exactly when any of the others is.
    Or(Var, Vec<Var>),
    /// The variable is the maximum of the expressions.
    Max(Var, Vec<Expr>),
    /// The variable is the minimum of the expressions.
    Min(Var, Vec<Expr>),
    /// `(x, y)` lies on the line through the points. Its first and last pieces are unbounded,
    /// unless they are vertical.
    Piecewise {
        /// The argument.
        x: Var,
        /// The result.
        y: Var,
        /// The breakpoints, from left to right. Two with the same `x` make a jump.
        points: Vec<(f64, f64)>,
    },
    /// A special ordered set, with the weights that order its members.
    Sos(SosKind, Vec<(Var, f64)>),
}

impl General {
    /// `result = |argument|`.
    pub fn abs(result: Var, argument: impl Into<Expr>) -> Self {
        let argument = argument.into();
        Self::Max(result, vec![argument.clone(), -argument])
    }

    /// The variables whose removal also removes the constraint.
    pub fn required_variables(&self) -> Vec<Var> {
        match self {
            Self::Indicator(trigger, ..) => vec![*trigger],
            Self::And(result, operands) | Self::Or(result, operands) => {
                operands.iter().chain([result]).copied().collect()
            }
            Self::Max(result, operands) | Self::Min(result, operands) => {
                let terms = operands.iter().flat_map(|operand| &operand.terms);
                terms.map(|&(var, _)| var).chain([*result]).collect()
            }
            Self::Piecewise { x, y, .. } => vec![*x, *y],
            Self::Sos(..) => Vec::new(),
        }
    }

    /// Every variable that the constraint mentions, perhaps more than once.
    pub fn variables(&self) -> Vec<Var> {
        let terms: &[_] = match self {
            Self::Indicator(.., Comparison { terms, .. }) | Self::Sos(_, terms) => terms,
            _ => &[],
        };
        terms.iter().map(|&(var, _)| var).chain(self.required_variables()).collect()
    }

    pub(super) fn validate(&self, name: &str) -> Result<(), ModelError> {
        let to_error = |message| ModelError::Invalid(format!("the constraint `{name}` {message}"));
        self.find_error().map(to_error).map_or(Ok(()), Err)
    }

    fn find_error(&self) -> Option<&'static str> {
        match self {
            Self::Max(_, operands) | Self::Min(_, operands) if operands.is_empty() => {
                Some("needs at least one operand")
            }
            Self::Piecewise { points, .. } => {
                let are_finite = points.iter().all(|(x, y)| x.is_finite() && y.is_finite());
                let is_line = !points.is_empty() && points.is_sorted_by_key(|&(x, _)| x);
                (!are_finite || !is_line).then_some("needs finite points, in order of x")
            }
            Self::Sos(_, members) => {
                let mut vars = Vec::from_iter(members.iter().map(|&(var, _)| var));
                vars.sort_unstable();
                let is_set = vars.is_sorted_by(|one, next| one < next);
                let are_finite = members.iter().all(|(_, weight)| weight.is_finite());
                (!is_set || !are_finite).then_some("needs distinct members with finite weights")
            }
            _ => None,
        }
    }
}

/// The variables that represent products, each with its two factors.
#[derive(Clone, Debug, Default)]
pub(super) struct Products {
    factors: BTreeMap<Var, [Var; 2]>,
    by_factors: HashMap<[Var; 2], Var>,
}

impl Products {
    /// A product comes after its factors.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Var, [Var; 2])> {
        self.factors.iter().map(|(&product, &factors)| (product, factors))
    }
}

impl Model {
    /// Adds a general constraint.
    pub fn add_general(&mut self, name: &str, general: General) -> Result<GenConstr, ModelError> {
        general.required_variables().into_iter().for_each(|var| _ = self.require_col(var));
        general.validate(name)?;
        Ok(self.general_constraints.push(Some((name.to_owned(), general))))
    }

    /// Removes a general constraint.
    pub fn remove_general_constraint(&mut self, handle: GenConstr) {
        self.general_constraints[handle] = None;
        if let Some(cost_var) = self.piecewise_costs.remove(&handle) {
            self.set_cost(cost_var, 0.0);
        }
    }

    /// A general constraint with its name, unless it has been removed.
    pub fn get_general_constraint(&self, handle: GenConstr) -> Option<(&str, &General)> {
        let (name, general) = self.general_constraints.get(handle.index())?.as_ref()?;
        Some((name, general))
    }

    /// The general constraints, in the order in which they were added.
    pub fn list_general_constraints(&self) -> impl Iterator<Item = GenConstr> {
        self.general_constraints
            .indices()
            .filter(|&handle| self.general_constraints[handle].is_some())
    }

    /// A variable that equals `one × other`. It is added the first time that it is requested.
    /// Both factors must be binary when the model is solved.
    pub fn product(&mut self, one: Var, other: Var) -> Var {
        let factors = [one.min(other), one.max(other)];
        if let Some(&product) = self.products.by_factors.get(&factors) {
            return product;
        }
        let name = format!("{}*{}", self.var_name(factors[0]), self.var_name(factors[1]));
        let product = self.add_var(&name, Variable::binary(0.0));
        self.products.factors.insert(product, factors);
        self.products.by_factors.insert(factors, product);
        product
    }

    /// The factors of a variable that [`product`](Self::product) made.
    pub fn get_product_factors(&self, product: Var) -> Option<[Var; 2]> {
        self.products.factors.get(&product).copied()
    }

    /// Whether a variable can be nothing but 0 or 1.
    pub fn is_binary(&self, var: Var) -> bool {
        let Variable { bounds, kind, .. } = self.variable(var);
        kind == VariableKind::Integer
            && [bounds.lower, bounds.upper].iter().all(|bound| (0.0..=1.0).contains(bound))
    }

    /// Removes the products and general constraints that require a removed variable.
    pub(super) fn remove_dependents(&mut self) {
        let Products { factors, by_factors } = &mut self.products;
        factors.retain(|&product, pair| {
            let is_intact =
                pair.iter().chain([&product]).all(|&var| self.vars.get_index(var).is_some());
            if !is_intact {
                self.vars.remove_handle(product);
                by_factors.remove(pair);
            }
            is_intact
        });
        let is_removed = |var| self.vars.get_index(var).is_none();
        for entry in self.general_constraints.iter_mut() {
            entry.take_if(|(_, general)| general.required_variables().into_iter().any(is_removed));
        }
        self.piecewise_costs.retain(|&handle, &mut cost_var| {
            let is_defined = self.general_constraints[handle].is_some();
            if !is_defined {
                self.vars.remove_handle(cost_var);
            }
            is_defined
        });
    }

    /// Moves the problem's sets and conditional rows among the general constraints.
    pub(super) fn adopt_sets_and_indicators(&mut self) {
        let mut conditional = Vec::new();
        for Indicator { row, trigger, when_one } in std::mem::take(&mut self.problem.indicators) {
            let constr = self.constrs()[row];
            let (terms, bounds) = (self.terms(constr).collect(), self.constr_bounds(constr));
            let general =
                General::Indicator(self.vars()[trigger], when_one, Comparison { terms, bounds });
            self.general_constraints.push(Some((self.constr_name(constr).to_owned(), general)));
            conditional.push(constr);
        }
        for Sos { name, kind, members } in std::mem::take(&mut self.problem.sos) {
            let members = members.iter().map(|&(col, weight)| (self.vars()[col], weight)).collect();
            self.general_constraints.push(Some((name, General::Sos(kind, members))));
        }
        self.remove(&[], &conditional);
    }
}
