//! MPS files, free and fixed.

mod assembly;
mod bounds;
mod columns;
mod fields;
mod general;
mod reader;
mod rows;
mod sections;
mod sets_and_indicators;
mod writer;

use orbitope_files::{Diagnostic, Source};

use self::fields::Layout;
use self::reader::Reader;
pub use self::writer::{write_extended_mps, write_fixed_mps, write_mps};
use crate::{Dialect, ParsedModel};

const COMMENT: char = '*';

/// Reads an MPS file as free format or, if that fails, as fixed format.
pub fn read_mps(source: &Source) -> Result<ParsedModel, Diagnostic> {
    read_mps_as(source, Dialect::Common)
}

/// Like [`read_mps`], with the conventions of `dialect`.
pub fn read_mps_as(source: &Source, dialect: Dialect) -> Result<ParsedModel, Diagnostic> {
    let reader = Reader::new(source, dialect).read_sections(Layout::Free).or_else(|free| {
        // Report the error of the layout that parsed more lines.
        let select_later_error =
            |fixed: Diagnostic| if fixed.line() > free.line() { fixed } else { free };
        Reader::new(source, dialect).read_sections(Layout::Fixed).map_err(select_later_error)
    });
    reader?.build_model()
}
