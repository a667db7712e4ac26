//! Checkpoints and estimates.

use crate::TestDirectory;

#[test]
fn the_same_command_resumes_after_a_limit() {
    let directory = TestDirectory::new();
    let command =
        "solve hearts.mod -D n=12 --json --checkpoint run.gz --set NodeLimit=1e6 --threads 1";
    assert_eq!(directory.run(command, 0).json()["status"], "node_limit");
    let mut results =
        (0..50).map(|_| directory.run(command, 0).assert_logged("Resuming after").json());
    let result = results.find(|result| result["status"] != "node_limit").unwrap();
    assert_eq!((&result["status"], &result["objective"]), (&"optimal".into(), &25.into()));
}

#[test]
fn wrong_files_and_options_are_rejected() {
    let directory = TestDirectory::new();
    directory.solve("quads.mod --checkpoint run");
    let saved = directory.read("run");
    directory
        .run("solve quads.mod -D n=5 --checkpoint run", 1)
        .assert_logged("run: the checkpoint belongs to another");
    directory.run("solve quads.mod --checkpoint run --sol run", 1).assert_logged("two outputs");
    assert_eq!(directory.read("run"), saved);
    directory
        .run("solve quads.mod --checkpoint cover.lp", 1)
        .assert_logged("not an Orbitope checkpoint");
    directory.run("solve quads.mod --checkpoint run --checkpoint-every 0", 2);
    directory.run("solve quads.mod --checkpoint-every 5", 2);
    directory.run("solve quads.mod --scheduler tcp://127.0.0.1:8786", 1).assert_logged("[cluster]");
}

#[test]
fn estimate_reads_a_checkpoint_without_changing_it() {
    let directory = TestDirectory::new();
    directory.solve("hearts.mod -D n=18 --checkpoint run --set NodeLimit=1e6");
    let saved = directory.read("run");
    let output =
        directory.run("estimate hearts.mod -D n=18 --checkpoint run --set NodeLimit=3e6 --json", 0);
    assert!(
        output.assert_logged("Resuming after").json()["core_hours_left"].as_f64().unwrap() > 1.0
    );
    assert_eq!(directory.read("run"), saved);
    assert!(directory.run("estimate cover.lp", 0).stdout.contains("the trial ended as optimal"));
}

#[cfg(unix)]
#[test]
fn sigterm_and_sigint_save_and_sigkill_leaves_the_last_checkpoint() {
    use std::process::{Command, Stdio};

    let (directory, model) = (TestDirectory::new(), "hearts.mod -D n=22 --checkpoint run");
    for (signal, interval, code) in
        [("TERM", 600.0, Some(143)), ("INT", 600.0, Some(130)), ("KILL", 0.01, None)]
    {
        let mut command = directory.build_command(&format!(
            "solve {model} --checkpoint-every {interval} --time-limit 120"
        ));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        crate::wait_for_line(child.stderr.as_mut().unwrap(), "%");
        directory
            .run(&format!("solve {model} --set NodeLimit=1"), 1)
            .assert_logged("in use by another run");
        while code.is_none() && !directory.path("run").exists() {
            std::thread::yield_now();
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), code);
        directory
            .run(&format!("solve {model} --set NodeLimit=1"), 0)
            .assert_logged("Resuming after");
        std::fs::remove_file(directory.path("run")).unwrap();
        // Only the three models remain: no lock file and no temporary file.
        assert_eq!(std::fs::read_dir(directory.path("")).unwrap().count(), 3);
    }
}

#[cfg(unix)]
#[test]
fn a_failed_last_save_is_an_error_after_the_solution_is_written() {
    use std::process::{Command, Stdio};

    let directory = TestDirectory::new();
    let arguments = "solve hearts.mod -D n=22 --checkpoint run --sol best --time-limit 120";
    let mut command = directory.build_command(arguments);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    crate::wait_for_line(child.stderr.as_mut().unwrap(), "%");
    std::fs::create_dir(directory.path("run")).unwrap();
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let output = crate::CapturedOutput::from_exit(child.wait_with_output().unwrap(), 1);
    assert!(
        output.assert_logged("error: run: the search was not saved").stdout.contains("Objective:")
    );
    directory.run("check hearts.mod -D n=22 best", 0);
}
