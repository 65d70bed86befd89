//! A row of a text file or a sheet.

use std::{fmt::Write, ops::Range};

use confero_cells::{Cell, CellSource, Short};

/// Its buffers are used again for the next row.
#[derive(Debug, Clone, Default)]
pub struct Row {
    /// As an editor or a spreadsheet shows it.
    pub number: u64,
    /// The cells' texts, joined.
    pub text: String,
    /// Where each cell ends in `text`.
    pub ends: Vec<usize>,
    /// Whether a separator still stands between the cells in `text`.
    pub has_separators: bool,
    /// In a sheet, per cell: its value, unless that is text.
    pub values: Vec<Option<Cell<'static>>>,
}

impl Row {
    pub fn clear(&mut self, number: u64) {
        self.number = number;
        self.text.clear();
        self.ends.clear();
        self.has_separators = false;
        self.values.clear();
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.values.push(None);
    }

    pub fn push_value(&mut self, value: Cell<'static>) {
        write!(self.text, "{value}").expect("a string takes any text");
        self.ends.push(self.text.len());
        self.values.push(Some(value));
    }

    pub fn is_of_sheet(&self) -> bool {
        !self.values.is_empty()
    }

    /// The number of the row right below. In text, a quoted cell may take several lines.
    pub fn number_below(&self) -> u64 {
        self.number + 1 + if self.is_of_sheet() { 0 } else { self.text.matches('\n').count() as u64 }
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Without spaces or padding around it, and empty past the row's end.
    #[inline(always)]
    pub fn text_at(&self, position: usize) -> &str {
        let text = &self.text[self.span(position)];
        if matches!(text.as_bytes(), [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']) {
            text
        } else {
            unpadded(text)
        }
    }

    /// Where a cell lies in `text`.
    #[inline(always)]
    fn span(&self, position: usize) -> Range<usize> {
        let Some(&end) = self.ends.get(position) else { return 0..0 };
        position.checked_sub(1).map_or(0, |before| self.ends[before] + usize::from(self.has_separators))..end
    }

    pub fn cell(&self, position: usize) -> Cell<'_> {
        if let Some(&Some(value)) = self.values.get(position) { value } else { Cell::Text(self.text_at(position)) }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|position| self.text_at(position))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|text| !text.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }
}

/// A cell of a row of text, by its position.
pub struct TextCell<'a>(pub &'a Row, pub usize);

impl<'a> From<TextCell<'a>> for Cell<'a> {
    #[inline(always)]
    fn from(TextCell(row, position): TextCell<'a>) -> Self {
        Self::Text(row.text_at(position))
    }
}

impl<'a> CellSource<'a> for TextCell<'a> {
    #[inline(always)]
    fn short(&self) -> Short {
        Short::within(self.0.text.as_bytes(), self.0.span(self.1))
    }
}

fn unpadded(text: &str) -> &str {
    // After a space, the CSV parser takes quotes for text.
    let quoted = text.strip_prefix(' ').and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
    quoted.unwrap_or(text).trim_matches(|character: char| character.is_whitespace() || character.is_control())
}

/// A source of rows that may have a title above them.
pub trait Rows {
    /// Fills `row` with the next one, or returns false at the end.
    fn next(&mut self, row: &mut Row) -> Result<bool, crate::Fault>;

    /// Whether every row spells out its empty cells, so that a row of another width is a fault.
    fn has_even_rows(&self) -> bool;

    /// The number of the last row, if it has been read and has no line end.
    fn unended_row(&self) -> Option<u64> {
        None
    }
}
