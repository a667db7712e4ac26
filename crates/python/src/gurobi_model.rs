//! A model with gurobipy's semantics: a row has a sense and a right-hand side, binary is a separate
//! variable type, and auxiliary variables are hidden.

mod domains;
mod piecewise_costs;
mod ranges;
mod removal;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use orbitope::{
    Bounds, Comparison, Constr, Expr, Idx, IndexVec, Model, Var, Variable, VariableKind,
};
use pyo3::prelude::*;

use crate::comparison::Relation;
use crate::errors::Code;
use crate::handle_set::HandleSet;

/// Bounds and right-hand sides of at least this magnitude are infinite, as in model files.
const INFINITE: f64 = 1e20;

pub fn normalize_bound(value: f64) -> PyResult<f64> {
    match value.abs() {
        INFINITE.. => Ok(value * f64::INFINITY),
        magnitude if magnitude.is_nan() => Err(Code::InvalidArgument.error("a bound is NaN")),
        _ => Ok(value + 0.0),
    }
}

pub fn require_finite(value: f64) -> PyResult<f64> {
    let make_error = || Code::InvalidArgument.error("a coefficient is NaN or infinite");
    value.is_finite().then_some(value).ok_or_else(make_error)
}

pub fn check_tolerance(value: f64) -> PyResult<f64> {
    let message = || format!("the tolerance of an objective must be 0 or more, not {value}");
    (value >= 0.0).then_some(value).ok_or_else(|| Code::InvalidArgument.error(message()))
}

/// The value of `VType`.
#[derive(Clone, Copy, PartialEq)]
pub enum VarType {
    Binary,
    Other(VariableKind),
}

const TYPES: [(&str, VarType); 5] = [
    ("B", VarType::Binary),
    ("C", VarType::Other(VariableKind::Continuous)),
    ("I", VarType::Other(VariableKind::Integer)),
    ("S", VarType::Other(VariableKind::SemiContinuous)),
    ("N", VarType::Other(VariableKind::SemiInteger)),
];

impl VarType {
    pub fn to_letter(self) -> &'static str {
        TYPES.iter().find(|&&(_, var_type)| var_type == self).map_or("?", |&(letter, _)| letter)
    }

    pub fn variable(self, bounds: Bounds, cost: f64) -> Variable {
        match self {
            Self::Binary => {
                Variable::integer(Bounds::new(bounds.lower.max(0.0), bounds.upper.min(1.0)), cost)
            }
            Self::Other(kind) => Variable { bounds, cost, kind },
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for VarType {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let letter_text: &str = object.extract()?;
        let found = TYPES.iter().find(|(letter, _)| letter.eq_ignore_ascii_case(letter_text));
        let make_error =
            || Code::InvalidArgument.error(format!("`{letter_text}` is not a variable type"));
        found.map(|&(_, var_type)| var_type).ok_or_else(make_error)
    }
}

/// A modifiable value of the model or of a scenario.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Lower(Var),
    Upper(Var),
    Cost(Var),
    Rhs(Constr),
}

#[derive(Clone, Default)]
pub struct GurobiModel {
    /// It still holds the items that were removed since the last [`compact`](Self::compact).
    pub model: Model,
    /// The variables that `getVars` lists: all but the auxiliary and the removed ones.
    pub visible_vars: HandleSet<Var>,
    pub constrs: HandleSet<Constr>,
    removed_vars: HashSet<Var>,
    removed_constrs: Vec<Constr>,
    /// Indexed by handle, so removed items have entries too.
    types: IndexVec<Var, VarType>,
    relations: Vec<Relation>,
    /// `LB` and `UB` of the binary variables where they reach beyond [0, 1]. `model` has them clipped.
    unclipped_bounds: BTreeMap<Var, Bounds>,
    /// The variables whose binary type is inferred from their bounds, because their file does not
    /// declare it.
    inferred_binaries: BTreeSet<Var>,
    /// The auxiliary variable of each variable that has a piecewise-linear cost.
    cost_vars: HashMap<Var, Var>,
    /// The variables that [`unfold_ranges`](Self::unfold_ranges) added, with row and original bounds.
    file_ranges: HashMap<Var, (Constr, Bounds)>,
    /// The matrix by column, in row order. It is built on first use, and then updated by each edit.
    columns: OnceLock<HashMap<Var, Vec<(Constr, f64)>>>,
}

impl From<Model> for GurobiModel {
    fn from(model: Model) -> Self {
        let mut gurobi_model = Self::default();
        for &var in model.vars().iter() {
            let Variable { bounds, kind, .. } = model.variable(var);
            let is_binary = kind == VariableKind::Integer && bounds == Bounds::new(0.0, 1.0);
            gurobi_model.types.push(if is_binary { VarType::Binary } else { VarType::Other(kind) });
            gurobi_model.inferred_binaries.extend(is_binary.then_some(var));
            gurobi_model.visible_vars.push(var);
        }
        gurobi_model.model = model;
        gurobi_model.register_constrs(0);
        gurobi_model.unfold_ranges();
        gurobi_model
    }
}

impl GurobiModel {
    /// An empty name becomes `C` and the variable's position.
    pub fn add_var(
        &mut self,
        name: &str,
        kind: VarType,
        (bounds, cost): (Bounds, f64),
        column: &[(Constr, f64)],
    ) -> Var {
        let name = if name.is_empty() { &format!("C{}", self.visible_vars.len()) } else { name };
        let var = self.model.add_column(name, kind.variable(bounds, cost), column);
        self.types.push(kind);
        self.visible_vars.push(var);
        if let Some(columns) = self.columns.get_mut() {
            let mut merged = BTreeMap::<_, f64>::new();
            column.iter().for_each(|&(constr, entry)| *merged.entry(constr).or_default() += entry);
            columns.insert(var, merged.into_iter().filter(|&(_, entry)| entry != 0.0).collect());
        }
        var
    }

    /// An empty name becomes `R` and the row's position. `relation` must agree with the row's bounds.
    pub fn add_constr(&mut self, name: &str, row: Comparison, relation: Relation) -> Constr {
        let name = if name.is_empty() { &format!("R{}", self.constrs.len()) } else { name };
        let constr = self.model.add_constr(name, row);
        self.constrs.push(constr);
        self.record_relation(constr, relation);
        if let Some(columns) = self.columns.get_mut() {
            append_row(columns, &self.model, constr);
        }
        constr
    }

    pub fn set_coefficient(&mut self, constr: Constr, var: Var, coefficient: f64) {
        self.model.set_coefficient(constr, var, coefficient);
        if let Some(columns) = self.columns.get_mut() {
            let column = columns.entry(var).or_default();
            let start = column.partition_point(|&(other, _)| other < constr);
            let end = column.partition_point(|&(other, _)| other <= constr);
            column.splice(start..end, (coefficient != 0.0).then_some((constr, coefficient)));
        }
    }

    pub fn get_row(&self, constr: Constr) -> impl Iterator<Item = (Var, f64)> {
        self.model.terms(constr).filter(|&(var, _)| self.contains_var(var))
    }

    pub fn get_column(&self, var: Var) -> impl Iterator<Item = (Constr, f64)> {
        let columns = self.columns.get_or_init(|| {
            let mut columns = HashMap::new();
            self.model
                .constrs()
                .iter()
                .for_each(|&constr| append_row(&mut columns, &self.model, constr));
            columns
        });
        let entries = columns.get(&var).into_iter().flatten().copied();
        entries.filter(|&(constr, _)| self.constrs.contains(constr))
    }

    pub fn get_or_add_product(&mut self, one: Var, other: Var) -> Var {
        let product = self.model.product(one, other);
        if product.index() == self.types.len() {
            self.types.push(VarType::Binary);
        }
        product
    }

    /// Gurobi's `IsMIP`, which also counts a model with several objectives.
    pub fn is_mip(&self) -> bool {
        let model = &self.model;
        let is_discrete = |&var: &Var| {
            model.variable(var).kind != VariableKind::Continuous && self.contains_var(var)
        };
        let is_nonconvex = |handle| self.contains_general(handle) && !model.is_convex_cost(handle);
        model.objective_count() > 0
            || model.vars().iter().any(is_discrete)
            || model.list_general_constraints().any(is_nonconvex)
    }

    pub fn relation(&self, constr: Constr) -> Relation {
        self.relations[constr.index()]
    }

    pub fn set_relation(&mut self, constr: Constr, relation: Relation) {
        let side = self.get_field(Field::Rhs(constr));
        self.record_relation(constr, relation);
        self.model.set_constr_bounds(constr, relation.bounds(side));
    }

    pub fn get_field(&self, field: Field) -> f64 {
        match field {
            Field::Lower(var) => self.get_bounds(var).lower,
            Field::Upper(var) => self.get_bounds(var).upper,
            Field::Cost(var) => self.model.variable(var).cost,
            Field::Rhs(constr) => match self.relation(constr) {
                Relation::AtLeast => self.model.constr_bounds(constr).lower,
                _ => self.model.constr_bounds(constr).upper,
            },
        }
    }

    pub fn set_field(&mut self, field: Field, value: f64) {
        match field {
            Field::Lower(var) => {
                self.set_bounds(var, Bounds { lower: value, ..self.get_bounds(var) })
            }
            Field::Upper(var) => {
                self.set_bounds(var, Bounds { upper: value, ..self.get_bounds(var) })
            }
            Field::Cost(var) => {
                self.model.set_cost(var, value);
                if let Some(cost_var) = self.cost_vars.remove(&var) {
                    self.remove_var(cost_var);
                }
            }
            Field::Rhs(constr) => {
                self.model.set_constr_bounds(constr, self.relation(constr).bounds(value));
            }
        }
    }

    /// The model must be compact.
    pub fn relaxed(&self) -> Self {
        let mut relaxed = Self { model: self.model.relaxed(), ..self.clone() };
        relaxed.types.fill(VarType::Other(VariableKind::Continuous));
        relaxed.unclipped_bounds.clear();
        relaxed.inferred_binaries.clear();
        relaxed.columns.take();
        relaxed.register_constrs(self.model.constrs().len());
        relaxed
    }

    /// Records the rows of `model` from position `first` on, with the relations that their bounds imply.
    fn register_constrs(&mut self, first: usize) {
        for constr in Vec::from_iter(self.model.constrs().iter().copied().skip(first)) {
            let relation = match self.model.constr_bounds(constr) {
                Bounds { lower, upper } if lower == upper => Relation::Equal,
                Bounds { lower, upper: f64::INFINITY } if lower.is_finite() => Relation::AtLeast,
                _ => Relation::AtMost,
            };
            self.constrs.push(constr);
            self.record_relation(constr, relation);
        }
    }

    fn record_relation(&mut self, constr: Constr, relation: Relation) {
        self.relations.resize(self.relations.len().max(constr.index() + 1), relation);
        self.relations[constr.index()] = relation;
    }
}

fn append_row(columns: &mut HashMap<Var, Vec<(Constr, f64)>>, model: &Model, constr: Constr) {
    for (var, coefficient) in model.terms(constr) {
        columns.entry(var).or_default().push((constr, coefficient));
    }
}

/// Builds the row `expr relation 0`.
pub fn build_comparison(
    Expr { terms, constant }: Expr,
    relation: Relation,
) -> PyResult<Comparison> {
    Ok(Comparison { terms, bounds: relation.bounds(normalize_bound(-constant)?) })
}
