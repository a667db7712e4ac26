#![no_main]

use orbitope_formats::{Dialect, read_mps, read_mps_as, write_extended_mps};
use orbitope_fuzz::{check_model, create_source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for dialect in [Dialect::Common, Dialect::Glpk] {
        check_model(read_mps_as(&create_source(bytes), dialect), write_extended_mps, read_mps);
    }
});
