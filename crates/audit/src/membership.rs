//! Telling whether a person was trained on, by the likelihood ratio attack of Carlini and others (2022).
//!
//! Each shadow in turn is the victim. The other shadows show how a signal about a row is distributed with that row's
//! person and without, and the attacker asks which of the two the victim's signal fits better.

use std::ops::Range;

use confero_statistics::Ranking;
use nalgebra::DMatrix;

use crate::attack::Measured;

/// The share of persons who were not trained on, and whom the attacker may take for members all the same.
const FALSE_ALARMS: f64 = 0.01;
/// A row's variance over a few shadows is unsteady, so this share of the median row's is added to it.
const ADDED_VARIANCE: f64 = 0.2;
/// How often an attack is repeated on wrong memberships, to measure chance.
const REPEATS: usize = 3;

/// The evidence of each signal, and of their sum: `[shadows, persons]` each.
pub(crate) struct Evidence {
    scores: Vec<DMatrix<f64>>,
    is_inside: DMatrix<bool>,
}

/// The true memberships first, and then wrong ones, under which no signal says anything.
pub(crate) struct Attempts(Vec<Evidence>);

/// Takes the scores of all members and of all others, one score, and whether that is a member's. It gives that score's
/// part in a figure, which is the mean of the members' parts.
pub(crate) type Statistic = fn(&Ranking, &Ranking, f64, bool) -> f64;

/// The AUC: the share of the others whom a member outscores.
pub(crate) fn outscored(members: &Ranking, others: &Ranking, score: f64, is_inside: bool) -> f64 {
    if is_inside { others.share_below(score) } else { 1.0 - members.share_below(score) }
}

/// The share of members who outscore nearly all others.
pub(crate) fn found(members: &Ranking, others: &Ranking, score: f64, is_inside: bool) -> f64 {
    let threshold = others.values()[((1.0 - FALSE_ALARMS) * others.values().len() as f64) as usize];
    let share = 1.0 - members.values().partition_point(|&it| it <= threshold) as f64 / members.values().len() as f64;
    // A false alarm more raises the threshold past as many members as one false alarm stands for.
    if is_inside { f64::from(score > threshold) } else { share * (2.0 - f64::from(score > threshold) / FALSE_ALARMS) }
}

impl Attempts {
    /// `signals` are `[shadows, rows]`, `person_of` is `[rows]`, and `is_inside` is `[shadows, persons]`.
    pub fn new(signals: &[DMatrix<f64>], person_of: &[usize], is_inside: &DMatrix<bool>) -> Self {
        let signals: Vec<DMatrix<f64>> = signals.iter().map(without_medians).collect();
        let attempt = |shift: usize| {
            // Each shadow is taken to have the persons of another.
            let is_inside = is_inside
                .map_with_location(|shadow, person, _| is_inside[((shadow + shift) % is_inside.nrows(), person)]);
            let mut scores: Vec<_> = signals.iter().map(|signal| log_ratios(signal, person_of, &is_inside)).collect();
            scores.push(scores.iter().fold(is_inside.map(|_| 0.0), |sum, score| sum + score));
            Evidence { scores, is_inside }
        };
        Self((0..=REPEATS).map(attempt).collect())
    }

    /// For some persons, by the signal that serves the attacker best.
    pub fn measure(&self, statistic: Statistic, persons: Range<usize>) -> Measured {
        let best = |evidence: &Evidence| {
            let each =
                evidence.scores.iter().map(|scores| figure(statistic, scores, &evidence.is_inside, persons.clone()));
            each.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is the sum of the signals")
        };
        let (value, error) = best(&self.0[0]);
        Measured { value, error, chance: self.0[1..].iter().map(|wrong| best(wrong).0).sum::<f64>() / REPEATS as f64 }
    }
}

/// What moves all of a shadow's answers alike says nothing of one person.
fn without_medians(signal: &DMatrix<f64>) -> DMatrix<f64> {
    let medians: Vec<f64> = signal.row_iter().map(|row| median(row.iter().copied())).collect();
    signal.map_with_location(|shadow, _, value| value - medians[shadow])
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let ranking = Ranking::of(values);
    ranking.values().get(ranking.values().len() / 2).copied().unwrap_or(0.0)
}

/// `[shadows, persons]`: twice the log of how much likelier a person's signals are with them than without.
fn log_ratios(signal: &DMatrix<f64>, person_of: &[usize], is_inside: &DMatrix<bool>) -> DMatrix<f64> {
    let mut ratios = is_inside.map(|_| 0.0);
    for victim in 0..signal.nrows() {
        let others = || (0..signal.nrows()).filter(|&shadow| shadow != victim);
        let fit = |(row, &person): (usize, &usize)| {
            let means = [false, true].map(|side| {
                let on_side = others().filter(|&shadow| is_inside[(shadow, person)] == side);
                on_side.clone().map(|shadow| signal[(shadow, row)]).sum::<f64>() / on_side.count() as f64
            });
            let square = |shadow| (signal[(shadow, row)] - means[usize::from(is_inside[(shadow, person)])]).powi(2);
            (means, others().map(square).sum::<f64>() / (signal.nrows() - 1) as f64)
        };
        let fits: Vec<([f64; 2], f64)> = person_of.iter().enumerate().map(fit).collect();
        let added = ADDED_VARIANCE * median(fits.iter().map(|fit| fit.1));
        for (row, ([without, with], variance)) in fits.into_iter().enumerate() {
            let value = signal[(victim, row)];
            let ratio = ((value - without).powi(2) - (value - with).powi(2)) / (variance + added);
            // A signal that never varies, or a person who is on one side in all shadows, gives no evidence.
            ratios[(victim, person_of[row])] += if ratio.is_finite() { ratio } else { 0.0 };
        }
    }
    ratios
}

/// The figure and its standard error, which takes both the shadows and the persons as samples.
fn figure(statistic: Statistic, scores: &DMatrix<f64>, is_inside: &DMatrix<bool>, persons: Range<usize>) -> (f64, f64) {
    let scores = scores.columns_range(persons.clone());
    let is_inside = is_inside.columns_range(persons);
    let side = |side: bool| {
        Ranking::of(scores.iter().zip(&is_inside).filter(|(_, own)| **own == side).map(|(score, _)| *score))
    };
    let (members, others) = (side(true), side(false));
    let parts = scores.zip_map(&is_inside, |score, is_inside| statistic(&members, &others, score, is_inside));
    let count = |is_inside: bool| if is_inside { &members } else { &others }.values().len() as f64;
    let mean = |side: bool| {
        parts.iter().zip(&is_inside).filter(|(_, own)| **own == side).map(|(part, _)| part).sum::<f64>() / count(side)
    };
    let means = [false, true].map(mean);
    let influences = parts.zip_map(&is_inside, |part, side| (part - means[usize::from(side)]) / count(side));
    (means[1], (influences.column_sum().norm_squared() + influences.row_sum().norm_squared()).sqrt())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    /// Being trained on adds `leak` to a signal whose noise is even from 0 to 1.
    fn attempts(leak: f64, seed: u64) -> Attempts {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let is_inside = DMatrix::from_fn(24, 60, |_, _| rng.random_bool(0.5));
        let signal = is_inside.map(|is_inside| leak * f64::from(is_inside) + rng.random::<f64>());
        Attempts::new(&[signal], &Vec::from_iter(0..60), &is_inside)
    }

    #[test]
    fn a_full_leak_is_found_and_stands_beside_chance() {
        let attempts = attempts(3.0, 0);
        let [auc, share] = [outscored, found].map(|statistic| attempts.measure(statistic, 0..60));
        assert!(auc.value > 0.95 && (auc.chance - 0.5).abs() < 0.05, "{auc:?}");
        assert!(share.value > 0.5 && share.chance < 0.03, "{share:?}");
    }

    #[test]
    fn without_a_leak_the_margin_of_error_holds_chance() {
        let holds = |&seed: &u64| {
            let Measured { value, error, .. } = attempts(0.0, seed).measure(outscored, 0..60);
            error < 0.04 && (value - 0.5).abs() < 2.0 * error
        };
        assert!((0..20).filter(holds).count() >= 17);
    }
}
