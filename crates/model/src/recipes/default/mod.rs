//! Recipe `default`: short trials choose the pair of candidates whose average errs least, and each then trains half
//! of the folds' networks. docs/method.md gives the reasons.

mod folds;
mod plan;

use confero_split::{Fold, Split};
use rayon::prelude::*;

use super::{Fitted, Fitting, Judged, Plainest, Recipe, regularisation::Regularisation};
use crate::{
    Hyperparameters, ModelError,
    encoding::{Encoding, Style},
    ensemble::{EncodedNetwork, check_size},
    hyperparameters::Stream,
    progress::StepCounter,
    site_data::SiteData,
};
use folds::{Candidate, Folds};
pub(crate) use plan::FOLDS;
use plan::Plan;

/// Trials use folds until they have this many held-out rows, and take this share of the steps of all networks.
const TRIAL_ROWS: usize = 300;
const STEPS_PER_TRIAL_STEP: u64 = 14;

/// The strengths of the lasso on clipped numbers, and on those with bins.
const PLAIN_STRENGTH: f64 = 0.5;
const BINNED_STRENGTH: f64 = 0.2;
/// Bins are halved until they give no more inputs than this, or are too few to be of use.
const BINS: [usize; 3] = [24, 12, 6];
const MOST_BINNED_INPUTS: usize = 1_500;
/// For baselines, which hold out no rows by which to loosen it.
const STEADY_LASSO: f32 = 0.002;

pub(super) const DEFAULT: Recipe = Recipe {
    name: "default",
    summary: "Our most accurate: several networks and boosted trees, tuned on the site's own rows",
    width: 64,
    learning_rate: 4e-3,
    patience: 0,
    always_samples: false,
    most_smoothed_rows: plan::MOST_ROWS_OF_SMALL_SITE,
    is_linear: false,
    boosts: true,
    guards_means: true,
    fit,
    plainest: Plainest {
        style: Style::Clipped,
        steps: |settings, rows| Plan::new(settings, rows, rows).steps,
        regime: |settings, rows, steps| plan::regime(settings, rows, steps, STEADY_LASSO),
    },
};

fn fit(fitting: Fitting<'_>) -> Result<Fitted, ModelError> {
    let Fitting { data, settings, progress, .. } = fitting;
    let rows = fitting.rows().len();
    let groups = if data.structure.times.is_some() { 1 } else { data.structure.count_groups(fitting.rows()) };
    let Plan { networks, most_held_out, steps: full_steps } = Plan::new(settings, rows, groups);
    let encodings = encodings(data);
    encodings.iter().try_for_each(|(each, _)| check_size(settings, each.width(), data.objective.head, networks))?;
    let inputs: Vec<_> = encodings.iter().map(|(encoding, _)| encoding.for_training(data)).collect();
    let candidates = encodings.iter().zip(&inputs).map(|((encoding, strength), inputs)| Candidate {
        encoding,
        inputs: &**inputs,
        regularisation: Regularisation::new(*strength, rows, settings),
    });
    let candidates: Vec<Candidate<'_>> = candidates.collect();

    let rng = &mut settings.key(Stream::Split).rng();
    // The split lists every row, so it is not kept through training.
    let parts: Vec<Fold> =
        Split::new(fitting.rows(), &data.structure, rng).folds(FOLDS, most_held_out).take(networks).collect();
    // Folds in time fit on about half of the rows, and their networks only judge those that are then trained on all.
    let is_refitted = data.structure.times.is_some();
    let all_steps = full_steps * networks as u64;
    let steps = if is_refitted { full_steps.div_ceil(2) } else { full_steps };
    let refit_steps = if is_refitted { all_steps } else { 0 };
    let trial_steps = all_steps.div_ceil(STEPS_PER_TRIAL_STEP);
    // The noise of a protected part would hide what trials can tell, so it takes one of each candidate.
    let has_trials = data.secret.is_none();
    let trial_folds = if has_trials { TRIAL_ROWS.div_ceil(parts[0].held_out.len()).min(parts.len()) } else { 0 };
    let expected = trial_steps * (candidates.len() * trial_folds) as u64 + steps * parts.len() as u64 + refit_steps;
    let counter = &StepCounter::new(expected, progress);
    let folds = Folds { fitting, folds: &parts, counter };

    let try_out = |&candidate| Ok(folds.train(&vec![candidate; trial_folds], trial_steps)?.outputs);
    let tried_on: Vec<usize> = parts[..trial_folds].iter().flat_map(|fold| &fold.held_out).copied().collect();
    let pair = match has_trials {
        true => {
            best_pair(data, &tried_on, &candidates.par_iter().map(try_out).collect::<Result<Vec<_>, ModelError>>()?)
        }
        false => [0, 1],
    };
    let pair = pair.map(|index| candidates[index]);
    let halves = |count: usize| -> Vec<Candidate<'_>> { (0..count).map(|index| pair[2 * index / count]).collect() };
    let members = |networks: Vec<_>| -> Vec<EncodedNetwork> {
        let member = |(of, network): (Candidate<'_>, _)| EncodedNetwork { encoding: of.encoding.clone(), network };
        halves(networks.len()).into_iter().zip(networks).map(member).collect()
    };

    let best = folds.train(&halves(parts.len()), steps)?;
    let refit = || folds.train_on_all(&halves(networks), full_steps, (&best, steps)).map(members);
    let refitted = is_refitted.then(refit).transpose()?;
    let p = best.unexplained.last().map(|&unexplained| pair[0].regularisation.p(unexplained));
    let judged = |(member, fold): (EncodedNetwork, Fold)| Judged { member, fold, trees: None };
    Ok(Fitted {
        members: members(best.networks).into_iter().zip(parts).map(judged).collect(),
        refitted,
        settings: Hyperparameters { p, ..*settings },
        steps: counter.steps(),
    })
}

/// Each with the strength of its lasso. Where there can be no bins, the plain encoding is tried with both.
fn encodings(data: &SiteData<'_>) -> [(Encoding, f64); 2] {
    let plain = Encoding::new(data, Style::Clipped);
    let mut binned = BINS.into_iter().map(|bins| Encoding::new(data, Style::Binned(bins)));
    let binned = binned.find(|encoding| encoding.width() <= MOST_BINNED_INPUTS).unwrap_or_else(|| plain.clone());
    [(plain, PLAIN_STRENGTH), (binned, BINNED_STRENGTH)]
}

/// The two candidates, or the one twice, whose average has the least loss on `rows`.
fn best_pair(data: &SiteData<'_>, rows: &[usize], outputs: &[Vec<f32>]) -> [usize; 2] {
    let loss = |&[a, b]: &[usize; 2]| {
        let average: Vec<f32> = outputs[a].iter().zip(&outputs[b]).map(|(a, b)| a.midpoint(*b)).collect();
        data.mean_loss(rows, &average)
    };
    let pairs = (0..outputs.len()).flat_map(|a| (a..outputs.len()).map(move |b| [a, b]));
    pairs.min_by(|a, b| loss(a).total_cmp(&loss(b))).expect("there are candidates")
}
