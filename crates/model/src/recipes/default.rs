//! Recipe `default`: short trials choose the pair of candidates whose average errs least, and each then trains half
//! of the folds' networks. docs/method.md gives the reasons.

use std::ops::Range;

use confero_familiarity::evenly;
use confero_net::{Decay, Inputs, Regime};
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
/// A fold holds out no more rows than this, so the networks of a large site see nearly all.
const MOST_HELD_OUT: usize = 5_000;
/// Trials use folds until they have this many held-out rows, and take this fraction of the steps.
const TRIAL_ROWS: usize = 300;
const TRIAL_DIVISOR: u64 = 3;
/// How many times a run looks at its held-out error.
const LAPS: u64 = 20;
const WEIGHT_DECAY: f32 = 0.02;
/// Noise that is large beside the error that remains only blurs the fit. So p is at most this multiple of the share of
/// the target's variance that the trials left unexplained.
const P_PER_ERROR: f64 = 3.0;
const LEAST_P: f64 = 0.01;

const STYLES: [Style; 2] = [Style::Clipped, Style::Binned(24)];
const LASSOS: [f32; 2] = [0.002, 0.02];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Candidate {
    pub style: Style,
    lasso: f32,
}

pub(crate) const PLAINEST: Candidate = Candidate { style: STYLES[0], lasso: LASSOS[0] };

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

/// The steps of one network: 100 epochs, but past 4,000 rows they grow with the root of the rows.
pub(crate) fn steps(settings: &TrainSettings, rows: usize) -> u64 {
    let epoch = settings.steps_per_epoch(rows);
    let usual = (100 * epoch).min(100 * rows.isqrt() as u64).clamp(400, 60_000);
    settings.epochs.map_or(usual, |epochs| epochs * epoch)
}

/// A candidate with the site's rows in its style.
#[derive(Clone, Copy)]
struct Entrant<'a> {
    candidate: Candidate,
    encoding: &'a Encoding,
    inputs: &'a dyn Inputs,
}

pub(crate) fn fit(
    data: &SiteData<'_>,
    rows: &[usize],
    settings: &TrainSettings,
    progress: OnProgress<'_>,
) -> Result<Fitted, ModelError> {
    let encodings = STYLES.map(|style| Encoding::new(data, style));
    encodings.iter().try_for_each(|encoding| check_size(settings, encoding.width(), FOLDS))?;
    let inputs = encodings.each_ref().map(|encoding| encoding.for_training(data));
    let entrant = |style: usize, lasso| {
        let candidate = Candidate { style: STYLES[style], lasso };
        Entrant { candidate, encoding: &encodings[style], inputs: &*inputs[style] }
    };
    let entrants: Vec<Entrant<'_>> =
        (0..STYLES.len()).flat_map(|style| LASSOS.map(|lasso| entrant(style, lasso))).collect();

    let folds = Folds::new(rows, settings);
    let (steps, trial_folds) =
        (steps(settings, rows.len()), TRIAL_ROWS.div_ceil(folds.held_out(0).len()).min(folds.count));
    let trial_steps = steps.div_ceil(TRIAL_DIVISOR);
    let meter = Meter::new(steps * folds.count as u64 + trial_steps * (entrants.len() * trial_folds) as u64, progress);

    let try_out = |&entrant| Ok(folds.train(&vec![entrant; trial_folds], trial_steps, data, settings, &meter)?.errors);
    let (pair, error) = best_pair(&entrants.par_iter().map(try_out).collect::<Result<Vec<_>, ModelError>>()?);
    let chosen: Vec<Entrant<'_>> = (0..folds.count).map(|fold| entrants[pair[2 * fold / folds.count]]).collect();
    let judged = |(fold, network): (usize, _)| Judged {
        member: Member { encoding: chosen[fold].encoding.clone(), network },
        trained_on: evenly(&folds.fit(fold), MOST_HELD_OUT).into_iter().map(|row| row as usize).collect(),
        held_out: folds.held_out(fold).to_vec(),
    };
    let p = settings.p.unwrap_or((P_PER_ERROR * error / data.scaled_variance()).max(LEAST_P).min(settings.p()));
    let settings = TrainSettings { p: Some(p), ..*settings };
    let networks = folds.train(&chosen, steps, data, &settings, &meter)?.networks;
    Ok(Fitted { members: networks.into_iter().enumerate().map(judged).collect(), settings, steps: meter.steps() })
}

/// The two candidates, or the one twice, whose average has the least mean squared error, and that error.
fn best_pair(errors: &[Vec<f32>]) -> ([usize; 2], f64) {
    let loss = |&[a, b]: &[usize; 2]| {
        errors[a].iter().zip(&errors[b]).map(|(a, b)| f64::from(a.midpoint(*b)).powi(2)).sum::<f64>()
    };
    let pairs = (0..errors.len()).flat_map(|a| (a..errors.len()).map(move |b| [a, b]));
    let best = pairs.min_by(|a, b| loss(a).total_cmp(&loss(b))).expect("there are candidates");
    (best, loss(&best) / errors[0].len() as f64)
}

struct Folds {
    shuffled: Vec<usize>,
    count: usize,
}

impl Folds {
    fn new(rows: &[usize], settings: &TrainSettings) -> Self {
        let mut shuffled = rows.to_vec();
        shuffled.shuffle(&mut Stream::Split.key(settings).rng());
        Self { shuffled, count: FOLDS.min(rows.len()) }
    }

    fn span(&self, fold: usize) -> Range<usize> {
        let [start, end] = [fold, fold + 1].map(|fold| fold * self.shuffled.len() / self.count);
        start..end.min(start + MOST_HELD_OUT)
    }

    fn held_out(&self, fold: usize) -> &[usize] {
        &self.shuffled[self.span(fold)]
    }

    fn fit(&self, fold: usize) -> Vec<u32> {
        let Range { start, end } = self.span(fold);
        self.shuffled[..start].iter().chain(&self.shuffled[end..]).map(|&row| row as u32).collect()
    }

    /// Trains `entrants[fold]` on each of the first folds.
    fn train(
        &self,
        entrants: &[Entrant<'_>],
        steps: u64,
        data: &SiteData<'_>,
        settings: &TrainSettings,
        meter: &Meter<'_>,
    ) -> Result<Finish, ModelError> {
        let (rows, steps_per_lap) = (self.shuffled.len(), steps.div_ceil(LAPS));
        let laps = steps.div_ceil(steps_per_lap);
        let runners = entrants.iter().enumerate().map(|(fold, &Entrant { candidate, inputs, .. })| {
            let (regime, stream) = (candidate.regime(settings, rows, laps * steps_per_lap), fold as u64);
            let trainer = super::trainer(settings, regime, inputs.width(), self.fit(fold), stream, stream);
            Runner { trainer, inputs, held_out: self.held_out(fold) }
        });
        let patience = (settings.patience * settings.steps_per_epoch(rows)).div_ceil(steps_per_lap);
        Race { targets: &data.scaled_targets, laps, steps_per_lap, patience, meter }.run(runners.collect())
    }
}
