//! `orbitope glpsol`. The comparison with glpsol itself is in `crates/bench/glpsol`.

use crate::TestDirectory;

/// The optimum is 31 at (3, 1.5), where the duals are 0.75 and 0.5.
const WORKSHOP: &str = "var tables >= 0; var a_long_shelf_name >= 0; var idle >= 0, <= 2;
s.t. wood: 6 * tables + 4 * a_long_shelf_name + idle <= 24;
maximize gain: 5 * tables + 4 * a_long_shelf_name + 10;
s.t. time: 1 <= tables + 2 * a_long_shelf_name <= 6;
solve;
printf '%g %g %g %g %g', tables, wood.dual, idle.dual, tables.status, time.status;
end;
";

fn create_workshop_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("shop.mod", WORKSHOP);
    directory
}

#[track_caller]
fn assert_contains(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.contains(line), "`{line}` is not in:\n{text}");
    }
}

#[test]
fn the_files_of_an_lp_have_glpsols_layouts() {
    let directory = create_workshop_directory();
    let log =
        directory.run("glpsol -m shop.mod -o report -w sol --ranges ranges --log log", 0).stdout;
    assert_contains(&log, &["\nOPTIMAL LP SOLUTION FOUND\n", "\n3 0.75 -0.75 1 3\n"]);
    assert_eq!(directory.read("log"), log);
    let solution = "c\ns bas 3 3 f f 31\ni 1 u 24 0.75\ni 2 b 21 0\ni 3 u 6 0.5\n\
                    j 1 b 3 0\nj 2 b 1.5 0\nj 3 l 0 -0.75\ne o f\n";
    assert_contains(&directory.read("sol"), &[solution]);
    assert_contains(
        &directory.read("report"),
        &[
            "Problem:    shop\nRows:       3\nColumns:    3\nNon-zeros:  7\nStatus:     OPTIMAL\n",
            "\nObjective:  gain = 31 (MAXimum)\n",
            "\n     3 time         NU             6             1             6           0.5 \n",
            "\n     2 a_long_shelf_name\n                    B            1.5             0     ",
        ],
    );
    let ranges = directory.read("ranges").split_whitespace().collect::<Vec<_>>().join(" ");
    assert_contains(
        &ranges,
        &[
            "wood NU 24.00000 . -Inf 12.00000 -.75000 22.00000 tables \
             .75000 24.00000 36.00000 +Inf 40.00000 a_long_shelf_name",
            "tables BS 3.00000 5.00000 . -Inf 2.00000 22.00000 ",
            " . +Inf 4.00000 6.00000 34.00000 time",
        ],
    );
}

#[test]
fn solve_passes_duals_and_the_basis_to_the_model() {
    assert_contains(
        &create_workshop_directory().run("solve shop.mod", 0).stdout,
        &["3 0.75 -0.75 1 3"],
    );
}

#[test]
fn a_written_solution_is_read_back_in_place_of_a_solve() {
    let directory = create_workshop_directory();
    directory.run("glpsol -m shop.mod -w sol -o first", 0);
    directory.run("glpsol -m shop.mod -r sol -o second -y printed", 0);
    assert_eq!(directory.read("printed"), "3 0.75 -0.75 1 3");
    assert_eq!(directory.read("first")[..800], directory.read("second")[..800]);
    directory.write("sol", &directory.read("sol").replace("j 1 b 3", "j 1 b 9"));
    assert_contains(
        &directory.run("glpsol -m shop.mod -r sol", 0).stdout,
        &["not feasible", "\n9 0.75"],
    );
    assert_contains(&directory.run("glpsol --lp cover.lp -r sol", 1).stdout, &["sol:8:"]);
}

#[test]
fn written_problems_keep_their_optimum() {
    let directory = create_workshop_directory();
    let log = directory.run("glpsol -m shop.mod --check --wmps 1 --wfreemps 2 --wlp 3 --wglp 4", 0);
    assert_contains(&log.stdout, &["Number of non-zeros (matrix) =        7"]);
    assert_contains(&directory.read("1"), &["\n    C0000002  wood      4\n"]);
    for input in ["--mps 1", "2", "--cpxlp 3", "--glp 4"] {
        directory.run(&format!("glpsol {input} -o report"), 0);
        assert_contains(&directory.read("report"), &["gain = 31 (MAXimum)"]);
    }
}

#[test]
fn outcomes_have_glpsols_status_words() {
    let directory = create_workshop_directory();
    directory.write("none.lp", "min\n x\nst\n x + y >= 3\n x + y <= 1\nend");
    directory.write("endless.lp", "max\n x\nst\n x - y = 3\nend");
    directory.write("odd.lp", "min\n x\nst\n x + y >= 3\nbinary\n x y\nend");
    for (arguments, log, status, line) in [
        ("--lp none.lp", "NO PRIMAL FEASIBLE", "UNDEFINED", "s bas 2 2 u u 0"),
        ("--lp none.lp --nopresol", "NO PRIMAL FEASIBLE", "INFEASIBLE (FINAL)", "s bas 2 2 n i"),
        ("--lp endless.lp", "NO DUAL FEASIBLE", "UNDEFINED", "s bas 1 2 u u 0"),
        ("--lp endless.lp --nopresol", "UNBOUNDED PRIMAL", "UNBOUNDED", "s bas 1 2 f n 3"),
        ("--lp odd.lp", "NO INTEGER FEASIBLE", "INTEGER EMPTY", "s mip 1 2 n 0"),
        ("--lp cover.lp --cuts --proxy 5", "tree is empty", "INTEGER OPTIMAL", "s mip 3 3 o 5"),
        ("--lp cover.lp --nomip", "OPTIMAL LP", "OPTIMAL", "s bas 3 3 f f 4.5"),
        ("--lp cover.lp --max", "INTEGER OPTIMAL", "INTEGER OPTIMAL", "s mip 3 3 o 9"),
        ("--lp cover.lp --minisat", "SATISFIABLE", "INTEGER NON-OPTIMAL", "s mip 3 3 f"),
        ("-m shop.mod --interior", "OPTIMAL SOLUTION", "OPTIMAL", "s ipt 3 3 o 31"),
        ("-m shop.mod --tmlim 0", "TIME LIMIT EXCEEDED;", "UNDEFINED", "s bas 3 3 u u 0"),
    ] {
        assert_contains(&directory.run(&format!("glpsol {arguments} -w sol"), 0).stdout, &[log]);
        assert_contains(&directory.read("sol"), &[&format!("Status:     {status}\n"), line]);
    }
}

#[test]
fn the_statements_after_solve_are_skipped_for_an_unbounded_lp() {
    let directory = TestDirectory::new();
    directory.write("m.mod", "var x; s.t. c: x >= 1; maximize z: x; solve; printf 'RESULT'; end;");
    for options in ["", "--nopresol -w sol", "-r sol", "--interior"] {
        let log = directory.run(&format!("glpsol -m m.mod {options}"), 0).stdout;
        assert!(!log.contains("RESULT") && !log.contains("successfully processed"), "{log}");
    }
    assert_contains(&directory.run("glpsol -m m.mod --nopresol --min", 0).stdout, &["RESULT"]);
}

#[test]
fn invalid_and_unsupported_options_are_rejected() {
    let directory = create_workshop_directory();
    for (arguments, expected_message) in [
        ("", "No input problem file"),
        ("--lp cover.lp shop.mod", "Only one input"),
        ("--lp cover.lp --fast", "Invalid option '--fast'"),
        ("--lp cover.lp --exact", "not supported"),
        ("--lp cover.lp --interior", "cannot solve a MIP"),
        ("--lp cover.lp --tmlim soon", "'soon' for --tmlim"),
        ("--lp cover.lp -o", "No value specified for -o"),
        ("--lp cover.lp -o cover.lp", "will not be overwritten"),
        ("--lp cover.lp -w missing/sol", "cannot write"),
        ("cover.lp", "cover.lp:1:"),
    ] {
        assert_contains(
            &directory.run(&format!("glpsol {arguments}"), 1).stdout,
            &[expected_message],
        );
    }
}

#[test]
fn the_seed_determines_the_random_numbers() {
    let directory = TestDirectory::new();
    directory.write("dice.mod", "display Irand224(); end;");
    let draw_random_number =
        |seed| directory.run(&format!("glpsol -m dice.mod --check --seed {seed}"), 0).stdout;
    assert!(
        draw_random_number("-7") == draw_random_number("-7")
            && draw_random_number("-7") != draw_random_number("8")
    );
}

#[test]
fn the_time_limit_covers_generation() {
    let directory = TestDirectory::new();
    directory.write("endless.mod", crate::limits::SLOW_GENERATION_MODEL);
    assert_contains(&directory.run("glpsol -m endless.mod --tmlim 1", 1).stdout, &["TIME LIMIT"]);
}

#[test]
fn every_bad_case_names_its_line() {
    let (directory, root) = (TestDirectory::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let table = std::fs::read_to_string(format!("{root}/tests/cases/expected.tsv")).unwrap();
    let cases = Vec::from_iter(table.lines().filter(|line| line.starts_with("bad_")));
    assert!(cases.len() > 10);
    for case in cases {
        let [name, _, line, ..] = Vec::from_iter(case.split('\t'))[..] else { panic!("{case}") };
        let (option, case_root) = match name.rsplit('.').next() {
            Some("mod") => ("-m", "crates/mathprog/"),
            Some("lp") => ("--lp", ""),
            _ => ("--freemps", ""),
        };
        std::fs::copy(format!("{root}/{case_root}tests/cases/{name}"), directory.path(name))
            .unwrap();
        let location = format!("{name}:{line}:");
        assert_contains(&directory.run(&format!("glpsol {option} {name}"), 1).stdout, &[&location]);
        directory.run(&format!("solve {name}"), 1).assert_logged(&location);
    }
}

#[cfg(unix)]
#[test]
fn program_name_glpsol_selects_the_glpsol_interface() {
    use std::os::unix::process::CommandExt;

    let output =
        TestDirectory::new().build_command("--version").arg0("/bin/glpsol").output().unwrap();
    assert!(crate::CapturedOutput::from_exit(output, 0).stdout.starts_with("GLPSOL 5.0 "));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_generation() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let directory = TestDirectory::new();
    directory.write("endless.mod", crate::limits::SLOW_GENERATION_MODEL);
    let mut command = directory.build_command("glpsol -m endless.mod --tmlim 120");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let log = crate::CapturedOutput::from_exit(child.wait_with_output().unwrap(), 130).stdout;
    assert!(!log.contains("TIME LIMIT"), "{log}");
}

#[cfg(target_os = "linux")]
#[test]
fn oversized_input_is_rejected_within_a_gibibyte() {
    let directory = TestDirectory::new();
    directory.write("range.mod", "set S := 1..1e12;");
    directory.write("nested.mod", &format!("param p := {}1;", "(".repeat(100_000)));
    directory.write("recursive.mod", "param p{i in 1..1e9} := p[i + 1]; display p[1];");
    // Gzip files may be joined end to end.
    let line = directory.path("line.mod.gz");
    orbitope_files::AtomicFile::write_with(&line, |out| out.write_all(&vec![b'x'; 1 << 20]))
        .unwrap();
    std::fs::write(&line, std::fs::read(&line).unwrap().repeat(4096)).unwrap();
    for (name, expected_message) in [
        ("range.mod", "too large"),
        ("nested.mod", "nested"),
        ("recursive.mod", "too deep"),
        ("line.mod.gz", "expands past"),
    ] {
        let script = format!("ulimit -v 1048576; exec \"$0\" glpsol -m {name}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_orbitope")]).current_dir(directory.path(""));
        assert_contains(
            &crate::CapturedOutput::from_exit(shell.output().unwrap(), 1).stdout,
            &[expected_message],
        );
    }
}
