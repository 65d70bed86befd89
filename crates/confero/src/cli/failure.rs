//! How a command ends when it cannot finish, and which exit status each error gets.

use std::{
    error::Error,
    fmt::Display,
    io::{self, Write},
};

use confero_audit::AuditError;
use confero_evaluate::EvaluateError;
use confero_formats::ReadError;
use confero_fusion::FusionError;
use confero_hub::{DatabaseError, HubError};
use confero_jobs::JobError;
use confero_model::ModelError;
use confero_notice::{Notice, Remedy};
use confero_site::SiteError;
use confero_sites::SitesError;
use confero_study::StudyError;
use confero_table::TableError;
use confero_validate::ValidateError;
use confero_wire::WireError;

/// How the command line words each remedy.
pub fn wording(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::LeaveOut | Remedy::SkipColumn => ": leave it out with --ignore",
        Remedy::LeaveOutUnlessKnown => {
            ": leave it out with --ignore or, if it is known before the target is, keep it with --feature"
        }
        Remedy::ReadAsLevels => "; if the column holds levels, give --categorical",
        Remedy::ReadTargetAsNumbers => "; --numeric reads its other cells as missing",
        Remedy::MendCells => ": mend them, take off any units, or read them as missing with --missing or --numeric",
        Remedy::ReadNaAsLevel => "; if it is a level, train with --not-missing NA",
        Remedy::NameDecimalMark => ": give --decimal point or --decimal comma",
        Remedy::CorrectDecimalMark => ", and the column's other cells contradict --decimal",
        Remedy::RewriteNumber => ": write it without the point, or give --decimal point if it is a fraction",
        Remedy::NameDateOrder => ": give --date-order day-first or --date-order month-first",
        Remedy::CorrectDateOrder => ", and the column's other cells contradict --date-order",
        Remedy::NameEncoding => ": name the file's encoding, as in --encoding windows-1252",
        Remedy::CorrectEncoding => ": correct --encoding, or leave it out for UTF-8",
        Remedy::NameLayout => ", or see --separator and --header-row",
        Remedy::NameOtherHeaderRow => "; --header-row names another",
        Remedy::NameLowerHeaderRow => ", or give --header-row if the names stand in a lower row",
        Remedy::NameSheet => ": choose one with --sheet",
        Remedy::NameOtherSheet => "; --sheet names another",
        Remedy::AcceptUnits => ". Convert its values or, if the site truly differs, name it with --accept-units",
        Remedy::KeepFeature => "; --feature keeps a column",
        Remedy::KeepCode => "; --not-missing keeps a true value",
        Remedy::DeclareSamePersons => "; if new rows will be of the same persons, give --independent",
        Remedy::NameEvent => ": name it with --event or, if every time is complete, give --task regression",
        Remedy::NameFollowUp => {
            ": make that the --target and name the event with --event or, if it is known beforehand, give it to --feature"
        }
        Remedy::DeclareUnordered => "; if new rows will be of the same period, give --independent",
        Remedy::DeclareLowerMinimum => "; if it can be, give a negative --target-min",
        Remedy::DeclareZeroMinimum => ": if it cannot be, give --target-min 0",
        Remedy::DeclareBound => {
            ": correct a slip, or keep a true value by a --target-max or --target-min that holds it"
        }
        Remedy::DeclareRegression => "; --task regression predicts a number",
        Remedy::CheckAgainstDictionary => {
            ". If it has another name there, `confero dictionary check` proposes a mapping"
        }
        Remedy::MapOrBlankCells => {
            ". `confero dictionary check` lists them all and proposes a --mapping, and --bad-as-missing reads them as missing"
        }
        Remedy::TrustAuthority => {
            ". Give --ca the hub's ca.pem or, if a proxy stands in between, the certificate of the proxy's authority"
        }
    }
}

#[derive(Debug)]
pub enum Failure {
    /// The input or the flags are wrong: exit status 2.
    Input(String),
    /// Anything else: exit status 1.
    Other(String),
    /// A validation or an audit ran to its end, and a figure is past the limit that was set for it: exit status 3.
    PastLimit(String),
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

    /// For a library's error, which may offer a remedy.
    pub fn of_error(is_input: bool, error: impl Error + 'static) -> Self {
        Self::either(is_input, Notice::of_error(&error).worded(wording))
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
            Self::PastLimit(cause) => (3, cause),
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

impl From<JobError> for Failure {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Write { source, .. } if source.kind() == io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            JobError::ClashingName(_) => Self::input(format_args!("--keep: {error}")),
            JobError::TruthIsFeature(_) | JobError::NoTruth { .. } => Self::input(format_args!("--truth: {error}")),
            _ => Self::of_error(error.is_input(), error),
        }
    }
}

impl From<DatabaseError> for Failure {
    fn from(error: DatabaseError) -> Self {
        HubError::from(error).into()
    }
}

/// Converts each of the errors, for which `is_input` tells the exit status.
macro_rules! failure_from {
    ($($error:ty),+ => $is_input:expr) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                let is_input: fn(&$error) -> bool = $is_input;
                Self::of_error(is_input(&error), error)
            }
        }
    )+};
}

failure_from!(FusionError, Notice, ReadError, TableError => |_| true);
failure_from!(AuditError, EvaluateError, ModelError, SitesError, StudyError, ValidateError => |it| it.is_input());
failure_from!(HubError, SiteError, WireError => |it| it.is_input());
