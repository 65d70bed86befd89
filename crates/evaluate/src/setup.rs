//! What every approach is given for one seed.

use std::{ops::ControlFlow, sync::Arc};

use confero_answers::{Answerer, Protection};
use confero_dictionary::Dictionary;
use confero_fusion::{Federation, FusionOptions};
use confero_model::TrainOptions;
use confero_table::Table;
use confero_task::{Forecast, Truths};
use confero_trial::{Intervals, Scenario, SiteRows, TrialError, aligned_forecast, test_rows};

use crate::approach::{Approach, Predicted, Traffic};

/// Hears the position of a job's part, and the share of that part that is done.
pub(crate) type OnPartProgress<'a> = &'a (dyn Fn(usize, f64) -> ControlFlow<()> + Sync);

pub(crate) struct Setup<'a> {
    pub scenario: &'a Scenario,
    pub truths: &'a Truths<'a>,
    /// This seed's split of the rows.
    pub sites: Vec<SiteRows>,
    /// With the seed set.
    pub training: TrainOptions,
    pub protection: Protection,
    pub dictionary: Option<&'a Dictionary>,
    pub level: f64,
    /// The most rows that a member asks each site about.
    pub budget: Option<usize>,
    /// The models whose units are not to be doubted.
    pub accepted: &'a [String],
}

impl Setup<'_> {
    /// What `model` alone predicts for the test rows of `site`.
    pub(crate) fn ask_alone(
        &self,
        model: Arc<dyn Answerer>,
        features: &Table,
        site: &SiteRows,
    ) -> Result<Forecast, TrialError> {
        let fitted_rows = model.profile().rows;
        let settings = FusionOptions { level: Some(self.level), ..FusionOptions::default() }.check()?;
        let queries = features.take(site.test.iter().copied());
        let predictions = Federation::new(vec![model])?.predict(&queries, &settings)?;
        match predictions.absent.first() {
            Some(absence) => Err(TrialError::NoAnswer { site: site.name.clone(), reason: absence.reason.clone() }),
            None => Ok(aligned_forecast(&predictions, &self.truths.outcome, fitted_rows)),
        }
    }

    /// From `[sites]` forecasts, each of that site's test rows.
    pub(crate) fn joined(&self, approach: Approach, forecasts: Vec<Forecast>, traffic: Traffic) -> Predicted {
        let mut forecasts = forecasts.into_iter();
        let mut all = forecasts.next().expect("there are sites");
        forecasts.for_each(|forecast| all.append(forecast));
        let intervals = Intervals::of(&all, &self.truths.take(&test_rows(&self.sites)).values);
        Predicted { approach, prediction: all.mean, intervals, traffic: Some(traffic) }
    }

    /// Every training and validation row is sent.
    pub(crate) fn traffic_of_pooling(&self) -> Traffic {
        let rows: usize = self.sites.iter().map(|site| site.rows() - site.test.len()).sum();
        Traffic::to_train(Traffic::CELL * (rows * self.scenario.table.columns().len()) as u64)
    }

    /// The rows of all sites, as if one site held them.
    pub(crate) fn pooled_rows(&self) -> SiteRows {
        let joined = |of: fn(&SiteRows) -> &Vec<usize>| self.sites.iter().flat_map(of).copied().collect();
        SiteRows {
            name: "the pooled rows".to_owned(),
            training: joined(|site| &site.training),
            validation: joined(|site| &site.validation),
            test: joined(|site| &site.test),
        }
    }
}
