//! The formats of model files.

use std::path::Path;

use orbitope_files::get_format_suffix;

/// The language of a model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// GNU MathProg, `.mod`.
    MathProg,
    /// The LP format of CPLEX and Gurobi: `.lp`, or `.ilp` for an infeasible subset.
    Lp,
    /// Free or fixed MPS, `.mps`.
    Mps,
    /// GLPK's own problem format, `.glp`.
    Glpk,
}

impl Format {
    /// The format that a file's suffix denotes, ignoring `.gz` and `.bz2`.
    ///
    /// ```
    /// use orbitope::Format;
    ///
    /// assert_eq!(Format::from_path("afiro.mps.gz".as_ref()), Some(Format::Mps));
    /// assert_eq!(Format::from_path("model.txt".as_ref()), None);
    /// ```
    pub fn from_path(path: &Path) -> Option<Self> {
        match get_format_suffix(path)?.as_str() {
            "mod" => Some(Self::MathProg),
            "lp" | "ilp" => Some(Self::Lp),
            "mps" => Some(Self::Mps),
            "glp" => Some(Self::Glpk),
            _ => None,
        }
    }
}
