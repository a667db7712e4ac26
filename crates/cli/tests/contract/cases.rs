//! Every file of `tests/cases`, solved by `orbitope solve` and compared with `expected.tsv`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::TestDirectory;

pub fn get_case_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases").join(name)
}

/// Returns a description of the mismatch in one case, if any. `value` is its objective or its error's line.
fn find_mismatch(name: &str, status: &str, value: &str) -> Option<String> {
    let directory = TestDirectory::new();
    fs::copy(get_case_path(name), directory.path(name)).unwrap();
    let output =
        directory.build_command(&format!("solve --json --sol out.sol {name}")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    if status == "error" || !output.status.success() {
        let is_expected = status == "error"
            && output.status.code() == Some(1)
            && log.contains(&format!("{name}:{value}:"));
        return (!is_expected).then(|| format!("{name}: expected {status} {value}, got:\n{log}"));
    }
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_close = match (result["objective"].as_f64(), value.parse::<f64>()) {
        (Some(actual), Ok(expected)) => (actual - expected).abs() <= 1e-9 * expected.abs(),
        (actual, expected) => actual.is_none() && expected.is_err(),
    };
    if result["status"] != status || !is_close {
        let (actual_status, objective) = (&result["status"], &result["objective"]);
        return Some(format!("{name}: expected {status} {value}, got {actual_status} {objective}"));
    }
    if status == "optimal" {
        directory.run(&format!("check {name} out.sol"), 0);
    }
    None
}

#[test]
fn every_case_has_its_expected_result_and_a_solution_that_reads_back() {
    let table = fs::read_to_string(get_case_path("expected.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))));
    let files = fs::read_dir(get_case_path("")).unwrap().map(|entry| entry.unwrap().file_name());
    let listed =
        rows.iter().map(|row| row[0]).chain(["expected.tsv", ".gitattributes"]).map(Into::into);
    assert_eq!(BTreeSet::from_iter(files), BTreeSet::from_iter(listed));

    let mismatches = rows.iter().filter_map(|row| find_mismatch(row[0], row[1], row[2]));
    let mismatches = Vec::from_iter(mismatches);
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
