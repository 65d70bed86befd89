//! How much less held-out errors tell where they are alike within a group, or within a stretch of time.

use std::collections::BTreeMap;

use confero_split::Split;
use confero_statistics::{mean_and_sd, stretches_of};
use confero_table::Structure;
use rand::Rng;

const FOLDS: usize = 4;
const STRETCHES: usize = 12;

pub(crate) struct Dependence {
    /// `[rows]`: the groups or the stretches, whichever tie the errors more.
    blocks: Vec<u32>,
    /// How many rows tell as much as one independent row: by their groups alone, and by their blocks.
    pub within_groups: f64,
    pub redundancy: f64,
}

impl Dependence {
    /// `errors` are those of `rows`.
    pub fn of(structure: &Structure, rows: &[usize], errors: &[f64]) -> Self {
        let Structure { groups, times, .. } = structure.take(rows);
        let groups = groups.unwrap_or_else(|| (0..rows.len() as u32).collect());
        let within_groups = redundancy(errors, &groups);
        let stretches =
            times.map(|times| stretches_of(&times, STRETCHES).map(|stretch| stretch as u32).collect::<Vec<_>>());
        let in_time = stretches.map(|stretches| (redundancy(errors, &stretches), stretches));
        let (redundancy, blocks) =
            in_time.filter(|(of_time, _)| *of_time > within_groups).unwrap_or((within_groups, groups));
        Self { blocks, within_groups, redundancy }
    }

    /// How many independent errors the rows are worth, for the highest level that they can give. A drift in time would
    /// leave too few for any interval, so it does not count here.
    pub fn independent(&self) -> usize {
        (self.blocks.len() as f64 / self.within_groups).round() as usize
    }

    /// The same for learning the errors' shape. The way that a series happened to drift is no skew.
    pub fn telling(&self) -> usize {
        (self.blocks.len() as f64 / self.redundancy).round() as usize
    }

    /// Indices of the rows. No block is parted.
    pub fn folds(&self, rng: &mut impl Rng) -> Vec<Vec<usize>> {
        let blocks = Structure { groups: Some(self.blocks.clone()), ..Structure::NONE };
        let rows: Vec<usize> = (0..self.blocks.len()).collect();
        Split::new(&rows, &blocks, rng).folds(FOLDS, usize::MAX).map(|fold| fold.held_out).collect()
    }
}

/// Kish's design effect: 1 if the errors within a block are unrelated, and the size of a block if they are equal.
fn redundancy(errors: &[f64], blocks: &[u32]) -> f64 {
    // Roots, so that a few large errors do not decide.
    let softened = errors.iter().map(|error| error.signum() * error.abs().sqrt());
    let (centre, sd) = mean_and_sd(softened.clone());
    let mut sums = BTreeMap::new();
    for (error, block) in softened.zip(blocks) {
        let (sum, size) = sums.entry(block).or_insert((0.0, 0.0));
        (*sum, *size) = (*sum + error - centre, *size + 1.0);
    }
    let rows = errors.len() as f64;
    // One block cannot show how alike its errors are.
    if sums.len() < 2 {
        return rows;
    }
    let ratio = sums.values().map(|(sum, _)| sum * sum).sum::<f64>() / (rows * sd * sd);
    // The size of the block of a random row.
    let size = sums.values().map(|&(_, size)| size * size).sum::<f64>() / rows;
    ratio.max(1.0).min(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_share_their_error_count_once() {
        let rows: Vec<usize> = (0..60).collect();
        let errors: Vec<f64> = (0..60).map(|row| f64::from(row / 5) - 5.5).collect();
        let counts = |structure: Structure| {
            let dependence = Dependence::of(&structure, &rows, &errors);
            (dependence.independent(), dependence.telling())
        };
        let grouped =
            |group: fn(u32) -> u32| Structure { groups: Some((0..60).map(group).collect()), ..Structure::NONE };
        assert_eq!(counts(Structure::NONE), (60, 60));
        assert_eq!(counts(grouped(|row| row / 5)), (12, 12));
        assert_eq!(counts(grouped(|_| 0)), (1, 1));
        assert_eq!(counts(grouped(|row| row % 5)), (60, 60));
        assert_eq!(counts(Structure { times: Some((0..60).map(f64::from).collect()), ..Structure::NONE }), (60, 12));
    }
}
