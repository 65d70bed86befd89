//! A first layer that reads packed rows without unpacking them.
//!
//! What a packed float adds to the layer's sums is linear between whole numbers. A table holds that vector at each whole
//! number, or knot, so a float costs at most two of the table's rows however many inputs it stands for. The whole table
//! does not fit the nearest cache, so all rows use a few floats' knots before any goes on to the next.

mod table;

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    PackedRows, Packing,
    buffer::{Buffer, LINE},
};
use table::line;

/// This many cache lines of a row are worked on together, where the stride allows.
const PANEL: usize = 4;
/// A row's sums stay in registers for this many floats.
const FLOATS_TOGETHER: usize = 6;

#[derive(Clone)]
pub(crate) struct Knots {
    pub layout: Vec<Packing>,
    level: Level,
    stride: usize,
    /// `[knots, stride]`.
    table: Buffer,
    /// `[layout, rows]`: the knot at or below each float, counted from its packing's first, and how far past that it is.
    places: Vec<(u32, f32)>,
    rows: usize,
}

impl Knots {
    pub(crate) fn new(level: Level, layout: &[Packing], stride: usize) -> Self {
        let table = Buffer::zeros(layout.iter().map(|packing| packing.knots() * stride).sum());
        Self { layout: layout.to_vec(), level, stride, table, places: Vec::new(), rows: 0 }
    }

    /// Takes the rows that [`Self::forward`] and [`Self::gradient`] will work on.
    pub(crate) fn load(&mut self, packed: PackedRows<'_>, rows: &[usize]) {
        self.rows = rows.len();
        self.places.resize(rows.len() * self.layout.len(), (0, 0.0));
        dispatch!(self.level, simd => find_places(simd, packed, rows, &mut self.places));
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
        dispatch!(self.level, simd => backward(simd, self, deltas, gradient));
    }
}

#[simd]
fn find_places<S: Simd>(_: S, packed: PackedRows<'_>, rows: &[usize], places: &mut [(u32, f32)]) {
    let floats = packed.layout.len();
    for (position, &row) in rows.iter().enumerate() {
        let values = &packed.values[row * floats..][..floats];
        places.chunks_exact_mut(rows.len()).zip(values).for_each(|(places, &x)| places[position].1 = x);
    }
    for (places, packing) in places.chunks_exact_mut(rows.len().max(1)).zip(packed.layout) {
        let (last_knot, end) = match *packing {
            Packing::Plain => continue,
            Packing::OneHot(count) => (count as f32, count as f32),
            Packing::Ramps(count) => (count as f32 - 1.0, count as f32),
        };
        for place in places {
            let x = place.1.max(0.0).min(end);
            let whole = x.floor().min(last_knot);
            // Adding 2²³ leaves a whole number in the low bits, which is several times faster than a saturating cast.
            *place = ((whole + 8_388_608.0).to_bits() & 0x007f_ffff, x - whole);
        }
    }
}

#[simd]
fn forward<S: Simd>(simd: S, knots: &Knots, biases: &[f32], mask: Option<&[f32]>, output: &mut [f32]) {
    let stride = knots.stride;
    let whole = stride - stride % (PANEL * LINE);
    output.fill(0.0);
    for column in (0..whole).step_by(PANEL * LINE) {
        sum_knots::<S, PANEL>(simd, knots, column, output);
    }
    for column in (whole..stride).step_by(LINE) {
        sum_knots::<S, 1>(simd, knots, column, output);
    }
    for (row, output) in output.chunks_exact_mut(stride).enumerate() {
        for at in (0..stride).step_by(LINE) {
            let units = (line(simd, output, at) + line(simd, biases, at)).max(0.0);
            let units = if let Some(mask) = mask { units * line(simd, mask, row * stride + at) } else { units };
            units.store_slice(&mut output[at..][..LINE]);
        }
    }
}

/// Adds to `LINES` lines of each row of `output`, from `column` on.
#[inline(always)]
fn sum_knots<S: Simd, const LINES: usize>(simd: S, knots: &Knots, column: usize, output: &mut [f32]) {
    let Knots { stride, rows, .. } = *knots;
    let mut table = &knots.table[..];
    for (layout, places) in knots.layout.chunks(FLOATS_TOGETHER).zip(knots.places.chunks(FLOATS_TOGETHER * rows.max(1)))
    {
        for (row, output) in output.chunks_exact_mut(stride).enumerate() {
            let mut sums = Panel::<S, LINES>::load(simd, output, column);
            let mut first = column;
            for (float, &packing) in layout.iter().enumerate() {
                let (knot, past) = places[float * rows + row];
                let at = first + knot as usize * stride;
                match packing {
                    Packing::Plain => sums.add(past, Panel::load(simd, table, first)),
                    Packing::OneHot(_) => sums.add(1.0, Panel::load(simd, table, at)),
                    Packing::Ramps(_) => {
                        sums.add(1.0 - past, Panel::load(simd, table, at));
                        sums.add(past, Panel::load(simd, table, at + stride));
                    }
                }
                first += packing.knots() * stride;
            }
            sums.store(output, column);
        }
        table = &table[layout.iter().map(|packing| packing.knots() * stride).sum()..];
    }
}

#[simd]
fn backward<S: Simd>(simd: S, knots: &mut Knots, deltas: &[f32], mut gradient: &mut [f32]) {
    let stride = knots.stride;
    let whole = stride - stride % (PANEL * LINE);
    for (&packing, places) in knots.layout.iter().zip(knots.places.chunks_exact(knots.rows)) {
        let sums = &mut knots.table[..packing.knots() * stride];
        sums.fill(0.0);
        for column in (0..whole).step_by(PANEL * LINE) {
            scatter::<S, PANEL>(simd, packing, places, deltas, (stride, column), sums);
        }
        for column in (whole..stride).step_by(LINE) {
            scatter::<S, 1>(simd, packing, places, deltas, (stride, column), sums);
        }
        let own = gradient.split_off_mut(..packing.inputs() * stride).expect("there is a row for each input");
        table::untabulate(simd, packing, stride, sums, own);
    }
}

/// Adds `LINES` lines of each row's deltas, from `column` on, to the `[knots, stride]` of one packing.
#[inline(always)]
fn scatter<S: Simd, const LINES: usize>(
    simd: S,
    packing: Packing,
    places: &[(u32, f32)],
    deltas: &[f32],
    (stride, column): (usize, usize),
    sums: &mut [f32],
) {
    let rows = places.iter().zip(deltas.chunks_exact(stride));
    if packing == Packing::Plain {
        let mut sum = Panel::<S, LINES>::load(simd, sums, column);
        for (&(_, x), deltas) in rows {
            sum.add(x, Panel::load(simd, deltas, column));
        }
        return sum.store(sums, column);
    }
    for (&(knot, past), deltas) in rows {
        let deltas = Panel::<S, LINES>::load(simd, deltas, column);
        let at = knot as usize * stride + column;
        deltas.add_to(simd, 1.0 - past, sums, at);
        if let Packing::Ramps(_) = packing {
            deltas.add_to(simd, past, sums, at + stride);
        }
    }
}

/// Neighbouring floats of a row, in registers.
#[derive(Clone, Copy)]
struct Panel<S: Simd, const LINES: usize>([f32x16<S>; LINES]);

impl<S: Simd, const LINES: usize> Panel<S, LINES> {
    #[inline(always)]
    fn load(simd: S, values: &[f32], at: usize) -> Self {
        let values = &values[at..at + LINES * LINE];
        let mut lines = [f32x16::splat(simd, 0.0); LINES];
        for (index, own) in lines.iter_mut().enumerate() {
            *own = line(simd, values, index * LINE);
        }
        Self(lines)
    }

    #[inline(always)]
    fn add(&mut self, factor: f32, other: Self) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own = other.mul_add(factor, *own);
        }
    }

    #[inline(always)]
    fn add_to(self, simd: S, factor: f32, values: &mut [f32], at: usize) {
        for (own, values) in self.0.iter().zip(values[at..at + LINES * LINE].chunks_exact_mut(LINE)) {
            own.mul_add(factor, line(simd, values, 0)).store_slice(values);
        }
    }

    #[inline(always)]
    fn store(self, values: &mut [f32], at: usize) {
        for (own, values) in self.0.iter().zip(values[at..at + LINES * LINE].chunks_exact_mut(LINE)) {
            own.store_slice(values);
        }
    }
}
