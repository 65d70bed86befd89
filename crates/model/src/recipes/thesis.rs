//! Recipe `thesis`: one network, Adam at a constant rate, and early stopping on a fifth of the rows.

use confero_net::{Decay, Regime};
use confero_split::{Fold, Split};
use confero_statistics::evenly;

use super::{
    Fitted, Fitting, Judged, Plainest, Recipe,
    lockstep::{Lockstep, LossSoFar, Run, narrow, trainer},
};
use crate::{
    Hyperparameters, ModelError,
    encoding::{Encoding, Style},
    ensemble::{EncodedNetwork, check_size},
    hyperparameters::Stream,
    progress::StepCounter,
};

const STYLE: Style = Style::Standardised;
const MOST_EPOCHS: u64 = 500;
const WEIGHT_DECAY: f32 = 1e-5;

pub(super) const THESIS: Recipe = Recipe {
    name: "thesis",
    summary: "One network, as the thesis trains it",
    width: 128,
    learning_rate: 1e-4,
    patience: 20,
    always_samples: true,
    most_smoothed_rows: 0,
    is_linear: false,
    boosts: false,
    guards_means: false,
    fit,
    plainest: Plainest {
        style: STYLE,
        steps: |settings, rows| epochs(settings) * settings.steps_per_epoch(rows),
        regime: |settings, rows, _| regime(settings, rows),
    },
};

fn epochs(settings: &Hyperparameters) -> u64 {
    settings.epochs.unwrap_or(MOST_EPOCHS)
}

fn regime(settings: &Hyperparameters, rows: usize) -> Regime {
    Regime {
        batch: settings.batch,
        rate: settings.learning_rate as f32,
        square_decay: 0.999,
        decay: Decay::Coupled(WEIGHT_DECAY),
        anneal_steps: None,
        phase_in_steps: settings.phase_in * settings.steps_per_epoch(rows),
        lasso: None,
    }
}

fn fit(Fitting { data, given, settings, progress }: Fitting<'_>) -> Result<Fitted, ModelError> {
    let Fold { fit, held_out } = given.cloned().unwrap_or_else(|| {
        let split = Split::new(&data.truths.rows, &data.structure, &mut settings.key(Stream::Split).rng());
        split.hold_out((data.truths.rows.len() / 5).max(2))
    });
    let encoding = Encoding::new(data, STYLE);
    check_size(settings, encoding.width(), data.objective.head, 1)?;
    let inputs = encoding.for_training(data);
    let run = |rows: &[usize]| Run {
        trainer: trainer(settings, &data.objective, regime(settings, rows.len()), encoding.width(), narrow(rows), 0, 0),
        inputs: &*inputs,
        held_out: &held_out,
        regularisation: None,
    };
    let member = |network| EncodedNetwork { encoding: encoding.clone(), network };

    let is_refitted = data.structure.times.is_some() && given.is_none();
    let refit_steps_per_round = if is_refitted { settings.steps_per_epoch(data.truths.rows.len()) } else { 0 };
    let rounds = epochs(settings);
    let steps_per_round = settings.steps_per_epoch(fit.len());
    let counter = &StepCounter::new(rounds * (steps_per_round + refit_steps_per_round), progress);
    let lockstep = Lockstep { data, steps_per_round, averaged: 1, counter, pace: |_| 1 };
    let is_over = |so_far: LossSoFar| (1..=so_far.rounds_since_best).contains(&settings.patience);
    let mut best = lockstep.train(vec![run(&fit)], rounds, is_over)?;
    let refit =
        || Lockstep { steps_per_round: refit_steps_per_round, ..lockstep }.repeat(vec![run(&data.truths.rows)], &best);
    let refitted = is_refitted.then(refit).transpose()?;

    let fold = Fold { fit: evenly(&fit, 20_000), held_out };
    let judged = Judged { member: member(best.networks.remove(0)), fold, trees: None };
    let refitted = refitted.map(|networks| networks.into_iter().map(member).collect());
    Ok(Fitted { members: vec![judged], refitted, settings: *settings, steps: counter.steps() })
}
