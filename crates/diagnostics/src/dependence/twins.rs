//! Clusters that no column names: most rows have a few others far nearer than all the rest, with nearly their target.

use confero_notice::{Notice, Remedy};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::Column;

use super::sample::{Sample, scores_by_value};

/// The neighbours of this many rows are found, in at most this many columns.
const PROBES: usize = 100;
const MOST_COLUMNS: usize = 20;
/// A cluster ends where the next row is this many times as far, within this many neighbours.
const GAP: f64 = 2.5;
const MOST_NEIGHBOURS: usize = 24;
/// Chance leaves fewer gaps beyond the second neighbour, so there this much will do.
const LATER_GAP: f64 = 1.6;
/// Among independent rows, up to half have such a gap by chance in two dimensions, and fewer in more.
const LEAST_SHARE: f64 = 0.65;
/// Squared differences of the scores within clusters must be under this share of those to the next row outside.
const MOST_RATIO: f64 = 0.6;
/// A coarser column makes rows equal by chance, and a count of visits would part those of one person.
const FEWEST_VALUES: usize = 25;

pub(super) fn notice(sample: &Sample) -> Option<Notice> {
    let Sample { features, scores } = sample;
    // Where a few values recur in many rows, new rows will have them too.
    let fewest_values = FEWEST_VALUES.max(2 * scores.len().isqrt());
    let is_fine = |values: &&Vec<f64>| scores_by_value(values, scores).len() >= fewest_values;
    let numbers = features.columns().filter_map(|(_, column)| match column {
        Column::Numbers(values) if values.iter().any(|value| value.fract().abs() > 0.0) => Some(values),
        _ => None,
    });
    let columns: Vec<Vec<f64>> = numbers.filter(is_fine).take(MOST_COLUMNS).map(|it| standardised(it)).collect();
    // On a line, chance and rounding leave as many gaps as clusters do.
    if columns.len() < 2 {
        return None;
    }
    let probes = evenly(&(0..scores.len()).collect::<Vec<_>>(), PROBES);
    let mut clustered = 0;
    let mut within = 0.0;
    let mut across = 0.0;
    for &row in &probes {
        if let Some([twin, outsider]) = twin_and_outsider(&columns, row) {
            clustered += 1;
            within += (scores[row] - scores[twin]).powi(2);
            across += (scores[row] - scores[outsider]).powi(2);
        }
    }
    let cause = "rows come in clusters of nearly equal ones, as those of one person or machine do. Intervals will be too \
                 narrow for the rows of a new cluster";
    let is_clear = f64::from(clustered) >= LEAST_SHARE * probes.len() as f64 && within < MOST_RATIO * across;
    is_clear.then(|| Notice::new(cause, Remedy::NameGroup))
}

/// An empty cell gets 0.
fn standardised(values: &[f64]) -> Vec<f64> {
    let (centre, sd) = mean_and_sd(values.iter().copied().filter(|value| !value.is_nan()));
    values.iter().map(|value| if value.is_nan() { 0.0 } else { (value - centre) / sd }).collect()
}

/// The nearest row, and the first beyond the widest gap. `None` if there is no wide gap.
fn twin_and_outsider(columns: &[Vec<f64>], row: usize) -> Option<[usize; 2]> {
    let mut distances = vec![0.0; columns[0].len()];
    for column in columns {
        distances.iter_mut().zip(column).for_each(|(sum, value)| *sum += (value - column[row]).powi(2));
    }
    let by_distance = |a: &usize, b: &usize| distances[*a].total_cmp(&distances[*b]);
    let mut nearest: Vec<usize> = (0..distances.len()).filter(|&other| other != row).collect();
    nearest.select_nth_unstable_by(MOST_NEIGHBOURS, by_distance);
    nearest.truncate(MOST_NEIGHBOURS);
    nearest.sort_by(by_distance);
    let least_gap = |rank: usize| if rank == 0 { GAP } else { LATER_GAP };
    let excess = |&rank: &usize| {
        distances[nearest[rank + 1]] / distances[nearest[rank]].max(f64::MIN_POSITIVE) / least_gap(rank).powi(2)
    };
    let widest = (0..MOST_NEIGHBOURS - 1).max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
    (excess(&widest) >= 1.0).then(|| [nearest[0], nearest[widest + 1]])
}
