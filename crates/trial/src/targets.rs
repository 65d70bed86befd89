//! The true values of a scenario, and how far predictions miss them. Only this file tells numbers from classes.
//!
//! Predictions are `[rows, width]`: one number, or a probability for each of the scenario's classes.

use confero_baselines::fill_lacking_classes;
use confero_fusion::{ClassErrors, Errors, Predictions};
use confero_task::{Task, label_positions, with_labels};

use crate::metric::{Figures, Metric};

#[derive(Debug, Clone)]
pub struct Targets {
    /// `[rows]`: a number, or a position among the classes.
    pub values: Vec<f64>,
    /// Empty for numbers.
    pub classes: Vec<String>,
}

/// What was predicted for some rows.
#[derive(Debug, Clone, Default)]
pub struct Forecast {
    /// `[rows, width]`.
    pub values: Vec<f64>,
    /// `[rows]`, or empty where there are no intervals or sets.
    pub held: Vec<Held>,
}

/// One row's interval, or its set of classes.
#[derive(Debug, Clone, Copy)]
pub struct Held {
    pub has_truth: bool,
    /// The interval's width, or the number of classes.
    pub size: f64,
}

impl Forecast {
    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for Self { values, held } in parts {
            all.values.extend(values);
            all.held.extend(held);
        }
        all
    }
}

impl Targets {
    pub fn task(&self) -> Task {
        if self.classes.is_empty() { Task::Regression } else { Task::Classification }
    }

    pub fn width(&self) -> usize {
        self.classes.len().max(1)
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        Self { values: rows.iter().map(|&row| self.values[row]).collect(), classes: self.classes.clone() }
    }

    /// The means of a predictor that knows the classes `own` and was fitted to `fitted_rows`, as predictions.
    pub fn aligned(&self, means: &[f64], own: &[String], fitted_rows: u64) -> Vec<f64> {
        if self.classes.is_empty() { means.to_vec() } else { over_classes(means, own, &self.classes, fitted_rows) }
    }

    /// `fused` has a row for each of these targets, and comes from sites with `fitted_rows` in all.
    pub fn forecast(&self, fused: &Predictions, fitted_rows: u64) -> Forecast {
        let Some(classes) = &fused.classes else {
            let held = |row: usize| Held {
                has_truth: (fused.lower[row]..=fused.upper[row]).contains(&self.values[row]),
                size: fused.upper[row] - fused.lower[row],
            };
            return Forecast { values: fused.prediction.clone(), held: (0..fused.rows()).map(held).collect() };
        };
        let positions = label_positions(&self.classes, &classes.names);
        let held = |(set, &truth): (&[bool], &f64)| Held {
            has_truth: positions[truth as usize].is_some_and(|position| set[position]),
            size: set.iter().filter(|&&is_in| is_in).count() as f64,
        };
        Forecast {
            values: self.aligned(&classes.probabilities, &classes.names, fitted_rows),
            held: classes.in_set.chunks(classes.names.len()).zip(&self.values).map(held).collect(),
        }
    }

    /// `[rows]`: the squared error, or the log loss.
    pub fn losses(&self, predictions: &[f64]) -> Vec<f64> {
        self.each_row(predictions, |prediction, truth| match self.task() {
            Task::Regression => (prediction[0] - truth).powi(2),
            Task::Classification => ClassErrors::row_log_loss(prediction, truth as usize),
        })
    }

    /// `[rows]`: the error, or how far the true class's probability falls short of 1.
    pub fn misses(&self, predictions: &[f64]) -> Vec<f64> {
        self.each_row(predictions, |prediction, truth| match self.task() {
            Task::Regression => prediction[0] - truth,
            Task::Classification => 1.0 - prediction[truth as usize],
        })
    }

    /// The figure of [`Metric::main`].
    pub fn error(&self, predictions: &[f64]) -> f64 {
        match self.class_errors(predictions) {
            Some(errors) => errors.log_loss(),
            None => Errors::of(predictions, &self.values).rmse(),
        }
    }

    pub fn figures(&self, predictions: &[f64]) -> Figures {
        let Some(errors) = self.class_errors(predictions) else {
            let errors = Errors::of(predictions, &self.values);
            return [(Metric::Mae, errors.mae()), (Metric::Rmse, errors.rmse())].into();
        };
        let figures = [
            (Metric::LogLoss, errors.log_loss()),
            (Metric::Brier, errors.brier()),
            (Metric::Accuracy, errors.accuracy()),
            (Metric::Auc, errors.auc()),
            (Metric::CalibrationError, errors.calibration_error()),
        ];
        figures.into_iter().filter(|(_, figure)| !figure.is_nan()).collect()
    }

    /// `None` for numbers.
    pub fn class_errors(&self, predictions: &[f64]) -> Option<ClassErrors> {
        let truths = || self.values.iter().map(|&class| Some(class as usize)).collect::<Vec<_>>();
        (!self.classes.is_empty()).then(|| ClassErrors::of(self.classes.len(), predictions, &truths()))
    }

    fn each_row(&self, predictions: &[f64], of: impl Fn(&[f64], f64) -> f64) -> Vec<f64> {
        predictions.chunks(self.width()).zip(&self.values).map(|(prediction, &truth)| of(prediction, truth)).collect()
    }
}

/// `[rows, own]` probabilities as `[rows, all]`. See [`fill_lacking_classes`].
pub fn over_classes(probabilities: &[f64], own: &[String], all: &[String], fitted_rows: u64) -> Vec<f64> {
    let mut aligned = with_labels(probabilities, own, all, f64::NAN);
    aligned.chunks_mut(all.len()).for_each(|row| fill_lacking_classes(row, fitted_rows));
    aligned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_that_a_site_lacks_gets_half_a_row() {
        let targets = Targets { values: vec![0.0, 1.0], classes: ["a", "b", "c"].map(String::from).into() };
        let predictions = targets.aligned(&[0.5, 0.5, 1.0, 0.0], &["C", "a"].map(String::from), 12);
        assert_eq!(predictions, [0.48, 0.04, 0.48, 0.0, 0.04, 0.96]);
        assert_eq!(targets.losses(&predictions), [-f64::ln(0.48), -f64::ln(0.04)]);
    }
}
