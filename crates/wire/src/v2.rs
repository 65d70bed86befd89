//! The JSON that protocol 2 adds. A binary message has the sections of protocol 1, and then one of these.

use confero_fusion as fusion;
use confero_table::Task;
use serde::{Deserialize, Serialize};

use crate::v1::{self, each, mirror};

#[derive(Serialize, Deserialize)]
pub(crate) struct Profile {
    #[serde(flatten)]
    pub base: fusion::v1::Profile,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scales: Vec<ColumnScale>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<fusion::v2::Classes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_law: Option<fusion::v2::ErrorLaw>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_max: Option<f64>,
}

mirror!(pub(crate) struct ColumnScale of fusion::ColumnScale { column: String, centre: f64, spread: f64 });

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    #[serde(flatten)]
    pub base: v1::Description,
    pub sites: Vec<SiteSummary>,
    pub optional: Vec<String>,
    pub unused: Vec<String>,
    pub held_model: Option<String>,
    pub task: Option<Task>,
    pub classes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SiteSummary {
    name: String,
    rows: u64,
    model: String,
    target: Option<TargetSummary>,
    classes: Option<fusion::v2::Classes>,
}

mirror!(struct TargetSummary of crate::TargetSummary { mean: f64, spread: f64, validation_mse: f64 });

impl From<crate::SiteSummary> for SiteSummary {
    fn from(site: crate::SiteSummary) -> Self {
        let target = site.target.map(Into::into);
        let classes = site.classes.map(Into::into);
        Self { name: site.name, rows: site.rows, model: site.model, target, classes }
    }
}

impl From<SiteSummary> for crate::SiteSummary {
    fn from(site: SiteSummary) -> Self {
        let target = site.target.map(Into::into);
        let classes = site.classes.map(Into::into);
        Self { name: site.name, rows: site.rows, model: site.model, target, classes }
    }
}

/// With `classes`, the sections of intervals are empty, and those of probabilities and sets follow the flags.
#[derive(Serialize, Deserialize)]
pub(crate) struct PredictionsHead {
    #[serde(flatten)]
    pub base: v1::PredictionsHead,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PredictionsTail {
    /// The hash of each model that was fused, in the order of `answered`.
    pub models: Vec<String>,
    pub findings: Findings,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Findings {
    doubts: Vec<Doubt>,
    unseen: Vec<v1::FarOut>,
    column_tallies: Vec<Tally>,
    site_tallies: Vec<Tally>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unlinked_sites: Vec<String>,
}

mirror!(pub(crate) struct Doubt of fusion::Doubt { site: String, column: Option<String>, factor: f64, is_undecided: bool });
mirror!(pub(crate) struct Jump of fusion::Jump { column: Option<String>, factor: f64 });
mirror!(struct Tally of fusion::Tally { name: String, rows: u64, above: u64, below: u64 });

impl From<fusion::Findings> for Findings {
    fn from(findings: fusion::Findings) -> Self {
        // A client works out the swaps for itself.
        let fusion::Findings { doubts, unseen, column_tallies, site_tallies, unlinked_sites, swaps: _ } = findings;
        Self {
            doubts: each(doubts),
            unseen: each(unseen),
            column_tallies: each(column_tallies),
            site_tallies: each(site_tallies),
            unlinked_sites,
        }
    }
}

impl From<Findings> for fusion::Findings {
    fn from(findings: Findings) -> Self {
        Self {
            doubts: each(findings.doubts),
            unseen: each(findings.unseen),
            column_tallies: each(findings.column_tallies),
            site_tallies: each(findings.site_tallies),
            unlinked_sites: findings.unlinked_sites,
            swaps: Vec::new(),
        }
    }
}

/// Follows a reply that holds answers.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReplyTail {
    pub unseen: Option<Vec<v1::FarOut>>,
    /// Whether three more sections follow: the scales below and above, and the own shares.
    pub error_scales: bool,
}

// `Scales` is itself a stored format, whose JSON does not change.
mirror!(pub(crate) struct UnitQuestion of crate::UnitQuestion { hash: String, scales: fusion::Scales });

#[derive(Serialize, Deserialize)]
pub(crate) struct UnitVerdict {
    pub others: usize,
    pub jumps: Vec<Jump>,
    pub doubts: Vec<Doubt>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RoundHead {
    pub answers: Vec<AnswersHead>,
    pub absent: Vec<v1::Absence>,
}

/// The flags say which sections follow that of the site's means, in this order.
#[derive(Serialize, Deserialize)]
pub(crate) struct AnswersHead {
    pub site: SiteSummary,
    pub uncertainty: bool,
    pub log_density: bool,
    pub unseen: Option<Vec<v1::FarOut>>,
}
