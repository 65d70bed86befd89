//! Collects one column's cells in a single pass. `finish` types them once all are seen.

mod finish;

use std::{fmt::Display, mem};

use confero_notice::{Notice, Remedy};
use confero_table::{DateOrder, DecimalMark, Kind};

use crate::{
    CELL_BYTES, Cell, CellError, CellSource, Short,
    convention::{Convention, Example, Shown, Side},
    meaning::Meaning,
    notes::Notes,
    plain,
    stored::{Stored, Tag},
    survey::Tally,
};

/// In a column with more different texts than this, times and amounts are read at once, and their texts are not kept.
const MANY_TEXTS: usize = 4_096;
/// This many short cells are fetched, and then read. A processor overlaps the cells of two small loops far better than
/// those of one large loop.
const SHORTS: usize = 64;

/// Reads one column. `stored` is emptied after each chunk, and the other fields carry over.
#[derive(Default)]
pub struct ColumnReader {
    name: String,
    /// `None` leaves it to the cells.
    kind: Option<Kind>,
    /// Whether a site will take plain numbers from the levels' text. A cell that it would misread is then refused.
    pub is_parsed: bool,
    /// Whether a cell such as `105 kg` or `1O5` is refused, where the kind is given. Its row has a value, and would get
    /// the prediction of a row without one.
    pub refuses_garbled: bool,
    /// Whether some row does not even name the column, so that other rows decide that the table has it.
    pub is_unnamed_in_a_row: bool,
    stored: Stored,
    /// The last chunk's row count, which is reserved for the next.
    last_rows: usize,
    tally: Tally,
    mark: Convention,
    order: Convention,
    notes: Notes,
}

impl ColumnReader {
    pub fn new(name: &str, kind: Option<Kind>) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    /// A reader that has taken `values`, which are finite numbers or dates as `kind` says, or NaN.
    pub(crate) fn of_values(name: &str, kind: Kind, values: Vec<f64>) -> Self {
        let tag = if kind == Kind::Date { Tag::Date } else { Tag::Number };
        let stored = Stored { tags: vec![tag; values.len()], values, ..Stored::default() };
        Self { stored, ..Self::new(name, Some(kind)) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// See [`Table::is_inferred`](confero_table::Table::is_inferred).
    pub(crate) fn is_inferred(&self) -> bool {
        self.is_unnamed_in_a_row || self.mark.is_inferred || self.order.is_inferred
    }

    pub fn given_kind(&self) -> Option<Kind> {
        self.kind
    }

    /// Adds a cell for each of `rows`, which are numbered as in messages. `cell_at` takes a place in `rows`.
    pub fn extend<'c, C: CellSource<'c>>(
        &mut self,
        rows: &[u64],
        cell_at: impl Fn(usize) -> C,
    ) -> Result<(), CellError> {
        // Moved into locals, so that the compiler keeps their lengths in registers.
        let (mut values, mut tags) = (mem::take(&mut self.stored.values), mem::take(&mut self.stored.tags));
        let start = values.len();
        let room = rows.len().max(self.last_rows.saturating_sub(start));
        values.try_reserve(room)?;
        tags.try_reserve(room)?;
        values.resize(start + rows.len(), f64::NAN);
        tags.resize(start + rows.len(), Tag::Empty);
        let may_be_number = self.may_be(Kind::Number);
        for first in (0..rows.len()).step_by(SHORTS).filter(|_| may_be_number) {
            let mut shorts = [Short::NONE; SHORTS];
            for (short, place) in shorts.iter_mut().zip(first..rows.len()) {
                *short = cell_at(place).short();
            }
            self.read_shorts(&shorts, &mut values[start + first..], &mut tags[start + first..]);
        }
        let cells = values[start..].iter_mut().zip(&mut tags[start..]).enumerate();
        for (place, (value, tag)) in cells.filter(|(_, (_, tag))| **tag == Tag::Empty) {
            if let Cell::Text(text) = cell_at(place).into()
                && may_be_number
                && let Some(plain) = plain::read(text)
            {
                (*tag, *value) = (Tag::Number, plain.value);
                if let Some(side) = plain.mark {
                    self.mark.note_plain(rows[place], text, side, plain.is_twofold);
                    *tag = if plain.is_twofold { Tag::twofold(side) } else { Tag::Number };
                }
            } else {
                (*tag, *value) = self.tagged(rows[place], cell_at(place).into())?;
            }
        }
        (self.stored.values, self.stored.tags) = (values, tags);
        Ok(())
    }

    /// How much the texts of this chunk take.
    pub fn text_bytes(&self) -> usize {
        self.stored.texts.bytes()
    }

    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.notes.notices(&self.name, self.kind.is_some());
        let as_in_training = |example: &Example, reading: &dyn Display| {
            let name = &self.name;
            format!("column {name:?}: read cells such as {example} with {reading}, as was declared for training")
        };
        if let Some((example, side)) = self.mark.remembered() {
            let mark = [DecimalMark::Point, DecimalMark::Comma][side as usize];
            notices.push(as_in_training(example, &mark).into());
        }
        if let Some((example, side)) = self.order.remembered() {
            let order = [DateOrder::DayFirst, DateOrder::MonthFirst][side as usize];
            notices.push(as_in_training(example, &order).into());
        }
        notices
    }

    /// For a caller that judges the column's spellings, and so names those cells itself.
    pub fn forget_strays(&mut self) {
        (self.notes.strays, self.notes.first_bound) = (0, None);
    }

    /// The first cell that is not of the column's kind, as an error.
    pub(crate) fn first_stray(&self) -> Option<CellError> {
        let problem = if self.notes.kind == Some(Kind::Date) { "is no date" } else { "is no number" };
        Some(self.error(self.notes.first_stray.clone()?, problem, None))
    }

    /// What the cells so far show to be misread.
    pub(crate) fn misreading(&self) -> Option<CellError> {
        if let Some(example) = self.notes.garbled.clone().filter(|_| self.refuses_garbled && self.kind.is_some()) {
            let problem = match self.kind {
                Some(Kind::Date) => "is no date: correct that cell, or empty it",
                _ => "is no number: write the number alone, or empty that cell",
            };
            return Some(self.error(example, problem, None));
        }
        let problem = "could be of either century, to go by the other cells: write the years with four digits";
        Some(self.error(self.notes.doubtful_century()?, problem, None))
    }

    pub(crate) fn shown(&self, kind: Kind) -> Shown {
        if kind == Kind::Date { self.order.shown } else { self.mark.shown }
    }

    #[inline]
    fn may_be(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|given| given == kind)
    }

    /// A cell keeps [`Tag::Empty`] if it is no short number, or if its text is wanted as an example.
    fn read_shorts(&mut self, shorts: &[Short], values: &mut [f64], tags: &mut [Tag]) {
        let twofold =
            |side| if self.mark.wants_example(side == Side::Second) { Tag::Empty } else { Tag::twofold(side) };
        let tags_by_side = [Side::First, Side::Second].map(|side| [Tag::Number, twofold(side)]);
        // A bit for each side.
        let mut shown = 0;
        for ((short, value), tag) in shorts.iter().zip(values).zip(tags) {
            let Some(plain) = short.read() else { continue };
            (*tag, *value) = (Tag::Number, plain.value);
            if let Some(side) = plain.mark {
                shown |= u8::from(!plain.is_twofold) << side as u8;
                *tag = tags_by_side[side as usize][usize::from(plain.is_twofold)];
            }
        }
        self.mark.shown = self.mark.shown.with(Shown([shown & 1 > 0, shown & 2 > 0]));
    }

    /// For any cell but a plain number in text.
    #[inline]
    fn tagged(&mut self, row: u64, cell: Cell<'_>) -> Result<(Tag, f64), CellError> {
        Ok(match cell {
            Cell::Empty | Cell::Text("") => (Tag::Empty, f64::NAN),
            Cell::Text(text) => self.read_at_once(row, text).map_or_else(|| self.coded(row, text), Ok)?,
            Cell::Number(value) | Cell::Date(value) if value.is_nan() => (Tag::Empty, f64::NAN),
            Cell::Number(value) if value.is_finite() && self.kind != Some(Kind::Date) => (Tag::Number, value),
            Cell::Integer(value) if value.unsigned_abs() < 1 << 53 && self.may_be(Kind::Number) => {
                (Tag::Number, value as f64)
            }
            Cell::Date(value) if self.may_be(Kind::Date) => (Tag::Date, value),
            _ => self.coded(row, &cell.to_string())?,
        })
    }

    /// Parses a date or an amount without storing its text, to save memory in a column of many different ones. Whole
    /// numbers are left as text, since those that `plain` refused may be long identifiers.
    fn read_at_once(&mut self, row: u64, text: &str) -> Option<(Tag, f64)> {
        if self.stored.texts.len() < MANY_TEXTS
            || self.kind == Some(Kind::Level)
            || text.starts_with(char::is_alphabetic)
            || text.ends_with('%')
        {
            return None;
        }
        match Meaning::of(text) {
            Meaning::Date { readings, has_short_year: false } if self.may_be(Kind::Date) => {
                self.order.note(row, text, readings);
                Some((Tag::Date, readings.certain()?))
            }
            Meaning::Number(readings) if self.may_be(Kind::Number) && text.parse::<i128>().is_err() => {
                self.mark.note(row, text, readings);
                Some((Tag::Number, readings.certain()?))
            }
            _ => None,
        }
    }

    fn coded(&mut self, row: u64, text: &str) -> Result<(Tag, f64), CellError> {
        if text.len() > CELL_BYTES {
            return Err(CellError::TooLong { row, column: self.name.clone() });
        }
        Ok((Tag::Text, self.stored.texts.code(row, text)?.into()))
    }

    fn error(&self, Example { row, text }: Example, problem: &'static str, remedy: Option<Remedy>) -> CellError {
        CellError::Cell { row, column: self.name.clone(), cell: text, problem, remedy }
    }
}
