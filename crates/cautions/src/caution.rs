//! One warning.

use std::fmt;

/// A warning. It names no flag or keyword: each edge adds those by its topic.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caution {
    pub topic: Topic,
    pub subject: Option<Subject>,
    /// It goes on from the subject, if there is one.
    pub text: String,
}

/// The site or the column that a warning starts with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    pub noun: &'static str,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    /// A site may have other units or codes. The operator can accept them.
    SiteUnits,
    /// Many of the queries may have another unit.
    QueryUnits,
    /// Something that the output also shows row by row.
    Rows,
    /// A site was left out, or changed its model.
    Attendance,
    /// The sites that answered lack a label, or may name theirs differently.
    Labels,
    /// The level is too high for the sites' residuals.
    Level,
}

impl Topic {
    pub(crate) fn says(self, text: String) -> Caution {
        Caution { topic: self, subject: None, text }
    }

    pub(crate) fn of_site(self, name: &str, text: String) -> Caution {
        Caution { topic: self, subject: Some(Subject { noun: "site", name: name.to_owned() }), text }
    }

    pub(crate) fn of_column(self, name: &str, text: String) -> Caution {
        Caution { topic: self, subject: Some(Subject { noun: "column", name: name.to_owned() }), text }
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Subject { noun, name }) = &self.subject {
            write!(formatter, "{noun} {name:?} ")?;
        }
        formatter.write_str(&self.text)
    }
}
