#![no_main]

use orbitope_formats::glpk::{read_problem, write_problem};
use orbitope_fuzz::{check_model, create_source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_model(
        read_problem(&create_source(bytes)),
        |problem, _, out| write_problem(problem, out),
        read_problem,
    );
});
