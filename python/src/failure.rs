//! Which Python exception each error becomes.

use std::{fmt::Display, io};

use confero_formats::{Fault, ReadError};
use confero_fusion::FusionError;
use confero_model::ModelError;
use confero_site::SiteError;
use confero_study::StudyError;
use confero_table::TableError;
use confero_wire::WireError;
use pyo3::{
    PyErr,
    exceptions::{PyConnectionError, PyRuntimeError, PyValueError},
};

/// Advice that names a flag, and what to do instead in Python.
const ADVICE: [(&str, &str); 8] = [
    (" with --ignore", ""),
    ("; --numeric reads its other cells as missing", ""),
    ("give --categorical", "name it in `categorical`"),
    ("with --missing or --numeric", "with pandas.to_numeric"),
    ("give --decimal point or --decimal comma", "convert the column to numbers first"),
    (", or give --decimal point if it is a fraction", ", or with a fourth decimal if it is a fraction"),
    ("give --date-order day-first or --date-order month-first", "convert the column with pandas.to_datetime"),
    ("Give --ca", "Give `ca`"),
];

/// The text of an error or a warning.
pub(crate) fn for_python(message: impl Display) -> String {
    ADVICE.iter().fold(message.to_string(), |text, (flag, instead)| text.replace(flag, instead))
}

pub(crate) type Outcome<T> = Result<T, Failure>;

pub(crate) struct Failure(PyErr);

impl Failure {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self(PyValueError::new_err(for_python(cause)))
    }

    pub(crate) fn other(cause: impl Display) -> Self {
        Self(PyRuntimeError::new_err(for_python(cause)))
    }

    /// The subclass of `OSError` that goes with `source`.
    pub(crate) fn system(source: &io::Error, cause: impl Display) -> Self {
        Self(io::Error::new(source.kind(), cause.to_string()).into())
    }

    fn either(is_input: bool, cause: impl Display) -> Self {
        if is_input { Self::input(cause) } else { Self::other(cause) }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        Self::input(error)
    }
}

impl From<FusionError> for Failure {
    fn from(error: FusionError) -> Self {
        Self::input(error)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::input(fault)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        if let Fault::Io(source) = &error.fault { Self::system(source, &error) } else { Self::input(error) }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        match &error {
            ModelError::Read { source, .. } | ModelError::Write { source, .. } => Self::system(source, &error),
            // scikit-learn's checks look for its own word for the count.
            ModelError::TooFewRows(rows) => Self::input(format_args!("{error} (n_samples={rows})")),
            _ => Self::either(error.is_input(), error),
        }
    }
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Self {
        if error.is_input() { Self::input(error) } else { Self(PyConnectionError::new_err(for_python(error))) }
    }
}

impl From<SiteError> for Failure {
    fn from(error: SiteError) -> Self {
        if let SiteError::Wire(error) = error { error.into() } else { Self::either(error.is_input(), error) }
    }
}

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        match &error {
            StudyError::Read { cause, .. } | StudyError::Write { cause, .. } => Self::system(cause, &error),
            _ => Self::either(error.is_input(), error),
        }
    }
}
