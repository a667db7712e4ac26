//! The data that a run has read or computed, which are kept for the statements after `solve`.

use orbitope_base::{IndexVec, Rng, Stop};
use orbitope_files::{Diagnostic, Source};

use crate::atom::{Atom, SymbolTable, parse_number};
use crate::error::{Error, ModelError, Result, Span};
use crate::matrix::Matrix;
use crate::outputs::Outputs;
use crate::set::Set;
use crate::syntax::{Model, Object, ObjectId, ObjectKind, ParameterAttributes, SetAttributes};
use crate::tuples::Tuples;
use crate::{Options, limits};

pub struct Store {
    /// The model file, the data files, and then the tables as they are read.
    pub sources: Vec<Source>,
    pub warnings: Vec<Diagnostic>,
    pub symbols: SymbolTable,
    pub members: IndexVec<ObjectId, Members>,
    pub matrix: Matrix,
    pub outputs: Outputs,
    /// See [`Options::is_glpk_compatible`].
    pub is_glpk_compatible: bool,
    pub rng: Rng,
    pub stop: Stop,
}

/// The existing members of one object. The vector for the object's kind is parallel to
/// `subscripts`.
#[derive(Default)]
pub struct Members {
    pub subscripts: Tuples,
    pub values: Vec<Atom>,
    pub sets: Vec<Set>,
    /// For a variable or a row, the indices in the [`Matrix`].
    pub matrix_indices: Vec<u32>,
    /// The source spans of the last members, whose data are checked on the object's next use.
    pub unchecked_spans: Vec<Span>,
    /// Whether a data block or a table has supplied the parameter.
    pub has_data: bool,
    /// Whether the set has a `data` attribute, and is yet to be filled from it.
    pub has_pending_projection: bool,
    /// The default value of a data block.
    pub default: Option<Atom>,
}

impl Store {
    pub fn new(model: &Source, data: &[Source], options: &Options) -> Self {
        Self {
            sources: [model].into_iter().chain(data).cloned().collect(),
            warnings: Vec::new(),
            symbols: SymbolTable::default(),
            members: IndexVec::default(),
            matrix: Matrix::default(),
            outputs: Outputs::new(options.file_usage.clone()),
            is_glpk_compatible: options.is_glpk_compatible,
            rng: Rng::with_seed(options.seed),
            stop: options.stop.clone(),
        }
    }

    pub fn allocate_members(&mut self, model: &Model) {
        self.members = model.objects.iter().map(Members::new).collect();
    }

    pub fn resolve_error(&self, error: ModelError) -> Error {
        error.into_error(&self.sources)
    }

    /// Stores `set` as the data of the member `subscripts` of the set `id`.
    pub fn store_set(
        &mut self,
        model: &Model,
        id: ObjectId,
        subscripts: &[Atom],
        set: Tuples,
        span: Span,
    ) -> Result<()> {
        let object = &model.objects[id];
        reject_computed(object, span)?;
        self.add_data(object, id, subscripts, span)?.sets.push(set.into());
        Ok(())
    }

    /// Prepares a parameter for the one data block or table that may supply it.
    pub fn open_parameter(&mut self, model: &Model, id: ObjectId, span: Span) -> Result<()> {
        let object = &model.objects[id];
        reject_computed(object, span)?;
        if std::mem::replace(&mut self.members[id].has_data, true) {
            return Err(span.make_error(format!("`{}` already has data", object.name)));
        }
        Ok(())
    }

    /// Stores `value` as the data of the member `subscripts` of the parameter `id`.
    pub fn store_value(
        &mut self,
        model: &Model,
        id: ObjectId,
        subscripts: &[Atom],
        value: Atom,
        span: Span,
    ) -> Result<()> {
        let object = &model.objects[id];
        let value = self.coerce_value(object, value, span)?;
        self.add_data(object, id, subscripts, span)?.values.push(value);
        Ok(())
    }

    /// Converts `value` to the type of `parameter`. Rejects non-numeric text for a numeric
    /// parameter.
    pub fn coerce_value(&self, parameter: &Object, value: Atom, span: Span) -> Result<Atom> {
        if parameter.is_symbolic() || value.as_number().is_some() {
            return Ok(value);
        }
        let text = self.symbols.get_text(value);
        parse_number(text.trim()).map(Atom::from_number).ok_or_else(|| {
            let error =
                span.make_error(format!("`{}` needs a number, not `{text}`", parameter.name));
            error.with_hint(if text.contains(char::is_numeric) {
                "write a number with a decimal point, and without units or separators"
            } else {
                "declare the parameter `symbolic` to store text"
            })
        })
    }

    fn add_data(
        &mut self,
        object: &Object,
        id: ObjectId,
        subscripts: &[Atom],
        span: Span,
    ) -> Result<&mut Members> {
        let members = &mut self.members[id];
        if !members.subscripts.insert(subscripts) {
            let name = self.symbols.format_member(&object.name, subscripts);
            return Err(span.make_error(format!("`{name}` is given twice")));
        }
        limits::check_member_count(members.subscripts.len(), span)?;
        members.unchecked_spans.push(span);
        Ok(members)
    }

    /// Adds `member` to an explicitly listed `set`, and rejects a duplicate.
    pub fn add_distinct(&self, set: &mut Tuples, member: &[Atom], span: Span) -> Result<()> {
        if !set.insert(member) {
            let member = self.symbols.format_tuple(member);
            return Err(span.make_error(format!("the set already contains {member}")));
        }
        limits::check_member_count(set.len(), span)
    }
}

impl Members {
    pub fn new(object: &Object) -> Self {
        Self {
            subscripts: Tuples::new(object.domain.dimension()),
            has_pending_projection: matches!(
                object.kind,
                ObjectKind::Set(SetAttributes { projection: Some(_), .. })
            ),
            ..Self::default()
        }
    }
}

fn reject_computed(object: &Object, span: Span) -> Result<()> {
    match &object.kind {
        ObjectKind::Set(SetAttributes { definition: Some(definition), .. })
        | ObjectKind::Parameter(ParameterAttributes { definition: Some(definition), .. })
            if !definition.is_default =>
        {
            let error =
                span.make_error(format!("`{}` is computed, and takes no data", object.name));
            Err(error
                .with_hint("to let data replace its value, declare it with `default`, not `:=`"))
        }
        ObjectKind::Set(SetAttributes { projection: Some(_), .. }) => Err(span.make_error(
            format!("`{}` is filled by its `data` attribute, and takes no other data", object.name),
        )),
        _ => Ok(()),
    }
}
