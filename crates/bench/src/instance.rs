//! A benchmark instance, and the model file that every solver reads.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use orbitope::{ModelFile, Problem, Sense, Stop};
use orbitope_files::{Source, get_format_suffix};

use crate::set_systems;
use crate::shuffle::shuffle_problem;

#[derive(Clone)]
pub struct Instance {
    pub name: String,
    pub origin: Origin,
    pub expected: Expected,
}

#[derive(Clone)]
pub enum Origin {
    Generated { model: PathBuf, n: usize },
    File(PathBuf),
}

/// The known answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Optimum(f64),
    Infeasible,
    Unbounded,
    Unknown,
}

/// An instance as the solvers see it: renamed, shuffled and on disk.
pub struct WrittenInstance {
    pub path: PathBuf,
    pub problem: Problem,
}

impl Instance {
    /// Writes the instance, renamed and shuffled, to `NAME.mps` or `NAME.lp` in `directory`.
    pub fn write_file(&self, seed: Option<u64>, directory: &Path) -> Result<WrittenInstance> {
        let problem = self.load_problem().with_context(|| format!("cannot load {}", self.name))?;
        let problem = shuffle_problem(&problem, seed);
        // Other solvers read ranged rows only from MPS files, and some a maximisation only from LP.
        let is_mps = problem.sense == Sense::Minimize
            && matches!(&self.origin, Origin::File(path) if get_format_suffix(path).as_deref() == Some("mps"));
        let path = directory.join(format!("{}.{}", self.name, if is_mps { "mps" } else { "lp" }));
        orbitope::save_problem(&problem, &path)?;
        Ok(WrittenInstance { path, problem })
    }

    /// The problem in its original order.
    pub fn load_problem(&self) -> Result<Problem> {
        let file = match &self.origin {
            Origin::Generated { model, n } => {
                let mut file = ModelFile::new(model);
                file.overrides.push(("n".to_owned(), n.to_string()));
                file
            }
            Origin::File(path) => {
                match get_format_suffix(path).as_deref().and_then(set_systems::find_reader) {
                    Some(read) => return read(Source::read(path)?.text()),
                    None => ModelFile::new(path),
                }
            }
        };
        Ok(file.load(&Stop::default(), &mut io::sink())?.problem)
    }
}
