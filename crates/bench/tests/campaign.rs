//! A seeded slice of the differential campaign, and every case that it ever failed on.

use std::fs;
use std::process::Command;

fn build_command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_orbitope-bench"))
}

#[track_caller]
fn assert_passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout.into_owned()
}

#[test]
fn random_models_of_every_shape_get_the_exact_answer() {
    assert_passes(build_command().args(["campaign", "--models", "6000"]));
}

#[test]
fn extreme_bounds_costs_and_lazy_big_m_rows_get_the_exact_answer() {
    let shapes = "far-bounds,penalties,lazy-big-m";
    assert_passes(build_command().args(["campaign", "--shapes", shapes, "--models", "4500"]));
}

/// A bug in the use of symmetry shows only where it discards every optimum, which is rare.
#[test]
fn symmetric_models_keep_an_optimum() {
    assert_passes(build_command().args(["campaign", "--shapes", "symmetric", "--models", "6000"]));
}

#[test]
fn every_thread_count_gets_the_exact_answer() {
    assert_passes(build_command().args(["campaign", "--threads", "1,2,16", "--models", "300"]));
}

#[test]
fn the_sixteenth_thread_takes_part_in_parallel_models() {
    let arguments = ["campaign", "--shapes", "parallel", "--threads", "15,16", "--models", "6"];
    let stdout = assert_passes(build_command().args(arguments));
    let (_, count) = stdout.split_once("between 15 and 16 threads: ").unwrap();
    assert!(count.trim().parse::<u32>().unwrap() > 0, "{stdout}");
}

#[test]
fn regression_cases_pass() {
    let files = fs::read_dir("regressions").unwrap().map(|entry| entry.unwrap().path());
    assert_passes(build_command().arg("replay").args(files));
}
