//! What an error model reads of some rows.

use std::ops::Range;

use confero_columns::Cells;

/// Some rows of a table, and what a predictor said of them.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub cells: &'a Cells<'a>,
    /// `[rows]` each. The first says where each row is in `cells`.
    pub positions: &'a [usize],
    pub mean: &'a [f64],
    pub uncertainty: Option<&'a [f64]>,
}

impl Rows<'_> {
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        Self {
            cells: self.cells,
            positions: &self.positions[range.clone()],
            mean: &self.mean[range.clone()],
            uncertainty: self.uncertainty.map(|u| &u[range]),
        }
    }
}
