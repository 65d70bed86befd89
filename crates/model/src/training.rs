//! From a site's table to its model.

mod finishing;
mod folds;
mod screening;
mod sharing;
mod taught;

use std::sync::Arc;

use confero_answers::Protection;
use confero_diagnostics::{Screened, notice_target};
use confero_familiarity::Population;
use confero_notice::Notice;
use confero_split::Fold;
use confero_table::Table;
use confero_task::{Framing, Outcome, Truths};

use crate::{
    Model, ModelError, OnProgress, TrainSettings,
    boosting::boost,
    ensemble::Ensemble,
    held_out::FoldOutputs,
    hyperparameters::Stream,
    recipes::{Fitting, Judged},
    shares::{Belief, share_for},
    site_data::SiteData,
    smoothing::{Smooth, Tried},
};

/// The share of a model's mean that a smooth fit is expected to deserve.
const OWN_SHARE: Belief = Belief { mean: 0.6, deviation: 0.2 };
/// A site's own smooth share is raised to a power that grows by 1 with this many rows, so a larger site keeps only a
/// clear one. Its networks then serve a fusion better, which averages away their noise but not a smooth fit's bias.
const ROWS_PER_POWER: f64 = 1_000.0;
/// A smooth fit that deserves less is not worth its time in each answer.
const LEAST_SHARE: f64 = 0.05;

/// A site's request to train.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub name: &'a str,
    /// Every column but the target and the group is a feature. Rows without a target are left out.
    pub table: &'a Table,
    pub target: &'a str,
    pub framing: &'a Framing,
    pub settings: &'a TrainSettings,
    /// That of the shared part. A private model has none.
    pub protection: Protection,
    /// Rows that neither a network nor the density is fitted to. With `None` the recipe holds out its own.
    pub validation: Option<&'a [usize]>,
    pub progress: OnProgress<'a>,
}

impl Model {
    /// Trains on rayon's current pool. The outcome does not depend on the number of threads.
    pub fn train(training: Training<'_>) -> Result<Self, ModelError> {
        let table = &training.table.for_training();
        Truths::for_training(table, training.target, training.framing)?;
        let mut draft = Draft::new(Training { table, ..training })?;
        // Each fold lists every row, which would be much to hold while the shared part trains.
        draft.folds = Vec::new();
        draft.shared(training)
    }
}

/// A site's trained networks and density, from which a model is made with or without teachers.
pub struct Draft<'a> {
    name: String,
    data: Arc<SiteData<'a>>,
    /// The rows that may be fitted on.
    rows: Vec<usize>,
    settings: TrainSettings,
    steps: u64,
    population: Arc<Population>,
    ensemble: Ensemble,
    /// The networks that were judged, of which [`Self::of_fold`] makes drafts.
    folds: Vec<Judged>,
    held_out: FoldOutputs,
    /// Where the recipe has one.
    smooth: Option<Smooth>,
    warnings: Vec<Notice>,
}

/// Predictors mixed into one, of which the networks and trees give `ensemble_share`.
struct Mix {
    ensemble_share: f64,
    tried: Tried,
}

impl<'a> Draft<'a> {
    /// The table must come from [`Table::for_training`], or be some rows of one whose [`Truths`] were found fit.
    pub fn new(training: Training<'a>) -> Result<Self, ModelError> {
        Self::among(training, &[])
    }

    /// For a model that answers with these labels, which may be more than its rows have.
    pub fn among(training: Training<'a>, labels: &[String]) -> Result<Self, ModelError> {
        let Training { name, table, target, framing, settings, validation, .. } = training;
        check_name(name)?;
        let truths = Truths::of_part(table, target, framing)?.among(labels);
        let mut screened = Screened::new(table, framing, truths, settings.recipe.guards_means)?;
        let mut draft = Self::fit(training, screened.truths.clone())?;
        let errors = screened.can_have_outliers().then(|| draft.errors_to_screen());
        if errors.is_some_and(|(rows, errors)| screened.judge_by_errors(&rows, &errors)) {
            draft = Self::fit(training, screened.truths.clone())?;
        }
        draft.warnings.extend(screened.warnings());
        // A trial has chosen the rows to hold out, and advises once for all its sites.
        if validation.is_none() {
            let Self { data, held_out, warnings, .. } = &mut draft;
            let errors = data.errors(&held_out.unseen.rows, &held_out.unseen.outputs);
            warnings.extend(notice_target(&data.truths, &data.structure, framing, &errors));
        }
        Ok(draft)
    }

    fn fit(training: Training<'a>, truths: Truths<'a>) -> Result<Self, ModelError> {
        Self::fit_to(SiteData::of(training.table, truths, training.framing, training.settings)?, training)
    }

    /// Of `training`, the table, the target and the framing are not read.
    fn fit_to(data: SiteData<'a>, training: Training<'_>) -> Result<Self, ModelError> {
        let Training { name, settings, validation, progress, .. } = training;
        let given = validation.map(|held_out| given_fold(&data, held_out)).transpose()?;
        let fitting = Fitting { data: &data, given: given.as_ref(), settings, progress };
        let rows = fitting.rows();
        let mut density_rng = settings.key(Stream::Density).rng();
        let fit_population =
            || Population::fit(data.columns.clone(), &data.cells, fitting.outline(), &data.structure, &mut density_rng);
        let is_smoothed = rows.len() <= settings.recipe.most_smoothed_rows;
        let fit_smooth = || is_smoothed.then(|| Smooth::fit(&data, rows, settings, None));
        let (fitted, (population, smooth)) =
            rayon::join(|| (settings.recipe.fit)(fitting), || rayon::join(fit_population, fit_smooth));
        let mut fitted = fitted?;

        let mut held_out = FoldOutputs::of(&data, &fitted.members, settings);
        let trees = if settings.recipe.boosts { boost(fitting, &mut fitted.members, &mut held_out)? } else { None };
        let settings = TrainSettings { recipe: settings.recipe, hyperparameters: fitted.settings };
        let judged = fitted.members.iter().map(|judged| judged.member.clone());
        let mut ensemble = Ensemble::new(fitted.refitted.unwrap_or_else(|| judged.collect()), &settings);
        ensemble.trees = trees;
        let rows = rows.to_vec();
        Ok(Self {
            name: name.to_owned(),
            data: data.into(),
            rows,
            folds: fitted.members,
            settings,
            steps: fitted.steps,
            population: population.into(),
            ensemble,
            held_out,
            smooth,
            warnings: Vec::new(),
        })
    }

    /// Whether it has the target of a row of its table: not if that is empty, or was left out as an outlier.
    pub fn has_target(&self, row: usize) -> bool {
        self.data.truths.rows.binary_search(&row).is_ok()
    }

    pub fn outcome(&self) -> &Outcome {
        &self.data.truths.outcome
    }

    /// Without a shared part.
    pub fn alone(&self) -> Result<Model, ModelError> {
        self.model(self.own_mix(), None)
    }

    fn own_mix(&self) -> Mix {
        match &self.smooth {
            Some(smooth) => {
                let tried = smooth.judge(None, &self.data, &self.held_out);
                let power = 1.0 + self.rows.len() as f64 / ROWS_PER_POWER;
                let share = self.share_for(&tried, OWN_SHARE).powf(power);
                self.mix_with_ensemble(tried, share)
            }
            None => Mix { ensemble_share: 1.0, tried: Tried::of_ensemble(&self.held_out) },
        }
    }

    fn share_for(&self, tried: &Tried, belief: Belief) -> f64 {
        share_for(&self.data, &self.held_out, &tried.unseen, belief)
    }

    fn mix_with_ensemble(&self, tried: Tried, share: f64) -> Mix {
        let share = if self.settings.recipe.is_linear { 1.0 } else { share };
        let ensemble = Tried::of_ensemble(&self.held_out);
        if share < LEAST_SHARE {
            return Mix { ensemble_share: 1.0, tried: ensemble };
        }
        Mix { ensemble_share: 1.0 - share, tried: ensemble.mix(tried, share) }
    }
}

pub fn check_name(name: &str) -> Result<(), ModelError> {
    let is_bad = name.trim().is_empty() || name.chars().count() > 200 || name.chars().any(char::is_control);
    if is_bad { Err(ModelError::BadName(name.to_owned())) } else { Ok(()) }
}

fn given_fold(data: &SiteData<'_>, held_out: &[usize]) -> Result<Fold, ModelError> {
    let mut is_held_out = vec![false; data.truths.values.len()];
    for &row in held_out {
        *is_held_out.get_mut(row).ok_or(ModelError::BadValidation)? = true;
    }
    let (held_out, fit): (Vec<usize>, Vec<usize>) = data.truths.rows.iter().partition(|&&row| is_held_out[row]);
    if fit.len() < 2 || held_out.len() < 2 { Err(ModelError::BadValidation) } else { Ok(Fold { fit, held_out }) }
}
