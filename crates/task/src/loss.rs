//! What predictors are fitted by.

/// Networks, trees, smooth fits, baselines and a member's lesson each have one way per loss. Tasks may share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// A truth is a number, and so is a mean.
    SquaredError,
    /// A truth is a position among the classes, and a mean has a probability for each.
    LogLoss { classes: usize },
    /// A truth is a signed position among the horizons. A predictor gives one score, the log of a hazard ratio.
    Hazard { horizons: usize },
}

impl Loss {
    /// How many numbers a predictor gives for one row, before its calibration.
    pub fn width(self) -> usize {
        match self {
            Self::SquaredError | Self::Hazard { .. } => 1,
            Self::LogLoss { classes } => classes,
        }
    }
}
