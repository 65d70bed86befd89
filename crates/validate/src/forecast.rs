//! What was predicted and what was true. Numbers and classes differ only here.

use confero_fusion::{ClassErrors, Predictions};
use confero_task::likeliest;
use serde::Serialize;

use crate::statistics::{Estimate, Link, Sample, auc, mean};

/// One predictor's answers: a number per row, or a probability per row and class.
#[derive(Debug, Clone)]
pub(crate) struct Forecast {
    /// `[rows, width]`.
    pub values: Vec<f64>,
    pub width: usize,
}

/// The true values of all rows.
#[derive(Debug, Clone)]
pub(crate) enum Truth {
    Numbers(Vec<f64>),
    /// Positions among the sites' `known` classes. Any other class is `known`, and has the probability 0.
    Classes {
        codes: Vec<usize>,
        known: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    Rmse,
    Mae,
    R2,
    LogLoss,
    Brier,
    Accuracy,
    Auc,
}

impl Forecast {
    pub(crate) fn of(predictions: &Predictions) -> Self {
        match &predictions.classes {
            Some(classes) => Self { values: classes.probabilities.clone(), width: classes.names.len() },
            None => Self { values: predictions.prediction.clone(), width: 1 },
        }
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }
}

impl Truth {
    /// The first is *the* error, by which predictors and columns are compared.
    pub(crate) fn measures(&self) -> &'static [Measure] {
        match self {
            Self::Numbers(_) => &[Measure::Rmse, Measure::Mae, Measure::R2],
            Self::Classes { .. } => &[Measure::LogLoss, Measure::Brier, Measure::Accuracy, Measure::Auc],
        }
    }

    /// The squared error or the log loss of `said`, a forecast's row.
    pub(crate) fn loss(&self, row: usize, said: &[f64]) -> f64 {
        match self {
            Self::Numbers(values) => (said[0] - values[row]).powi(2),
            Self::Classes { codes, .. } => ClassErrors::row_log_loss(said, codes[row]),
        }
    }

    /// From a mean of losses, or a ratio of such, to the error.
    pub(crate) fn error_of(&self, loss: f64) -> f64 {
        if matches!(self, Self::Numbers(_)) { loss.sqrt() } else { loss }
    }

    pub(crate) fn losses(&self, sample: &Sample, forecast: &Forecast) -> Vec<f64> {
        sample.values(|row| self.loss(row, forecast.row(row)))
    }

    /// Absolute errors or log losses, which one outlier moves less than it moves a squared error.
    pub(crate) fn steady_losses(&self, sample: &Sample, forecast: &Forecast) -> Vec<f64> {
        sample.values(|row| self.error_of(self.loss(row, forecast.row(row))))
    }

    /// `[measures]`.
    pub(crate) fn measure(&self, sample: &Sample, forecast: &Forecast) -> Vec<Estimate> {
        let losses = self.losses(sample, forecast);
        let error = sample.positive_mean(&losses).map(|loss| self.error_of(loss));
        match self {
            Self::Numbers(values) => {
                let centre = mean(&sample.values(|row| values[row]));
                let unexplained = sample.ratio(&losses, &sample.values(|row| (values[row] - centre).powi(2)));
                let absolute = sample.positive_mean(&self.steady_losses(sample, forecast));
                vec![error, absolute, unexplained.map(|share| 1.0 - share)]
            }
            Self::Classes { codes, known } => {
                let of_row = |row: usize| ClassErrors::of(*known, &forecast.row(row)[..*known], &[Some(codes[row])]);
                let brier = sample.values(|row| of_row(row).brier());
                let right = sample.values(|row| f64::from(likeliest(forecast.row(row)) == codes[row]));
                let classes: Vec<usize> = sample.rows.iter().map(|&row| codes[row]).collect();
                let area = auc(sample, &classes, *known, |row, class| forecast.row(row)[class]);
                vec![error, sample.positive_mean(&brier), sample.share(&right), area]
            }
        }
    }

    /// What was predicted and what happened, which should agree on average: the target, or the event of
    /// [`ClassErrors::row_event`].
    pub(crate) fn predicted_and_observed(&self, row: usize, said: &[f64]) -> (f64, f64) {
        match self {
            Self::Numbers(values) => (said[0], values[row]),
            Self::Classes { codes, known } => {
                let (probability, came_about) = ClassErrors::row_event(&said[..*known], codes[row]);
                (probability, f64::from(came_about))
            }
        }
    }

    pub(crate) fn link(&self) -> Link {
        if matches!(self, Self::Numbers(_)) { Link::Identity } else { Link::Logit }
    }

    /// Whether the interval or the set in row `place` of `predictions` holds the truth of `row`, and its size.
    pub(crate) fn covered_and_size(&self, row: usize, predictions: &Predictions, place: usize) -> (bool, f64) {
        match self {
            Self::Numbers(values) => {
                let (lower, upper) = (predictions.lower[place], predictions.upper[place]);
                ((lower..=upper).contains(&values[row]), upper - lower)
            }
            Self::Classes { codes, known } => {
                let classes = predictions.classes.as_ref().expect("the sites that know classes predict them");
                let set = &classes.in_set[place * known..][..*known];
                (set.get(codes[row]) == Some(&true), set.iter().filter(|&&is_in| is_in).count() as f64)
            }
        }
    }
}
