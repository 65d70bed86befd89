//! Groups of like rows, by k-means.

use nalgebra::DMatrix;
use rand::{Rng, distr::weighted::WeightedIndex, prelude::Distribution};

use crate::{Cells, Columns};

/// Smaller groups would describe single people.
const FEWEST_ROWS: usize = 40;
const ROUNDS: usize = 15;

/// At most `most` groups of `rows`, each of [`FEWEST_ROWS`] or more unless there is only one.
pub(super) fn group(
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
    let points = points(columns, cells, rows);
    let mut centres = spread_out_centres(&points, count, rng);
    for _ in 0..ROUNDS {
        let groups = assign(&points, &centres);
        for (mut centre, members) in centres.column_iter_mut().zip(groups).filter(|(_, members)| !members.is_empty()) {
            centre.fill(0.0);
            members.iter().for_each(|&member| centre.axpy(1.0 / members.len() as f32, &points.column(member), 1.0));
        }
    }
    loop {
        let groups = assign(&points, &centres);
        match (0..groups.len()).min_by_key(|&group| groups[group].len()) {
            Some(smallest) if groups[smallest].len() < FEWEST_ROWS => centres = centres.remove_column(smallest),
            _ => return groups.iter().map(|members| members.iter().map(|&member| rows[member]).collect()).collect(),
        }
    }
}

/// `[coordinates, rows]`: clipped numbers, a flag for each gap, and one-hot levels.
fn points(columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> DMatrix<f32> {
    let mut coordinates = Vec::new();
    for &row in rows {
        for (index, column) in columns.numbers.iter().enumerate() {
            let value = cells.number(index, row);
            coordinates.extend((column.spread > 0.0).then(|| column.clip(value) as f32));
            coordinates.extend(column.has_gaps.then(|| f32::from(value.is_nan())));
        }
        for (index, column) in columns.levels.iter().enumerate() {
            coordinates.extend((0..=column.gap_code()).map(|code| f32::from(code == cells.code(index, row))));
        }
    }
    DMatrix::from_vec(coordinates.len() / rows.len(), rows.len(), coordinates)
}

/// k-means++ (Arthur and Vassilvitskii, 2007). Stops early when every point is a centre.
fn spread_out_centres(points: &DMatrix<f32>, count: usize, rng: &mut impl Rng) -> DMatrix<f32> {
    let (mut chosen, mut distances) = (vec![0], vec![f32::INFINITY; points.ncols()]);
    while chosen.len() < count {
        let newest = points.column(chosen[chosen.len() - 1]);
        for (distance, point) in distances.iter_mut().zip(points.column_iter()) {
            *distance = distance.min(point.metric_distance(&newest).powi(2));
        }
        let Ok(law) = WeightedIndex::new(&distances) else { break };
        chosen.push(law.sample(rng));
    }
    points.select_columns(&chosen)
}

/// For each centre, the points that are nearest to it.
fn assign(points: &DMatrix<f32>, centres: &DMatrix<f32>) -> Vec<Vec<usize>> {
    let half_norms = centres.map(|coordinate| 0.5 * coordinate * coordinate).row_sum_tr();
    let mut groups = vec![Vec::new(); centres.ncols()];
    for (point, products) in (centres.transpose() * points).column_iter().enumerate() {
        groups[(products - &half_norms).imax()].push(point);
    }
    groups
}
