//! A predictor's means over the labels of the whole table, of which its own rows may have lacked some.

use confero_baselines::fill_lacking_classes;
use confero_fusion::Predictions;
use confero_task::{Forecast, Horizons, Outcome, TargetKind, hazard_of, risk_of};

/// `[rows, own]` means, of a predictor that was fitted to `fitted_rows`, as `[rows, outcome's width]`.
pub fn aligned(means: &[f64], own: &[String], outcome: &Outcome, fitted_rows: u64) -> Vec<f64> {
    let forecast = Forecast::of_means(means.to_vec(), own.len().max(1));
    let mut means = outcome.task.relabelled(forecast, own, &outcome.labels, f64::NAN).mean;
    fill_lacking(&mut means, outcome, fitted_rows);
    means
}

/// The same for what was fused from sites with `fitted_rows` in all.
pub fn aligned_forecast(fused: &Predictions, outcome: &Outcome, fitted_rows: u64) -> Forecast {
    let mut forecast =
        outcome.task.relabelled(fused.forecast.clone(), &fused.outcome.labels, &outcome.labels, f64::NAN);
    fill_lacking(&mut forecast.mean, outcome, fitted_rows);
    forecast
}

fn fill_lacking(means: &mut [f64], outcome: &Outcome, fitted_rows: u64) {
    let rows = means.chunks_mut(outcome.width());
    match outcome.task.kind() {
        TargetKind::Quantity => {}
        TargetKind::Category => rows.for_each(|row| fill_lacking_classes(row, fitted_rows)),
        TargetKind::Duration => {
            let horizons = Horizons::of(&outcome.labels);
            rows.for_each(|risks| extend_curve(risks, horizons.times(), fitted_rows));
        }
    }
}

/// Every approach must be judged on the same rows. So past its follow-up, a curve goes on at its mean hazard.
fn extend_curve(risks: &mut [f64], times: &[f64], fitted_rows: u64) {
    let told = risks.iter().take_while(|risk| !risk.is_nan()).count();
    let rate =
        told.checked_sub(1).map_or(1.0 / fitted_rows as f64 / times[0], |last| hazard_of(risks[last]) / times[last]);
    risks.iter_mut().zip(times).skip(told).for_each(|(risk, time)| *risk = risk_of(rate * time));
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
