//! Public benchmark sets: directories of files, each with an `expected.tsv` of known answers.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use orbitope_files::Source;

use crate::instance::{Expected, Instance, Origin};

/// What follows an instance's name in the name of its file, before any `.gz`.
const SUFFIXES: [&str; 6] = ["mps", "lp", "sts", "scp", "clq", "hgr"];

/// Every instance, with the name of its directory.
pub struct Corpus(Vec<(String, Instance)>);

impl Corpus {
    /// Lists the instances. A missing corpus is empty, since the generated families need none.
    pub fn open(root: &Path) -> Result<Self> {
        let mut directories: Vec<_> = fs::read_dir(root).into_iter().flatten().flatten().collect();
        directories.sort_by_key(fs::DirEntry::file_name);
        let mut instances = Vec::new();
        for directory in directories {
            let table = directory.path().join("expected.tsv");
            if !table.exists() {
                continue;
            }
            let rows = Source::read(&table)?;
            for (row, line) in rows.text().lines().zip(1..).skip(1) {
                let instance = parse_row(row, &directory.path())
                    .with_context(|| format!("{}:{line}", table.display()))?;
                instances.push((directory.file_name().to_string_lossy().into_owned(), instance));
            }
        }
        Ok(Self(instances))
    }

    /// The instances of the directory `name`, or the instance of that name.
    pub fn find_instances(&self, name: &str) -> Vec<Instance> {
        let named = self
            .0
            .iter()
            .filter(|(directory, instance)| directory == name || instance.name == name);
        named.map(|(_, instance)| instance.clone()).collect()
    }
}

fn parse_row(row: &str, directory: &Path) -> Result<Instance> {
    let [name, status, objective, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
        bail!("expected a name, a status and an objective");
    };
    let expected = match (status, objective) {
        ("infeasible", _) => Expected::Infeasible,
        ("unbounded", _) => Expected::Unbounded,
        ("unknown", _) | ("optimal", "unknown") => Expected::Unknown,
        ("optimal", _) => Expected::Optimum(objective.parse()?),
        _ => bail!("`{status}` is not a status"),
    };
    let files =
        SUFFIXES.iter().flat_map(|suffix| [".gz", ""].map(|gz| format!("{name}.{suffix}{gz}")));
    let path = files.map(|file| directory.join(file)).find(|path| path.exists());
    let origin = Origin::File(path.unwrap_or_else(|| directory.join(name)));
    Ok(Instance { name: name.replace('/', "-"), origin, expected })
}
