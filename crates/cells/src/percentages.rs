//! `55%` is 0.55, which is wrong in a column whose other cells write the same as `55`.

use crate::{convention::Example, stored::Stored};

/// The cells of a column that have a percent sign.
pub struct Percentages {
    first: Example,
    /// Ascending, each with its value.
    rows: Vec<(usize, f64)>,
}

impl Percentages {
    /// `of_text` has the number of each text.
    pub fn among(stored: &Stored, of_text: &[Option<f64>]) -> Option<Self> {
        let texts = || stored.texts.iter().zip(of_text);
        let ((row, text), _) = texts().find(|((_, text), value)| text.ends_with('%') && value.is_some())?;
        let signed: Vec<Option<f64>> =
            texts().map(|((_, text), value)| value.filter(|_| text.ends_with('%'))).collect();
        Some(Self { first: Example::new(row, text), rows: stored.rows_with(&signed) })
    }

    /// One of them, if the other `values` of the column are percentages that lack the sign.
    pub fn beside_unsigned_ones(self, values: &[f64]) -> Option<Example> {
        let is_plain = |row: &usize| self.rows.binary_search_by_key(row, |&(row, _)| row).is_err();
        let plain = usual_size((0..values.len()).filter(is_plain).map(|row| values[row]))?;
        let signed = usual_size(self.rows.iter().map(|&(_, value)| value))?;
        (plain > 1.0 && plain > 10.0 * signed).then_some(self.first)
    }
}

/// The median size of those that are not 0.
fn usual_size(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sizes: Vec<f64> = values.map(f64::abs).filter(|&size| size > 0.0).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied()
}
