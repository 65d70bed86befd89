//! Recipe `thesis`: one network, Adam at a constant rate, and early stopping on a fifth of the rows.

use confero_familiarity::{Fold, evenly};
use confero_net::{Decay, Regime};
use rand::seq::SliceRandom;

use super::{
    Fitted, Judged,
    race::{Meter, Race, Runner},
};
use crate::{
    ModelError, OnProgress, TrainSettings,
    encoding::{Encoding, Style},
    ensemble::{Member, check_size},
    site_data::SiteData,
    training::Stream,
};

pub(crate) const STYLE: Style = Style::Standardised;
const MOST_EPOCHS: u64 = 500;
const WEIGHT_DECAY: f32 = 1e-5;

pub(crate) fn epochs(settings: &TrainSettings) -> u64 {
    settings.epochs.unwrap_or(MOST_EPOCHS)
}

pub(crate) fn regime(settings: &TrainSettings, rows: usize) -> Regime {
    Regime {
        batch: settings.batch,
        rate: settings.learning_rate as f32,
        decay: Decay::Coupled(WEIGHT_DECAY),
        anneal_steps: None,
        phase_in_steps: settings.phase_in * settings.steps_per_epoch(rows),
        lasso: None,
    }
}

pub(crate) fn fit(
    data: &SiteData<'_>,
    given: Option<&Fold>,
    settings: &TrainSettings,
    progress: OnProgress<'_>,
) -> Result<Fitted, ModelError> {
    let Fold { fit, held_out } = given.cloned().unwrap_or_else(|| {
        let mut fit = data.rows.clone();
        fit.shuffle(&mut Stream::Split.key(settings).rng());
        Fold { held_out: fit.split_off(fit.len() - (fit.len() / 5).max(2)), fit }
    });
    let encoding = Encoding::new(data, STYLE);
    check_size(settings, encoding.width(), 1)?;
    let (laps, steps_per_lap) = (epochs(settings), settings.steps_per_epoch(fit.len()));
    let (regime, trained_on) = (regime(settings, fit.len()), evenly(&fit, 20_000));
    let trainer =
        super::trainer(settings, regime, encoding.width(), fit.into_iter().map(|row| row as u32).collect(), 0, 0);
    let meter = Meter::new(laps * steps_per_lap, progress);
    let inputs = encoding.for_training(data);
    let race = Race { targets: &data.scaled_targets, laps, steps_per_lap, patience: settings.patience, meter: &meter };
    let network = race.run(vec![Runner { trainer, inputs: &*inputs, held_out: &held_out }])?.networks.remove(0);
    let member = Member { encoding: encoding.clone(), network };
    Ok(Fitted { members: vec![Judged { member, trained_on, held_out }], settings: *settings, steps: meter.steps() })
}
