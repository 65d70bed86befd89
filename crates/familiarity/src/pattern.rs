//! Sorts rows by the numbers that they lack. Rows that lack the same ones share every constant of their density.

use std::f64::consts::PI;

use confero_columns::{Cells, Columns};
use statrs::function::gamma::ln_gamma;

/// Of each component's t distribution.
pub(crate) const FREEDOM: f64 = 8.0;

/// The indices of the columns, by kind, that a log-density covers. The others are integrated out.
#[derive(PartialEq)]
pub(crate) struct Compared {
    /// One flag per column of numbers.
    pub numbers: Vec<bool>,
    pub levels: Vec<usize>,
}

impl Compared {
    pub(crate) fn new(columns: &Columns, covers: impl Fn(&str) -> bool) -> Self {
        Self {
            numbers: columns.numbers.iter().map(|column| covers(&column.name)).collect(),
            levels: (0..columns.levels.len()).filter(|&column| covers(&columns.levels[column].name)).collect(),
        }
    }

    pub(crate) fn all(columns: &Columns) -> Self {
        Self::new(columns, |_| true)
    }
}

/// The lists hold ascending indices of the columns of numbers.
pub(crate) struct Pattern {
    /// Compared, and not empty.
    pub filled: Vec<usize>,
    /// Compared, and empty.
    pub gaps: Vec<usize>,
    /// All but the filled.
    pub absent: Vec<usize>,
    /// The t distribution's, for this many filled cells.
    pub log_constant: f64,
}

impl Pattern {
    fn of_row(cells: &Cells<'_>, row: usize, compared: &Compared) -> Self {
        let is_filled = |&column: &usize| compared.numbers[column] && !cells.number(column, row).is_nan();
        let (filled, absent): (Vec<usize>, Vec<usize>) = (0..compared.numbers.len()).partition(is_filled);
        let gaps = absent.iter().copied().filter(|&column| compared.numbers[column]).collect();
        Self { log_constant: log_constant(filled.len()), filled, gaps, absent }
    }
}

/// Calls `each` with every pattern among `rows`, and with the places in `rows` that have it.
pub(crate) fn for_each_pattern(
    cells: &Cells<'_>,
    rows: &[usize],
    compared: &Compared,
    mut each: impl FnMut(&Pattern, &[usize]),
) {
    let with_gaps: Vec<usize> =
        (0..compared.numbers.len()).filter(|&column| compared.numbers[column] && cells.has_gaps(column)).collect();
    let mut places: Vec<usize> = (0..rows.len()).collect();
    let visit = |places: &[usize]| each(&Pattern::of_row(cells, rows[places[0]], compared), places);
    if with_gaps.is_empty() {
        return places.chunks(rows.len().max(1)).for_each(visit);
    }
    // `[rows, words]`, with a bit for each empty cell.
    let words = with_gaps.len().div_ceil(64);
    let mut keys = vec![0u64; rows.len() * words];
    for (bit, &column) in with_gaps.iter().enumerate() {
        for (key, &row) in keys.chunks_exact_mut(words).zip(rows) {
            key[bit / 64] |= u64::from(cells.number(column, row).is_nan()) << (bit % 64);
        }
    }
    let key = |place: usize| &keys[place * words..][..words];
    places.sort_unstable_by_key(|&place| key(place));
    places.chunk_by(|&a, &b| key(a) == key(b)).for_each(visit);
}

/// The log of the t distribution's constant in this many `dimensions`.
pub(crate) fn log_constant(dimensions: usize) -> f64 {
    let half = dimensions as f64 / 2.0;
    ln_gamma(FREEDOM / 2.0 + half) - ln_gamma(FREEDOM / 2.0) - half * (FREEDOM * PI).ln()
}
