//! A plan as its TOML spells it, with the position of every value that is checked later. See docs/studies.md.

use std::collections::BTreeMap;

use confero_formats::ReadOptions;
use confero_task::Task;
use confero_trial::Method;
use serde::Deserialize;
use toml::Spanned;

use crate::{changes::Stress, learner::Ensemble, metric::Metric};

/// Keys of `TrainOptions`. They stay untyped until a variant's have been laid over the plan's.
pub(super) type TrainingKeys = BTreeMap<Spanned<String>, toml::Value>;
pub(super) type List<T> = Spanned<Vec<Spanned<T>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct PlanFile {
    pub version: Option<Spanned<u64>>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub seeds: Option<Spanned<u64>>,
    pub noises: Option<List<String>>,
    pub rules: Option<List<String>>,
    pub level: Option<Spanned<f64>>,
    #[serde(default)]
    pub thesis_tables: bool,
    #[serde(default)]
    pub training: TrainingKeys,
    pub borrow: Option<Borrow>,
    #[serde(default)]
    pub dataset: Vec<DatasetEntry>,
    #[serde(default)]
    pub variant: Vec<VariantEntry>,
    #[serde(default)]
    pub check: Vec<CheckEntry>,
}

/// Data sets that another plan defines.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Borrow {
    pub plan: Spanned<String>,
    pub datasets: Option<List<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct DatasetEntry {
    pub name: Spanned<String>,
    pub file: Spanned<String>,
    pub target: Spanned<String>,
    /// Since version 2.
    pub task: Option<Spanned<Task>>,
    #[serde(default)]
    pub ignore: Vec<Spanned<String>>,
    #[serde(default)]
    pub features: Vec<Spanned<String>>,
    pub fill: Option<Spanned<f64>>,
    pub components: Option<Spanned<u64>>,
    pub clusters: Option<Spanned<u64>>,
    pub smallest_share: Option<Spanned<f64>>,
    pub site_column: Option<Spanned<String>>,
    pub site_names: Option<Spanned<BTreeMap<String, String>>>,
    pub random_sites: Option<Spanned<Vec<f64>>>,
    pub rows: Option<usize>,
    pub publisher: Option<String>,
    pub domain: Option<String>,
    #[serde(default)]
    pub read: ReadOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct VariantEntry {
    pub name: Spanned<String>,
    pub noises: Option<List<String>>,
    #[serde(default)]
    pub training: TrainingKeys,
    pub rows_per_site: Option<Spanned<u64>>,
    pub target_noise: Option<Spanned<f64>>,
    pub noisy_sites: Option<Spanned<u64>>,
    #[serde(default)]
    pub stress: Vec<Stress>,
    pub single_pass: Option<Spanned<bool>>,
    pub ensemble: Option<Spanned<Ensemble>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct CheckEntry {
    pub claim: Spanned<String>,
    pub measure: Spanned<Metric>,
    pub rule: Spanned<Method>,
    pub variant: Option<Spanned<String>>,
    pub over_rule: Option<Spanned<Method>>,
    pub over_variant: Option<Spanned<String>>,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
    #[serde(default)]
    pub within_seed_noise: bool,
}
