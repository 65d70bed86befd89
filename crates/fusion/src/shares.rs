//! Each site's part in the predictions, for settings that ask to explain.

use crate::{Answers, Classes, Share, classes::spread_over, interval::central_interval, voter::Voter, weighing::Block};

pub(crate) fn shares(voters: &[Voter<'_>], classes: Option<&Classes>, blocks: &[Block], level: f64) -> Vec<Share> {
    let rows = || blocks.iter().flat_map(|block| block.weights.chunks(voters.len()));
    let weights = |position: usize| rows().map(|row| row[position]).collect();
    let share_of = |(position, voter)| match classes {
        Some(classes) => class_share(voter, weights(position), classes),
        None => share(voter, weights(position), level),
    };
    voters.iter().enumerate().map(share_of).collect()
}

fn class_share(voter: &Voter<'_>, weight: Vec<f64>, all: &Classes) -> Share {
    let Answers { mean, uncertainty, .. } = voter.answers;
    let mean = spread_over(mean, voter.profile.class_names(), &all.names, f64::NAN);
    Share { site: voter.profile.name.clone(), weight, mean, uncertainty: uncertainty.clone(), ..Share::default() }
}

fn share(voter: &Voter<'_>, weight: Vec<f64>, level: f64) -> Share {
    let Answers { mean, uncertainty, .. } = voter.answers;
    let alone = |row: usize| {
        let (lower, upper) = central_interval(&[voter.laws.of_row(row, 1.0)], level);
        (voter.profile.bounds.clamp(lower.min(mean[row])), voter.profile.bounds.clamp(upper.max(mean[row])))
    };
    let (lower, upper) = (0..mean.len()).map(alone).unzip();
    let site = voter.profile.name.clone();
    Share { site, weight, mean: mean.clone(), uncertainty: uncertainty.clone(), lower, upper }
}
