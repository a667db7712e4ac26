//! Snapshots of a solve as text, for checkpoint files and for the tasks of a cluster.
//!
//! `docs/long-runs.md` defines the format. A file that one release has written must open in every
//! later one, so a change to the body or to the fingerprint needs a new version beside this one.

mod body;
mod encoded_problem;

use orbitope_model::{Problem, Snapshot};
use xxhash_rust::xxh3::xxh3_128;

use crate::body::Body;
pub use crate::encoded_problem::EncodedProblem;

const MAGIC: &str = "orbitope checkpoint";
/// The version that is written. Every earlier one is read too.
const VERSION: u32 = 2;

/// Why a text is not a checkpoint of a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// It does not begin as a checkpoint does.
    #[error("this is not an Orbitope checkpoint")]
    NotACheckpoint,
    /// It has this version of the format.
    #[error("the checkpoint has format version {0}, which needs a later release of Orbitope")]
    LaterVersion(u32),
    /// Its checksum or content is invalid, for the reason given.
    #[error("the checkpoint is damaged: {0}")]
    Damaged(String),
    /// Its fingerprint is not the model's.
    #[error("the checkpoint belongs to another model, or to this one with other data")]
    ModelMismatch,
}

/// Reads and writes the checkpoints of one problem.
#[derive(Clone, Debug)]
pub struct Codec {
    fingerprint: String,
    column_count: usize,
    sign: f64,
}

impl Codec {
    /// Computes the problem's fingerprint.
    pub fn new(problem: &Problem) -> Self {
        Self {
            fingerprint: format!(
                "{:032x}",
                EncodedProblem::from_problem(problem).compute_fingerprint()
            ),
            column_count: problem.variables().len(),
            sign: problem.sense.sign(),
        }
    }

    /// The text of a checkpoint that has taken `seconds` to reach.
    pub fn write(&self, snapshot: &Snapshot, seconds: f64) -> String {
        let body = serde_json::to_string(&Body::from_snapshot(self, snapshot, seconds));
        add_header(VERSION, &body.expect("a body has only lists, numbers and strings"))
    }

    /// The snapshot and the seconds that were written.
    pub fn read(&self, text: &str) -> Result<(Snapshot, f64), DecodeError> {
        let (header, body) = text.split_once('\n').unwrap_or((text, ""));
        let mut words =
            header.strip_prefix(MAGIC).ok_or(DecodeError::NotACheckpoint)?.split_whitespace();
        let version = match words.next().and_then(|word| word.parse().ok()) {
            None | Some(0) => return Err(DecodeError::NotACheckpoint),
            Some(version @ 1..=VERSION) => version,
            Some(version) => return Err(DecodeError::LaterVersion(version)),
        };
        if words.next() != Some(&compute_checksum(body)) {
            return Err(DecodeError::Damaged("its checksum does not match".into()));
        }
        let body: Body =
            serde_json::from_str(body).map_err(|error| DecodeError::Damaged(error.to_string()))?;
        if body.model != self.fingerprint {
            return Err(DecodeError::ModelMismatch);
        }
        let seconds = body.seconds;
        Ok((
            body.into_snapshot(self, version)
                .map_err(|cause| DecodeError::Damaged(cause.into()))?,
            seconds,
        ))
    }
}

/// Returns `body` after a header line with `version` and the checksum.
pub fn add_header(version: u32, body: &str) -> String {
    format!("{MAGIC} {version} {}\n{body}\n", compute_checksum(body))
}

/// Line ends are excluded, as copying between systems may change them.
fn compute_checksum(body: &str) -> String {
    format!("{:032x}", xxh3_128(body.trim().as_bytes()))
}
