//! The measures that are pooled, each on a scale on which it is about normal (Snell et al., 2018).

use serde::{Deserialize, Serialize};

use crate::pooling::Effect;

/// A 95% interval is so many standard errors wide.
const WIDTH: f64 = 2.0 * 1.959_964;

/// A figure, and the ends of its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Estimate {
    #[serde(alias = "estimate")]
    pub value: f64,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scale {
    Plain,
    Log,
    Logit,
    /// The logarithm of 1 less the figure, which is a ratio of errors.
    LogOfRest,
}

#[derive(Debug)]
pub(crate) struct Measure {
    /// In JSON.
    pub key: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub scale: Scale,
    pub is_percent: bool,
}

const fn number(key: &'static str, title: &'static str, scale: Scale, meaning: &'static str) -> Measure {
    Measure { key, title, meaning, scale, is_percent: false }
}

const fn percentage(key: &'static str, title: &'static str, scale: Scale, meaning: &'static str) -> Measure {
    Measure { is_percent: true, ..number(key, title, scale, meaning) }
}

/// In the order in which they are shown. A task has some of them.
pub(crate) const OF_VALIDATIONS: &[Measure] = &[
    number(
        "concordance",
        "Concordance",
        Scale::Logit,
        "The chance that, of two rows, the one whose event came first had the higher risk. A coin gets 0.5.",
    ),
    number(
        "auc",
        "AUC",
        Scale::Logit,
        "The chance that a row with the outcome gets a higher probability than a row without. A coin gets 0.5.",
    ),
    number("rmse", "RMSE", Scale::Log, "The root of the mean squared error, in the target's units. Lower is better."),
    number("r2", "R²", Scale::LogOfRest, "The share of the target's variance at a site that the model explains."),
    number(
        "slope",
        "Calibration slope",
        Scale::Plain,
        "It is 1 if the predictions spread as they should, and below 1 if they are too extreme.",
    ),
    number("bias", "Bias", Scale::Plain, "The mean prediction less the mean outcome. It should be 0."),
    number(
        "log_loss",
        "Log loss",
        Scale::Log,
        "The mean of minus the logarithm of the probability given to the true class. Lower is better, and a rare outcome lowers it.",
    ),
    number(
        "brier",
        "Brier score",
        Scale::Logit,
        "The mean squared error of the probabilities. Lower is better, and a rare outcome lowers it.",
    ),
    percentage("coverage", "Coverage", Scale::Logit, "The share of the model's intervals or sets that hold the truth."),
];

pub(crate) const GAIN: &Measure = &percentage(
    "gain",
    "Gain from learning",
    Scale::LogOfRest,
    "The share by which a member's learned model errs less than its own, on its held-out rows. A loss is negative.",
);

impl Scale {
    /// `None` without an interval of some width. A share of 0 or 1 counts as half a row from it.
    pub fn effect(self, estimate: Estimate, rows: u64) -> Option<Effect> {
        let edge = 0.5 / rows.max(2) as f64;
        let scaled = |figure: f64| match self {
            Self::Plain => figure,
            Self::Log => figure.ln(),
            Self::Logit => (figure.clamp(edge, 1.0 - edge).recip() - 1.0).recip().ln(),
            Self::LogOfRest => (1.0 - figure).ln(),
        };
        let value = scaled(estimate.value);
        // An end that was rounded to the edge of its range tells nothing, so the other side stands for both.
        let is_inside = |end: &f64| scaled(*end).is_finite() && (self != Self::Logit || (*end > 0.0 && *end < 1.0));
        let ends = [estimate.lower?, estimate.upper?].into_iter().filter(is_inside);
        let margins: Vec<f64> = ends.map(|end| (scaled(end) - value).abs()).collect();
        let variance = (2.0 * margins.iter().sum::<f64>() / margins.len() as f64 / WIDTH).powi(2);
        (value.abs() < 1e100 && (1e-200..1e200).contains(&variance)).then_some(Effect { value, variance })
    }

    pub fn figure(self, scaled: f64) -> f64 {
        match self {
            Self::Plain => scaled,
            Self::Log => scaled.exp(),
            Self::Logit => 1.0 / (1.0 + (-scaled).exp()),
            Self::LogOfRest => 1.0 - scaled.exp(),
        }
    }

    /// Ascending.
    pub fn ends(self, scaled: [f64; 2]) -> [f64; 2] {
        let [first, second] = scaled.map(|end| self.figure(end));
        [first.min(second), first.max(second)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_gives_its_standard_error_on_every_scale() {
        for scale in [Scale::Plain, Scale::Log, Scale::Logit, Scale::LogOfRest] {
            let [lower, upper] = scale.ends([0.3 - 0.1 * WIDTH / 2.0, 0.3 + 0.1 * WIDTH / 2.0]).map(Some);
            let effect = scale.effect(Estimate { value: scale.figure(0.3), lower, upper }, 100).unwrap();
            assert!((effect.value - 0.3).abs() < 1e-12 && (effect.variance - 0.01).abs() < 1e-12, "{scale:?}");
        }
        let effect = |scale: Scale, value, lower, upper| scale.effect(Estimate { value, lower, upper }, 100);
        assert!(effect(Scale::Logit, 1.0, Some(0.95), Some(1.0)).is_some());
        assert!(effect(Scale::Logit, 0.8, None, None).is_none());
        assert!(effect(Scale::Log, 0.0, Some(0.0), Some(0.0)).is_none());
        assert!(effect(Scale::Plain, 2.0, Some(2.0), Some(2.0)).is_none());
    }
}
