//! The rows' Mahalanobis distances from each component, with one row in each lane of a vector.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::component::{MOST_DEVIATION, Marginal};
use crate::Cells;

/// This many directions, for two vectors of rows, are enough sums to keep a processor's multipliers busy.
const PANEL: usize = 4;

/// One number of each of a few rows.
type Tile<S> = [<S as Simd>::f64s; 2];

/// Vectors to multiply by, laid out as the loop reads them.
#[derive(Debug, Clone, Default)]
pub(super) struct Directions {
    length: usize,
    /// `[directions / PANEL, length]`. Directions of zeros fill the last panel.
    panels: Vec<[f64; PANEL]>,
    /// Whether each direction is 0 before its own index.
    is_triangular: bool,
}

impl Directions {
    /// `entry` takes a direction and an index in it.
    pub fn new(count: usize, length: usize, is_triangular: bool, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut panels = vec![[0.0; PANEL]; count.div_ceil(PANEL) * length];
        for direction in 0..count {
            for (index, entries) in panels[direction / PANEL * length..][..length].iter_mut().enumerate() {
                entries[direction % PANEL] = entry(direction, index);
            }
        }
        Self { length, panels, is_triangular }
    }

    pub fn entry(&self, direction: usize, index: usize) -> f64 {
        self.panels[direction / PANEL * self.length + index][direction % PANEL]
    }

    /// The sum of the squared products of `inputs` with each direction. `keep` gets the products, a panel at a time.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, inputs: &[Tile<S>], mut keep: impl FnMut([Tile<S>; PANEL])) -> Tile<S> {
        let zero = [S::f64s::splat(simd, 0.0); 2];
        let mut squares = zero;
        let (mut rest, mut first) = (&self.panels[..], 0);
        while !rest.is_empty() {
            let mut products = [zero; PANEL];
            for (entries, input) in rest[first..self.length].iter().zip(&inputs[first..]) {
                for (product, &entry) in products.iter_mut().zip(entries) {
                    *product = [input[0].mul_add(entry, product[0]), input[1].mul_add(entry, product[1])];
                }
            }
            for product in products {
                squares = add_square::<S>(squares, product);
            }
            keep(products);
            rest = &rest[self.length..];
            first += if self.is_triangular { PANEL } else { 0 };
        }
        squares
    }
}

/// Fills `[marginals, rows]` squared distances, each times its correlation's remainder, over the `filled` columns.
pub(super) fn distances(
    level: Level,
    marginals: &[Marginal<'_>],
    filled: &[usize],
    cells: &Cells<'_>,
    rows: &[usize],
    output: &mut [f64],
) {
    dispatch!(level, simd => kernel(simd, marginals, filled, cells, rows, output));
}

#[simd]
fn kernel<S: Simd>(
    simd: S,
    marginals: &[Marginal<'_>],
    filled: &[usize],
    cells: &Cells<'_>,
    rows: &[usize],
    output: &mut [f64],
) {
    let (lanes, zero) = (S::f64s::LEN, [S::f64s::splat(simd, 0.0); 2]);
    let mut values = vec![zero; filled.len()];
    // An absent column's deviation stays 0.
    let mut deviations = vec![zero; marginals[0].numbers.len()];
    let most_rank = marginals.iter().map(|marginal| marginal.precision.rank).max().unwrap_or(0);
    let mut along = vec![[zero; PANEL]; most_rank.div_ceil(PANEL)];
    for (start, tile_rows) in (0..).step_by(2 * lanes).zip(rows.chunks(2 * lanes)) {
        for (tile, &column) in values.iter_mut().zip(filled) {
            *tile = gather(simd, cells.numbers(column), tile_rows);
        }
        for (marginal, output) in marginals.iter().zip(output.chunks_exact_mut(rows.len())) {
            let mut squares = zero;
            for (tile, &column) in values.iter().zip(filled) {
                let law = &marginal.numbers[column];
                let mut z = *tile;
                for z in &mut z {
                    *z = ((*z - law.centre) * law.inverse_scale).max(-MOST_DEVIATION).min(MOST_DEVIATION);
                }
                deviations[column] = z;
                squares = add_square::<S>(squares, z);
            }
            let precision = &marginal.precision;
            let mut panels = along.iter_mut();
            let explained = precision.loadings.project(
                simd,
                &deviations,
                #[inline(always)]
                |products| *panels.next().expect("there is room for the highest rank") = products,
            );
            let more = precision.for_absent.project(simd, along.as_flattened(), drop);
            let output = &mut output[start..start + tile_rows.len()];
            for (half, output) in output.chunks_mut(lanes).enumerate() {
                let distance = squares[half] - explained[half] * precision.own_weight - more[half];
                if output.len() == lanes {
                    distance.store_slice(output);
                } else {
                    output.copy_from_slice(&distance.as_slice()[..output.len()]);
                }
            }
        }
    }
}

/// Lanes past the end of `rows` repeat the last.
#[inline(always)]
fn gather<S: Simd>(simd: S, column: &[f64], rows: &[usize]) -> Tile<S> {
    let lanes = S::f64s::LEN;
    let mut tile = [S::f64s::splat(simd, column[rows[rows.len() - 1]]); 2];
    for (vector, rows) in tile.iter_mut().zip(rows.chunks(lanes)) {
        for (lane, &row) in vector.as_mut_slice().iter_mut().zip(rows) {
            *lane = column[row];
        }
    }
    tile
}

#[inline(always)]
fn add_square<S: Simd>(sum: Tile<S>, value: Tile<S>) -> Tile<S> {
    [value[0].mul_add(value[0], sum[0]), value[1].mul_add(value[1], sum[1])]
}
