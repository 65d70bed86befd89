//! The rows' Mahalanobis distances from each component, with one row in each lane of a vector.

use confero_columns::Cells;
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    component::{MOST_DEVIATION, Marginal},
    directions::{PANEL, Tile, add_square},
};

/// Fills `[marginals, rows]` squared distances, each times its correlation's remainder, over the `filled` columns.
pub(crate) fn distances(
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
                let distribution = &marginal.numbers[column];
                let mut z = *tile;
                for z in &mut z {
                    *z = ((*z - distribution.centre) * distribution.inverse_scale)
                        .max(-MOST_DEVIATION)
                        .min(MOST_DEVIATION);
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
