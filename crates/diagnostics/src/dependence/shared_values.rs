//! A column whose values tell clusters apart.
//!
//! Rows that share a person's number have more alike targets than rows whose numbers are neighbours. Rows that share an
//! age do not, whatever age does to the target.

use confero_notice::{Notice, Remedy};
use confero_statistics::mean_and_sd;
use confero_table::{Column, FEWEST_GROUPS, name_key};

use super::sample::{Sample, scores_by_value, values_of};

/// Clusters matter if they hold this share of the variance of the target's ranks, by this many standard errors.
const LEAST_SHARE: f64 = 0.2;
const LEAST_STANDARD_ERRORS: f64 = 4.0;
/// A column with fewer values is taken for an ordinary feature, unless its name says otherwise.
const FEWEST_VALUES: usize = 30;
const NAME_ENDINGS: [&str; 5] = ["id", "person", "patient", "subject", "participant"];

struct Candidate<'a> {
    name: &'a str,
    is_named_so: bool,
    /// Whether its values could be names: levels or whole numbers.
    holds_names: bool,
    share: f64,
}

pub(super) fn notice(sample: &Sample, time: Option<&str>) -> Option<Notice> {
    let columns =
        sample.features.columns().filter(|(name, _)| time.is_none_or(|time| name_key(time) != name_key(name)));
    let candidates = columns.filter_map(|(name, column)| Candidate::new(name, column, &sample.scores));
    let order = |it: &Candidate<'_>| (it.is_named_so, it.holds_names);
    let Candidate { name, holds_names, .. } =
        candidates.max_by(|a, b| order(a).cmp(&order(b)).then(a.share.total_cmp(&b.share)))?;
    let shown_by = if holds_names {
        format!("in clusters by column {name:?}: those with one value of it have")
    } else {
        format!("in clusters: those with the same number in column {name:?} have")
    };
    let cause =
        format!("rows come {shown_by} alike targets. Intervals will be too narrow for the rows of a new cluster");
    Some(Notice::new(cause, Remedy::NameGroup))
}

impl<'a> Candidate<'a> {
    fn new(name: &'a str, column: &Column, scores: &[f64]) -> Option<Self> {
        let values = values_of(column);
        let runs = scores_by_value(&values, scores);
        let holds_names = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let is_named_so = holds_names && is_named_as_group(name);
        let fewest = match column {
            Column::Dates(_) => return None,
            _ if is_named_so => FEWEST_GROUPS,
            // Levels have no neighbours, so any with an effect would pass. Only many small ones look like persons.
            Column::Levels(_) => FEWEST_VALUES.max(scores.len().isqrt()),
            Column::Numbers(_) => FEWEST_VALUES,
        };
        let is_clustered = |run: &&Vec<f64>| (2..=scores.len() / 3).contains(&run.len());
        let clustered_rows: usize = runs.iter().filter(is_clustered).map(Vec::len).sum();
        if runs.len() < fewest || 2 * clustered_rows < scores.len() {
            return None;
        }
        Some(Self { name, is_named_so, holds_names, share: clear_share(&runs, scores)? })
    }
}

fn is_named_as_group(name: &str) -> bool {
    let key = name_key(name);
    NAME_ENDINGS.iter().any(|ending| key.trim_end_matches(['#', '_', ' ']).ends_with(ending))
}

/// By how much half the squared difference of two scores is larger across neighbouring runs than within one. `None`
/// unless that is large and beyond chance.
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
    (share >= LEAST_SHARE && total >= LEAST_STANDARD_ERRORS * variance.sqrt()).then_some(share)
}
