//! What a hub tells a site or a client about itself and its sites.

use confero_answers::Profile;
use confero_task::{Outcome, TargetSummary};
use serde::{Deserialize, Serialize};

use crate::{Malformed, Schema};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// `None` until the operator or a first model has set it.
    pub schema: Option<Schema>,
    pub most_rows: usize,
    pub most_bytes: usize,
    pub attendance: Attendance,
    /// For a client: what the connected sites predict together, if there are any.
    pub outcome: Option<Outcome>,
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
    pub summary: TargetSummary,
    /// The mean squared error on held-out rows.
    pub validation_mse: f64,
}

impl SiteSummary {
    pub fn of(profile: &Profile) -> Self {
        Self {
            name: profile.name.clone(),
            rows: profile.rows,
            model: profile.hash.clone(),
            summary: profile.summary.clone(),
            validation_mse: profile.errors.mean_squared,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Malformed> {
        self.summary.check().map_err(|_| Malformed("its summary of a site's target is unsound"))
    }
}

impl Description {
    pub(crate) fn check(&self) -> Result<(), Malformed> {
        self.outcome.iter().try_for_each(check_outcome)?;
        self.sites.iter().try_for_each(SiteSummary::check)
    }
}

pub(crate) fn check_outcome(outcome: &Outcome) -> Result<(), Malformed> {
    outcome.check().map_err(|_| Malformed("its labels do not fit its task"))
}
