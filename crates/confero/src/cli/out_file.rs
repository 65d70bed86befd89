//! Checks on an output file, made before the work that would be lost.

use std::path::{Path, PathBuf};

use confero_jobs::JobError;
pub use confero_jobs::check_writable;

use super::Failure;

pub fn refuse_to_replace<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let is_out = |input: &&PathBuf| out.is_file() && input.canonicalize().ok() == out.canonicalize().ok();
    inputs.into_iter().find(is_out).map_or(Ok(()), |input| {
        Err(Failure::input(format_args!("the output would replace {}, which this command reads", input.display())))
    })
}

/// For a file that [`check_writable`] has passed, so that a failure is not the user's.
pub fn write_file(out: &Path, content: &str) -> Result<(), Failure> {
    Ok(confero_formats::replace_file(out, content.as_bytes()).map_err(|cause| JobError::writing(out, cause))?)
}
