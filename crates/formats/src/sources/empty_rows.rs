//! Counts the empty rows above a row of data. A whole table skips them. A stream of queries keeps them, since each
//! would else move the later predictions one row up from their queries.

use std::mem;

use confero_cells::counted;

use super::row::Row;

pub struct EmptyRows {
    /// Whether a row that is wholly blank could have been data: in a sheet, or in text of one column. Between rows that
    /// have separators, a blank line is no row.
    counts_blanks: bool,
    /// The number that the next row has unless blank ones come first.
    expected: u64,
    first: Option<u64>,
    /// How many were skipped below the last row of data, and how many above it.
    trailing: u64,
    inner: u64,
}

impl EmptyRows {
    pub fn below(header: &Row) -> Self {
        let counts_blanks = header.is_of_sheet() || header.width() == 1;
        Self { counts_blanks, expected: header.number_below(), first: None, trailing: 0, inner: 0 }
    }

    /// Takes every row that the source gives. Sources leave out wholly blank rows, which show as gaps in the numbers.
    pub fn see(&mut self, row: &Row, is_skipped: bool) {
        if self.counts_blanks {
            let expected = mem::replace(&mut self.expected, row.number_below());
            self.skip(expected, row.number.saturating_sub(expected));
        }
        if is_skipped && (self.counts_blanks || row.width() > 1) {
            self.skip(row.number, 1);
        }
    }

    /// Returns how many lie between this row of data and the last.
    pub fn data_follows(&mut self) -> u64 {
        let between = mem::take(&mut self.trailing);
        self.inner += between;
        between
    }

    /// `are_kept` is said of queries, whose predictions must stay beside them.
    pub fn warning(&self, are_kept: bool) -> Option<String> {
        let (first, rows) = (self.first.filter(|_| self.inner > 0)?, counted(self.inner, "row"));
        let found = format!("{rows} whose cells are all empty, starting with row {first}");
        Some(match are_kept {
            true => format!("kept {found}: what is predicted for such a row rests on no value"),
            false => format!("skipped {found}: the rows below move up"),
        })
    }

    fn skip(&mut self, first: u64, count: u64) {
        if count > 0 {
            self.first.get_or_insert(first);
            self.trailing += count;
        }
    }
}
