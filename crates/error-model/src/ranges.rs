//! The variance that a row's error gains past the range of the site's numbers and dates.

use confero_columns::{Cells, Columns};
use confero_statistics::{ROWS_PER_MEAN, mean_and_sd};
use confero_table::Structure;
use serde::{Deserialize, Serialize};

use crate::{
    probes::{Change, Effects},
    variance::{is_squared_scale, mean_square},
};

/// One range past the data, the error's deviation is this many times the column's effect. An interval at level 0.9 then
/// holds a straight line that goes on, even if the predictor stays flat.
const GROWTH: f64 = 2.5;
/// In ranges. It keeps every variance finite.
const MOST_DISTANCE: f64 = 1e9;

/// One per column of numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    /// See [`ends`].
    ends: [f64; 2],
    /// What is added one range past an end. It grows with the square of the distance.
    variance: f64,
}

impl Range {
    /// `rows` are all the site's, and `noise` is the variance of a usual error.
    pub fn fit_all(
        columns: &Columns,
        cells: &Cells<'_>,
        rows: &[usize],
        structure: &Structure,
        effects: &Effects,
        noise: f64,
    ) -> Vec<Self> {
        let sample = Cells::new(columns, &effects.sample);
        // A column without effect inside its range may have one outside.
        let least = noise / columns.numbers.len() as f64;
        let fit = |(index, column): (usize, &confero_columns::NumberColumn)| {
            let effect = match effects.moves(Change::CentredNumber(index)) {
                // What a date does in cycles repeats, so only its trend can lead astray.
                Some(moves) if column.is_date => trend(moves, |row| column.standardise(sample.number(index, row))),
                Some(moves) => mean_square(moves.iter().copied()),
                None => 0.0,
            };
            let filled =
                rows.iter().map(|&row| (column.unless_outlier(cells.number(index, row)), structure.group_of(row)));
            let filled = filled.filter(|(cell, _)| !cell.is_nan());
            Self { ends: ends(filled, column.centre, column.sd), variance: GROWTH.powi(2) * effect + least }
        };
        columns.numbers.iter().enumerate().map(fit).collect()
    }

    /// Adds the variance of each of `cells`. Any other value than a constant column's counts as one range away.
    pub fn add_to(&self, cells: impl Iterator<Item = f64>, variances: &mut [f64]) {
        let [low, high] = self.ends;
        for (variance, cell) in variances.iter_mut().zip(cells) {
            if cell < low || cell > high {
                let distance = if high > low { (low - cell).max(cell - high) / (high - low) } else { 1.0 };
                *variance += self.variance * distance.min(MOST_DISTANCE).powi(2);
            }
        }
    }

    /// Whether a range that was read from a file is safe to use.
    pub fn is_sound(&self) -> bool {
        is_squared_scale(self.variance) && self.ends.iter().all(|end| end.abs() <= 1e300)
    }
}

/// Each cell comes with its group. An end is the mean of the outermost few cells, of as many groups, so that it is not
/// one person's. Where few groups fill a column those means nearly meet, and the ends lie a standard deviation from the
/// centre instead.
fn ends(cells: impl Iterator<Item = (f64, usize)> + Clone, centre: f64, sd: f64) -> [f64; 2] {
    let lowest = mean_of_lowest(cells.clone());
    let highest = mean_of_lowest(cells.map(|(cell, group)| (-cell, group))).map(|mean| -mean);
    match lowest.zip(highest) {
        Some((low, high)) if sd > 0.0 && high - low >= sd => [low, high],
        _ => [centre - sd, centre + sd],
    }
}

/// Only a group's lowest cell counts. `None` if there are too few groups.
fn mean_of_lowest(cells: impl Iterator<Item = (f64, usize)>) -> Option<f64> {
    let mut lowest: Vec<(f64, usize)> = Vec::new();
    for (cell, group) in cells {
        let is_beaten = |&(other, its_group): &(f64, usize)| its_group == group && other <= cell;
        if lowest.get(ROWS_PER_MEAN - 1).is_none_or(|last| cell < last.0) && !lowest.iter().any(is_beaten) {
            lowest.retain(|other| other.1 != group);
            lowest.insert(lowest.partition_point(|other| other.0 <= cell), (cell, group));
            lowest.truncate(ROWS_PER_MEAN);
        }
    }
    (lowest.len() == ROWS_PER_MEAN).then(|| mean_and_sd(lowest.iter().map(|&(cell, _)| cell)).0)
}

/// The variance of the straight line that fits `moves` best, as a function of each one's `position`.
fn trend(moves: &[f64], position: impl Fn(usize) -> f64 + Copy) -> f64 {
    let (centre, sd) = mean_and_sd((0..moves.len()).map(position));
    let products = moves.iter().enumerate().map(|(row, moved)| moved * (position(row) - centre));
    if sd > 0.0 { (mean_and_sd(products).0 / sd).powi(2) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends_of(cells: &[(f64, usize)]) -> [f64; 2] {
        let (centre, sd) = mean_and_sd(cells.iter().map(|cell| cell.0));
        ends(cells.iter().copied(), centre, sd)
    }

    #[test]
    fn a_column_that_few_fill_leaves_their_own_cells_near_its_range() {
        let three_rows = [(1.0, 0), (3.0, 1), (10.0, 2)];
        let around_zero = [(-0.1, 0), (-0.2, 1), (0.7, 2), (-0.4, 3)];
        let four_persons = [(150.0, 0), (150.01, 0), (160.0, 1), (175.0, 2), (190.0, 3)];
        for cells in [&three_rows[..], &around_zero, &four_persons] {
            let mut variances = vec![0.0; cells.len()];
            Range { ends: ends_of(cells), variance: 1.0 }.add_to(cells.iter().map(|cell| cell.0), &mut variances);
            assert!(variances.iter().all(|&variance| variance < 0.2), "{variances:?}");
        }
    }

    #[test]
    fn an_end_is_never_one_persons_value() {
        let visits = (0..8).flat_map(|person| [(f64::from(person), person as usize); 5]);
        assert_eq!(ends_of(&Vec::from_iter(visits)), [1.5, 5.5]);
        let shuffled = [(5.0, 0), (3.0, 1), (1.0, 0), (9.0, 2), (7.0, 3), (2.0, 0), (8.0, 4), (0.0, 2)];
        assert_eq!(ends_of(&shuffled), [2.75, 7.25]);
        assert_eq!(ends_of(&[(0.0, 0), (0.0, 0), (0.0, 0), (0.0, 0), (5.0, 0)]), [-1.0, 3.0]);
    }
}
