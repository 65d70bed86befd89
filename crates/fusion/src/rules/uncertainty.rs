//! The thesis's rules that trust the sites whose passes agree.
//!
//! Eq. 7's exponents reach the thousands, so weights are taken in log space. A site with u = 0 gets all the weight.

use confero_statistics::normalise;

use super::{Needs, Rule};
use crate::vote::{Parameters, Vote, each_row, softmax};

pub(super) const D_ENS_NORM: Rule = Rule {
    name: "d-ens-norm",
    summary: "The thesis's method: weights exp(alpha / u'), u' being u over the site's usual u",
    needs: Needs::Uncertainty,
    prepare: |_, parameters| each_row(move |votes, weights| by_relative_uncertainty(votes, parameters, weights)),
};

pub(super) const D_ENS: Rule = Rule {
    name: "d-ens",
    summary: "Weights exp(alpha / u)",
    needs: Needs::Uncertainty,
    prepare: |_, parameters| each_row(move |votes, weights| by_uncertainty(votes, parameters, weights)),
};

pub(super) const D_SEL_NORM: Rule = Rule {
    name: "d-sel-norm",
    summary: "The site with the lowest u'",
    needs: Needs::Uncertainty,
    prepare: |_, _| each_row(|votes, weights| select_lowest(votes, weights, |vote| vote.relative_uncertainty())),
};

pub(super) const D_SEL: Rule = Rule {
    name: "d-sel",
    summary: "The site with the lowest u",
    needs: Needs::Uncertainty,
    prepare: |_, _| each_row(|votes, weights| select_lowest(votes, weights, uncertainty)),
};

fn by_relative_uncertainty(votes: &[Vote<'_>], parameters: Parameters, weights: &mut [f64]) {
    softmax(votes.iter().map(|vote| parameters.alpha / vote.relative_uncertainty().abs()), weights);
}

fn by_uncertainty(votes: &[Vote<'_>], Parameters { alpha, scale }: Parameters, weights: &mut [f64]) {
    softmax(votes.iter().map(|vote| alpha / (uncertainty(vote) / scale / scale)), weights);
}

/// u, with −0 as 0 so that its inverse is +∞.
fn uncertainty(vote: &Vote<'_>) -> f64 {
    vote.uncertainty.map_or(f64::INFINITY, f64::abs)
}

/// Sites that tie share the weight.
fn select_lowest(votes: &[Vote<'_>], weights: &mut [f64], measure: impl Fn(&Vote<'_>) -> f64) {
    let lowest = votes.iter().map(&measure).fold(f64::INFINITY, f64::min);
    weights.iter_mut().zip(votes).for_each(|(weight, vote)| *weight = f64::from(measure(vote) == lowest));
    normalise(weights);
}
