//! The problem as GLPK's files represent it: the objective of a MathProg model is also a row.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use orbitope::{Diagnostic, Problem};
use orbitope_files::Source;
use orbitope_formats::glpk::{self, Entry, Solution, SolutionKind};

pub struct GlpkView<'a> {
    pub problem: &'a Problem,
    objective_row: Option<usize>,
    hides_names: bool,
    /// A copy is made only if a file needs it.
    glpk_problem: OnceCell<Cow<'a, Problem>>,
}

impl<'a> GlpkView<'a> {
    pub fn new(problem: &'a Problem, objective_row: Option<usize>, hides_names: bool) -> Self {
        Self { problem, objective_row, hides_names, glpk_problem: OnceCell::new() }
    }

    /// The problem for GLPK's own files.
    pub fn get_glpk_problem(&self) -> &Problem {
        self.glpk_problem.get_or_init(|| self.convert_problem(self.objective_row))
    }

    /// The problem for LP and MPS files, which state the objective once.
    pub fn get_portable_problem(&self) -> Cow<'a, Problem> {
        self.convert_problem(None)
    }

    fn convert_problem(&self, objective_row: Option<usize>) -> Cow<'a, Problem> {
        if objective_row.is_none() && !self.hides_names {
            return Cow::Borrowed(self.problem);
        }
        Cow::Owned(glpk::copy_with_glpk_rows(self.problem, objective_row, |_, _, name| {
            (if self.hides_names { "" } else { name }).into()
        }))
    }

    /// Converts a solution of `problem` into one of `get_glpk_problem`.
    pub fn with_objective_row(&self, mut solution: Solution) -> Solution {
        if let Some(position) = self.objective_row {
            let entry = Entry { value: solution.compute_cost(self.problem), ..Entry::default() };
            solution.rows.insert(position, entry);
        }
        solution
    }

    /// Reads a solution of `get_glpk_problem` from `path`, and converts it into one of `problem`.
    pub fn read_solution(&self, path: &Path, kind: SolutionKind) -> Result<Solution, Diagnostic> {
        let mut solution =
            glpk::read_solution(&Source::read(path)?, self.get_glpk_problem(), kind)?;
        if let Some(position) = self.objective_row {
            solution.rows.remove(position);
        }
        Ok(solution)
    }

    /// Formats the size statistics that `--check` prints.
    pub fn format_characteristics(&self) -> String {
        let (problem, objective_row_count) =
            (self.problem, usize::from(self.objective_row.is_some()));
        let costs = problem.variables().iter().filter(|variable| variable.cost != 0.0).count();
        let counts = [
            ("rows", problem.row_bounds().len() + objective_row_count),
            ("columns", problem.variables().len()),
            ("non-zeros (matrix)", problem.nonzero_count() + objective_row_count * costs),
            ("non-zeros (objrow)", costs),
        ];
        let lines = counts.map(|(label, count)| format!("Number of {label:18} = {count:8}"));
        format!("--- Problem Characteristics ---\n{}", lines.join("\n"))
    }
}
