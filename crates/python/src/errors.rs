//! Errors, as the `GurobiError` that programs catch.

use orbitope::{ModelError, SolveError};
use pyo3::{PyErr, import_exception};

import_exception!(orbitope._errors, GurobiError);
import_exception!(orbitope._errors, AttributeFailure);

/// The values of `GurobiError.errno`.
#[derive(Clone, Copy)]
pub enum Code {
    InvalidArgument = 10003,
    UnknownAttribute = 10004,
    DataNotAvailable = 10005,
    FileRead = 10012,
    FileWrite = 10013,
    NotInfeasible = 10015,
    InProgress = 10017,
    Network = 10022,
    NotSupported = 10024,
    NotInModel = 20001,
    Internal = 20003,
}

impl Code {
    pub fn error(self, message: impl ToString) -> PyErr {
        let arguments = (self as i32, message.to_string());
        match self {
            Self::UnknownAttribute | Self::DataNotAvailable => AttributeFailure::new_err(arguments),
            _ => GurobiError::new_err(arguments),
        }
    }
}

pub fn from_model(error: ModelError) -> PyErr {
    let code = match error {
        ModelError::Invalid(_) => Code::InvalidArgument,
        ModelError::Nonlinear(_) | ModelError::Solve(SolveError::NotResumable(_)) => {
            Code::NotSupported
        }
        ModelError::Solve(SolveError::Checkpoint { .. }) => Code::FileRead,
        ModelError::Solve(SolveError::CheckpointNotSaved { .. }) => Code::FileWrite,
        ModelError::Solve(SolveError::Cluster(_)) => Code::Network,
        ModelError::Feasible | ModelError::InfeasibilityNotProven => Code::NotInfeasible,
        _ => Code::Internal,
    };
    code.error(error)
}

pub fn make_nonlinear_error(expression: &str) -> PyErr {
    Code::NotSupported.error(format!(
        "{expression} is nonlinear; Orbitope solves linear models, and linearises only products of binary variables"
    ))
}
