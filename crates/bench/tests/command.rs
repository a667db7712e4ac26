//! The benchmark command, with scripts in place of the solvers so that their answers can be wrong.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// The one-point triangle has a single variable, and its optimum is 1.
const INSTANCE: &str = "hearts-1";

fn format_result(status: &str, objective: u8, x0: u8, seconds: f64) -> String {
    format!(
        r#"echo '{{"status":"{status}","objective":{objective},"bound":1,"nodes":1,"values":{{"x0":{x0}}},"seconds":{seconds}}}'"#
    )
}

// One test, since writing a script while another thread forks can make the script busy.
#[test]
fn wrong_answers_fail_and_right_ones_are_compared() {
    let directory = tempfile::tempdir().unwrap();
    let write_script = |name: &str, body: &str| {
        let path = directory.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    };
    let run_bench = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orbitope-bench"));
        command.args(arguments.split(' ')).args([INSTANCE, "--binary", "./product"]);
        let output = command.current_dir(&directory).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };

    for (product, arguments, expected_message) in [
        (format_result("optimal", 0, 0, 0.5), "verify", "claims the bound 0"),
        (format_result("optimal", 1, 0, 0.5), "verify", "not 1 as reported"),
        (format_result("time_limit", 2, 2, 0.5), "verify", "infeasible"),
        (format_result("time_limit", 0, 0, 0.5), "verify --must-finish", "unfinished"),
        (format_result("gap_limit", 0, 0, 0.5), "verify --gap 0.5", "not within the gap"),
        ("echo refused >&2; exit 1".to_owned(), "run --product-only", "refused"),
    ] {
        write_script("product", &product);
        let (passed, stdout) = run_bench(arguments);
        assert!(!passed && stdout.contains(expected_message), "{stdout}");
    }

    write_script("product", &format_result("optimal", 1, 1, 0.5));
    assert!(run_bench("verify --must-finish").0);

    // The peer is the second argument, and its time limit the seventh. HiGHS is fastest but wrong.
    let (right, wrong) = (format_result("optimal", 1, 1, 4.0), format_result("optimal", 0, 0, 1.0));
    let peers = format!("echo $2 $7 >> calls; if [ $2 = highs ]; then {wrong}; else {right}; fi");
    write_script("python", &peers);
    for _ in 0..2 {
        let (passed, stdout) =
            run_bench("run --python ./python --peers highs,scip,cbc --race --keep times.json");
        assert!(passed && stdout.contains("Worst ratio: 8.00 on hearts-1"), "{stdout}");
        assert!(stdout.contains("solved 1 of 1   ratio 8.00, at worst 8.00"), "{stdout}");
        let calls = fs::read_to_string(directory.path().join("calls")).unwrap();
        assert_eq!(calls, "highs 100\nscip 100\ncbc 4\n");
    }

    // The thread count is the fifth argument of the product.
    for (name, seconds) in [("product", 0.5), ("baseline", 1.5)] {
        write_script(
            name,
            &format!("echo {name} $5 >> builds; {}", format_result("optimal", 1, 1, seconds)),
        );
    }
    let (passed, stdout) = run_bench("run --baseline ./baseline --threads 3 --runs 1");
    assert!(passed && stdout.contains("hearts-1: geometric mean"), "{stdout}");
    assert!(stdout.contains("solved 1 of 1   ratio 3.00"), "{stdout}");
    let builds = fs::read_to_string(directory.path().join("builds")).unwrap();
    assert_eq!(builds, "baseline 3\nproduct 3\n");
    let (passed, stdout) = run_bench("scaling");
    assert!(!passed && stdout.contains("lacks `work`"), "{stdout}");

    let write_scaling_product = |work: &str| {
        let counts = format!(r#""work":'{work}',"critical_path":'$((100 + 1600 / $5))',"nodes""#);
        write_script(
            "product",
            &format_result("optimal", 1, 1, 0.5).replace(r#""nodes""#, &counts),
        );
    };
    write_scaling_product("1700");
    let (passed, stdout) = run_bench("scaling --threads 16");
    let row = stdout.lines().last().unwrap().split_whitespace();
    assert!(passed && row.eq([INSTANCE, "16", "0.500", "1.00", "200", "53.1%"]), "{stdout}");
    assert!(!run_bench("scaling --min-nodes 2").0 && !run_bench("scaling --min-seconds 0.6").0);
    // The process ID makes the work differ between runs.
    write_scaling_product("$$");
    let (passed, stdout) = run_bench("scaling");
    assert!(!passed && stdout.contains("two runs with 16 threads differ"), "{stdout}");
}
