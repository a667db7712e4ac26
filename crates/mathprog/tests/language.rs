//! Expressions, data forms and printing.

mod common;

use common::{capture_output, run_with_options};
use orbitope_mathprog::Options;

fn evaluate_expression(expression: &str) -> String {
    capture_output(&format!("display: {expression};"))
}

#[test]
fn scalar_expressions_have_the_expected_values() {
    for (expression, expected) in [
        ("2 ** -1, -2 mod 3, 5 mod 0, 7.5 div 2, 1 + if 0 then 2 else 3 + 4", "0.5|1|5|3|8"),
        (
            "round(2.567, 2), trunc(-2.567, 1), round(1250, -2), round(1e300, 20)",
            "2.57|-2.5|1300|1e+300",
        ),
        (
            "prod{i in 1..4} i, max{i in 1..3} -i, min(3, 1, 2), atan(0, -1)",
            "24|-1|1|3.14159265358979",
        ),
        ("'a' & 1/4, substr('naïve', 3, 2), length('naïve'), '1' + 2", "a0.25|'ïv'|5|3"),
        ("'it''s', 1e15 & '', 'b' > 'a', 10 < '2', '2' = 2", "'it''s'|'1e+15'|true|true|false"),
        ("forall{i in 1..2} i > 1 and 0 or 1, not 1 = 2, exists{i in {}} 1", "true|true|false"),
        (
            "1 < 2 or 1/0, 1<-1, (1,2) !in {1} cross {2}, {1} within 1..1e12",
            "true|false|false|true",
        ),
    ] {
        assert_eq!(evaluate_expression(expression), expected, "{expression}");
    }
}

#[test]
fn set_expressions_keep_their_order() {
    for (expression, expected) in [
        ("5..1 by -2, card(0..1 by 0.1), 3..1", "5|3|1|11|set is empty"),
        ("{3,2,1} inter {1,2}, {1,2} symdiff {2,3}, {2} union 1..3 diff {3}", "2|1|1|3|2|1"),
        ("1..2 cross {'a'}, {i in 1..2, 7}", "(1,a)|(2,a)|(1,7)|(2,7)"),
        ("{i in 2..3, (i-1,k) in {(1,'a'), (2,'b'), (1,'c')}: k <> 'a'}", "(2,c)|(3,b)"),
        ("setof{i in 1..4} (i mod 2, 0), if 0 then {1} else {(1 + 1) * 2}", "(1,0)|(0,0)|4"),
    ] {
        assert_eq!(evaluate_expression(expression), expected, "{expression}");
    }
}

#[test]
fn time_functions_parse_and_format_dates() {
    assert_eq!(evaluate_expression("str2time('07/14/98 13:47', '%m/%d/%y %H:%M')"), "900424020");
    assert_eq!(evaluate_expression("str2time('2 JANUARY 69 +01:00', '%d %b %y %z')"), "-31453200");
    assert_eq!(
        evaluate_expression("time2str(1e9, '%a %FT%TZ %j %V')"),
        "'Su 2001-09-09T01:46:40Z 252 36'"
    );
    assert_eq!(evaluate_expression("gmtime() > 1e9"), "true");
}

#[test]
fn random_numbers_depend_on_the_seed_and_are_never_hoisted() {
    let draw = |seed| {
        run_with_options("display Normal01(), Irand224();", &Options { seed, ..Options::default() })
            .unwrap()
            .1
    };
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    assert_eq!(evaluate_expression("card(setof{i in 1..50} sum{j in 1..2} Uniform(3, 4))"), "50");
    assert_eq!(evaluate_expression("card({1..1, 1..999: Uniform01() < 0.5}) in 400..600"), "true");
}

#[test]
fn definitions_may_recurse() {
    let binomial =
        "param c{n in 0..30, k in 0..n} := if k = 0 or k = n then 1 else c[n-1,k-1] + c[n-1,k];";
    assert_eq!(capture_output(&format!("{binomial} display c[30,15];")), "c[30,15] = 155117520");
    let sets = "set S{n in 0..3} := if n = 0 then {1} else S[n-1] union setof{i in S[n-1]} 2 * i;";
    assert_eq!(capture_output(&format!("{sets} display S[3];")), "S[3]:|1|2|4|8");
    assert_eq!(
        capture_output("param p{n in 0..40000} := if n then p[n-1] + 1; display p[40000];"),
        "p[40000] = 40000"
    );
}

#[test]
fn all_set_data_formats_are_equivalent() {
    for data in [
        ":= (1,a,2) (1,a,3) (1,b,3)",
        "1 a 2, 1, a, 3 1 'b' 3",
        ":= (1,a,*) 2 3 (*,b,*) 1 3",
        "(1,*,*) : 2 3 := a + + b - +",
        "(1,*,*) (tr) a b := 2 + - : a b := 3 + +",
    ] {
        let model = format!("set S{{1..1}} dimen 3; display S; data; set S[1] {data};");
        assert_eq!(capture_output(&model), "S[1]:|(1,a,2)|(1,a,3)|(1,b,3)", "{data}");
    }
}

#[test]
fn all_parameter_data_formats_are_equivalent() {
    for data in [
        "p := a 1 5, a 2 -1, b 1 0, b 2 .5",
        "p default 0 [a,*] 1 5 2 -1 [b,2] 0.5",
        "p default 0 : 1 2 := a 5 -1 b . .5",
        "p default 0 (tr) : a b := 1 5 . 2 -1 5e-1",
        "default 0 : S : p, q := a 1 5 9, a 2 -1 9, b 1 . 9, b 2 .5 9",
    ] {
        let model = format!(
            "set S dimen 2; param p{{{{'a','b'}}, 1..2}}; param q{{S}};
             printf{{i in {{'a','b'}}, j in 1..2}} '%g ', p[i,j]; data; param {data};"
        );
        assert_eq!(capture_output(&model), "5 -1 0 0.5", "{data}");
    }
}

#[test]
fn display_lists_only_existing_members() {
    let model = "set E := {}; param q{1..3} default 7; param r{i in 1..2} := i / 4;
        display E, q, q[2], q; for{i in 1..1} display i, r;";
    assert_eq!(
        capture_output(model),
        "E is empty|q has empty content|q[2] = 7|q[2] = 7|i = 1|r[1] = 0.25|r[2] = 0.5"
    );
}

#[test]
fn printf_matches_c_formatting() {
    for (arguments, expected) in [
        ("'%d %i %+d %05d %.3d', 2.5, -2.5, 3, -4, 5", "3 -2 +3 -0004 005"),
        (
            "'[%6.2f] %e %G %#g %g %g', 1/3, 1e5, 1e-10, 1, 999999.5, 1e-4",
            "[  0.33] 1.000000e+05 1E-10 1.00000 1e+06 0.0001",
        ),
        (
            "'[%-4s] %.2s %s %s %d%%', 'ab', 'abc', 1/3, (1 < 2), (1 < 2)",
            "[ab  ] ab 0.333333333333333 T 1%",
        ),
        (r"'a\tb\\\nc %d d', 1, 2", "a\tb\\|c 1 d"),
    ] {
        assert_eq!(capture_output(&format!("printf {arguments};")), expected);
    }
}

#[test]
fn no_break_spaces_and_combining_accents_are_accepted() {
    assert_eq!(
        capture_output("set\u{a0}S; display card(S); data; set S :=\u{a0}a\u{a0}e\u{301};"),
        "2"
    );
}

#[test]
fn the_data_attribute_groups_the_members_of_another_set() {
    let source = "set S dimen 3; ";
    let data = "data; set S := (1,a,5) (2,a,6) (1,b,7);";
    for (statements, expected) in [
        ("set A{1..2} data S(1,3,2); display A;", "A[1]:|(5,a)|(7,b)|A[2]:|(6,a)"),
        ("set A{{'a','b'}, 1..2} data S(2,1,3); display A['a',2];", "A[a,2]:|6"),
        ("set A data S(3,2,1); display A;", "A:|(5,a,1)|(6,a,2)|(7,b,1)"),
        ("set A{1..3} data S(1,2,3) default {(0,0)}; display card(A[1]), card(A[3]);", "2|1"),
    ] {
        assert_eq!(capture_output(&format!("{source}{statements}{data}")), expected);
    }
    for (statements, cause) in [
        ("set A{1..3} data S(1,2,3); display A[3];", "no value for `A[3]`"),
        ("set A{1..1} data S(1,2,3); display A[1];", "`A[2]` is out of its domain"),
        ("set A{1..2} data S(1,2,3) within {('a',5)}; display A[2];", "which is not in"),
        ("set A{1..2} data S(1,2,2);", "exactly once"),
        ("set A{1..2} data S(1,2);", "exactly once"),
        ("set A{1..2} dimen 1 data S(1,2,3);", "has dimension 1"),
        ("set A{S} data S(1,2,3);", "a dimension above 3"),
        ("set A dimen 2 data A(1,2);", "another set"),
        ("set A data S(1,2,3) := S;", "both `:=` and `data`"),
    ] {
        common::assert_rejected(&format!("{source}{statements}{data}"), cause);
    }
    common::assert_rejected("set S; set A data S(1); data; set A := 1;", "takes no other data");
}
