//! Encoded rows, as networks and trees read them.

use confero_columns::{Cells, Columns};
use confero_net::{Inputs, PackedRows, Packing};

use super::term::Term;

/// How many rows are encoded together, a column at a time.
pub(crate) const BLOCK_ROWS: usize = 256;

/// Some rows with their terms packed, which takes no more memory than their cells. Rows count from 0.
pub(crate) struct Packed {
    width: usize,
    layout: Vec<Packing>,
    is_plain: bool,
    has_bins: bool,
    /// `[rows, layout]`.
    values: Vec<f32>,
}

impl Packed {
    pub(super) fn new(terms: &[Term], columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Self {
        let layout: Vec<Packing> = terms.iter().flat_map(Term::layout).collect();
        let mut values = vec![0.0; rows.len() * layout.len()];
        let mut of_term = [0.0; 2 * BLOCK_ROWS];
        for (rows, block) in rows.chunks(BLOCK_ROWS).zip(values.chunks_mut(BLOCK_ROWS * layout.len().max(1))) {
            let mut position = 0;
            for term in terms {
                let of_term = &mut of_term[..term.layout().len() * rows.len()];
                term.pack(columns, cells, rows, of_term);
                for column in of_term.chunks_exact(rows.len()) {
                    block.chunks_exact_mut(layout.len()).zip(column).for_each(|(row, &value)| row[position] = value);
                    position += 1;
                }
            }
        }
        let has_bins = layout.iter().any(|packing| matches!(packing, Packing::Ramps(_)));
        let is_plain = layout.iter().all(|&packing| packing == Packing::Plain);
        Self { width: terms.iter().map(Term::width).sum(), layout, is_plain, has_bins, values }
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
            self.rows().unpack_row(row, inputs);
        }
    }

    /// Without bins there is little to gain, and recipe `thesis` keeps the sums of a plain network.
    fn packed(&self) -> Option<PackedRows<'_>> {
        self.has_bins.then(|| self.rows())
    }
}
