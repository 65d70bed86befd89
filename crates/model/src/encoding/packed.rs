//! Encoded rows, as networks and trees read them.

use confero_familiarity::{Cells, Columns};
use confero_net::{Inputs, PackedRows, Spread};

use super::{BLOCK_ROWS, Encoding};

/// Some rows with their terms packed, which takes no more memory than their cells. Rows count from 0.
pub(crate) struct Packed {
    width: usize,
    layout: Vec<Spread>,
    is_plain: bool,
    has_bins: bool,
    /// `[rows, layout]`.
    values: Vec<f32>,
}

impl Packed {
    pub(super) fn new(encoding: &Encoding, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Self {
        let layout: Vec<Spread> = encoding.layout().collect();
        let mut values = vec![0.0; rows.len() * layout.len()];
        let mut of_term = [0.0; 2 * BLOCK_ROWS];
        for (rows, block) in rows.chunks(BLOCK_ROWS).zip(values.chunks_mut(BLOCK_ROWS * layout.len().max(1))) {
            let mut position = 0;
            for term in &encoding.terms {
                let of_term = &mut of_term[..term.layout().len() * rows.len()];
                term.pack(columns, cells, rows, of_term);
                for column in of_term.chunks_exact(rows.len()) {
                    block.chunks_exact_mut(layout.len()).zip(column).for_each(|(row, &value)| row[position] = value);
                    position += 1;
                }
            }
        }
        let has_bins = layout.iter().any(|spread| matches!(spread, Spread::Ramps(_)));
        let is_plain = layout.iter().all(|&spread| spread == Spread::Plain);
        Self { width: encoding.width(), layout, is_plain, has_bins, values }
    }

    fn rows(&self) -> PackedRows<'_> {
        PackedRows { layout: &self.layout, values: &self.values }
    }
}

impl Inputs for Packed {
    fn width(&self) -> usize {
        self.width
    }

    fn write_row(&self, row: usize, inputs: &mut [f32]) {
        if self.is_plain {
            inputs.copy_from_slice(&self.values[row * self.width..][..self.width]);
        } else {
            self.rows().spread_row(row, inputs);
        }
    }

    /// Without bins there is little to gain, and recipe `thesis` keeps the sums of a plain network.
    fn packed(&self) -> Option<PackedRows<'_>> {
        self.has_bins.then(|| self.rows())
    }
}

/// The rows of a table that is too large to be held twice. Each is encoded when it is needed.
pub(super) struct OnDemand<'a> {
    pub encoding: &'a Encoding,
    pub columns: &'a Columns,
    pub cells: &'a Cells<'a>,
}

impl Inputs for OnDemand<'_> {
    fn width(&self) -> usize {
        self.encoding.width()
    }

    fn write_row(&self, row: usize, inputs: &mut [f32]) {
        Packed::new(self.encoding, self.columns, self.cells, &[row]).write_row(0, inputs);
    }
}
