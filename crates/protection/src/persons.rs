//! Whose row each is.

use std::collections::{BTreeMap, HashSet};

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

    /// The rows, ascending, of the persons who are each kept with the chance `share`. Nobody keeps more rows than
    /// `fewest` persons have, so that a few cannot outweigh the rest.
    pub fn sample(&self, share: f64, fewest: usize, rng: &mut impl Rng) -> Vec<usize> {
        let persons = self.sampled(share, rng);
        let mut sizes: Vec<usize> = persons.iter().map(Vec::len).collect();
        sizes.sort_unstable();
        let most = sizes.iter().nth_back(fewest - 1).copied().unwrap_or(1);
        let mut rows: Vec<usize> = persons.iter().flat_map(|rows| evenly(rows, most)).collect();
        rows.sort_unstable();
        rows
    }

    /// One row of each such person, so that whatever is fitted to them counts persons.
    pub fn sample_one_row_each(&self, share: f64, rng: &mut impl Rng) -> Vec<usize> {
        let persons = self.sampled(share, rng);
        persons.iter().filter_map(|rows| rows.choose(rng).copied()).collect()
    }

    /// Each kept person's rows.
    fn sampled(&self, share: f64, rng: &mut impl Rng) -> Vec<Vec<usize>> {
        let mut rows_of: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        self.0.iter().enumerate().for_each(|(row, &person)| rows_of.entry(person).or_default().push(row));
        let mut persons: Vec<Vec<usize>> = rows_of.into_values().collect();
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
