//! `orbitope._core`: the objects of the Python API that hold state or sit in inner loops.
//!
//! A [`GurobiModel`](gurobi_model::GurobiModel) is an [`orbitope::Model`] with gurobipy's
//! semantics. A [`State`](state::State) adds gurobipy's queue of pending edits and the last
//! results. Variables, constraints and expressions refer to their state. The Python files in
//! `python/orbitope` only normalise arguments.

mod analysis;
mod attributes;
mod building;
mod callback;
mod comparison;
mod context;
mod distributed;
mod errors;
mod expr;
mod files;
mod general_constraints;
mod gurobi_model;
mod handle_set;
mod handles;
mod linear;
mod operators;
mod queries;
mod signals;
mod solve;
mod state;
mod sweep;
mod terms;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Returns each solver parameter's name, default, minimum and maximum, and whether it is an
/// integer.
#[pyfunction]
fn get_parameter_table() -> Vec<(&'static str, f64, f64, f64, bool)> {
    let all = orbitope::PARAMETERS.iter();
    all.map(|row| (row.name, row.default, *row.range.start(), *row.range.end(), row.is_integer))
        .collect()
}

/// Runs the `orbitope` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    let exit = py.detach(|| orbitope_cli::run_with_connector(arguments, distributed::connect));
    // An `ExitCode` can be compared, but not read.
    (0..=u8::MAX).find(|&status| ExitCode::from(status) == exit).unwrap_or(1)
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python fixes the name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use super::{
        analysis::{Picture, PyOptimum},
        comparison::TempConstr,
        context::Context,
        distributed::{Estimate, run_task},
        expr::{LinExpr, multiply_matrix, quicksum},
        files::read,
        get_parameter_table,
        handles::{PyConstr, PyGenConstr, PyVar},
        linear::iterate_in_order,
        run_command,
        state::State,
        sweep::Sweep,
    };
}
