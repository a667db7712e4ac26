//! Checkpoint files: frozen files, damaged files, and those of other models.

use std::fs;

use orbitope::{Bounds, Checkpoint, Col, Event, Idx, Problem, SolveError, Status};

use orbitope_checkpoint::{Codec, add_header};

use crate::{
    assert_optimum, build_knapsack, create_job, get_repository_root, load_example, load_hearts,
    load_quads, solve_directly, solve_with,
};

fn read_frozen_file(name: &str) -> String {
    fs::read_to_string(get_repository_root().join(format!("tests/checkpoints/{name}.checkpoint")))
        .unwrap()
}

/// These files must never be regenerated: every release has to resume them.
#[test]
fn frozen_files_are_read_unchanged_and_resumed() {
    for (name, problem) in [
        ("hearts.v1", load_hearts()),
        ("quads.v1", load_quads()),
        ("knapsack.v1", build_knapsack()),
        ("knapsack.v2", build_knapsack()),
    ] {
        let (text, codec) = (read_frozen_file(name), Codec::new(&problem));
        let (snapshot, seconds) = codec.read(&text).unwrap();
        assert_eq!(snapshot.open_subproblems.pseudocosts.is_empty(), name.ends_with("v1"));
        let rewritten = codec.write(&snapshot, seconds).replace(",\"pseudocosts\":[]", "");
        assert_eq!(rewritten.lines().nth(1), text.lines().nth(1), "{name}");

        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("run");
        fs::write(&path, text.replace('\n', "\r\n")).unwrap();
        let resumed = solve_with(&path, &problem, &[]).unwrap();
        assert_optimum(&resumed, solve_directly(&problem).bound);
        // Each file was saved in the second half of its search.
        assert!(
            (1..snapshot.node_count).contains(&resumed.nodes),
            "{name}: {} nodes",
            resumed.nodes
        );
    }
}

#[track_caller]
fn assert_rejected(text: &str, problem: &Problem, cause: &str) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    fs::write(&path, text).unwrap();
    let error = solve_with(&path, problem, &[]).unwrap_err();
    assert!(
        matches!(error, SolveError::Checkpoint { .. }) && error.to_string().contains(cause),
        "{error}"
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn an_invalid_file_is_rejected_and_not_modified() {
    let (text, problem) = (read_frozen_file("hearts.v1"), load_hearts());
    assert_rejected("", &problem, "not an Orbitope checkpoint");
    assert_rejected("my notes\n", &problem, "not an Orbitope checkpoint");
    assert_rejected(&text[..text.len() / 2], &problem, "damaged");
    assert_rejected(&text.replacen(",0.0,0.0]", ",1.0,1.0]", 1), &problem, "damaged");
    assert_rejected(&text.replacen("checkpoint 1", "checkpoint 3", 1), &problem, "later release");

    let body = text.lines().nth(1).unwrap();
    for (part, replacement) in [
        ("\"incumbent\":[", "\"incumbent\":[[78,1.0],"),
        ("\"incumbent\":[", "\"incumbent\":[[0,1.0],[1,1.0],[2,1.0],"),
        ("\"regions\":[", "\"regions\":[[1,[]],"),
        ("\"open\":[", "\"open\":[[9999,null,0.1],"),
    ] {
        assert_rejected(&add_header(1, &body.replacen(part, replacement, 1)), &problem, "damaged");
    }
}

#[test]
fn invalid_pseudocosts_are_rejected() {
    let (text, problem) = (read_frozen_file("knapsack.v2"), build_knapsack());
    let body = text.lines().nth(1).unwrap();
    let (other_keys, _) = body.split_once(",\"pseudocosts\"").unwrap();
    for (entries, cause) in [
        ("[28,[1.0,1.0],[1,1]]", "variable index"),
        ("[0,[-1.0,1.0],[1,1]]", "pseudocost rate"),
        ("[0,[1.0,1e300],[1,1]]", "pseudocost rate"),
        ("[0,[1.0,null],[1,1]]", "damaged"),
        ("[0,[1.0,1.0],[1,4294967295]]", "pseudocost count"),
        ("[0,[1.0,1.0],[1,1]],[0,[1.0,1.0],[1,1]]", "two pseudocost entries"),
    ] {
        let body = format!("{other_keys},\"pseudocosts\":[{entries}]}}");
        assert_rejected(&add_header(2, &body), &problem, cause);
    }
    assert_rejected(&add_header(1, body), &problem, "absent in version 1");
    assert_rejected(&add_header(2, &format!("{other_keys}}}")), &problem, "present in version 2");
}

#[test]
fn the_fingerprint_detects_every_change_except_row_order() {
    let (text, problem) = (read_frozen_file("hearts.v1"), load_hearts());
    let changes: [fn(&mut Problem); 4] = [
        |problem| problem.variable_mut(Col::new(7)).cost = 2.0,
        |problem| problem.variable_mut(Col::new(7)).bounds = Bounds::exactly(0.0),
        |problem| problem.set_row_bounds(orbitope::Row::new(3), Bounds::at_most(3.0)),
        |problem| problem.objective_constant = 1.0,
    ];
    for change in changes {
        let mut other = problem.clone();
        change(&mut other);
        assert_rejected(&text, &other, "another model");
    }

    let mut reversed = Problem::default();
    reversed.sense = problem.sense;
    problem.variables().iter().for_each(|&variable| _ = reversed.add_variable("", variable));
    for (row, &bounds) in problem.row_bounds().enumerated().rev() {
        reversed.add_row("", bounds, problem.row_terms(row).iter().rev().copied());
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    fs::write(&path, text).unwrap();
    assert_eq!(solve_with(&path, &reversed, &[]).unwrap().status, Status::Optimal);
}

#[test]
fn a_file_that_cannot_be_written_is_reported_before_the_search() {
    let directory = tempfile::tempdir().unwrap();
    for path in [directory.path().join("missing/run"), directory.path().to_owned()] {
        assert!(matches!(
            solve_with(&path, &load_hearts(), &[]),
            Err(SolveError::Checkpoint { .. })
        ));
    }
}

#[test]
fn a_checkpoint_is_locked_for_the_length_of_a_solve() {
    let (directory, problem) = (tempfile::tempdir().unwrap(), load_example("love_hearts.mod", 6));
    let path = directory.path().join("run");
    let mut second_result = None;
    let first_job = create_job(&[]).with_checkpoint(Checkpoint::new(&path));
    let mut on_event =
        |_| _ = second_result.get_or_insert_with(|| solve_with(&path, &problem, &[]));
    assert_optimum(&first_job.solve(&problem, &mut on_event).unwrap(), 10.0);
    assert!(second_result.unwrap().unwrap_err().to_string().contains("in use by another run"));
    assert_optimum(&solve_with(&path, &problem, &[]).unwrap(), 10.0);
}

#[test]
fn only_a_failed_last_save_is_an_error_and_it_holds_the_answer() {
    let problem = load_example("love_hearts.mod", 10);
    let optimum = solve_directly(&problem).bound;
    for is_repaired in [false, true] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("run");
        let (mut is_blocked, mut warning_count) = (false, 0);
        // A directory in the file's position makes a save fail.
        let mut on_event = |event| {
            if !std::mem::replace(&mut is_blocked, true) {
                fs::create_dir(&path).unwrap();
            } else if matches!(event, Event::Log(orbitope::LogEntry::Warning(message)) if message.contains("cannot write"))
            {
                warning_count += 1;
                if is_repaired {
                    fs::remove_dir(&path).unwrap();
                }
            }
        };
        let job =
            create_job(&[("Threads", 1.0)]).with_checkpoint(Checkpoint::new(&path).every(1e-9));
        match (job.solve(&problem, &mut on_event), is_repaired) {
            (Ok(answer), true) => assert_optimum(&answer, optimum),
            (Err(SolveError::CheckpointNotSaved { answer, .. }), false) => {
                assert_optimum(&answer, optimum);
            }
            (result, _) => panic!("is_repaired = {is_repaired}: {result:?}"),
        }
        assert!(warning_count > 0);
    }
}
