//! Files that every solver reads as the same model, and that Orbitope reads back exactly.
//!
//! Before writing, [`simplify_model`] reformulates what readers disagree on or cannot represent:
//! invalid names, an objective constant, ranged rows. It records each change as an annotation, a
//! comment at the top of the file, and [`restore_model`] reverts the changes after reading. A
//! change is reverted only if the model stays equivalent, so Orbitope and other solvers also agree
//! on an edited file.

mod annotations;
mod names;
mod restore;
mod simplify;

use orbitope_model::{Bounds, Feature};

pub(crate) use self::names::{MAX_NAME_LENGTH, NameRules, Namespace};
pub(crate) use self::restore::restore_model;
pub(crate) use self::simplify::{check_numbers, simplify_model};

/// The constructs of a format that all its readers interpret identically.
pub(crate) struct FormatCapabilities {
    pub format_name: &'static str,
    /// The features that the writer supports. [`simplify_model`] rejects any other.
    pub supported_features: &'static [Feature],
    pub comment: char,
    pub name_rules: NameRules,
    pub supports_problem_name: bool,
    /// Whether one row can represent the given distinct, finite bounds.
    pub supports_range: fn(Bounds) -> bool,
    pub requires_row_and_variable: bool,
}
