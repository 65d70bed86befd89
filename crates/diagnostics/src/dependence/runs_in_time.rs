//! Errors that run in time: what a linear fit leaves at one moment, it leaves at the next too.
//!
//! The model's own errors would not show this, since it learns the course of a series from the rows on either side.

use confero_baselines::Linear;
use confero_notice::{Notice, Remedy};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::looks_like_time;
use confero_task::Loss;

use super::sample::{Sample, scores_by_value, values_of};

/// The correlation of successive errors matters from here on, if it is this many standard errors.
const LEAST_CORRELATION: f64 = 0.3;
const LEAST_STANDARD_ERRORS: f64 = 4.0;
/// The linear fit takes no more rows and columns than these.
const MOST_ROWS: usize = 2_000;
const MOST_COLUMNS: usize = 40;

pub(super) fn notice(sample: &Sample) -> Option<Notice> {
    let Sample { features, scores } = sample;
    let times = features.columns().filter(|(name, column)| looks_like_time(name, column));
    let mut errors = None;
    let correlations = times.filter_map(|(name, times)| {
        let errors = errors.get_or_insert_with(|| linear_errors(sample));
        Some((name, clear_correlation(&scores_by_value(&values_of(times), errors), scores.len())?))
    });
    let (name, correlation) = correlations.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let cause = format!(
        "errors run in time: along column {name:?}, each has a correlation of {correlation:.2} with the next. Intervals \
         will be too narrow for later rows"
    );
    Some(Notice::new(cause, Remedy::NameTime))
}

fn linear_errors(Sample { features, scores }: &Sample) -> Vec<f64> {
    let mut columns = 0..MOST_COLUMNS;
    let features = features.filter_columns(|_| columns.next().is_some());
    let rows: Vec<usize> = (0..scores.len()).collect();
    let fitted =
        Linear::fit(&features, &evenly(&rows, MOST_ROWS), scores, Loss::SquaredError).predict(&features, &rows);
    fitted.iter().zip(scores).map(|(fitted, score)| fitted - score).collect()
}

/// Between the errors of a row and of one at the next time. `None` unless it is large and beyond chance.
fn clear_correlation(by_time: &[Vec<f64>], rows: usize) -> Option<f64> {
    let (centre, sd) = mean_and_sd(by_time.iter().flatten().copied());
    let means: Vec<f64> = by_time.iter().map(|errors| mean_and_sd(errors.iter().copied()).0 - centre).collect();
    let products: f64 = means.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let squares: f64 = means.iter().map(|mean| mean * mean).sum();
    let steps = means.len() as f64 - 1.0;
    let correlation = products / steps / sd.powi(2);
    let is_filled = 2 * by_time.iter().map(Vec::len).sum::<usize>() > rows;
    let is_clear = products / squares * steps.sqrt() >= LEAST_STANDARD_ERRORS;
    (is_filled && is_clear && correlation >= LEAST_CORRELATION).then_some(correlation.min(1.0))
}
