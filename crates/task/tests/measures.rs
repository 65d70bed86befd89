//! The measures for classes, against scikit-learn's.

use confero_task::{CalibrationBin, Forecast, Region, Scores, Task};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    probabilities: Vec<Vec<f64>>,
    truths: Vec<f64>,
    log_loss: f64,
    brier: f64,
    accuracy: f64,
    auc: f64,
    predicted: Vec<f64>,
    observed: Vec<f64>,
}

const TASK: Task = Task::Classification;

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let are_close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12);
    assert!(found.len() == expected.len() && are_close, "{found:?} is not {expected:?}");
}

#[test]
fn they_equal_those_of_scikit_learn() {
    let cases: [Case; 2] = serde_json::from_str(include_str!("../fixtures/class_errors.json")).unwrap();
    for case in cases {
        let mut scores = Scores::new(TASK.measures());
        for (rows, truths) in case.probabilities.chunks(50).zip(case.truths.chunks(50)) {
            scores.add(&Forecast::of_means(rows.concat(), rows[0].len()), truths);
        }
        let expected = [case.log_loss, case.brier, case.accuracy, case.auc];
        assert_close(scores.figures().map(|(_, figure)| figure).take(4), &expected);
        let rows = case.probabilities.iter().zip(case.truths);
        let bins = CalibrationBin::all(rows.map(|(row, truth)| TASK.predicted_and_observed(row, truth)).collect());
        assert_close(bins.iter().map(|bin| bin.predicted), &case.predicted);
        assert_close(bins.iter().map(|bin| bin.observed), &case.observed);
    }
}

#[test]
fn gaps_are_skipped_and_an_unknown_class_is_a_miss() {
    let mean = vec![0.2, 0.8, 0.5, 0.5, f64::NAN, f64::NAN, 1.0, f64::NAN];
    let region = Region::Sets(vec![true, true, true, false, false, false, true, false]);
    let mut scores = Scores::new(TASK.measures());
    scores.add(&Forecast { width: 2, mean, region }, &[1.0, f64::NAN, 0.0, 2.0]);
    let log_loss = -(0.8 * f64::EPSILON).ln() / 2.0;
    assert_close(scores.figures().map(|(_, figure)| figure), &[log_loss, (0.04 + 1.0) / 2.0, 0.5, 1.0, 0.1]);
    assert_eq!((scores.rows(), scores.coverage.share(), scores.coverage.mean_size()), (2, 0.5, 1.5));
}
