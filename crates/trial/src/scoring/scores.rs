//! What scoring measures.

use std::collections::BTreeMap;

use confero_task::{Forecast, Held, Measure, Statistic, Truths};
use serde::{Deserialize, Serialize};

use super::{method::Method, uncertainty::ErrorByUncertainty};
use crate::statistics::mean;

/// By the key of each of the task's measures. One that the rows do not define, as the AUC of a single class, is absent.
pub type Figures = BTreeMap<String, f64>;

/// Of `[rows, width]` means.
pub fn figures(truths: &Truths<'_>, means: &[f64]) -> Figures {
    let figure = |measure: &Measure| {
        let figure = measure.of(means, &truths.values);
        let is_undefined = figure.is_nan() && matches!(measure.statistic, Statistic::Overall(_));
        (!is_undefined).then(|| (measure.key.to_owned(), figure))
    };
    truths.outcome.task.measures().iter().filter_map(figure).collect()
}

/// How one federation did on its test rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrialScores {
    pub methods: Vec<Score>,
    /// The share of rows that no site knows.
    pub unfamiliar: f64,
    /// Over the answers of each row's own site.
    pub own_errors: ErrorByUncertainty,
    /// Over the answers of the other sites.
    pub foreign_errors: ErrorByUncertainty,
}

impl TrialScores {
    pub fn of(&self, method: Method) -> Option<&Score> {
        self.methods.iter().find(|score| score.method == method)
    }

    /// With every figure that carries the target's units divided by `unit`.
    pub fn in_unit(mut self, unit: f64) -> Self {
        for score in &mut self.methods {
            let width = score.intervals.as_mut().and_then(|intervals| intervals.width.as_mut());
            let figures = score.figures.values_mut().chain(&mut score.validation_error).chain(width);
            figures.for_each(|figure| *figure /= unit);
        }
        self.own_errors.0.iter_mut().chain(&mut self.foreign_errors.0).for_each(|bin| bin.total_error /= unit);
        self
    }

    /// Of own sites and of the others, over several seeds.
    pub fn errors_by_uncertainty<'a>(seeds: impl Iterator<Item = &'a Self> + Clone) -> [ErrorByUncertainty; 2] {
        [seeds.clone().map(|scores| scores.own_errors).sum(), seeds.map(|scores| scores.foreign_errors).sum()]
    }
}

/// How one method did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub method: Method,
    /// What `method` came to, once validation rows had picked what it left open.
    pub settled: Method,
    pub figures: Figures,
    /// By the task's error. Only rules have one.
    pub validation_error: Option<f64>,
    /// The share of rows whose own site gets the most weight. Sites that tie share the credit.
    pub own_site_picked: f64,
    pub own_site_weight: f64,
    /// `[sites, sites]`: the mean weight, by the site that the rows came from and then by the site weighed.
    pub weights: Vec<Vec<f64>>,
    /// The Oracle has none.
    pub intervals: Option<Intervals>,
    /// The share of rows whose prediction and weights are all finite.
    pub finite: f64,
}

/// Of intervals, or of sets of classes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    pub coverage: f64,
    /// The share of intervals that are unbounded.
    pub unbounded: f64,
    /// The mean width of the others, or the mean number of classes in a set.
    pub width: Option<f64>,
}

impl Intervals {
    /// `None` if the forecast has no regions.
    pub fn of(forecast: &Forecast, truths: &[f64]) -> Option<Self> {
        let held: Vec<Held> = truths.iter().enumerate().filter_map(|(row, &truth)| forecast.held(row, truth)).collect();
        let widths = || held.iter().map(|row| row.size);
        (!held.is_empty()).then(|| Self {
            coverage: mean(held.iter().map(|row| f64::from(row.has_truth))),
            unbounded: mean(widths().map(|width| f64::from(width.is_infinite()))),
            width: Some(mean(widths().filter(|width| width.is_finite()))).filter(|width| width.is_finite()),
        })
    }
}

/// One method's answers to some test rows of one site.
pub(super) struct Answered {
    pub forecast: Forecast,
    pub rows: usize,
    /// `[sites]`, summed over the rows.
    pub weights: Vec<f64>,
    pub own_site_picks: f64,
    pub finite_rows: f64,
}

impl Answered {
    /// `weights` is `[sites, rows]`.
    pub(super) fn new(home: usize, weights: &[Vec<f64>], forecast: Forecast) -> Self {
        let rows = weights[home].len();
        let mut own_site_picks = 0.0;
        let mut finite_rows = 0.0;
        for (row, predicted) in forecast.mean.chunks(forecast.width).enumerate() {
            let across = || weights.iter().map(|site| site[row]);
            let own = weights[home][row];
            if across().all(|weight| weight <= own) {
                own_site_picks += 1.0 / across().filter(|&weight| weight == own).count() as f64;
            }
            finite_rows += f64::from(across().chain(predicted.iter().copied()).all(f64::is_finite));
        }
        let weights = weights.iter().map(|site| site.iter().sum()).collect();
        Self { forecast, rows, weights, own_site_picks, finite_rows }
    }
}

impl Score {
    /// From each part's home site and answers, in the order of `truths`. Also returns the predictions.
    pub(super) fn of(method: Method, parts: &[(usize, &Answered)], truths: &Truths<'_>) -> (Self, Vec<f64>) {
        let share = |of: &dyn Fn(usize, &Answered) -> f64| {
            parts.iter().map(|&(home, part)| of(home, part)).sum::<f64>() / truths.values.len() as f64
        };
        let mut forecast = parts[0].1.forecast.clone();
        parts[1..].iter().for_each(|(_, part)| forecast.append(part.forecast.clone()));
        let score = Self {
            method,
            settled: method,
            figures: figures(truths, &forecast.mean),
            validation_error: None,
            own_site_picked: share(&|_, part| part.own_site_picks),
            own_site_weight: share(&|home, part| part.weights[home]),
            weights: parts.chunk_by(|a, b| a.0 == b.0).map(mean_weights).collect(),
            intervals: Intervals::of(&forecast, &truths.values),
            finite: share(&|_, part| part.finite_rows),
        };
        (score, forecast.mean)
    }
}

/// Rounded, since they are only drawn.
fn mean_weights(parts: &[(usize, &Answered)]) -> Vec<f64> {
    let rows: usize = parts.iter().map(|part| part.1.rows).sum();
    let total = |site: usize| parts.iter().map(|part| part.1.weights[site]).sum::<f64>();
    (0..parts[0].1.weights.len()).map(|site| (1e3 * total(site) / rows as f64).round() / 1e3).collect()
}
