//! How common each class is.

/// Each class counts as seen in so many more rows, so that one without a row stays possible.
pub const ADDED_CLASS_ROWS: f64 = 0.5;

/// `[classes]`: how many of `codes`, which are positions among the classes, are of each.
pub fn class_counts(codes: impl IntoIterator<Item = usize>, classes: usize) -> Vec<u64> {
    let mut counts = vec![0; classes];
    codes.into_iter().for_each(|code| counts[code] += 1);
    counts
}

/// Each class's share of the rows, with [`ADDED_CLASS_ROWS`].
pub fn class_shares(counts: &[u64]) -> Vec<f64> {
    let rows = || counts.iter().map(|&count| count as f64 + ADDED_CLASS_ROWS);
    let total: f64 = rows().sum();
    rows().map(|rows| rows / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_without_a_row_keeps_a_share() {
        assert_eq!(class_shares(&class_counts([1, 1, 1], 2)), [0.125, 0.875]);
    }
}
