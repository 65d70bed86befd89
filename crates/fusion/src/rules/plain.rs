//! The thesis's rules that read only the means.

use super::{Needs, Parameters, Rule, Vote, softmax};

pub(super) const MEAN: Rule =
    Rule::new("mean", "Equal weights", Needs::Nothing, |votes, _, weights| weights.fill(1.0 / votes.len() as f64));

pub(super) const MEDIAN: Rule = Rule::new("median", "The middle of the sites' means", Needs::Nothing, median);

/// Eq. 9 as printed. Subtracting the mean of the means changes no softmax.
pub(super) const GLOBAL_MEAN: Rule = Rule::new(
    "global-mean",
    "Softmax of the means, which favours the largest",
    Needs::Nothing,
    |votes, parameters, weights| softmax(votes, weights, |vote| vote.mean / parameters.scale),
);

/// What section 3.5.3 describes in words.
pub(super) const NEAR_MEAN: Rule = Rule::new(
    "near-mean",
    "Favours the sites nearest to the mean of all",
    Needs::Nothing,
    |votes, parameters, weights| {
        let centre = votes.iter().map(|vote| vote.mean).sum::<f64>() / votes.len() as f64;
        softmax(votes, weights, |vote| -(vote.mean - centre).abs() / parameters.scale);
    },
);

fn median(votes: &[Vote<'_>], _: Parameters, weights: &mut [f64]) {
    let mut order: Vec<usize> = (0..votes.len()).collect();
    order.sort_by(|&a, &b| votes[a].mean.total_cmp(&votes[b].mean));
    weights.fill(0.0);
    weights[order[(votes.len() - 1) / 2]] += 0.5;
    weights[order[votes.len() / 2]] += 0.5;
}
