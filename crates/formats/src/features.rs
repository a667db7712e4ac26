//! Rejects a problem with a feature that a writer does not list.

use std::io::{self, ErrorKind};

use orbitope_model::{Feature, Problem};

/// Fails, naming `format_name` and the feature, if `problem` has a feature outside `supported`.
pub(crate) fn check_features(
    problem: &Problem,
    format_name: &str,
    supported: &[Feature],
) -> io::Result<()> {
    problem.detect_features().check_supported(supported).map_err(|feature| {
        let message = format!("the {format_name} format does not support {feature}");
        io::Error::new(ErrorKind::InvalidInput, message)
    })
}
