//! Error messages, the documented limits, and the time limit.

mod common;

use common::{assert_rejected, expect_input_error, run_with_options};
use orbitope_base::{Interrupt, Stop, StopReason};
use orbitope_mathprog::{Error, Options};
use proptest::prelude::*;

#[test]
fn errors_name_their_cause() {
    for (model, expected) in [
        ("param demand; display demnad;", "did you mean `demand`?"),
        ("# Nothing here.", "no statements"),
        ("parm n;", "did you mean `param`?"),
        ("var x\nvar y;", "is a `;` missing"),
        ("var x; c: x < 5;", "write `<=`"),
        ("var x; c: 1 / x = 1;", "division by a variable"),
        ("var x; c: abs(x) = 1;", "a variable has no value"),
        ("var x; c: 1 <= x >= 0;", "`<=` twice"),
        ("var x; display x.val;", "not known before `solve`"),
        ("var x{1..2}; c: x(1) = 1;", "square brackets"),
        ("var x{1..2}; c: x[1,1] = 1;", "takes 1 subscript, not 2"),
        ("var x; c: 2x = 1;", "write a product with `*`"),
        ("var x; c: 1e200 * (1e200 * x) = 1;", "too large"),
        ("solve; var x;", "must precede `solve`"),
        ("param p; display p + 1;", "no value for `p`"),
        ("display: {1, 1};", "already contains 1"),
        ("display min{i in {}} i;", "no minimum"),
        ("display 1 / 0;", "division by zero"),
        ("display str2time('30 2', '%d %m');", "no date"),
        ("printf '%x', 1;", "must be followed by one of"),
        ("check{i in 1..3, j in 1..2} i < 3;", "with i = 3, j = 1"),
        ("param p{i in 1..2} := 1 / (i - 2); check{k in 1..2} p[k];", "while computing p[2]"),
        ("set S within 1..2; display S; data; set S := 3;", "contains 3, which is not in `1..2`"),
        ("param p := 1; data; param p := 2;", "declare it with `default`"),
        ("param p; data; param p := 11,5;", "not a decimal point"),
        ("param p; data; param p := NaN;", "needs a number"),
        ("param p{1..2}; data; param p := 1 5 2", "the file ends here"),
        ("table t IN 'ODBC' 'x': [A];", "driver `ODBC`"),
        ("solve; table t{1..2} OUT 'xBASE' 'x': 1 ~ A;", "driver `xBASE`"),
    ] {
        assert_rejected(model, expected);
    }
}

#[test]
fn invalid_data_are_reported_at_their_line() {
    let model = "param p{1..2} >= 0;\ncheck p[1];\ndata;\nparam p := 1 1\n";
    assert_eq!(expect_input_error(&format!("{model}2 -1;")).line(), Some(5));
    assert_eq!(expect_input_error(&format!("{model}\n3 1;")).line(), Some(6));
}

#[test]
fn a_replacement_character_outside_a_comment_names_its_line() {
    for line in
        ["param caf\u{FFFD};", "printf 'caf\u{FFFD}';", "set S; data; set S := caf\u{FFFD};"]
    {
        let diagnostic = expect_input_error(&format!("# \u{FFFD}\n/* \u{FFFD} */ {line}"));
        assert_eq!(
            (diagnostic.line(), diagnostic.message()),
            (Some(2), "U+FFFD marks a character that was lost in a conversion between encodings")
        );
    }
}

#[test]
fn input_beyond_the_limits_is_rejected() {
    for prefix in ["(", "-", "not ", "{", "abs(", "if 1 then ", "2 ^ ", "1 * ", "{("] {
        assert_rejected(&format!("param p := {}1;", prefix.repeat(100_000)), "levels deep");
    }
    assert_rejected(&"for{1..1} ".repeat(100_000), "indices are in scope");
    assert_rejected("set S := 1..1e12;", "more than 50000000 members");
    assert_rejected("display card({1..1e6, 1..1e6});", "more than 50000000 members");
    assert_rejected("var x; c{1..1e6, 1..1e6}: x = 1;", "more than 50000000 members");
    assert_rejected("param p := p + 1; display p;", "recursion of `p`");
    let deep = format!("{}p{}", "abs(".repeat(900), ")".repeat(900));
    assert_rejected(&format!("param p := {deep}; display p;"), "recursion of `p`");
    assert_rejected(
        "param s{i in 0..99} symbolic := if i then s[i-1] & s[i-1]; display s;",
        "longer than",
    );
    assert_rejected("printf '%999999999d', 1;", "at most");
    assert_rejected(&format!("set S := {{1}}{};", " cross {1}".repeat(20)), "at most 20");
}

#[test]
fn long_sums_are_not_nested() {
    assert_eq!(common::capture_output(&format!("display 0{};", " + 1".repeat(100_000))), "100000");
}

#[test]
fn generation_stops_at_the_time_limit() {
    let options = Options { stop: Stop::new(0.05, Interrupt::default()), ..Options::default() };
    let result = run_with_options("display sum{1..1e7, 1..1e7} 1;", &options);
    assert!(matches!(result, Err(Error::Stopped(StopReason::TimeLimit))));
}

/// A model that uses most of the language, with spaces between the tokens so that they can be
/// mutated.
const SAMPLE: &str = "set I := 1 .. 5 ; set E dimen 2 within I cross I ; set A { i in I } default { i , 'x' } ;
    param p { I , I } >= 0 default 0 ; param s symbolic ; var x { ( i , j ) in E } integer <= p [ i , j ] ;
    maximize z : sum { i in I , j in I : ( i , j ) in E and p [ i , j ] > 0 } x [ i , j ] / 2 ;
    s.t. c { i in I } : 0 <= sum { ( i , k ) in E } - x [ i , k ] + ( if i = 1 then 3 ) <= card ( A [ i ] ) ;
    for { i in I : exists { j in I diff { 1 } } j = i } { printf '%5.1f%s' , c [ i ] . ub , substr ( s , 2 ) & i ; }
    display p , setof { ( i , j ) in E } ( j , i ) ; solve ; display x , z ; check z . val < 9 ;
    data ; set E := ( 1 , * ) 2 3 ; param p ( tr ) : 1 2 := 2 4 . ; param s := é ; end ;";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_model_runs_or_fails_with_a_line_number(edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, u8)>(), 0..3)) {
        let mut words: Vec<&str> = SAMPLE.split_whitespace().collect();
        for (target, source, kind) in &edits {
            let (target, word) = (target.index(words.len()), *source.get(&words));
            match kind % 3 {
                0 => words[target] = word,
                1 => words.insert(target, word),
                _ => words[target] = "",
            }
        }
        let result = run_with_options(&words.join(" "), &Options::default()).and_then(|(generated, _)| {
            let values = &vec![1.0; generated.problem.variables().len()];
            let solution = orbitope_mathprog::Solution { values, vertex: None };
            generated.epilogue.finish(Some(&solution), &mut Vec::new())
        });
        if let Err(error) = result {
            prop_assert!(!edits.is_empty(), "{error}");
            prop_assert!(matches!(error, Error::Input(diagnostic) if diagnostic.line() == Some(1)));
        }
    }
}

#[test]
fn a_comma_within_a_number_of_a_data_block_is_rejected() {
    let build_model = |data: &str| {
        format!(
            "param p{{0..999}} default 0; param q{{1..9, 1..9}} default 0; display p, q;\ndata; param {data}; end;"
        )
    };
    for (data, word) in [
        ("p := 1 2,5 2 3,5", "2,5"),
        ("p := 1 1,200 2 7 3 2,500", "1,200"),
        ("q := 1 1 2,5 1 2 3,5 2 1 4,5", "2,5"),
        ("q : 1 2 := 1 2,5 3,5 2 4,5 6", "2,5"),
    ] {
        let diagnostic = expect_input_error(&build_model(data));
        assert_eq!(diagnostic.line(), Some(2));
        assert!(diagnostic.message().starts_with(&format!("`{word}` looks like one")), "{data}");
        let options = Options { is_glpk_compatible: true, ..Options::default() };
        assert_eq!(run_with_options(&build_model(data), &options).unwrap().0.warnings.len(), 1);
    }
    for data in [
        "p := 1,10 2,20 3,30",
        "p := 1 10,2 20,3 30",
        "p := 1,10,2,20,3,30",
        "p := 1,10, 2,20, 3,30",
    ] {
        assert_eq!(
            common::capture_output(&build_model(data)),
            "p[1] = 10|p[2] = 20|p[3] = 30|q has empty content"
        );
    }
}
