//! A site as formats 1 and 2 stored it, which is only ever read.

use confero_answers::{Profile, Protection};
use confero_error_model::{ErrorDistribution, ErrorModel, HeldOutErrors, Residuals};
use confero_familiarity::Population;
use confero_table::{Declared, Feature};
use confero_task::{
    Bounds, Calibration, ClassCalibration, Classes, NumberCalibration, NumberSummary, TargetSummary, Tempering,
};
use serde::Deserialize;

use crate::StoredSite;

/// As a pickle has it. A model file has the same parts in other places. Format 1 has only the first two.
#[derive(Deserialize)]
pub struct EarlierSite {
    pub profile: EarlierProfile,
    pub population: Population,
    #[serde(default)]
    pub declared: Declared,
    pub classifier: Option<(Classes, Tempering)>,
    pub log_loss: Option<f64>,
    /// The least and the most that the target can be.
    pub bounds: Option<[Option<f64>; 2]>,
    pub errors: Option<EarlierErrors>,
}

#[derive(Deserialize)]
pub struct EarlierProfile {
    name: String,
    hash: String,
    columns: Vec<Feature>,
    target: String,
    rows: u64,
    target_mean: f64,
    target_spread: f64,
    mean_uncertainty: Option<f64>,
    validation_mse: f64,
    residuals: Residuals,
}

#[derive(Deserialize)]
pub struct EarlierErrors {
    law: ErrorDistribution,
    model: Box<ErrorModel>,
}

impl From<EarlierSite> for StoredSite {
    fn from(site: EarlierSite) -> Self {
        let EarlierSite { profile: told, population, declared, classifier, log_loss, bounds, errors } = site;
        let (distribution, error_model) = errors.map(|errors| (errors.law, errors.model)).unzip();
        let [min, max] = bounds.unwrap_or_default();
        let bounds = Bounds::declared(min, max);
        let (summary, calibration) = match classifier {
            Some((classes, tempering)) => {
                let calibration = ClassCalibration { shares: classes.shares(), tempering, log_loss };
                (TargetSummary::Classification(classes), Calibration::Classification(calibration))
            }
            None => (
                TargetSummary::Regression(NumberSummary { mean: told.target_mean, sd: told.target_spread, bounds }),
                Calibration::Regression(NumberCalibration { bounds, error_model }),
            ),
        };
        let profile = Profile {
            name: told.name,
            hash: told.hash,
            protection: Protection::Private,
            source: None,
            dictionary: None,
            trends: Vec::new(),
            columns: told.columns,
            scales: population.columns().scales(),
            target: told.target,
            rows: told.rows,
            summary,
            mean_uncertainty: told.mean_uncertainty,
            errors: HeldOutErrors { mean_squared: told.validation_mse, residuals: told.residuals, distribution },
        };
        Self { profile, population, calibration, declared }
    }
}
