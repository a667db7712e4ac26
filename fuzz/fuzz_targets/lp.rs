#![no_main]

use orbitope_formats::{Dialect, read_lp, read_lp_as, write_extended_lp};
use orbitope_fuzz::{check_model, create_source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for dialect in [Dialect::Common, Dialect::Glpk] {
        check_model(read_lp_as(&create_source(bytes), dialect), write_extended_lp, read_lp);
    }
});
