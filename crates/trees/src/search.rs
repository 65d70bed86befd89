//! Choosing a tree's next question.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x32};
use fearless_simd_macros::simd;

use crate::forest::MOST_LEAVES;

/// A search tries at most this many edges of an input, from a random offset, so that many searches reach them all.
const TRIED_EDGES: usize = 32;
/// Sums are taken over this many leaves side by side.
const LANES: usize = 8;
/// Room for every group of bins and every leaf. A power of two, so that an index needs no check.
const MOST_SUMS: usize = (TRIED_EDGES + 1).next_power_of_two() * MOST_LEAVES / 2;

/// A row's slope and curvature of the loss, or their sums over some rows.
pub(crate) type Derivatives = [f32; 2];

/// Some rows, `[rows]` each.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub derivatives: &'a [Derivatives],
    /// Below `leaf_count`.
    pub leaves: &'a [u8],
    pub leaf_count: usize,
}

/// An edge of an input, and how much the loss would fall with a step for each leaf on either side of it.
pub(crate) struct Cut {
    pub edge: u8,
    pub gain: f32,
}

pub(crate) struct Search {
    level: Level,
    damping: f32,
    /// `[groups of bins, leaves]`.
    sums: Box<[Derivatives; MOST_SUMS]>,
    /// `[rows]`: the sum that each row adds to.
    places: Vec<u16>,
}

impl Search {
    /// `damping` is added to each leaf's curvature.
    pub(crate) fn new(damping: f32) -> Self {
        Self { level: Level::new(), damping, sums: Box::new([[0.0; 2]; MOST_SUMS]), places: Vec::new() }
    }

    /// `bins` are the rows' in an input with this many `edges`, one or more. `random` picks the edges that are tried.
    pub(crate) fn best_cut(&mut self, rows: Rows<'_>, bins: &[u8], edges: usize, random: u8) -> Cut {
        let shift = edges.div_ceil(TRIED_EDGES).next_power_of_two().ilog2();
        let offset = usize::from(random) % (1 << shift);
        let groups = ((edges + offset) >> shift) + 1;
        let stride = rows.leaf_count.max(LANES);
        self.sums[..groups * stride].fill([0.0; 2]);
        self.places.resize(rows.derivatives.len(), 0);
        let grouping = Grouping { offset: offset as u16, shift, stride: stride as u16 };
        dispatch!(self.level, simd => find_places(simd, grouping, bins, rows.leaves, &mut self.places));
        add_rows(&mut self.sums, &self.places, rows.derivatives);
        let sums = &mut self.sums[..groups * stride];
        let (group, gain) = dispatch!(self.level, simd => best_group(simd, sums, stride, self.damping));
        Cut { edge: (((group + 1) << shift) - offset - 1) as u8, gain }
    }
}

/// A row's sum is at `((bin + offset) >> shift) * stride + leaf`.
#[derive(Clone, Copy)]
struct Grouping {
    offset: u16,
    shift: u32,
    stride: u16,
}

/// Written out in vectors, since the compiler gives a plain loop over bytes only two lanes.
#[simd]
fn find_places<S: Simd>(simd: S, grouping: Grouping, bins: &[u8], leaves: &[u8], places: &mut [u16]) {
    let Grouping { offset, shift, stride } = grouping;
    let (runs, rest) = places.as_chunks_mut::<32>();
    for ((places, bins), leaves) in runs.iter_mut().zip(bins.chunks_exact(32)).zip(leaves.chunks_exact(32)) {
        let (bins, leaves) = (u8x32::from_slice(simd, bins).widen(), u8x32::from_slice(simd, leaves).widen());
        (((bins.0 + offset) >> shift) * stride + leaves.0).store_slice(&mut places[..16]);
        (((bins.1 + offset) >> shift) * stride + leaves.1).store_slice(&mut places[16..]);
    }
    let done = runs.len() * 32;
    for ((place, &bin), &leaf) in rest.iter_mut().zip(&bins[done..]).zip(&leaves[done..]) {
        *place = ((u16::from(bin) + offset) >> shift) * stride + u16::from(leaf);
    }
}

/// The places are worked out beforehand and read four at a time. A load then seldom waits to learn where an earlier
/// store goes, which makes this over twice as fast as one loop that does both.
fn add_rows(sums: &mut [Derivatives; MOST_SUMS], places: &[u16], derivatives: &[Derivatives]) {
    let mut add = |(place, own): (u16, Derivatives)| {
        let sum = &mut sums[usize::from(place) % MOST_SUMS];
        *sum = [sum[0] + own[0], sum[1] + own[1]];
    };
    let (places, last_places) = places.as_chunks::<4>();
    let (derivatives, last_derivatives) = derivatives.as_chunks::<4>();
    for (&places, &own) in places.iter().zip(derivatives) {
        (0..4).for_each(|row| add((places[row], own[row])));
    }
    last_places.iter().copied().zip(last_derivatives.iter().copied()).for_each(add);
}

/// The group of bins after which a cut gains most, and that gain. Leaves running sums in `[groups, stride]`.
#[simd]
fn best_group<S: Simd>(_: S, sums: &mut [Derivatives], stride: usize, damping: f32) -> (usize, f32) {
    for start in (stride..sums.len()).step_by(stride) {
        let (before, own) = sums[start - stride..][..2 * stride].split_at_mut(stride);
        own.as_flattened_mut().iter_mut().zip(before.as_flattened()).for_each(|(own, before)| *own += before);
    }
    let (partial, totals) = sums.split_at(sums.len() - stride);
    let mut best = (0, f32::NEG_INFINITY);
    for (group, below) in partial.chunks_exact(stride).enumerate() {
        let mut gains = [0.0; LANES];
        for (below, totals) in below.as_chunks::<LANES>().0.iter().zip(totals.as_chunks::<LANES>().0) {
            for ((gain, [slope, curvature]), total) in gains.iter_mut().zip(below).zip(totals) {
                let (other_slope, other_curvature) = (total[0] - slope, total[1] - curvature + damping);
                let curvature = curvature + damping;
                let both = slope * slope * other_curvature + other_slope * other_slope * curvature;
                *gain += both / (curvature * other_curvature);
            }
        }
        let gain = gains.iter().sum();
        if gain > best.1 {
            best = (group, gain);
        }
    }
    best
}
