//! The problems that models generate, and the values that the statements after `solve` read.

mod common;

use std::path::Path;

use common::{capture_output, describe_problem, run_model, run_with_options};
use orbitope_files::Source;
use orbitope_mathprog::{Epilogue, Error, GeneratedModel, Options, Solution, generate};
use orbitope_model::BasisStatus::{AtLower, AtUpper, Basic};

fn generate_case(name: &str) -> Result<GeneratedModel, Error> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{name}.mod"));
    generate(&Source::read(&path).unwrap(), &[], &Options::default(), &mut Vec::new())
}

fn describe_case(name: &str) -> Vec<String> {
    describe_problem(&generate_case(name).unwrap().problem)
}

fn create_override_options(name: &str, value: &str) -> Options {
    Options { overrides: vec![(name.into(), value.into())], ..Options::default() }
}

#[test]
fn invalid_cases_report_their_line() {
    for (name, line) in
        [("bad_subscript_range", 4), ("bad_strict_inequality", 4), ("bad_nonlinear", 5)]
    {
        let Err(Error::Input(diagnostic)) = generate_case(name) else {
            panic!("{name} was accepted")
        };
        assert_eq!(diagnostic.line(), Some(line), "{diagnostic}");
    }
}

#[test]
fn arithmetic_matches_glpk() {
    assert_eq!(describe_case("mod_precedence")[2], "need: 1 x [520.5, inf]");
    assert_eq!(describe_case("mod_negative_rounding")[2], "need: 1 x [-2213, inf]");
}

#[test]
fn constants_move_to_bounds_and_later_objectives_are_free_rows() {
    let expected = [
        "Minimize 100",
        "x [-inf, inf] cost -1",
        "y [-inf, inf] cost 1",
        "z [-inf, inf] cost 1",
        "other: 1 y 1 z [-inf, inf]",
        "up: 1 x [-1, 6]",
        "down: 1 y [4, 9]",
        "both: 2 z [6, inf]",
    ];
    assert_eq!(describe_case("mod_constants_and_ranges"), expected);
}

#[test]
fn data_tables_give_names_bounds_and_costs() {
    let expected = [
        "x[mill,north-1] [3, inf] cost 2",
        "x[mill,south.2] [7, inf] cost 9",
        "x['old farm',north-1] [6, inf] cost 4",
        "x['old farm',south.2] [2, inf] cost 5",
    ];
    assert_eq!(describe_case("mod_data_tables")[1..], expected);
}

#[test]
fn variables_are_free_and_keywords_are_names() {
    assert_eq!(describe_case("mod_free_by_default")[2], "k integer [-inf, inf] cost 1");
    assert_eq!(
        describe_case("mod_keywords_as_names")[2..],
        ["max [0, inf] cost 3", "need: 1 min 1 max [6, inf]"]
    );
}

#[test]
fn non_utf8_comments_and_a_missing_end_are_accepted() {
    assert_eq!(describe_case("file_latin1_comment")[3], "shop: 3 tables 1 boards [-inf, 11]");
    assert_eq!(describe_case("file_latin1_comment"), describe_case("file_missing_end"));
    assert_eq!(generate_case("file_latin1_comment").unwrap().warnings.len(), 0);
    assert_eq!(generate_case("file_missing_end").unwrap().warnings.len(), 1);
}

#[test]
fn duplicate_terms_are_merged_and_unused_variables_are_dropped() {
    let model = "var x{1..3} binary >= 1; var y <= Infinity; var z;
        c: x[1] + x[2] + x[1] / 2 + z >= z - y; empty: 0 * x[3] >= 1;";
    let expected = [
        "x[1] integer [1, 1] cost 0",
        "x[2] integer [1, 1] cost 0",
        "y [-inf, inf] cost 0",
        "c: 1.5 x[1] 1 x[2] 1 y [0, inf]",
        "empty: [1, inf]",
    ];
    assert_eq!(describe_problem(&run_model(model).0.problem)[1..], expected);
}

#[test]
fn overrides_take_precedence_and_are_validated() {
    for model in ["param n := 2 <= 9; display n;", "param n <= 9; display n; data; param n := 2;"] {
        assert_eq!(capture_output(model), "n = 2");
        assert!(
            run_with_options(model, &create_override_options("n", "7"))
                .unwrap()
                .1
                .ends_with("n = 7\n")
        );
    }
    let get_error_message = |name, value| {
        run_with_options("param size integer <= 9; set S;", &create_override_options(name, value))
            .unwrap_err()
            .to_string()
    };
    assert!(get_error_message("size", "10").contains("must be <= 9"));
    assert!(get_error_message("size", "1.5").contains("must be an integer"));
    assert!(get_error_message("size", "big").contains("needs a number"));
    assert!(get_error_message("sise", "1").contains("did you mean `size`?"));
    assert!(get_error_message("S", "1").contains("no scalar parameter"));
}

#[test]
fn data_files_replace_the_data_section() {
    let model =
        Source::new("m.mod", "param a; param b; printf '%d', a + b; data; param a := 1; end;");
    let data = [
        Source::new("a.dat", "data; param a := 20; end;"),
        Source::new("b.dat", "param b 300; end;"),
    ];
    let mut output = Vec::new();
    generate(&model, &data, &Options::default(), &mut output).unwrap();
    assert_eq!(output, b"320");
}

#[test]
fn suffixes_read_the_solution() {
    let model = "var x{1..2} >= 0, <= 4; var idle >= 3; first: x[1] <= 9;
        minimize cost: x[1] + 2 * x[2]; need: sum{i in 1..2} x[i] + 1 >= 6;
        solve; param twice := 2 * x[2];
        printf '%g ', twice; printf '%g %g %g ', cost, idle, need.lb;
        printf{i in 1..2} '%g %g %g ', x[i], x[i].dual, x[i].status;
        printf '%g %g %g %g', need, need.dual, need.status, first.status;";
    let epilogue = run_model(model).0.epilogue;
    assert_eq!(epilogue.objective_position(), Some(1));
    let vertex = orbitope_model::BasicSolution {
        values: vec![4.0, 1.0].into(),
        duals: vec![0.0, 2.0].into(),
        reduced_costs: vec![-1.0, 0.0].into(),
        basis: orbitope_model::Basis {
            cols: vec![AtUpper, Basic].into(),
            rows: vec![Basic, AtLower].into(),
        },
    };
    let solution = Solution { values: &vertex.values, vertex: Some(&vertex) };
    let mut output = Vec::new();
    epilogue.finish(Some(&solution), &mut output).unwrap();
    assert_eq!(String::from_utf8(output).unwrap(), "2 6 3 5 4 -1 3 1 0 1 5 2 2 1");
}

const _: fn() = || {
    fn assert_send_sync<T: Send + Sync>() {}
    assert_send_sync::<Epilogue>();
};
