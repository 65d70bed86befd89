//! How sites' errors go with their uncertainty.

use serde::{Deserialize, Serialize};

/// Sites' absolute errors, binned by their u' rounded to a power of 2. The outer bins take all that lies beyond.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ErrorByUncertainty(pub [Bin; Self::BINS]);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bin {
    pub answers: u64,
    pub total_error: f64,
}

impl Bin {
    pub fn mean_error(self) -> f64 {
        self.total_error / self.answers as f64
    }
}

impl ErrorByUncertainty {
    pub const BINS: usize = 11;
    /// The bin of u' = 1.
    const USUAL: usize = 4;

    pub(super) fn add(&mut self, relative_uncertainty: f64, error: f64) {
        let bin = (relative_uncertainty.log2().round() + Self::USUAL as f64) as usize;
        let bin = &mut self.0[bin.min(Self::BINS - 1)];
        bin.answers += 1;
        bin.total_error += error.abs();
    }

    pub fn label(bin: usize) -> String {
        let factor = 1 << bin.abs_diff(Self::USUAL);
        if bin < Self::USUAL { format!("1/{factor}") } else { factor.to_string() }
    }
}

impl std::iter::Sum for ErrorByUncertainty {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            for (bin, other) in all.0.iter_mut().zip(part.0) {
                bin.answers += other.answers;
                bin.total_error += other.total_error;
            }
        }
        all
    }
}
