//! From the sites' probabilities for a row to the fused ones.

use super::Alignment;
use crate::{Residuals, rules::normalise};

/// One site's weight and answer on a row.
#[derive(Clone, Copy)]
pub(crate) struct AlignedVote<'a> {
    pub weight: f64,
    /// `[classes]`.
    pub probabilities: &'a [f64],
    pub residuals: &'a Residuals,
    pub alignment: &'a Alignment<'a>,
}

/// Fills `fused`, which is `[classes]`, with the weighted mean, and moves that away from the classes' shares.
///
/// Each site hedges for its own few rows, so a mean of calibrated probabilities is less sure than it could be (Ranjan and
/// Gneiting, 2008). `sharpening` is what the log of a class's lift grows by, as a share, among many sites of like weight.
pub(crate) fn pool<'a>(sites: impl Iterator<Item = AlignedVote<'a>> + Clone, sharpening: f64, fused: &mut [f64]) {
    fused.fill(0.0);
    for site in sites.clone() {
        fused.iter_mut().zip(site.probabilities).for_each(|(sum, probability)| *sum += site.weight * probability);
    }
    // The chance that two draws by weight are two sites, both speaking from rows of their own.
    let own_weights = sites.clone().map(|site| site.weight * site.alignment.known_share);
    let diversity = own_weights.clone().sum::<f64>().powi(2) - own_weights.map(|weight| weight.powi(2)).sum::<f64>();
    if sharpening * diversity > 0.0 {
        for (class, probability) in fused.iter_mut().enumerate() {
            let usual: f64 = sites.clone().map(|site| site.weight * site.alignment.shares[class]).sum();
            *probability *= (*probability / usual).powf(sharpening * diversity);
        }
    }
    normalise(fused);
}
