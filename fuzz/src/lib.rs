//! Helpers that the fuzz targets share.

use std::io::{self, Write};

use orbitope_files::{Diagnostic, Source};
use orbitope_formats::{Extensions, ParsedModel};
use orbitope_model::Problem;

pub fn create_source(bytes: &[u8]) -> Source {
    Source::from_bytes("input", bytes.to_vec())
}

/// Checks that an error has a line number and can be rendered. Returns the `Ok` value.
pub fn check_result<T>(result: Result<T, Diagnostic>) -> Option<T> {
    let check = |error: &Diagnostic| {
        assert!(error.to_string().contains("input:") && error.line().is_some())
    };
    result.inspect_err(check).ok()
}

/// Checks that an accepted model has renderable warnings, and can be written and read back.
pub fn check_model(
    read: Result<ParsedModel, Diagnostic>,
    write: fn(&Problem, &Extensions, &mut dyn Write) -> io::Result<()>,
    read_back: fn(&Source) -> Result<ParsedModel, Diagnostic>,
) {
    let Some(ParsedModel { problem, extensions, warnings, .. }) = check_result(read) else {
        return;
    };
    warnings.iter().for_each(|warning| drop(warning.to_string()));
    let mut written = Vec::new();
    if write(&problem, &extensions, &mut written).is_ok() {
        let reread = read_back(&create_source(&written)).unwrap_or_else(|error| panic!("{error}"));
        let size = |problem: &Problem| {
            (problem.variables().len(), problem.row_bounds().len(), problem.nonzero_count())
        };
        assert_eq!(size(&reread.problem), size(&problem));
        assert_eq!(reread.extensions.objectives.len(), extensions.objectives.len());
        assert_eq!(
            reread.extensions.general_constraints.len(),
            extensions.general_constraints.len()
        );
    }
}
