//! Groups of like rows, by k-means.

use confero_columns::{CLIP_LIMIT, Cells, Columns};
use confero_table::Table;
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use rand::{Rng, distr::weighted::WeightedIndex, prelude::Distribution};

/// As many as a vector has lanes, so that a point meets all centres at once.
pub(crate) const MOST_GROUPS: usize = 16;
/// Smaller groups would describe single people.
const FEWEST_ROWS: usize = 40;
const ROUNDS: usize = 15;
/// A sum over coordinates is made in this many parts, which do not wait for each other.
const PARTS: usize = 4;
/// Points are filled this many at a time, so that they stay in the cache from column to column.
const BLOCK_ROWS: usize = 128;

/// Some neighbouring coordinates of a point. Zeros fill the last.
type Piece = [f32; PARTS];

/// The rows of at most `most` groups of like ones.
pub fn clusters(features: &Table, most: usize, rng: &mut impl Rng) -> Vec<Vec<usize>> {
    let rows: Vec<usize> = (0..features.rows()).collect();
    let columns = Columns::new(features, &rows);
    group(&columns, &Cells::new(&columns, features), &rows, most.min(MOST_GROUPS), rng)
}

/// At most `most` groups of `rows`, each of [`FEWEST_ROWS`] or more unless there is only one.
pub(crate) fn group(
    columns: &Columns,
    cells: &Cells<'_>,
    rows: &[usize],
    most: usize,
    rng: &mut impl Rng,
) -> Vec<Vec<usize>> {
    let count = (rows.len() / (2 * FEWEST_ROWS)).min(most);
    if count <= 1 {
        return vec![rows.to_vec()];
    }
    let pieces = points(columns, cells, rows);
    let points: Vec<&[Piece]> = pieces.chunks(pieces.len() / rows.len()).collect();
    let mut centres = seed_centres(&points, count, rng);
    let mut nearest = assign(&points, &centres);
    for _ in 0..ROUNDS {
        move_to_means(&mut centres, &points, &nearest);
        if std::mem::replace(&mut nearest, assign(&points, &centres)) == nearest {
            break;
        }
    }
    loop {
        let mut groups = vec![Vec::new(); centres.len()];
        rows.iter().zip(nearest).for_each(|(&row, group)| groups[group].push(row));
        match (0..groups.len()).min_by_key(|&group| groups[group].len()) {
            Some(smallest) if groups[smallest].len() < FEWEST_ROWS => centres.remove(smallest),
            _ => return groups,
        };
        nearest = assign(&points, &centres);
    }
}

/// `[rows, pieces]`, with one piece at least: clipped numbers, a flag for each gap, and one-hot levels.
fn points(columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<Piece> {
    let of_numbers = columns.numbers.iter().map(|it| usize::from(it.sd > 0.0) + usize::from(it.has_gaps));
    let coordinates: usize = of_numbers.chain(columns.levels.iter().map(|it| it.gap_code() + 1)).sum();
    let width = coordinates.max(1).next_multiple_of(PARTS);
    let mut points = vec![[0.0; PARTS]; rows.len() * width / PARTS];
    let mut clipped = [0.0; BLOCK_ROWS];
    for (rows, block) in rows.chunks(BLOCK_ROWS).zip(points.as_flattened_mut().chunks_mut(BLOCK_ROWS * width)) {
        let mut at = 0;
        for (index, column) in columns.numbers.iter().enumerate() {
            let values: Vec<f64> = rows.iter().map(|&row| cells.number(index, row)).collect();
            if column.sd > 0.0 {
                column.clip_all(&values, CLIP_LIMIT, 0.0, &mut clipped);
                block.chunks_mut(width).zip(&clipped).for_each(|(point, &value)| point[at] = value);
                at += 1;
            }
            if column.has_gaps {
                block.chunks_mut(width).zip(values).for_each(|(point, value)| point[at] = value.is_nan().into());
                at += 1;
            }
        }
        for (index, column) in columns.levels.iter().enumerate() {
            block.chunks_mut(width).zip(rows).for_each(|(point, &row)| point[at + cells.code(index, row)] = 1.0);
            at += column.gap_code() + 1;
        }
    }
    points
}

/// k-means++ (Arthur and Vassilvitskii, 2007). Stops early when every point is a centre.
fn seed_centres(points: &[&[Piece]], count: usize, rng: &mut impl Rng) -> Vec<Vec<Piece>> {
    let (mut chosen, mut distances) = (vec![points[0].to_vec()], vec![f32::INFINITY; points.len()]);
    while chosen.len() < count {
        for (distance, point) in distances.iter_mut().zip(points) {
            *distance = distance.min(squared_distance(point, &chosen[chosen.len() - 1]));
        }
        let Ok(distribution) = WeightedIndex::new(&distances) else { break };
        chosen.push(points[distribution.sample(rng)].to_vec());
    }
    chosen
}

fn squared_distance(one: &[Piece], other: &[Piece]) -> f32 {
    let mut sums = [0.0; PARTS];
    for (one, other) in one.iter().zip(other) {
        (0..PARTS).for_each(|part| sums[part] += (one[part] - other[part]).powi(2));
    }
    sums.iter().sum()
}

/// A centre without points stays where it is.
fn move_to_means(centres: &mut [Vec<Piece>], points: &[&[Piece]], nearest: &[usize]) {
    let mut counts = [0u32; MOST_GROUPS];
    for (point, &group) in points.iter().zip(nearest) {
        if counts[group] == 0 {
            centres[group].fill([0.0; PARTS]);
        }
        counts[group] += 1;
        for (sum, piece) in centres[group].iter_mut().zip(*point) {
            *sum = std::array::from_fn(|part| sum[part] + piece[part]);
        }
    }
    for (centre, count) in centres.iter_mut().zip(counts).filter(|&(_, count)| count > 0) {
        centre.as_flattened_mut().iter_mut().for_each(|sum| *sum /= count as f32);
    }
}

/// `[points]`: the index of the nearest centre.
fn assign(points: &[&[Piece]], centres: &[Vec<Piece>]) -> Vec<usize> {
    /// The nearest centre has the highest product with the point, less half its squared norm.
    #[simd]
    fn kernel<S: Simd>(simd: S, points: &[&[Piece]], centres: &[Vec<Piece>], nearest: &mut [usize]) {
        let zero = f32x16::splat(simd, 0.0);
        let (mut start, mut across) = (f32x16::splat(simd, f32::MIN), vec![[zero; PARTS]; points[0].len()]);
        for (lane, centre) in centres.iter().map(|centre| centre.as_flattened()).enumerate() {
            start[lane] = -0.5 * centre.iter().map(|coordinate| coordinate * coordinate).sum::<f32>();
            across.as_flattened_mut().iter_mut().zip(centre).for_each(|(all, &coordinate)| all[lane] = coordinate);
        }
        for (nearest, point) in nearest.iter_mut().zip(points) {
            let mut sums = [start, zero, zero, zero];
            for (across, piece) in across.iter().zip(*point) {
                for part in 0..PARTS {
                    sums[part] = across[part].mul_add(piece[part], sums[part]);
                }
            }
            let scores = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            *nearest = scores.simd_eq(scores.reduce_max()).to_bitmask().trailing_zeros() as usize;
        }
    }
    let mut nearest = vec![0; points.len()];
    dispatch!(Level::new(), simd => kernel(simd, points, centres, &mut nearest));
    nearest
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn each_point_goes_to_its_nearest_centre() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (pieces, count) in [(1, 1), (1, 3), (5, MOST_GROUPS)] {
            let all: Vec<Piece> = (0..200 * pieces).map(|_| rng.random()).collect();
            let points: Vec<&[Piece]> = all.chunks(pieces).collect();
            let centres = seed_centres(&points, count, &mut rng);
            for (point, nearest) in points.iter().zip(assign(&points, &centres)) {
                let least = centres.iter().map(|centre| squared_distance(point, centre)).fold(f32::MAX, f32::min);
                assert!(squared_distance(point, &centres[nearest]) <= least + 1e-5);
            }
        }
    }
}
