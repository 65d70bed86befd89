//! Output files: checked before the work that would be lost, and written after it.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use confero_jobs::{JobError, check_writable};

use super::Failure;

/// Checks that `out` can be written, and is none of the command's `inputs`.
pub fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let is_out = |input: &&PathBuf| out.is_file() && input.canonicalize().ok() == out.canonicalize().ok();
    if let Some(input) = inputs.into_iter().find(is_out) {
        let input = input.display();
        return Err(Failure::input(format_args!("the output would replace {input}, which this command reads")));
    }
    Ok(check_writable(out)?)
}

/// For a file that [`check_output`] has passed, so that a failure is not the user's.
pub fn write_file(out: &Path, content: &str) -> Result<(), Failure> {
    Ok(confero_formats::replace_file(out, content.as_bytes()).map_err(|cause| JobError::writing(out, cause))?)
}

/// Writes any `file`, prints `text`, and fails with any `broken_limit`. A closed pipe costs neither the file nor the
/// exit status, and a full disk does not cost the text.
pub fn deliver(file: Option<(PathBuf, String)>, text: &str, broken_limit: Option<String>) -> Result<(), Failure> {
    let written = file.map_or(Ok(()), |(path, content)| write_file(&path, &content));
    let printed = io::stdout().write_all(text.as_bytes());
    written?;
    match broken_limit {
        Some(cause) => Err(Failure::PastLimit(cause)),
        None => Ok(printed?),
    }
}
