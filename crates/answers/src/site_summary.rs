//! What a client learns of a site.

use confero_task::TargetSummary;
use serde::{Deserialize, Serialize};

use crate::{Profile, Protection};

/// The part of a site's profile that clients see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteSummary {
    pub name: String,
    /// How many rows its model was trained on.
    pub rows: u64,
    /// The hash of its model.
    pub model: String,
    pub protection: Protection,
    /// See [`Profile::source`].
    pub source: Option<u16>,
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
            protection: profile.protection,
            source: profile.source,
            summary: profile.summary.clone(),
            validation_mse: profile.errors.mean_squared,
        }
    }
}
