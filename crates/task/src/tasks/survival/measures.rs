//! Measures under right censoring, as scikit-survival defines them. Truths are signed positions, or signed times.

use super::curve::{FollowUp, hazard_of, told};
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

/// The rows in the order in which their follow-up ends. At one time, events come first.
fn in_order(truths: &[f64]) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..truths.len()).collect();
    rows.sort_by(|&a, &b| truths[a].abs().total_cmp(&truths[b].abs()).then(truths[b].total_cmp(&truths[a])));
    rows
}

/// Among the pairs of which it is known who had the event first, the share in which that row has the higher risk.
pub fn concordance(risks: &[f64], truths: &[f64]) -> f64 {
    let mut sorted = risks.to_vec();
    sorted.sort_by(f64::total_cmp);
    // A Fenwick tree over the ranks of the rows that are followed for longer.
    let mut tree = vec![0.0; risks.len() + 1];
    let count_below = |tree: &[f64], rank: usize| -> f64 {
        std::iter::successors(Some(rank), |&at| (at > 0).then(|| at & (at - 1))).map(|at| tree[at]).sum()
    };
    let (mut right, mut pairs, mut later) = (0.0, 0.0, 0.0);
    for tied in in_order(truths).chunk_by(|&a, &b| truths[a] == truths[b]).rev() {
        let rank = |row: usize| sorted.partition_point(|&risk| risk < risks[row]);
        for &row in tied.iter().filter(|&&row| truths[row] > 0.0) {
            right += count_below(&tree, rank(row)).midpoint(count_below(&tree, rank(row) + 1));
            pairs += later;
        }
        for &row in tied {
            let nodes = std::iter::successors(Some(rank(row) + 1), |&at| Some(at + (at & at.wrapping_neg())));
            nodes.take_while(|&at| at <= risks.len()).for_each(|at| tree[at] += 1.0);
            later += 1.0;
        }
    }
    right / pairs
}

/// `[rows]`: 0 where it is not known whether the event came by `horizon`, and else 1 over the chance that it is known.
/// The weighted share of events is then Kaplan and Meier's estimate.
pub fn censoring_weights(truths: &[f64], horizon: f64) -> Vec<f64> {
    let mut weights = vec![0.0; truths.len()];
    let (mut left, mut chance) = (truths.len() as f64, 1.0);
    for tied in in_order(truths).chunk_by(|&a, &b| truths[a] == truths[b]) {
        if (-horizon..0.0).contains(&truths[tied[0]]) && truths[tied[0]] != -horizon {
            chance *= 1.0 - tied.len() as f64 / left;
        } else {
            tied.iter().for_each(|&row| weights[row] = chance.recip());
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

/// The risk by `horizon`, and its variance by Greenwood's formula.
pub fn kaplan_meier(truths: &[f64], horizon: f64) -> (f64, f64) {
    let (mut left, mut spared, mut relative_variance) = (truths.len() as f64, 1.0, 0.0);
    for tied in in_order(truths).chunk_by(|&a, &b| truths[a] == truths[b]) {
        let rows = tied.len() as f64;
        if truths[tied[0]] > 0.0 && truths[tied[0]] <= horizon {
            spared *= 1.0 - rows / left;
            relative_variance += rows / (left * (left - rows).max(1.0));
        }
        left -= rows;
    }
    (1.0 - spared, spared * spared * relative_variance)
}
