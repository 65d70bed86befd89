//! The thesis's rules that read only the means.

use confero_statistics::normalise;
use confero_task::Point;

use super::{Needs, Rule};
use crate::vote::{Vote, each_row, softmax};

pub(super) const MEAN: Rule = Rule {
    name: "mean",
    summary: "Equal weights",
    needs: Needs::Nothing,
    prepare: |_, _| each_row(|votes, weights| weights.fill(1.0 / votes.len() as f64)),
};

pub(super) const MEDIAN: Rule = Rule {
    name: "median",
    summary: "The middle of the sites' means",
    needs: Needs::Nothing,
    prepare: |_, _| each_row(median),
};

pub(super) const GLOBAL_MEAN: Rule = Rule {
    name: "global-mean",
    summary: "For numbers: softmax of the means, which favours the largest",
    needs: Needs::Numbers,
    prepare: |_, parameters| each_row(move |votes, weights| global_mean(votes, parameters.scale, weights)),
};

pub(super) const NEAR_MEAN: Rule = Rule {
    name: "near-mean",
    summary: "Favours the sites nearest to the mean of all",
    needs: Needs::Nothing,
    prepare: |_, parameters| each_row(move |votes, weights| near_mean(votes, parameters.scale, weights)),
};

/// Eq. 9 as printed. Subtracting the mean of the means changes no softmax.
fn global_mean(votes: &[Vote<'_>], scale: f64, weights: &mut [f64]) {
    softmax(votes.iter().map(|vote| vote.mean()[0] / scale), weights);
}

/// What section 3.5.3 describes in words.
fn near_mean(votes: &[Vote<'_>], scale: f64, weights: &mut [f64]) {
    let mean = |axis| votes.iter().map(|vote| vote.mean()[axis]).sum::<f64>() / votes.len() as f64;
    let centre: Vec<f64> = (0..votes[0].mean().len()).map(mean).collect();
    softmax(votes.iter().map(|vote| -vote.squared_distance(&centre).sqrt() / scale), weights);
}

fn median(votes: &[Vote<'_>], weights: &mut [f64]) {
    if let Point::Probabilities(_) = votes[0].point {
        return nearest_to_medians(votes, weights);
    }
    let mut order: Vec<usize> = (0..votes.len()).collect();
    order.sort_by(|&a, &b| votes[a].mean()[0].total_cmp(&votes[b].mean()[0]));
    weights.fill(0.0);
    weights[order[(votes.len() - 1) / 2]] += 0.5;
    weights[order[votes.len() / 2]] += 0.5;
}

/// The sites nearest to each class's median probability. With two classes, that is the median itself.
fn nearest_to_medians(votes: &[Vote<'_>], weights: &mut [f64]) {
    let median = |class| {
        let mut sorted: Vec<f64> = votes.iter().map(|vote| vote.mean()[class]).collect();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    };
    let medians: Vec<f64> = (0..votes[0].mean().len()).map(median).collect();
    weights.iter_mut().zip(votes).for_each(|(weight, vote)| *weight = vote.squared_distance(&medians).sqrt());
    // Two middle sites are equally near, but for rounding.
    let nearest = weights.iter().copied().fold(f64::INFINITY, f64::min) + 1e-9;
    weights.iter_mut().for_each(|weight| *weight = f64::from(*weight <= nearest));
    normalise(weights);
}
