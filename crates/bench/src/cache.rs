//! A file cache of the peers' results, so that a tuning run needs to run only Orbitope.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use orbitope_files::{AtomicFile, Source};

use crate::run::Run;

pub struct RunCache {
    file: Option<PathBuf>,
    /// An unfinished run's `seconds` is the limit that it was given.
    runs: BTreeMap<String, Run>,
}

impl RunCache {
    /// Reads `file`, if there is one and it exists.
    pub fn open(file: Option<PathBuf>) -> Result<Self> {
        let runs = match &file {
            Some(path) if path.exists() => serde_json::from_str(Source::read(path)?.text())
                .with_context(|| format!("{} does not hold peers' times", path.display()))?,
            _ => BTreeMap::new(),
        };
        Ok(Self { file, runs })
    }

    /// Returns the result under the time `limit`, if the cached run determines it.
    pub fn get(&self, key: &str, limit: f64) -> Option<Run> {
        let run = self.runs.get(key).filter(|run| run.is_finished() || run.seconds >= limit)?;
        Some(run.clone().with_time_limit(limit))
    }

    /// Saves at once, so that an interrupted benchmark loses nothing.
    pub fn insert(&mut self, key: String, run: Run) -> Result<()> {
        self.runs.insert(key, run);
        if let Some(path) = &self.file {
            let mut file = AtomicFile::create(path)?;
            serde_json::to_writer_pretty(&mut file, &self.runs)?;
            file.commit()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Status;

    #[test]
    fn cached_run_is_used_only_for_limits_that_it_determines() {
        let directory = tempfile::tempdir().unwrap();
        let open = || RunCache::open(Some(directory.path().join("times.json"))).unwrap();
        for (key, status) in [("solved", Status::Optimal), ("stopped", Status::TimeLimit)] {
            let run =
                Run { status, objective: Some(1.0), bound: None, seconds: 10.0, peak_bytes: 0 };
            open().insert(key.to_owned(), run).unwrap();
        }
        let lookup =
            |key, limit| open().get(key, limit).map(|run| (run.is_finished(), run.seconds));
        assert_eq!(lookup("solved", 20.0), Some((true, 10.0)));
        assert_eq!(lookup("solved", 5.0), Some((false, 5.0)));
        assert_eq!(lookup("stopped", 5.0), Some((false, 5.0)));
        assert_eq!(lookup("stopped", 20.0), None);
    }
}
