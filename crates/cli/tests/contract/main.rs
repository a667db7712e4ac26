//! The command-line contract, tested end to end.

mod analysis;
mod cases;
mod checkpoints;
mod dialects;
mod files;
mod glpsol;
mod limits;
mod outputs;
mod puzzles;
mod results;
mod tables;
mod usage;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Choosing `a` and `b`, for 5, is the only optimum.
const COVER_LP: &str = "Minimize
 cost: 2 a + 3 b + 4 c
Subject To
 ab: a + b >= 1
 bc: b + c >= 1
 ca: c + a >= 1
Binary
 a b c
End
";

/// A temporary directory to run commands in. It holds `hearts.mod`, `quads.mod` and `cover.lp`.
struct TestDirectory(TempDir);

impl TestDirectory {
    fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        directory.write("hearts.mod", include_str!("../../../../examples/love_hearts.mod"));
        directory.write("quads.mod", include_str!("../../../../examples/quad_spoiling.mod"));
        directory.write("cover.lp", COVER_LP);
        directory
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Builds an `orbitope` command with these space-separated arguments.
    fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orbitope"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs `orbitope`, which must end with exit status `code`.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> CapturedOutput {
        CapturedOutput::from_exit(self.build_command(arguments).output().unwrap(), code)
    }

    /// The result of `orbitope solve --json`.
    #[track_caller]
    fn solve(&self, arguments: &str) -> Value {
        self.run(&format!("solve --json {arguments}"), 0).json()
    }
}

/// Reads a running command's output up to the first line that contains `text`.
#[track_caller]
fn wait_for_line(stream: impl Read, text: &str) {
    assert!(BufReader::new(stream).lines().any(|line| line.unwrap().contains(text)));
}

struct CapturedOutput {
    stdout: String,
    stderr: String,
}

impl CapturedOutput {
    #[track_caller]
    fn from_exit(output: Output, code: i32) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stdout}\n{stderr}");
        Self { stdout, stderr }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_logged(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "`{text}` is not in:\n{}", self.stderr);
        self
    }
}
