//! Why rows cannot be validated.

use confero_fusion::FusionError;
use confero_sites::SitesError;
use confero_table::TableError;

#[derive(Debug, thiserror::Error)]
pub enum ValidateError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Target(#[from] confero_task::TargetError),
    #[error(transparent)]
    Fusion(#[from] FusionError),
    #[error(transparent)]
    Sites(#[from] SitesError),
    #[error("column {0:?} cannot be the truth, since the sites need it as a feature")]
    TruthIsFeature(String),
    #[error("column {0:?} cannot be both the truth and a source of subgroups, groups or scores")]
    TruthParts(String),
    #[error("column {column:?} holds none of the classes that the sites know, which are {classes:?}")]
    NoKnownClass { column: String, classes: Vec<String> },
    #[error("column {0:?} is to be read as levels for subgroups, but is not among the columns of subgroups")]
    NotAmongBy(String),
    #[error("the table has {found} rows{}, and a validation needs at least {needed}", if *.with_truth { " with a truth" } else { "" })]
    TooFewRows { found: usize, needed: usize, with_truth: bool },
    #[error("{} into {found} groups, and a validation needs at least {needed}", match .column {
        Some(column) => format!("column {column:?} parts the rows"),
        None => "the persons that the cells show part the rows".to_owned(),
    })]
    TooFewPersons { column: Option<String>, found: usize, needed: usize },
    #[error("{class:?} cannot be the positive class, since the sites' classes are {classes:?}")]
    NoSuchClass { class: String, classes: Vec<String> },
    #[error("the table has {found} rows, and a validation of these sites takes at most {most}: use a random sample")]
    TooManyRows { found: usize, most: usize },

    #[error("{0} needs the true values")]
    NeedsTruth(&'static str),
    #[error("{0}")]
    NotForTask(&'static str),
    #[error("the sites predict times to an event: name the column of events, which tells whether each was seen")]
    NoEventColumn,
    #[error("a threshold or a comparison is about one class: name the positive class among {0:?}")]
    NoPositiveClass(Vec<String>),
    #[error("the horizon {horizon} is past every site's follow-up, which ends at {reach}")]
    PastSites { horizon: f64, reach: f64 },
    #[error("fewer than {needed} persons of the table are followed up to time {horizon}: name an earlier horizon")]
    NotFollowed { horizon: f64, needed: usize },
    #[error("column {column:?} must hold numbers to be compared, in at least {needed} rows of several persons")]
    NoScores { column: String, needed: usize },
    #[error("no site answered: {0}")]
    NoAnswer(String),
    #[error("a site left, joined, changed its model or spent its budget meanwhile")]
    SitesChanged,
    #[error("the validation was stopped")]
    Stopped,
}

impl ValidateError {
    /// Whether the input or the settings are wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Sites(cause) => cause.is_input(),
            Self::NoAnswer(_) | Self::SitesChanged | Self::Stopped => false,
            _ => true,
        }
    }
}
