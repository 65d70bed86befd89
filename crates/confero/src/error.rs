//! The one error of the public types. It hides the internal crates' own, which are free to change.

use std::fmt::Display;

use confero_jobs::JobError;
use confero_notice::{Notice, Remedy};

/// Why something could not be done. Its text names the cause and, where there is one, the remedy.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    is_input: bool,
}

impl Error {
    /// Whether the input or the settings are wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    pub(crate) fn input(cause: impl Display) -> Self {
        Self { message: cause.to_string(), is_input: true }
    }

    pub(crate) fn of_job(cause: impl Into<JobError>) -> Self {
        let cause = cause.into();
        Self::worded(cause.is_input(), &cause)
    }

    pub(crate) fn of_audit(cause: confero_audit::AuditError) -> Self {
        Self::worded(cause.is_input(), &cause)
    }

    pub(crate) fn of_validation(cause: confero_validate::ValidateError) -> Self {
        Self::worded(cause.is_input(), &cause)
    }

    pub(crate) fn of_reading(cause: impl std::error::Error + 'static) -> Self {
        Self::worded(true, &cause)
    }

    pub(crate) fn worded(is_input: bool, cause: &(dyn std::error::Error + 'static)) -> Self {
        Self { message: Notice::of_error(cause).worded(wording), is_input }
    }
}

/// How the Rust API words each remedy. `Table::read` takes no options, so most ask for another file.
pub(crate) fn wording(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::LeaveOut => ": leave it out with `Table::without`",
        Remedy::LeaveOutUnlessKnown => {
            ": leave it out with `Table::without` or, if it is known before the target is, keep it with `Training::feature`"
        }
        Remedy::SkipColumn => ": save the file without it",
        Remedy::ReadAsLevels => "; if the column holds levels, add it with `Table::with_levels`",
        Remedy::ReadTargetAsNumbers => "; add it with `Table::with_numbers`",
        Remedy::MendCells => ": mend them, or take off any units",
        Remedy::ReadNaAsLevel => "; if it is a level, rename it",
        Remedy::NameDecimalMark | Remedy::CorrectDecimalMark | Remedy::RewriteNumber => {
            ": write it without the mark, or with a fourth decimal if it is a fraction"
        }
        Remedy::NameDateOrder | Remedy::CorrectDateOrder => ": write dates as in 2024-03-31",
        Remedy::NameEncoding | Remedy::CorrectEncoding => ": save the file as UTF-8",
        Remedy::NameLowerHeaderRow => ", or delete the rows above the names",
        Remedy::NameSheet => ": save the table as a file of its own",
        Remedy::NameLayout | Remedy::NameOtherHeaderRow | Remedy::NameOtherSheet | Remedy::AcceptUnits => "",
        Remedy::KeepFeature => "; `Training::feature` keeps a column",
        Remedy::KeepCode => "; a true value is kept by `Training::feature`, or in the target by a bound that holds it",
        Remedy::DeclareSamePersons => "; if new rows will be of the same persons, call `Training::independent`",
        Remedy::NameEvent => ": call `Training::event` or, if every time is complete, `task(\"regression\")`",
        Remedy::NameFollowUp => {
            ": make that the target and call `Training::event` or, if it is known beforehand, `Training::feature`"
        }
        Remedy::DeclareUnordered => "; if new rows will be of the same period, call `Training::independent`",
        Remedy::DeclareLowerMinimum => "; if it can be, give a negative `Training::target_min`",
        Remedy::DeclareZeroMinimum => ": if it cannot be, say so with `Training::target_min`",
        Remedy::DeclareBound => {
            ": correct a slip, or keep a true value by a `Training::target_max` or `target_min` that holds it"
        }
        Remedy::DeclareRegression => "; `Training::task` chooses regression",
        Remedy::CheckAgainstDictionary => ". If it has another name there, `Dictionary::check` proposes a mapping",
        Remedy::MapOrBlankCells => {
            ". `Dictionary::check` lists them all and proposes a mapping, and `Dictionary::bad_as_missing` reads them as missing"
        }
        Remedy::TrustAuthority => {
            ". Give `Hub::connect` the hub's ca.pem or, if a proxy stands in between, the certificate of the proxy's \
             authority"
        }
    }
}
