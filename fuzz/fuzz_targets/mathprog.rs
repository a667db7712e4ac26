#![no_main]

use std::io::sink;

use libfuzzer_sys::Corpus;
use orbitope_base::{Interrupt, Stop};
use orbitope_fuzz::{check_result, create_source};
use orbitope_mathprog::{Error, Options, generate};

/// A valid model can run for days, so generation has a time limit.
const TIMEOUT_SECONDS: f64 = 0.02;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let source = create_source(bytes);
    // Tables and redirections name files, which a fuzzer must neither read nor write. Statements
    // after `solve` have no time limit, so they are parsed but not run.
    let text = source.text();
    if text.contains("table")
        || text.split_once("printf").is_some_and(|(_, rest)| rest.contains('>'))
    {
        return Corpus::Reject;
    }
    let options =
        Options { stop: Stop::new(TIMEOUT_SECONDS, Interrupt::default()), ..Options::default() };
    if let Err(Error::Input(error)) = generate(&source, &[], &options, &mut sink()) {
        check_result::<()>(Err(error));
    }
    Corpus::Keep
});
