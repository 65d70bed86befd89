//! How the prediction moves with a column: its mean when all rows are given one value there (Friedman, 2001).

use confero_statistics::mean_and_sd;
use confero_table::Column;
use serde::Serialize;

use super::{Replacement, Rounding, changed, drawn};
use crate::{
    cases::Cases,
    inquiry::Inquiry,
    numbers::plain,
    precision::Step,
    subgroups::{are_codes, ascending, common_levels, month_of},
};

pub(crate) const MOST_POINTS: usize = 8;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Effect {
    pub column: String,
    /// Two or more. Numbers and dates ascend, and levels go from the commonest.
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Point {
    pub label: String,
    /// In a column of numbers.
    pub number: Option<f64>,
    /// The mean prediction, or the mean probability of each class.
    pub predictions: Vec<f64>,
}

/// A value to try, which is the `number` if there is one, and else the cell of `row`.
struct Trial {
    label: String,
    number: Option<f64>,
    row: usize,
}

/// In the order of `names`, as means over `count` rows. A column that has no two values to try is left out.
pub(crate) fn effects(cases: &Cases, names: &[&str], count: usize, inquiry: &mut Inquiry<'_>) -> Option<Vec<Effect>> {
    let rows = drawn(0..cases.rows(), count, 2);
    let mut effects = Vec::new();
    for &name in names.iter().filter(|_| count > 0) {
        let trials = trials(cases, cases.features.get(name)?);
        if trials.len() < 2 {
            continue;
        }
        let each_row = || trials.iter().flat_map(|trial| std::iter::repeat_n(trial, count));
        let donors: Vec<usize> = each_row().map(|trial| trial.row).collect();
        let numbers: Option<Vec<f64>> = each_row().map(|trial| trial.number).collect();
        let cells =
            numbers.map_or(Replacement::OfRows(&donors), |numbers| Replacement::Given(Column::Numbers(numbers)));
        let said = inquiry.ask_again(&changed(&cases.queries, &rows.repeat(trials.len()), name, cells), None)?.forecast;
        let sd = |output| mean_and_sd(said.mean.iter().copied().skip(output).step_by(said.width)).1;
        let step = Step::within((0..said.width).map(sd).fold(0.0, f64::max) / (count as f64).sqrt() / 2.0);
        let point = |(Trial { label, number, .. }, values): (Trial, &[f64])| {
            let mean = |output| values.iter().skip(output).step_by(said.width).sum::<f64>() / count as f64;
            Point { label, number, predictions: (0..said.width).map(|output| step.nearest(mean(output))).collect() }
        };
        let points = trials.into_iter().zip(said.mean.chunks(count * said.width)).map(point).collect();
        effects.push(Effect { column: name.to_owned(), points });
    }
    Some(effects)
}

/// Each is a value that enough rows have, or a round one with enough rows on either side.
fn trials(cases: &Cases, column: &Column) -> Vec<Trial> {
    let mut trials: Vec<Trial> = match column {
        Column::Numbers(values) if !are_codes(values) => {
            let order = ascending(values);
            let rounding = Rounding::of(&order.iter().map(|&row| values[row]).collect::<Vec<_>>());
            let trial = |row: usize| {
                let number = rounding.nearest(values[row]);
                Trial { label: plain(number), number: Some(number), row }
            };
            inner_rows(cases, &order).into_iter().map(trial).collect()
        }
        Column::Dates(seconds) => {
            let trial = |row: usize| Trial { label: month_of(seconds[row]), number: None, row };
            inner_rows(cases, &ascending(seconds)).into_iter().map(trial).collect()
        }
        _ => {
            let common = common_levels(cases, &column.levels()).into_iter().take(MOST_POINTS);
            let mut trials: Vec<_> =
                common.map(|it| Trial { label: it.label, number: None, row: it.rows[0] }).collect();
            if let Column::Numbers(values) = column {
                trials.sort_by(|a, b| values[a.row].total_cmp(&values[b.row]));
            }
            trials
        }
    };
    trials.dedup_by(|a, b| a.label == b.label);
    trials
}

/// Evenly spaced in `order`, without its outer twentieths, and with enough rows beyond the first and the last.
fn inner_rows(cases: &Cases, order: &[usize]) -> Vec<usize> {
    let leaves_enough =
        |&outer: &usize| cases.are_enough(&order[..outer]) && cases.are_enough(&order[order.len() - outer..]);
    let Some(outer) = (order.len() / 20..order.len() / 2).find(leaves_enough) else { return Vec::new() };
    let inner = &order[outer..order.len() - outer];
    (0..MOST_POINTS).map(|point| inner[point * (inner.len() - 1) / (MOST_POINTS - 1)]).collect()
}
