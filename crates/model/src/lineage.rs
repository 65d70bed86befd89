//! Whom a model learned from.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// The day in UTC, as in 2031-03-01.
    pub date: String,
    /// How many rows each teacher answered.
    pub queries: u64,
    pub teachers: Vec<Teacher>,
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
