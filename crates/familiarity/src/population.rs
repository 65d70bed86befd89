//! How a row compares with a site's own.

use confero_fusion::{Answers, FarOut};
use confero_table::name_key;
use rand::{Rng, seq::SliceRandom};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Cells, Columns,
    density::{Compared, Density, choose},
};

/// The share of a site's own new rows that it calls unfamiliar.
const UNFAMILIAR_SHARE: f64 = 0.01;
/// A density is fitted to at most this many rows, and this many cells.
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 4_000_000;

/// A site's columns, and the density of its rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Population {
    columns: Columns,
    density: Density,
    /// The lowest log-density of a familiar row.
    least_familiar: f64,
    membership_auc: f64,
}

impl Population {
    /// Fits `rows`, at least two, of `cells`.
    pub fn fit(columns: Columns, cells: &Cells<'_>, rows: &[usize], rng: &mut impl Rng) -> Self {
        let width = columns.numbers.len() + columns.levels.iter().map(|column| column.gap_code()).sum::<usize>();
        let mut rows = rows.to_vec();
        rows.shuffle(rng);
        rows.truncate((MOST_CELLS / width.max(1)).clamp(500, MOST_ROWS));
        let mut choice = choose(&columns, cells, &rows, rng.next_u64());
        choice.held_out.sort_by(f64::total_cmp);
        let rank = (UNFAMILIAR_SHARE * (choice.held_out.len() + 1) as f64) as usize;
        let least_familiar = choice.held_out[rank.saturating_sub(1)];
        Self { columns, density: choice.density, least_familiar, membership_auc: choice.membership_auc }
    }

    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// How well the log-density tells the rows that it was fitted to from others.
    pub fn membership_auc(&self) -> f64 {
        self.membership_auc
    }

    /// Whether a population that was read from a file is safe to use.
    pub fn is_consistent(&self) -> bool {
        let is_searchable = |keys: &[String]| keys.is_sorted() && keys.len() < usize::from(u16::MAX) - 1;
        self.columns.levels.iter().all(|column| is_searchable(&column.keys)) && self.density.fits(&self.columns)
    }

    /// Completes a predictor's `mean` and `uncertainty` for every row of `cells`.
    pub fn answers(
        &self,
        cells: &Cells<'_>,
        uncompared: &[String],
        mean: Vec<f64>,
        uncertainty: Option<Vec<f64>>,
    ) -> Answers {
        let rows: Vec<usize> = (0..mean.len()).collect();
        let log_density = |compared: &Compared| -> Vec<f64> {
            rows.par_chunks(256).flat_map_iter(|rows| self.density.log_densities(cells, rows, compared)).collect()
        };
        let keys: Vec<String> = uncompared.iter().map(|name| name_key(name)).collect();
        let all = Compared::all(&self.columns);
        let shared = Compared::new(&self.columns, |name| keys.is_empty() || !keys.contains(&name_key(name)));
        let own = log_density(&all);
        Answers {
            familiar: Some(own.iter().map(|&density| density >= self.least_familiar).collect()),
            log_density: Some(if shared == all { own } else { log_density(&shared) }),
            far_out: Some(self.far_out(cells, rows.len())),
            mean,
            uncertainty,
        }
    }

    fn far_out(&self, cells: &Cells<'_>, rows: usize) -> Vec<FarOut> {
        let of_column = |(index, column): (usize, &crate::NumberColumn)| {
            let is_far = |value: f64| value < column.bounds[0] || value > column.bounds[1];
            let rows: Vec<u32> = (0..rows as u32).filter(|&row| is_far(cells.number(index, row as usize))).collect();
            (!rows.is_empty()).then(|| FarOut { column: column.name.clone(), rows })
        };
        self.columns.numbers.iter().enumerate().filter_map(of_column).collect()
    }
}
