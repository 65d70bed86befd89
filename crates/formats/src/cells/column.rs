//! Collects one column's cells in a single pass, and types them once all are seen.

use std::mem;

use confero_table::{Column, Kind, parse_number};

use super::{
    Cell, Style,
    convention::{Convention, Doubt, Example, Shown, Side},
    meaning::Meaning,
    notes::Notes,
    plain,
    stored::{Stored, Tag},
    survey::{Survey, Tally},
};
use crate::{Fault, limits};

/// In a column with more different texts than this, times and amounts are read at once, and their texts are not kept.
const MANY_TEXTS: usize = 4_096;

const UNSETTLED_MARK: &str = "could be a fraction or thousands: give --decimal point or --decimal comma";
const CONTRADICTED_MARK: &str = "could be a fraction or thousands, and the column's other cells contradict --decimal";
const MISREAD_MARK: &str = "may part thousands, but a site with numbers in this column would take it for a fraction: \
                            write it without the point, or give --decimal point if it is a fraction";
const UNSETTLED_ORDER: &str =
    "could start with the day or the month: give --date-order day-first or --date-order month-first";
const CONTRADICTED_ORDER: &str =
    "could start with the day or the month, and the column's other cells contradict --date-order";

/// All but `stored` lasts from chunk to chunk.
#[derive(Default)]
pub struct ColumnReader {
    name: String,
    /// `None` leaves it to the cells.
    kind: Option<Kind>,
    /// See [`Wanted::parsed`](crate::Wanted::parsed).
    pub is_parsed: bool,
    stored: Stored,
    tally: Tally,
    mark: Convention,
    order: Convention,
    notes: Notes,
}

impl ColumnReader {
    pub fn new(name: &str, kind: Option<Kind>) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds a cell for each of `rows`, which are numbered as in messages. `cell_at` takes a place in `rows`.
    pub fn extend<'c, C: Into<Cell<'c>>>(&mut self, rows: &[u64], cell_at: impl Fn(usize) -> C) -> Result<(), Fault> {
        // As locals, their lengths stay in registers.
        let (mut values, mut tags) = (mem::take(&mut self.stored.values), mem::take(&mut self.stored.tags));
        let start = values.len();
        values.try_reserve(rows.len())?;
        tags.try_reserve(rows.len())?;
        values.resize(start + rows.len(), f64::NAN);
        tags.resize(start + rows.len(), Tag::Empty);
        let may_be_number = self.may_be(Kind::Number);
        for (place, (value, tag)) in values[start..].iter_mut().zip(&mut tags[start..]).enumerate() {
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

    pub fn warnings(&self) -> Vec<String> {
        self.notes.warnings(&self.name, self.kind, &self.tally)
    }

    pub(super) fn shown(&self, kind: Kind) -> Shown {
        if kind == Kind::Date { self.order.shown } else { self.mark.shown }
    }

    pub(super) fn survey(&mut self, style: &Style) -> Survey {
        let stored = &mut self.stored;
        stored.empty(&[Tag::Number, Tag::TwofoldPoint], &style.missing_numbers);
        stored.empty(&[Tag::Date], &style.missing_dates);
        self.tally.numbers += stored.count(Tag::is_number);
        self.tally.dates += stored.count(|tag| tag == Tag::Date);
        let mut meanings = Vec::new();
        for ((row, text), count) in stored.texts.iter().zip(stored.counts_of_texts()) {
            let meaning = match self.kind {
                _ if style.is_missing(text) => Meaning::Missing,
                Some(Kind::Level) => Meaning::Word,
                _ => Meaning::of(text),
            };
            match meaning {
                Meaning::Number(readings) => self.mark.note(row, text, readings),
                Meaning::Date { readings, .. } => self.order.note(row, text, readings),
                _ => {}
            }
            self.tally.add(meaning, count);
            meanings.push(meaning);
        }
        Survey { kind: self.kind.unwrap_or_else(|| self.tally.kind()), meanings }
    }

    /// `marks` and `orders` are what the whole table shows.
    pub(super) fn finish(
        &mut self,
        survey: Survey,
        style: &Style,
        marks: Shown,
        orders: Shown,
    ) -> Result<Column, Fault> {
        let stored = mem::take(&mut self.stored);
        match survey.kind {
            Kind::Number => {
                let side = self.settle_mark(style, marks);
                let side = side.map_err(|doubt| self.refuse(doubt, UNSETTLED_MARK, CONTRADICTED_MARK))?;
                Ok(Column::Numbers(self.values(stored, &survey, side, &style.missing_numbers)))
            }
            Kind::Date => {
                let side = self.order.settle(style.date_order, orders, None);
                let side = side.map_err(|doubt| self.refuse(doubt, UNSETTLED_ORDER, CONTRADICTED_ORDER))?;
                Ok(Column::Dates(self.values(stored, &survey, side, &style.missing_dates)))
            }
            Kind::Level | Kind::Empty => {
                if self.kind.is_none() {
                    self.notes.read_as_levels(&stored.texts, &survey.meanings, &self.tally);
                }
                if self.is_parsed {
                    self.check_points(&stored, &survey, style, marks)?;
                }
                Ok(Column::Levels(stored.levels(&survey.meanings)))
            }
        }
    }

    /// A site takes the level `1.234` for a fraction, so the file must mean one. It takes `1,234` for no number.
    fn check_points(&mut self, stored: &Stored, survey: &Survey, style: &Style, marks: Shown) -> Result<(), Fault> {
        let filled =
            stored.texts.iter().zip(&survey.meanings).filter(|(_, meaning)| !matches!(meaning, Meaning::Missing));
        for ((row, text), _) in filled {
            if let Meaning::Number(readings) = Meaning::of(text)
                && (readings.certain().is_some() || parse_number(text).is_some())
            {
                self.mark.note(row, text, readings);
            }
        }
        match (self.settle_mark(style, marks), self.mark.twofold.clone()) {
            (Ok(Side::First), _) | (_, None) => Ok(()),
            (_, Some(example)) => Err(self.fault(example, MISREAD_MARK)),
        }
    }

    fn settle_mark(&mut self, style: &Style, marks: Shown) -> Result<Side, Doubt> {
        self.mark.settle(style.decimal, marks, style.presumes_point.then_some(Side::First))
    }

    fn may_be(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|given| given == kind)
    }

    /// For any cell but a plain number in text.
    fn tagged(&mut self, row: u64, cell: Cell<'_>) -> Result<(Tag, f64), Fault> {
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

    /// Spares a column of timestamps the memory of its texts. Whole numbers that come here may be long identifiers.
    fn read_at_once(&mut self, row: u64, text: &str) -> Option<(Tag, f64)> {
        if self.stored.texts.len() < MANY_TEXTS
            || self.kind == Some(Kind::Level)
            || text.starts_with(char::is_alphabetic)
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

    fn coded(&mut self, row: u64, text: &str) -> Result<(Tag, f64), Fault> {
        limits::check_cell(row, &self.name, text.len())?;
        Ok((Tag::Text, self.stored.texts.code(row, text)?.into()))
    }

    /// The cells as numbers or as dates, whichever the survey found, with the strays noted.
    fn values(&mut self, stored: Stored, survey: &Survey, side: Side, missing: &[f64]) -> Vec<f64> {
        let Stored { mut values, tags, texts } = stored;
        let meanings = texts.iter().zip(&survey.meanings);
        let of_text: Vec<_> =
            meanings.map(|((row, text), &meaning)| self.value(row, text, meaning, survey.kind, side)).collect();
        let is_number = survey.kind == Kind::Number;
        let as_stored = if is_number { [Tag::Number, Tag::twofold(side)] } else { [Tag::Date; 2] };
        for (value, tag) in values.iter_mut().zip(tags) {
            if (tag == as_stored[0]) | (tag == as_stored[1]) | (tag == Tag::Empty) {
                continue;
            }
            let read = match tag {
                Tag::Text => of_text[*value as usize],
                Tag::TwofoldPoint | Tag::TwofoldComma if is_number => Some((*value * 1000.0).round()),
                _ => None,
            };
            self.notes.strays += u64::from(read.is_none());
            *value = read.filter(|value| !missing.contains(value)).unwrap_or(f64::NAN);
        }
        values.shrink_to_fit();
        values
    }

    /// What a text stands for in a column of `kind`, or `None` if it is a stray there.
    fn value(&mut self, row: u64, text: &str, meaning: Meaning, kind: Kind, side: Side) -> Option<f64> {
        match (meaning, kind) {
            (Meaning::Missing | Meaning::Dash, _) => Some(f64::NAN),
            (Meaning::Number(readings), Kind::Number) => Some(readings.value(side)),
            (Meaning::Boolean(truth), Kind::Number) => Some(truth.into()),
            (Meaning::Letter(truth), Kind::Number) if self.tally.reads_as_boolean(text) => Some(truth.into()),
            (Meaning::Date { readings, has_short_year }, Kind::Date) => {
                if has_short_year {
                    self.notes.short_year(row, text, readings.value(side));
                }
                Some(readings.value(side))
            }
            _ => {
                self.notes.stray(row, text);
                None
            }
        }
    }

    fn refuse(&self, doubt: Doubt, unsettled: &'static str, contradicted: &'static str) -> Fault {
        match doubt {
            Doubt::Unsettled(example) => self.fault(example, unsettled),
            Doubt::Contradicted(example) => self.fault(example, contradicted),
        }
    }

    fn fault(&self, Example { row, text }: Example, problem: &'static str) -> Fault {
        Fault::Cell { row, column: self.name.clone(), cell: text, problem }
    }
}
