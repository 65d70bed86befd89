//! Holding back the made-up rows that happen to lie on or near a real one.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use confero_statistics::mean_and_sd;
use confero_table::{Column, Structure, Table, level_key};
use rand::{Rng, seq::index};

use super::FEWEST_SHARING;

/// Distributions that are fitted to few rows lean towards them, so that those rows have nearer queries than new ones
/// would. To undo that, this many rows lose their nearest query, or three fifths of the rows of a smaller table. More
/// would leave holes that tell as much.
const THINNED_ROWS: usize = 24;
/// The squared distance between two levels, in a column's squared deviations.
const LEVEL_DISTANCE: f64 = 2.0;

/// The rows of `drawn` that may be sent: no `copies`, and not all of those nearest to `features`, which has the same
/// columns.
pub(super) fn far_enough(drawn: &Table, features: &Table, copies: &[usize], rng: &mut impl Rng) -> Vec<usize> {
    let mut is_kept = vec![true; drawn.rows()];
    copies.iter().for_each(|&row| is_kept[row] = false);
    for row in index::sample(rng, features.rows(), THINNED_ROWS.min(3 * features.rows() / 5)) {
        let distances = distances(drawn, features, row);
        let nearest = (0..drawn.rows()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        is_kept[nearest.expect("some rows are drawn")] = false;
    }
    (0..drawn.rows()).filter(|&row| is_kept[row]).collect()
}

/// The rows of `queries` that equal a row of `features`, which has the same columns.
///
/// A row that many groups share is nobody's. Nor is one that the queries hold many times, as happens where all columns
/// are coarse: there it is the hole that would give a row away.
pub(super) fn copies(queries: &Table, features: &Table, structure: &Structure) -> Vec<usize> {
    let count = |prints: &[u64]| {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        prints.iter().for_each(|&print| *counts.entry(print).or_default() += 1);
        counts
    };
    let prints = fingerprints(queries);
    let asked = count(&prints);
    let owned = fingerprints(features).into_iter().enumerate().map(|(row, print)| (print, structure.group_of(row)));
    let real = count(&owned.collect::<HashSet<_>>().into_iter().map(|(print, _)| print).collect::<Vec<_>>());
    let is_rare = |count: Option<&usize>| count.is_some_and(|&count| count < FEWEST_SHARING);
    (0..queries.rows()).filter(|&row| is_rare(real.get(&prints[row])) && is_rare(asked.get(&prints[row]))).collect()
}

/// `[rows]`: a hash of each row's cells.
fn fingerprints(table: &Table) -> Vec<u64> {
    let hash_of_text = |text: &String| {
        let mut hasher = DefaultHasher::new();
        level_key(text).hash(&mut hasher);
        hasher.finish()
    };
    let mut hashers = vec![DefaultHasher::new(); table.rows()];
    for (_, column) in table.columns() {
        let cells = match column {
            Column::Numbers(values) | Column::Dates(values) => values.iter().copied().map(bits).collect(),
            Column::Levels(levels) => levels.map(bits(f64::NAN), hash_of_text),
        };
        hashers.iter_mut().zip(cells).for_each(|(hasher, cell)| hasher.write_u64(cell));
    }
    hashers.iter().map(Hasher::finish).collect()
}

/// The same for all gaps, and for both zeros.
pub(super) fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

/// `[drawn rows]`: the squared distance from one row of `features`, in deviations. A gap counts as its column's mean.
fn distances(drawn: &Table, features: &Table, row: usize) -> Vec<f64> {
    let mut distances = vec![0.0; drawn.rows()];
    for ((_, drawn), (_, own)) in drawn.columns().zip(features.columns()) {
        let steps: Vec<f64> = match own {
            Column::Numbers(values) | Column::Dates(values) => {
                let (Column::Numbers(cells) | Column::Dates(cells)) = drawn else { continue };
                let (centre, sd) = mean_and_sd(values.iter().copied().filter(|value| !value.is_nan()));
                let deviation = |value: f64| if value.is_nan() || sd == 0.0 { 0.0 } else { (value - centre) / sd };
                cells.iter().map(|&cell| (deviation(cell) - deviation(values[row])).powi(2)).collect()
            }
            Column::Levels(levels) => {
                let step = |text: Option<&str>| if text == levels.text(row) { 0.0 } else { LEVEL_DISTANCE };
                drawn.levels().map(step(None), |text| step(Some(text)))
            }
        };
        distances.iter_mut().zip(steps).for_each(|(distance, step)| *distance += step);
    }
    distances
}
