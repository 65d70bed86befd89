//! The settings of a query, as both public routes take them.

use confero_fusion::{FusionOptions, Rule};
use confero_table::Table;
use confero_wire::{QueryOptions, Question};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

#[derive(Default, Deserialize, ToSchema)]
pub struct Parameters {
    /// How to weigh the sites: a name from `rules` in `/v1/status`.
    #[schema(value_type = Option<String>, default = "familiarity")]
    rule: Option<Rule>,
    /// How sharply the `d-ens` rules favour certain sites.
    #[schema(default = 10)]
    alpha: Option<f64>,
    /// The unit in which rules compare means and variances. By default, the target's standard deviation over all sites.
    target_scale: Option<f64>,
    /// The share of true values that an interval or a set of classes should hold.
    #[schema(default = 0.9)]
    level: Option<f64>,
    /// Whether to add each site's weight, mean and uncertainty.
    #[serde(default)]
    explain: bool,
    /// Fail with 503 unless at least this many sites are fused.
    quorum: Option<usize>,
    /// How many seconds to wait for sites, at most 120. By default, as the hub is set.
    deadline: Option<f64>,
    #[serde(flatten)]
    #[schema(ignore)]
    pub others: Map<String, Value>,
}

impl Parameters {
    pub fn question(&self, rows: Table) -> Question {
        let Self { rule, alpha, target_scale, level, explain, quorum, deadline, .. } = *self;
        let fusion = FusionOptions { rule, alpha, target_scale, level, explain };
        Question { rows, options: QueryOptions { fusion, quorum, deadline }, skip: Vec::new() }
    }
}
