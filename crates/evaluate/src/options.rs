//! What to evaluate.

use confero_answers::Protection;
use confero_model::TrainOptions;
use confero_task::Framing;

#[derive(Debug, Clone)]
pub struct EvaluateOptions {
    pub target: String,
    pub framing: Framing,
    pub sites: Sites,
    /// How many splits of the rows. They count up from the seed of `training`.
    pub seeds: Option<u64>,
    pub level: Option<f64>,
    pub training: TrainOptions,
    /// Of the parts that sites answer and teach with.
    pub protection: Protection,
    /// The one that the table is in the terms of. Differential privacy needs it.
    pub dictionary: Option<std::sync::Arc<confero_dictionary::Dictionary>>,
    /// The most rows that a member asks each site about when it learns.
    pub budget: Option<u64>,
    /// Sites whose units are right, however much their values differ from the others'.
    pub accept_units: Vec<String>,
}

/// How a table is divided.
#[derive(Debug, Clone)]
pub enum Sites {
    /// One site per level of this column, which is then no feature.
    Column(String),
    /// This many, by k-means on the leading principal components.
    Clusters(u64),
}
