//! A translated table, and its bad cells in words.

use std::collections::HashSet;

use confero_cells::counted;
use confero_table::Table;

use crate::Mismatch;

/// The dictionary's columns, in its order. Bad cells are missing there.
#[derive(Debug, Clone)]
pub struct Translated {
    pub table: Table,
    pub mismatches: Vec<Mismatch>,
}

impl Translated {
    /// `[rows]`: what is wrong with each row's cells, or an empty text.
    pub fn errors(&self) -> Vec<String> {
        /// Bounds the size of an answer.
        const MOST_BYTES: usize = 500;
        let mut errors = vec![String::new(); self.table.rows()];
        for mismatch in &self.mismatches {
            for (row, cell) in &mismatch.cells {
                let error = &mut errors[*row];
                if error.len() < MOST_BYTES {
                    *error += if error.is_empty() { "" } else { ". Also " };
                    *error += &mismatch.of_cell(cell);
                }
            }
        }
        errors
    }

    /// Names the bad cells, if there are any.
    pub(crate) fn refusal(&self) -> Option<String> {
        let (first, others) = self.mismatches.split_first()?;
        let columns: HashSet<&String> = others.iter().map(|it| &it.column).filter(|it| **it != first.column).collect();
        let more = format!(". There are bad cells in {} too", counted(columns.len() as u64, "other column"));
        Some(format!("{first}{}", if columns.is_empty() { "" } else { &more }))
    }
}
