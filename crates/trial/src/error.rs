//! Why a trial cannot finish.

use confero_fusion::FusionError;
use confero_model::ModelError;
use confero_table::TableError;
use confero_task::TargetError;

#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    #[error("{setting} is {value}, but must be from {least} to {most}")]
    OutOfRange { setting: &'static str, value: u64, least: u64, most: u64 },
    #[error("column {column:?} cannot be both the {role} and the site column")]
    SiteHasRole { column: String, role: &'static str },
    #[error("no column is left to predict the target from")]
    NoFeatures,
    #[error("no column varies, so the rows have no principal components")]
    NothingVaries,
    #[error("principal components take at most {most} columns, counting one per level, and there are {width}")]
    TooWide { width: usize, most: usize },
    #[error("the site column names {found} sites, and the limit is {most}: is it the right column?")]
    TooManySites { found: usize, most: usize },
    #[error("a federation needs two sites with {}, and the table gives {found}", least_site(*.fewest_rows, *.fewest_groups))]
    TooFewSites { found: usize, fewest_rows: usize, fewest_groups: Option<usize> },
    #[error("training {site:?}: {cause}")]
    Training {
        site: String,
        #[source]
        cause: ModelError,
    },
    #[error("site {site:?} gave no usable answer: {reason}")]
    NoAnswer { site: String, reason: String },
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Fusion(#[from] FusionError),
    #[error(transparent)]
    Model(#[from] ModelError),
}

fn least_site(rows: usize, groups: Option<usize>) -> String {
    groups
        .map_or_else(|| format!("{rows} rows or more"), |groups| format!("{groups} groups or more in the group column"))
}

impl TrialError {
    /// Whether the user's input is at fault.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Training { cause, .. } | Self::Model(cause) => cause.is_input(),
            Self::NoAnswer { .. } => false,
            _ => true,
        }
    }
}

/// `value`, if it lies in `range`.
pub fn within(setting: &'static str, value: u64, [least, most]: [u64; 2]) -> Result<u64, TrialError> {
    if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(TrialError::OutOfRange { setting, value, least, most })
    }
}
