//! Recipe `default`: short trials choose among candidates, then the winner is trained once per fold.

use confero_familiarity::evenly;
use confero_net::{Decay, Regime};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{
    Fitted, Judged,
    race::{Finish, Meter, Race, Runner},
};
use crate::{
    ModelError, OnProgress, TrainSettings,
    encoding::{Encoding, Style},
    ensemble::{Member, check_size},
    site_data::SiteData,
    training::Stream,
};

const FOLDS: usize = 4;
const LAPS: u64 = 20;
const WEIGHT_DECAY: f32 = 0.02;
/// A fold is judged on at most this many rows.
const MOST_HELD_OUT: usize = 5_000;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub style: Style,
    lasso: f32,
}

pub(crate) const CANDIDATES: [Candidate; 4] = [
    Candidate { style: Style::Clipped, lasso: 0.001 },
    Candidate { style: Style::Clipped, lasso: 0.02 },
    Candidate { style: Style::Binned(16), lasso: 0.001 },
    Candidate { style: Style::Binned(16), lasso: 0.02 },
];

impl Candidate {
    pub(crate) fn regime(self, settings: &TrainSettings, rows: usize, steps: u64) -> Regime {
        Regime {
            batch: settings.batch,
            rate: settings.learning_rate as f32,
            decay: Decay::Decoupled(WEIGHT_DECAY),
            anneal_steps: Some(steps),
            phase_in_steps: settings.phase_in * settings.steps_per_epoch(rows),
            lasso: Some(self.lasso),
        }
    }
}

pub(crate) fn steps(settings: &TrainSettings, rows: usize) -> u64 {
    let epoch = settings.steps_per_epoch(rows);
    settings.epochs.map_or((100 * epoch).clamp(400, 6000), |epochs| epochs * epoch)
}

struct Kitchen<'a> {
    data: &'a SiteData<'a>,
    settings: &'a TrainSettings,
    /// Shuffled.
    rows: Vec<usize>,
    meter: Meter<'a>,
}

pub(crate) fn fit(
    data: &SiteData<'_>,
    rows: &[usize],
    settings: &TrainSettings,
    progress: OnProgress<'_>,
) -> Result<Fitted, ModelError> {
    let mut rows = rows.to_vec();
    rows.shuffle(&mut Stream::Split.key(settings).rng());
    let steps = steps(settings, rows.len());
    let folds = FOLDS.min(rows.len());
    let meter = Meter::new(steps * folds as u64 + CANDIDATES.len() as u64 * steps / 3, progress);
    let kitchen = Kitchen { data, settings, rows, meter };
    let try_out = |&candidate: &Candidate| Ok((kitchen.train(candidate, 1, steps / 3)?.1.loss, candidate));
    let trials = CANDIDATES.par_iter().map(try_out).collect::<Result<Vec<_>, ModelError>>()?;
    let (_, winner) = trials.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates");
    let (encoding, finish) = kitchen.train(winner, folds, steps)?;
    let judged = |(fold, network)| Judged {
        member: Member { encoding: encoding.clone(), network },
        trained_on: evenly(&kitchen.fit_rows(fold).collect::<Vec<_>>(), 2000),
        held_out: kitchen.held_out(fold).to_vec(),
    };
    let _ = finish.steps;
    Ok(Fitted { members: finish.networks.into_iter().enumerate().map(judged).collect(), steps: kitchen.meter.steps() })
}

impl Kitchen<'_> {
    fn held_out_range(&self, fold: usize) -> std::ops::Range<usize> {
        let folds = FOLDS.min(self.rows.len());
        let start = fold * self.rows.len() / folds;
        start..((fold + 1) * self.rows.len() / folds).min(start + MOST_HELD_OUT)
    }

    fn held_out(&self, fold: usize) -> &[usize] {
        &self.rows[self.held_out_range(fold)]
    }

    fn fit_rows(&self, fold: usize) -> impl Iterator<Item = usize> {
        let held_out = self.held_out_range(fold);
        self.rows[..held_out.start].iter().chain(&self.rows[held_out.end..]).copied()
    }

    fn train(&self, candidate: Candidate, folds: usize, steps: u64) -> Result<(Encoding, Finish), ModelError> {
        let encoding = Encoding::new(self.data, candidate.style);
        check_size(self.settings, encoding.width(), FOLDS)?;
        let steps_per_lap = steps.div_ceil(LAPS).max(1);
        let regime = candidate.regime(self.settings, self.rows.len(), steps_per_lap * LAPS);
        let runner = |fold: usize| {
            let rows = self.fit_rows(fold).map(|row| row as u32).collect();
            let trainer = super::trainer(self.settings, regime, encoding.width(), rows, fold as u64, fold as u64);
            Runner { trainer, held_out: self.held_out(fold) }
        };
        let patience =
            (self.settings.patience * self.settings.steps_per_epoch(self.rows.len())).div_ceil(steps_per_lap);
        let inputs = encoding.for_training(self.data);
        let race = Race {
            inputs: &*inputs,
            targets: &self.data.scaled_targets,
            laps: LAPS,
            steps_per_lap,
            patience,
            meter: &self.meter,
        };
        let finish = race.run((0..folds).map(runner).collect())?;
        drop(inputs);
        Ok((encoding, finish))
    }
}
