//! The table of parameters, and the reference page that comes from it.

use std::fmt::Write;

use orbitope::{PARAMETERS, Parameter, Parameters};

#[test]
fn the_reference_page_matches_the_table() {
    let mut table = String::from("| Name | Default | Values | Meaning |\n|---|---|---|---|\n");
    for parameter @ Parameter { name, default, help, .. } in PARAMETERS {
        let (allowed, help) = (parameter.describe_range(), help.replace('|', "\\|"));
        writeln!(table, "| `{name}` | {default} | {allowed} | {help} |").unwrap();
    }
    let page = include_str!("../../../docs/parameters.md").replace('\r', "") + "\n";
    assert!(page.contains(&format!("{table}\n")), "put this in docs/parameters.md:\n\n{table}");
}

#[test]
fn names_ignore_case_and_underscores() {
    let mut parameters = Parameters::default();
    parameters.set("mip_gap", 0.25).unwrap();
    parameters.set("THREADS", 3.0).unwrap();
    assert_eq!((parameters.mip_gap(), parameters.threads()), (0.25, 3));
    let changed: Vec<_> = parameters.list_changed().map(|(parameter, _)| parameter.name).collect();
    assert_eq!(changed, ["Threads", "MIPGap"]);
}

#[test]
fn a_rejected_value_changes_nothing() {
    let mut parameters = Parameters::default();
    let invalid_settings =
        [("Symmetry", 3.0), ("Seed", 0.5), ("TimeLimit", f64::NAN), ("Colour", 1.0)];
    for (name, value) in invalid_settings {
        assert!(parameters.set(name, value).unwrap_err().to_string().contains(name));
    }
    assert_eq!(parameters, Parameters::default());
}

#[test]
fn every_default_is_allowed() {
    for parameter in PARAMETERS {
        assert_eq!(parameter.parse(&parameter.default.to_string()), Ok(parameter.default));
    }
}
