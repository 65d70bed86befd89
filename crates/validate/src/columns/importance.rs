//! Which columns matter: what happens when one column's cells are shuffled among the rows (Breiman, 2001).

use confero_task::{Forecast, Truths};
use serde::Serialize;

use super::{Replacement, changed, drawn};
use crate::{
    cases::Cases,
    inquiry::Inquiry,
    measures::{losses, losses_by_place},
    statistics::Estimate,
};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Importance {
    pub column: String,
    /// The share by which the error grows. It needs the truth.
    pub error_growth: Option<Estimate>,
    /// How far a prediction moves on average: in the target's units, or as the probability that changes class.
    pub movement: Estimate,
}

impl Importance {
    /// What columns are ranked by.
    pub(crate) fn size(&self) -> Estimate {
        self.error_growth.unwrap_or(self.movement)
    }
}

/// The most important first, from `count` rows per column. `model` is the forecast of the unchanged rows.
pub(crate) fn importances(
    cases: &Cases,
    model: &Forecast,
    truths: Option<&Truths<'_>>,
    count: usize,
    inquiry: &mut Inquiry<'_>,
) -> Option<Vec<Importance>> {
    let sample = cases.sample(drawn(0..cases.rows(), count, 0));
    let donors = drawn(0..cases.rows(), count, 1);
    // What one class loses another gains, so probabilities count half. Risks are averaged over the horizons.
    let parts = if cases.horizons.is_some() { model.width } else { model.width.min(2) };
    let mut importances = Vec::new();
    for (name, _) in cases.queries.columns().filter(|_| count > 0) {
        let shuffled = changed(&cases.queries, &sample.rows, name, Replacement::OfRows(&donors));
        let after = inquiry.ask_again(&shuffled, None)?.forecast;
        let pairs = || sample.rows.iter().enumerate().map(|(place, &row)| (row, after.row(place)));
        let movements: Vec<f64> = pairs().map(|(row, after)| distance(model.row(row), after) / parts as f64).collect();
        let error_growth = truths.map(|truths| {
            let error = truths.outcome.task.error();
            let shuffled = losses_by_place(&sample, |place| after.row(place), truths);
            sample.ratio(&shuffled, &losses(&sample, model, truths)).map(|ratio| error.of_mean(ratio) - 1.0)
        });
        importances.push(Importance {
            column: name.to_owned(),
            error_growth,
            movement: sample.positive_mean(&movements),
        });
    }
    importances.sort_by(|a, b| b.size().value.total_cmp(&a.size().value));
    Some(importances)
}

fn distance(before: &[f64], after: &[f64]) -> f64 {
    before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum()
}
