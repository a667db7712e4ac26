//! The linear programs of `tests/cases`, solved by every method against their known answers.

use std::path::Path;
use std::{fs, io};

use orbitope::{ModelFile, Parameters, Problem, Status, Stop};

/// The name, problem, status and objective value of each continuous case.
fn load_cases() -> Vec<(String, Problem, Status, Option<f64>)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let table = fs::read_to_string(directory.join("expected.tsv")).unwrap();
    let case = |line: &str| {
        let fields = Vec::from_iter(line.split('\t'));
        let status = match fields[1] {
            "optimal" => Status::Optimal,
            "infeasible" => Status::Infeasible,
            "unbounded" => Status::Unbounded,
            _ => return None,
        };
        let file = ModelFile::new(directory.join(fields[0]));
        let loaded = file.load_extended(&Stop::default(), &mut io::sink()).unwrap();
        let problem =
            loaded.extended.is_none().then_some(loaded.problem).filter(Problem::is_continuous)?;
        Some((fields[0].to_owned(), problem, status, fields[2].parse().ok()))
    };
    table.lines().filter_map(case).collect()
}

#[test]
fn every_method_gives_each_known_answer() {
    let cases = load_cases();
    assert!(cases.len() >= 35, "only {} cases", cases.len());
    for (method, presolve) in (-1..=2).flat_map(|method| [(method, 0), (method, -1)]) {
        let mut parameters = Parameters::default();
        parameters.set("Threads", 2.0).unwrap();
        parameters.set("Method", f64::from(method)).unwrap();
        parameters.set("Presolve", f64::from(presolve)).unwrap();
        for (name, problem, status, optimum) in &cases {
            let answer = orbitope::solve(problem, &parameters).unwrap();
            let context = format!("{name}, method {method}, presolve {presolve}");
            assert_eq!(answer.status, *status, "{context}");
            assert_eq!(answer.certificate.is_some(), optimum.is_none(), "{context}");
            if let Some(optimum) = optimum {
                let found = answer.solution.unwrap().objective;
                assert!((found - optimum).abs() <= 1e-9 * optimum.abs(), "{context}: {found}");
            }
        }
    }
}
