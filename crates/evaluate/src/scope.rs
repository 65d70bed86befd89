//! What an evaluation was made from, which is the same for every seed.

use std::sync::Arc;

use confero_answers::Protection;
use confero_learn::Draw;
use confero_model::TrainSettings;
use confero_table::Structure;
use confero_task::{Framing, Measure, Outcome, Task};
use confero_trial::Terms;
use confero_units::Doubt;
use serde::Serialize;

use crate::outlier::Outlier;

#[derive(Debug, Clone)]
pub(crate) struct Scope {
    pub target: String,
    pub outcome: Outcome,
    pub framing: Framing,
    pub structure: Arc<Structure>,
    pub is_target_constant: bool,
    pub outlier: Option<Outlier>,
    /// `[sites]`: the same, within each site alone.
    pub site_outliers: Vec<Option<Outlier>>,
    pub features: Vec<String>,
    /// `None` if k-means made the sites.
    pub site_column: Option<String>,
    /// With the first seed.
    pub settings: TrainSettings,
    pub protection: Protection,
    pub seeds: usize,
    pub level: f64,
    pub sites: Vec<SiteSize>,
    pub skipped: Vec<SiteSize>,
    /// About the units of sites.
    pub doubts: Vec<Doubt>,
    /// `[rows]`: where each row stood in the user's table, from which some may have been left out.
    pub table_rows: Vec<usize>,
}

impl Scope {
    pub(crate) fn task(&self) -> Task {
        self.outcome.task
    }

    /// What gains go by.
    pub(crate) fn measure(&self) -> Measure {
        self.task().error()
    }

    pub(crate) fn terms(&self) -> &'static Terms {
        Terms::of(self.task())
    }

    /// What the intervals of gains take as independent.
    pub(crate) fn draw(&self) -> Draw {
        match (self.framing.group(), self.framing.time()) {
            (Some(_), _) => Draw::Group,
            (None, Some(_)) => Draw::Stretch,
            (None, None) => Draw::Row,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SiteSize {
    pub name: String,
    pub rows: usize,
}
