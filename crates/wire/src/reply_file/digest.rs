//! Tells which queries a reply answers.
//!
//! The file of queries may have been through a spreadsheet, which rounds numbers and respells cells. Rounding changes
//! any hash, so levels and gaps are hashed, but numbers and dates are summed under fixed weights and compared with a
//! tolerance.

use confero_cells::{Notation, TableReader};
use confero_notice::Notice;
use confero_table::{Column, Feature, Kind, Table, level_key};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// By how much of its size a cell may have moved, on average.
const TOLERANCE: f64 = 1e-6;
/// Its multiples are spread evenly over the fractions, so any two rows have different weights.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct QueryDigest {
    pub rows: usize,
    /// Those that the site read.
    columns: Vec<ColumnDigest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ColumnDigest {
    #[serde(flatten)]
    feature: Feature,
    hash: String,
    sum: f64,
}

impl QueryDigest {
    pub fn of<'a>(queries: &Table, features: impl Iterator<Item = &'a Feature>) -> Result<Self, Notice> {
        let digest = |feature| Ok(ColumnDigest::of(feature, &as_read(queries, feature)?));
        Ok(Self { rows: queries.rows(), columns: features.map(digest).collect::<Result<_, Notice>>()? })
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// An error says what differs.
    pub fn require_same(&self, queries: &Table) -> Result<(), String> {
        if self.rows != queries.rows() {
            return Err(format!("it has {} rows, and they have {}", self.rows, queries.rows()));
        }
        let differs = |digest: &&ColumnDigest| !as_read(queries, &digest.feature).is_ok_and(|it| digest.is_of(&it));
        match self.columns.iter().find(differs) {
            Some(digest) => Err(format!("column {:?} has other cells, or another order", digest.feature.name)),
            None => Ok(()),
        }
    }
}

impl ColumnDigest {
    fn of(feature: &Feature, column: &Column) -> Self {
        let mut hasher = Sha256::new();
        for row in 0..column.rows() {
            match column {
                Column::Levels(levels) => hasher.update(levels.text(row).map(level_key).unwrap_or_default() + "\n"),
                _ => hasher.update([u8::from(column.is_filled(row))]),
            }
        }
        let hash = format!("{:.16x}", hasher.finalize());
        Self { feature: feature.clone(), hash, sum: terms(column).sum() }
    }

    fn is_of(&self, column: &Column) -> bool {
        let Self { hash, sum, .. } = Self::of(&self.feature, column);
        hash == self.hash && (sum - self.sum).abs() <= TOLERANCE * terms(column).map(f64::abs).sum::<f64>()
    }
}

/// Each number or date times a weight from -1 to 1, over the number of rows, which keeps the sum finite.
fn terms(column: &Column) -> impl Iterator<Item = f64> {
    let values = match column {
        Column::Numbers(values) | Column::Dates(values) => &values[..],
        Column::Levels(_) => &[],
    };
    let weight = |row: usize| (2.0 * ((row + 1) as f64 * GOLDEN_RATIO).fract() - 1.0) / values.len() as f64;
    values.iter().enumerate().filter(|(_, value)| !value.is_nan()).map(move |(row, value)| weight(row) * value)
}

/// The column as a site with this feature reads it from a file.
fn as_read(queries: &Table, Feature { name, kind }: &Feature) -> Result<Column, Notice> {
    let cells = queries.get(name).cloned().unwrap_or_else(|| Column::Numbers(vec![f64::NAN; queries.rows()]));
    let mut reader = TableReader::new(queries.rows(), &Notation::default());
    let read = reader.add_typed(name, Some(*kind), cells).and_then(|()| reader.finish());
    let table = read.map_err(|error| Notice::of_error(&error))?.table;
    let column = table.get(name).expect("it was added");
    Ok(if *kind == Kind::Level { Column::Levels(column.levels().into_owned()) } else { column.clone() })
}
