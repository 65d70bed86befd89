//! One column's distribution, from noisy histograms.
//!
//! Bounds are wide, and a site may fill a sliver of them. So a normal distribution is fitted to a coarse histogram, a
//! second histogram is taken where that lies, and the two together give the posterior.

use confero_curator::{Curator, CuratorError, Noisy, Statistic};
use confero_equation::{Input, Reading};
use confero_statistics::{normalise, softmax_in_place};
use confero_table::level_key;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::domain::{Domain, Range, Values};

/// The edges of the first histogram as shares of the range, and those of the second in standard deviations.
const FIRST_EDGES: [f64; 5] = [1.0 / 6.0, 2.0 / 6.0, 0.5, 4.0 / 6.0, 5.0 / 6.0];
const SECOND_EDGES: [f64; 3] = [-0.9, 0.0, 0.9];
/// A column's standard deviation is expected to be this share of its range, and its logarithm to vary by that.
const USUAL_SD: f64 = 0.17;
const LOG_SD_SPREAD: f64 = 0.6;
/// The share of the persons by which a count may differ from that of a normal distribution.
const MISFIT: f64 = 0.08;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marginal {
    pub domain: Domain,
    /// Of a range. Both are 0 otherwise.
    pub centre: f64,
    pub sd: f64,
    /// Of the two numbers or of the levels, among the filled cells. None is 0.
    pub shares: Vec<f64>,
    /// The share of empty cells, as far as it stands out from the noise.
    pub gaps: f64,
}

impl Marginal {
    /// Spends `share` of the budget.
    pub fn measure(curator: &mut Curator, domain: &Domain, persons: f64, share: f64) -> Result<Self, CuratorError> {
        let column = &domain.name;
        let counts = match &domain.values {
            Values::Range(range) => return Self::of_range(curator, domain, range.reading(), persons, share),
            Values::Two(low) => {
                let input = &Input::plain(column, Reading::Number);
                curator.release(Statistic::Histogram { input, edges: &[low + 0.5] }, share)?
            }
            Values::Levels(levels) => {
                let keys = &Vec::from_iter(levels.iter().map(|level| level_key(level)));
                curator.release(Statistic::Levels { column, keys }, share)?
            }
        };
        let filled = &counts.sums[..counts.sums.len() - 1];
        let mut shares: Vec<f64> = filled.iter().map(|count| count.max(0.0) + counts.sd / 2.0).collect();
        normalise(&mut shares);
        Ok(Self { domain: domain.clone(), centre: 0.0, sd: 0.0, shares, gaps: gap_share(&counts, domain, persons) })
    }

    /// For a domain that is a range, in which `reading` lies.
    pub fn of_range(
        curator: &mut Curator,
        domain: &Domain,
        reading: Reading,
        persons: f64,
        share: f64,
    ) -> Result<Self, CuratorError> {
        let Values::Range(Range { low, high, .. }) = domain.values else { unreachable!("the domain is a range") };
        let input = &Input::plain(&domain.name, reading);
        let mut posterior = Posterior::before_any_count();
        let (mut edges, mut gaps) = (FIRST_EDGES.to_vec(), 0.0);
        for _ in 0..2 {
            let in_units = Vec::from_iter(edges.iter().map(|edge| low + edge * (high - low)));
            let counts = curator.release(Statistic::Histogram { input, edges: &in_units }, share / 2.0)?;
            gaps += gap_share(&counts, domain, persons) / 2.0;
            posterior.update(&edges, &counts, persons);
            let (centre, sd) = posterior.moments();
            edges = SECOND_EDGES.map(|edge| centre + sd * edge).into();
        }
        let (centre, sd) = posterior.moments();
        let (centre, sd) = (low + centre * (high - low), sd * (high - low));
        Ok(Self { domain: domain.clone(), centre, sd, shares: Vec::new(), gaps })
    }
}

impl Range {
    pub fn reading(self) -> Reading {
        if self.is_date { Reading::Date } else { Reading::Number }
    }
}

/// The last count is that of the gaps.
fn gap_share(counts: &Noisy, domain: &Domain, persons: f64) -> f64 {
    let gaps = counts.sums[counts.sums.len() - 1];
    if domain.may_be_empty && gaps > 2.5 * counts.sd { (gaps / persons).min(0.95) } else { 0.0 }
}

/// A grid of normal distributions over a range from 0 to 1: each centre, standard deviation and log-probability.
struct Posterior(Vec<[f64; 3]>);

impl Posterior {
    fn before_any_count() -> Self {
        let centres = [0.001, 0.004, 0.012].into_iter().flat_map(|edge| [edge, 1.0 - edge]);
        let centres = centres.chain((1..40).map(|step| f64::from(step) / 40.0));
        let with_each_sd = |centre: f64| {
            // A column that lies near a bound is narrow.
            let room = centre.min(1.0 - centre);
            let usual = USUAL_SD.min(0.7 * room + 0.004);
            let sds = (0..17).map(|step| 0.4 * 0.7_f64.powi(step));
            sds.map(move |sd| [centre, sd, 0.5 * room.ln() - 0.5 * ((sd / usual).ln() / LOG_SD_SPREAD).powi(2)])
        };
        Self(centres.flat_map(with_each_sd).collect())
    }

    fn update(&mut self, edges: &[f64], counts: &Noisy, persons: f64) {
        let (gaps, filled) = counts.sums.split_last().expect("a histogram counts the gaps");
        let rows = (persons - gaps).clamp(0.05 * persons, persons);
        let variance = counts.sd.powi(2) + 0.3 * rows + (MISFIT * rows).powi(2);
        for [centre, sd, log_probability] in &mut self.0 {
            let ends = edges.iter().map(|edge| Normal::standard().cdf((edge - *centre) / *sd)).chain([1.0]);
            let mut below = 0.0;
            for (end, count) in ends.zip(filled) {
                *log_probability -= 0.5 * (count - rows * (end - below)).powi(2) / variance;
                below = end;
            }
        }
    }

    /// The standard deviation includes the doubt about the centre.
    fn moments(&self) -> (f64, f64) {
        let mut weights: Vec<f64> = self.0.iter().map(|point| point[2]).collect();
        softmax_in_place(&mut weights);
        let mean = |of: &dyn Fn(&[f64; 3]) -> f64| {
            self.0.iter().zip(&weights).map(|(it, weight)| weight * of(it)).sum::<f64>()
        };
        let centre = mean(&|point| point[0]);
        (centre, ((2.0 * mean(&|point| point[1].ln())).exp() + mean(&|point| (point[0] - centre).powi(2))).sqrt())
    }
}
