//! The rows that are examined: those that have a target.

use std::collections::HashMap;

use confero_statistics::{Ranking, mean_and_sd};
use confero_table::{Column, Levels, Table};

/// Fewer rows show alike targets by chance.
const FEWEST_ROWS: usize = 40;
/// Tests of the target read the first rows, since a sample would part those of a person: as many as have this many
/// cells.
const MOST_CELLS: usize = 400_000;
const FEWEST_FIRST_ROWS: usize = 1_000;

pub(crate) struct Sample {
    pub features: Table,
    /// `[rows]`: the [`scores`] of the targets, so that a long tail hides nothing.
    pub scores: Vec<f64>,
}

impl Sample {
    /// `rows` are ascending.
    pub fn new(features: &Table, target: &Column, rows: &[usize]) -> Self {
        let targets = values_of(target);
        let scores = scores(&rows.iter().map(|&row| targets[row]).collect::<Vec<_>>());
        let is_whole = rows.len() == features.rows();
        Self { features: if is_whole { features.clone() } else { features.take(rows.iter().copied()) }, scores }
    }

    /// `None` if there are too few rows, or all have one target.
    pub fn first_rows(&self) -> Option<Self> {
        let most = (MOST_CELLS / self.features.columns().len().max(1)).max(FEWEST_FIRST_ROWS);
        let rows = most.min(self.scores.len());
        let scores = scores(&self.scores[..rows]);
        let varies = scores.iter().any(|&score| score != 0.0);
        (rows >= FEWEST_ROWS && varies).then(|| Self { features: self.features.take(0..rows), scores })
    }
}

/// Ranks with mean 0 and variance 1. They are all 0 for a constant.
pub(crate) fn scores(values: &[f64]) -> Vec<f64> {
    let ranking = Ranking::of(values.iter().copied());
    let ranks: Vec<f64> = values.iter().map(|&value| ranking.count_below(value)).collect();
    let (centre, sd) = mean_and_sd(ranks.iter().copied());
    ranks.iter().map(|rank| if sd > 0.0 { (rank - centre) / sd } else { 0.0 }).collect()
}

/// Spearman's correlation over the pairs that have no gap.
pub(crate) fn rank_correlation(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (first, second): (Vec<f64>, Vec<f64>) = pairs.filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip();
    scores(&first).iter().zip(scores(&second)).map(|(a, b)| a * b).sum::<f64>() / first.len().max(1) as f64
}

/// `[rows]`: numbers, dates or the codes of levels, with NaN for an empty cell.
pub(crate) fn values_of(column: &Column) -> Vec<f64> {
    let of_code = |&code: &u32| if code == Levels::MISSING { f64::NAN } else { code.into() };
    match column {
        Column::Numbers(values) | Column::Dates(values) => values.clone(),
        Column::Levels(levels) => levels.codes().iter().map(of_code).collect(),
    }
}

/// The `scores` of the rows that share each of `values`, from the lowest value up.
pub(crate) fn scores_by_value(values: &[f64], scores: &[f64]) -> Vec<Vec<f64>> {
    let mut rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    rows.chunk_by(|&a, &b| values[a] == values[b]).map(|run| run.iter().map(|&row| scores[row]).collect()).collect()
}

/// Which rows share a value.
#[derive(Debug, Clone)]
pub(crate) struct Ties {
    /// `[rows]`: counted in the order of their first rows, with [`Self::GAP`] for an empty cell.
    pub codes: Vec<u32>,
    /// `[values]`: how many rows have each.
    pub sizes: Vec<u32>,
}

impl Ties {
    pub const GAP: u32 = u32::MAX;

    pub fn new(keys: impl Iterator<Item = Option<u64>>) -> Self {
        let mut code_of_key = HashMap::with_hasher(ahash::RandomState::new());
        let mut sizes = Vec::new();
        let mut code = |key| {
            let code = *code_of_key.entry(key).or_insert(sizes.len());
            sizes.resize(sizes.len().max(code + 1), 0);
            sizes[code] += 1;
            code as u32
        };
        Self { codes: keys.map(|key| key.map_or(Self::GAP, &mut code)).collect(), sizes }
    }

    /// Rows tie where both of their codes do.
    pub fn of_pairs(pairs: impl Iterator<Item = Option<(u32, u32)>>) -> Self {
        Self::new(pairs.map(|pair| pair.map(|(first, second)| u64::from(first) << 32 | u64::from(second))))
    }

    pub fn of(column: &Column) -> Self {
        Self::new(values_of(column).into_iter().map(|value| (!value.is_nan()).then(|| (value + 0.0).to_bits())))
    }

    /// With a value of its own for each empty cell.
    pub fn filled(&self) -> Self {
        let key = |(row, &code): (u64, &u32)| Some(if code == Self::GAP { !row } else { code.into() });
        Self::new((0..).zip(&self.codes).map(key))
    }

    pub fn values(&self) -> usize {
        self.sizes.len()
    }

    /// How many have a value.
    pub fn rows(&self) -> usize {
        self.sizes.iter().map(|&size| size as usize).sum()
    }

    /// How many rows have the value of an earlier one.
    pub fn repeats(&self) -> usize {
        self.rows() - self.values()
    }

    /// How many equally common values would make two rows tie as often.
    pub fn effective_values(&self) -> f64 {
        (self.rows() as f64).powi(2) / self.sizes.iter().map(|&size| f64::from(size).powi(2)).sum::<f64>().max(1.0)
    }

    /// Persons are many and have few rows each. With the levels of a category it is the other way round.
    pub fn are_many_and_small(&self) -> bool {
        self.values().pow(2) >= self.rows()
    }

    /// The first row of each value.
    pub fn first_rows(&self) -> Vec<usize> {
        let mut rows = Vec::with_capacity(self.values());
        for (row, &code) in self.codes.iter().enumerate() {
            rows.extend((code as usize == rows.len()).then_some(row));
        }
        rows
    }
}
