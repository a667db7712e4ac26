#![no_main]

use orbitope_formats::glpk::{self, SolutionKind};
use orbitope_formats::{read_lp, read_solution};
use orbitope_fuzz::{check_result, create_source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let problem =
        read_lp(&create_source(b"min\n x + 2 y\nst\n need: x + y >= 1\nend")).unwrap().problem;
    let source = create_source(bytes);
    if let Some(values) = check_result(read_solution(&source, &problem)) {
        assert!(values.len() == 2 && values.iter().all(|value| value.is_finite()));
    }
    for kind in [SolutionKind::Basic, SolutionKind::Interior, SolutionKind::Integer] {
        if let Some(solution) = check_result(glpk::read_solution(&source, &problem, kind)) {
            glpk::write_report(&problem, &solution, &mut std::io::sink()).unwrap();
            glpk::write_solution(&problem, &solution, &mut std::io::sink()).unwrap();
        }
    }
});
