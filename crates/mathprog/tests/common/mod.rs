//! Helpers shared by the tests.
#![allow(dead_code, reason = "each test file uses only some of them")]

use orbitope_files::{Diagnostic, Source};
use orbitope_mathprog::{Error, GeneratedModel, Options, generate};
use orbitope_model::{Bounds, Problem};

pub fn run_with_options(model: &str, options: &Options) -> Result<(GeneratedModel, String), Error> {
    let mut output = Vec::new();
    let generated = generate(&Source::new("test.mod", model), &[], options, &mut output)?;
    Ok((generated, String::from_utf8(output).unwrap()))
}

pub fn run_model(model: &str) -> (GeneratedModel, String) {
    run_with_options(model, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs `model` and returns its output, without the `display` headers and with its lines joined by
/// `|`.
pub fn capture_output(model: &str) -> String {
    let output = run_model(model).1;
    let lines = output.lines().filter(|line| !line.starts_with("Display statement"));
    lines.map(str::trim).collect::<Vec<_>>().join("|")
}

pub fn expect_input_error(model: &str) -> Diagnostic {
    match run_with_options(model, &Options::default()) {
        Err(Error::Input(diagnostic)) => diagnostic,
        other => panic!("expected an input error for {model:.200}, got {other:?}"),
    }
}

#[track_caller]
pub fn assert_rejected(model: &str, expected: &str) {
    let message = expect_input_error(model).to_string();
    assert!(message.contains(expected), "`{expected}` is not in:\n{message}");
}

/// Formats one line for the objective constant, each variable and each row.
pub fn describe_problem(problem: &Problem) -> Vec<String> {
    let range = |bounds: Bounds| format!("[{}, {}]", bounds.lower + 0.0, bounds.upper + 0.0);
    let mut lines = vec![format!("{:?} {}", problem.sense, problem.objective_constant + 0.0)];
    for (col, variable) in problem.variables().enumerated() {
        let kind = if variable.kind.is_integer() { " integer" } else { "" };
        let name = problem.variable_name(col);
        lines.push(format!("{name}{kind} {} cost {}", range(variable.bounds), variable.cost));
    }
    for (row, &bounds) in problem.row_bounds().enumerated() {
        let terms = problem.row_terms(row).iter();
        let terms =
            terms.map(|term| format!("{} {} ", term.coefficient, problem.variable_name(term.col)));
        lines.push(format!(
            "{}: {}{}",
            problem.row_name(row),
            terms.collect::<String>(),
            range(bounds)
        ));
    }
    lines
}
