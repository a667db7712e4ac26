//! Writing models and solutions. A file is replaced atomically.

use std::path::Path;

use orbitope_files::{AtomicFile, Diagnostic, Unescaper};
use orbitope_formats::{Extensions, glpk, write_extended_lp, write_extended_mps, write_solution};
use orbitope_model::Problem;

use crate::{Format, Model, Solution};

/// Writes a problem as an LP, MPS or GLPK file, according to the suffix of `path`.
pub fn save_problem(problem: &Problem, path: &Path) -> Result<(), Diagnostic> {
    save_extended(problem, &Extensions::default(), path)
}

/// Like [`save_problem`], with the model's general constraints and all its objectives.
pub fn save_model(model: &Model, path: &Path) -> Result<(), Diagnostic> {
    let (problem, extensions) =
        model.to_extended().map_err(|error| make_write_error(path, error))?;
    save_extended(&problem, &extensions, path)
}

fn save_extended(
    problem: &Problem,
    extensions: &Extensions,
    path: &Path,
) -> Result<(), Diagnostic> {
    match Format::from_path(path) {
        Some(Format::Lp) => {
            AtomicFile::write_with(path, |out| write_extended_lp(problem, extensions, out))
        }
        Some(Format::Mps) => {
            AtomicFile::write_with(path, |out| write_extended_mps(problem, extensions, out))
        }
        Some(Format::Glpk) if !extensions.objectives.is_empty() => {
            Err(make_write_error(path, "GLPK's format cannot hold multiple objectives"))
        }
        Some(Format::Glpk) if !extensions.is_empty() => {
            Err(make_write_error(path, "GLPK's format cannot hold general constraints"))
        }
        Some(Format::Glpk) => AtomicFile::write_with(path, |out| glpk::write_problem(problem, out)),
        _ => Err(make_write_error(path, "the name must end in .lp or .mps")),
    }
}

/// Writes a solution file, which [`load_solution`](crate::load_solution) reads back.
pub fn save_solution(
    problem: &Problem,
    solution: &Solution,
    path: &Path,
) -> Result<(), Diagnostic> {
    AtomicFile::write_with(path, |out| {
        write_solution(problem, &solution.values, solution.objective, &mut Unescaper(out))
    })
}

/// Tests that `path` can be written, and does not modify it. Call it before a long solve.
pub fn check_writable(path: &Path) -> Result<(), Diagnostic> {
    AtomicFile::check_writable(path)
}

pub(crate) fn make_write_error(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::about_file(&path.display().to_string(), format!("cannot write the file: {cause}"))
}
