//! The columns that a writer takes.

/// One column of a chunk, `[rows]`.
#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    /// NaN is an empty cell.
    Numbers(&'a [f64]),
    Counts(&'a [u32]),
    Booleans(&'a [bool]),
    Texts(&'a [String]),
}

impl Values<'_> {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Counts(values) => values.len(),
            Self::Booleans(values) => values.len(),
            Self::Texts(values) => values.len(),
        }
    }
}
