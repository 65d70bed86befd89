//! Training candidates on a site's folds.

use confero_net::{Inputs, Network};
use confero_split::Fold;

use super::plan::{MOST_ROWS_OF_SMALL_SITE, regime};
use crate::{
    ModelError,
    encoding::Encoding,
    progress::StepCounter,
    recipes::{
        Fitting,
        lockstep::{Checkpoint, Lockstep, LossSoFar, Run, narrow, trainer},
        regularisation::Regularisation,
    },
};

/// How many times a run looks at its held-out error.
const ROUNDS: u64 = 30;
/// Averaging the parameters over a round removes the jitter of a high rate, so a run can stop at any round.
const AVERAGED: u64 = 5;
/// A run ends once its best round lies this far back, and its loss has risen by this share of its best and by that of a
/// constant's. It is then learning its rows by heart.
const ROUNDS_OF_RISE: u64 = 4;
const RISE_OF_BEST: f64 = 0.03;
const RISE_OF_PLAIN: f64 = 0.005;
/// After the first rounds, a loss is flat if it has fallen by less than this share in so many rounds. A round is then
/// this many times shorter.
const FULL_ROUNDS: usize = 6;
const FLAT_FALL: f64 = 0.03;
const FLAT_ROUNDS: usize = 3;
const FLAT_PACE: u64 = 3;

/// An encoding with the site's rows in it, and how firmly its networks are regularised.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub encoding: &'a Encoding,
    pub inputs: &'a dyn Inputs,
    pub regularisation: Regularisation,
}

pub(super) struct Folds<'a> {
    pub fitting: Fitting<'a>,
    pub folds: &'a [Fold],
    pub counter: &'a StepCounter<'a>,
}

impl<'a> Folds<'a> {
    /// Trains `candidates[fold]` on each of the first folds, for about `steps` at most.
    pub(super) fn train(&self, candidates: &[Candidate<'a>], steps: u64) -> Result<Checkpoint, ModelError> {
        let rounds = rounds(steps);
        let lockstep = self.lockstep(steps, rounds);
        let settings = self.fitting.settings;
        let patience = settings.patience * settings.steps_per_epoch(self.fitting.rows().len());
        let is_over = |LossSoFar { loss, best_loss, rounds_since_best }| {
            let has_risen = loss > (1.0 + RISE_OF_BEST) * best_loss + RISE_OF_PLAIN;
            let is_out_of_patience = (1..=rounds_since_best * lockstep.steps_per_round).contains(&patience);
            (has_risen && rounds_since_best >= ROUNDS_OF_RISE) || is_out_of_patience
        };
        let runs = candidates.iter().zip(self.folds).zip(0..).map(|((&candidate, fold), stream)| {
            self.run(candidate, &fold.fit, &fold.held_out, rounds * lockstep.steps_per_round, stream)
        });
        lockstep.train(runs.collect(), rounds, is_over)
    }

    /// Trains each candidate on all rows. Of its `steps` it takes the share that `judged` took of `judged_steps`.
    pub(super) fn train_on_all(
        &self,
        candidates: &[Candidate<'a>],
        steps: u64,
        (judged, judged_steps): (&Checkpoint, u64),
    ) -> Result<Vec<Network>, ModelError> {
        let rounds = rounds(judged_steps);
        let lockstep = self.lockstep(steps, rounds);
        let runs = candidates.iter().zip(0..).map(|(&candidate, stream)| {
            self.run(candidate, self.fitting.rows(), &self.folds[0].held_out, rounds * lockstep.steps_per_round, stream)
        });
        lockstep.repeat(runs.collect(), judged)
    }

    fn lockstep(&self, steps: u64, rounds: u64) -> Lockstep<'a> {
        let steps_per_round = steps.div_ceil(rounds);
        // A small site has too few held-out rows to tell what is flat, and little time to save. Epochs that a user
        // counts are whole ones.
        let Fitting { data, settings, .. } = self.fitting;
        let is_small = self.fitting.rows().len() <= MOST_ROWS_OF_SMALL_SITE;
        let keeps_length = (is_small || settings.epochs.is_some()) && data.secret.is_none() || settings.patience > 0;
        let pace = if keeps_length { |_: &[f64]| 1 } else { quicker_when_flat };
        Lockstep { data, steps_per_round, averaged: AVERAGED, counter: self.counter, pace }
    }

    fn run(&self, candidate: Candidate<'a>, fit: &[usize], held_out: &'a [usize], steps: u64, stream: u64) -> Run<'a> {
        let (Candidate { inputs, regularisation, .. }, Fitting { data, settings, .. }) = (candidate, self.fitting);
        let regime = regime(settings, self.fitting.rows().len(), steps, regularisation.lasso(1.0));
        let trainer = trainer(settings, &data.objective, regime, inputs.width(), narrow(fit), stream, stream);
        Run { trainer, inputs, held_out, regularisation: Some(regularisation) }
    }
}

/// Up to [`ROUNDS`] of equal length.
fn rounds(steps: u64) -> u64 {
    steps.div_ceil(steps.div_ceil(ROUNDS))
}

/// Most tables are noisy, and have little more to teach long before a run ends. One without noise keeps the full time.
fn quicker_when_flat(unexplained: &[f64]) -> u64 {
    match unexplained.iter().nth_back(FLAT_ROUNDS).zip(unexplained.last()) {
        Some((earlier, &last)) if unexplained.len() > FULL_ROUNDS && last > (1.0 - FLAT_FALL) * earlier => FLAT_PACE,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_are_short_only_while_the_loss_is_flat() {
        let falling: Vec<f64> = (0..12).map(|round| 0.9f64.powi(round)).collect();
        assert_eq!(quicker_when_flat(&falling), 1);
        assert_eq!(quicker_when_flat(&[0.5; FULL_ROUNDS]), 1);
        assert_eq!(quicker_when_flat(&[0.5; 12]), FLAT_PACE);
        assert_eq!(quicker_when_flat(&[&[0.5; 12][..], &[0.4]].concat()), 1);
    }
}
