//! A first layer that reads packed rows without unpacking them.
//!
//! What a packed float adds to the layer's sums is linear between whole numbers. A table holds that vector at each whole
//! number, or knot, so a float costs at most two of the table's rows however many inputs it stands for.

mod table;

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    PackedRows, Packing,
    buffer::{Buffer, LINE},
};
use table::line;

/// A knot's row of the table, and what to multiply it by.
type WeightedKnot = (u32, f32);

#[derive(Clone)]
pub(crate) struct Knots {
    pub layout: Vec<Packing>,
    level: Level,
    stride: usize,
    /// `[knots, stride]`.
    table: Buffer,
    /// `[rows, terms per row]`.
    terms: Vec<WeightedKnot>,
    terms_per_row: usize,
}

impl Knots {
    pub(crate) fn new(level: Level, layout: &[Packing], stride: usize) -> Self {
        let table = Buffer::zeros(layout.iter().map(|packing| packing.knots().0 * stride).sum());
        let terms_per_row = layout.iter().map(|packing| packing.knots().1).sum();
        Self { layout: layout.to_vec(), level, stride, table, terms: Vec::new(), terms_per_row }
    }

    /// Takes the rows that [`Self::forward`] and [`Self::gradient`] will work on.
    pub(crate) fn load(&mut self, packed: PackedRows<'_>, rows: &[usize]) {
        self.terms.resize(rows.len() * self.terms_per_row, (0, 0.0));
        dispatch!(self.level, simd => find_terms(simd, packed, rows, self.terms_per_row, &mut self.terms));
    }

    /// Fills the table from `[inputs, stride]` weights.
    pub(crate) fn tabulate(&mut self, weights: &[f32]) {
        dispatch!(self.level, simd => table::tabulate(simd, &self.layout, self.stride, weights, &mut self.table));
    }

    /// `output = relu(inputs · weights + biases) ⊙ mask`, for the loaded rows and the tabulated weights.
    pub(crate) fn forward(&self, biases: &[f32], mask: Option<&[f32]>, output: &mut [f32]) {
        dispatch!(self.level, simd => forward(simd, self, biases, mask, output));
    }

    /// Fills the weights' `[inputs, stride]` gradient from the loaded rows' deltas. This overwrites the table.
    pub(crate) fn gradient(&mut self, deltas: &[f32], gradient: &mut [f32]) {
        self.table.fill(0.0);
        dispatch!(self.level, simd => scatter(simd, self, deltas));
        dispatch!(self.level, simd => table::untabulate(simd, &self.layout, self.stride, &self.table, gradient));
    }
}

/// This many cache lines of a row are worked on together, where the stride allows.
const PANEL: usize = 4;

#[simd]
fn find_terms<S: Simd>(_: S, packed: PackedRows<'_>, rows: &[usize], per_row: usize, terms: &mut [WeightedKnot]) {
    let (mut first_knot, mut at) = (0, 0);
    for (column, &packing) in packed.layout.iter().enumerate() {
        let (inputs, (knots, used)) = (packing.inputs(), packing.knots());
        // Adding 2²³ leaves a whole number in the low bits, which is several times faster than a saturating cast.
        let knot = |whole: f32| first_knot + ((whole + 8_388_608.0).to_bits() & 0x007f_ffff).min(inputs as u32);
        for (terms, row) in terms.chunks_exact_mut(per_row).zip(rows) {
            let x = packed.values[row * packed.layout.len() + column];
            match packing {
                Packing::Plain => terms[at] = (first_knot, x),
                Packing::OneHot(_) => terms[at] = (knot(x), 1.0),
                Packing::Ramps(_) => {
                    let x = x.clamp(0.0, inputs as f32);
                    let (below, share) = (x.floor(), x - x.floor());
                    terms[at..at + 2].copy_from_slice(&[(knot(below), 1.0 - share), (knot(below + 1.0), share)]);
                }
            }
        }
        (first_knot, at) = (first_knot + knots as u32, at + used);
    }
}

#[simd]
fn forward<S: Simd>(simd: S, knots: &Knots, biases: &[f32], mask: Option<&[f32]>, output: &mut [f32]) {
    let (stride, table) = (knots.stride, &*knots.table);
    let whole = stride - stride % (PANEL * LINE);
    for (row, output) in output.chunks_exact_mut(stride).enumerate() {
        let terms = &knots.terms[row * knots.terms_per_row..][..knots.terms_per_row];
        for column in (0..whole).step_by(PANEL * LINE) {
            sum_terms::<S, PANEL>(simd, terms, table, stride, column, output);
        }
        for column in (whole..stride).step_by(LINE) {
            sum_terms::<S, 1>(simd, terms, table, stride, column, output);
        }
        for at in (0..stride).step_by(LINE) {
            let units = (line(simd, output, at) + line(simd, biases, at)).max(0.0);
            let units = if let Some(mask) = mask { units * line(simd, mask, row * stride + at) } else { units };
            units.store_slice(&mut output[at..][..LINE]);
        }
    }
}

#[inline(always)]
fn sum_terms<S: Simd, const LINES: usize>(
    simd: S,
    terms: &[WeightedKnot],
    table: &[f32],
    stride: usize,
    column: usize,
    output: &mut [f32],
) {
    let mut sums = [f32x16::splat(simd, 0.0); LINES];
    for &(knot, factor) in terms {
        let values = &table[knot as usize * stride + column..][..LINES * LINE];
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = line(simd, values, index * LINE).mul_add(factor, *sum);
        }
    }
    for (sum, output) in sums.iter().zip(output[column..][..LINES * LINE].chunks_exact_mut(LINE)) {
        sum.store_slice(output);
    }
}

/// Adds each row's deltas to its knots, times their factors.
#[simd]
fn scatter<S: Simd>(simd: S, knots: &mut Knots, deltas: &[f32]) {
    let (stride, table) = (knots.stride, &mut *knots.table);
    for (terms, deltas) in knots.terms.chunks_exact(knots.terms_per_row.max(1)).zip(deltas.chunks_exact(stride)) {
        for &(knot, factor) in terms {
            let sums = &mut table[knot as usize * stride..][..stride];
            for (sums, deltas) in sums.chunks_exact_mut(LINE).zip(deltas.chunks_exact(LINE)) {
                f32x16::from_slice(simd, deltas).mul_add(factor, f32x16::from_slice(simd, sums)).store_slice(sums);
            }
        }
    }
}
