//! Majority voting, for classes.

use confero_statistics::normalise;
use confero_task::likeliest;

use super::{Needs, Rule};
use crate::vote::{Vote, each_row};

pub(super) const MAJORITY: Rule = Rule {
    name: "majority",
    summary: "For classes: equal weights for the sites whose likeliest class has the most votes",
    needs: Needs::Classes,
    prepare: |_, _| each_row(majority),
};

/// The mean of the winners' probabilities has their class as its likeliest. Classes that tie all win, so that the
/// probabilities decide between them.
fn majority(votes: &[Vote<'_>], weights: &mut [f64]) {
    let choices: Vec<usize> = votes.iter().map(|vote| likeliest(vote.mean())).collect();
    let mut counts = vec![0; votes[0].mean().len()];
    choices.iter().for_each(|&class| counts[class] += 1);
    let most = counts.iter().copied().max();
    weights.iter_mut().zip(choices).for_each(|(weight, class)| *weight = f64::from(Some(counts[class]) == most));
    normalise(weights);
}
