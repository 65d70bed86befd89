//! What a hub tells a site or a client about itself and its sites.

use confero_answers::Profile;
use confero_task::Classes;
use serde::{Deserialize, Serialize};

use crate::{Malformed, Schema};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// `None` until the operator or a first model has set it.
    pub schema: Option<Schema>,
    pub most_rows: usize,
    pub most_bytes: usize,
    pub attendance: Attendance,
    /// Those of the sites that are connected now, for a client. Empty for numbers.
    pub classes: Vec<String>,
    /// The sites that are connected now, for a client.
    pub sites: Vec<SiteSummary>,
    /// The columns that the hub fills with empty cells if a query lacks them.
    pub optional: Vec<String>,
    /// The columns that no connected site uses.
    pub unused: Vec<String>,
    /// For a site: the hash of its model that waits for the operator to accept its units.
    pub held_model: Option<String>,
}

/// Of the sites that are connected now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attendance {
    pub sites: usize,
    /// See [`Roster::uncompared`](confero_answers::Roster::uncompared).
    pub uncompared: Vec<String>,
    /// The schema's [`parsed_columns`](confero_answers::parsed_columns).
    pub parsed: Vec<String>,
}

/// The part of a site's profile that clients see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteSummary {
    pub name: String,
    /// How many its model was trained on.
    pub rows: u64,
    /// The hash of its model.
    pub model: String,
    pub target: TargetSummary,
    /// `None` if it predicts numbers.
    pub classes: Option<Classes>,
}

/// In the target's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TargetSummary {
    pub mean: f64,
    pub sd: f64,
    /// The mean squared error on held-out rows.
    pub validation_mse: f64,
}

pub(crate) const BAD_CLASSES: Malformed =
    Malformed("its classes are too many, or have names that are blank, alike or hold a \"|\"");

impl SiteSummary {
    pub fn of(profile: &Profile) -> Self {
        let target = TargetSummary {
            mean: profile.target_mean,
            sd: profile.target_spread,
            validation_mse: profile.validation_mse,
        };
        Self {
            name: profile.name.clone(),
            rows: profile.rows,
            model: profile.hash.clone(),
            target,
            classes: profile.classes.clone(),
        }
    }

    /// How many numbers the mean of one row has.
    pub fn width(&self) -> usize {
        self.classes.as_ref().map_or(1, |classes| classes.names.len())
    }

    pub(crate) fn check(&self) -> Result<(), Malformed> {
        self.classes.iter().try_for_each(Classes::check).map_err(|_| BAD_CLASSES)
    }
}

impl Description {
    pub(crate) fn check(&self) -> Result<(), Malformed> {
        if !self.classes.is_empty() {
            Classes::check_names(&self.classes).map_err(|_| BAD_CLASSES)?;
        }
        self.sites.iter().try_for_each(SiteSummary::check)
    }
}
