//! A table as points in a Euclidean space.

use std::cmp::Reverse;

use confero_table::{Column, Levels, Table};

use crate::statistics::mean_and_sd;

/// Rarer levels of a column get no indicator, so that identifiers do not blow up the width.
const MOST_INDICATORS: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub struct Points {
    /// At least 1.
    pub(super) width: usize,
    /// `[rows, width]`.
    pub(super) values: Vec<f32>,
}

impl Points {
    /// Every varying column at unit variance, with empty cells at the mean and levels as indicators.
    pub fn standardised(table: &Table) -> Self {
        let mut axes: Vec<Vec<f32>> = Vec::new();
        for (_, column) in table.columns() {
            match column {
                Column::Numbers(cells) | Column::Dates(cells) => axes.extend(standardised(cells)),
                Column::Levels(levels) => axes.extend(indicators(levels).filter_map(|cells| standardised(&cells))),
            }
        }
        if axes.is_empty() {
            axes.push(vec![0.0; table.rows()]);
        }
        let mut values = Vec::with_capacity(table.rows() * axes.len());
        (0..table.rows()).for_each(|row| values.extend(axes.iter().map(|axis| axis[row])));
        Self { width: axes.len(), values }
    }

    /// Columns `pc1`, `pc2` and so on.
    pub fn to_table(&self) -> Table {
        let column = |axis: usize| Column::Numbers(self.iter().map(|point| point[axis].into()).collect());
        Table::new((0..self.width).map(|axis| (format!("pc{}", axis + 1), column(axis))))
            .expect("the names differ and the lengths agree")
    }

    pub(crate) fn point(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub(super) fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    pub(super) fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    #[cfg(test)]
    pub(super) fn from_rows(rows: &[Vec<f32>]) -> Self {
        Self { width: rows[0].len(), values: rows.concat() }
    }
}

fn standardised(cells: &[f64]) -> Option<Vec<f32>> {
    let (mean, sd) = mean_and_sd(cells);
    let scaled = |cell: &f64| Some((cell - mean) / sd).filter(|z| z.is_finite()).unwrap_or(0.0) as f32;
    (sd > 0.0).then(|| cells.iter().map(scaled).collect())
}

/// One 0-or-1 column per level but the most common, which the others imply.
fn indicators(levels: &Levels) -> impl Iterator<Item = Vec<f64>> {
    let empty = levels.texts().len();
    let slot = move |code: u32| (code as usize).min(empty);
    let mut counts = vec![0_usize; empty + 1];
    levels.codes().iter().for_each(|&code| counts[slot(code)] += 1);
    let mut order: Vec<usize> = (0..counts.len()).collect();
    order.sort_by_key(|&level| Reverse(counts[level]));
    let indicator = move |level| levels.codes().iter().map(|&code| f64::from(slot(code) == level)).collect();
    order.into_iter().skip(1).take(MOST_INDICATORS).map(indicator)
}

/// Sums in four lanes, which the compiler turns into vector instructions.
pub(super) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_constants_fills_gaps_and_gives_levels_indicators() {
        let table = Table::new([
            ("constant", Column::Numbers(vec![7.0; 4])),
            ("gappy", Column::Numbers(vec![1.0, f64::NAN, 3.0, f64::NAN])),
            ("colour", Column::Levels(["red", "red", "blue", "blue"].map(Some).into_iter().collect())),
        ]);
        let expected = [vec![-1.0, -1.0], vec![0.0, -1.0], vec![1.0, 1.0], vec![0.0, 1.0]];
        assert_eq!(Points::standardised(&table.unwrap()), Points::from_rows(&expected));
    }
}
