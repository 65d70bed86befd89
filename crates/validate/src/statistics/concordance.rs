//! Harrell's concordance with its confidence interval.

use confero_task::concordant_pairs;

use super::{
    Estimate, Sample,
    auc::{FEWEST_EVENTS, chance, usual_variance},
};

/// `risks` and the signed `truths` are `[sample rows]`.
pub(crate) fn concordance(sample: &Sample, risks: &[f64], truths: &[f64]) -> Estimate {
    let [right, pairs] = concordant_pairs(risks, truths);
    let twice_all: f64 = pairs.iter().sum();
    let value = right.iter().sum::<f64>() / twice_all;
    let (events, rows) = (truths.iter().filter(|&&truth| truth > 0.0).count() as f64, risks.len() as f64);
    if events < FEWEST_EVENTS as f64 {
        return Estimate { value, ..Estimate::NONE };
    }
    let variance =
        sample.variance(right.iter().zip(&pairs).map(|(right, pairs)| 2.0 * (right - value * pairs) / twice_all));
    // The rarer the events are, the more it is an AUC, and needs the same least variance.
    chance(sample, value, variance.max(usual_variance(value, events, rows) * (1.0 - events / rows)))
}
