//! The COLUMNS section.

use std::collections::hash_map::Entry;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::Col;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::Domain;
use super::reader::Reader;
use super::rows::FileRow;
use crate::reporter::Result;

#[derive(Default)]
pub(super) struct Columns<'a> {
    pub list: IndexVec<Col, Column<'a>>,
    pub cells: Vec<Cell>,
    by_name: FxHashMap<&'a str, Col>,
    pub current: Option<Col>,
    within_integer_markers: bool,
    /// The last column of each row, which detects duplicate cells while each column is contiguous.
    last_column_by_row: Vec<Option<Col>>,
    /// All cells that have been read. It is built only once some column is not contiguous.
    occupied_cells: Option<FxHashSet<(FileRow, Col)>>,
}

pub(super) struct Column<'a> {
    pub name: &'a str,
    pub domain: Domain,
}

pub(super) struct Cell {
    pub row: FileRow,
    pub col: Col,
    pub value: f64,
}

impl<'a> Columns<'a> {
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn current_name(&self) -> Option<&'a str> {
        self.current.map(|col| self.list[col].name)
    }

    /// Adds `cell`. Returns `false` if its row and column already have a value.
    fn insert_cell(&mut self, cell: Cell) -> bool {
        let Cell { row, col, .. } = cell;
        self.cells.push(cell);
        match &mut self.occupied_cells {
            Some(filled) => filled.insert((row, col)),
            None => self.last_column_by_row[row.index()].replace(col) != Some(col),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn find_column(&self, name: &str) -> Result<Col> {
        let unknown =
            || self.reporter.make_error(name, format!("column `{name}` is not in COLUMNS"));
        self.columns.by_name.get(name).copied().ok_or_else(unknown)
    }

    pub fn read_column_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let (name, pairs) = match *fields {
            [_, marker, kind] | [marker, kind] if self.is_marker(marker) => {
                return self.read_marker(kind);
            }
            [name, ref pairs @ ..] if matches!(pairs.len(), 2 | 4) => (name, pairs),
            // A comment may replace the entries of an empty column.
            [name] if name.len() < line.len() => (name, &[][..]),
            _ => {
                return Err(
                    self.make_expected_error(line, "a column, then one or two rows with values")
                );
            }
        };
        let col = match self.columns.current {
            Some(col) if self.columns.list[col].name == name => col,
            _ => self.open_column(name)?,
        };
        for &[row_name, word] in pairs.as_chunks().0 {
            let (row, value) = (self.find_row(row_name)?, self.reporter.parse_finite_number(word)?);
            if !self.columns.insert_cell(Cell { row, col, value }) {
                let message = format!("column `{name}` already has a value in row `{row_name}`");
                return Err(self.reporter.make_error(row_name, message));
            }
        }
        Ok(())
    }

    fn is_marker(&self, word: &str) -> bool {
        word.eq_ignore_ascii_case("'MARKER'")
            || (word.eq_ignore_ascii_case("MARKER") && !self.rows.contains(word))
    }

    fn read_marker(&mut self, kind: &str) -> Result<()> {
        self.columns.within_integer_markers = match &*kind.trim_matches('\'').to_ascii_uppercase() {
            "INTORG" => true,
            "INTEND" => false,
            _ => return Err(self.make_expected_error(kind, "the marker 'INTORG' or 'INTEND'")),
        };
        self.columns.current = None;
        Ok(())
    }

    fn open_column(&mut self, name: &'a str) -> Result<Col> {
        let columns = &mut self.columns;
        let is_integer = columns.within_integer_markers;
        let col = match columns.by_name.entry(name) {
            Entry::Vacant(entry) => {
                self.reporter.check_name(name)?;
                *entry.insert(columns.list.push(Column { name, domain: Domain::new(is_integer) }))
            }
            Entry::Occupied(entry) => {
                let cells = columns.cells.iter().map(|cell| (cell.row, cell.col));
                columns.occupied_cells.get_or_insert_with(|| cells.collect());
                *entry.get()
            }
        };
        if columns.list[col].domain.is_integer != is_integer {
            let message = format!("column `{name}` is both inside and outside integer markers");
            return Err(self.reporter.make_error(name, message));
        }
        columns.last_column_by_row.resize(self.rows.list.len(), None);
        columns.current = Some(col);
        Ok(col)
    }
}
