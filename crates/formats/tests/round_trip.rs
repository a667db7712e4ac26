//! Writing and then reading gives the same model, and corrupted files never cause a panic.

use std::io::{self, Write};

use orbitope_base::Idx;
use orbitope_files::{Diagnostic, Source};
use orbitope_formats::{
    Extensions, Function, GeneralConstraint, Objective, ParsedModel, read_lp, read_mps,
    read_solution, write_extended_lp, write_extended_mps, write_lp, write_mps, write_solution,
};
use orbitope_model::{
    Bounds, Col, Indicator, Problem, Sense, Sos, SosKind, Term, Variable, VariableKind,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const GUROBI_HEADER: &str = "\\ LP format - for model browsing\n";

type Writer = fn(&Problem, &mut dyn Write) -> io::Result<()>;
type Reader = fn(&Source) -> Result<ParsedModel, Diagnostic>;
const FORMATS: [(Writer, Reader); 2] = [(write_lp, read_lp), (write_mps, read_mps)];
type ExtendedWriter = fn(&Problem, &Extensions, &mut dyn Write) -> io::Result<()>;
const EXTENDED_FORMATS: [(ExtendedWriter, Reader); 2] =
    [(write_extended_lp, read_lp), (write_extended_mps, read_mps)];

fn write_to_string(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn generate_name() -> impl Strategy<Value = String> {
    let special_names = "|x|x_1|a[1, 2]|a(1,_2)|end|Bin|s.t.|free|inf|nan|e1|2x|S1|SOS|RHS|BND|ABS|or|NORM|2|-1|(|)|x,|a)|Priority|scenario|g.c.|\
        'MARKER'|$a|*a|#a|=obj=|obj|constant|filler|c|c_upper| a |a\nb|\"%20\"|é|\u{fffd}";
    prop_oneof![
        4 => select(Vec::from_iter(special_names.split('|'))).prop_map(str::to_owned),
        4 => "[ -~]{1,5}",
        1 => "[a-b]{225,260}",
        1 => vec(any::<char>(), 1..4).prop_map(String::from_iter),
    ]
}

fn generate_number() -> impl Strategy<Value = f64> {
    prop_oneof![(-3..4).prop_map(f64::from), -10.0..10.0, any::<f64>()]
}

fn generate_bounds() -> impl Strategy<Value = Bounds> {
    let generate_bound = || generate_number().prop_map(|value| value % 1e19);
    (generate_bound(), generate_bound(), 0..7).prop_map(|(a, b, shape)| match shape {
        0 => Bounds::FREE,
        1 => Bounds::at_least(a),
        2 => Bounds::at_most(a),
        3 => Bounds::exactly(a),
        4 => Bounds::new(0.0, 1.0),
        _ => Bounds::new(a, b),
    })
}

fn generate_variable() -> impl Strategy<Value = Variable> {
    use VariableKind::{Continuous, Integer, SemiContinuous, SemiInteger};
    let kind = select(&[Continuous, Integer, SemiContinuous, SemiInteger]);
    let any = (generate_bounds(), generate_number(), kind).prop_map(|(mut bounds, cost, kind)| {
        if kind.is_integer() {
            bounds = Bounds::new(bounds.lower.round(), bounds.upper.round());
        }
        Variable { bounds, cost, kind }
    });
    prop_oneof![3 => any, 1 => generate_number().prop_map(Variable::binary)]
}

prop_compose! {
    fn generate_problem()(
        (name, objective_name, is_maximum, constant) in (generate_name(), generate_name(), any::<bool>(), generate_number()),
        variables in vec((generate_name(), generate_variable()), 0..7),
        rows in vec((generate_name(), generate_bounds(), vec(generate_number(), 0..7), any::<Option<bool>>()), 0..6),
        sets in vec((generate_name(), select(&[SosKind::One, SosKind::Two]), vec(generate_number(), 1..7)), 0..3),
    ) -> Problem {
        let mut problem = Problem::default();
        (problem.name, problem.objective_name) = (name, objective_name);
        problem.sense = if is_maximum { Sense::Maximize } else { Sense::Minimize };
        problem.objective_constant = constant;
        let cols: Vec<Col> =
            variables.iter().map(|(name, it)| problem.add_variable(name, *it)).collect();
        let binary = variables.iter().position(|(_, it)| *it == Variable::binary(it.cost));
        for (name, bounds, coefficients, when_one) in rows {
            let terms = cols.iter().zip(coefficients);
            let terms = terms.map(|(&col, coefficient)| Term { col, coefficient });
            let row = problem.add_row(&name, bounds, terms);
            if let (Some(binary), Some(when_one)) = (binary, when_one) {
                problem.indicators.push(Indicator { row, trigger: Col::new(binary), when_one });
            }
        }
        for (name, kind, mut weights) in sets.into_iter().filter(|_| !cols.is_empty()) {
            weights.sort_by(f64::total_cmp);
            weights.dedup();
            let members = cols.iter().rev().copied().zip(weights).collect();
            problem.sos.push(Sos { name, kind, members });
        }
        problem
    }
}

fn generate_function() -> impl Strategy<Value = Function> {
    let constant = || proptest::option::of(generate_number().prop_map(|value| value % 1e19));
    let points = vec((generate_number(), generate_number()), 1..12).prop_map(|mut points| {
        points.sort_by(|left, right| left.0.total_cmp(&right.0));
        Function::Piecewise(points)
    });
    prop_oneof![
        constant().prop_map(Function::Max),
        constant().prop_map(Function::Min),
        select(vec![Function::Abs, Function::And, Function::Or]),
        points,
    ]
}

prop_compose! {
    fn generate_extended_model()(
        mut problem in generate_problem(),
        objectives in vec((generate_name(), vec(generate_number(), 0..7), any::<i32>(), vec(generate_number(), 4)), 0..4),
        constraints in vec((generate_name(), generate_function(), vec(any::<Index>(), 2..6)), 0..4),
    ) -> (Problem, Extensions) {
        let (cols, mut extensions) = (Vec::from_iter(problem.variables().indices()), Extensions::default());
        for (name, coefficients, priority, numbers) in objectives {
            let terms = cols.iter().zip(coefficients).filter(|(_, coefficient)| *coefficient != 0.0);
            extensions.objectives.push(Objective {
                name,
                terms: terms.map(|(&col, coefficient)| Term { col, coefficient }).collect(),
                constant: numbers[0],
                priority,
                weight: numbers[1],
                absolute_tolerance: numbers[2].abs(),
                relative_tolerance: numbers[3].abs(),
            });
        }
        if let Some(first) = extensions.objectives.first() {
            (problem.objective_name, problem.objective_constant) = (first.name.clone(), first.constant);
            cols.iter().for_each(|&col| problem.variable_mut(col).cost = 0.0);
            first.terms.iter().for_each(|term| problem.variable_mut(term.col).cost = term.coefficient);
        }
        for (name, function, indices) in constraints.into_iter().filter(|_| !cols.is_empty()) {
            let mut operands = Vec::from_iter(indices.iter().map(|index| *index.get(&cols)));
            let result = operands.remove(0);
            if matches!(function, Function::Abs | Function::Piecewise(_)) {
                operands.truncate(1);
            }
            extensions.general_constraints.push(GeneralConstraint { name, result, function, operands });
        }
        (problem, extensions)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn models_round_trip(problem in generate_problem()) {
        for (write, read) in FORMATS {
            let text = write_to_string(|out| write(&problem, out));
            let source = Source::new("model", &text);
            let parsed = read(&source).unwrap_or_else(|error| panic!("{error}"));
            prop_assert_eq!(&parsed.problem, &problem, "{}", text);
        }
    }

    #[test]
    fn extended_models_round_trip((problem, extensions) in generate_extended_model()) {
        for (write, read) in EXTENDED_FORMATS {
            let text = write_to_string(|out| write(&problem, &extensions, out));
            let parsed = read(&Source::new("model", &text)).unwrap_or_else(|error| panic!("{error}"));
            prop_assert_eq!((&parsed.problem, &parsed.extensions), (&problem, &extensions), "{}", text);
        }
    }

    #[test]
    fn fixed_mps_fields_are_in_their_columns(mut problem in generate_problem()) {
        // Sets are not part of the fixed format.
        problem.sos.clear();
        let text = write_to_string(|out| orbitope_formats::write_fixed_mps(&problem, out));
        let mut records = text.lines().filter(|line| line.starts_with(' ') && !line.contains("'MARKER'"));
        let is_blank = |line: &str, at| line.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
        let fits = |line: &str| line.len() <= 36 && [12, 13, 22, 23].iter().all(|&at| is_blank(line, at));
        prop_assert!(records.all(fits), "{}", text);
        let read = read_mps(&Source::new("model", &text)).unwrap().problem;
        prop_assert_eq!(read.nonzero_count(), problem.nonzero_count());
    }

    #[test]
    fn glpk_format_round_trips_every_number(mut problem in generate_problem()) {
        use orbitope_formats::glpk::{read_problem, copy_with_glpk_rows, write_problem};

        (problem.sos, problem.indicators, problem.name) = Default::default();
        problem = copy_with_glpk_rows(&problem, None, |kind, position, _| format!("{kind} {position}").into());
        for col in problem.variables().indices() {
            let kind = &mut problem.variable_mut(col).kind;
            *kind = if kind.is_integer() { VariableKind::Integer } else { VariableKind::Continuous };
        }
        let text = write_to_string(|out| write_problem(&problem, out));
        prop_assert_eq!(read_problem(&Source::new("model", text)).unwrap().problem, problem);
    }

    #[test]
    fn solutions_round_trip(problem in generate_problem(), values in vec(generate_number(), 7)) {
        let values = &values[..problem.variables().len()];
        let text = write_to_string(|out| write_solution(&problem, values, 1.5, out));
        prop_assert_eq!(read_solution(&Source::new("solution", text), &problem).unwrap(), values);
    }

    #[test]
    fn corrupted_files_parse_or_fail_with_a_line_number(
        (problem, extensions) in generate_extended_model(),
        edits in vec((any::<Index>(), 0..9_usize, "[ -~\r\n\té−]{0,2}"), 20),
    ) {
        for ((write, read), header) in [0, 0, 1].map(|index| EXTENDED_FORMATS[index]).into_iter().zip(["", GUROBI_HEADER, ""]) {
            let text = header.to_owned() + &write_to_string(|out| write(&problem, &extensions, out));
            let original = Vec::from_iter(text.chars());
            for (location, length, insertion) in &edits {
                let (mut text, start) = (original.clone(), location.index(original.len()));
                text.splice(start..original.len().min(start + length), insertion.chars());
                if let Err(error) = read(&Source::new("model", String::from_iter(text))) {
                    let location = format!("model:{}", error.line().unwrap());
                    prop_assert!(error.to_string().contains(&location));
                }
            }
        }
    }
}
