//! The errors that end a command with exit status 1.

use std::io;

use orbitope::{Diagnostic, LoadError, SolveError};

/// An error of a command. Its `Display` output is the complete message.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The exit status is 1 even after a signal, because statuses 130 and 143 imply a saved
    /// checkpoint.
    #[error(transparent)]
    CheckpointNotSaved(Diagnostic),
    #[error("error: cannot write the results: {0}")]
    Output(#[from] io::Error),
}

impl CommandError {
    /// Attributes `error` to the checkpoint file if that caused it, and otherwise to `model`.
    pub fn from_solve_error(model: &std::path::Path, error: SolveError) -> Self {
        match error {
            SolveError::Checkpoint { path, cause } => Self::for_file(&path, cause),
            error => Self::for_file(model, error),
        }
    }

    /// Creates an error for `file`, without a line number.
    pub fn for_file(file: &std::path::Path, message: impl std::fmt::Display) -> Self {
        Diagnostic::about_file(&file.display().to_string(), message).into()
    }
}
