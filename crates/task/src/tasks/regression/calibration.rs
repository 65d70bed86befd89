//! A regressor's means are kept within the bounds, and each row gets the scales of its error.

use confero_columns::{Cells, Columns};
use confero_error_model::{ErrorModel, ErrorSample, ErrorScales, HeldOutErrors, Probes, Residuals, Rows};
use confero_notice::{Notice, require};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Calibrator, HeldOut, Surroundings};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NumberCalibration {
    pub bounds: Bounds,
    /// Without one, the site's residuals give symmetric intervals.
    pub error_model: Option<Box<ErrorModel>>,
}

impl NumberCalibration {
    pub(super) fn fit(bounds: Bounds, held_out: HeldOut<'_>) -> Result<(Self, HeldOutErrors), Notice> {
        let HeldOut { truths, rows, mean, uncertainty, error_factor, surroundings, .. } = held_out;
        let are_usable = mean.len() == rows.len() && mean.iter().all(|mean| mean.abs() <= 1e100);
        require(are_usable, "the estimator must predict one finite number per row")?;
        let mut calibration = Self { bounds, error_model: None };
        // Where many targets are 0, cutting off at a minimum that was found leaves errors of exactly 0, and intervals
        // near it would shrink to nothing.
        let mean = within(bounds.only_declared(), mean);
        let errors: Vec<f64> = rows.iter().zip(&mean).map(|(&row, mean)| error_factor * (truths[row] - mean)).collect();
        let mut told = HeldOutErrors {
            mean_squared: errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64,
            residuals: Residuals::fit(&errors, uncertainty),
            distribution: None,
        };
        told.check()?;
        if let Some(Surroundings { table, columns, cells, rows: all_rows, structure, probe, own_share, mut rng }) =
            surroundings
        {
            let probes = Probes::new(columns, table, truths, all_rows);
            let probed = probes.tables().iter().enumerate().map(|(position, table)| probe(position, table)).collect();
            let held_out = Rows { cells, positions: rows, mean: &mean, uncertainty };
            let effects = &probes.effects(probed);
            let sample = ErrorSample { held_out, errors: &errors, all_rows, structure, effects, own_share };
            let (model, distribution) = ErrorModel::fit(columns, &sample, &mut rng);
            calibration.error_model = Some(model.into());
            told.distribution = Some(distribution);
        }
        Ok((calibration, told))
    }
}

impl Calibrator for NumberCalibration {
    fn means(&self, estimates: Vec<f64>, _: &Columns, _: &Cells<'_>) -> Vec<f64> {
        within(self.bounds, estimates)
    }

    fn error_scales(&self, rows: &Rows<'_>) -> Option<ErrorScales> {
        self.error_model.as_ref().map(|model| model.scales(rows))
    }

    fn check(&self, columns: &Columns, _: usize) -> Result<(), Notice> {
        self.bounds.check()?;
        require(self.error_model.iter().all(|model| model.fits(columns)), "its parts do not fit together")
    }
}

fn within(bounds: Bounds, mut means: Vec<f64>) -> Vec<f64> {
    means.iter_mut().filter(|mean| mean.is_finite()).for_each(|mean| *mean = bounds.clamp(*mean));
    means
}
