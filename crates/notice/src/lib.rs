//! Internal to confero: what a user is told, and what they can do about it.
//!
//! A library says what happened and picks a [`Remedy`]. It cannot say how to apply one: that takes a flag on the
//! command line, a keyword in Python and a method in Rust. So each of those has its own [`Wording`].

use std::{error::Error, fmt, iter};

use serde::{Deserialize, Serialize};

/// What would help. An error offers it as its `source`, so that any error around that one passes it on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[error("{self:?}")]
pub enum Remedy {
    /// Train without the column.
    LeaveOut,
    /// Train without the column or, if it is known before the target is, name it as a feature.
    LeaveOutUnlessKnown,
    /// Do not read the column from the file.
    SkipColumn,
    ReadAsLevels,
    ReadTargetAsNumbers,
    /// Correct the cells that keep a column from being one of numbers, or read them as missing.
    MendCells,
    /// Say that `NA` is a level.
    ReadNaAsLevel,
    NameDecimalMark,
    /// The decimal mark that was given is not the column's.
    CorrectDecimalMark,
    /// Write `1.234` so that it has one reading.
    RewriteNumber,
    NameDateOrder,
    /// The order of day and month that was given is not the column's.
    CorrectDateOrder,
    NameEncoding,
    /// The encoding that was given is not the file's.
    CorrectEncoding,
    /// Name the separator or the header's row.
    NameLayout,
    NameOtherHeaderRow,
    /// The names may stand in a lower row.
    NameLowerHeaderRow,
    NameSheet,
    NameOtherSheet,
    /// Convert a site's values, or say that it truly differs from the others.
    AcceptUnits,
    /// Name the authority that signed the hub's certificate.
    TrustAuthority,
    /// Name a column as a feature, although it looks like an identifier.
    KeepFeature,
    /// Say that what looks like a code for missing is a true value.
    KeepCode,
    /// Say that new rows will be of the same persons.
    DeclareSamePersons,
    /// Say that new rows will be of the same period.
    DeclareUnordered,
    /// Say that the target cannot be negative.
    DeclareZeroMinimum,
    /// Say that the target can be negative.
    DeclareLowerMinimum,
    /// Correct an outlying target, or say by a bound that it can be true.
    DeclareBound,
    /// Say that a target of two values is a quantity.
    DeclareRegression,
    /// Name the column that tells whether an event was seen, or say that the target is a plain number.
    NameEvent,
    /// Predict the time to the event, or say that the column is a feature.
    NameFollowUp,
    /// Check the table against the dictionary, which proposes a mapping.
    CheckAgainstDictionary,
    /// The same, or else take bad cells as missing.
    MapOrBlankCells,
}

/// The words that follow a cause, from their punctuation on. They may be empty.
pub type Wording = fn(Remedy) -> &'static str;

/// A warning or an error. It displays as its cause alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause}")]
pub struct Notice {
    pub cause: String,
    #[source]
    pub remedy: Option<Remedy>,
}

impl Notice {
    pub fn new(cause: impl fmt::Display, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.into() }
    }

    /// An error's text, with the remedy among its sources.
    pub fn of_error(error: &(dyn Error + 'static)) -> Self {
        let mut sources = iter::successors(error.source(), |&source| source.source());
        Self::new(error, sources.find_map(|source| source.downcast_ref().copied()))
    }

    /// Says first where it happened, such as in which file.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    pub fn worded(&self, wording: Wording) -> String {
        format!("{}{}", self.cause, self.remedy.map_or("", wording))
    }
}

/// For checking what came from a file or over the network.
pub fn require(holds: bool, otherwise: &str) -> Result<(), Notice> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl From<String> for Notice {
    fn from(cause: String) -> Self {
        Self { cause, remedy: None }
    }
}

impl From<&str> for Notice {
    fn from(cause: &str) -> Self {
        Self::new(cause, None)
    }
}

impl From<fmt::Arguments<'_>> for Notice {
    fn from(cause: fmt::Arguments<'_>) -> Self {
        Self::new(cause, None)
    }
}

impl<T: Clone + Into<Notice>> From<&T> for Notice {
    fn from(notice: &T) -> Self {
        notice.clone().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, thiserror::Error)]
    enum Outer {
        #[error(transparent)]
        Same(Notice),
        #[error("in a study: {0}")]
        Placed(#[source] Box<Outer>),
    }

    #[test]
    fn a_remedy_passes_through_the_errors_around_it() {
        let error = Outer::Placed(Outer::Same(Notice::new("no such sheet", Remedy::NameSheet)).into());
        let notice = Notice::of_error(&error);
        assert_eq!(notice, Notice::new("in a study: no such sheet", Remedy::NameSheet));
        assert_eq!(notice.worded(|_| ": pick one"), "in a study: no such sheet: pick one");
        assert_eq!(Notice::of_error(&Outer::Same("empty".into())).worded(|_| ": pick one"), "empty");
    }
}
