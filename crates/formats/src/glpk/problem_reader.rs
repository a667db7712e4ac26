//! Reads GLPK's problem format.

use orbitope_base::{CsrStorage, Idx};
use orbitope_files::{Diagnostic, Source};
use orbitope_model::{Bounds, Col, Problem, Sense, Term, Variable};

use super::records::{Record, read_records};
use crate::number::normalize_bound;
use crate::reporter::{Reporter, Result};
use crate::{Dialect, Extensions, ParsedModel};

/// The maximum excess of rows and columns over the file's size in bytes. Rows and columns need no
/// records, so without a limit a short file could allocate any amount of memory.
const MAX_IMPLICIT_ROWS_AND_COLUMNS: usize = 100_000;

/// Reads a problem in GLPK's own format.
pub fn read_problem(source: &Source) -> std::result::Result<ParsedModel, Diagnostic> {
    let reporter = Reporter::new(source, Dialect::Glpk);
    let (mut header, rest) = read_records(&reporter, "p")?;
    let is_mip = header.read_choice(&[("lp", false), ("mip", true)])?;
    let sense = header.read_choice(&[("min", Sense::Minimize), ("max", Sense::Maximize)])?;
    let (rows, cols, nonzero_count) =
        (header.read_count()?, header.read_count()?, header.read_count()?);
    header.expect_end()?;
    if rows.saturating_add(cols)
        > source.text().len().min(u32::MAX as usize / 2) + MAX_IMPLICIT_ROWS_AND_COLUMNS
    {
        return Err(
            header.make_error("the file is too short for the row and column counts in its header")
        );
    }
    let mut builder = ProblemBuilder {
        is_mip,
        rows: vec![Default::default(); rows],
        cols: vec![Default::default(); cols],
        ..Default::default()
    };
    for record in rest {
        builder.read_record(&mut record?, &reporter)?;
    }
    if builder.cells.len() != nonzero_count {
        let found = builder.cells.len();
        return Err(header.make_error(format!(
            "the header declares {nonzero_count} coefficients, but the file has {found}"
        )));
    }
    let mut problem = builder.into_problem(&reporter)?;
    problem.sense = sense;
    Ok(ParsedModel {
        problem,
        extensions: Extensions::default(),
        warnings: Vec::new(),
        binaries: None,
    })
}

/// The data of the records that have been read, which may be in any order.
#[derive(Default)]
struct ProblemBuilder<'a> {
    is_mip: bool,
    name: Option<&'a str>,
    objective_name: Option<&'a str>,
    constant: Option<f64>,
    rows: Vec<RowData<'a>>,
    cols: Vec<ColumnData<'a>>,
    /// The row index, the term and the source line of each coefficient.
    cells: Vec<(usize, (Term, &'a str))>,
}

#[derive(Clone, Default)]
struct RowData<'a> {
    name: Option<&'a str>,
    bounds: Option<Bounds>,
}

#[derive(Clone, Default)]
struct ColumnData<'a> {
    name: Option<&'a str>,
    domain: Option<Variable>,
    cost: Option<f64>,
}

impl<'a> ProblemBuilder<'a> {
    fn read_record(&mut self, record: &mut Record<'a>, reporter: &Reporter) -> Result<()> {
        let (rows, cols) = (self.rows.len(), self.cols.len());
        match record.letter {
            "i" => {
                let (row, bounds) = (record.read_index(rows)?, read_bounds(record, reporter)?);
                record.store_value(&mut self.rows[row].bounds, bounds)
            }
            "j" => {
                let col = record.read_index(cols)?;
                let kinds = [("c", 'c'), ("i", 'i'), ("b", 'b')];
                let domain = match if self.is_mip { record.read_choice(&kinds)? } else { 'c' } {
                    'c' => Variable::continuous(read_bounds(record, reporter)?, 0.0),
                    'i' => Variable::integer(read_bounds(record, reporter)?, 0.0),
                    _ => Variable::binary(0.0),
                };
                record.store_value(&mut self.cols[col].domain, domain)
            }
            "a" => self.read_coefficient(record),
            "n" => {
                let slot =
                    match record.read_choice(&[("p", 'p'), ("z", 'z'), ("i", 'i'), ("j", 'j')])? {
                        'p' => &mut self.name,
                        'z' => &mut self.objective_name,
                        'i' => &mut self.rows[record.read_index(rows)?].name,
                        _ => &mut self.cols[record.read_index(cols)?].name,
                    };
                let name = record.read_name()?;
                record.store_value(slot, name)
            }
            _ => Err(record.make_error("expected a line that starts with i, j, a, n, c or e")),
        }
    }

    fn read_coefficient(&mut self, record: &mut Record<'a>) -> Result<()> {
        let row = record.read_optional_index(self.rows.len())?;
        let (col, coefficient) =
            (record.read_optional_index(self.cols.len())?, record.read_number()?);
        match (row, col) {
            (None, None) => record.store_value(&mut self.constant, coefficient),
            (None, Some(col)) => record.store_value(&mut self.cols[col].cost, coefficient),
            (Some(_), None) => Err(record.make_error("only the objective has a constant")),
            (Some(row), Some(col)) => {
                self.cells.push((row, (Term { col: Col::new(col), coefficient }, record.line)));
                record.expect_end()
            }
        }
    }

    fn into_problem(self, reporter: &Reporter) -> Result<Problem> {
        let mut problem = Problem::default();
        problem.name = self.name.unwrap_or_default().to_owned();
        problem.objective_name = self.objective_name.unwrap_or_default().to_owned();
        problem.objective_constant = self.constant.unwrap_or_default();
        let default_variable = match self.is_mip {
            true => Variable::binary(0.0),
            false => Variable::continuous(Bounds::at_least(0.0), 0.0),
        };
        for ColumnData { name, domain, cost } in &self.cols {
            let variable =
                Variable { cost: cost.unwrap_or_default(), ..domain.unwrap_or(default_variable) };
            problem.add_variable(name.unwrap_or_default(), variable);
        }
        let cells = CsrStorage::from_pairs(self.rows.len(), self.cells.iter().copied());
        let mut latest_row = vec![usize::MAX; self.cols.len()];
        for (row, (row_data, cells)) in self.rows.iter().zip(cells.iter()).enumerate() {
            for (term, line) in cells {
                if std::mem::replace(&mut latest_row[term.col.index()], row) == row {
                    return Err(
                        reporter.make_error(line, "an earlier line already defines this value")
                    );
                }
            }
            let bounds = row_data.bounds.unwrap_or(Bounds::exactly(0.0));
            problem.add_row(
                row_data.name.unwrap_or_default(),
                bounds,
                cells.iter().map(|cell| cell.0),
            );
        }
        Ok(problem)
    }
}

fn read_bounds(record: &mut Record, reporter: &Reporter) -> Result<Bounds> {
    let bound_type =
        record.read_choice(&[("f", 'f'), ("l", 'l'), ("u", 'u'), ("d", 'd'), ("s", 's')])?;
    let mut read_bound = || record.read_number().map(normalize_bound);
    let bounds = match bound_type {
        'f' => Bounds::FREE,
        'l' => Bounds::at_least(read_bound()?),
        'u' => Bounds::at_most(read_bound()?),
        'd' => Bounds::new(read_bound()?, read_bound()?),
        _ => Bounds::exactly(read_bound()?),
    };
    reporter.check_bounds(record.line, bounds)
}
