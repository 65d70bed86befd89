//! Persons whose rows are only nearly equal: most rows have a few others far nearer than all the rest, with nearly
//! their target.

use confero_statistics::{evenly, mean_and_sd};
use confero_table::{Column, Table};
use rayon::prelude::*;

use crate::sample::{Sample, Ties};

/// The neighbours of this many rows decide, in at most this many columns.
const PROBES: usize = 100;
const MOST_COLUMNS: usize = 20;
/// A person ends where the next row is this many times as far, within this many neighbours.
const GAP: f32 = 2.5;
const MOST_NEIGHBOURS: usize = 32;
/// Chance leaves fewer gaps beyond the second neighbour, so there this much will do.
const LATER_GAP: f32 = 1.6;
/// Among independent rows, up to half have such a gap by chance in two dimensions, and fewer in more.
const LEAST_SHARE: f64 = 0.65;
/// Squared differences of the scores within persons must be under this share of those to the next row outside.
const MOST_RATIO: f64 = 0.6;
/// A coarser column makes rows equal by chance, and a count of visits would part those of one person.
const FEWEST_VALUES: usize = 25;
/// A row is compared with this many on either side: in the order of the table, and in that of its first column.
const REACH: [usize; 2] = [200, 1_500];

/// The `first` rows of the sample decide whether there are such persons.
pub(super) fn find(sample: &Sample, first: &Sample) -> Option<Ties> {
    // Where a few values recur in many rows, new rows will have them too.
    let fewest_values = FEWEST_VALUES.max(2 * first.scores.len().isqrt());
    let is_fine = |column: &Column| {
        matches!(column, Column::Numbers(values) if values.iter().any(|value| value.fract().abs() > 0.0))
            && Ties::of(column).values() >= fewest_values
    };
    let fine = first.features.columns().filter(|(_, column)| is_fine(column));
    let columns: Vec<&str> = fine.map(|(name, _)| name).take(MOST_COLUMNS).collect();
    // On a line, chance and rounding leave as many gaps as persons do.
    if columns.len() < 2 {
        return None;
    }
    let reach = usual_reach(&Points::new(&first.features, &columns), &first.scores)?;
    let points = Points::new(&sample.features, &columns);
    let rows = sample.scores.len();
    let twins: Vec<Vec<usize>> = (0..rows).into_par_iter().map(|row| points.twins(row, reach)).collect();
    Some(connected(&twins))
}

/// The squared distance within which a row's twins lie as a rule. `None` unless most rows have some, with alike
/// targets.
fn usual_reach(points: &Points, scores: &[f64]) -> Option<f32> {
    let probes = evenly(&(0..scores.len()).collect::<Vec<_>>(), PROBES);
    let mut reaches = Vec::new();
    let mut within = 0.0;
    let mut across = 0.0;
    for &row in &probes {
        let nearest = points.nearest(row);
        if let Some(twins) = before_gap(&nearest) {
            reaches.push(nearest[twins - 1].0);
            within += (scores[row] - scores[nearest[0].1]).powi(2);
            across += (scores[row] - scores[nearest[twins].1]).powi(2);
        }
    }
    reaches.sort_by(f32::total_cmp);
    let is_clear = reaches.len() as f64 >= LEAST_SHARE * probes.len() as f64 && within < MOST_RATIO * across;
    is_clear.then(|| reaches[reaches.len() / 2])
}

/// A squared distance, and the row that lies so far.
type Neighbour = (f32, usize);

/// How many of the `nearest` lie before the widest gap. `None` if there is no wide gap.
fn before_gap(nearest: &[Neighbour]) -> Option<usize> {
    let excess = |&count: &usize| {
        let least_gap = if count == 1 { GAP } else { LATER_GAP };
        nearest[count].0 / nearest[count - 1].0.max(f32::MIN_POSITIVE) / least_gap.powi(2)
    };
    (1..nearest.len()).max_by(|a, b| excess(a).total_cmp(&excess(b))).filter(|widest| excess(widest) >= 1.0)
}

struct Points {
    width: usize,
    /// `[rows, width]`, standardised. An empty cell is 0.
    values: Vec<f32>,
    /// The rows by their first column, and each row's place among those.
    order: Vec<usize>,
    places: Vec<usize>,
}

impl Points {
    fn new(table: &Table, columns: &[&str]) -> Self {
        let (rows, width) = (table.rows(), columns.len());
        let mut values = vec![0.0; rows * width];
        for (place, cells) in columns.iter().filter_map(|name| table.get(name)).map(Column::numbers).enumerate() {
            let filled = || cells.iter().enumerate().filter(|(_, cell)| !cell.is_nan());
            let (centre, sd) = mean_and_sd(filled().map(|(_, &cell)| cell));
            filled().for_each(|(row, cell)| values[row * width + place] = ((cell - centre) / sd) as f32);
        }
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by(|&a, &b| values[a * width].total_cmp(&values[b * width]));
        let mut places = vec![0; rows];
        order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        Self { width, values, order, places }
    }

    /// Ascending.
    fn nearest(&self, row: usize) -> Vec<Neighbour> {
        let around = |place: usize, reach: usize| place.saturating_sub(reach)..self.order.len().min(place + reach + 1);
        let (in_table, in_order) = (around(row, REACH[0]), around(self.places[row], REACH[1]));
        let further = self.order[in_order].iter().copied().filter(|other| !in_table.contains(other));
        let point = |row: usize| &self.values[row * self.width..][..self.width];
        let distance = |other| point(row).iter().zip(point(other)).map(|(a, b)| (a - b) * (a - b)).sum();
        let others = in_table.clone().filter(|&other| other != row).chain(further);
        let mut nearest: Vec<Neighbour> = others.map(|other| (distance(other), other)).collect();
        nearest.select_nth_unstable_by(MOST_NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
        nearest.truncate(MOST_NEIGHBOURS);
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest
    }

    /// Those before a gap, unless they are far for twins. Where persons nearly touch there is no gap, and the usual
    /// `reach` decides.
    fn twins(&self, row: usize, reach: f32) -> Vec<usize> {
        let nearest = self.nearest(row);
        let before_gap = before_gap(&nearest).filter(|&count| nearest[count - 1].0 <= GAP * GAP * reach);
        let count = before_gap.unwrap_or(0).max(nearest.partition_point(|neighbour| neighbour.0 <= reach).min(2));
        nearest[..count].iter().map(|neighbour| neighbour.1).collect()
    }
}

/// The rows that a chain of `twins` joins are one person.
fn connected(twins: &[Vec<usize>]) -> Ties {
    fn root(parents: &mut [usize], mut row: usize) -> usize {
        while parents[row] != row {
            parents[row] = parents[parents[row]];
            row = parents[row];
        }
        row
    }
    let mut parents: Vec<usize> = (0..twins.len()).collect();
    for (row, twin) in twins.iter().enumerate().flat_map(|(row, twins)| twins.iter().map(move |&twin| (row, twin))) {
        let joined = root(&mut parents, twin);
        parents[joined] = root(&mut parents, row);
    }
    Ties::new((0..twins.len()).map(|row| Some(root(&mut parents, row) as u64)))
}
