//! The thesis's rules that trust the sites whose passes agree.
//!
//! Eq. 7's exponents reach the thousands, so weights are taken in log space. A site with u = 0 gets all the weight.

use super::{Needs, Rule, Vote, normalise, softmax};

pub(super) const D_ENS_NORM: Rule = Rule::new(
    "d-ens-norm",
    "The thesis's method: weights exp(alpha / u'), u' being u over the site's usual u",
    Needs::Uncertainty,
    |votes, parameters, weights| {
        softmax(votes, weights, |vote| parameters.alpha / vote.relative_uncertainty().abs());
    },
);

pub(super) const D_ENS: Rule =
    Rule::new("d-ens", "Weights exp(alpha / u)", Needs::Uncertainty, |votes, parameters, weights| {
        softmax(votes, weights, |vote| parameters.alpha / (uncertainty(vote) / parameters.scale / parameters.scale));
    });

pub(super) const D_SEL_NORM: Rule =
    Rule::new("d-sel-norm", "The site with the lowest u'", Needs::Uncertainty, |votes, _, weights| {
        select_lowest(votes, weights, |vote| vote.relative_uncertainty())
    });

pub(super) const D_SEL: Rule =
    Rule::new("d-sel", "The site with the lowest u", Needs::Uncertainty, |votes, _, weights| {
        select_lowest(votes, weights, uncertainty)
    });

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
