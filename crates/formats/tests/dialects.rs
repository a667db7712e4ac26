//! Equivalent syntax variants, and malformed input that must be rejected. `|` represents a line
//! break.

use orbitope_files::{Diagnostic, Source};
use orbitope_formats::{
    Dialect, ParsedModel, glpk, read_lp, read_lp_as, read_mps, read_mps_as, read_solution, write_lp,
};
use orbitope_model::{Bounds, Problem};

fn create_source(text: &str) -> Source {
    Source::new("file", text.replace('|', "\n"))
}

fn parse_lp(body: &str) -> Result<ParsedModel, Diagnostic> {
    read_lp(&create_source(&format!("Minimize|obj: x + y|Subject To|{body}|End")))
}

fn parse_mps(body: &str) -> Result<ParsedModel, Diagnostic> {
    read_mps(&create_source(&format!("ROWS| N  obj| G  r|COLUMNS|{body}|ENDATA")))
}

fn unwrap_problem(result: Result<ParsedModel, Diagnostic>) -> Problem {
    result.unwrap_or_else(|error| panic!("{error}")).problem
}

#[track_caller]
fn assert_rejected<T: std::fmt::Debug>(result: Result<T, Diagnostic>, line: usize, cause: &str) {
    let error = result.expect_err(cause);
    assert!(error.line() == Some(line) && error.message().contains(cause), "{error}");
}

#[test]
fn lp_syntax_variants_are_equivalent() {
    for (canonical, other) in [
        ("c1: 2 x - y <= 3", "2*x + -y =< +3"),
        ("r: x - y >= 3", "r :\u{a0}x\u{a0}-\ry \\ remark\r> 3"),
        ("r: -1 <= x + y <= 3", "r: 4 >= x + y + 1 >= 0"),
        ("r: 0 x >= 2|s: 0 y <= 1", "r: 0 >= 2|s: <= 1"),
        ("r: x <= 1e20", "r: -inf <= x <= infinity"),
        ("SOS|s: S2:: x:1 y:2|st|r: 1 x >= 1", "s: S2 :: y : 2|x:1|r: 1 x >= 1"),
        ("Bounds|1 <= x <= 7|General|x", "Integers x|Bounds|0.5 <= x <= 6.999999999999999"),
        ("r: bin >= 1|General|x bin y", "r: bin >= 1|General| x| bin| y"),
    ] {
        assert_eq!(unwrap_problem(parse_lp(canonical)), unwrap_problem(parse_lp(other)), "{other}");
    }
    assert_eq!(
        unwrap_problem(parse_lp("r: -1 <= x <= 3")).row_bounds().to_vec(),
        [Bounds::new(-1.0, 3.0)]
    );
}

#[test]
fn malformed_lp_is_rejected() {
    for (body, cause) in [
        ("r: x <= 2 y|- x >= 0", "end of the row"),
        ("st - x >= 1", "keyword or a variable"),
        ("r: x <= y", "expected a number"),
        ("r: 11,5x <= 2", "not a number"),
        ("r: x + NaN <= 2", "not a number"),
        ("r: 1e999 x <= 2", "finite"),
        ("r: x >= 1e30", "infinite bound"),
        ("r: x−y <= 2", "found `−`"),
        ("r: x\u{fffd} <= 2", "U+FFFD"),
        ("r: x * y <= 2", "quadratic"),
        ("r: x^2 <= 2", "quadratic"),
        ("r: 1 <= x >= 0", "range"),
        ("r: x = 1 -> y <= 2", "binary"),
        ("s: S1:: x:1 x:2", "twice"),
    ] {
        assert_rejected(parse_lp(body), 4, cause);
    }
}

#[test]
fn mps_syntax_variants_are_equivalent() {
    for (canonical, other) in [
        (" x obj 1 r 2", "    x         obj       1|              r         2"),
        (" x obj 1 r 2| y r 3", " x obj 1| y r 3| x r 2"),
        (" x r 1|RHS| v r 4|BOUNDS| UP v x 5", " x r 1|RHS| r 4|BOUNDS| up x 5"),
        (" x r 1|BOUNDS| BV v x", " M 'MARKER' 'INTORG'| x r 1"),
        (" x r 1| y r 1|SOS| S2 s| x 1| y 2", " x r 1| y r 1|SOS| S2 SOS s 9| s y 2| x:1"),
    ] {
        assert_eq!(
            unwrap_problem(parse_mps(canonical)),
            unwrap_problem(parse_mps(other)),
            "{other}"
        );
    }
}

#[test]
fn malformed_mps_is_rejected() {
    for (body, line, cause) in [
        (" x r 1| y r 1| x r 1", 7, "already has a value"),
        (" x r 1|RHS| v r 1 r 2", 7, "already has a value"),
        (" x r 1|SOS| S1 s oops| x 1", 7, "not a number"),
        (" x r inf", 5, "finite"),
        (" x\u{a0} r 1", 5, "U+00A0"),
        (" x r 1|RHS v r 1", 6, "unexpected text"),
        (" x r 1|RHS r 1", 6, "unexpected text"),
        (" x r 1|BOUNDS| UP v x", 7, "expected"),
        (" x r 1|INDICATORS| IF r x 1", 7, "binary"),
        (" x r 1|ENDATA|QUADOBJ| x x 1", 7, "quadratic"),
        ("    x 1       r         1|    x 1       s         1", 6, "`s` is not declared"),
    ] {
        assert_rejected(parse_mps(body), line, cause);
    }
}

#[test]
fn repeated_warnings_are_counted() {
    let warnings = parse_lp(&"x + 1 >= 2|".repeat(1000)).unwrap().warnings;
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("999 more"));
}

#[test]
fn annotations_do_not_override_an_edit() {
    let mut original = unwrap_problem(parse_lp("r: 1 <= x + y <= 3"));
    original.objective_constant = 5.0;
    let mut bytes = Vec::new();
    write_lp(&original, &mut bytes).unwrap();
    let edited = String::from_utf8(bytes).unwrap().replace("y <= 3", "y + constant <= 3");
    let edited = unwrap_problem(read_lp(&create_source(&edited)));
    assert_eq!((edited.row_bounds().len(), edited.variables().len()), (2, 3));
    assert_eq!(edited.objective_constant, 0.0);
}

#[test]
fn solution_file_may_omit_zeros_and_rejects_invalid_lines() {
    let read = |text| read_solution(&create_source(text), &unwrap_problem(parse_lp("")));
    assert_eq!(read("# remark|=obj= 2|\ty\t2.5\r|").unwrap(), [0.0, 2.5]);
    assert_rejected(read("x 1|z 2"), 2, "no variable `z`");
    assert_rejected(read("x 1|x 2"), 2, "already");
    assert_rejected(read("x nan"), 1, "not a number");
    assert_rejected(read(""), 1, "empty");
}

#[test]
fn glpk_dialect_uses_glpk_bounds_constant_and_names() {
    let bounds = |problem: &Problem| {
        Vec::from_iter(problem.variables().iter().map(|it| (it.bounds.lower, it.bounds.upper)))
    };
    let text = "ROWS| N o|COLUMNS| x o 1| M 'MARKER' 'INTORG'| j o 1| k o 1| l o 1|\
                RHS| R o 10|BOUNDS| UP B x -2| LO B j -3| LI B k 2| UP B l 2.5|ENDATA";
    let read = unwrap_problem(read_mps_as(&create_source(text), Dialect::Glpk));
    assert_eq!(bounds(&read), [(0.0, -2.0), (-3.0, 1.0), (2.0, f64::INFINITY), (0.0, 2.5)]);
    assert_eq!(read.objective_constant, 10.0);

    let text = "min|x + y|st|x >= 0||y >= 0|bounds|-3 <= x <= 5|y >= 1|binary|x y|end";
    let read = unwrap_problem(read_lp_as(&create_source(text), Dialect::Glpk));
    assert_eq!(bounds(&read), [(-3.0, 5.0), (1.0, 1.0)]);
    let names = Vec::from_iter(read.row_bounds().indices().map(|row| read.row_name(row)));
    assert_eq!((read.objective_name.as_str(), names), ("obj", vec!["r.4", "r.6"]));
}

#[test]
fn malformed_glpk_files_are_rejected() {
    for (text, line, cause) in [
        ("i 1 f|e", 1, "the `p` line first"),
        ("p lp min 1 1 0|i 1 l 2", 2, "without its `e` line"),
        ("p lp min 1 1 2|a 1 1 2|a 1 1 3|e", 3, "already"),
        ("p lp min 1 1 2|a 1 1 2|e", 1, "declares 2 coefficients"),
        ("p lp min 1 1 0|j 2 f|e", 2, "exceeds the maximum"),
        ("p lp min 1 1 0|j 1 l 1,5|e", 2, "expected a number"),
        ("p lp min 4000000000 1 0|e", 1, "too short"),
    ] {
        assert_rejected(glpk::read_problem(&create_source(text)), line, cause);
    }
    let model = unwrap_problem(parse_lp("r: x + y >= 1"));
    for (text, line, cause) in [
        ("s bas 1 2 f f 1|e", 1, "`mip`"),
        ("s mip 1 3 o 1|e", 1, "1 rows and 2 columns"),
        ("s mip 1 2 o 1|i 1 1|j 1 1|e", 4, "column 2 has no line"),
    ] {
        let read = glpk::read_solution(&create_source(text), &model, glpk::SolutionKind::Integer);
        assert_rejected(read, line, cause);
    }
}

#[test]
fn glpk_writer_rejects_unsupported_features_by_name() {
    for (body, feature) in [
        ("Bounds|1 <= x <= 2|Semi-continuous|x", "semi-continuous variables"),
        ("SOS|s: S1:: x:1 y:2", "SOS constraints"),
        ("r: x = 1 -> y <= 2|Binary|x", "indicator constraints"),
    ] {
        let mut output = Vec::new();
        let error = glpk::write_problem(&unwrap_problem(parse_lp(body)), &mut output).unwrap_err();
        assert_eq!(error.to_string(), format!("the GLPK format does not support {feature}"));
        assert_eq!(output, b"");
    }
}
