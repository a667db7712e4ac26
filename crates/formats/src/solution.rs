//! Solution files in Gurobi's style: `#` comments, then a name and a value on each line.

use std::borrow::Cow;
use std::io::{self, Write};

use orbitope_files::{Diagnostic, Source};
use orbitope_model::Problem;
use rustc_hash::FxHashMap;

use crate::Dialect;
use crate::number::Number;
use crate::portable::{NameRules, Namespace};
use crate::reporter::{Reporter, split_lines};

/// MIPLIB's solution files give the objective value under this name.
const OBJECTIVE: &str = "=obj=";

/// The value is the last token of a line, so names may contain interior spaces.
const NAME_RULES: NameRules = NameRules {
    map_character: |c| if c.is_control() || (c.is_whitespace() && c != ' ') { '_' } else { c },
    needs_prefix: |name| name.starts_with(['#', ' ']) || name == OBJECTIVE,
    max_length: usize::MAX,
};

/// Returns the variable names for the file. They differ from those of `problem` only where a name
/// is empty, duplicated or invalid.
fn list_file_names(problem: &Problem) -> impl Iterator<Item = Cow<'_, str>> {
    let originals =
        || problem.variables().indices().map(|col| problem.variable_name(col).trim_end());
    let mut names = Namespace::new(&NAME_RULES, originals());
    originals().map(move |name| names.assign_name(name, "x"))
}

/// Writes the objective value and `values`, one for each variable of `problem`.
pub fn write_solution(
    problem: &Problem,
    values: &[f64],
    objective: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    if values.len() != problem.variables().len() || !values.iter().all(|value| value.is_finite()) {
        let message = "a solution needs one finite value for each variable";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    writeln!(out, "# Objective value = {}", Number(objective))?;
    list_file_names(problem)
        .zip(values)
        .try_for_each(|(name, &value)| writeln!(out, "{name} {}", Number(value)))
}

/// Reads one value for each variable of `problem`. Variables that the file omits are zero.
pub fn read_solution(source: &Source, problem: &Problem) -> Result<Vec<f64>, Diagnostic> {
    let values = read_values(source, problem, false)?;
    Ok(values.into_iter().map(Option::unwrap_or_default).collect())
}

/// Reads a start file. Omitted variables have no value, and the last of duplicate values applies.
pub fn read_start(source: &Source, problem: &Problem) -> Result<Vec<Option<f64>>, Diagnostic> {
    read_values(source, problem, true)
}

fn read_values(
    source: &Source,
    problem: &Problem,
    allows_duplicates: bool,
) -> Result<Vec<Option<f64>>, Diagnostic> {
    let reporter = Reporter::new(source, Dialect::Common);
    if source.text().trim().is_empty() {
        return Err(reporter.make_error_at_end("the solution file is empty"));
    }
    let index_by_name: FxHashMap<_, usize> = list_file_names(problem).zip(0..).collect();
    let mut values = vec![None; problem.variables().len()];
    for line in split_lines(source.text()).map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let Some((name, word)) = line.rsplit_once(char::is_whitespace) else {
            return Err(reporter.make_error(line, "expected a variable's name and its value"));
        };
        let (name, value) = (name.trim_end(), reporter.parse_finite_number(word)?);
        match index_by_name.get(name) {
            Some(&index) if allows_duplicates || values[index].is_none() => {
                values[index] = Some(value)
            }
            Some(_) => {
                return Err(reporter.make_error(name, format!("`{name}` already has a value")));
            }
            None if name == OBJECTIVE => {}
            None => {
                return Err(
                    reporter.make_error(name, format!("the model has no variable `{name}`"))
                );
            }
        }
    }
    Ok(values)
}
