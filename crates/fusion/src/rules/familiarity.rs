//! Our rule: trust the sites that hold many rows like this one and err little, then hear those that agree with them.
//!
//! docs/method.md gives the equations and the reasons for the constants.

use confero_statistics::normalise;
use confero_task::{DENSITY_POWER, Point, SiteFigures};

use super::{Needs, Rule};
use crate::vote::{Parameters, Vote, Weigher, softmax, weighted_point};

/// This share of the target's variance, times the share of all rows that lie elsewhere, is added to a site's error. A
/// site that is nearly perfect on its own rows would otherwise claim those of its neighbours.
const LEAST_ERROR: f64 = 0.03;
/// A site that errs more than the target varies is worse than a constant. It fades with this power of the excess, or
/// a chance peak of its density would win it rows.
const FADING: i32 = 4;
/// The most weight that one site gains by agreeing, and that all gain together.
const AGREEMENT: f64 = 0.15;
const MOST_AGREEMENT: f64 = 1.0;
/// Small sites that are alike would take more, and sites that differ none.
const SHARPENING: f64 = 0.15;

pub(super) const FAMILIARITY: Rule = Rule {
    name: "familiarity",
    summary: "Favours the sites that hold many rows like the query and err little",
    needs: Needs::Density,
    prepare,
};

/// `[sites]`.
struct Familiarity(Vec<SiteTerms>);

/// The parts of a site's log-weight that are the same for every row.
struct SiteTerms {
    log_rows: f64,
    log_error: f64,
    log_fading: f64,
}

fn prepare(sites: &[SiteFigures], parameters: Parameters) -> Box<dyn Weigher> {
    let all_rows: f64 = sites.iter().map(|site| site.rows).sum();
    let variance = parameters.scale.powi(2).max(f64::MIN_POSITIVE);
    let terms = sites.iter().map(|site| {
        let rows = site.rows;
        let error = site.squared_error;
        let floor = LEAST_ERROR * variance * (1.0 - rows / all_rows);
        let fading = 1.0 + (error / variance).powi(FADING).min(f64::MAX);
        let log_error = (error + floor).max(f64::MIN_POSITIVE).ln();
        SiteTerms { log_rows: rows.ln(), log_error, log_fading: fading.ln() }
    });
    Box::new(Familiarity(terms.collect()))
}

impl Weigher for Familiarity {
    fn weigh(&self, votes: &[Vote<'_>], weights: &mut [f64]) {
        let sites = votes.iter().map(|vote| (&self.0[vote.seat], vote));
        softmax(sites.map(|(site, vote)| site.log_claim(vote) - site.log_error - site.log_fading), weights);
        add_agreement(votes, weights);
    }

    fn log_priors(&self) -> Option<Vec<f64>> {
        Some(self.0.iter().map(|site| site.log_rows - site.log_error - site.log_fading).collect())
    }

    /// A noisy site's mean deserves less weight, but a row is no less likely to be one of its noisy ones.
    fn reweigh_for_interval(&self, votes: &[Vote<'_>], weights: &mut [f64]) {
        softmax(votes.iter().map(|vote| self.0[vote.seat].log_claim(vote)), weights);
    }

    fn sharpening(&self) -> f64 {
        SHARPENING
    }
}

impl SiteTerms {
    /// How likely the row is to be one of this site's, up to a constant.
    fn log_claim(&self, vote: &Vote<'_>) -> f64 {
        let log_density = vote.log_density.unwrap_or(f64::NEG_INFINITY);
        DENSITY_POWER * log_density + self.log_rows - doubt(vote).ln_1p()
    }
}

/// A site whose mean lies within the expected error of the consensus is likely to hold a second estimate of the same
/// thing, however foreign the row looks to it. This is how small sites that a constant column tells apart gain.
fn add_agreement(votes: &[Vote<'_>], weights: &mut [f64]) {
    let average = |of: fn(&Vote<'_>) -> f64| -> f64 { votes.iter().zip(&*weights).map(|(vote, w)| w * of(vote)).sum() };
    let (error, rows) = (average(expected_error), average(|v| v.figures.rows));
    let consensus = weighted_point(votes, weights);
    let gain = |vote: &Vote<'_>| {
        let closeness = (-vote.squared_distance(&consensus) / (2.0 * error)).exp();
        AGREEMENT * closeness * (vote.figures.rows / rows).min(1.0) * (error / expected_error(vote)).min(1.0)
    };
    let share = (MOST_AGREEMENT / votes.iter().map(gain).sum::<f64>()).min(1.0);
    weights.iter_mut().zip(votes).for_each(|(weight, vote)| *weight += share * gain(vote));
    normalise(weights);
}

/// The site's squared error on this row, bounded so that no ratio of two is 0/0 or ∞/∞.
fn expected_error(vote: &Vote<'_>) -> f64 {
    (vote.figures.squared_error * (0.5 + 0.5 * doubt(vote))).clamp(1e-300, 1e300)
}

/// u' for numbers. The variance of a probability grows with the probability, so among classes u' would favour whichever
/// site gives a rare class the least.
fn doubt(vote: &Vote<'_>) -> f64 {
    match vote.point {
        Point::Number(_) => vote.relative_uncertainty(),
        Point::Probabilities(_) => 1.0,
    }
}
