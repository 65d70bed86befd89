//! The least and the most that a target can be.

use confero_notice::{Notice, require};
use serde::{Deserialize, Serialize};

/// As a site declared them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    /// NaN stays NaN.
    pub fn clamp(self, value: f64) -> f64 {
        match self {
            Self { min: Some(min), .. } if value < min => min,
            Self { max: Some(max), .. } if value > max => max,
            _ => value,
        }
    }

    pub(crate) fn check(self) -> Result<(), Notice> {
        let is_finite = self.min.iter().chain(&self.max).all(|bound| bound.is_finite());
        let is_in_order = self.min.zip(self.max).is_none_or(|(min, max)| min <= max);
        require(is_finite && is_in_order, "the target's bounds are not finite or out of order")
    }
}
