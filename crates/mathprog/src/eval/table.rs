//! The `table` statement, whose only driver is CSV.

use orbitope_files::Source;

use super::Evaluator;
use crate::atom::{Atom, parse_number};
use crate::csv::{self, NumberReader, Records};
use crate::error::{Result, Span};
use crate::limits;
use crate::outputs::{WriteMode, to_path};
use crate::syntax::{Domain, Expr, Field, Table, TableIn};
use crate::tuples::{Tuple, Tuples};

impl Evaluator<'_> {
    /// Checks the driver of `table`, and returns the expression of its file name.
    pub(super) fn get_csv_file<'t>(&mut self, table: &'t Table) -> Result<&'t Expr> {
        match (self.evaluate_text(&table.driver)?.as_str(), &table.arguments[..]) {
            ("CSV", [file, ..]) => Ok(file),
            ("CSV", []) => Err(table.driver.span.make_error("the CSV driver needs a file name")),
            (driver, _) => {
                let error = table
                    .driver
                    .span
                    .make_error(format!("the table driver `{driver}` is not supported"));
                Err(error.with_hint("the only driver is \"CSV\""))
            }
        }
    }

    pub(super) fn read_table(&mut self, statement: &TableIn) -> Result<()> {
        let file = self.get_csv_file(&statement.table)?;
        let name = self.evaluate_text(file)?;
        let path = &to_path(&name);
        self.store.outputs.register_table(path)?;
        self.store.outputs.commit(path)?;
        let source = Source::read(path).map_err(|error| {
            file.span.make_error(format!("cannot read the table `{name}`: {}", error.message()))
        })?;
        limits::check_file_length(&source)?;
        let read = self.read_records(statement, &source, file.span);
        // Later messages may point into the table.
        self.store.sources.push(source);
        read
    }

    fn read_records(&mut self, statement: &TableIn, source: &Source, span: Span) -> Result<()> {
        let TableIn { set, keys, parameters, .. } = statement;
        let (model, names) = (self.model, statement.list_field_names());
        let mut records = Records::new(source.text(), self.store.sources.len(), &names)?;
        let columns =
            names.iter().map(|name| records.find_column(name)).collect::<Result<Vec<_>>>()?;
        let (key_columns, value_columns) = columns.split_at(keys.len());
        let mut numeric_columns = Vec::new();
        for ((id, field), column) in parameters.iter().zip(value_columns) {
            self.check_data(*id)?;
            self.store.open_parameter(model, *id, field.span)?;
            numeric_columns.extend(column.filter(|_| !model.objects[*id].is_symbolic()));
        }
        let numbers = NumberReader::new(records.restart(), numeric_columns);
        let mut members = Tuples::new(keys.len());
        // The search for a row of totals runs once, and only if some record has such a label.
        let (mut total_row, mut last_labelled_total) = (None, None);
        while records.advance()? {
            self.poll_stop()?;
            last_labelled_total = csv::has_total_label(&records).then(|| records.span());
            if last_labelled_total.is_some() && total_row.is_none() {
                total_row = Some(self.check_total_row(&records)?);
            }
            let key = key_columns.iter().map(|&column| {
                Ok(self.read_field(&records, column, |field| numbers.read_key(field))?.0)
            });
            let key = key.collect::<Result<Tuple>>()?;
            if set.is_some() {
                self.store.add_distinct(&mut members, &key, records.span())?;
            }
            for (&(id, _), &column) in parameters.iter().zip(value_columns) {
                let (value, span) = self.read_field(&records, column, |field| {
                    if model.objects[id].is_symbolic() {
                        Ok(parse_number(field.text).filter(|_| !field.is_quoted))
                    } else {
                        numbers.read_value(field)
                    }
                })?;
                self.store.store_value(model, id, &key, value, span)?;
            }
        }
        if let Some(span) = total_row.flatten().or(last_labelled_total) {
            let message = "this record is labelled as a total, but is read as data";
            self.store.warnings.push(source.make_warning(span.bytes(), message));
        }
        set.map_or(Ok(()), |id| self.store.store_set(model, id, &[], members, span))
    }

    /// Fails if the table has a row of totals, or returns that row if it is to be read as data.
    fn check_total_row(&self, records: &Records) -> Result<Option<Span>> {
        match csv::find_total_row(records) {
            Some(span) if !self.store.is_glpk_compatible => Err(span
                .make_error("this record is labelled as a total and sums the others")
                .with_hint("delete the record or, if it is data, change its label")),
            span => Ok(span),
        }
    }

    /// Reads a field as a number if `read_number` returns one, and otherwise as a string.
    fn read_field(
        &mut self,
        records: &Records,
        column: Option<usize>,
        read_number: impl FnOnce(&csv::Field) -> Result<Option<f64>>,
    ) -> Result<(Atom, Span)> {
        let Some(column) = column else {
            return Ok((Atom::from_number(records.record_number() as f64), records.span()));
        };
        let field = records.get_field(column)?;
        let number = read_number(&field)?;
        Ok((
            number.map_or_else(|| self.store.symbols.intern(field.text), Atom::from_number),
            field.span,
        ))
    }

    pub(super) fn write_table(
        &mut self,
        domain: &Domain,
        table: &Table,
        fields: &[(Expr, Field)],
    ) -> Result<()> {
        let file = self.get_csv_file(table)?;
        let name = self.evaluate_text(file)?;
        let header: Vec<&str> = fields.iter().map(|(_, field)| field.name.as_str()).collect();
        let mut text = header.join(",") + "\n";
        self.for_each(domain, |this| {
            for (position, (value, _)) in fields.iter().enumerate() {
                let value = this.evaluate_atom(value)?;
                csv::write_field(&mut text, value, &this.store.symbols);
                text.push(if position + 1 < fields.len() { ',' } else { '\n' });
            }
            Ok(())
        })?;
        self.write_file(&name, WriteMode::Table, &text)
    }
}
