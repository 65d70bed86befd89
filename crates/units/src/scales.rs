//! What the unit check needs to know of one model.

use std::{collections::BTreeMap, fmt};

use confero_answers::Profile;
use confero_table::name_key;
use confero_task::TargetKind;
use serde::{Deserialize, Serialize};

use crate::{
    codes::Codes,
    doubt::{Times, subject},
    scale::{Pair, Scale},
};

/// The centre and the standard deviation of a model's target and columns, and their codes and slopes.
///
/// Hubs store its JSON, and so do the files that accept a model's units: a field may be added, but none changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    pub(crate) target: Scale,
    /// By [`name_key`].
    pub(crate) columns: BTreeMap<String, NamedScale>,
    #[serde(default)]
    pub(crate) classes: Codes,
    /// By [`name_key`].
    #[serde(default)]
    pub(crate) trends: BTreeMap<String, NamedTrend>,
    #[serde(default)]
    rows: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_duration: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct NamedTrend {
    pub name: String,
    pub codes: Codes,
    pub slope: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct NamedScale {
    pub name: String,
    pub scale: Scale,
}

/// A target or a column that looks to have changed its unit between two models of one site.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Jump {
    /// `None` is the target.
    pub column: Option<String>,
    /// The new size over the old.
    pub factor: f64,
}

impl Scales {
    pub fn of(profile: &Profile) -> Self {
        let columns = profile.scales.iter().map(|told| {
            let scale = Scale { centre: told.centre, sd: told.sd };
            (name_key(&told.column), NamedScale { name: told.column.clone(), scale })
        });
        // A target without a unit passes for a constant, which is never compared.
        let (centre, sd) = profile.summary.scale().unwrap_or_default();
        let target = Scale { centre, sd };
        let trends = profile.trends.iter().map(|told| {
            let trend = NamedTrend { name: told.column.clone(), codes: Codes(told.codes.clone()), slope: told.slope };
            (name_key(&told.column), trend)
        });
        let has_classes = profile.task().kind() == TargetKind::Category;
        let classes = Codes::of_texts(if has_classes { profile.summary.labels() } else { &[] });
        let is_duration = profile.task().kind() == TargetKind::Duration;
        Self { target, columns: columns.collect(), classes, trends: trends.collect(), rows: profile.rows, is_duration }
    }

    /// The standard error of a slope: from the site's rows, and from the thousand that it was measured on.
    pub(crate) fn slope_error(&self) -> f64 {
        (1.0 / self.rows as f64 + 1e-3).sqrt()
    }

    /// What looks to be in another unit in `next`, a later model of the same site.
    pub fn jumps(&self, next: &Self) -> Vec<Jump> {
        let mut jumps = Vec::new();
        let has_sds = !self.target.is_constant() && !next.target.is_constant();
        let is_jump = if next.is_duration { Pair::differs_as_durations } else { Pair::is_jump };
        if has_sds && is_jump(Pair::new(self.target, next.target)) {
            jumps.push(Jump { column: None, factor: next.target.size() / self.target.size() });
        }
        for (key, NamedScale { name, .. }) in &next.columns {
            let Some((old, new)) = self.measured(key).zip(next.measured(key)) else { continue };
            let pair = Pair::new(old, new);
            if pair.differs_as_columns() && pair.is_conversion() {
                jumps.push(Jump { column: Some(name.clone()), factor: new.size() / old.size() });
            }
        }
        jumps
    }

    /// The scale of a column that can have a unit: one that is neither constant nor yes or no.
    pub(crate) fn measured(&self, key: &str) -> Option<Scale> {
        let scale = self.columns.get(key)?.scale;
        (!scale.is_constant() && !scale.is_yes_or_no()).then_some(scale)
    }
}

impl fmt::Display for Jump {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is {} than in the last model", subject(self.column.as_deref()), Times(self.factor))
    }
}
