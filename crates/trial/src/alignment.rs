//! A predictor's means over the labels of the whole table, of which its own rows may have lacked some.

use confero_baselines::fill_lacking_classes;
use confero_fusion::Predictions;
use confero_task::{Forecast, Outcome, TargetKind, with_labels};

/// `[rows, own]` means, of a predictor that was fitted to `fitted_rows`, as `[rows, outcome's width]`.
pub fn aligned(means: &[f64], own: &[String], outcome: &Outcome, fitted_rows: u64) -> Vec<f64> {
    let mut means = with_labels(means, own, &outcome.labels, f64::NAN);
    fill_lacking(&mut means, outcome, fitted_rows);
    means
}

/// The same for what was fused from sites with `fitted_rows` in all.
pub fn aligned_forecast(fused: &Predictions, outcome: &Outcome, fitted_rows: u64) -> Forecast {
    let mut forecast = fused.forecast.clone().relabelled(&fused.outcome.labels, &outcome.labels, f64::NAN);
    fill_lacking(&mut forecast.mean, outcome, fitted_rows);
    forecast
}

fn fill_lacking(means: &mut [f64], outcome: &Outcome, fitted_rows: u64) {
    if outcome.task.kind() == TargetKind::Category {
        means.chunks_mut(outcome.width()).for_each(|row| fill_lacking_classes(row, fitted_rows));
    }
}

#[cfg(test)]
mod tests {
    use confero_task::{Task, Truths};

    use super::*;

    #[test]
    fn a_class_that_a_site_lacks_gets_half_a_row() {
        let outcome = Outcome { task: Task::Classification, labels: ["a", "b", "c"].map(String::from).into() };
        let means = aligned(&[0.5, 0.5, 1.0, 0.0], &["C", "a"].map(String::from), &outcome, 12);
        assert_eq!(means, [0.48, 0.04, 0.48, 0.0, 0.04, 0.96]);
        let truths = Truths::new(outcome, "y", vec![0.0, 1.0].into());
        assert_eq!(truths.losses(&means), [-f64::ln(0.48), -f64::ln(0.04)]);
    }
}
