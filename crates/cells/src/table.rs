//! Columns that are read together, since one may show how another is written.

use confero_notice::Notice;
use confero_table::{Column, Feature, Kind, Table};

use crate::{Cell, CellError, ColumnReader, Notation, Style, convention::Shown};

/// How many cells are handed to a column at once.
const BLOCK_CELLS: usize = 1024;

/// A table, and what its user should be told about it.
#[derive(Debug)]
pub struct Reading {
    pub table: Table,
    pub notices: Vec<Notice>,
}

/// Reads cells that come from no file exactly as a file's are read.
///
/// ```
/// use confero_cells::{Cell, Notation, TableReader};
/// use confero_table::{Column, Kind};
///
/// let mut reader = TableReader::new(3, &Notation::default());
/// reader.add("dose", Some(Kind::Number), [Cell::Text("2,5"), Cell::Text("NA"), Cell::Number(4.0)])?;
/// let table = reader.finish()?.table;
/// assert_eq!(table.get("dose"), Some(&Column::Numbers(vec![2.5, f64::NAN, 4.0])));
/// # Ok::<(), confero_cells::CellError>(())
/// ```
pub struct TableReader {
    rows: usize,
    style: Style,
    first_row: u64,
    refuses_strays: bool,
    refuses_garbled: bool,
    forgets_strays: bool,
    readers: Vec<ColumnReader>,
}

impl TableReader {
    pub fn new(rows: usize, notation: &Notation) -> Self {
        Self {
            rows,
            style: Style::new(notation),
            first_row: 1,
            refuses_strays: false,
            refuses_garbled: false,
            forgets_strays: false,
            readers: Vec::new(),
        }
    }

    /// What messages call the first row. The default is 1.
    pub fn counting_from(self, first_row: u64) -> Self {
        Self { first_row, ..self }
    }

    /// Makes an error of a cell that is not of its column's kind, for a caller that would not see a warning. Else such
    /// a cell is missing.
    pub fn refusing_strays(self) -> Self {
        Self { refuses_strays: true, ..self }
    }

    /// For queries. See [`ColumnReader::refuses_garbled`].
    pub fn refuse_garbled(&mut self) {
        self.refuses_garbled = true;
    }

    /// Gives no warning of a cell that is not of its column's kind, for a caller whose dictionary names those.
    pub fn forget_strays(&mut self) {
        self.forgets_strays = true;
    }

    /// Adds a column of `kind`, or else of whatever its cells hold. Spaces around a text do not count.
    pub fn add<'c>(
        &mut self,
        name: &str,
        kind: Option<Kind>,
        cells: impl IntoIterator<Item = Cell<'c>>,
    ) -> Result<(), CellError> {
        let mut reader = ColumnReader::new(name, kind.filter(|&kind| kind != Kind::Empty));
        reader.refuses_garbled = self.refuses_garbled;
        let mut numbered = (self.first_row..).zip(cells.into_iter().map(Cell::trimmed)).peekable();
        while numbered.peek().is_some() {
            let (rows, block): (Vec<u64>, Vec<Cell<'_>>) = numbered.by_ref().take(BLOCK_CELLS).unzip();
            reader.extend(&rows, |place| block[place])?;
        }
        self.readers.push(reader);
        Ok(())
    }

    /// As [`Self::add`], for cells that all have one type. It keeps their memory.
    pub fn add_typed(&mut self, name: &str, kind: Option<Kind>, column: Column) -> Result<(), CellError> {
        let is_wanted = |own| kind.is_none_or(|kind| kind == own || kind == Kind::Empty);
        match column {
            Column::Numbers(values) if is_wanted(Kind::Number) && !values.iter().any(|value| value.is_infinite()) => {
                self.readers.push(ColumnReader::of_values(name, Kind::Number, values));
            }
            Column::Dates(values) if is_wanted(Kind::Date) => {
                self.readers.push(ColumnReader::of_values(name, Kind::Date, values));
            }
            Column::Numbers(values) => self.add(name, kind, values.into_iter().map(Cell::Number))?,
            Column::Dates(values) => self.add(name, kind, values.into_iter().map(Cell::Date))?,
            Column::Levels(levels) => {
                let cells = (0..levels.codes().len()).map(|row| levels.text(row).map_or(Cell::Empty, Cell::Text));
                self.add(name, kind, cells)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reading, CellError> {
        let mut readers: Vec<&mut ColumnReader> = self.readers.iter_mut().collect();
        let table = finish_table(self.rows, &mut readers, &self.style)?;
        if self.refuses_strays
            && let Some(stray) = self.readers.iter().find_map(ColumnReader::first_stray)
        {
            return Err(stray);
        }
        self.readers.iter_mut().filter(|_| self.forgets_strays).for_each(ColumnReader::forget_strays);
        Ok(Reading { table, notices: self.readers.iter().flat_map(ColumnReader::notices).collect() })
    }
}

/// Refuses a cell such as `105 kg` in queries that were read before the kinds of their `wanted` columns were known.
pub fn refuse_garbled<'a>(
    queries: &Table,
    wanted: impl Iterator<Item = &'a Feature>,
    notation: &Notation,
) -> Result<(), CellError> {
    let mut reader = TableReader::new(queries.rows(), notation);
    reader.refuse_garbled();
    let cell = |text| Option::map_or(text, Cell::Empty, Cell::Text);
    let rows = || 0..queries.rows();
    for Feature { name, kind } in wanted.filter(|column| matches!(column.kind, Kind::Number | Kind::Date)) {
        if let Some(Column::Levels(levels)) = queries.get(name) {
            reader.add(name, Some(*kind), rows().map(|row| cell(levels.text(row))))?;
        } else if let Some(spellings) = queries.spellings(name) {
            reader.add(name, Some(*kind), rows().map(|row| cell(spellings.text(row))))?;
        }
    }
    reader.finish().map(drop)
}

/// Takes the `rows` cells that each reader has gathered since the last call. A column that does not show its own
/// decimal mark or order of day and month follows the others.
pub fn finish_table(rows: usize, readers: &mut [&mut ColumnReader], style: &Style) -> Result<Table, CellError> {
    let surveys: Vec<_> = readers.iter_mut().map(|reader| reader.survey(style)).collect();
    let shown_as = |kind| {
        let alike = readers.iter().zip(&surveys).filter(|(_, survey)| survey.kind == kind);
        alike.map(|(reader, _)| reader.shown(kind)).fold(Shown::default(), Shown::with)
    };
    let marks = shown_as(Kind::Number);
    let orders = shown_as(Kind::Date);
    let mut table = Table::with_rows(rows);
    let mut seconds = Table::with_rows(rows);
    for (reader, survey) in readers.iter_mut().zip(surveys) {
        let spellings = reader.spellings(&survey, style);
        let (usual, second) = reader.finish(&survey, style, marks, orders)?;
        reader.misreading().map_or(Ok(()), Err)?;
        table.push(reader.name(), usual)?;
        table.set_inferred(reader.name(), reader.is_inferred())?;
        spellings.map_or(Ok(()), |spellings| table.set_spellings(reader.name(), spellings))?;
        if let Some(second) = second {
            seconds.push(reader.name(), second)?;
        }
    }
    table.declare(style.declared.clone());
    Ok(table.with_second_readings(seconds)?)
}
