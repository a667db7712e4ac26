//! The reductions. Each file holds one, beside its undo step.
//!
//! A rule applies only if it is numerically safe. One that detects infeasibility or unboundedness
//! leaves it in the program, for the simplex method to find and certify.

pub(crate) mod clique_merging;
pub(crate) mod coefficient_tightening;
pub(crate) mod congruence;
pub(crate) mod dominated_binary;
pub(crate) mod dominated_column;
pub(crate) mod doubleton_equation;
pub(crate) mod dual_fixing;
pub(crate) mod fixed_column;
pub(crate) mod forcing_row;
pub(crate) mod free_column;
pub(crate) mod implied_integer;
pub(crate) mod integer_row;
pub(crate) mod parallel_columns;
pub(crate) mod parallel_rows;
pub(crate) mod probing;
pub(crate) mod redundant_row;
pub(crate) mod singleton_row;
pub(crate) mod slack_column;
