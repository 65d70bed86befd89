//! The thesis's rules that read only the means.

use super::{Needs, Parameters, Rule, Vote, softmax};

pub(super) const MEAN: Rule = Rule {
    name: "mean",
    summary: "Equal weights",
    needs: Needs::Nothing,
    weigh: |votes, _, weights| weights.fill(1.0 / votes.len() as f64),
};

pub(super) const MEDIAN: Rule =
    Rule { name: "median", summary: "The middle of the sites' means", needs: Needs::Nothing, weigh: median };

/// Eq. 9 as printed. Subtracting the mean of the means changes no softmax.
pub(super) const GLOBAL_MEAN: Rule = Rule {
    name: "global-mean",
    summary: "Softmax of the means, which favours the largest",
    needs: Needs::Nothing,
    weigh: |votes, parameters, weights| softmax(votes, weights, |vote| vote.mean / parameters.scale),
};

/// What section 3.5.3 describes in words.
pub(super) const NEAR_MEAN: Rule = Rule {
    name: "near-mean",
    summary: "Favours the sites nearest to the mean of all",
    needs: Needs::Nothing,
    weigh: |votes, parameters, weights| {
        let centre = votes.iter().map(|vote| vote.mean).sum::<f64>() / votes.len() as f64;
        softmax(votes, weights, |vote| -(vote.mean - centre).abs() / parameters.scale);
    },
};

fn median(votes: &[Vote<'_>], _: Parameters, weights: &mut [f64]) {
    let mut order: Vec<usize> = (0..votes.len()).collect();
    order.sort_by(|&a, &b| votes[a].mean.total_cmp(&votes[b].mean));
    weights.fill(0.0);
    weights[order[(votes.len() - 1) / 2]] += 0.5;
    weights[order[votes.len() / 2]] += 0.5;
}
