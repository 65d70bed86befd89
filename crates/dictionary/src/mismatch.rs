//! Cells that a dictionary does not allow.

use std::fmt;

use confero_cells::counted;

/// What is wrong with a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    UnknownCode,
    NoNumber,
    NotWhole,
    NoDate,
    BelowMinimum,
    AboveMaximum,
    /// In a field that is required.
    Empty,
}

/// All cells of one column that have one fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    pub field: String,
    /// As the table names it.
    pub column: String,
    pub fault: Fault,
    /// What the field allows, in words.
    pub allowed: String,
    /// Each row, counted from 0 and ascending, with the start of its cell.
    pub cells: Vec<(usize, String)>,
}

impl Fault {
    /// Completes "the cell is".
    pub fn words(self) -> &'static str {
        match self {
            Self::UnknownCode => "an unknown code",
            Self::NoNumber => "no number",
            Self::NotWhole => "no whole number",
            Self::NoDate => "no date",
            Self::BelowMinimum => "below the minimum",
            Self::AboveMaximum => "above the maximum",
            Self::Empty => "missing, but required",
        }
    }
}

impl Mismatch {
    /// The message for one of its cells.
    pub(crate) fn of_cell(&self, cell: &str) -> String {
        format!("{}: {cell:?} is {}; the dictionary allows {}", self.place(), self.fault.words(), self.allowed)
    }

    fn place(&self) -> String {
        let Self { field, column, .. } = self;
        if column == field { format!("column {column:?}") } else { format!("column {column:?} (for {field:?})") }
    }

    /// Each different cell in the order of its first row, with its rows.
    pub(crate) fn by_cell(&self) -> Vec<(&str, Vec<usize>)> {
        let mut cells: Vec<&(usize, String)> = self.cells.iter().collect();
        cells.sort_by_key(|(_, cell)| cell);
        let runs = cells.chunk_by(|a, b| a.1 == b.1);
        let mut groups: Vec<(&str, Vec<usize>)> =
            runs.map(|run| (&*run[0].1, run.iter().map(|it| it.0).collect())).collect();
        groups.sort_by_key(|(_, rows)| rows[0]);
        groups
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let example = |(cell, rows): (&str, Vec<usize>)| match rows[..] {
            [row] => format!("{cell:?} in data row {}", row + 1),
            _ => format!("{cell:?} in {} rows from data row {}", rows.len(), rows[0] + 1),
        };
        let cells = counted(self.cells.len() as u64, "cell");
        let verb = if self.cells.len() == 1 { "is" } else { "are" };
        let examples = some_of(self.by_cell().into_iter().map(example));
        let fault = self.fault.words();
        write!(
            formatter,
            "{}: {cells} {verb} {fault}: {examples}. The dictionary allows {}",
            self.place(),
            self.allowed
        )
    }
}

/// The first few, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = String, IntoIter: ExactSizeIterator>) -> String {
    first_of(5, items.into_iter())
}

pub(crate) fn first_of(most: usize, items: impl ExactSizeIterator<Item = String>) -> String {
    let more = if items.len() > most { format!(" and {} more", items.len() - most) } else { String::new() };
    items.take(most).collect::<Vec<_>>().join(", ") + &more
}
