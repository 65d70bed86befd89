//! The chance that a row of a class gets a higher probability of it than a row of another.

use confero_statistics::Ranking;

use super::{Estimate, Sample, mean};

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
    }
    let value = mean(&areas);
    let variance = value * (1.0 - value);
    if variance == 0.0 {
        return Estimate { value, ..Estimate::NONE };
    }
    // Even on the scale of log odds, so that it stays between 0 and 1.
    let odds =
        sample.around((value / (1.0 - value)).ln(), influences.into_iter().map(|influence| influence / variance));
    Estimate { value, ..odds.map(|log_odds| 1.0 / (1.0 + (-log_odds).exp())) }
}
