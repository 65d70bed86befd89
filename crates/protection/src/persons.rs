//! Whose row each is.

use std::collections::HashSet;

use confero_statistics::evenly;
use rand::{
    Rng, RngExt,
    seq::{IndexedRandom, SliceRandom},
};

/// A sample keeps at least this many persons, or all.
const FEWEST_SAMPLED: usize = 8;

/// `[rows]`: rows of one person share a code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Persons(pub Vec<u32>);

impl Persons {
    /// Of some `rows` of a table, whose persons are `codes`. Without those, each row is a person.
    pub fn of_rows(codes: Option<&[u32]>, rows: &[usize]) -> Self {
        Self(rows.iter().map(|&row| codes.map_or(row as u32, |codes| codes[row])).collect())
    }

    pub fn count(&self) -> usize {
        self.count_among(0..self.0.len())
    }

    pub fn count_among(&self, rows: impl IntoIterator<Item = usize>) -> usize {
        rows.into_iter().map(|row| self.0[row]).collect::<HashSet<_>>().len()
    }

    /// `[classes]`: whether `fewest` persons have each. `labelled` gives rows with the positions of their classes.
    pub fn common_classes(
        &self,
        labelled: impl Iterator<Item = (usize, usize)>,
        classes: usize,
        fewest: usize,
    ) -> Vec<bool> {
        let mut holders = vec![HashSet::new(); classes];
        for (row, class) in labelled {
            if holders[class].len() < fewest {
                holders[class].insert(self.0[row]);
            }
        }
        holders.iter().map(|holders| holders.len() == fewest).collect()
    }

    /// The rows, ascending, of the persons who are each kept with the chance `share`. Nobody keeps more rows than
    /// `fewest` persons have, so that a few cannot outweigh the rest.
    pub fn sample(&self, share: f64, fewest: usize, rng: &mut impl Rng) -> Vec<usize> {
        let rows = self.rows_by_person();
        let persons = self.sampled(&rows, share, rng);
        let mut sizes: Vec<usize> = persons.iter().map(|rows| rows.len()).collect();
        sizes.sort_unstable();
        let most = sizes.iter().nth_back(fewest - 1).copied().unwrap_or(1);
        let mut rows: Vec<usize> = persons.iter().flat_map(|rows| evenly(rows, most)).collect();
        rows.sort_unstable();
        rows
    }

    /// One row of each such person, so that whatever is fitted to them counts persons.
    pub fn sample_one_row_each(&self, share: f64, rng: &mut impl Rng) -> Vec<usize> {
        let rows = self.rows_by_person();
        self.sampled(&rows, share, rng).iter().filter_map(|rows| rows.choose(rng).copied()).collect()
    }

    fn rows_by_person(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.0.len()).collect();
        rows.sort_by_key(|&row| self.0[row]);
        rows
    }

    /// Each kept person's stretch of [`Self::rows_by_person`].
    fn sampled<'r>(&self, rows: &'r [usize], share: f64, rng: &mut impl Rng) -> Vec<&'r [usize]> {
        let mut persons: Vec<&[usize]> = rows.chunk_by(|&a, &b| self.0[a] == self.0[b]).collect();
        let kept = (0..persons.len()).filter(|_| rng.random_bool(share)).count();
        persons.shuffle(rng);
        persons.truncate(kept.max(FEWEST_SAMPLED));
        persons
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn a_person_of_many_rows_keeps_no_more_than_five_persons_have() {
        let sizes = [200, 3, 3, 3, 2, 1, 1, 1, 1, 1];
        let persons = Persons((0..).zip(sizes).flat_map(|(person, rows)| vec![person; rows]).collect());
        let sample = persons.sample(1.0, 5, &mut ChaCha8Rng::seed_from_u64(0));
        let kept = (0..10).map(|person| sample.iter().filter(|&&row| persons.0[row] == person).count());
        assert_eq!(kept.collect::<Vec<_>>(), [2, 2, 2, 2, 2, 1, 1, 1, 1, 1]);
    }
}
