//! What a site tells once per model.

use std::{collections::HashSet, sync::Arc};

use confero_columns::ColumnScale;
use confero_dictionary::{Dictionary, Role};
use confero_error_model::HeldOutErrors;
use confero_notice::{Notice, require};
use confero_statistics::{is_moderate, is_variance};
use confero_table::{Feature, Kind, Table, name_key};
use confero_task::{Outcome, TargetSummary, Task};
use serde::{Deserialize, Serialize};

use crate::{Guarantee, Protection, Trend};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    /// Tells one model from another, so that an answer is never fused under a stale profile.
    pub hash: String,
    pub protection: Protection,
    /// For a protected part: 16 bits of a hash of the site's first rows, by which a member knows its own site.
    pub source: Option<u16>,
    /// Names and kinds. Of their levels, only `trends` and `dictionary` tell anything.
    pub columns: Vec<Feature>,
    /// What the dictionary that it was made under says of those columns and of the target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dictionary: Option<Arc<Dictionary>>,
    /// Empty for a site that does not tell them.
    pub scales: Vec<ColumnScale>,
    /// Also empty for a site that does not tell them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trends: Vec<Trend>,
    pub target: String,
    pub rows: u64,
    pub summary: TargetSummary,
    /// The mean u of held-out rows (thesis eq. 5), or `None` for a model without u.
    pub mean_uncertainty: Option<f64>,
    pub errors: HeldOutErrors,
}

impl Profile {
    pub fn task(&self) -> Task {
        self.summary.task()
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::from(&self.summary)
    }

    /// Checks a profile that came from a file or over the network.
    pub fn check(&self) -> Result<(), Notice> {
        let names: HashSet<String> = self.columns.iter().map(|column| name_key(&column.name)).collect();
        require(!self.name.trim().is_empty(), "the site has no name")?;
        require(names.len() == self.columns.len(), "two columns have one name")?;
        require(self.rows > 0, "the row count is 0")?;
        require(self.mean_uncertainty.is_none_or(is_variance), "the mean uncertainty is out of range")?;
        let is_sound = |scale: &ColumnScale| {
            let is_in_range = is_moderate(scale.centre) && is_moderate(scale.sd) && scale.sd >= 0.0;
            is_in_range && names.contains(&name_key(&scale.column))
        };
        let are_sound = self.scales.len() <= names.len() && self.scales.iter().all(is_sound);
        require(are_sound, "a column's scale is out of range, or is that of no column")?;
        let is_sound = |trend: &Trend| trend.is_sound() && names.contains(&name_key(&trend.column));
        let are_sound = self.trends.len() <= names.len() && self.trends.iter().all(is_sound);
        require(are_sound, "a column's trend is out of range, or is that of no column")?;
        self.protection.guarantee().map(Guarantee::check).transpose()?;
        self.summary.check()?;
        self.errors.check()
    }

    /// Takes its entries from the dictionary that its table was translated into.
    pub fn describe_by(&mut self, dictionary: &Dictionary) {
        let names = self.columns.iter().map(|column| &column.name).chain([&self.target]);
        let keys: HashSet<String> = names.map(|name| name_key(name)).collect();
        self.dictionary = dictionary
            .only(|field| keys.contains(&name_key(&field.name)) || field.role == Some(Role::Event))
            .ok()
            .map(Arc::new);
    }

    /// The site's columns that `queries` lacks. A column that is wholly empty at the site is not needed.
    pub fn missing_from(&self, queries: &Table) -> Vec<String> {
        let missing = self.filled_columns().filter(|column| queries.get(&column.name).is_none());
        missing.map(|column| column.name.clone()).collect()
    }

    pub fn filled_columns(&self) -> impl Iterator<Item = &Feature> {
        self.columns.iter().filter(|column| column.kind != Kind::Empty)
    }
}
