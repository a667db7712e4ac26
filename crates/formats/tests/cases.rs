//! The LP and MPS files of `tests/cases`, against their expected results.

use std::fs;
use std::path::{Path, PathBuf};

use orbitope_base::Idx;
use orbitope_files::{Diagnostic, Source};
use orbitope_formats::{ParsedModel, read_lp, read_mps};
use orbitope_model::{Bounds, Problem};

fn get_case_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases").join(name)
}

fn read_case(name: &str) -> Result<ParsedModel, Diagnostic> {
    let source = Source::read(&get_case_path(name))?;
    if name.ends_with(".lp") { read_lp(&source) } else { read_mps(&source) }
}

/// The name, status and objective value or line of each case.
fn list_cases() -> Vec<[String; 3]> {
    let table = fs::read_to_string(get_case_path("expected.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    let rows = rows.filter(|fields| !fields[0].ends_with(".mod"));
    rows.map(|fields| [0, 1, 2].map(|field| fields[field].to_owned())).collect()
}

/// Returns the optimum over the multiples of 0.5 from -10 to 10, a grid that contains the optimum
/// of each reader case.
fn find_grid_optimum(problem: &Problem) -> Option<f64> {
    fn search_grid(problem: &Problem, values: &mut Vec<f64>, best: &mut Option<f64>) {
        let Some(variable) = problem.variables().get(values.len()) else {
            let reporter = orbitope_check::check(problem, values);
            let improves = |best: f64| problem.sense.sign() * (reporter.objective - best) < 0.0;
            if reporter.violations.is_empty() && best.is_none_or(improves) {
                *best = Some(reporter.objective);
            }
            return;
        };
        let within = |bounds: Bounds, value| (bounds.lower..=bounds.upper).contains(&value);
        for value in (-20..=20).map(|halves| f64::from(halves) / 2.0) {
            values.push(value);
            let is_consistent = problem.row_bounds().enumerated().all(|(row, &bounds)| {
                let terms = problem.row_terms(row).iter();
                let activity =
                    terms.map(|term| Some(term.coefficient * values.get(term.col.index())?));
                activity.sum::<Option<f64>>().is_none_or(|activity| within(bounds, activity))
            });
            if is_consistent && (value == 0.0 || within(variable.bounds, value)) {
                search_grid(problem, values, best);
            }
            values.pop();
        }
    }
    let mut best = None;
    search_grid(problem, &mut Vec::new(), &mut best);
    best
}

#[test]
fn each_case_parses_to_a_model_with_the_expected_result() {
    for [name, status, value] in list_cases() {
        if status == "error" {
            let error = read_case(&name).expect_err(&name).to_string();
            assert!(error.contains(&format!("{name}:{value}:")), "{error}");
            continue;
        }
        let ParsedModel { problem, extensions, .. } =
            read_case(&name).unwrap_or_else(|error| panic!("{error}"));
        // The command line's tests solve these.
        if name.starts_with("solve_") || !extensions.is_empty() {
            assert_ne!(problem.nonzero_count(), 0, "{name}");
        } else if status == "unbounded" {
            assert_eq!(problem.variables().first().unwrap().bounds.upper, f64::INFINITY);
        } else {
            assert_eq!(find_grid_optimum(&problem), value.parse().ok(), "{name}");
        }
    }
}

#[test]
fn exactly_the_ambiguous_cases_warn() {
    let warns = |name: &String| read_case(name).is_ok_and(|parsed| !parsed.warnings.is_empty());
    let warned = Vec::from_iter(list_cases().into_iter().map(|[name, ..]| name).filter(warns));
    let expected = [
        "mps_objective_constant.mps",
        "mps_negative_upper.mps",
        "mps_marker_no_bounds.mps",
        "mps_two_rhs_vectors.mps",
        "lp_constant_on_left.lp",
        "lp_negative_upper.lp",
        "lp_binary_with_bounds.lp",
        "lp_gurobi_hyphen_names.lp",
        "mps_pulp_sense_comment.mps",
        "file_no_end.lp",
    ];
    assert_eq!(warned, expected);
}

#[test]
fn the_checker_accepts_rounded_decimals_but_no_point_near_a_fractional_solution() {
    let passes =
        |problem, values: &[f64]| orbitope_check::check(problem, values).violations.is_empty();
    let decimals = read_case("solve_decimal_rounding.lp").unwrap().problem;
    assert!(passes(&decimals, &[7.0, 3.0, 1.0, 1.0]));
    assert!(!passes(&decimals, &[8.0, 3.0, 1.0, 1.0]));

    let large = read_case("solve_large_right_sides.lp").unwrap().problem;
    let (first_rhs, second_rhs) = (10000000012761.0_f64, 10000000012176.0);
    let (a, b) = (
        (67.0 * second_rhs - 21.0 * first_rhs) / 3876.0,
        (66.0 * first_rhs - 26.0 * second_rhs) / 3876.0,
    );
    for point in
        [[a.floor(), b.floor()], [a.floor(), b.ceil()], [a.ceil(), b.floor()], [a.ceil(), b.ceil()]]
    {
        assert!(!passes(&large, &point));
    }
}
