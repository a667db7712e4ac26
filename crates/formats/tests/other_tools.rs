//! Files as Gurobi, CPLEX and PuLP write them. A `|` stands for a line break.

use orbitope_base::Idx;
use orbitope_files::{Diagnostic, Source};
use orbitope_formats::{Dialect, Function, ParsedModel, read_lp_as, read_mps, read_mps_as};
use orbitope_model::Sense;

const GUROBI_HEADER: &str = "\\ Model m|\\ LP format - for model browsing. Use MPS format.|";

fn create_source(text: &str) -> Source {
    Source::new("file", text.replace('|', "\n"))
}

fn parse_lp(text: &str) -> Result<ParsedModel, Diagnostic> {
    read_lp_as(&create_source(text), Dialect::Common)
}

fn parse_mps(text: &str) -> Result<ParsedModel, Diagnostic> {
    read_mps(&create_source(text))
}

#[track_caller]
fn unwrap(result: Result<ParsedModel, Diagnostic>) -> ParsedModel {
    result.unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_rejected(result: Result<ParsedModel, Diagnostic>, line: usize, cause: &str) {
    let error = result.expect_err(cause);
    assert!(error.line() == Some(line) && error.message().contains(cause), "{cause}: {error}");
}

fn list_variable_names(ParsedModel { problem, .. }: &ParsedModel) -> Vec<&str> {
    problem.variables().indices().map(|col| problem.variable_name(col)).collect()
}

#[test]
fn under_gurobis_header_only_whitespace_ends_a_name() {
    for name in
        ["a-b", "a+b", "a*b", "x^2", "a<=b", "8-12", "2x", "t_08:00", "x[a, b]-c", "x[", "a–b"]
    {
        let text = format!(
            "{GUROBI_HEADER}Maximize|  2 {name} + y|Subject To| {name}: - {name} + 1e+06 y >= -4|\
             Bounds| -infinity <= {name} <= 3|Generals| {name}|SOS| s: S1 :: {name}:1 y:2|\
             General Constraints| g: y = MAX ( {name} , 1 )|End"
        );
        let parsed = unwrap(parse_lp(&text));
        assert_eq!(list_variable_names(&parsed), [name, "y"]);
        assert_eq!(parsed.problem.row_name(Idx::new(0)), name);
        assert_eq!((parsed.problem.nonzero_count(), parsed.problem.sos[0].members.len()), (2, 2));
    }
}

#[test]
fn names_that_solvers_split_differently_cause_a_warning() {
    let source = create_source(&format!("{GUROBI_HEADER}Minimize| a-b|End"));
    for (dialect, expected) in [(Dialect::Common, &["a-b"][..]), (Dialect::Glpk, &["a", "b"])] {
        let parsed = unwrap(read_lp_as(&source, dialect));
        assert_eq!((&list_variable_names(&parsed)[..], parsed.warnings.len()), (expected, 1));
    }
    let pasted = "\\ LP\u{a0}format – for model browsing.|Minimize| a-b|End";
    assert_eq!(list_variable_names(&unwrap(parse_lp(pasted))), ["a-b"]);
    let quadratic = format!("{GUROBI_HEADER}Minimize| x + [ x ^2 ] / 2|End");
    assert_rejected(parse_lp(&quadratic), 4, "quadratic");
}

#[test]
fn lazy_level_is_not_parsed_as_a_coefficient() {
    let parse = |rows| parse_lp(&format!("Minimize| x|Subject To|{rows}|End"));
    let expected = unwrap(parse("c1: 2 x >= 1")).problem;
    for rows in [
        "Lazy Constraints|2 x >= 1",
        "Lazy Constraints 1|2 x >= 1",
        "lazy constraints 3 \\ comment|c1: 2 x >= 1",
        "Lazy Constraints 2|Lazy Constraints 3 c1: 2 x >= 1",
    ] {
        assert_eq!(unwrap(parse(rows)).problem, expected, "{rows}");
    }
    assert_rejected(parse("Lazy Constraints 2 x >= 1"), 4, "lazy level or part of a row");
    assert_rejected(parse("Lazy Constraints 7|x >= 1"), 4, "1, 2 or 3");
    let mps = "ROWS| N o|LAZYCONS 2| G r|COLUMNS| x r 1|ENDATA";
    assert_eq!(unwrap(parse_mps(mps)).problem.nonzero_count(), 1);
}

#[test]
fn no_truncated_lp_file_is_accepted_silently() {
    let text = "Maximize| 12 x + 34 yy|Subject To| c: x + yy <= 1500|\\ note|Generals| x yy|End";
    for length in 0..text.len() {
        if let Ok(parsed) = parse_lp(&text[..length]) {
            let warns = parsed.warnings.iter().any(|it| it.message().contains("no `End`"));
            assert!(warns && text[..length].ends_with('|'), "{}", &text[..length]);
        }
    }
    assert_rejected(parse_lp("Maximize| x|Subject To| x <= 15"), 4, "may be cut off");
}

#[test]
fn pulps_comment_sets_the_sense_unless_objsense_does() {
    for (start, dialect, sense, warning_count) in [
        ("*SENSE:Maximize|NAME p", Dialect::Common, Sense::Maximize, 1),
        ("* note\r|* sense: maximize \r|NAME p", Dialect::Common, Sense::Maximize, 1),
        ("*SENSE:Minimize|NAME p", Dialect::Common, Sense::Minimize, 0),
        ("*SENSE:Maximize|OBJSENSE| MIN", Dialect::Common, Sense::Minimize, 1),
        ("*SENSE:Minimize|OBJSENSE| MAX", Dialect::Common, Sense::Maximize, 1),
        ("*SENSE:Maximize|OBJSENSE| MAX", Dialect::Common, Sense::Maximize, 0),
        ("*SENSE:Maximize|NAME p", Dialect::Glpk, Sense::Minimize, 1),
    ] {
        let source = create_source(&format!("{start}|ROWS| N o|COLUMNS| x o 1|ENDATA"));
        let parsed = unwrap(read_mps_as(&source, dialect));
        assert_eq!(
            (parsed.problem.sense, parsed.warnings.len()),
            (sense, warning_count),
            "{start}"
        );
    }
}

#[test]
fn multiple_objectives_are_the_same_in_lp_and_mps() {
    let mps = "OBJSENSE MAX|ROWS| N a 2 -1.5 0.5 0.25| N b 0 1 0 0| N free|\
               COLUMNS| x a 1 free 9| y a 2 b -1|RHS| v b -3|ENDATA";
    let expected = unwrap(parse_mps(mps));
    let [first, second] = &expected.extensions.objectives[..] else { panic!("{expected:?}") };
    assert_eq!((first.priority, first.weight, second.constant), (2, -1.5, 3.0));
    assert_eq!((first.absolute_tolerance, first.relative_tolerance), (0.5, 0.25));
    let objectives =
        "Maximize multi-objectives|  a: Priority=2 Weight=-1.5 AbsTol=5e-01 RelTol=0.25|";
    for text in [
        format!("{GUROBI_HEADER}{objectives}   x + 2 y|  b: Priority=0|   - y + 3|End"),
        format!("{objectives}x+2y|b:|3-y|End"),
        "max MULTI-OBJECTIVES|a: reltol = .25 abstol = .5|weight=-1.5 priority=2 x+2y|b: 3-y|End"
            .into(),
    ] {
        let parsed = unwrap(parse_lp(&text));
        assert_eq!(
            (&parsed.problem, &parsed.extensions),
            (&expected.problem, &expected.extensions)
        );
    }
}

#[test]
fn invalid_objectives_are_rejected() {
    for (objective, cause) in [
        ("a: Priority=1.5", "integer"),
        ("a: Weight=1,5", "not a number"),
        ("a: AbsTol=-1", "at least 0"),
        ("a: Prio=1", "found `Prio`"),
        ("a: Weight=1 Weight=2", "already"),
        ("a: x y", "next objective"),
    ] {
        let text = format!("Minimize multi-objectives|{objective}|End");
        assert_rejected(parse_lp(&text), 2, cause);
    }
    assert_rejected(parse_mps("ROWS| N a 2 1|ENDATA"), 2, "two tolerances");
    assert_rejected(parse_mps("ROWS| N a| N b 1 1 0 0|ENDATA"), 2, "single objective");
    assert_rejected(parse_mps("OBJNAME b|ROWS| N b 1 1 0 0|ENDATA"), 1, "single objective");
}

#[test]
fn general_constraints_are_the_same_in_lp_and_mps() {
    let expected = unwrap(parse_mps(
        "ROWS| N obj|COLUMNS| r obj 1| x[1,2] obj 1| abs obj 1|GENCONS|\
         \x20MAX g|    r|    x[1,2]|    abs|    -2| MIN|    r|    1e100|    abs| ABS h|    r|    abs|\
         \x20PWL p|    abs  r|    -1  2|    0  1.5|ENDATA",
    ));
    let functions = expected.extensions.general_constraints.iter().map(|it| it.function.clone());
    let piecewise = Function::Piecewise(vec![(-1.0, 2.0), (0.0, 1.5)]);
    let expected_functions =
        [Function::Max(Some(-2.0)), Function::Min(None), Function::Abs, piecewise];
    assert_eq!(Vec::from_iter(functions), expected_functions);

    let start = "Minimize| obj: r + x[1,2] + abs|";
    for text in [
        format!(
            "{GUROBI_HEADER}{start}General Constraints| g:|   r = MAX ( x[1,2] ,|   abs , -2 )|\
             \x20GC1: r = MIN ( abs )| h: r = ABS ( abs )| p: r = PWL ( abs ) : |  (-1, 2) |  (0, 1.5)|End"
        ),
        format!(
            "{start}g.c.|g: r=max(x[1,2],-5,abs,-2)|r=min(abs)|h: r=abs(abs)|p: r=pwl(abs):(-1,2)(0,1.5)|End"
        ),
    ] {
        let parsed = unwrap(parse_lp(&text));
        assert_eq!(
            (&parsed.problem, &parsed.extensions),
            (&expected.problem, &expected.extensions)
        );
    }
    let indicator = format!("{start}Binary| b|General Constraints| i: b = 1 -> r <= 2|End");
    let parsed = unwrap(parse_lp(&indicator));
    assert_eq!((parsed.problem.indicators.len(), parsed.warnings.len()), (1, 0));
}

#[test]
fn only_a_variable_in_no_constraint_is_reported_as_unused() {
    let text = "Minimize| r|Bounds| x <= 1| typo <= 1|General Constraints| r = ABS ( x )|End";
    let warnings = unwrap(parse_lp(text)).warnings;
    assert_eq!(Vec::from_iter(warnings.iter().map(Diagnostic::line)), [Some(5)]);
}

#[test]
fn invalid_or_unsupported_sections_are_rejected() {
    for (constraint, cause) in [
        ("g: y = NORM ( 2 ) ( x )", "`NORM` is not supported"),
        ("g: ( FuncPieces=-1 ) y = LOG_2 ( x )", "`LOG_2` is not supported"),
        ("g: y = MAX ( x + 1 )", "expected `)`"),
        ("g: y = MAX ( -x )", "a variable or a number"),
        ("g: y = MAX ( x , 1,5 )", "not a number"),
        ("g: y = MAX ( x , inf )", "finite"),
        ("g: y = MAX ( )", "at least one"),
        ("g: y = MAX ( x ) + 1", "end of the constraint"),
        ("g: y >= MAX ( x )", "expected `=`"),
        ("g: y = ABS ( x , y )", "exactly one"),
        ("g: y = AND ( x , 1 )", "only MAX and MIN"),
        ("g: y = PWL ( x ) : (1, 0) (0, 0)", "must not decrease"),
        ("PWLObj", "`PWLObj` sections"),
    ] {
        let text = format!("Minimize| x|General Constraints|{constraint}|End");
        assert_rejected(parse_lp(&text), 4, cause);
    }
    assert_rejected(parse_lp("Minimize| x|Generals| x|Scenario s|End"), 5, "`Scenario` sections");
    for (records, line, cause) in [
        (" EXP g|    x y", 7, "`EXP` is not supported"),
        (" MAX g|    y|    x| NORM 2 n", 10, "`NORM` is not supported"),
        (" MAX g|    y|    z", 9, "`z` is not in COLUMNS"),
        (" MAX g|    y x", 8, "one column"),
        (" MAX g", 7, "a result column"),
        (" PWL g|    x y", 7, "needs breakpoints"),
    ] {
        let text = format!("ROWS| N o|COLUMNS| x o 1| y o 1|GENCONS|{records}|ENDATA");
        assert_rejected(parse_mps(&text), line, cause);
    }
}

#[test]
fn non_utf8_bytes_are_name_characters_of_width_one() {
    let parse =
        |bytes: &[u8]| read_lp_as(&Source::from_bytes("file", bytes.to_vec()), Dialect::Common);
    let parsed = unwrap(parse(b"Minimize\n t\xE9 + t\xE8 + t\xC3\xA9 + \xE9t + t\xE9\nEnd"));
    assert_eq!(list_variable_names(&parsed).len(), 4);
    // A dash or a no-break space must not join two tokens into a new variable.
    assert_rejected(parse(b"Minimize\n x\x96y\nEnd"), 2, "0x96");
    assert_rejected(parse(b"Minimize\n 3\xA0x\nEnd"), 2, "0xA0");

    let fixed = b"ROWS\n N  co\xFBt 1\nCOLUMNS\n    th\xE9 vert  co\xFBt 1    2\nENDATA";
    let parsed = unwrap(read_mps(&Source::from_bytes("file", fixed.to_vec())));
    assert_eq!(list_variable_names(&parsed), ["th\u{10FEE9} vert"]);
    assert_eq!(parsed.problem.variables().first().unwrap().cost, 2.0);
}
