//! A site that answers with the mean of some models' single passes. If they are several, u is their variance.

use confero_answerer::{Estimates, Predictor, Site};
use confero_answers::{Answerer, Profile};
use confero_columns::{Cells, Columns};
use confero_model::Model;
use confero_table::Table;
use confero_task::{Calibration, ClassCalibration, Classes, Task};
use confero_trial::{Scenario, SiteRows, TrialError, mean_and_sd, over_classes};

pub(crate) struct SinglePasses {
    models: Vec<Model>,
    /// Those of the site. A model that drew its rows with replacement may lack one.
    classes: Option<Classes>,
}

impl SinglePasses {
    /// Calibrated on the site's validation rows. The first model lends its density.
    pub(crate) fn site(models: Vec<Model>, scenario: &Scenario, site: &SiteRows) -> Result<Site<Self>, TrialError> {
        let first = models[0].site().clone();
        let held = scenario.table.take(site.held().iter().copied());
        let class_target = (scenario.task() == Task::Classification).then(|| held.class_target(&scenario.target));
        let class_target = class_target.transpose()?;
        let passes = Self { models, classes: class_target.as_ref().map(Classes::of) };
        let Estimates { mean, uncertainty } = passes.estimates(&scenario.table.take(site.validation.iter().copied()));
        let uncertainty = uncertainty.as_deref();
        let Some((target, classes)) = class_target.zip(passes.classes.as_ref()) else {
            let errors = scenario.targets().take(&site.validation).misses(&mean);
            return Ok(first.around(passes, Calibration { errors: &errors, uncertainty }));
        };
        let codes = &target.codes[site.training.len()..];
        let calibration = ClassCalibration { classes, probabilities: &mean, codes, uncertainty };
        let profile = calibration.profile(&first.profile.name, first.population().columns(), &scenario.target);
        let profile = Profile { hash: first.profile.hash.clone(), ..profile };
        let mut around = Site::new(profile, first.population().clone(), passes);
        around.declared = first.declared;
        Ok(around)
    }

    fn estimates(&self, rows: &Table) -> Estimates {
        let pass = |model: &Model| match model.profile().classes.as_ref().zip(self.classes.as_ref()) {
            Some((own, all)) => over_classes(&model.single_pass(rows), &own.names, &all.names, model.profile().rows),
            None => model.single_pass(rows),
        };
        let passes: Vec<Vec<f64>> = self.models.iter().map(pass).collect();
        let moments = |cell: usize| mean_and_sd(&passes.iter().map(|pass| pass[cell]).collect::<Vec<_>>());
        let (mean, sds): (Vec<f64>, Vec<f64>) = (0..passes[0].len()).map(moments).unzip();
        let width = self.classes.as_ref().map_or(1, |classes| classes.names.len());
        let variances = sds.chunks(width).map(|row| row.iter().map(|sd| sd * sd).sum());
        Estimates { mean, uncertainty: (self.models.len() > 1).then(|| variances.collect()) }
    }
}

impl Predictor for SinglePasses {
    fn predict(&self, rows: &Table, _: &Columns, _: &Cells<'_>) -> Option<Estimates> {
        Some(self.estimates(rows))
    }
}
