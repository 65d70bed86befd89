//! Errors that run in time: what a linear fit leaves at one moment, it leaves at the next too.
//!
//! The model's own errors would not show this, since it learns the course of a series from the rows on either side.

use confero_baselines::Linear;
use confero_statistics::{evenly, mean_and_sd};
use confero_table::{Column, Table};
use confero_task::Loss;

use crate::{
    names::Name,
    sample::{Sample, Ties, scores_by_value, values_of},
};

/// The correlation of successive errors matters from here on, if it is this many standard errors.
const LEAST_CORRELATION: f64 = 0.3;
const LEAST_STANDARD_ERRORS: f64 = 4.0;
/// The linear fit takes no more rows and columns than these.
const MOST_ROWS: usize = 2_000;
const MOST_COLUMNS: usize = 40;
/// A time is known for at least this share of the rows.
const LEAST_FILLED: f64 = 0.9;

/// The column along which errors run. What the rows of one of the `persons` share is no course in time.
pub(crate) fn find(sample: &Sample, persons: Option<&Ties>) -> Option<String> {
    let features = &sample.features;
    let mut errors = None;
    let times = features.columns().filter(|(name, column)| is_time(&Name::new(name), column, features));
    let correlations = times.filter_map(|(name, times)| {
        let errors = errors.get_or_insert_with(|| within_persons(linear_errors(sample), persons));
        Some((name, clear_correlation(&scores_by_value(&values_of(times), errors), errors.len())?))
    });
    correlations.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name.to_owned())
}

/// Whether a column could tell when its rows arose. A duration, a birth and a month among several years do not.
pub(crate) fn is_time(name: &Name, column: &Column, table: &Table) -> bool {
    let is_varying_year =
        |(name, column): (&str, &Column)| Name::new(name).has(&["year", "yr"]) && Ties::of(column).values() > 1;
    match column {
        _ if name.is_birth() => false,
        Column::Dates(seconds) => seconds.iter().any(|seconds| seconds.abs() > 86_400.0),
        Column::Numbers(values) if name.mentions_time() => {
            let is_cycle = name.has(&["day", "week", "month"])
                && values.iter().all(|&value| value <= 366.0)
                && table.columns().any(is_varying_year);
            !is_cycle && (name.is_time() || values.is_sorted() || could_be_times(values))
        }
        Column::Numbers(values) => values.is_sorted() && could_be_times(values),
        Column::Levels(_) => false,
    }
}

/// Whether numbers are years, a spreadsheet's serial dates, dates such as 20240331, or seconds or milliseconds since
/// 1970.
pub(crate) fn could_be_times(values: &[f64]) -> bool {
    let is_date = |value: f64| (1.0..13.0).contains(&(value / 100.0 % 100.0)) && (1.0..32.0).contains(&(value % 100.0));
    let forms: [&dyn Fn(f64) -> bool; 5] = [
        &|value| (1800.0..2100.0).contains(&value),
        &|value| (15_000.0..55_000.0).contains(&value),
        &|value| (19e6..21e6).contains(&value) && is_date(value),
        &|value| (9e8..2.2e9).contains(&value),
        &|value| (9e11..2.2e12).contains(&value),
    ];
    let filled = || values.iter().copied().filter(|value| !value.is_nan());
    forms.iter().any(|is_of_form| 20 * filled().filter(|&value| !is_of_form(value)).count() <= filled().count())
}

fn linear_errors(Sample { features, scores }: &Sample) -> Vec<f64> {
    let mut columns = 0..MOST_COLUMNS;
    let features = features.filter_columns(|_| columns.next().is_some());
    let rows: Vec<usize> = (0..scores.len()).collect();
    let fitted =
        Linear::fit(&features, &evenly(&rows, MOST_ROWS), scores, Loss::SquaredError).predict(&features, &rows);
    fitted.iter().zip(scores).map(|(fitted, score)| fitted - score).collect()
}

/// Each error less the mean of its person's, where that person has several.
fn within_persons(errors: Vec<f64>, persons: Option<&Ties>) -> Vec<f64> {
    let Some(Ties { codes, sizes }) = persons else { return errors };
    let mut sums = vec![(0.0, 0.0); sizes.len()];
    for (error, &person) in errors.iter().zip(codes) {
        let (sum, rows) = &mut sums[person as usize];
        (*sum, *rows) = (*sum + error, *rows + 1.0);
    }
    let own_part = |(sum, rows): (f64, f64)| if rows > 1.0 { sum / rows } else { 0.0 };
    errors.iter().zip(codes).map(|(error, &person)| error - own_part(sums[person as usize])).collect()
}

/// Between the errors of a row and of one at the next time. `None` unless it is large and beyond chance.
fn clear_correlation(by_time: &[Vec<f64>], rows: usize) -> Option<f64> {
    let (centre, sd) = mean_and_sd(by_time.iter().flatten().copied());
    let means: Vec<f64> = by_time.iter().map(|errors| mean_and_sd(errors.iter().copied()).0 - centre).collect();
    let products: f64 = means.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let squares: f64 = means.iter().map(|mean| mean * mean).sum();
    let steps = means.len() as f64 - 1.0;
    let correlation = products / steps / sd.powi(2);
    let is_filled = by_time.iter().map(Vec::len).sum::<usize>() as f64 >= LEAST_FILLED * rows as f64;
    let is_clear = products / squares * steps.sqrt() >= LEAST_STANDARD_ERRORS;
    (is_filled && is_clear && correlation >= LEAST_CORRELATION).then_some(correlation.min(1.0))
}
