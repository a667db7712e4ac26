//! The logic puzzles among GLPK's example models, as Debian's `glpk-utils` installs them.

use std::path::Path;

use crate::instance::{Expected, Instance, Origin};

const EXAMPLE_DIRECTORY: &str = "/usr/share/doc/glpk-utils/examples";

/// Each model's optimum, on which CP-SAT, HiGHS and SCIP agree.
const OPTIMA: [(&str, f64); 12] = [
    ("crypto", 0.0),
    ("hashi", 0.0),
    ("jssp", 55.0),
    ("life_goe", 0.0),
    ("magic", 0.0),
    ("numbrix", 0.0),
    ("pentomino", 0.0),
    ("planarity", 0.0),
    ("sat", 1.0),
    ("shikaku", 0.0),
    ("tiling", 196.0),
    ("trick", 8.2),
];

/// The model `glpk-NAME`, or all of them for `glpk-puzzles`.
pub fn find_instances(name: &str) -> Option<Vec<Instance>> {
    let requested = name.strip_prefix("glpk-")?;
    let models = OPTIMA.iter().filter(|(model, _)| requested == "puzzles" || requested == *model);
    let instance = |&(model, optimum): &(&str, f64)| Instance {
        name: format!("glpk-{model}"),
        origin: Origin::File(Path::new(EXAMPLE_DIRECTORY).join(format!("{model}.mod"))),
        expected: Expected::Optimum(optimum),
    };
    Some(models.map(instance).collect())
}
