//! The syntax tree of a model. Names are resolved and types are checked, so evaluation needs no
//! name lookup.

mod expr;

use orbitope_base::{IndexVec, index_type};
use orbitope_model::Sense;
use rustc_hash::FxHashMap;

pub use self::expr::*;
use crate::error::{ModelError, Span};
use crate::outputs::WriteMode;
use crate::plan::IndexScan;
use crate::tuples::Mask;

index_type! {
    /// A declared set, parameter, variable, constraint or objective.
    pub struct ObjectId;
}

#[derive(Default)]
pub struct Model {
    pub objects: IndexVec<ObjectId, Object>,
    pub names: FxHashMap<String, ObjectId>,
    pub before_solve: Vec<Statement>,
    pub after_solve: Vec<Statement>,
    /// Whether anything after `solve` needs the terms of a row.
    pub reads_rows: bool,
}

impl Model {
    pub fn find_object(&self, name: &str, span: Span) -> Result<ObjectId, ModelError> {
        self.names.get(name).copied().ok_or_else(|| self.make_undeclared_error(name, span))
    }

    pub fn make_undeclared_error(&self, name: &str, span: Span) -> ModelError {
        let names = self.objects.iter().map(|object| object.name.as_str());
        span.make_error(format!("`{name}` is not declared")).with_suggestion(name, names)
    }
}

pub struct Object {
    pub name: String,
    pub span: Span,
    pub domain: Domain,
    /// The maximum number of dummy indices in scope in the declaration.
    pub frame_size: usize,
    /// Whether `display` lists the object's members, which then include every default value in use.
    pub is_displayed: bool,
    pub kind: ObjectKind,
}

impl Object {
    pub fn is_symbolic(&self) -> bool {
        matches!(
            self.kind,
            ObjectKind::Parameter(ParameterAttributes { value_type: ValueType::Symbolic, .. })
        )
    }
}

pub enum ObjectKind {
    Set(SetAttributes),
    Parameter(ParameterAttributes),
    Variable(VariableAttributes),
    /// The form is `None` while the row's own expressions are being parsed.
    Row(Option<RowForm>),
}

#[derive(Default)]
pub struct SetAttributes {
    pub dimension: usize,
    pub supersets: Vec<Expr>,
    pub definition: Option<Definition>,
    pub projection: Option<Projection>,
}

/// The attribute `data S(2, 1)`, which fills a set from the members of `source`.
pub struct Projection {
    pub source: ObjectId,
    /// A permutation of the source's components. The first become subscripts, the rest a member.
    pub components: Vec<usize>,
    pub span: Span,
}

#[derive(Default)]
pub struct ParameterAttributes {
    pub value_type: ValueType,
    pub comparisons: Vec<(Relation, Expr)>,
    pub supersets: Vec<Expr>,
    pub definition: Option<Definition>,
}

#[derive(Default)]
pub struct VariableAttributes {
    pub value_type: ValueType,
    /// At most a lower and an upper bound, or one fixed value.
    pub bounds: Vec<(Relation, Expr)>,
}

/// The `:=` or `default` attribute.
pub struct Definition {
    pub is_default: bool,
    pub value: Expr,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ValueType {
    #[default]
    Numeric,
    Integer,
    Binary,
    Symbolic,
}

pub enum RowForm {
    Objective(Sense, Expr),
    Single { left: Expr, relation: Relation, right: Expr },
    Double { lower: Expr, middle: Expr, upper: Expr },
}

pub enum Statement {
    Declare(ObjectId),
    Check { domain: Domain, condition: Expr },
    Display { line: usize, domain: Domain, items: Vec<DisplayItem> },
    Printf { domain: Domain, format: Expr, arguments: Vec<Expr>, redirect: Option<Redirect> },
    For { domain: Domain, body: Vec<Statement> },
    TableIn(TableIn),
    TableOut { domain: Domain, table: Table, fields: Vec<(Expr, Field)> },
}

pub enum DisplayItem {
    Object(ObjectId),
    Index(String, Expr),
    Value(Expr),
}

pub struct Redirect {
    pub appends: bool,
    pub file: Expr,
}

impl Redirect {
    pub fn write_mode(&self) -> WriteMode {
        if self.appends { WriteMode::Append } else { WriteMode::Truncate }
    }
}

pub struct Table {
    pub driver: Expr,
    pub arguments: Vec<Expr>,
}

pub struct TableIn {
    pub table: Table,
    pub set: Option<ObjectId>,
    pub keys: Vec<Field>,
    pub parameters: Vec<(ObjectId, Field)>,
}

impl TableIn {
    /// The fields of the keys, and then those of the parameters.
    pub fn list_field_names(&self) -> Vec<&str> {
        let fields = self.keys.iter().chain(self.parameters.iter().map(|(_, field)| field));
        fields.map(|field| field.name.as_str()).collect()
    }
}

pub struct Field {
    pub name: String,
    pub span: Span,
}

/// An indexing expression. The default has no entries and contains only the empty tuple.
///
/// Each dummy index has a slot in its statement's frame: its position among the indices in scope.
#[derive(Default)]
pub struct Domain {
    pub first_slot: usize,
    /// The name of each index; it is empty where the model gives none.
    pub index_names: Vec<String>,
    pub entries: Vec<Entry>,
    /// The conjuncts of the predicate.
    pub conditions: Vec<Expr>,
    pub span: Span,
}

impl Domain {
    pub fn dimension(&self) -> usize {
        self.index_names.len()
    }

    pub fn slots(&self) -> std::ops::Range<usize> {
        self.first_slot..self.first_slot + self.dimension()
    }

    /// Whether the domain is the Cartesian product of its sets.
    pub fn is_product(&self) -> bool {
        let is_independent = |entry: &Entry| {
            entry.fixed.is_empty()
                && !entry.set.is_volatile
                && entry.set.is_known_before(self.first_slot)
        };
        self.conditions.is_empty() && self.entries.iter().all(is_independent)
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let entries = self.entries.iter();
        entries.flat_map(|entry| entry.fixed.iter().chain([&entry.set])).chain(&self.conditions)
    }
}

/// One loop of a domain, such as `(i, 3, j) in S`.
pub struct Entry {
    pub set: Expr,
    /// The slots of its new indices.
    pub slots: std::ops::Range<usize>,
    /// The components that are expressions, not new indices, and those expressions.
    pub fixed_mask: Mask,
    pub fixed: Vec<Expr>,
    /// The conditions that can be tested as soon as this entry's indices have values.
    pub condition_indices: Vec<usize>,
    pub index_scan: Option<IndexScan>,
}
