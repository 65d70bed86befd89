//! A site that answers with the mean of some models' single passes. If they are several, u is their variance.

use confero_answerer::{Estimates, Predictor, Site};
use confero_answers::Answerer;
use confero_columns::{Cells, Columns};
use confero_model::Model;
use confero_table::Table;
use confero_task::{Outcome, TargetError, Truths};
use confero_trial::{Scenario, SiteRows, TrialError, aligned, mean_and_sd};

pub(crate) struct SinglePasses {
    models: Vec<Model>,
    /// With the labels of the site. A model that drew its rows with replacement may lack one.
    outcome: Outcome,
}

impl SinglePasses {
    /// Calibrated on the site's validation rows. The first model lends its density.
    pub(crate) fn site(models: Vec<Model>, scenario: &Scenario, site: &SiteRows) -> Result<Site<Self>, TrialError> {
        let first = models[0].site().clone();
        let held = scenario.table.take(site.held().iter().copied());
        let truths = Truths::read(&held, &scenario.target, scenario.task())?;
        let passes = Self { models, outcome: truths.outcome.clone() };
        let estimates = passes.estimates(&scenario.table.take(site.validation.iter().copied()));
        let validation: Vec<usize> = (site.training.len()..held.rows()).collect();
        Ok(first.around(passes, &truths, &validation, estimates).map_err(TargetError::from)?)
    }

    fn estimates(&self, rows: &Table) -> Estimates {
        let pass = |model: &Model| {
            let profile = model.profile();
            aligned(&model.single_pass(rows), profile.summary.labels(), &self.outcome, profile.rows)
        };
        let passes: Vec<Vec<f64>> = self.models.iter().map(pass).collect();
        let moments = |cell: usize| mean_and_sd(&passes.iter().map(|pass| pass[cell]).collect::<Vec<_>>());
        let (mean, sds): (Vec<f64>, Vec<f64>) = (0..passes[0].len()).map(moments).unzip();
        let variances = sds.chunks(self.outcome.width()).map(|row| row.iter().map(|sd| sd * sd).sum());
        Estimates { mean, uncertainty: (self.models.len() > 1).then(|| variances.collect()) }
    }
}

impl Predictor for SinglePasses {
    fn predict(&self, rows: &Table, _: &Columns, _: &Cells<'_>) -> Option<Estimates> {
        Some(self.estimates(rows))
    }
}
