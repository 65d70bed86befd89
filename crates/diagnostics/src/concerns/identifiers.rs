//! Whether a column only names its rows.

use std::collections::HashSet;

use confero_table::{Levels, name_key};

/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 20;
/// From here on every f64 is whole, whatever it measures.
const ALWAYS_WHOLE: f64 = (1_u64 << 52) as f64;
/// An identifier fits 64 bits.
const LARGEST_IDENTIFIER: f64 = u64::MAX as f64;

/// Allows for a few repeats.
pub(super) fn are_all_distinct(levels: &Levels) -> bool {
    let filled = levels.codes().iter().filter(|&&code| code != Levels::MISSING).count();
    filled >= FEWEST_ROWS && 10 * levels.texts().len() >= 9 * filled
}

/// Whole numbers without a repeat that rise, or nearly fill their range, or are called an id.
pub(super) fn are_serial_numbers(name: &str, values: &[f64], rows: usize) -> bool {
    let mut seen = HashSet::new();
    if values.len() < FEWEST_ROWS || !values.iter().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits())) {
        return false;
    }
    let range = values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min);
    let largest = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
    let is_serial = largest < ALWAYS_WHOLE && (values.is_sorted() || range < 2.0 * rows as f64);
    is_serial || largest <= LARGEST_IDENTIFIER && name_key(name).ends_with("id")
}
