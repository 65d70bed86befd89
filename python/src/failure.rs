//! Which Python exception each error becomes.

use std::{error::Error, fmt::Display, io};

use confero_cells::CellError;
use confero_evaluate::EvaluateError;
use confero_formats::{Fault, ReadError};
use confero_fusion::FusionError;
use confero_jobs::JobError;
use confero_learn::LearnError;
use confero_model::ModelError;
use confero_notice::{Notice, Remedy};
use confero_site::SiteError;
use confero_sites::SitesError;
use confero_study::StudyError;
use confero_table::TableError;
use confero_task::TargetError;
use confero_validate::ValidateError;
use confero_wire::WireError;
use pyo3::{
    PyErr,
    exceptions::{PyConnectionError, PyRuntimeError, PyValueError},
};

/// How Python words each remedy. Most arise from a data frame; those about a file's layout, from `predict_files`.
pub(crate) fn wording(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::LeaveOut | Remedy::SkipColumn => ": leave it out",
        Remedy::LeaveOutUnlessKnown => ": unless it is known before the target is, leave it out",
        Remedy::ReadAsLevels => "; if the column holds levels, name it in `categorical`",
        Remedy::MendCells => ": mend them, take off any units, or read them as missing with pandas.to_numeric",
        Remedy::ReadNoneAsMissing => "; if it marks a gap, replace it with NaN",
        Remedy::ReadNaAsLevel => "; if it is a level, rename it",
        Remedy::NameDecimalMark | Remedy::CorrectDecimalMark => ": convert the column to numbers first",
        Remedy::RewriteNumber => ": write it without the point, or with a fourth decimal if it is a fraction",
        Remedy::NameDateOrder | Remedy::CorrectDateOrder => ": convert the column with pandas.to_datetime",
        Remedy::NameEncoding | Remedy::CorrectEncoding => ": save the file as UTF-8",
        Remedy::NameLowerHeaderRow => ", or delete the rows above the names",
        Remedy::NameSheet => ": save the table as a file of its own",
        Remedy::ReadTargetAsNumbers | Remedy::NameLayout | Remedy::NameOtherHeaderRow | Remedy::NameOtherSheet => "",
        Remedy::AcceptUnits => ". Convert its values or, if the site truly differs, name it in `accept_units`",
        Remedy::NameGroup => ": tell whose each row is with `groups`",
        Remedy::NameTime => ": name the column that tells when a row arose in `time`",
        Remedy::DeclareZeroMinimum => ": if it cannot be, set `target_min=0`",
        Remedy::DeclareBound => {
            ": correct a slip, or keep a true value by a `target_max` or `target_min` that holds it"
        }
        Remedy::DeclareClasses => ": for probabilities of each, use a classifier",
        Remedy::TrustAuthority => {
            ". Give `ca` the hub's ca.pem or, if a proxy stands in between, the certificate of the proxy's authority"
        }
    }
}

/// The text of a warning.
pub(crate) fn worded(notice: impl Into<Notice>) -> String {
    notice.into().worded(wording)
}

/// The text of a library's error, which may offer a remedy.
fn message(error: &(dyn Error + 'static)) -> String {
    worded(Notice::of_error(error))
}

pub(crate) type Outcome<T> = Result<T, Failure>;

pub(crate) struct Failure(PyErr);

impl Failure {
    pub(crate) fn input(cause: impl Display) -> Self {
        Self(PyValueError::new_err(cause.to_string()))
    }

    pub(crate) fn other(cause: impl Display) -> Self {
        Self(PyRuntimeError::new_err(cause.to_string()))
    }

    /// The subclass of `OSError` that goes with `source`.
    pub(crate) fn system(source: &io::Error, cause: impl Display) -> Self {
        Self(io::Error::new(source.kind(), cause.to_string()).into())
    }

    fn either(is_input: bool, error: impl Error + 'static) -> Self {
        if is_input { Self::input(message(&error)) } else { Self::other(message(&error)) }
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
        Self::either(true, error)
    }
}

impl From<FusionError> for Failure {
    fn from(error: FusionError) -> Self {
        Self::either(true, error)
    }
}

impl From<ValidateError> for Failure {
    fn from(error: ValidateError) -> Self {
        match error {
            ValidateError::Sites(cause) => cause.into(),
            error => Self::either(error.is_input(), error),
        }
    }
}

impl From<CellError> for Failure {
    fn from(error: CellError) -> Self {
        Self::either(true, error)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        if let Fault::Io(source) = &error.fault { Self::system(source, &error) } else { Self::either(true, error) }
    }
}

impl From<TargetError> for Failure {
    fn from(error: TargetError) -> Self {
        match error {
            // scikit-learn's checks look for its own word for the count.
            TargetError::TooFewRows(rows) => Self::input(format_args!("{error} (n_samples={rows})")),
            error => Self::either(true, error),
        }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Read { ref source, .. } | ModelError::Write { ref source, .. } => Self::system(source, &error),
            ModelError::Target(error) => error.into(),
            _ => Self::either(error.is_input(), error),
        }
    }
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Self {
        if error.is_input() { Self::either(true, error) } else { Self(PyConnectionError::new_err(message(&error))) }
    }
}

impl From<LearnError> for Failure {
    fn from(error: LearnError) -> Self {
        match error {
            LearnError::Model(error) => error.into(),
            LearnError::Target(error) => error.into(),
            error => Self::either(true, error),
        }
    }
}

impl From<SitesError> for Failure {
    fn from(error: SitesError) -> Self {
        match error {
            SitesError::Model(error) => error.into(),
            SitesError::Learn(error) => error.into(),
            SitesError::Hub(error) => error.into(),
            SitesError::NoQuorum { .. } => Self(PyConnectionError::new_err(error.to_string())),
            SitesError::Journal { ref source, .. } => Self::system(source, &error),
            error => Self::either(true, error),
        }
    }
}

impl From<JobError> for Failure {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Read(error) => error.into(),
            JobError::Model(error) => error.into(),
            JobError::Learn(error) => error.into(),
            JobError::Sites(error) => error.into(),
            JobError::Unwritable { ref source, .. } | JobError::Write { ref source, .. } => {
                Self::system(source, &error)
            }
            error => Self::either(error.is_input(), error),
        }
    }
}

impl From<SiteError> for Failure {
    fn from(error: SiteError) -> Self {
        if let SiteError::Wire(error) = error { error.into() } else { Self::either(error.is_input(), error) }
    }
}

impl From<EvaluateError> for Failure {
    fn from(error: EvaluateError) -> Self {
        Self::either(error.is_input(), error)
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
