//! No output destroys an input or another output.

use std::process::Stdio;

use crate::{CapturedOutput, TestDirectory};

const TABLE: &str = "k\n1\n2\n";
const DECLARATIONS: &str = "param n default 1; set S; var x{1..2, 1..2} binary;
    maximize z: sum{i in 1..2, j in 1..2} x[i,j]; s.t. c: x[1,1] + x[2,2] <= 1;";

/// A directory with the table `1.csv`, and `m.mod`, which ends with `statements`.
fn create_directory(statements: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("1.csv", TABLE);
    directory.write("m.mod", &format!("{DECLARATIONS} {statements} end;"));
    directory
}

#[track_caller]
fn assert_rejected(directory: &TestDirectory, arguments: &str, expected: &str) {
    let CapturedOutput { stdout, stderr } = directory.run(arguments, 1);
    assert!(
        stdout.contains(expected) || stderr.contains(expected),
        "{arguments}: {stdout}{stderr}"
    );
}

#[test]
fn parallel_runs_append_every_line() {
    let directory = create_directory("solve; printf '%d\\n', n >> 'log';");
    let spawn_run = |index| {
        let mut command = directory.build_command(&format!("solve m.mod -D n={index}"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in Vec::from_iter((0..20).map(spawn_run)) {
        CapturedOutput::from_exit(child.wait_with_output().unwrap(), 0);
    }
    let mut lines: Vec<u32> = directory.read("log").lines().map(|it| it.parse().unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(lines, Vec::from_iter(0..20));
}

#[cfg(unix)]
#[test]
fn no_option_replaces_a_table() {
    let glpsol_options = "-o -w -y --log --ranges --wlp --wmps --wfreemps --wglp".split(' ');
    let mut commands =
        Vec::from_iter(glpsol_options.map(|it| format!("glpsol -m m.mod {it} ./1.csv")));
    commands.extend(
        [
            "solve m.mod --sol 1.csv",
            "solve m.mod --checkpoint 1.csv",
            "solve m.mod --draw link.svg",
            "solve m.mod --proof link.pbp",
            "convert m.mod link.lp",
            "sweep m.mod -D n=1..2 --csv 1.csv",
            "sweep m.mod -D n=1..2 --b-file link.lp",
        ]
        .map(String::from),
    );
    for statements in [
        "table t IN 'CSV' '1.csv': S <- [k];",
        "solve; table t IN 'CSV' '1.csv': S <- [k];",
        "solve; table t IN 'CSV' x[1,2] & '.csv': S <- [k];",
    ] {
        let directory = create_directory(statements);
        for link in ["link.svg", "link.opb", "link.lp"] {
            std::os::unix::fs::symlink("1.csv", directory.path(link)).unwrap();
        }
        for command in &commands {
            assert_rejected(&directory, command, "will not be overwritten");
            assert_eq!(directory.read("1.csv"), TABLE, "{command}");
        }
        directory.run("solve m.mod --sol best", 0);
        directory.run("solve m.mod --sol best", 0);
    }
}

#[test]
fn a_sweep_does_not_replace_the_table_of_a_later_row() {
    let directory = create_directory("table t IN 'CSV' n & '.csv': S <- [k];");
    directory.write("2.csv", TABLE);
    assert_rejected(&directory, "sweep m.mod -D n=1..2 --csv 2.csv", "will not be overwritten");
    assert_eq!(directory.read("2.csv"), TABLE);
    for _ in 0..2 {
        directory.run("sweep m.mod -D n=1..2 --csv rows.csv", 0);
    }
}

#[test]
fn a_sweep_that_stops_before_reading_a_table_does_not_replace_it() {
    let directory =
        create_directory("check{1..1e7, 1..1e7} n > 0; table t IN 'CSV' '1.csv': S <- [k];");
    let command = "sweep m.mod -D n=1..2 --time-limit 0.01 --csv";
    assert_rejected(&directory, &format!("{command} 1.csv"), "may be one of its tables");
    assert_eq!(directory.read("1.csv"), TABLE);
    directory.run(&format!("{command} rows.csv"), 0);
    assert_eq!(directory.read("rows.csv").matches("time_limit").count(), 2);
}

#[test]
fn a_model_does_not_replace_its_own_files() {
    for name in ["m.mod", "m.dat"] {
        let directory = create_directory(&format!("solve; for {{1..1}} printf 'x' > './{name}';"));
        directory.write("m.dat", "param n := 2; end;");
        let content = directory.read(name);
        assert_rejected(&directory, "solve m.mod --data m.dat", "will not be overwritten");
        assert_eq!(directory.read(name), content);
    }
}

#[test]
fn two_outputs_do_not_share_a_file_unless_it_is_a_stream() {
    for statement in ["printf 'x' > 'out';", "solve; printf 'x' >> 'out';"] {
        let directory = create_directory(statement);
        assert_rejected(&directory, "solve m.mod --sol ./out", "two outputs");
        assert_rejected(&directory, "glpsol -m m.mod -y out", "two outputs");
        assert!(!directory.path("out").exists());
    }
    let directory = create_directory("");
    assert_rejected(&directory, "glpsol -m m.mod -o out -w ./out", "two outputs");
    directory.run("glpsol -m m.mod -w out", 0);
    assert_rejected(&directory, "glpsol -m m.mod -r out -o out", "will not be overwritten");
    #[cfg(unix)]
    directory.run("glpsol -m m.mod -o /dev/stdout -w /dev/stdout --log /dev/null -y /dev/null", 0);
}

#[cfg(target_os = "linux")]
#[test]
fn no_output_replaces_the_redirected_standard_output() {
    let directory = create_directory("");
    let run_redirected = |arguments, code| {
        let file = std::fs::File::create(directory.path("out")).unwrap();
        CapturedOutput::from_exit(
            directory.build_command(arguments).stdout(file).output().unwrap(),
            code,
        )
    };
    run_redirected("solve m.mod --sol out", 1).assert_logged("two outputs");
    run_redirected("solve m.mod --sol /dev/stdout", 0);
    assert!(directory.read("out").contains("Status:"));
}

#[test]
fn glpsol_log_is_deferred_until_its_file_is_known_not_to_be_a_table() {
    let directory = create_directory("check n = 2; table t IN 'CSV' '1.csv': S <- [k];");
    directory.run("glpsol -m m.mod --log 1.csv", 1);
    assert_eq!(directory.read("1.csv"), TABLE);
    for _ in 0..2 {
        assert_eq!(directory.run("glpsol -m m.mod --log log", 1).stdout, directory.read("log"));
    }
    assert_eq!(
        directory.run("glpsol -m quads.mod --check --log 1.csv", 0).stdout,
        directory.read("1.csv")
    );
}

#[test]
fn convert_writes_the_files_of_the_statements_before_solve() {
    let directory = create_directory("printf 'before' > 'out'; solve; printf 'after' > 'out';");
    directory.run("convert m.mod m.lp", 0);
    assert_eq!(directory.read("out"), "before");
}

#[test]
fn a_killed_runs_temporary_file_is_removed_and_a_live_runs_is_not() {
    let directory = TestDirectory::new();
    directory.write("endless.mod", crate::limits::SLOW_GENERATION_MODEL);
    let count_temporary_files = || {
        let paths = std::fs::read_dir(directory.path("")).unwrap().map(|it| it.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "tmp")).count()
    };
    let mut command = directory.build_command("glpsol -m endless.mod --tmlim 120 -y display");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    crate::wait_for_line(child.stdout.as_mut().unwrap(), "Reading model");
    directory.solve("cover.lp --sol best");
    let live_count = count_temporary_files();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((live_count, count_temporary_files()), (1, 1));
    directory.solve("cover.lp --sol best");
    assert_eq!(count_temporary_files(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn outputs_keep_the_bytes_of_a_windows_1252_model() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let directory = TestDirectory::new();
    let model = b"set S; var x{S} <= 1; maximize z: sum{s in S} x[s]; solve;
        printf{s in S} '%s', s; printf{s in S} '%s', s >> 'a\xF1o'; table t{s in S} OUT 'CSV' 'table': s;
        data; set S := 'Le\xF3n' 'Le\xF1n'; end;";
    std::fs::write(directory.path("m.mod"), model).unwrap();
    let arguments = "glpsol -m m.mod --log log --ranges ranges";
    let output = directory.build_command(arguments).output().unwrap();
    assert!(output.status.success());
    let names: [&[u8]; 4] = [b"log", b"ranges", b"table", b"a\xF1o"];
    let read_file = |name| std::fs::read(directory.path("").join(OsStr::from_bytes(name))).unwrap();
    for content in names.map(read_file).into_iter().chain([output.stdout]) {
        for name in [b"Le\xF3n", b"Le\xF1n"] {
            assert!(content.windows(4).any(|bytes| bytes == name), "{}", content.escape_ascii());
        }
    }
}
