//! Enumeration, pictures, sweeps and proofs, and the gallery of examples.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::TestDirectory;

/// A directory that also holds the example `name`, as `name.mod`.
fn create_example_directory(name: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    let example = format!("{}/../../examples/{name}.mod", env!("CARGO_MANIFEST_DIR"));
    std::fs::copy(example, directory.path(&format!("{name}.mod"))).unwrap();
    directory
}

fn get_counts(result: &Value) -> Value {
    let solutions = result["solutions"].as_array().unwrap();
    assert_eq!(result["count"], BTreeSet::from_iter(solutions.iter().map(Value::to_string)).len());
    json!([result["status"], result["count"], result["total"], result["group_order"]])
}

#[test]
fn love_hearts_has_its_known_numbers_of_layouts() {
    let directory = TestDirectory::new();
    for (n, count) in [(5, 3), (6, 15), (7, 69)] {
        let result = directory.solve(&format!("hearts.mod -D n={n} --all"));
        assert_eq!(get_counts(&result), json!(["optimal", count, count, null]));
    }
    for (n, count) in [(6, 3), (7, 13), (8, 129), (9, 15), (10, 2)] {
        let total =
            &directory.solve(&format!("hearts.mod -D n={n} --all --set Symmetry=0"))["count"];
        let result = directory.solve(&format!("hearts.mod -D n={n} --up-to-symmetry"));
        assert_eq!(get_counts(&result), json!(["optimal", count, total, 6]));
    }
}

#[test]
fn a_variable_outside_the_objective_takes_both_values_in_an_enumeration() {
    let directory = TestDirectory::new();
    directory.write(
        "idle.lp",
        "Maximize\n a + b\nSubject To\n a + b + c <= 2\n a + b <= 1\nBinary\n a b c\nEnd\n",
    );
    assert_eq!(
        get_counts(&directory.solve("idle.lp --up-to-symmetry")),
        json!(["optimal", 2, 4, 2])
    );
}

#[test]
fn a_repeated_row_adds_no_symmetry() {
    let directory = TestDirectory::new();
    directory.write(
        "twice.lp",
        "Maximize\n a + b\nSubject To\n 2 a + 3 b <= 4\n 2 a + 3 b <= 4\nBinary\n a b\nEnd\n",
    );
    assert_eq!(
        get_counts(&directory.solve("twice.lp --up-to-symmetry")),
        json!(["optimal", 2, 2, 1])
    );
}

#[test]
fn an_incomplete_enumeration_reports_lower_bounds() {
    let directory = TestDirectory::new();
    let pairs = "var x{1..60, 1..2} binary; maximize all: sum{i in 1..60} (x[i,1] + x[i,2]);
        s.t. one{i in 1..60}: x[i,1] + x[i,2] <= 1; end;";
    directory.write("pairs.mod", pairs);
    let text = directory.run("solve pairs.mod --all --time-limit 0.5", 0).stdout;
    assert!(text.contains("Status:    time limit\n") && !text.contains("optimal"));
    assert!(text.lines().last().unwrap().starts_with("Solutions: at least "));
}

#[test]
fn each_example_gives_its_answer_and_a_picture() {
    for (name, options, title) in [
        ("queens", "--all", ">92 solutions<"),
        ("queens", "--up-to-symmetry", ">12 solutions up to symmetry, 92 in all<"),
        ("dominoes", "--up-to-symmetry", ">9 solutions up to symmetry, 36 in all<"),
        ("sudoku", "--all", ">1 solution<"),
        ("knights", "", ">knights = 12<"),
        ("progressions", "", ">numbers = 19<"),
        (
            "peaceable_queens",
            "--draw-variable white_queens --draw-variable black_queens",
            ">army = 5<",
        ),
    ] {
        let directory = create_example_directory(name);
        directory.run(&format!("solve {name}.mod --draw out.svg {options}"), 0);
        assert!(directory.read("out.svg").contains(title), "{name} {options}");
    }
}

#[test]
fn the_matches_drawn_spoil_every_quadrilateral() {
    let text = TestDirectory::new().run("solve quads.mod --draw -", 0).stdout;
    let picture: Vec<Vec<char>> =
        text.lines().skip(2).take(13).map(|line| line.chars().collect()).collect();
    assert_eq!(
        ["───", "╱", "╲", "·"]
            .map(|mark| text.matches(mark).count())
            .split_last()
            .map(|(kept, removed)| (removed.iter().sum::<usize>(), *kept)),
        Some((20, 43))
    );
    // The smallest quadrilaterals are rhombuses; these are the ones that stand on a corner.
    let is_kept = |row: usize, column: usize| picture[row].get(column) == Some(&'·');
    for (row, column) in (1..11).step_by(2).flat_map(|row| (0..24).map(move |column| (row, column)))
    {
        let sides = [(0, 0), (0, 2), (2, 0), (2, 2)];
        let has_apex = picture[row - 1].get(column + 1) == Some(&'o');
        assert!(
            !has_apex
                || !sides.iter().all(|(row_offset, column_offset)| is_kept(
                    row + row_offset,
                    column + column_offset
                ))
        );
    }
}

#[test]
fn names_are_escaped_in_pictures_and_enumerations() {
    let directory = TestDirectory::new();
    let model = r#"set S := {'<i>', 'R&D', 'it''s "so"'}; var x{S, S} binary;
        maximize m: sum{a in S} x[a, a]; end;"#;
    directory.write("names.mod", model);
    directory.run("solve names.mod --draw out.svg", 0);
    let svg = directory.read("out.svg");
    assert!([">&lt;i&gt;<", ">R&amp;D<", r#">it's "so"<"#].iter().all(|text| svg.contains(text)));
    assert_eq!(directory.solve("names.mod --all")["solutions"][0]["values"]["x['<i>','<i>']"], 1);
}

#[test]
fn unsupported_options_are_rejected_before_the_solve() {
    let directory = create_example_directory("queens");
    for (options, expected_message) in [
        ("cover.lp --draw out.svg", "no variable has subscripts"),
        ("hearts.mod --draw out.jpg", "must end in .svg or .png"),
        ("hearts.mod --draw - --draw-variable club", "no variable club"),
        ("hearts.mod --draw out.svg --sol out.svg", "two outputs"),
        ("hearts.mod --proof out.opb", "for the model"),
        ("queens.mod --proof out.pbp", "is not a packing row"),
    ] {
        assert!(
            !directory
                .run(&format!("solve {options}"), 1)
                .assert_logged(expected_message)
                .stderr
                .contains("Searched")
        );
    }
}

#[test]
fn a_sweep_writes_its_table_and_files() {
    let directory = TestDirectory::new();
    let table = directory.run("sweep hearts.mod -D n=8..10 --csv out.csv --b-file b.txt", 0).stdout;
    let rows = Vec::from_iter(
        table.lines().map(|line| Vec::from_iter(line.split_whitespace().take(4)).join(" ")),
    );
    assert_eq!(
        rows,
        ["n optimum variables constraints", "8 14 36 210", "9 17 45 330", "10 20 55 495"]
    );
    assert_eq!(directory.read("b.txt"), "8 14\n9 17\n10 20\n");
    assert!(directory.read("out.csv").contains("\n9,17,optimal,17,17,45,330,"));
    for range in ["n=9", "n=9..8", "n=1..x"] {
        directory.run(&format!("sweep hearts.mod -D {range}"), 2).assert_logged("range");
    }
}

#[test]
fn an_unfinished_row_is_never_a_term() {
    let directory = TestDirectory::new();
    let output = directory
        .run("sweep hearts.mod -D n=17..17 --time-limit 1 --csv out.csv --b-file b.txt", 0);
    assert!(output.assert_logged("stops before n = 17").stdout.contains("unproven: time limit"));
    assert_eq!(directory.read("b.txt"), "");
    assert!(directory.read("out.csv").contains("\n17,,time_limit,"));
}

#[test]
fn an_unfinished_solve_leaves_no_proof() {
    let directory = TestDirectory::new();
    directory
        .run("solve hearts.mod -D n=17 --time-limit 1 --proof out.pbp", 1)
        .assert_logged("did not finish");
    assert!(!directory.path("out.pbp").exists() && !directory.path("out.opb").exists());
}

#[test]
#[ignore = "needs the checker veripb on the path"]
fn veripb_accepts_proofs_and_rejects_a_changed_bound() {
    let directory = TestDirectory::new();
    directory.write("none.lp", "Minimize\n a\nSubject To\n a + b >= 3\nBinary\n a b\nEnd\n");
    let is_accepted = |proof: String| {
        directory.write("out.pbp", &proof);
        let files = ["out.opb", "out.pbp"].map(|name| directory.path(name));
        Command::new("veripb").args(files).output().unwrap().status.success()
    };
    for (model, bound, false_bounds) in [
        ("hearts.mod -D n=7", "-12", ["-11", "-13"]),
        ("quads.mod -D n=4", "9", ["8", "10"]),
        ("none.lp", "INF", ["0", "1"]),
    ] {
        directory.run(&format!("solve {model} --proof out.pbp"), 0);
        let (proof, claim) =
            (directory.read("out.pbp"), |bound| format!("BOUNDS {bound} {bound};"));
        assert!(proof.contains(&claim(bound)) && is_accepted(proof.clone()), "{model}");
        for false_bound in false_bounds {
            assert!(!is_accepted(proof.replace(&claim(bound), &claim(false_bound))), "{model}");
        }
    }
}
