//! Proofs that the independent checker VeriPB can verify.

use std::path::{Path, PathBuf};

use orbitope_base::Stop;
use orbitope_bitsearch::{ProofError, Prover};
use orbitope_files::{AtomicFile, Diagnostic};
use orbitope_model::{Problem, Status};

use crate::Answer;
use crate::save::make_write_error;

/// A problem for which a proof can be written.
pub struct Proof<'a>(Prover<'a>);

impl<'a> Proof<'a> {
    /// Returns an error unless `problem` is a 0/1 covering or packing problem. Call it before a
    /// long solve.
    pub fn new(problem: &'a Problem, stop: &Stop) -> Result<Self, ProofError> {
        Prover::new(problem, stop).map(Self)
    }

    /// Returns the path at which [`save`](Self::save) writes the model for the proof at `path`.
    pub fn model_path(path: &Path) -> Result<PathBuf, Diagnostic> {
        if path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("opb")) {
            return Err(make_write_error(
                path,
                "that name is for the model; end the proof's in .pbp",
            ));
        }
        Ok(path.with_extension("opb"))
    }

    /// Proves `answer`, which must be optimal or infeasible, by a search of its own. Writes the
    /// proof to `path` and the model beside it, or else neither.
    pub fn save(&self, answer: &Answer, path: &Path, stop: &Stop) -> Result<(), Diagnostic> {
        let build_error = |reason: &dyn std::fmt::Display| {
            Diagnostic::about_file(
                &path.display().to_string(),
                format!("no proof was written: {reason}"),
            )
        };
        if !matches!(answer.status, Status::Optimal | Status::Infeasible) {
            return Err(build_error(&"the solve did not finish"));
        }
        let model_path = Self::model_path(path)?;
        let (mut model, mut proof) = (AtomicFile::create(&model_path)?, AtomicFile::create(path)?);
        self.0.write_model(&mut model).map_err(|error| make_write_error(&model_path, error))?;
        let optimum = answer.solution.as_ref().map(|solution| &solution.values);
        self.0.write_proof(optimum, stop, &mut proof).map_err(|error| build_error(&error))?;
        proof.commit()?;
        model.commit()
    }
}
