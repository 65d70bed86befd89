//! The chance that a row of a class gets a higher probability of it than a row of another.

use std::collections::HashMap;

use confero_statistics::Ranking;

use super::{Estimate, Sample, mean};

/// With fewer, a confidence interval that rests on the normal distribution is far too narrow.
pub(crate) const FEWEST_EVENTS: usize = 10;

/// How many of `classes` are not the commonest.
pub(crate) fn events_among(classes: impl Iterator<Item = usize>) -> usize {
    let mut counts: HashMap<usize, usize> = HashMap::new();
    classes.for_each(|class| *counts.entry(class).or_default() += 1);
    counts.values().sum::<usize>() - counts.values().max().unwrap_or(&0)
}

/// The mean over the classes of one against the rest, with the variance of DeLong and others (1988). A class that all
/// rows have, or none, is skipped, as is the one past the `known`. `probability` takes a row of the table and a class,
/// and `classes` is `[rows]`.
pub(crate) fn auc(
    sample: &Sample,
    classes: &[usize],
    known: usize,
    probability: impl Fn(usize, usize) -> f64,
) -> Estimate {
    let mut present = classes.to_vec();
    present.sort_unstable();
    present.dedup();
    if present.len() < 2 {
        return Estimate::NONE;
    }
    present.retain(|&class| class < known);
    let mut areas = Vec::new();
    let mut usual_variances = Vec::new();
    let mut influences = vec![0.0; classes.len()];
    for &class in &present {
        let scores = sample.values(|row| probability(row, class));
        let ranking = |of_class: bool| {
            let chosen = scores.iter().zip(classes).filter(|(_, own)| (**own == class) == of_class);
            Ranking::of(chosen.map(|(score, _)| *score))
        };
        let [inside, outside] = [true, false].map(ranking);
        let area = outside.auc(inside.values());
        for ((influence, &score), &own) in influences.iter_mut().zip(&scores).zip(classes) {
            let (won, peers) = match own == class {
                true => (outside.share_below(score), inside.values().len()),
                false => (1.0 - inside.share_below(score), outside.values().len()),
            };
            *influence += (won - area) / (peers * present.len()) as f64;
        }
        areas.push(area);
        usual_variances.push(usual_variance(area, inside.values().len() as f64, outside.values().len() as f64));
    }
    let value = mean(&areas);
    if events_among(classes.iter().copied()) < FEWEST_EVENTS {
        return Estimate { value, ..Estimate::NONE };
    }
    let least = mean(&usual_variances) / (present.len() - 1).max(1) as f64;
    chance(sample, value, sample.variance(influences).max(least))
}

/// Its interval is even on the scale of log odds, so that it stays between 0 and 1. At either end there is none.
pub(super) fn chance(sample: &Sample, value: f64, variance: f64) -> Estimate {
    let slope = value * (1.0 - value);
    if slope < 1e-12 {
        return Estimate { value, ..Estimate::NONE };
    }
    let odds = sample.with_variance((value / (1.0 - value)).ln(), variance / slope.powi(2));
    Estimate { value, ..odds.map(|log_odds| 1.0 / (1.0 + (-log_odds).exp())) }
}

/// By Hanley and McNeil, in the symmetric form of Newcombe (2006). DeLong's is too low where no event happens to rank
/// low.
pub(super) fn usual_variance(area: f64, inside: f64, outside: f64) -> f64 {
    let others = (inside + outside) / 2.0 - 1.0;
    area * (1.0 - area) * (1.0 + others * ((1.0 - area) / (2.0 - area) + area / (1.0 + area))) / (inside * outside)
}
