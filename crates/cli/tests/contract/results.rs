//! The output of `solve` on standard output and standard error.

use serde_json::json;

use crate::{COVER_LP, CapturedOutput, TestDirectory};

const PRINTING_MODEL: &str = r#"
var x{1..2} binary;
maximize gain: x[1] + 2 * x[2];
s.t. one: x[1] + x[2] <= 1;
printf "before";
solve;
printf "after %d\n", x[2];
end;
"#;

#[test]
fn text_has_the_nonzero_values_and_the_status() {
    let output = TestDirectory::new().run("solve cover.lp", 0);
    assert_eq!(output.stdout, "a = 1\nb = 1\nStatus:    optimal\nObjective: 5\n");
    output.assert_logged("Minimise over 3 variables (3 integer), 3 constraints, 6 nonzeros");
    assert!(!output.stderr.contains(['\x1b', '\r']), "a pipe gets no bar");
}

#[test]
fn json_has_exactly_the_keys_of_the_contract() {
    let mut result = TestDirectory::new().solve("cover.lp");
    let keys = result.as_object_mut().unwrap();
    assert!(keys.remove("seconds").unwrap().is_f64());
    for counter in ["nodes", "work", "critical_path"] {
        assert!(keys.remove(counter).unwrap().is_u64());
    }
    let expected = json!({
        "status": "optimal", "objective": 5, "bound": 5, "engine": "bitsearch",
        "values": {"a": 1, "b": 1, "c": 0},
    });
    assert_eq!(result, expected);
}

#[test]
fn infeasible_is_a_status_and_leaves_the_solution_file_unchanged() {
    let directory = TestDirectory::new();
    directory.write("none.lp", &COVER_LP.replace("Binary", "Bounds\n a = 0\n b = 0\nBinary"));
    directory.write("old.sol", "kept");
    let result = directory.solve("none.lp --sol old.sol");
    assert_eq!(result["status"], "infeasible");
    assert!(["objective", "bound", "values"].iter().all(|key| result[key].is_null()), "{result}");
    assert_eq!(directory.read("old.sol"), "kept");
}

#[test]
fn model_output_goes_to_standard_error_with_json() {
    let directory = TestDirectory::new();
    directory.write("prints.mod", PRINTING_MODEL);
    let text = directory.run("solve prints.mod", 0).stdout;
    assert_eq!(text, "before\nx[2] = 1\nStatus:    optimal\nObjective: 2\nafter 1\n");
    let output = directory.run("solve prints.mod --json", 0);
    assert_eq!(output.assert_logged("before").assert_logged("after 1").json()["objective"], 2);
}

#[test]
fn a_failed_check_after_the_solve_loses_no_result() {
    let directory = TestDirectory::new();
    directory.write("checks.mod", &PRINTING_MODEL.replace("end;", "check x[2] = 0;\nend;"));
    let output = directory.run("solve checks.mod --json --sol best.sol", 1);
    assert_eq!(output.assert_logged("checks.mod:8").json()["objective"], 2);
    assert!(directory.path("best.sol").exists());
}

#[test]
fn closed_pipes_are_not_an_error() {
    let directory = TestDirectory::new();
    directory.write("prints.mod", PRINTING_MODEL);
    for options in ["--sol text.sol", "--json --sol json.sol"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = directory.build_command(&format!("solve prints.mod {options}"));
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        CapturedOutput::from_exit(command.output().unwrap(), 0);
    }
    assert_eq!(directory.read("text.sol"), directory.read("json.sol"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let directory = TestDirectory::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = directory.build_command("solve cover.lp").stdout(full).output().unwrap();
    CapturedOutput::from_exit(output, 1).assert_logged("cannot write the results");
}
