//! Encoded rows, as networks and trees read them.

use confero_familiarity::{Cells, Columns};
use confero_net::{Inputs, PackedRows, Packing};

use super::{BLOCK_ROWS, Encoding};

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
    pub(super) fn new(encoding: &Encoding, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Self {
        let layout: Vec<Packing> = encoding.layout().collect();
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
        let has_bins = layout.iter().any(|packing| matches!(packing, Packing::Ramps(_)));
        let is_plain = layout.iter().all(|&packing| packing == Packing::Plain);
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
            self.rows().unpack_row(row, inputs);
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
        self.write_rows(&[row], inputs, inputs.len());
    }

    /// A column's cells are fetched together, so that their misses of the cache overlap.
    fn write_rows(&self, rows: &[usize], block: &mut [f32], stride: usize) {
        let packed = Packed::new(self.encoding, self.columns, self.cells, rows);
        packed.write_rows(&Vec::from_iter(0..rows.len()), block, stride);
    }
}

#[cfg(test)]
mod tests {
    use confero_table::{Column, Framing, Table};

    use super::*;
    use crate::{TrainOptions, encoding::Style, site_data::SiteData};

    #[test]
    fn rows_that_are_encoded_on_demand_equal_those_that_are_held() {
        let wave =
            |step: f64| (0..300).map(|row| if row == 7 { f64::NAN } else { (row as f64 * step).sin() }).collect();
        let columns = [
            ("size", Column::Numbers(wave(1.0))),
            ("day", Column::Dates((0..300).map(|day| f64::from(day) * 86_400.0).collect())),
            ("colour", Column::Levels((0..300).map(|row| Some(["red", "green", "blue"][row % 3])).collect())),
            ("y", Column::Numbers(wave(0.3))),
        ];
        let table = Table::new(columns).unwrap();
        let data = SiteData::new(&table, "y", &Framing::NONE, &TrainOptions::default().check().unwrap()).unwrap();
        let encoding = &Encoding::new(&data, Style::Binned(4));
        let row_of = |inputs: &dyn Inputs, row: usize| {
            let mut values = vec![f32::NAN; inputs.width()];
            inputs.write_row(row, &mut values);
            values
        };
        let (held, on_demand) =
            (encoding.for_training(&data), OnDemand { encoding, columns: &data.columns, cells: &data.cells });
        for row in [0, 7, 255, 256, 299] {
            assert_eq!(row_of(&*held, row), row_of(&on_demand, row));
        }
        let (rows, stride) = (Vec::from_iter((0..300).rev()), held.width() + 3);
        let mut block = vec![-7.0; rows.len() * stride];
        on_demand.write_rows(&rows, &mut block, stride);
        for (&row, written) in rows.iter().zip(block.chunks(stride)) {
            assert_eq!(written, [row_of(&*held, row), vec![-7.0; 3]].concat());
        }
        // The last day lies past all four of its bins. The size and the colours follow the day.
        assert_eq!(row_of(&*held, 299)[1..5], [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(row_of(&*held, 299)[12..], [1.0, 0.0, 0.0]);
    }
}
