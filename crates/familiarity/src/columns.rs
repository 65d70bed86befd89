//! What a site knows of each column, from its own rows alone.

use std::cmp::Reverse;

use confero_fusion::Feature;
use confero_table::{Column, Kind, Table, level_key};
use serde::{Deserialize, Serialize};

use crate::{cells::moderate, evenly, mean_and_spread};

/// Rarer levels are pooled, and then read as a level never seen, so that no answer turns on one person's row.
const FEWEST_ROWS_PER_LEVEL: usize = 3;
const MOST_LEVELS_PER_COLUMN: usize = 256;
/// Shared out over the columns of levels, to bound the size of a model.
const MOST_LEVELS: usize = 8192;
/// How many rows settle a column's resolution.
const SAMPLE_ROWS: usize = 20_000;

/// A site's feature columns, grouped by kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    pub numbers: Vec<NumberColumn>,
    pub levels: Vec<LevelColumn>,
    /// The names of columns without a filled cell.
    pub empty: Vec<String>,
}

/// A column of numbers, or of dates in seconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NumberColumn {
    pub name: String,
    pub is_date: bool,
    pub centre: f64,
    /// 0 for a constant column.
    pub spread: f64,
    /// The usual gap between distinct values; for a constant, the place of its last decimal digit.
    pub resolution: f64,
    pub has_gaps: bool,
    /// Cells beyond these are far out.
    pub bounds: [f64; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LevelColumn {
    pub name: String,
    /// The keys of the levels kept, ascending. A cell's code is its index here, or one of the two codes after.
    pub keys: Vec<String>,
    /// How many other levels were pooled.
    pub pooled: usize,
    pub has_gaps: bool,
}

/// A column in which some levels were too rare to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PooledLevels<'a> {
    pub column: &'a str,
    pub kept: usize,
    pub pooled: usize,
}

impl Columns {
    /// Summarises `rows` of every column. Columns are sorted by name, so that their order in a file changes nothing.
    pub fn new(features: &Table, rows: &[usize]) -> Self {
        let mut sorted: Vec<(&str, &Column)> = features.columns().collect();
        sorted.sort_by_cached_key(|(name, _)| confero_table::name_key(name));
        let level_columns = sorted.iter().filter(|(_, column)| matches!(column, Column::Levels(_))).count();
        let most_levels = (MOST_LEVELS / level_columns.max(1)).clamp(4, MOST_LEVELS_PER_COLUMN);
        let mut columns = Self { numbers: Vec::new(), levels: Vec::new(), empty: Vec::new() };
        for (name, column) in sorted {
            let summarised = match column {
                Column::Numbers(values) => {
                    NumberColumn::new(name, false, values, rows).map(|c| columns.numbers.push(c))
                }
                Column::Dates(values) => NumberColumn::new(name, true, values, rows).map(|c| columns.numbers.push(c)),
                Column::Levels(levels) => {
                    LevelColumn::new(name, levels, rows, most_levels).map(|c| columns.levels.push(c))
                }
            };
            if summarised.is_none() {
                columns.empty.push(name.to_owned());
            }
        }
        columns
    }

    /// The names and kinds, which are all that a profile tells of the columns.
    pub fn features(&self) -> Vec<Feature> {
        let numbers = self.numbers.iter().map(|c| (&c.name, if c.is_date { Kind::Date } else { Kind::Number }));
        let levels = self.levels.iter().map(|column| (&column.name, Kind::Level));
        let all = numbers.chain(levels).chain(self.empty.iter().map(|name| (name, Kind::Empty)));
        all.map(|(name, kind)| Feature { name: name.clone(), kind }).collect()
    }

    pub fn pooled_levels(&self) -> impl Iterator<Item = PooledLevels<'_>> {
        let pooling = self.levels.iter().filter(|column| column.pooled > 0);
        pooling.map(|column| PooledLevels { column: &column.name, kept: column.keys.len(), pooled: column.pooled })
    }
}

impl NumberColumn {
    /// `None` if no cell is filled.
    fn new(name: &str, is_date: bool, values: &[f64], rows: &[usize]) -> Option<Self> {
        let filled: Vec<f64> = rows.iter().map(|&row| moderate(values[row])).filter(|value| !value.is_nan()).collect();
        let (lowest, highest) = (filled.iter().copied().reduce(f64::min)?, filled.iter().copied().reduce(f64::max)?);
        let (centre, spread) = mean_and_spread(filled.iter().copied());
        let resolution = resolution(evenly(&filled, SAMPLE_ROWS));
        // Whole deviations from the centre, so that a bound does not give away the most extreme row.
        let unit = spread.max(resolution);
        let reach = |extreme: f64| unit * (((extreme - centre).abs() / unit).ceil() + 2.0);
        let (bounds, has_gaps) = ([centre - reach(lowest), centre + reach(highest)], filled.len() < rows.len());
        Some(Self { name: name.to_owned(), is_date, centre, spread, resolution, has_gaps, bounds })
    }

    /// In deviations from the centre; 0 for an empty cell or a constant column.
    pub fn standardise(&self, value: f64) -> f64 {
        if value.is_nan() || self.spread == 0.0 { 0.0 } else { (value - self.centre) / self.spread }
    }

    /// As [`Self::standardise`], softly clipped to ±3.
    pub fn clip(&self, value: f64) -> f64 {
        let z = self.standardise(value).clamp(-1e9, 1e9);
        z / (1.0 + z * z / 9.0).sqrt()
    }
}

fn resolution(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.dedup();
    let mut gaps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_by(f64::total_cmp);
    let is_last_place = |place: &f64| ((values[0] / place).round() * place - values[0]).abs() <= 1e-9 * values[0].abs();
    let last_place = || (0..9).map(|digits| 10f64.powi(-digits)).find(is_last_place).unwrap_or(1e-9);
    gaps.get(gaps.len() / 2).copied().unwrap_or_else(last_place).max(1e-100)
}

impl LevelColumn {
    /// `None` if no cell is filled.
    fn new(name: &str, levels: &confero_table::Levels, rows: &[usize], most: usize) -> Option<Self> {
        let (mut counts, mut has_gaps) = (vec![0; levels.texts().len()], false);
        for &row in rows {
            match counts.get_mut(levels.codes()[row] as usize) {
                Some(count) => *count += 1,
                None => has_gaps = true,
            }
        }
        let present = counts.iter().filter(|&&count| count > 0).count();
        let common = counts.iter().zip(levels.texts()).filter(|(count, _)| **count >= FEWEST_ROWS_PER_LEVEL);
        let mut ranked: Vec<_> = common.map(|(count, text)| (Reverse(count), level_key(text))).collect();
        ranked.sort();
        let mut keys: Vec<String> = ranked.into_iter().take(most).map(|(_, key)| key).collect();
        keys.sort();
        (present > 0).then(|| Self { name: name.to_owned(), pooled: present - keys.len(), keys, has_gaps })
    }

    /// The code of a pooled or unseen level.
    pub fn other_code(&self) -> usize {
        self.keys.len()
    }

    /// The code of an empty cell, which is the last.
    pub fn gap_code(&self) -> usize {
        self.keys.len() + 1
    }
}
