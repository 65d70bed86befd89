//! Cells as they were written, where reading them lost that.

use std::sync::Arc;

/// The texts that a column does not show: a word among numbers, a word for missing, or `yes` where it shares a level
/// with `1`. A dictionary judges cells by them. They are never stored or sent.
#[derive(Debug, Clone)]
pub struct Spellings {
    /// `[rows]`: an index into `texts`, or one past them for a cell that the column shows as it is.
    codes: Vec<u32>,
    texts: Arc<[String]>,
}

impl Spellings {
    pub fn new(codes: Vec<u32>, texts: Vec<String>) -> Self {
        Self { codes, texts: texts.into() }
    }

    pub fn text(&self, row: usize) -> Option<&str> {
        self.texts.get(*self.codes.get(row)? as usize).map(String::as_str)
    }

    pub(crate) fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self { codes: rows.map(|row| self.codes[row]).collect(), texts: Arc::clone(&self.texts) }
    }
}
