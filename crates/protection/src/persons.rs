//! Whose row each is.

use std::collections::{BTreeMap, HashSet};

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

    /// All rows, ascending, of the persons who are each kept with the chance `share`.
    pub fn sample(&self, share: f64, rng: &mut impl Rng) -> Vec<usize> {
        let mut rows = self.sampled(share, rng).concat();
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
