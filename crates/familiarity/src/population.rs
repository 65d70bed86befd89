//! How a row compares with a site's own.

use confero_answers::{Answers, FarOut};
use confero_columns::{Cells, Columns};
use confero_split::Split;
use confero_table::{Structure, name_key};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{choice::choose, mixture::Density, pattern::Compared};

/// The share of a site's own new rows that it calls unfamiliar.
const UNFAMILIAR_SHARE: f64 = 0.01;
/// The log of the chance that a column which was always empty is filled. Its value then has a distribution with no
/// scale.
const LOG_SURPRISE: f64 = -10.0;
/// A typical cell's log-density, in units of its column's standard deviation: that of a normal distribution.
const TYPICAL_CELL: f64 = -1.42;
/// A density is fitted to at most this many rows, and this many cells.
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 4_000_000;
/// A thread takes this many queries at a time.
const PART_ROWS: usize = 1_024;

/// A site's columns, and the density of its rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Population {
    columns: Columns,
    density: Density,
    /// The lowest log-density of a familiar row.
    least_familiar: f64,
}

impl Population {
    /// Fits `rows`, at least two, of `cells`.
    pub fn fit(columns: Columns, cells: &Cells<'_>, rows: &[usize], structure: &Structure, rng: &mut impl Rng) -> Self {
        let width = columns.numbers.len() + columns.levels.iter().map(|column| column.gap_code()).sum::<usize>();
        let most_rows = (MOST_CELLS / width.max(1)).clamp(500, MOST_ROWS);
        let split = Split::new(rows, structure, rng).at_most(most_rows);
        let choice = choose(&columns, cells, &split, rng.next_u64());
        let mut held_out = as_if_filled(choice.held_out, &columns, cells, &choice.held_out_rows);
        held_out.sort_by(f64::total_cmp);
        let rank = (UNFAMILIAR_SHARE * (held_out.len() + 1) as f64) as usize;
        let least_familiar = held_out[rank.saturating_sub(1)];
        Self { columns, density: choice.density, least_familiar }
    }

    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Whether a population that was read from a file is safe to use.
    pub fn is_consistent(&self) -> bool {
        self.columns.is_consistent() && self.density.fits(&self.columns)
    }

    /// The answers to every row of `cells`, but for a predictor's estimates.
    pub fn answers(&self, cells: &Cells<'_>, uncompared: &[String]) -> Answers {
        let rows: Vec<usize> = (0..cells.rows).collect();
        let log_density = |compared: &Compared| -> Vec<f64> {
            let of_part = |rows| self.density.log_densities(cells, rows, compared);
            rows.par_chunks(PART_ROWS).map(of_part).collect::<Vec<_>>().concat()
        };
        let keys: Vec<String> = uncompared.iter().map(|name| name_key(name)).collect();
        let is_compared = |name: &str| keys.is_empty() || !keys.contains(&name_key(name));
        let (all, shared) = (Compared::all(&self.columns), Compared::new(&self.columns, is_compared));
        let own = log_density(&all);
        let filled = as_if_filled(own.clone(), &self.columns, cells, &rows);
        let familiar = filled.into_iter().map(|log_density| log_density >= self.least_familiar).collect();
        let mut compared = if shared == all { own } else { log_density(&shared) };
        for (column, _) in self.columns.empty.iter().enumerate().filter(|(_, name)| is_compared(name)) {
            let filled = (0..).map(|row| cells.unexpected(column, row));
            for (density, value) in compared.iter_mut().zip(filled).filter(|(_, value)| !value.is_nan()) {
                *density += LOG_SURPRISE - value.abs().ln_1p();
            }
        }
        Answers {
            familiar: Some(familiar),
            log_density: Some(compared),
            far_out: Some(self.far_out(cells)),
            unseen: Some(self.unseen(cells, rows.len())),
            ..Answers::default()
        }
    }

    fn far_out(&self, cells: &Cells<'_>) -> Vec<FarOut> {
        let of_column = |(index, column): (usize, &confero_columns::NumberColumn)| {
            let rows = column.far_out(cells.numbers(index));
            (!rows.is_empty()).then(|| FarOut { column: column.name.clone(), rows })
        };
        self.columns.numbers.iter().enumerate().filter_map(of_column).collect()
    }

    /// A pooled level has the code of an unseen one, so nothing here tells that a site has it.
    fn unseen(&self, cells: &Cells<'_>, rows: usize) -> Vec<FarOut> {
        let mut unseen = Vec::new();
        for (index, column) in self.columns.levels.iter().enumerate() {
            let is_unseen = |&row: &u32| cells.code(index, row as usize) == column.other_code();
            unseen.push(FarOut { column: column.name.clone(), rows: (0..rows as u32).filter(is_unseen).collect() });
        }
        unseen.retain(|cells| !cells.rows.is_empty());
        unseen
    }
}

/// The `log_densities` of `rows` with a typical cell in each empty one. Densities over different columns have different
/// units, so only then can one threshold serve every row.
fn as_if_filled(mut log_densities: Vec<f64>, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<f64> {
    for (index, column) in columns.numbers.iter().enumerate().filter(|(index, _)| cells.has_gaps(*index)) {
        let typical = TYPICAL_CELL - column.sd.max(column.resolution).ln();
        let empty = log_densities.iter_mut().zip(rows).filter(|(_, row)| cells.number(index, **row).is_nan());
        empty.for_each(|(log_density, _)| *log_density += typical);
    }
    log_densities
}
