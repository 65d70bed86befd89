//! Which Python exception each error becomes.

use std::{error::Error, fmt::Display, io, iter};

use confero_audit::AuditError;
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
        Remedy::LeaveOutUnlessKnown => ": leave it out or, if it is known before the target is, name it in `features`",
        Remedy::ReadAsLevels => "; if the column holds levels, name it in `categorical`",
        Remedy::MendCells => ": mend them, take off any units, or read them as missing with pandas.to_numeric",
        Remedy::ReadNaAsLevel => "; if it is a level, rename it",
        Remedy::NameDecimalMark | Remedy::CorrectDecimalMark => ": convert the column to numbers first",
        Remedy::RewriteNumber => ": write it without the point, or with a fourth decimal if it is a fraction",
        Remedy::NameDateOrder | Remedy::CorrectDateOrder => ": convert the column with pandas.to_datetime",
        Remedy::NameEncoding | Remedy::CorrectEncoding => ": save the file as UTF-8",
        Remedy::NameLowerHeaderRow => ", or delete the rows above the names",
        Remedy::NameSheet => ": save the table as a file of its own",
        Remedy::ReadTargetAsNumbers | Remedy::NameLayout | Remedy::NameOtherHeaderRow | Remedy::NameOtherSheet => "",
        Remedy::AcceptUnits => ". Convert its values or, if the site truly differs, name it in `accept_units`",
        Remedy::KeepFeature => "; `features` keeps a column",
        Remedy::KeepCode => "; a true value is kept by `features`, or in the target by a bound that holds it",
        Remedy::DeclareSamePersons => "; if new rows will be of the same persons, set `independent=True`",
        Remedy::NameEvent => ": fit a `SiteSurvival` or, if every time is complete, a `SiteRegressor`",
        Remedy::NameFollowUp => ": fit a `SiteSurvival` or, if it is known beforehand, name it in `features`",
        Remedy::DeclareUnordered => "; if new rows will be of the same period, set `independent=True`",
        Remedy::DeclareLowerMinimum => "; if it can be, set a negative `target_min`",
        Remedy::DeclareZeroMinimum => ": if it cannot be, set `target_min=0`",
        Remedy::DeclareBound => {
            ": correct a slip, or keep a true value by a `target_max` or `target_min` that holds it"
        }
        Remedy::DeclareRegression => "; a regressor predicts a number",
        Remedy::CheckAgainstDictionary => ". If it has another name there, `check_dictionary` proposes a mapping",
        Remedy::MapOrBlankCells => {
            ". `check_dictionary` lists them all and proposes a `mapping`, and `bad_as_missing=True` reads them as missing"
        }
        Remedy::TrustAuthority => {
            ". Give `ca` the hub's ca.pem or, if a proxy stands in between, the certificate of the proxy's authority"
        }
    }
}

/// The text of a warning.
pub(crate) fn worded(notice: impl Into<Notice>) -> String {
    notice.into().worded(wording)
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

    /// A fault of the system becomes the subclass of `OSError` that goes with it.
    fn of_error(is_input: bool, error: &(dyn Error + 'static)) -> Self {
        let message = worded(Notice::of_error(error));
        Self(match iter::successors(Some(error), |&error| error.source()).find_map(system_fault) {
            Some(kind) => io::Error::new(kind, message).into(),
            None if is_input => PyValueError::new_err(message),
            None => PyRuntimeError::new_err(message),
        })
    }
}

fn system_fault(error: &(dyn Error + 'static)) -> Option<io::ErrorKind> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Fault::Io(cause)), _) | (_, Some(StudyError::Read { cause, .. } | StudyError::Write { cause, .. })) => {
            Some(cause.kind())
        }
        _ => error.downcast_ref().map(io::Error::kind),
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

/// Converts each error by whether it is the input's fault, but for the variants that are given.
macro_rules! failure_from {
    ($($error:ty: $is_input:expr $(, $variant:pat => $failure:expr)*;)+) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                let is_input: fn(&$error) -> bool = $is_input;
                match error {
                    $($variant => $failure,)*
                    error => Self::of_error(is_input(&error), &error),
                }
            }
        }
    )+};
}

failure_from! {
    io::Error: |_| false;
    CellError: |_| true;
    FusionError: |_| true;
    ReadError: |_| true;
    TableError: |_| true;
    AuditError: AuditError::is_input;
    EvaluateError: EvaluateError::is_input;
    StudyError: StudyError::is_input;
    // scikit-learn's checks look for its own word for the count.
    TargetError: |_| true, error @ TargetError::TooFewRows(rows) => Self::input(format!("{error} (n_samples={rows})"));
    ModelError: ModelError::is_input, ModelError::Target(cause) => cause.into();
    LearnError: |_| true, LearnError::Model(cause) => cause.into(), LearnError::Target(cause) => cause.into();
    ValidateError: ValidateError::is_input, ValidateError::Sites(cause) => cause.into();
    SiteError: SiteError::is_input, SiteError::Wire(cause) => cause.into();
    JobError: JobError::is_input,
        JobError::Model(cause) => cause.into(),
        JobError::Learn(cause) => cause.into(),
        JobError::Sites(cause) => cause.into();
    SitesError: SitesError::is_input,
        SitesError::Hub(cause) => cause.into(),
        error @ (SitesError::NoQuorum { .. } | SitesError::Interrupted { .. }) => Self(PyConnectionError::new_err(error.to_string()));
}

impl From<WireError> for Failure {
    fn from(error: WireError) -> Self {
        let message = worded(Notice::of_error(&error));
        if error.is_input() { Self::input(message) } else { Self(PyConnectionError::new_err(message)) }
    }
}
