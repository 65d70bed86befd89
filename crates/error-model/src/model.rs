//! Each row's scales under a fitted error model, a block of rows at a time.

mod fit;

use confero_columns::Columns;
use confero_statistics::vectors::{exp, vectorised};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ErrorScales, Rows,
    curves::{Curve, Input},
    gaps::Gaps,
    ranges::Range,
    variance::{LEAST_SCALE, MOST_SCALE},
};
pub use fit::{ErrorSample, own_share};

const BLOCK_ROWS: usize = 512;
/// No row's noise is further from the usual than this, in logs.
const MOST_LOG: f64 = 7.0;

/// A row's variance on each side is that of its noise, plus that of its gaps, plus that of its distance past the data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorModel {
    /// The noise of a usual row, below and above.
    noise: [f64; 2],
    /// Before any curve, the noise's variance is in proportion to u plus this.
    usual_uncertainty: Option<f64>,
    curves: Vec<Curve>,
    gaps: Gaps,
    ranges: Vec<Range>,
    own_share: f64,
}

impl ErrorModel {
    /// Whether an error model that was read from a file is safe to use.
    pub fn fits(&self, columns: &Columns) -> bool {
        self.noise.iter().all(|noise| (LEAST_SCALE..=MOST_SCALE).contains(noise))
            && self.usual_uncertainty.is_none_or(|usual| usual > 0.0)
            && self.curves.iter().all(|curve| curve.fits(columns))
            && self.gaps.fits(columns)
            && self.ranges.len() == columns.numbers.len()
            && self.ranges.iter().all(Range::is_sound)
            && (0.0..=1.0).contains(&self.own_share)
    }

    pub fn scales(&self, rows: &Rows<'_>) -> ErrorScales {
        let [mut below, mut above, mut own_share] = [(); 3].map(|()| vec![0.0; rows.positions.len()]);
        let blocks = [&mut below, &mut above, &mut own_share].map(|values| values.par_chunks_mut(BLOCK_ROWS));
        <(_, _, _)>::from(blocks).into_par_iter().enumerate().for_each(|(block, (below, above, own_share))| {
            let start = block * BLOCK_ROWS;
            self.fill(&rows.part(start..start + below.len()), below, above, own_share);
        });
        ErrorScales { below, above, own_share }
    }

    /// `below` and `above` start at 0, and first gather the curves.
    fn fill(&self, rows: &Rows<'_>, below: &mut [f64], above: &mut [f64], own_shares: &mut [f64]) {
        self.curves.iter().for_each(|curve| curve.add_to(rows, below, above));
        let (unknown, by_uncertainty) = (self.unknown(rows), self.by_uncertainty(rows));
        vectorised(
            #[inline(always)]
            || {
                let outputs = below.iter_mut().zip(above).zip(own_shares);
                for (((below, above), own_share), (&unknown, &common)) in
                    outputs.zip(unknown.iter().zip(&by_uncertainty))
                {
                    let noise = self.noise_at(common, [*below, *above]);
                    [*below, *above] = widened(noise, unknown);
                    // Other sites lack the same cells and go as flat past the data, so only the noise has a part of
                    // its own.
                    *own_share = self.own_share * ((noise[0] + noise[1]) / (*below + *above)).min(1.0).powi(2);
                }
            },
        );
    }

    /// `[rows]`: the factor that u puts on the noise.
    fn by_uncertainty(&self, rows: &Rows<'_>) -> Vec<f64> {
        match rows.uncertainty.zip(self.usual_uncertainty) {
            Some((all, usual)) => all.iter().map(|u| (0.5 + 0.5 * u / usual).min(1e12).sqrt()).collect(),
            None => vec![1.0; rows.positions.len()],
        }
    }

    /// Below and above, for a row whose curves add up to `logs`.
    #[inline(always)]
    fn noise_at(&self, by_uncertainty: f64, logs: [f64; 2]) -> [f64; 2] {
        let [below, above] = factors(logs);
        [self.noise[0] * by_uncertainty * below, self.noise[1] * by_uncertainty * above]
    }

    /// `[rows]`: the variance from a row's gaps, and from its distance past the data.
    fn unknown(&self, rows: &Rows<'_>) -> Vec<f64> {
        let mut variances = self.gaps.variances(rows.cells, rows.positions);
        for (column, range) in self.ranges.iter().enumerate() {
            let cells = rows.cells.numbers(column);
            range.add_to(rows.positions.iter().map(|&row| cells[row]), &mut variances);
        }
        variances
    }
}

impl Curve {
    /// Adds each row's values to `below` and `above`.
    fn add_to(&self, rows: &Rows<'_>, below: &mut [f64], above: &mut [f64]) {
        match (&self.input, rows.uncertainty) {
            (Input::Mean { knots }, _) => self.add_ramps(knots, rows.mean, below, above),
            (Input::Uncertainty { knots }, Some(u)) => self.add_ramps(knots, u, below, above),
            (Input::Number { column, knots }, _) => {
                let all = rows.cells.numbers(*column);
                self.add_ramps(knots, &rows.positions.iter().map(|&row| all[row]).collect::<Vec<_>>(), below, above);
            }
            (Input::Uncertainty { .. }, None) | (Input::Level { .. }, _) => {
                for (index, (below, above)) in below.iter_mut().zip(above).enumerate() {
                    let values = self.input.place(rows, index).read(&self.values);
                    [*below, *above] = [*below + values[0], *above + values[1]];
                }
            }
        }
    }

    /// A curve is its first value plus a ramp between each two knots, so no row needs a search.
    fn add_ramps(&self, knots: &[f64], inputs: &[f64], below: &mut [f64], above: &mut [f64]) {
        let (first, of_gap) = (self.values[0], self.values[knots.len()]);
        vectorised(
            #[inline(always)]
            || {
                for ((below, above), input) in below.iter_mut().zip(&mut *above).zip(inputs) {
                    *below += if input.is_nan() { of_gap[0] } else { first[0] };
                    *above += if input.is_nan() { of_gap[1] } else { first[1] };
                }
                for (ends, values) in knots.windows(2).zip(self.values.windows(2)) {
                    let (low, high) = (ends[0], ends[1]);
                    let steepness = (high - low).recip().min(f64::MAX);
                    let rises = [values[1][0] - values[0][0], values[1][1] - values[0][1]];
                    for ((below, above), input) in below.iter_mut().zip(&mut *above).zip(inputs) {
                        // An empty cell is at the low end.
                        let share = (input.max(low).min(high) - low) * steepness;
                        *below += share * rises[0];
                        *above += share * rises[1];
                    }
                }
            },
        );
    }
}

/// From a sum of curves to the factors on the noise.
#[inline(always)]
fn factors([below, above]: [f64; 2]) -> [f64; 2] {
    [exp(below.clamp(-MOST_LOG, MOST_LOG)), exp(above.clamp(-MOST_LOG, MOST_LOG))]
}

#[inline(always)]
fn widened([below, above]: [f64; 2], variance: f64) -> [f64; 2] {
    [(below * below + variance).sqrt().min(MOST_SCALE), (above * above + variance).sqrt().min(MOST_SCALE)]
}

#[cfg(test)]
mod tests {
    use confero_table::{Column, Table};

    use super::*;
    use confero_columns::{Cells, Columns};

    #[test]
    fn ramps_give_the_values_that_were_fitted_by_places() {
        let mut inputs: Vec<f64> = (-20..60).map(|step| f64::from(step) / 8.0).collect();
        inputs.extend([f64::NAN, -1e100, 1e100]);
        let table = Table::new([("x", Column::Numbers(inputs.clone()))]).unwrap();
        let positions: Vec<usize> = (0..inputs.len()).rev().collect();
        let cells = Cells::new(&Columns::new(&table, &positions), &table);
        let knots = || vec![-1.0, 0.0, 0.3, 5.0];
        let values = vec![[0.5, -1.0], [2.0, 0.0], [-3.0, 0.25], [1.0, 4.0], [6.0, -6.0]];
        let kinds = [
            Input::Mean { knots: knots() },
            Input::Uncertainty { knots: knots() },
            Input::Number { column: 0, knots: knots() },
        ];
        for curve in kinds.map(|input| Curve { input, values: values.clone() }) {
            for uncertainty in [Some(&inputs[..]), None] {
                let rows = Rows { cells: &cells, positions: &positions, mean: &inputs, uncertainty };
                let (mut below, mut above) = (vec![0.0; inputs.len()], vec![0.0; inputs.len()]);
                curve.add_to(&rows, &mut below, &mut above);
                for index in 0..inputs.len() {
                    let plain = curve.input.place(&rows, index).read(&values);
                    assert!((below[index] - plain[0]).abs() + (above[index] - plain[1]).abs() < 1e-6, "{curve:?}");
                }
            }
        }
    }
}
