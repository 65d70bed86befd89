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
    /// `[layout]` each: the range of a float, and the last knot that can lie at or below it.
    limits: [Vec<f32>; 3],
    /// `[rows, layout]` each: the knot at or below each float, counted from its packing's first, and how far past that
    /// the float is.
    below: Vec<u32>,
    past: Vec<f32>,
}

impl Knots {
    pub(crate) fn new(level: Level, layout: &[Packing], stride: usize) -> Self {
        let table = Buffer::zeros(layout.iter().map(|packing| packing.knots() * stride).sum());
        let limits = [0, 1, 2].map(|limit| layout.iter().map(|packing| packing.limits()[limit]).collect());
        Self { layout: layout.to_vec(), level, stride, table, limits, below: Vec::new(), past: Vec::new() }
    }

    /// Takes the rows that [`Self::forward`] and [`Self::gradient`] will work on.
    pub(crate) fn load(&mut self, packed: PackedRows<'_>, rows: &[usize]) {
        let floats = self.layout.len();
        self.past.clear();
        rows.iter().for_each(|&row| self.past.extend_from_slice(&packed.values[row * floats..][..floats]));
        self.below.resize(self.past.len(), 0);
        dispatch!(self.level, simd => find_knots(simd, &self.limits, &mut self.below, &mut self.past));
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

/// `past` comes in as the floats themselves.
#[simd]
fn find_knots<S: Simd>(_: S, [lows, highs, lasts]: &[Vec<f32>; 3], below: &mut [u32], past: &mut [f32]) {
    let floats = lows.len().max(1);
    let within = |x: f32, low: f32, high: f32| {
        let x = if x > low { x } else { low };
        if x < high { x } else { high }
    };
    for (below, past) in below.chunks_exact_mut(floats).zip(past.chunks_exact_mut(floats)) {
        let limits = lows.iter().zip(highs).zip(lasts);
        for ((below, past), ((&low, &high), &last)) in below.iter_mut().zip(past).zip(limits) {
            let x = within(*past, low, high);
            let whole = within(x.floor(), 0.0, last);
            // Adding 2²³ leaves a whole number in the low bits, which is several times faster than a saturating cast.
            *below = (whole + 8_388_608.0).to_bits() & 0x007f_ffff;
            *past = x - whole;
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
    let (stride, floats) = (knots.stride, knots.layout.len());
    let mut table = &knots.table[..];
    for (layout, start) in knots.layout.chunks(FLOATS_TOGETHER).zip((0..).step_by(FLOATS_TOGETHER)) {
        for (row, output) in output.chunks_exact_mut(stride).enumerate() {
            let mut sums = Panel::<S, LINES>::load(simd, output, column);
            let mut first = column;
            let places = knots.below[row * floats + start..].iter().zip(&knots.past[row * floats + start..]);
            for (&packing, (&knot, &past)) in layout.iter().zip(places) {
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
    let floats = knots.layout.len();
    for (float, &packing) in knots.layout.iter().enumerate() {
        let rows = knots.below.chunks_exact(floats).zip(knots.past.chunks_exact(floats));
        let places = rows.map(|(below, past)| (below[float], past[float]));
        let sums = &mut knots.table[..packing.knots() * stride];
        sums.fill(0.0);
        for column in (0..whole).step_by(PANEL * LINE) {
            scatter::<S, PANEL>(simd, packing, places.clone(), deltas, (stride, column), sums);
        }
        for column in (whole..stride).step_by(LINE) {
            scatter::<S, 1>(simd, packing, places.clone(), deltas, (stride, column), sums);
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
    places: impl Iterator<Item = (u32, f32)>,
    deltas: &[f32],
    (stride, column): (usize, usize),
    sums: &mut [f32],
) {
    let rows = places.zip(deltas.chunks_exact(stride));
    if packing == Packing::Plain {
        let mut sum = Panel::<S, LINES>::load(simd, sums, column);
        for ((_, x), deltas) in rows {
            sum.add(x, Panel::load(simd, deltas, column));
        }
        return sum.store(sums, column);
    }
    for ((knot, past), deltas) in rows {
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
