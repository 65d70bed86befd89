//! A mixture of Student t components, one per group of a site's rows.

#[cfg(test)]
mod tests;

use confero_columns::{Cells, Columns};
use confero_statistics::vectors::{exp, ln, vectorised};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use crate::{
    component::{Component, Marginal},
    distance::distances,
    pattern::{Compared, Pattern, for_each_pattern},
};

/// The terms of this many rows stay in the nearest cache.
const BLOCK_ROWS: usize = 128;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Density {
    pub components: Vec<Component>,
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
