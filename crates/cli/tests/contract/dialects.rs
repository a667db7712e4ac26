//! Files of other tools: every command honours their contents, or rejects them by name.

use std::fs;

use serde_json::json;

use crate::TestDirectory;
use crate::cases::get_case_path;

/// The second objective has the higher priority. The first alone would give `x = 6`.
const MULTI_OBJECTIVE_LP: &str = "Maximize multi-objectives
 low: Priority=1
  x
 high: Priority=2 AbsTol=1
  y + 10
Subject To
 total: x + y <= 8
Bounds
 x <= 6
 y <= 6
Generals
 x y
End
";

/// The optimum is `x = -3`, where `y` is on the extension of the first piece.
const GENERAL_LP: &str = "Maximize
 obj: high + low + size + y + both - any
Subject To
 a + b >= 1
Bounds
 -3 <= x <= 2
 low free
General Constraints
 g1: high = MAX ( x , 1 )
 g2: low = MIN ( x , -4 )
 g3: size = ABS ( x )
 g4: y = PWL ( x ) : (-1, 2) (0, 0) (0, 1) (1, 1)
 g5: both = AND ( a , b )
 g6: any = OR ( a , b )
End
";

fn create_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("multi.lp", MULTI_OBJECTIVE_LP);
    directory.write("general.lp", GENERAL_LP);
    directory
}

#[test]
fn conversion_preserves_objectives_and_general_constraints() {
    let directory = create_directory();
    let general = json!({"high": 1, "low": -4, "size": 3, "y": 6, "both": 1, "any": 1, "a": 1, "b": 1, "x": -3});
    for (name, expected) in [("multi", json!({"x": 3, "y": 5})), ("general", general)] {
        directory.run(&format!("convert {name}.lp copy.mps"), 0);
        directory.run("convert copy.mps copy.lp", 0);
        for file in [&format!("{name}.lp"), "copy.mps", "copy.lp"] {
            assert_eq!(directory.solve(file)["values"], expected, "{file}");
        }
    }
    directory.run("solve multi.lp", 0).assert_logged("Objective 1 (high): 15");
}

#[test]
fn check_evaluates_general_constraints_without_auxiliary_values() {
    let directory = create_directory();
    directory.run("solve general.lp --sol best.sol", 0);
    let best = directory.read("best.sol");
    assert_eq!(best.lines().count(), 10, "{best}");
    directory.run("check general.lp best.sol", 0);
    for (old, new, constraint) in [
        ("high 1", "high 2", "g1"),
        ("low -4", "low -5", "g2"),
        ("size 3", "size 4", "g3"),
        ("\ny 6", "\ny 2", "g4"),
        ("both 1", "both 0", "g5"),
        ("any 1", "any 0", "g6"),
    ] {
        directory.write("wrong.sol", &best.replace(old, new));
        let report = directory.run("check general.lp wrong.sol", 1).stdout;
        assert!(report.contains(&format!("`{constraint}`")), "{report}");
    }
    for (y, exit_code) in [(0.5, 0), (1.5, 1)] {
        directory.write("jump.sol", &format!("high 1\nlow -4\ny {y}\nany 1\na 1\n"));
        directory.run("check general.lp jump.sol", exit_code);
    }
}

#[test]
fn commands_reject_unsupported_features_by_name() {
    let directory = create_directory();
    for options in ["--all", "--up-to-symmetry", "--proof p.pbp"] {
        directory.run(&format!("solve multi.lp {options}"), 1).assert_logged("multiple objectives");
        directory
            .run(&format!("solve general.lp {options}"), 1)
            .assert_logged("general constraints");
    }
    directory.run("solve multi.lp --checkpoint saved", 1).assert_logged("objectives");
    directory.run("estimate multi.lp", 1).assert_logged("multiple objectives");
    directory.run("convert multi.lp copy.glp", 1).assert_logged("multiple objectives");
    directory.run("convert general.lp copy.glp", 1).assert_logged("general constraints");
    assert!(directory.run("glpsol --lp multi.lp", 1).stdout.contains("multiple objectives"));
}

#[test]
fn commands_honour_the_general_constraints_that_they_accept() {
    let directory = create_directory();
    for _resumed in [false, true] {
        assert_eq!(directory.solve("general.lp --checkpoint saved")["objective"], 6);
    }
    directory.run("glpsol --lp general.lp -o report", 0);
    assert!(directory.read("report").contains("obj = 6 (MAXimum)"));

    directory.write("or.lp", "Maximize\n r\nGeneral Constraints\n r = OR ( a , b )\nEnd\n");
    assert_eq!(directory.solve("or.lp --all")["count"], 3);
}

#[test]
fn outputs_repeat_the_non_utf8_bytes_of_names() {
    let directory = TestDirectory::new();
    fs::copy(get_case_path("file_latin1_names.lp"), directory.path("bakery.lp")).unwrap();
    let contains_name = |bytes: &[u8]| bytes.windows(7).any(|window| window == b"rugbr\xF8d");
    let output = directory.build_command("solve bakery.lp --sol out.sol").output().unwrap();
    assert!(contains_name(&output.stdout));
    directory.run("glpsol --lp bakery.lp -o report --wglp copy.glp", 0);
    for name in ["out.sol", "report", "copy.glp"] {
        assert!(contains_name(&fs::read(directory.path(name)).unwrap()), "{name}");
    }
    directory.run("convert bakery.lp copy.mps", 0);
    directory.run("check copy.mps out.sol", 0);

    directory.write("utf8.lp", "Maximize\n rugbrød\nSubject To\n rugbrød <= 3\nEnd\n");
    assert!(directory.run("solve utf8.lp", 0).stdout.contains("rugbrød = 3"));
}
