//! Checks on an output file, made before the work that would be lost.

use std::path::{Path, PathBuf};

use super::Failure;

pub fn refuse_to_replace<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let is_out = |input: &&PathBuf| out.is_file() && input.canonicalize().ok() == out.canonicalize().ok();
    inputs.into_iter().find(is_out).map_or(Ok(()), |input| {
        Err(Failure::input(format_args!("the output would replace {}, which this command reads", input.display())))
    })
}

pub fn check_writable(out: &Path) -> Result<(), Failure> {
    confero_formats::check_writable(out)
        .map_err(|cause| Failure::input(format_args!("cannot write {}: {cause}", out.display())))
}

/// For a file that [`check_writable`] has passed, so that a failure is not the user's.
pub fn write_file(out: &Path, content: &str) -> Result<(), Failure> {
    confero_formats::replace_file(out, content.as_bytes())
        .map_err(|cause| Failure::other(format_args!("cannot write {}: {cause}", out.display())))
}
