//! The GENCONS section. A constraint is a header record, `MAX name`, then its result variable and
//! operands, one to a record. PWL has its operand and result on one record, then `x y` breakpoints.

use orbitope_model::Col;

use super::reader::Reader;
use crate::extensions::describe_unsupported_function;
use crate::reporter::Result;
use crate::{Function, GeneralConstraint, number};

/// Gurobi's other functions, recognised only to be rejected by name.
const UNSUPPORTED_FUNCTIONS: [&str; 12] =
    ["NORM", "NL", "POLY", "POW", "EXP", "EXPA", "LOG", "LOGA", "LOGISTIC", "SIN", "COS", "TAN"];

/// A general constraint whose records are being read.
pub(super) struct OpenConstraint<'a> {
    keyword: &'a str,
    /// The indentation of the header record, in bytes.
    indent: usize,
    name: String,
    result: Option<Col>,
    function: Function,
    operands: Vec<Col>,
}

impl<'a> Reader<'a> {
    /// `line` includes its indentation.
    pub fn read_general_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let (indent, first) = (line.len() - line.trim_ascii_start().len(), fields[0]);
        let function = Function::from_keyword(first);
        let is_keyword = function.is_some()
            || UNSUPPORTED_FUNCTIONS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first));
        match self.open_constraint.as_ref().filter(|_| self.columns.contains(first)) {
            Some(open) if indent > open.indent => return self.read_operand_record(line, fields),
            Some(_) if is_keyword && fields.len() == 1 => {
                let message = format!("`{first}` could be a function or a column");
                let note = "indent a column more than its function, and name each constraint";
                return Err(self.reporter.make_error(first, message).with_note(note));
            }
            _ if !is_keyword => return self.read_operand_record(line, fields),
            _ => self.close_constraint()?,
        }
        let unsupported = || self.reporter.make_error(first, describe_unsupported_function(first));
        let function = function.ok_or_else(unsupported)?;
        let name = match fields[1..] {
            [] => format!("GC{}", self.extensions.general_constraints.len()),
            [name] => self.reporter.check_name(name).map(|()| name.to_owned())?,
            _ => return Err(self.make_expected_error(line, "a function and the constraint's name")),
        };
        let (keyword, operands) = (first, Vec::new());
        self.open_constraint =
            Some(OpenConstraint { keyword, indent, name, result: None, function, operands });
        Ok(())
    }

    fn read_operand_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let Some(mut open) = self.open_constraint.take() else {
            return Err(self
                .reporter
                .make_error(fields[0], describe_unsupported_function(fields[0])));
        };
        match (&mut open.function, open.result, fields) {
            (Function::Piecewise(_), None, &[operand, result]) => {
                open.operands.push(self.find_column(operand)?);
                open.result = Some(self.find_column(result)?);
            }
            (Function::Piecewise(points), Some(_), &[x, y]) => {
                points.push((
                    self.reporter.parse_finite_number(x)?,
                    self.reporter.parse_finite_number(y)?,
                ));
            }
            (Function::Piecewise(_), None, &[name]) => match open.operands[..] {
                [] => open.operands.push(self.find_column(name)?),
                _ => open.result = Some(self.find_column(name)?),
            },
            (Function::Piecewise(_), ..) => {
                return Err(self.make_expected_error(line, "the x and y columns or values of PWL"));
            }
            (_, None, &[name]) => open.result = Some(self.find_column(name)?),
            (function, Some(_), &[word]) => match number::parse_number(word) {
                Some(value) if !self.columns.contains(word) => {
                    function
                        .add_constant(value)
                        .map_err(|cause| self.reporter.make_error(word, cause))?;
                }
                _ => open.operands.push(self.find_column(word)?),
            },
            _ => {
                return Err(self.make_expected_error(line, "one column or constant, or a function"));
            }
        }
        self.open_constraint = Some(open);
        Ok(())
    }

    /// Validates and stores the constraint that is being read, if any.
    pub fn close_constraint(&mut self) -> Result<()> {
        let Some(OpenConstraint { keyword, name, result, function, operands, .. }) =
            self.open_constraint.take()
        else {
            return Ok(());
        };
        let result =
            result.ok_or_else(|| self.make_expected_error(keyword, "a result column next"))?;
        let constraint = GeneralConstraint { name, result, function, operands };
        constraint.validate().map_err(|cause| self.reporter.make_error(keyword, cause))?;
        self.extensions.general_constraints.push(constraint);
        Ok(())
    }
}
