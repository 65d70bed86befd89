//! Measures under right censoring, as scikit-survival defines them. Truths are signed positions, or signed times.

use super::{
    concordance::{concordance, in_order_of_ending},
    curve::{FollowUp, hazard_of, told},
};
use crate::{Measure, Statistic, measure::each_row};

impl Measure {
    /// Of the period in which a row has its event, or of its having none for as long as it is followed.
    pub const EVENT_LOG_LOSS: Self = Self { statistic: Statistic::Mean(log_loss), ..Self::LOG_LOSS };
    /// Harrell's, of the risks at the middle horizon.
    pub const CONCORDANCE: Self = Self {
        key: "concordance",
        name: "concordance",
        statistic: Statistic::Overall(middle_concordance),
        is_higher_better: true,
    };
    /// The mean over the horizons of the Brier score of Graf et al. (1999).
    pub const EVENT_BRIER: Self = Self { statistic: Statistic::Overall(mean_brier), ..Self::BRIER };
}

pub(super) fn log_loss(risks: &[f64], truth: f64) -> f64 {
    let risks = told(risks);
    let end = FollowUp::of(truth, risks.len().max(1));
    match risks.get(end.period) {
        Some(risk) if end.has_event => {
            -(risk - end.period.checked_sub(1).map_or(0.0, |last| risks[last])).max(1e-12).ln()
        }
        _ => expected_and_observed(risks, truth).0,
    }
}

/// The events that a row was expected to have while it was followed, and those that it had.
pub(super) fn expected_and_observed(risks: &[f64], truth: f64) -> (f64, f64) {
    let risks = told(risks);
    if risks.is_empty() {
        return (0.0, 0.0);
    }
    let end = FollowUp::of(truth, risks.len());
    (end.hazard(|horizon| hazard_of(risks[horizon])), f64::from(end.has_event))
}

fn middle_concordance(risks: &[f64], truths: &[f64]) -> f64 {
    let reached = each_row(risks, truths).map(|(row, _)| told(row).len()).min().unwrap_or(0);
    concordance(&Vec::from_iter(each_row(risks, truths).map(|(row, _)| row[reached / 2])), truths)
}

fn mean_brier(risks: &[f64], truths: &[f64]) -> f64 {
    let reached = each_row(risks, truths).map(|(row, _)| told(row).len()).min().unwrap_or(0);
    let at = |horizon: usize| {
        brier_score(&Vec::from_iter(each_row(risks, truths).map(|(row, _)| row[horizon])), truths, horizon as f64 + 1.0)
    };
    let scores: Vec<f64> = (0..reached).map(at).filter(|score| !score.is_nan()).collect();
    scores.iter().sum::<f64>() / scores.len() as f64
}

/// `[rows]`: 0 where it is not known whether the event came by `horizon`, and else 1 over the chance that it is known.
/// The weighted share of events is then Kaplan and Meier's estimate.
pub fn censoring_weights(truths: &[f64], horizon: f64) -> Vec<f64> {
    let mut weights = vec![0.0; truths.len()];
    let (mut left, mut chance) = (truths.len() as f64, 1.0);
    for tied in in_order_of_ending(truths).chunk_by(|a, b| a.0 == b.0) {
        let truth = tied[0].0;
        if -horizon < truth && truth < 0.0 {
            chance *= 1.0 - tied.len() as f64 / left;
        } else {
            tied.iter().for_each(|&(_, row)| weights[row] = chance.recip());
        }
        left -= tied.len() as f64;
    }
    weights
}

/// NaN if nobody is followed that long.
pub fn brier_score(risks: &[f64], truths: &[f64], horizon: f64) -> f64 {
    let weights = censoring_weights(truths, horizon);
    let error =
        |row: usize| weights[row] * (risks[row] - f64::from(truths[row] > 0.0 && truths[row] <= horizon)).powi(2);
    let is_reached = truths.iter().any(|truth| truth.abs() >= horizon);
    if is_reached { (0..truths.len()).map(error).sum::<f64>() / truths.len() as f64 } else { f64::NAN }
}
