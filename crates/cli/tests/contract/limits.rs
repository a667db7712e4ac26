//! Early termination: the time limit, the gap and Ctrl-C.

use serde_json::Value;

use crate::TestDirectory;

/// No solver can prove this model optimal, so only a limit ends its solve.
const INTRACTABLE_MODEL: &str = "hearts.mod -D n=22";

/// A model whose generation would take days.
pub const SLOW_GENERATION_MODEL: &str = "
param total := sum{i in 1..1e5, j in 1..1e5, k in 1..1e4} (i * j + k) mod 7;
var x binary;
maximize gain: total * x;
end;
";

/// The result has a solution below its bound, and `best.sol` holds that solution.
#[track_caller]
fn assert_incumbent_is_saved(directory: &TestDirectory, result: &Value) {
    let objective = result["objective"].as_f64().unwrap();
    assert!(objective < result["bound"].as_f64().unwrap(), "{result}");
    let checked = directory.run(&format!("check {INTRACTABLE_MODEL} best.sol"), 0).stdout;
    assert_eq!(checked, format!("Solution:  feasible\nObjective: {objective}\n"));
}

#[test]
fn the_time_limit_keeps_the_best_solution() {
    let directory = TestDirectory::new();
    let result =
        directory.solve(&format!("{INTRACTABLE_MODEL} --time-limit 3 --threads 1 --sol best.sol"));
    assert_eq!(result["status"], "time_limit");
    assert_incumbent_is_saved(&directory, &result);
}

#[test]
fn the_time_limit_covers_generation() {
    let directory = TestDirectory::new();
    directory.write("endless.mod", SLOW_GENERATION_MODEL);
    let result = directory.solve("endless.mod --time-limit 0.1");
    assert_eq!(result["status"], "time_limit");
    assert!(result["objective"].is_null() && result["engine"].is_null());
}

#[test]
fn the_memory_limit_keeps_the_best_solution() {
    let directory = TestDirectory::new();
    let limits = "--set MemLimit=0.03 --set PoolSearchMode=2 --set PoolSolutions=1e9";
    let result =
        directory.solve(&format!("{INTRACTABLE_MODEL} {limits} --time-limit 120 --sol best.sol"));
    assert_eq!(result["status"], "memory_limit");
    assert_incumbent_is_saved(&directory, &result);
}

#[test]
fn the_memory_limit_covers_generation() {
    let directory = TestDirectory::new();
    directory.write("large.mod", "var x{1..4e7};\nminimize z: sum{i in 1..4e7} x[i];\nend;\n");
    let result = directory.solve("large.mod --set MemLimit=0.02");
    assert_eq!(result["status"], "memory_limit");
    assert!(result["engine"].is_null());
}

#[test]
fn gap_limit_is_not_reported_as_optimal() {
    let directory = TestDirectory::new();
    let result = directory.solve(&format!("{INTRACTABLE_MODEL} --gap 10 --sol best.sol"));
    assert_eq!(result["status"], "gap_limit");
    assert_incumbent_is_saved(&directory, &result);
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::CapturedOutput;

    /// Sends Ctrl-C once a line of the log satisfies `is_ready`.
    fn interrupt_solve(
        directory: &TestDirectory,
        arguments: &str,
        is_ready: fn(&str) -> bool,
    ) -> Value {
        let mut command =
            directory.build_command(&format!("solve --json --time-limit 120 {arguments}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.as_mut().unwrap());
        let was_ready = log.lines().any(|line| is_ready(&line.unwrap()));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let result = CapturedOutput::from_exit(child.wait_with_output().unwrap(), 130).json();
        assert!(was_ready);
        assert_eq!(result["status"], "interrupted");
        result
    }

    #[test]
    fn ctrl_c_keeps_the_best_solution() {
        let directory = TestDirectory::new();
        // A row of the progress table has a gap, beside the completed fraction, once there is a solution.
        let has_solution = |line: &str| line.matches('%').count() == 2;
        let result = interrupt_solve(
            &directory,
            &format!("{INTRACTABLE_MODEL} --sol best.sol"),
            has_solution,
        );
        assert_incumbent_is_saved(&directory, &result);
    }

    #[test]
    fn ctrl_c_stops_generation() {
        let directory = TestDirectory::new();
        directory.write("endless.mod", SLOW_GENERATION_MODEL);
        let result =
            interrupt_solve(&directory, "endless.mod", |line| line.starts_with("Orbitope"));
        assert!(result["objective"].is_null());
    }

    #[test]
    fn the_time_limit_covers_a_read_that_never_ends() {
        let directory = TestDirectory::new();
        let (reader, _open_writer) = std::io::pipe().unwrap();
        let mut command =
            directory.build_command("solve /dev/stdin --format lp --json --time-limit 0.1");
        let result = CapturedOutput::from_exit(command.stdin(reader).output().unwrap(), 0).json();
        assert_eq!(result["status"], "time_limit");
    }
}
