//! Figures for each class against the rest, or for the event by each horizon.

use serde::Serialize;

use crate::{
    Estimate,
    calibration::Calibration,
    cases::Cases,
    comparison::Comparison,
    precision::{Step, round},
    statistics::Sample,
};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct EventFigures {
    /// The class or the horizon.
    pub label: String,
    /// The rows in which it was seen, as [`Cases::shown_count`] gives them.
    pub count: Option<usize>,
    pub auc: Estimate,
    pub brier: Estimate,
    pub calibration: Calibration,
}

/// `[labels]`, rounded. Where too few persons have the event or lack it, only the mean prediction is told.
pub(crate) fn per_event(cases: &Cases, comparison: &Comparison, all: &Sample, labels: &[String]) -> Vec<EventFigures> {
    let figures = |(output, label): (usize, &String)| {
        let events = comparison.events(all, output);
        let pairs = comparison.pairs(all, Some(output));
        let count = cases.shown_count(|row| events.has_happened(row));
        let mut calibration = pairs.calibration(all);
        calibration.round(Step::of_share(calibration.bias, cases.rows()));
        let mut measures =
            [events.auc(all, &pairs.predicted), all.positive_mean(&events.squared_errors(|row| pairs.predicted[row]))];
        measures.iter_mut().for_each(round);
        if count.is_none() {
            (measures, calibration.observed, calibration.bias) = ([Estimate::NONE; 2], f64::NAN, Estimate::NONE);
        }
        EventFigures { label: label.clone(), count, auc: measures[0], brier: measures[1], calibration }
    };
    labels.iter().enumerate().map(figures).collect()
}
