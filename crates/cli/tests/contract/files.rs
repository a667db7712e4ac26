//! Formats, data files, solution files, `check` and `convert`.

use crate::{COVER_LP, TestDirectory};

#[test]
fn format_overrides_the_suffix() {
    let directory = TestDirectory::new();
    directory.write("cover.txt", COVER_LP);
    directory.write("cover.mod", COVER_LP);
    directory.run("solve cover.txt", 1).assert_logged("cover.txt").assert_logged("format");
    assert_eq!(directory.solve("cover.txt --format lp")["objective"], 5);
    assert_eq!(directory.solve("cover.mod --format lp")["objective"], 5);
}

#[test]
fn precedence_is_override_then_data_file_then_default() {
    let directory = TestDirectory::new();
    directory.write("five.dat", "data;\nparam n := 5;\nend;\n");
    assert_eq!(directory.solve("hearts.mod --data five.dat")["objective"], 8);
    assert_eq!(directory.solve("hearts.mod --data five.dat -D n=4")["objective"], 6);
}

#[test]
fn an_override_is_never_ignored() {
    let directory = TestDirectory::new();
    directory.run("solve hearts.mod -D rows=4", 1).assert_logged("rows");
    directory.run("solve cover.lp -D n=4", 1).assert_logged("MathProg");
}

#[test]
fn converted_models_keep_their_optimum() {
    let directory = TestDirectory::new();
    directory.run("convert hearts.mod -D n=7 first.lp", 0);
    directory.run("convert first.lp second.mps.gz", 0);
    assert_eq!(directory.solve("first.lp")["objective"], 12);
    assert_eq!(directory.solve("second.mps.gz")["objective"], 12);
    directory.run("convert first.lp third.mod", 1).assert_logged(".lp or .mps");
    assert!(!directory.path("third.mod").exists());
}

#[test]
fn check_accepts_what_solve_writes() {
    let directory = TestDirectory::new();
    directory.solve("quads.mod -D n=4 --sol best.sol");
    let output = directory.run("check quads.mod best.sol -D n=4", 0);
    assert_eq!(output.stdout, "Solution:  feasible\nObjective: 9\n");
}

#[test]
fn check_names_the_violated_constraint() {
    let directory = TestDirectory::new();
    directory.write("bad.sol", "a 1\nb 0\nc 0\n");
    let stdout = directory.run("check cover.lp bad.sol", 1).stdout;
    assert!(stdout.starts_with("Solution:  infeasible\nObjective: 2\n"), "{stdout}");
    assert!(stdout.contains("bc"), "{stdout}");
}

#[test]
fn a_bad_solution_path_is_rejected_before_the_solve() {
    let directory = TestDirectory::new();
    for path in ["missing/best.sol", ".", "./cover.lp"] {
        let output = directory.run(&format!("solve cover.lp --sol {path}"), 1);
        assert_eq!(output.assert_logged(path).stdout, "");
    }
    assert_eq!(directory.read("cover.lp"), COVER_LP);
}

#[test]
fn bad_input_names_its_file_and_line() {
    let directory = TestDirectory::new();
    directory.write("bad.mod", "var x binary;\n\nmaximize gain: y;\nend;\n");
    directory.write("bad.lp", &COVER_LP.replace("b + c >= 1", "b + c >= >= 1"));
    assert_eq!(directory.run("solve bad.mod --json", 1).assert_logged("bad.mod:3").stdout, "");
    directory.run("solve bad.lp", 1).assert_logged("bad.lp:5");
    directory.run("solve absent.lp", 1).assert_logged("absent.lp");
}
