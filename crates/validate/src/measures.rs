//! Measures with their confidence intervals, and how they are written.

use confero_task::{Forecast, Measure, Statistic, Truths};

use crate::{
    numbers::{Style, percent, plain},
    statistics::{Estimate, Sample, auc, mean},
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

    /// As the head of a column.
    pub(crate) fn title(&self) -> String {
        let (first, rest) = self.name.split_at(1);
        first.to_uppercase() + rest
    }
}

/// `[sample rows]`: what each adds to the task's error, such as its squared error or its log loss.
pub(crate) fn losses(sample: &Sample, forecast: &Forecast, truths: &Truths<'_>) -> Vec<f64> {
    sample.values(|row| truths.outcome.task.error().of_row(forecast.row(row), truths.values[row]))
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
