//! From a site's table to its model.

use std::ops::ControlFlow;

use confero_familiarity::{Calibration, Fold, Population};
use confero_net::{Diverged, Key};
use confero_table::Table;

use crate::{Model, ModelError, Recipe, TrainSettings, held_out::HeldOut, model::Record, recipes, site_data::SiteData};

/// Hears the share of the work that is done, from any thread, and may stop it.
pub type OnProgress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// An [`OnProgress`] that lets the work go on.
pub fn unwatched(_: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// A site's request to train.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub name: &'a str,
    /// Every column but the target is a feature. Rows without a target are left out.
    pub table: &'a Table,
    pub target: &'a str,
    pub settings: &'a TrainSettings,
    /// Rows that neither a network nor the density is fitted to. With `None` the recipe holds out its own.
    pub validation: Option<&'a [usize]>,
    pub progress: OnProgress<'a>,
}

/// The uses of a model's seed.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Split = 0,
    Start = 1,
    Steps = 2,
    Passes = 3,
    Density = 4,
}

impl Stream {
    pub(crate) fn key(self, settings: &TrainSettings) -> Key {
        Key::new(settings.seed).child(self as u64)
    }
}

impl Model {
    /// Trains on rayon's current pool. The outcome does not depend on the number of threads.
    pub fn train(training: Training<'_>) -> Result<Self, ModelError> {
        let Training { name, table, target, settings, validation, progress } = training;
        if name.trim().is_empty() || name.chars().count() > 200 || name.chars().any(char::is_control) {
            return Err(ModelError::BadName(name.to_owned()));
        }
        let data = SiteData::new(table, target, settings)?;
        let given = validation.map(|held_out| given_fold(&data, held_out)).transpose()?;
        let rows = given.as_ref().map_or(&data.rows, |fold| &fold.fit);
        let (fitted, population) = rayon::join(
            || match settings.recipe {
                Recipe::Default => recipes::default::fit(&data, rows, settings, progress),
                Recipe::Thesis => recipes::thesis::fit(&data, given.as_ref(), settings, progress),
            },
            || Population::fit(data.columns.clone(), &data.cells, rows, &mut Stream::Density.key(settings).rng()),
        );
        let fitted = fitted?;
        let HeldOut { errors, uncertainty, error_auc } = HeldOut::of(&data, &fitted.members, settings);
        let calibration = Calibration { errors: &errors, uncertainty: Some(&uncertainty) };
        let profile =
            calibration.profile(name, &data.columns, data.target, data.rows.iter().map(|&row| data.targets[row]));
        profile.check().map_err(|_| Diverged)?;
        let record = Record {
            profile,
            settings: fitted.settings,
            scaling: data.scaling,
            population,
            error_auc,
            steps: fitted.steps,
        };
        Ok(Self::seal(record, fitted.members.into_iter().map(|judged| judged.member).collect()))
    }
}

fn given_fold(data: &SiteData<'_>, held_out: &[usize]) -> Result<Fold, ModelError> {
    let mut is_held_out = vec![false; data.targets.len()];
    for &row in held_out {
        *is_held_out.get_mut(row).ok_or(ModelError::BadValidation)? = true;
    }
    let (held_out, fit): (Vec<usize>, Vec<usize>) = data.rows.iter().partition(|&&row| is_held_out[row]);
    if fit.len() < 2 || held_out.len() < 2 { Err(ModelError::BadValidation) } else { Ok(Fold { fit, held_out }) }
}
