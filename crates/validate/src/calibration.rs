//! Whether predictions are right on average, over all rows and in bands of like predictions.

use serde::Serialize;

use crate::{
    precision::Step,
    statistics::{Estimate, FEWEST_EVENTS, Sample, Scale, influences, mean, slope},
};

/// Smaller faults are not named, however certain: a bias of this share of its unit, and a slope this far from 1.
const LEAST_BIAS: f64 = 0.1;
const LEAST_SLOPE_ERROR: f64 = 0.1;
/// A calibration is sound if the confidence intervals end within this many times the least fault that would be named.
pub(crate) const DOUBT: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Calibration {
    /// Means.
    pub predicted: f64,
    pub observed: f64,
    /// The first less the second.
    pub bias: Estimate,
    pub slope: Estimate,
    /// What a bias is large or small beside: the error, or for a probability the rate of the rarer outcome.
    #[serde(skip)]
    pub unit: f64,
    #[serde(skip)]
    pub has_few_events: bool,
}

/// Rows with like predictions.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bin {
    pub rows: usize,
    pub predicted: f64,
    pub observed: Estimate,
}

/// `[sample rows]` each.
pub(crate) struct Pairs {
    pub predicted: Vec<f64>,
    pub observed: Vec<f64>,
    /// For probabilities: how many rows have the rarer outcome.
    pub events: Option<usize>,
}

impl Pairs {
    fn scale(&self) -> Scale {
        if self.events.is_some() { Scale::Probability } else { Scale::TargetUnits }
    }

    /// What was predicted less what happened.
    pub(crate) fn excesses(&self) -> Vec<f64> {
        self.predicted.iter().zip(&self.observed).map(|(predicted, observed)| predicted - observed).collect()
    }

    /// For probabilities: how often the rarer outcome was expected or happened, whichever is more.
    pub(crate) fn most_events(&self) -> Option<f64> {
        let chance = mean(&self.predicted);
        Some((chance.min(1.0 - chance) * self.predicted.len() as f64).max(self.events? as f64))
    }

    pub(crate) fn bin(&self, sample: &Sample) -> Bin {
        let observed = match self.scale() {
            Scale::TargetUnits => sample.mean(&self.observed),
            Scale::Probability => sample.share(&self.observed),
        };
        Bin { rows: self.observed.len(), predicted: mean(&self.predicted), observed }
    }

    pub(crate) fn calibration(&self, sample: &Sample) -> Calibration {
        let excesses = self.excesses();
        let (rows, observed) = (excesses.len() as f64, mean(&self.observed));
        let variance = sample.variance(influences(&excesses));
        let (variance, unit) = match self.scale() {
            Scale::TargetUnits => {
                (variance, (excesses.iter().map(|excess| excess * excess).sum::<f64>() / rows).sqrt())
            }
            Scale::Probability => {
                // Rows without events vary little, so the variance is at least that of draws from the model.
                let least = self.predicted.iter().map(|chance| chance * (1.0 - chance)).sum::<f64>() / rows.powi(2);
                (variance.max(least), observed.min(1.0 - observed))
            }
        };
        let has_few_events = self.events.is_some_and(|events| events < FEWEST_EVENTS);
        let slope = match has_few_events {
            true => Estimate::NONE,
            false => slope(sample, &self.predicted, &self.observed, self.scale()),
        };
        let bias = sample.with_variance(mean(&excesses), variance);
        Calibration { predicted: mean(&self.predicted), observed, bias, slope, unit, has_few_events }
    }
}

impl Calibration {
    /// What the predictions are, if they are clearly off on average. `reach` widens the confidence interval.
    pub(crate) fn fault_of_bias(&self, reach: f64) -> Option<&'static str> {
        let bias = self.bias.widened(reach);
        bias.clearly_differs(0.0, LEAST_BIAS * self.unit).then_some(if bias.value > 0.0 {
            "too high"
        } else {
            "too low"
        })
    }

    pub(crate) fn faults(&self) -> Vec<&'static str> {
        let of_slope = if self.slope.value < 1.0 { "too extreme" } else { "too near the average" };
        let of_slope = self.slope.clearly_differs(1.0, LEAST_SLOPE_ERROR).then_some(of_slope);
        self.fault_of_bias(1.0).into_iter().chain(of_slope).collect()
    }

    /// Whether the rows leave no room for a large fault.
    pub(crate) fn is_sound(&self) -> bool {
        let is_near =
            |it: Estimate, to: f64, least: f64| (it.lower - to).abs().max((it.upper - to).abs()) <= DOUBT * least;
        is_near(self.bias, 0.0, LEAST_BIAS * self.unit) && is_near(self.slope, 1.0, LEAST_SLOPE_ERROR)
    }

    /// `step` is that of the bias.
    pub(crate) fn round(&mut self, step: Step) {
        (self.predicted, self.observed) = (step.nearest(self.predicted), step.nearest(self.observed));
        self.bias = step.round(self.bias);
        crate::precision::round(&mut self.slope);
    }
}
