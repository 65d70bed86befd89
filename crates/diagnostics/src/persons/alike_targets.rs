//! A column of numbers whose values tell persons apart.
//!
//! Rows that share a person's number have more alike targets than rows whose numbers are neighbours. Rows that share an
//! age do not, whatever age does to the target.

use confero_statistics::mean_and_sd;
use confero_table::Column;

use crate::{
    names::Name,
    sample::{Sample, Ties, scores_by_value},
};

/// Persons matter if they hold this share of the variance of the target's ranks, by this many standard errors.
const LEAST_SHARE: f64 = 0.2;
const LEAST_STANDARD_ERRORS: f64 = 4.5;
/// A fraction is no name, and may be what a season or a batch has in common. It needs this share, and a name that
/// could be a person's attribute or rows that stand together.
const LEAST_SHARE_OF_MEASURE: f64 = 0.5;
/// A column with fewer values is taken for an ordinary feature.
const FEWEST_VALUES: usize = 25;

pub(super) fn find(Sample { features, scores }: &Sample) -> Option<&str> {
    let shares = features.columns().filter_map(|(name, column)| {
        let Column::Numbers(values) = column else { return None };
        let runs = scores_by_value(values, scores);
        let is_measure = values.iter().any(|value| value.fract().abs() > 0.0);
        let tied_rows: usize = runs.iter().map(Vec::len).filter(|rows| (2..=scores.len() / 6).contains(rows)).sum();
        let are_many =
            runs.len() >= FEWEST_VALUES && Ties::of(column).effective_values().powi(2) >= scores.len() as f64;
        let words = Name::new(name);
        let may_be_person = are_many && 2 * tied_rows >= scores.len() && !words.is_place() && !words.is_time();
        let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let may_be_attribute = words.is_personal() || words.is_anonymous() || 10 * changes <= 11 * runs.len();
        if !may_be_person || is_measure && !may_be_attribute {
            return None;
        }
        let least_share = if is_measure { LEAST_SHARE_OF_MEASURE } else { LEAST_SHARE };
        Some((name, clear_share(&runs, scores).filter(|&share| share >= least_share)?))
    });
    shares.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name)
}

/// By how much half the squared difference of two scores is larger across neighbouring runs than within one. `None`
/// unless that is beyond chance.
fn clear_share(runs: &[Vec<f64>], scores: &[f64]) -> Option<f64> {
    let kurtosis = scores.iter().map(|score| score.powi(4)).sum::<f64>() / scores.len() as f64;
    let moments: Vec<(f64, f64)> = runs.iter().map(|run| mean_and_sd(run.iter().copied())).collect();
    let mut excesses = Vec::new();
    let mut variance = 0.0;
    for (run, pair) in runs.iter().zip(moments.windows(2)).filter(|(run, _)| run.len() > 1) {
        let [(mean, sd), (next_mean, next_sd)] = [pair[0], pair[1]];
        let rows = run.len() as f64;
        let across = (sd.powi(2) + next_sd.powi(2) + (mean - next_mean).powi(2)) / 2.0;
        excesses.push(across - sd.powi(2) * rows / (rows - 1.0));
        // About what an excess varies by if the column tells nothing.
        variance += (kurtosis - 1.0).max(2.0) / (rows - 1.0);
    }
    let total: f64 = excesses.iter().sum();
    let share = total / excesses.len() as f64;
    (total >= LEAST_STANDARD_ERRORS * variance.sqrt()).then_some(share)
}
