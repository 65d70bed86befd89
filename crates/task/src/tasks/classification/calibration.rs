//! A classifier's probabilities are tempered, so that they mean what they say.

use confero_columns::{Cells, Columns};
use confero_error_model::{HeldOutErrors, Residuals};
use confero_notice::{Notice, require};
use serde::{Deserialize, Serialize};

use super::{
    classes::Classes,
    measures::{shortfall, squared_error},
    tempering::Tempering,
};
use crate::{Calibrator, HeldOut, Measure, measure::each_row};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClassCalibration {
    /// `[classes]`: their shares of the site's rows.
    pub shares: Vec<f64>,
    pub tempering: Tempering,
    /// The mean over the held-out rows. Pickles of release 0.2 do not hold it.
    pub log_loss: Option<f64>,
}

impl ClassCalibration {
    /// A row's squared error is its Brier score summed over the classes, and its residual is its [`shortfall`].
    pub(super) fn fit(classes: &Classes, held_out: HeldOut<'_>) -> Result<(Self, HeldOutErrors), Notice> {
        let HeldOut { truths, rows, mut mean, prior_weight, .. } = held_out;
        let are_probabilities = mean.iter().all(|probability| (0.0..=1.0 + 1e-6).contains(probability));
        let are_usable = are_probabilities && mean.len() == rows.len() * classes.names.len();
        require(are_usable, "the estimator must give each class a probability from 0 to 1")?;
        let truths: Vec<f64> = rows.iter().map(|&row| truths[row]).collect();
        let codes: Vec<u32> = truths.iter().map(|&truth| truth as u32).collect();
        let shares = classes.shares();
        let tempering = Tempering::fit(classes, &mean, &codes, prior_weight);
        tempering.apply(&shares, &mut mean);

        let each = |of: fn(&[f64], f64) -> f64| each_row(&mean, &truths).map(move |(row, truth)| of(row, truth));
        let errors = HeldOutErrors {
            mean_squared: each(squared_error).sum::<f64>() / rows.len() as f64,
            residuals: Residuals::fit(&each(shortfall).collect::<Vec<_>>(), None),
            distribution: None,
        };
        Ok((Self { shares, tempering, log_loss: Some(Measure::LOG_LOSS.of(&mean, &truths)) }, errors))
    }
}

impl Calibrator for ClassCalibration {
    fn means(&self, mut estimates: Vec<f64>, _: &Columns, _: &Cells<'_>) -> Vec<f64> {
        self.tempering.apply(&self.shares, &mut estimates);
        estimates
    }

    fn log_loss(&self) -> Option<f64> {
        self.log_loss
    }

    fn check(&self, _: &Columns, width: usize) -> Result<(), Notice> {
        let are_shares = self.shares.len() == width && self.shares.iter().all(|&share| share > 0.0 && share <= 1.0);
        let is_sound = are_shares && self.tempering.is_consistent() && self.log_loss.is_none_or(|loss| loss >= 0.0);
        require(is_sound, "its calibration is out of range")
    }
}
