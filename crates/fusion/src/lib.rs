//! Internal to confero: what sites tell ([`Profile`], [`Answers`]), and how it is fused into [`Predictions`].
//!
//! Files, the hub, studies and Python all end in [`UnitCheck::fuse`], of which [`fuse`] is the case with no doubts.

mod answer;
mod averaging;
mod bounds;
mod cautions;
mod classes;
mod disclosure;
mod error_law;
mod errors;
mod federation;
mod findings;
mod fuse;
mod interval;
mod meanings;
mod output;
mod panel;
mod predictions;
mod profile;
mod residuals;
mod roster;
mod rules;
mod settings;
mod shares;
mod shortlist;
mod stages;
mod units;
pub mod v1;
pub mod v2;
mod voter;
mod weighing;

use confero_table::{BadClassName, MOST_CLASSES, Task};

pub use answer::{Abstention, Answerer, Answers, FarOut, Query};
pub use bounds::Bounds;
pub use cautions::{Caution, Cautions, Subject, Topic};
pub use classes::{
    CalibrationBin, ClassAnswers, ClassErrors, ClassPredictions, Classes, SetCoverage, class_positions,
    complete_classes, likeliest, spread_over,
};
pub use disclosure::{ANSWER_FIELDS, Field, PROFILE_FIELDS, Permission, Permissions};
pub use error_law::{ErrorLaw, ErrorScales};
pub use errors::{Coverage, Errors};
pub use federation::{Federation, predict};
pub use findings::{Findings, Swap};
pub use fuse::{Reply, fuse};
pub use output::{
    FUSED_COLUMNS, Layout, NamedValues, OutputColumn, SITE_COLUMNS, ValueKind, Values, clashing_name, name_for_site,
};
pub use predictions::{Absence, Predictions, Share};
pub use profile::{ColumnScale, Feature, Profile};
pub use residuals::Residuals;
pub use roster::{Roster, parsed_columns, require_sites, unused_columns};
pub use rules::{Rule, softmax_in_place};
pub use settings::{FusionOptions, FusionSettings};
pub use stages::Staged;
pub use units::{Doubt, Jump, Scales, SiteScales, Tally, UnitCheck};

/// Why sites cannot be fused. Each is a fault in the user's input.
#[derive(Debug, thiserror::Error)]
pub enum FusionError {
    #[error("a federation needs at least one model")]
    NoSites,
    #[error("two models are named {0:?}: train one of them again under another name")]
    DuplicateSite(String),
    #[error("the models predict different targets: {:?} at site {:?}, and {:?} at site {:?}", .targets[0], .sites[0], .targets[1], .sites[1])]
    DifferentTargets { sites: [String; 2], targets: [String; 2] },
    #[error(
        "site {classifier:?} predicts classes and site {regressor:?} numbers, which cannot be fused: train them for one task"
    )]
    DifferentTasks { classifier: String, regressor: String },
    #[error(
        "the sites have {0} classes between them, but may have at most {MOST_CLASSES}: check that they name them alike"
    )]
    TooManyClasses(usize),
    #[error(transparent)]
    ClassName(#[from] BadClassName),
    #[error("rule {rule} makes no sense for {task}, as {}: use one of {}", .rule.why_unfit(), Rule::names_for(*.task).join(", "))]
    WrongTask { rule: Rule, task: Task },
    #[error("the queries have no column {}, which site {site:?} needs; no other site can answer either", answer::quoted(.columns))]
    MissingColumns { site: String, columns: Vec<String> },
    #[error(
        "rule {rule} weighs sites by their uncertainty u, and the model of site {site:?} has none: use familiarity, mean or median"
    )]
    NoUncertainty { rule: Rule, site: String },
    #[error("there is no site {name:?}; the sites are {}", answer::quoted(.present))]
    UnknownSite { name: String, present: Vec<String> },
    #[error("there is no rule {0:?}; the rules are {names}", names = Rule::names().join(", "))]
    UnknownRule(String),
    #[error("{setting} is {value}, but must be {allowed}")]
    OutOfRange { setting: &'static str, value: f64, allowed: &'static str },
    #[error("{0}")]
    Malformed(&'static str),
}

/// `Ok` if `holds`, else what is malformed.
fn require(holds: bool, otherwise: &'static str) -> Result<(), FusionError> {
    if holds { Ok(()) } else { Err(FusionError::Malformed(otherwise)) }
}

/// Larger magnitudes are refused in profiles and answers, so that no sum or square in a rule overflows.
const LARGEST: f64 = 1e150;

fn is_moderate(value: f64) -> bool {
    value.abs() <= LARGEST
}

fn is_variance(value: f64) -> bool {
    (0.0..=LARGEST * LARGEST).contains(&value)
}
