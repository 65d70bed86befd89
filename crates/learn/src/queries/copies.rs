//! Queries that equal a row of the member.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use confero_protection::{Persons, value_bits};
use confero_table::{Column, Table, level_key};

/// The rows of `queries` that equal a row of `features`, which has the same columns.
///
/// A row that many persons share is nobody's. Nor is one that the queries hold many times, as happens where all columns
/// are coarse: there it is the hole that would give a row away.
pub(super) fn copies(queries: &Table, features: &Table, persons: &Persons, fewest: usize) -> Vec<usize> {
    let count = |prints: &[u64]| {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        prints.iter().for_each(|&print| *counts.entry(print).or_default() += 1);
        counts
    };
    let prints = fingerprints(queries);
    let asked = count(&prints);
    let owned = fingerprints(features).into_iter().enumerate().map(|(row, print)| (print, persons.0[row]));
    let real = count(&owned.collect::<HashSet<_>>().into_iter().map(|(print, _)| print).collect::<Vec<_>>());
    let is_rare = |count: Option<&usize>| count.is_some_and(|&count| count < fewest);
    (0..queries.rows()).filter(|&row| is_rare(real.get(&prints[row])) && is_rare(asked.get(&prints[row]))).collect()
}

/// `[rows]`: a hash of each row's cells.
fn fingerprints(table: &Table) -> Vec<u64> {
    let hash_of_text = |text: &String| {
        let mut hasher = DefaultHasher::new();
        level_key(text).hash(&mut hasher);
        hasher.finish()
    };
    let mut hashers = vec![DefaultHasher::new(); table.rows()];
    for (_, column) in table.columns() {
        let cells = match column {
            Column::Numbers(values) | Column::Dates(values) => values.iter().copied().map(value_bits).collect(),
            Column::Levels(levels) => levels.map(value_bits(f64::NAN), hash_of_text),
        };
        hashers.iter_mut().zip(cells).for_each(|(hasher, cell)| hasher.write_u64(cell));
    }
    hashers.iter().map(Hasher::finish).collect()
}
