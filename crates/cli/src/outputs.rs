//! Validation of a command's output paths before it starts, and collection of their write errors.

use std::path::{Path, PathBuf};

use orbitope::{Access, ModelFile};

use crate::console::log;
use crate::error::CommandError;

/// Adds `outputs` to `file`, so that loading it rejects any that the model reads or writes.
///
/// Fails at once for an output that cannot be written, or that would replace the model, a data
/// file, another output, or a file to which the standard streams are redirected.
pub fn reserve_outputs(
    mut file: ModelFile,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<ModelFile, CommandError> {
    file.outputs.extend(outputs.into_iter().map(|path| PathBuf::from(path.as_ref())));
    let usage = file.register_files()?;
    for stream in ["/dev/stdout", "/dev/stderr"] {
        usage.check(Path::new(stream), Access::Append)?;
    }
    file.outputs.iter().try_for_each(|path| orbitope::check_writable(path))?;
    Ok(file)
}

/// Returns the first error in `results`, and logs the other errors.
pub fn combine_results(
    results: impl IntoIterator<Item = Result<(), CommandError>>,
) -> Result<(), CommandError> {
    let mut errors = results.into_iter().filter_map(Result::err);
    let first = errors.next();
    errors.for_each(log);
    first.map_or(Ok(()), Err)
}
