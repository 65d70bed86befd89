//! How a command ends when it cannot finish, and which exit status each error gets.

use std::{
    fmt::Display,
    io::{self, Write},
};

use confero_formats::ReadError;
use confero_fusion::FusionError;
use confero_hub::HubError;
use confero_model::ModelError;
use confero_site::SiteError;
use confero_study::StudyError;
use confero_table::TableError;
use confero_wire::WireError;

#[derive(Debug)]
pub enum Failure {
    /// The input or the flags are wrong: exit status 2.
    Input(String),
    /// Anything else: exit status 1.
    Other(String),
    /// Whoever read our output has seen enough: exit status 0.
    ClosedPipe,
}

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub fn other(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    pub fn either(is_input: bool, cause: impl Display) -> Self {
        if is_input { Self::input(cause) } else { Self::other(cause) }
    }

    /// Names the file that bad input came from.
    pub fn in_file(self, file: &str) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{file}: {cause}")),
            other => other,
        }
    }

    /// Prints the cause, and returns the exit status.
    pub fn report(self) -> u8 {
        let (status, cause) = match self {
            Self::Input(cause) => (2, cause),
            Self::Other(cause) => (1, cause),
            Self::ClosedPipe => return 0,
        };
        let _ = writeln!(io::stderr(), "error: {cause}");
        status
    }
}

/// For writes to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::other(error) }
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        Self::input(error)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::input(error)
    }
}

impl From<FusionError> for Failure {
    fn from(error: FusionError) -> Self {
        Self::input(error)
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::either(error.is_input(), error)
    }
}

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        Self::either(error.is_input(), error)
    }
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Self {
        Self::either(error.is_input(), error)
    }
}

impl From<HubError> for Failure {
    fn from(error: HubError) -> Self {
        Self::either(error.is_input(), error)
    }
}

impl From<SiteError> for Failure {
    fn from(error: SiteError) -> Self {
        Self::either(error.is_input(), error)
    }
}
