//! One trial of the solver, and the LP file that holds it.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use orbitope::{ModelFile, Parameters, Problem, Stop};

/// A row whose name starts with this is known only to the callback.
pub const LAZY_ROW_PREFIX: &str = "lazy_";
/// Starts each comment that holds a parameter or an edit.
const SETTING_PREFIX: &str = "\\ Set ";

#[derive(Clone, PartialEq)]
pub struct Case {
    pub problem: Problem,
    pub parameters: Parameters,
    /// The seeds of edits. The model is solved again after each.
    pub edits: Vec<u32>,
    /// The seed of a relaxation. If there is one, it replaces the oracle.
    pub relaxation: Option<u32>,
}

impl Case {
    pub fn write(&self, path: &Path, description: &str) -> Result<()> {
        let mut text = format!("\\ {}\n", description.replace('\n', " "));
        let parameters =
            self.parameters.list_changed().map(|(parameter, value)| (parameter.name, value));
        let edits = self.edits.iter().map(|&seed| ("Edit", seed.into()));
        let relaxation = self.relaxation.map(|seed| ("Relaxation", seed.into()));
        for (name, value) in parameters.chain(edits).chain(relaxation) {
            writeln!(text, "{SETTING_PREFIX}{name}={value}")?;
        }
        orbitope::save_problem(&self.problem, path)?;
        Ok(fs::write(path, text + &fs::read_to_string(path)?)?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let problem = ModelFile::new(path).load(&Stop::default(), &mut io::sink())?.problem;
        let parameters = Parameters::default();
        let mut case = Self { problem, parameters, edits: Vec::new(), relaxation: None };
        for line in fs::read_to_string(path)?.lines() {
            match line.strip_prefix(SETTING_PREFIX).and_then(|setting| setting.split_once('=')) {
                Some(("Edit", seed)) => case.edits.push(seed.parse()?),
                Some(("Relaxation", seed)) => case.relaxation = Some(seed.parse()?),
                Some((name, value)) => case.parameters.set(name, value.parse()?)?,
                None => {}
            }
        }
        Ok(case)
    }
}
