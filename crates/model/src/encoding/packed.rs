//! Encoded rows, as networks and trees read them.

use confero_familiarity::{Cells, Columns};
use confero_net::Inputs;

use super::{BLOCK_ROWS, Encoding, term::Term};

/// Some rows with their terms packed, which takes no more memory than their cells. Rows count from 0.
pub(crate) struct Packed<'a> {
    terms: &'a [Term],
    width: usize,
    is_plain: bool,
    packed_width: usize,
    /// `[rows, packed width]`.
    values: Vec<f32>,
}

impl<'a> Packed<'a> {
    pub(super) fn new(encoding: &'a Encoding, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Self {
        let (terms, packed_width) = (&encoding.terms[..], encoding.packed_width());
        let mut values = vec![0.0; rows.len() * packed_width];
        let mut of_term = [0.0; 2 * BLOCK_ROWS];
        for (rows, block) in rows.chunks(BLOCK_ROWS).zip(values.chunks_mut(BLOCK_ROWS * packed_width.max(1))) {
            let mut position = 0;
            for term in terms {
                let of_term = &mut of_term[..term.packed_width() * rows.len()];
                term.pack(columns, cells, rows, of_term);
                for column in of_term.chunks_exact(rows.len()) {
                    block.chunks_exact_mut(packed_width).zip(column).for_each(|(row, &value)| row[position] = value);
                    position += 1;
                }
            }
        }
        Self { terms, width: encoding.width(), is_plain: terms.iter().all(Term::is_plain), packed_width, values }
    }
}

impl Inputs for Packed<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn write_row(&self, row: usize, mut inputs: &mut [f32]) {
        let mut packed = &self.values[row * self.packed_width..][..self.packed_width];
        if self.is_plain {
            return inputs.copy_from_slice(packed);
        }
        inputs.fill(0.0);
        for term in self.terms {
            let (own, rest) = inputs.split_at_mut(term.width());
            term.spread(&packed[..term.packed_width()], own);
            (inputs, packed) = (rest, &packed[term.packed_width()..]);
        }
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
