//! Measures a predictor's [`Trend`] in each column.

use std::collections::BTreeMap;

use confero_answers::Trend;
use confero_columns::{Cells, Columns, FEWEST_ROWS_PER_LEVEL};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::level_key;
use confero_task::{HeldOut, TargetSummary};

const MOST_ROWS: usize = 1_000;

/// From the predictions for the rows that the columns were summarised on, which for a protected part are made up. A
/// predictor that runs elsewhere cannot be asked now, so its held-out rows stand in.
pub(crate) fn trends(held_out: &HeldOut<'_>, summary: &TargetSummary) -> Vec<Trend> {
    let Some(site) = held_out.surroundings.as_ref().filter(|_| summary.sd() > 0.0) else { return Vec::new() };
    let some = evenly(site.rows, MOST_ROWS);
    let asked = (site.probe)(0, &site.table.take(some.iter().copied()));
    let (rows, means) = match &asked {
        Some(means) if means.len() == some.len() * summary.task().loss(summary.labels()).width() => (&some[..], means),
        _ => (held_out.rows, &held_out.mean),
    };
    let scores = scores(means, summary);
    let persons = site.structure.count_groups(site.rows);
    let trend = |(column, keys, values): (&String, Vec<String>, Vec<f64>)| {
        let codes = keys.iter().map(|key| Trend::code(key)).collect();
        let mut trend = Trend { column: column.clone(), codes, slope: slope(&values, &scores) };
        trend.discount(persons, site.rows.len());
        trend
    };
    compared_columns(site.columns, site.cells, rows).into_iter().map(trend).collect()
}

/// Each with its level keys, if it has a few, and `[rows]` values.
fn compared_columns<'a>(
    columns: &'a Columns,
    cells: &Cells<'_>,
    rows: &[usize],
) -> Vec<(&'a String, Vec<String>, Vec<f64>)> {
    let mut compared = Vec::new();
    let scales = columns.scales();
    for (at, column) in columns.numbers.iter().enumerate() {
        if scales.iter().any(|scale| scale.column == column.name && scale.sd > 0.0) {
            let values: Vec<f64> = rows.iter().map(|&row| cells.number(at, row)).collect();
            let clipped = values.iter().map(|&value| if value.is_nan() { value } else { column.clip(value) }).collect();
            compared.push((&column.name, two_codes(&values), clipped));
        }
    }
    for (at, column) in columns.levels.iter().enumerate() {
        if (2..=Trend::MOST_CODES).contains(&column.keys.len()) {
            let position = |code: usize| if code < column.keys.len() { code as f64 } else { f64::NAN };
            let positions = rows.iter().map(|&row| position(cells.code(at, row))).collect();
            compared.push((&column.name, column.keys.clone(), positions));
        }
    }
    compared
}

/// None unless all values are digits, and two of them are common.
fn two_codes(values: &[f64]) -> Vec<String> {
    let mut counts: BTreeMap<i8, usize> = BTreeMap::new();
    for value in values.iter().filter(|value| !value.is_nan()) {
        if value.fract() != 0.0 || value.abs() > 9.0 {
            return Vec::new();
        }
        *counts.entry(*value as i8).or_default() += 1;
    }
    counts.retain(|_, count| *count >= FEWEST_ROWS_PER_LEVEL);
    counts.keys().filter(|_| counts.len() == 2).map(i8::to_string).collect()
}

/// `[rows]`: each prediction, or the expected position of its class by key, in standard deviations of the target.
fn scores(means: &[f64], summary: &TargetSummary) -> Vec<f64> {
    if let TargetSummary::Survival(table) = summary {
        // A score is a log hazard ratio, of which each event tells as much as a row does of a number.
        let events = summary.events().unwrap_or(0) as f64;
        let rows = events + table.censored.iter().sum::<u64>() as f64 + table.remaining as f64;
        return means.iter().map(|score| score * (events / rows).sqrt()).collect();
    }
    let keys: Vec<String> = summary.labels().iter().map(|label| level_key(label)).collect();
    if keys.is_empty() {
        return means.iter().map(|mean| mean / summary.sd()).collect();
    }
    let positions: Vec<f64> = keys.iter().map(|key| keys.iter().filter(|&other| other < key).count() as f64).collect();
    let of_rows =
        positions.iter().zip(summary.counts()).flat_map(|(&at, &count)| std::iter::repeat_n(at, count as usize));
    let sd = mean_and_sd(of_rows).1;
    means
        .chunks(keys.len())
        .map(|chances| chances.iter().zip(&positions).map(|(p, at)| p * at).sum::<f64>() / sd)
        .collect()
}

/// Over the rows that have a value. It is 0 where it cannot be had.
fn slope(values: &[f64], scores: &[f64]) -> f64 {
    let pairs = values.iter().zip(scores).filter(|(value, _)| !value.is_nan());
    let (centre, sd) = mean_and_sd(pairs.clone().map(|(value, _)| *value));
    let slope = mean_and_sd(pairs.map(|(value, score)| (value - centre) / sd * score)).0;
    if slope.is_finite() { slope.clamp(-1.0, 1.0) } else { 0.0 }
}
