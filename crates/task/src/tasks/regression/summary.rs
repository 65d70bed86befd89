//! What a site tells of a target of numbers.

use confero_notice::{Notice, require};
use confero_statistics::is_moderate;
use serde::{Deserialize, Serialize};

use crate::{Bounds, Summary};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct NumberSummary {
    pub mean: f64,
    pub sd: f64,
    pub bounds: Bounds,
}

impl NumberSummary {
    pub(super) fn of(summary: &dyn Summary) -> Self {
        Self { mean: summary.mean().unwrap_or_default(), sd: summary.sd(), bounds: summary.bounds() }
    }
}

impl Summary for NumberSummary {
    fn labels(&self) -> &[String] {
        &[]
    }

    fn counts(&self) -> &[u64] {
        &[]
    }

    fn mean(&self) -> Option<f64> {
        Some(self.mean)
    }

    fn sd(&self) -> f64 {
        self.sd
    }

    fn plain_error(&self) -> f64 {
        self.sd
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn check(&self) -> Result<(), Notice> {
        require(is_moderate(self.mean), "the target's mean is out of range")?;
        require(is_moderate(self.sd) && self.sd >= 0.0, "the target's standard deviation is out of range")?;
        self.bounds.check()
    }

    fn check_means(&self, _: &[f64]) -> Result<(), Notice> {
        Ok(())
    }
}
