//! Whom a model learned from.

use confero_answers::Guarantee;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// The day in UTC, as in 2031-03-01.
    pub date: String,
    /// How many rows each teacher answered.
    pub queries: u64,
    pub teachers: Vec<Teacher>,
    /// Release 0.2 did not record it.
    pub sent: Option<Sent>,
    /// `None` if there was no verdict, or if it was not recorded.
    pub benefit: Option<Benefit>,
}

/// What left the member.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    /// The most that any site got.
    pub rows: u64,
    /// Those with a filled cell.
    pub columns: Vec<String>,
    /// Whether the rows are of a public table. Otherwise they were made up.
    pub is_public: bool,
    /// How many of the `rows` release 0.2 sent, which protected them less.
    pub earlier_rows: u64,
    /// Of rows that were made up under differential privacy.
    pub guarantee: Option<Guarantee>,
}

/// What the verdict found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Benefit {
    /// The share of the error that learning removes.
    pub gain: f64,
    /// The posterior probability that the learned model is better than the member's own.
    pub chance_better: f64,
    /// Otherwise the model is the member's own, and the teachers have no part in it.
    pub is_learned_kept: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Teacher {
    pub site: String,
    /// The hash of the model that answered, or empty if that was not told.
    pub model: String,
    /// How many rows the site trained on.
    pub rows: u64,
    /// Its share in the teachers' consensus.
    pub weight: f64,
}
