//! Why some files cannot be combined.

use std::{io, path::PathBuf};

/// Every one is a fault of the input.
#[derive(Debug, thiserror::Error)]
pub enum CombineError {
    #[error("cannot read {}: {source}", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{}: it is not what `confero validate --json` or `confero learn --json` prints: {cause}", .path.display())]
    Foreign { path: PathBuf, cause: String },
    #[error("{}: its JSON has version {found}, and this release combines version {known}", .path.display())]
    Version { path: PathBuf, found: String, known: u64 },
    #[error("{}: it has no figures, since {cause}", .path.display())]
    Empty { path: PathBuf, cause: &'static str },
    #[error("{}: its {what} is {found}, but that of {} is {expected}", .path.display(), .other.display())]
    Differs { path: PathBuf, other: PathBuf, what: &'static str, found: String, expected: String },
    #[error("{}: it repeats {}, and would count one site twice", .path.display(), .other.display())]
    Repeat { path: PathBuf, other: PathBuf },
    #[error("combining needs at least two validations, or two verdicts of learning")]
    TooFew,
}
