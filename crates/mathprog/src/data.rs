//! The data section (chapter 5 of the manual), and values given on the command line.

use arrayvec::ArrayVec;
use orbitope_files::Diagnostic;

use crate::atom::{Atom, parse_number};
use crate::commas::{CommaDetector, Position};
use crate::error::{ModelError, Result, Span, format_count};
use crate::lexer::{LexerMode, TokenKind, Tokens};
use crate::limits::MAX_DIMENSION;
use crate::store::{Members, Store};
use crate::syntax::{Model, Object, ObjectId, ObjectKind, ParameterAttributes};
use crate::tuples::{Tuple, Tuples};

/// A pattern such as `[a,*,*]`. The following records supply the values of its wildcards.
struct Slice(ArrayVec<Option<Atom>, MAX_DIMENSION>);

impl Slice {
    fn from_wildcards(dimension: usize) -> Self {
        Self((0..dimension).map(|_| None).collect())
    }

    fn count_wildcards(&self) -> usize {
        self.0.iter().filter(|component| component.is_none()).count()
    }

    fn fill_wildcards(&self, atoms: &[Atom]) -> Tuple {
        let mut atoms = atoms.iter().copied();
        self.0.iter().filter_map(|component| component.or_else(|| atoms.next())).collect()
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    model: &'a Model,
    store: &'a mut Store,
    commas: CommaDetector,
}

/// Reads data blocks, from the optional `data;` to the end of the file.
pub fn read_section<'a>(tokens: Tokens<'a>, model: &'a Model, store: &'a mut Store) -> Result<()> {
    let mut reader = Reader { tokens, model, store, commas: CommaDetector::default() };
    reader.tokens.mode = LexerMode::Data;
    if reader.tokens.accept("data")? {
        reader.tokens.expect(";")?;
    }
    while !reader.tokens.is_at("end") && reader.tokens.current.kind != TokenKind::End {
        if reader.tokens.accept("set")? {
            reader.read_set_block()?;
        } else if reader.tokens.accept("param")? {
            reader.read_parameter_block()?;
            reader.check_commas()?;
        } else {
            return Err(reader
                .tokens
                .make_expected_error("`set`, `param` or `end` in the data section"));
        }
    }
    reader.store.warnings.extend(reader.tokens.expect_end()?);
    Ok(())
}

/// Sets the scalar parameter `name` to `value`, replacing its data, definition or default.
pub fn apply_override(name: &str, value: &str, model: &Model, store: &mut Store) -> Result<()> {
    let is_scalar = |object: &&Object| {
        matches!(object.kind, ObjectKind::Parameter(_)) && object.domain.dimension() == 0
    };
    let Some(&id) = model.names.get(name).filter(|&&id| is_scalar(&&model.objects[id])) else {
        let message =
            format!("cannot set `{name}`: the model has no scalar parameter of that name");
        let names = model.objects.iter().filter(is_scalar).map(|object| object.name.as_str());
        let error = ModelError::from(Diagnostic::about_file(store.sources[0].name(), message));
        return Err(error.with_suggestion(name, names));
    };
    let object = &model.objects[id];
    let value = parse_number(value).map_or_else(|| store.symbols.intern(value), Atom::from_number);
    let values = vec![store.coerce_value(object, value, object.span)?];
    store.members[id] =
        Members { values, unchecked_spans: vec![object.span], ..Members::new(object) };
    store.members[id].subscripts.push(&[]);
    Ok(())
}

impl Reader<'_> {
    fn read_set_block(&mut self) -> Result<()> {
        let (id, dimension, span) = self.read_set_name()?;
        let subscripts = match self.model.objects[id].domain.dimension() {
            0 => Tuple::new(),
            count => {
                self.tokens.expect("[")?;
                let subscripts = self.read_record(&Slice::from_wildcards(count))?;
                self.tokens.expect("]")?;
                subscripts
            }
        };
        let mut set = Tuples::new(dimension);
        let (mut slice, mut is_transposed) = (Slice::from_wildcards(dimension), false);
        while self.advance_to_record()? {
            let start = self.tokens.current.span;
            if self.accept_matrix_start(&mut is_transposed)? {
                self.read_matrix(&slice, is_transposed, |reader, member| {
                    match reader.tokens.current.text {
                        "+" => {
                            let span = reader.tokens.advance()?.span;
                            reader.store.add_distinct(&mut set, member, span)
                        }
                        "-" => reader.tokens.advance().map(drop),
                        _ => Err(reader.tokens.make_expected_error("`+` or `-`")),
                    }
                })?;
                continue;
            }
            if self.tokens.accept("(")? {
                (slice, is_transposed) = (self.read_slice(dimension, ")")?, false);
                if slice.count_wildcards() > 0 {
                    continue;
                }
            } else if slice.count_wildcards() == 0 {
                return Err(self.tokens.make_expected_error("`;` or another tuple in brackets"));
            }
            let member = self.read_record(&slice)?;
            self.store.add_distinct(&mut set, &member, start.extend_to(self.tokens.previous))?;
        }
        self.store.store_set(self.model, id, &subscripts, set, span)
    }

    fn read_parameter_block(&mut self) -> Result<()> {
        let has_shared_default =
            self.tokens.is_at("default") && !self.model.names.contains_key("default");
        if has_shared_default || self.tokens.is_at(":") {
            return self.read_tabbing_block();
        }
        let id = self.read_parameter_name()?;
        if let Some(default) = self.read_default_value()? {
            self.set_default(id, default)?;
        }
        let dimension = self.model.objects[id].domain.dimension();
        let (mut slice, mut is_transposed) = (Slice::from_wildcards(dimension), false);
        while self.advance_to_record()? {
            if self.accept_matrix_start(&mut is_transposed)? {
                self.read_matrix(&slice, is_transposed, |reader, member| {
                    reader.read_cell(id, member)
                })?;
            } else if self.tokens.accept("[")? {
                (slice, is_transposed) = (self.read_slice(dimension, "]")?, false);
            } else {
                let subscripts = self.read_record(&slice)?;
                self.read_value(id, &subscripts)?;
            }
        }
        Ok(())
    }

    /// Reads `param default 0 : SET : p q := ...`, with one row of values for each tuple.
    fn read_tabbing_block(&mut self) -> Result<()> {
        let default = self.read_default_value()?;
        self.tokens.expect(":")?;
        let set_name = self.tokens.next_is(&[":"]).then(|| self.read_set_name()).transpose()?;
        self.tokens.accept(":")?;
        let mut dimension = set_name.map(|(_, dimension, _)| dimension);
        let mut parameters = Vec::new();
        while parameters.is_empty() || !self.tokens.accept(":=")? {
            let id = self.read_parameter_name()?;
            let own_dimension = self.model.objects[id].domain.dimension();
            let expected_dimension = *dimension.get_or_insert(own_dimension.max(1));
            if own_dimension != expected_dimension {
                let message = format!(
                    "each parameter of this table needs {}",
                    format_count(expected_dimension, "subscript")
                );
                return Err(self.tokens.previous.make_error(message));
            }
            default.map(|default| self.set_default(id, default)).transpose()?;
            parameters.push(id);
            self.tokens.accept(",")?;
        }
        let mut set = Tuples::new(dimension.unwrap_or(1));
        let slice = Slice::from_wildcards(set.dimension());
        while self.advance_to_record()? {
            let subscripts = self.read_record(&slice)?;
            if set_name.is_some() {
                self.store.add_distinct(&mut set, &subscripts, self.tokens.previous)?;
            }
            parameters.iter().try_for_each(|&id| self.read_cell(id, &subscripts))?;
        }
        match set_name {
            Some((id, _, span)) if self.model.objects[id].domain.dimension() > 0 => {
                Err(span.make_error("a table cannot fill a set that has subscripts"))
            }
            Some((id, _, span)) => self.store.store_set(self.model, id, &[], set, span),
            None => Ok(()),
        }
    }

    /// Reads the name of a set, and returns its ID, the dimension of its members and its span.
    fn read_set_name(&mut self) -> Result<(ObjectId, usize, Span)> {
        let name = self.tokens.expect_name()?;
        let id = self.model.find_object(name.text, name.span)?;
        match &self.model.objects[id].kind {
            ObjectKind::Set(attributes) => Ok((id, attributes.dimension, name.span)),
            _ => Err(name.span.make_error(format!("`{}` is not a set", name.text))),
        }
    }

    fn read_parameter_name(&mut self) -> Result<ObjectId> {
        let name = self.tokens.expect_name()?;
        let id = self.model.find_object(name.text, name.span)?;
        if !matches!(self.model.objects[id].kind, ObjectKind::Parameter(_)) {
            return Err(name.span.make_error(format!("`{}` is not a parameter", name.text)));
        }
        self.store.open_parameter(self.model, id, name.span)?;
        Ok(id)
    }

    fn read_default_value(&mut self) -> Result<Option<(Atom, Span)>> {
        let is_given = self.tokens.accept("default")?;
        is_given.then(|| Ok((self.read_subscript()?, self.tokens.previous))).transpose()
    }

    fn set_default(&mut self, id: ObjectId, (value, span): (Atom, Span)) -> Result<()> {
        let object = &self.model.objects[id];
        if let ObjectKind::Parameter(ParameterAttributes { definition: Some(_), .. }) = object.kind
        {
            return Err(
                span.make_error(format!("`{}` already has a default in the model", object.name))
            );
        }
        self.store.members[id].default = Some(self.store.coerce_value(object, value, span)?);
        Ok(())
    }

    /// Moves to the next record, or past the `;` that closes the block.
    fn advance_to_record(&mut self) -> Result<bool> {
        while self.tokens.accept(",")? || self.tokens.accept(":=")? {}
        if self.tokens.current.kind == TokenKind::End {
            return Err(self.tokens.make_expected_error("`;`"));
        }
        Ok(!self.tokens.accept(";")?)
    }

    /// Reads the `:` or `(tr) :` that opens a matrix, if it is there.
    fn accept_matrix_start(&mut self, is_transposed: &mut bool) -> Result<bool> {
        if self.tokens.is_at("(") && self.tokens.next_is(&["tr"]) {
            let mut lookahead = self.tokens;
            if lookahead.accept("(")? && lookahead.accept("tr")? && lookahead.accept(")")? {
                lookahead.accept(":")?;
                (self.tokens, *is_transposed) = (lookahead, true);
                return Ok(true);
            }
        }
        self.tokens.accept(":")
    }

    /// Reads the column labels and the rows of a matrix. `cell` reads the entry of each tuple.
    fn read_matrix(
        &mut self,
        slice: &Slice,
        is_transposed: bool,
        mut cell: impl FnMut(&mut Self, &[Atom]) -> Result<()>,
    ) -> Result<()> {
        if slice.count_wildcards() != 2 {
            let message = format!(
                "a matrix fills in 2 components, but this needs {}",
                slice.count_wildcards()
            );
            return Err(self.tokens.previous.make_error(message));
        }
        let mut columns = Vec::new();
        while !self.tokens.accept(":=")? {
            columns.push(self.read_subscript()?);
        }
        while !matches!(self.tokens.current.kind, TokenKind::Punctuator | TokenKind::End) {
            let row = self.read_subscript()?;
            for &column in &columns {
                let labels = if is_transposed { [column, row] } else { [row, column] };
                cell(self, &slice.fill_wildcards(&labels))?;
            }
        }
        Ok(())
    }

    fn read_slice(&mut self, dimension: usize, closing: &str) -> Result<Slice> {
        let mut slice = Slice(ArrayVec::new());
        let hint = || format!("this needs {}", format_count(dimension, "component"));
        for position in 0..dimension {
            if position > 0 {
                self.tokens.expect(",").map_err(|error| error.with_hint(hint()))?;
            }
            slice.0.push(if self.tokens.accept("*")? {
                None
            } else {
                Some(self.read_subscript()?)
            });
        }
        self.tokens.expect(closing).map_err(|error| error.with_hint(hint()))?;
        Ok(slice)
    }

    /// Reads one atom for each wildcard of `slice`.
    fn read_record(&mut self, slice: &Slice) -> Result<Tuple> {
        slice
            .0
            .iter()
            .map(|component| component.map_or_else(|| self.read_subscript(), Ok))
            .collect()
    }

    /// Reads a value in a table, where `.` selects the member's default.
    fn read_cell(&mut self, id: ObjectId, subscripts: &[Atom]) -> Result<()> {
        self.tokens.accept(",")?;
        if self.tokens.accept(".")? { Ok(()) } else { self.read_value(id, subscripts) }
    }

    fn read_value(&mut self, id: ObjectId, subscripts: &[Atom]) -> Result<()> {
        let object = &self.model.objects[id];
        let follows_comma =
            self.tokens.text()[..self.tokens.current.span.start as usize].ends_with(',');
        let supplied = self.read_atom(Position::Value).and_then(|value| {
            self.store.store_value(self.model, id, subscripts, value, self.tokens.previous)
        });
        supplied.map_err(|error| {
            let name = self.store.symbols.format_member(&object.name, subscripts);
            let error = error.with_context(|| format!("reading the value of {name}"));
            if follows_comma {
                error.with_hint("a comma separates values; it is not a decimal point")
            } else {
                error
            }
        })
    }

    /// Ends a parameter block, and rejects it if its commas seem to be parts of numbers.
    fn check_commas(&mut self) -> Result<()> {
        let Some(span) = std::mem::take(&mut self.commas).ambiguous_span else { return Ok(()) };
        let word = &self.tokens.text()[span.bytes()];
        let message = format!("`{word}` looks like one number, but the comma separates two");
        if !self.store.is_glpk_compatible {
            let hint = "write a number with a decimal point and no separators, or put a space after the comma";
            return Err(span.make_error(message).with_hint(hint));
        }
        let warning = self.store.sources[span.file as usize].make_warning(span.bytes(), message);
        self.store.warnings.push(warning);
        Ok(())
    }

    /// Reads a subscript or a component of a set's member.
    fn read_subscript(&mut self) -> Result<Atom> {
        self.read_atom(Position::Subscript)
    }

    /// Reads a number or a string, after an optional comma.
    fn read_atom(&mut self, position: Position) -> Result<Atom> {
        self.tokens.accept(",")?;
        let token = self.tokens.current;
        let atom = match token.kind {
            TokenKind::Number(number) => Atom::from_number(number),
            TokenKind::Name => self.store.symbols.intern(token.text),
            TokenKind::Quoted => self.store.symbols.intern(&token.unquoted()),
            TokenKind::Punctuator | TokenKind::End => {
                return Err(self.tokens.make_expected_error("a number or a string"));
            }
        };
        self.commas.add_atom(self.tokens.text(), token.span, position);
        self.tokens.advance()?;
        Ok(atom)
    }
}
