//! What a site knows of each column, from its own rows alone.

use std::{cmp::Reverse, collections::HashSet};

use confero_table::{Column, Feature, Kind, Structure, Table, level_key, lists_name, name_key};
use serde::{Deserialize, Serialize};

use crate::{ColumnScale, NumberColumn};

/// Rarer levels are pooled, and then read as a level never seen, so that no answer turns on one person's row.
/// A group counts as one row.
pub const FEWEST_ROWS_PER_LEVEL: usize = 3;
const MOST_LEVELS_PER_COLUMN: usize = 256;
/// Shared out over the columns of levels, to bound the size of a model.
const MOST_LEVELS: usize = 8192;

/// A site's feature columns, grouped by kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    pub numbers: Vec<NumberColumn>,
    pub levels: Vec<LevelColumn>,
    /// The names of columns without a filled cell.
    pub empty: Vec<String>,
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

impl Columns {
    /// Summarises `rows` of every column. Columns are sorted by name, so that their order in a file changes nothing.
    pub fn new(features: &Table, rows: &[usize]) -> Self {
        Self::framed(features, rows, None, &Structure::NONE)
    }

    /// As [`Self::new`], for rows that may have groups or times. `time` names the column of `structure`'s times.
    pub fn framed(features: &Table, rows: &[usize], time: Option<&str>, structure: &Structure) -> Self {
        let mut sorted: Vec<(&str, &Column)> = features.columns().collect();
        sorted.sort_by_cached_key(|(name, _)| name_key(name));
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
                    LevelColumn::new(name, levels, rows, structure, most_levels).map(|c| columns.levels.push(c))
                }
            };
            if summarised.is_none() {
                columns.empty.push(name.to_owned());
            }
        }
        if let Some((column, times)) =
            columns.numbers.iter_mut().find(|it| lists_name(time, &it.name)).zip(structure.times.as_ref())
        {
            // Whatever comes after the last time seen is far out, and so named.
            column.bounds[1] = rows.iter().map(|&row| times[row]).fold(f64::MIN, f64::max);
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

    /// Whether columns that were read from a file are safe to use.
    pub fn is_consistent(&self) -> bool {
        self.levels.iter().all(|column| column.keys.is_sorted() && column.keys.len() < usize::from(u16::MAX) - 1)
    }

    /// Of the columns of numbers, but not of dates, whose unit is fixed. Nor of a column in which only a few rows
    /// differ from the rest, since its standard deviation would count them.
    pub fn scales(&self) -> Vec<ColumnScale> {
        let is_sparse = |column: &NumberColumn| column.sd > 0.0 && column.sd < column.resolution / 4.0;
        self.numbers.iter().filter(|column| !column.is_date && !is_sparse(column)).map(NumberColumn::scale).collect()
    }
}

impl LevelColumn {
    /// `None` if no cell is filled.
    fn new(
        name: &str,
        levels: &confero_table::Levels,
        rows: &[usize],
        structure: &Structure,
        most: usize,
    ) -> Option<Self> {
        let (mut counts, mut has_gaps) = (vec![0; levels.texts().len()], false);
        let mut counted = HashSet::new();
        let is_new =
            |&&row: &&usize| structure.groups.as_ref().is_none_or(|it| counted.insert((it[row], levels.codes()[row])));
        for &row in rows.iter().filter(is_new) {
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
