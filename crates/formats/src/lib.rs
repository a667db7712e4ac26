//! LP, MPS, GLPK and solution files. `docs/formats.md` specifies the cases where dialects differ.

mod extensions;
mod features;
pub mod glpk;
mod lp;
mod mps;
mod number;
mod portable;
mod reporter;
mod solution;

use orbitope_files::Diagnostic;
use orbitope_model::{Col, Problem};

pub use extensions::{Extensions, Function, GeneralConstraint, Objective};
pub use lp::{read_lp, read_lp_as, write_extended_lp, write_lp};
pub use mps::{read_mps, read_mps_as, write_extended_mps, write_fixed_mps, write_mps};
pub use solution::{read_solution, read_start, write_solution};

/// The conventions that apply where solvers interpret the same file differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// The conventions of most solvers, as specified in `docs/formats.md`.
    #[default]
    Common,
    /// GLPK's conventions, as specified in `docs/glpsol.md`. Input that GLPK rejects is read as in
    /// `Common`.
    Glpk,
}

/// A model read from a file.
#[derive(Clone, Debug)]
pub struct ParsedModel {
    /// The variables, the rows and the first objective.
    pub problem: Problem,
    /// The multiple objectives and general constraints.
    pub extensions: Extensions,
    /// One warning for each kind of construct that other solvers read differently, or that is a
    /// probable mistake.
    pub warnings: Vec<Diagnostic>,
    /// The variables declared binary, if the format distinguishes them from integers with bounds 0
    /// and 1.
    pub binaries: Option<Vec<Col>>,
}
