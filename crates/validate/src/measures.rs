//! Measures with their confidence intervals, and how they are written.

use confero_task::{Forecast, Measure, Statistic, TargetKind, Truths};
use serde::Serializer;

use crate::{
    numbers::{Style, percent, plain},
    statistics::{Estimate, Events, Sample, auc, concordance, mean},
};

/// A measure that a validation reports.
#[derive(Debug)]
pub(crate) struct Reported {
    /// In JSON.
    pub key: &'static str,
    /// Within a sentence.
    pub name: &'static str,
    pub style: Style,
    method: Method,
}

#[derive(Debug)]
enum Method {
    /// From what each row adds.
    ByRow(Measure),
    Own(fn(&Sample, &Forecast, &Truths<'_>) -> Estimate),
}

pub(crate) const RMSE: &Reported = &by_row(Measure::RMSE, plain);
pub(crate) const MAE: &Reported = &by_row(Measure::MAE, plain);
pub(crate) const R2: &Reported = &Reported { key: "r2", name: "R²", style: plain, method: Method::Own(r2) };
pub(crate) const LOG_LOSS: &Reported = &by_row(Measure::LOG_LOSS, plain);
pub(crate) const BRIER: &Reported = &Reported { method: Method::Own(brier), ..by_row(Measure::BRIER, plain) };
pub(crate) const ACCURACY: &Reported = &by_row(Measure::ACCURACY, percent);
pub(crate) const AUC: &Reported = &Reported { method: Method::Own(area), ..by_row(Measure::AUC, plain) };
/// The mean over the horizons.
pub(crate) const EVENT_BRIER: &Reported =
    &Reported { method: Method::Own(mean_loss), ..by_row(Measure::EVENT_BRIER, plain) };
pub(crate) const CONCORDANCE: &Reported =
    &Reported { method: Method::Own(of_first_risks), ..by_row(Measure::CONCORDANCE, plain) };

impl Reported {
    pub(crate) fn estimate(&self, sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
        let measure = match self.method {
            Method::ByRow(measure) => measure,
            Method::Own(estimate) => return estimate(sample, forecast, truths),
        };
        let values = sample.values(|row| measure.of_row(forecast.row(row), truths.values[row]));
        match measure.statistic {
            Statistic::Mean(_) | Statistic::RootMean(_) => sample.positive_mean(&values).map(|it| measure.of_mean(it)),
            Statistic::Share(_) => sample.share(&values),
            Statistic::Overall(_) => Estimate::NONE,
        }
    }

    pub(crate) fn is_share(&self) -> bool {
        matches!(self.method, Method::ByRow(Measure { statistic: Statistic::Share(_), .. }))
    }

    pub(crate) fn is_of_ranks(&self) -> bool {
        [AUC.key, CONCORDANCE.key].contains(&self.key)
    }

    pub(crate) fn serialize_key<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key)
    }

    /// As the head of a column.
    pub(crate) fn title(&self) -> String {
        let (first, rest) = self.name.split_at(1);
        first.to_uppercase() + rest
    }
}

/// `[sample rows]`: what each adds to the task's error, such as its squared error or its log loss.
pub(crate) fn losses(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Vec<f64> {
    losses_by_place(sample, |place| forecast.row(sample.rows[place]), truths)
}

/// The same, where `mean` takes a position in the sample. For times to an event they make up the Brier score, since the
/// log loss by a few horizons would favour low risks where follow-up ends between them.
pub(crate) fn losses_by_place<'a>(sample: &Sample, mean: impl Fn(usize) -> &'a [f64], truths: &Truths<'_>) -> Vec<f64> {
    let (task, values) = (truths.outcome.task, sample.values(|row| truths.values[row]));
    if task.kind() != TargetKind::Duration {
        return values.iter().enumerate().map(|(place, &truth)| task.error().of_row(mean(place), truth)).collect();
    }
    let horizons = truths.outcome.width();
    let mut losses = vec![0.0; values.len()];
    for horizon in 0..horizons {
        let errors = Events::by(&values, horizon as f64 + 1.0).squared_errors(|place| mean(place)[horizon]);
        losses.iter_mut().zip(errors).for_each(|(loss, error)| *loss += error / horizons as f64);
    }
    losses
}

const fn by_row(measure: Measure, style: Style) -> Reported {
    Reported { key: measure.key, name: measure.name, style, method: Method::ByRow(measure) }
}

fn r2(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
    let centre = mean(&sample.values(|row| truths.values[row]));
    let deviations = sample.values(|row| (truths.values[row] - centre).powi(2));
    sample.ratio(&losses(sample, forecast, truths), &deviations).map(|unexplained| 1.0 - unexplained)
}

/// Over the sites' classes alone. A baseline may have one more, for all that the sites lack.
fn brier(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
    let known = truths.outcome.width();
    sample.positive_mean(&sample.values(|row| Measure::BRIER.of_row(&forecast.row(row)[..known], truths.values[row])))
}

fn area(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
    let classes: Vec<usize> = sample.rows.iter().map(|&row| truths.values[row] as usize).collect();
    auc(sample, &classes, truths.outcome.width(), |row, class| forecast.row(row)[class])
}

fn mean_loss(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
    sample.positive_mean(&losses(sample, forecast, truths))
}

fn of_first_risks(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Estimate {
    concordance(sample, &sample.values(|row| forecast.row(row)[0]), &sample.values(|row| truths.values[row]))
}
