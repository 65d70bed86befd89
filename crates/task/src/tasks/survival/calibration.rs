//! From a predictor's score to a curve of risks, by how the rows fared that it had not seen.

use std::collections::HashSet;

use confero_columns::{Cells, Columns};
use confero_error_model::{HeldOutErrors, Residuals};
use confero_notice::{Notice, require};
use confero_statistics::{is_moderate, mean_and_sd};
use serde::{Deserialize, Serialize};

use super::{
    baseline::Baseline,
    curve::{FollowUp, risk_of},
    departures::{Departure, fit_with_departures},
    hazard_fit::{Prior, Problem},
    horizons::Horizons,
    measures::log_loss,
};
use crate::{Calibrator, HeldOut, Summary};

/// See [`Prior`]. Teachers know the shape better than a constant hazard does.
const LEVEL_SD: f64 = 1.5;
const SHAPE_SD: f64 = 0.6;
const TAUGHT_SHAPE_SD: f64 = 0.3;
const SLOPE_SD: f64 = 0.35;
/// The order of rows is kept even where the held-out ones show no skill.
const LEAST_SLOPE: f64 = 0.05;
/// A score's limit is this times the root of the events.
const LIMIT_PER_ROOT: f64 = 0.7;
/// With fewer events among the held-out rows, the other rows join them, with a score of 0.
const ENOUGH_EVENTS: usize = 50;
/// The variance of the true log hazard ratios that is expected of any table, and of what no fit finds of them.
const PRIOR_VARIANCE: f64 = 0.5;
const LEAST_VARIANCE: f64 = 0.01;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EventCalibration {
    baseline: Baseline,
    /// A row's log hazard ratio is `slope · (score − centre)`, plus its departures times the period's lateness.
    centre: f64,
    slope: f64,
    /// That difference bends towards this size, since few events cannot show a large ratio.
    limit: Option<f64>,
    departures: Vec<Departure>,
    /// `[horizons]`.
    lateness: Vec<f64>,
    /// The mean over the held-out rows.
    log_loss: Option<f64>,
}

/// What other sites expect of a site's usual row.
#[derive(Debug, Clone)]
pub struct ExpectedBaseline {
    pub baseline: Baseline,
    /// By how much its logarithm may differ here.
    pub sd: f64,
    /// How many events of their own the score rests on.
    pub events: f64,
}

impl EventCalibration {
    /// For a score that is right as it is.
    pub fn proportional(baseline: Baseline) -> Self {
        let lateness = vec![0.0; baseline.0.len()];
        Self { baseline, centre: 0.0, slope: 1.0, limit: None, departures: Vec::new(), lateness, log_loss: None }
    }

    /// The baseline of a predictor's score of 0, if its hazards are proportional and the score counts as it is.
    pub fn baseline_of_score(&self) -> Option<Baseline> {
        let shifted = self.baseline.0.iter().map(|hazard| hazard * (-self.centre).exp());
        (self.slope == 1.0 && self.limit.is_none() && self.departures.is_empty()).then(|| Baseline(shifted.collect()))
    }

    /// The squared error is the log loss over that of a curve for all rows. The one residual is the standard error of a
    /// usual row's log hazard ratio.
    pub(super) fn fit(summary: &dyn Summary, held_out: HeldOut<'_>) -> Result<(Self, HeldOutErrors), Notice> {
        let HeldOut { truths, rows, mean: scores, prior_weight, expected, surroundings, .. } = held_out;
        let are_usable = scores.len() == rows.len() && scores.iter().copied().all(is_moderate);
        require(are_usable, "the estimator must give one finite score per row")?;
        let horizons = Horizons::of(summary.labels());
        let periods = summary.width();
        let centre = mean_and_sd(scores.iter().copied()).0;
        let is_fixed = prior_weight.is_infinite();
        let events = summary.events().unwrap_or(0) as f64 + expected.map_or(0.0, |expected| expected.events);
        let limit = (!is_fixed).then(|| LIMIT_PER_ROOT * (1.0 + events).sqrt());
        let mut centred: Vec<f64> = scores.iter().map(|score| bent(score - centre, limit)).collect();
        let mut all_rows = rows.to_vec();
        if rows.iter().filter(|&&row| truths[row] > 0.0).count() < ENOUGH_EVENTS {
            let judged: HashSet<&usize> = rows.iter().collect();
            all_rows.extend((0..truths.len()).filter(|row| !truths[*row].is_nan() && !judged.contains(row)));
            centred.resize(all_rows.len(), 0.0);
        }
        let ends: Vec<FollowUp> = all_rows.iter().map(|&row| FollowUp::of(truths[row], periods)).collect();
        let plain = Baseline::fit(periods, all_rows.iter().map(|&row| (truths[row], 0.0)));

        let slope_sd = if is_fixed { 1e-6 } else { SLOPE_SD / prior_weight.sqrt() };
        let prior = &match expected {
            Some(ExpectedBaseline { baseline, sd, .. }) => {
                Prior { baseline: baseline.clone(), level_sd: *sd, shape_sd: TAUGHT_SHAPE_SD, slope_sd }
            }
            None => {
                Prior { baseline: constant_hazard(&horizons, &plain), level_sd: LEVEL_SD, shape_sd: SHAPE_SD, slope_sd }
            }
        };
        let lateness = lateness(summary.counts());
        let problem = Problem { ends: &ends, scores: &centred, lateness: &lateness, prior };
        let site = surroundings.as_ref().map(|site| (site.columns, site.cells));
        let (fit, departures) = match site.filter(|_| !is_fixed) {
            Some((columns, cells)) => fit_with_departures(&problem, columns, cells, &all_rows),
            None => (problem.fit(&[]), Vec::new()),
        };
        let slope = if is_fixed { 1.0 } else { fit.slope.max(LEAST_SLOPE) };
        let mut calibration =
            Self { baseline: fit.baseline, centre, slope, limit, departures, lateness, log_loss: None };

        let (mut loss, mut plain_loss, mut risks) = (0.0, 0.0, Vec::new());
        let plain_risks: Vec<f64> = plain.risks(0.0).collect();
        for (&row, &score) in rows.iter().zip(&scores) {
            risks.clear();
            calibration.add_risks(score, site.map(|(columns, cells)| (columns, cells, row)), &mut risks);
            loss += log_loss(&risks, truths[row]);
            plain_loss += log_loss(&plain_risks, truths[row]);
        }
        calibration.log_loss = Some(loss / rows.len() as f64);
        let inputs = site.map_or(1, |(columns, _)| count_inputs(columns));
        // A predictor that may bend has about a second parameter for each input.
        let inputs = if is_fixed { inputs + 1 } else { 2 * inputs + 1 };
        let variance = PRIOR_VARIANCE.max((slope * mean_and_sd(scores.iter().copied()).1).powi(2));
        Ok((calibration, errors_of_scores(loss / plain_loss, score_variance(variance, inputs as f64, events))))
    }

    /// Adds `[horizons]`.
    fn add_risks(&self, score: f64, row: Option<(&Columns, &Cells<'_>, usize)>, risks: &mut Vec<f64>) {
        let score = bent(score - self.centre, self.limit);
        let of_input = |Departure { input, centre, weight }: &Departure| {
            row.map_or(0.0, |(columns, cells, row)| weight * (input.value(columns, cells, row, score) - centre))
        };
        let departure: f64 = self.departures.iter().map(of_input).sum();
        let ratio = (self.slope * score).min(50.0).exp();
        let mut hazard = 0.0;
        for (period, lateness) in self.lateness.iter().enumerate() {
            let bend = if departure == 0.0 { 1.0 } else { (departure * lateness).min(50.0).exp() };
            hazard += ratio * bend * self.baseline.step(period);
            risks.push(risk_of(hazard));
        }
    }
}

impl Calibrator for EventCalibration {
    fn means(&self, scores: Vec<f64>, columns: &Columns, cells: &Cells<'_>) -> Vec<f64> {
        let mut risks = Vec::with_capacity(scores.len() * self.lateness.len());
        for (row, &score) in scores.iter().enumerate() {
            self.add_risks(score, Some((columns, cells, row)), &mut risks);
        }
        risks
    }

    fn log_loss(&self) -> Option<f64> {
        self.log_loss
    }

    fn check(&self, columns: &Columns, width: usize) -> Result<(), Notice> {
        let of_departures = self.departures.iter().flat_map(|departure| [departure.centre, departure.weight]);
        let is_sound = self.baseline.is_consistent(width)
            && self.lateness.len() == width
            && self.limit.is_none_or(|limit| limit > 0.0 && is_moderate(limit))
            && self.departures.iter().all(|departure| departure.input.fits(columns))
            && of_departures.chain([self.centre, self.slope]).chain(self.lateness.clone()).all(is_moderate);
        require(is_sound, "its calibration is out of range")
    }
}

/// What a site of times to an event tells of its errors. The one residual is the standard error of a score.
pub fn errors_of_scores(relative_loss: f64, score_variance: f64) -> HeldOutErrors {
    let residuals = Residuals::of_scores(&[score_variance.sqrt()], 0.0);
    HeldOutErrors { mean_squared: relative_loss, residuals, distribution: None }
}

fn bent(score: f64, limit: Option<f64>) -> f64 {
    limit.map_or(score, |limit| limit * (score / limit).tanh())
}

/// That of a ridge regression's error, were the true scores to vary by `variance` along so many inputs.
fn score_variance(variance: f64, inputs: f64, events: f64) -> f64 {
    LEAST_VARIANCE + 1.0 / (variance.recip() + events / inputs.max(1.0))
}

fn count_inputs(columns: &Columns) -> usize {
    let of_levels: usize = columns.levels.iter().map(|column| column.keys.len().saturating_sub(1)).sum();
    columns.numbers.iter().filter(|column| column.sd > 0.0).count() + of_levels
}

/// The same hazard at all times, which adds up to as much as `plain` does over the horizons.
fn constant_hazard(horizons: &Horizons, plain: &Baseline) -> Baseline {
    let log_rate = mean_and_sd(plain.0.iter().zip(horizons.times()).map(|(hazard, time)| (hazard / time).ln())).0;
    Baseline(horizons.times().iter().map(|time| time * log_rate.exp()).collect())
}

/// `[periods]`: twice the share of the `events` that come before the middle of each, less 1.
fn lateness(events: &[u64]) -> Vec<f64> {
    let all = events.iter().sum::<u64>().max(1) as f64;
    (0..events.len())
        .map(|period| (2 * events[..period].iter().sum::<u64>() + events[period]) as f64 / all - 1.0)
        .collect()
}
