//! Resolves the names on the command line to instances.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::corpus::Corpus;
use crate::instance::Instance;
use crate::{families, glpk_examples};

const SUITES: &str = include_str!("../suites.txt");

/// Which instances to use.
#[derive(clap::Args)]
pub struct Selection {
    /// Instances (hearts-11, stn45), ranges (quads-4..9), suites of suites.txt, or corpus directories
    #[arg(required = true)]
    names: Vec<String>,
    /// Skip these instances
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip: Vec<String>,
    /// The directory that holds corpus/
    #[arg(long, value_name = "DIRECTORY", env = "ORBITOPE_SHARED", default_value = "../shared")]
    shared: PathBuf,
    /// The seed of the shuffle
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Keep the order of variables and rows
    #[arg(long, conflicts_with = "seed")]
    as_given: bool,
}

/// One name of the command line, and the instances that it selects.
pub struct Suite {
    pub name: String,
    pub instance_names: Vec<String>,
}

impl Selection {
    /// Returns one suite for each name. An instance may belong to several suites.
    pub fn resolve_suites(&self) -> Result<Vec<Suite>> {
        let corpus = Corpus::open(&self.shared.join("corpus"))?;
        let resolve_suite = |name: &String| {
            let instances = resolve_all([name.as_str()].into_iter(), &corpus)?;
            let instance_names = instances.into_iter().map(|instance| instance.name).collect();
            Ok(Suite { name: name.clone(), instance_names })
        };
        self.names.iter().map(resolve_suite).collect()
    }

    /// The seed of the shuffle, if there is to be one.
    pub fn seed(&self) -> Option<u64> {
        (!self.as_given).then_some(self.seed)
    }

    /// The instances, each once, in the order named.
    pub fn resolve_instances(&self) -> Result<Vec<Instance>> {
        let corpus = Corpus::open(&self.shared.join("corpus"))?;
        let resolve_all = |names: &[String]| resolve_all(names.iter().map(String::as_str), &corpus);
        let mut seen: HashSet<_> =
            resolve_all(&self.skip)?.into_iter().map(|instance| instance.name).collect();
        let mut instances = resolve_all(&self.names)?;
        instances.retain(|instance| seen.insert(instance.name.clone()));
        ensure!(!instances.is_empty(), "every instance is skipped");
        Ok(instances)
    }
}

fn resolve_all<'a>(names: impl Iterator<Item = &'a str>, corpus: &Corpus) -> Result<Vec<Instance>> {
    let mut instances = Vec::new();
    for name in names {
        let found = match find_suite(name) {
            Some(members) => resolve_all(members.split_whitespace(), corpus)?,
            None => families::find_instances(name)
                .or_else(|| glpk_examples::find_instances(name))
                .unwrap_or_else(|| corpus.find_instances(name)),
        };
        ensure!(
            !found.is_empty(),
            "`{name}` is not a suite, a size of a family ({}), or in the corpus (see --shared)",
            families::format_patterns()
        );
        instances.extend(found);
    }
    Ok(instances)
}

fn find_suite(name: &str) -> Option<&'static str> {
    SUITES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve_names(names: &[&str], skip: &[&str]) -> Result<Vec<String>> {
        let to_owned_names = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let (names, skip) = (to_owned_names(names), to_owned_names(skip));
        let selection = Selection { names, skip, shared: "none".into(), seed: 1, as_given: false };
        Ok(selection.resolve_instances()?.into_iter().map(|instance| instance.name).collect())
    }

    #[test]
    fn suites_and_ranges_expand_without_repeats() {
        let found = resolve_names(&["quads-7..8", "headline"], &["hearts-14"]).unwrap();
        assert_eq!(found, ["quads-7", "quads-8", "hearts-11"]);
    }

    #[test]
    fn a_name_that_selects_nothing_is_an_error() {
        assert!(resolve_names(&["heart-9"], &[]).is_err());
        assert!(resolve_names(&["hearts-9..3"], &[]).is_err());
        assert!(resolve_names(&["hearts-9"], &["puzzles"]).is_err());
    }
}
