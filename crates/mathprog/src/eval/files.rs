//! Checks, before the solve, the files of the statements that have not run yet.

use std::path::{Path, PathBuf};

use orbitope_files::{Access, Diagnostic, FileUsage, Source};

use super::Evaluator;
use crate::csv::Records;
use crate::error::Result;
use crate::outputs::{WriteMode, to_path};
use crate::syntax::{Expr, ExprKind, Redirect, Statement, Table, TableIn};

impl Evaluator<'_> {
    /// Protects the tables that `statements` read, and rejects outputs that could not be written.
    ///
    /// Only file names that need no evaluation are known, since early evaluation could change the
    /// result. The others are checked when their statements run.
    pub fn check_files(&mut self, statements: &[Statement]) -> Result<()> {
        // A table that the model first writes and then reads is not an input.
        let mut written = FileUsage::default();
        for statement in statements {
            let (path, mode) = match statement {
                Statement::Printf { redirect: Some(redirect @ Redirect { file, .. }), .. } => {
                    (self.find_known_path(file)?, redirect.write_mode())
                }
                Statement::TableOut { table, .. } => {
                    (self.find_known_table_path(table)?, WriteMode::Table)
                }
                Statement::TableIn(statement) => {
                    match self.find_known_table_path(&statement.table)? {
                        Some(path) if written.check(&path, Access::Read).is_err() => {}
                        Some(path) => self.store.outputs.register_table(&path)?,
                        None => protect_matching_tables(statement, self.store.outputs.usage())?,
                    }
                    continue;
                }
                _ => continue,
            };
            let Some(path) = path else { continue };
            self.store.outputs.check_output(&path, mode)?;
            if mode != WriteMode::Append && written.check(&path, Access::Replace).is_ok() {
                written.register(&path, Access::Replace)?;
            }
        }
        Ok(())
    }

    fn find_known_path(&mut self, file: &Expr) -> Result<Option<PathBuf>> {
        self.has_known_value(file)
            .then(|| self.evaluate_text(file).map(|name| to_path(&name)))
            .transpose()
    }

    fn find_known_table_path(&mut self, table: &Table) -> Result<Option<PathBuf>> {
        if !self.has_known_value(&table.driver) {
            return Ok(None);
        }
        let file = self.get_csv_file(table)?;
        self.find_known_path(file)
    }
}

/// Fails if an output in `usage` may be an input table of `statements` under other parameter
/// values.
pub fn protect_computed_tables(
    statements: &[Statement],
    usage: &FileUsage,
) -> Result<(), Diagnostic> {
    let is_computed = |file: &Expr| !matches!(file.kind, ExprKind::Constant(_));
    statements.iter().try_for_each(|statement| match statement {
        Statement::TableIn(input) if input.table.arguments.iter().any(is_computed) => {
            protect_matching_tables(input, usage)
        }
        _ => Ok(()),
    })
}

/// The file of `statement` is not known, but it has the fields that the statement names.
/// Fails if an output in `usage` would replace any such file.
fn protect_matching_tables(statement: &TableIn, usage: &FileUsage) -> Result<(), Diagnostic> {
    let names = statement.list_field_names();
    let is_match = |path: &&Path| {
        Source::read(path).is_ok_and(|source| Records::new(source.text(), 0, &names).is_ok())
    };
    let Some(path) = usage.list_paths(Access::Replace).find(is_match) else { return Ok(()) };
    let message = "this file has the fields of an input table whose file name is computed, \
                   so it will not be overwritten";
    Err(Diagnostic::about_file(&path.display().to_string(), message)
        .with_note("give the output another name, or delete the file"))
}
