//! What a site tells of a column so that other meanings show: its codes, and which way the prediction moves with it.

use confero_table::parse_number;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trend {
    pub column: String,
    /// Each a [`Trend::code`], in the order of their level keys. Empty for a column of more numbers than two.
    pub codes: Vec<String>,
    /// The covariance of the prediction with the column, both in standard deviations, to two decimals. Codes and
    /// classes count as their positions. See also [`Trend::discount`].
    pub slope: f64,
}

impl Trend {
    /// A column with more levels has no trend.
    pub const MOST_CODES: usize = 5;

    /// A short number as it is, and anything else as 16 bits of a hash. That spells no word out, but whoever guesses
    /// one can confirm it.
    pub fn code(level_key: &str) -> String {
        if parse_number(level_key).is_some() && level_key.len() <= 4 {
            return level_key.to_owned();
        }
        let hash = Sha256::digest(level_key);
        format!("#{:02x}{:02x}", hash[0], hash[1])
    }

    /// Flattens the slope of rows that repeat persons, so that it is as sure as one of so many independent rows.
    pub fn discount(&mut self, persons: usize, rows: usize) {
        let rows_per_person = (rows as f64 / persons as f64).round().max(1.0);
        self.slope = (100.0 * self.slope / rows_per_person.sqrt()).round() / 100.0 + 0.0;
    }

    pub(crate) fn is_sound(&self) -> bool {
        let are_codes = self.codes.len() <= Self::MOST_CODES && self.codes.iter().all(|code| code.len() <= 5);
        are_codes && self.slope.abs() <= 1.0
    }
}
