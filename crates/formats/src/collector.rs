//! Routes the cells of any format to the columns that are wanted, and hands those over in chunks.

use std::collections::HashMap;

use confero_cells::{CellSource, ColumnReader, Style, excerpt, finish_table};
use confero_notice::Notice;
use confero_table::{Kind, Table, TableError, lists_name, name_key};

use crate::{Fault, ReadOptions, limits};

/// A chunk of long texts ends early, so that memory stays flat.
const CHUNK_TEXT_BYTES: usize = 8 << 20;

/// What to take from a stream of rows.
#[derive(Debug, Clone)]
pub struct Wanted {
    /// Each is read as its kind, so that no row's reading depends on its chunk. Those that the file lacks are skipped.
    /// [`Kind::Empty`] leaves the kind to the cells.
    pub columns: Vec<(String, Kind)>,
    /// The columns of levels that some site will parse as numbers. A cell that it would misread is refused.
    pub parsed: Vec<String>,
    /// Columns to take as they are written. Each must exist.
    pub kept: Vec<String>,
    /// The most rows in a chunk.
    pub rows: usize,
}

impl Wanted {
    /// The value of [`Self::rows`] that asks for a single chunk. The limits of a whole table then apply.
    pub const ALL_ROWS: usize = usize::MAX;

    pub(crate) fn is_whole(&self) -> bool {
        self.rows == Self::ALL_ROWS
    }
}

/// Consecutive rows.
#[derive(Debug)]
pub struct Chunk<'a> {
    pub table: Table,
    /// `[kept columns][rows]`
    pub kept: Vec<Vec<String>>,
    /// The names of all the file's columns.
    pub header: &'a [String],
}

/// A column as its file announces it. One with an empty name is not read.
pub(crate) struct Heading {
    pub name: String,
    pub kind: Option<Kind>,
}

pub(crate) struct Collector<'a> {
    options: &'a ReadOptions,
    /// `None` for a whole table.
    wanted: Option<&'a Wanted>,
    each: &'a mut dyn FnMut(Chunk<'_>) -> Result<(), Fault>,
    pub style: Style,
    header: Vec<String>,
    /// Each with its position in a row.
    readers: Vec<(usize, ColumnReader)>,
    kept: Vec<(usize, Vec<String>)>,
    rows: usize,
    kept_bytes: usize,
    notices: Vec<Notice>,
}

impl<'a> Collector<'a> {
    pub fn new(
        options: &'a ReadOptions,
        wanted: Option<&'a Wanted>,
        each: &'a mut dyn FnMut(Chunk<'_>) -> Result<(), Fault>,
    ) -> Self {
        Self {
            options,
            wanted,
            each,
            style: Style::new(&options.notation()),
            header: Vec::new(),
            readers: Vec::new(),
            kept: Vec::new(),
            rows: 0,
            kept_bytes: 0,
            notices: Vec::new(),
        }
    }

    pub fn start(&mut self, headings: Vec<Heading>) -> Result<(), Fault> {
        limits::check_columns(headings.len())?;
        let named = || headings.iter().enumerate().filter(|(_, heading)| !heading.name.is_empty());
        self.header = named().map(|(_, heading)| heading.name.clone()).collect();
        let positions: HashMap<String, usize> = named().map(|(at, heading)| (name_key(&heading.name), at)).collect();
        let position_of = |name: &String| {
            let absent = || TableError::NoSuchColumn { name: name.clone(), present: self.header.clone() };
            positions.get(&name_key(name)).copied().ok_or_else(absent)
        };
        if let Some(wanted) = self.wanted {
            let kinds: HashMap<_, _> = wanted.columns.iter().map(|(name, kind)| (name_key(name), *kind)).collect();
            for (position, Heading { name, kind: announced }) in named() {
                if let Some(&kind) = kinds.get(&name_key(name)) {
                    let mut reader = ColumnReader::new(name, if kind == Kind::Empty { *announced } else { Some(kind) });
                    reader.is_parsed = lists_name(&wanted.parsed, name);
                    // A dictionary refuses such a cell's row alone.
                    reader.refuses_garbled = self.options.described_kind(name).is_none();
                    self.readers.push((position, reader));
                }
            }
            for name in &wanted.kept {
                self.kept.push((position_of(name)?, Vec::new()));
            }
        } else {
            self.options.named_columns().try_for_each(|name| position_of(name).map(drop))?;
            for (position, Heading { name, kind }) in named().filter(|(_, heading)| self.options.reads(&heading.name)) {
                self.readers.push((position, ColumnReader::new(name, self.options.kind_of(name)?.or(*kind))));
            }
        }
        self.twin_among(&headings).map_or(Ok(()), |name| Err(TableError::DuplicateName(name).into()))
    }

    /// Whether the rows are queries, each of which gets a row of output.
    pub fn is_stream(&self) -> bool {
        self.wanted.is_some_and(|wanted| !wanted.is_whole())
    }

    /// For a `row` that names only the columns whose positions pass `is_named`. A strict reading refuses any other, since
    /// one person's row could then decide which columns the site has.
    pub fn note_named(&mut self, row: u64, is_named: impl Fn(usize) -> bool) -> Result<(), Fault> {
        for (_, reader) in self.readers.iter_mut().filter(|(position, _)| !is_named(*position)) {
            if self.options.is_strict {
                let key = excerpt(reader.name());
                let problem =
                    format!("it lacks {key:?}. Differential privacy needs every key in every line: write null");
                return Err(Fault::Row { row, problem });
            }
            reader.is_unnamed_in_a_row = true;
        }
        Ok(())
    }

    /// The positions in a row that [`Self::push`] asks for, ascending.
    pub fn positions(&self) -> Vec<usize> {
        let read = self.readers.iter().map(|(position, _)| *position);
        let mut positions: Vec<usize> = read.chain(self.kept.iter().map(|(position, _)| *position)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The kind that a column is to be read as, if its cells do not decide that.
    pub fn given_kind(&self, name: &str) -> Option<Kind> {
        self.readers.iter().find(|(_, reader)| reader.name() == name.trim())?.1.given_kind()
    }

    /// Refuses, before it is read, a whole table that would be too large.
    pub fn expect_rows(&self, rows: u64) -> Result<(), Fault> {
        if self.wanted.is_none_or(Wanted::is_whole) { limits::check_cells(rows, self.readers.len()) } else { Ok(()) }
    }

    /// Adds `rows`, which are numbered as in messages. `cell_at` takes a place in `rows` and a position in a row.
    ///
    /// It goes column by column, so a few dozen rows at a time are much faster than one.
    pub fn push<'c, C: CellSource<'c>>(
        &mut self,
        rows: &[u64],
        cell_at: impl Fn(usize, usize) -> C,
    ) -> Result<(), Fault> {
        self.expect_rows((self.rows + rows.len()) as u64)?;
        let mut start = 0;
        while start < rows.len() {
            if self.room() == 0 {
                self.hand_over()?;
            }
            let part = &rows[start..start + self.room().clamp(1, rows.len() - start)];
            for &mut (position, ref mut reader) in &mut self.readers {
                reader.extend(
                    part,
                    #[inline(always)]
                    |place| cell_at(start + place, position),
                )?;
            }
            for (position, texts) in &mut self.kept {
                let cells = (start..start + part.len()).map(|place| cell_at(place, *position).into().to_string());
                texts.extend(cells.inspect(|text| self.kept_bytes += text.len()));
            }
            self.rows += part.len();
            start += part.len();
        }
        Ok(())
    }

    pub fn warn(&mut self, notice: impl Into<Notice>) {
        self.notices.push(notice.into());
    }

    /// Hands over the last rows, and returns the warnings.
    pub fn finish(mut self) -> Result<Vec<Notice>, Fault> {
        self.hand_over()?;
        let described = self.readers.iter_mut().filter(|(_, it)| self.options.described_kind(it.name()).is_some());
        described.for_each(|(_, reader)| reader.forget_strays());
        self.notices.extend(self.readers.iter().flat_map(|(_, reader)| reader.notices()));
        Ok(self.notices)
    }

    /// How many more rows the chunk takes.
    fn room(&self) -> usize {
        let Some(wanted) = self.wanted.filter(|wanted| !wanted.is_whole()) else { return usize::MAX };
        let bytes = self.kept_bytes + self.readers.iter().map(|(_, reader)| reader.text_bytes()).sum::<usize>();
        if bytes < CHUNK_TEXT_BYTES { wanted.rows.saturating_sub(self.rows) } else { 0 }
    }

    /// A name that two columns have. It matters only if one of them is read.
    fn twin_among(&self, headings: &[Heading]) -> Option<String> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        headings.iter().for_each(|heading| *counts.entry(name_key(&heading.name)).or_default() += 1);
        let mut names = self.positions().into_iter().map(|position| &headings[position].name);
        names.find(|name| counts[&name_key(name)] > 1).cloned()
    }

    fn hand_over(&mut self) -> Result<(), Fault> {
        let mut readers: Vec<&mut ColumnReader> = self.readers.iter_mut().map(|(_, reader)| reader).collect();
        let table = finish_table(self.rows, &mut readers, &self.style)?;
        let kept = self.kept.iter_mut().map(|(_, texts)| std::mem::take(texts)).collect();
        (self.rows, self.kept_bytes) = (0, 0);
        (self.each)(Chunk { table, kept, header: &self.header })
    }
}
