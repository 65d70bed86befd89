//! A mixture of Student t components, one per group of a site's rows.
//!
//! It is a density in the columns' own units, so sites compare without any pooled statistic.

mod choice;
mod component;
mod correlation;
mod distance;
mod groups;
mod pattern;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

pub(crate) use choice::choose;
use component::{Component, Marginal};
use distance::distances;
use pattern::{Pattern, for_each_pattern};

use crate::{
    Cells, Columns,
    vectors::{exp, ln, vectorised},
};

/// The terms of this many rows stay in the nearest cache.
const BLOCK_ROWS: usize = 128;

/// Its fields, and those of its parts, are stored as they are: another kind of density is another type.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Density {
    components: Vec<Component>,
}

/// The indices of the columns, by kind, that a log-density covers. The others are integrated out.
#[derive(PartialEq)]
pub(crate) struct Compared {
    /// One flag per column of numbers.
    numbers: Vec<bool>,
    levels: Vec<usize>,
}

impl Compared {
    pub(crate) fn new(columns: &Columns, covers: impl Fn(&str) -> bool) -> Self {
        Self {
            numbers: columns.numbers.iter().map(|column| covers(&column.name)).collect(),
            levels: (0..columns.levels.len()).filter(|&column| covers(&columns.levels[column].name)).collect(),
        }
    }

    pub(crate) fn all(columns: &Columns) -> Self {
        Self::new(columns, |_| true)
    }
}

impl Density {
    /// `[rows]`. A row gives the same bits whichever rows come with it.
    pub(crate) fn log_densities(&self, cells: &Cells<'_>, rows: &[usize], compared: &Compared) -> Vec<f64> {
        self.log_densities_at(Level::new(), cells, rows, compared)
    }

    fn log_densities_at(&self, level: Level, cells: &Cells<'_>, rows: &[usize], compared: &Compared) -> Vec<f64> {
        let mut log_densities = vec![0.0; rows.len()];
        let mut terms = Vec::new();
        for_each_pattern(cells, rows, compared, |pattern: &Pattern, places: &[usize]| {
            let marginals: Vec<Marginal<'_>> = self.components.iter().map(|each| each.marginal(pattern)).collect();
            for places in places.chunks(BLOCK_ROWS) {
                let block: Vec<usize> = places.iter().map(|&place| rows[place]).collect();
                terms.resize(marginals.len() * block.len(), 0.0);
                distances(level, &marginals, &pattern.filled, cells, &block, &mut terms);
                for (marginal, terms) in marginals.iter().zip(terms.chunks_exact_mut(block.len())) {
                    marginal.finish(cells, &block, &compared.levels, terms);
                }
                places.iter().zip(log_sum_exp(&terms, block.len())).for_each(|(&at, sum)| log_densities[at] = sum);
            }
        });
        log_densities
    }

    pub(crate) fn fits(&self, columns: &Columns) -> bool {
        !self.components.is_empty() && self.components.iter().all(|component| component.fits(columns))
    }
}

/// Of each row of `[components, rows]` terms, in the first `rows` places.
fn log_sum_exp(terms: &[f64], rows: usize) -> [f64; BLOCK_ROWS] {
    vectorised(
        #[inline(always)]
        || {
            let mut tops = [f64::NEG_INFINITY; BLOCK_ROWS];
            for terms in terms.chunks_exact(rows) {
                for (top, term) in tops.iter_mut().zip(terms) {
                    *top = top.max(*term);
                }
            }
            let mut sums = [0.0; BLOCK_ROWS];
            for terms in terms.chunks_exact(rows) {
                for ((sum, term), top) in sums.iter_mut().zip(terms).zip(&tops) {
                    *sum += exp(term - top);
                }
            }
            for (top, sum) in tops.iter_mut().zip(&sums[..rows]) {
                *top += ln(*sum);
            }
            tops
        },
    )
}
