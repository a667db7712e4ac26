//! The CSV tables of `tests/tables`.

use std::fs;
use std::path::Path;

use crate::TestDirectory;

#[test]
fn every_table_case_has_its_expected_result() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/tables");
    let expected = fs::read_to_string(cases.join("expected.tsv")).unwrap();
    assert_eq!(expected.lines().count() + 1, fs::read_dir(&cases).unwrap().count());
    let directory = TestDirectory::new();
    fs::copy(cases.join("model.mod"), directory.path("model.mod")).unwrap();
    for line in expected.lines().skip(1) {
        let [name, status, value, _] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("expected 4 columns in `{line}`");
        };
        fs::write(directory.path("items.csv"), fs::read(cases.join(name)).unwrap()).unwrap();
        let glpsol_log = directory.run("glpsol -m model.mod -o report", 0).stdout;
        if status == "error" {
            let location = format!("items.csv:{value}:");
            directory.run("solve model.mod", 1).assert_logged(&location);
            // GLPK reads a row of totals as data, and `orbitope glpsol` follows GLPK.
            assert!(glpsol_log.contains(&format!("warning: {location}")), "{glpsol_log}");
        } else {
            let result = directory.solve("model.mod");
            assert_eq!(result["status"], status, "{name}");
            assert_eq!(result["objective"].to_string(), value, "{name}");
            assert_eq!(result["values"].as_object().unwrap().len(), 4, "{name}");
            // The report repeats the table's names byte for byte.
            let report = fs::read(directory.path("report")).unwrap();
            assert!(
                String::from_utf8_lossy(&report).contains(&format!("value = {value} ")),
                "{name}"
            );
        }
    }
}
