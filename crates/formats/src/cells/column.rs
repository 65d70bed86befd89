//! Collects one column's cells in a single pass, and types them once all are seen.

use std::mem;

use confero_table::{Column, Kind, LevelsBuilder};

use super::{
    Cell, Style,
    convention::{Convention, Doubt, Example, Shown, Side},
    meaning::Meaning,
    notes::Notes,
    number::{self, Plain},
    survey::{Survey, Tally},
    texts::Texts,
};
use crate::{Fault, limits};

/// What a stored value is.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Tag {
    Empty,
    Number,
    /// A number such as `1.234` or `1,234`, stored as a fraction, and the side under which it is one.
    Twofold(Side),
    Date,
    /// The value is a code of [`Texts`].
    Text,
}

/// The cells of one chunk. Plain numbers take nine bytes each, and become the column in place.
#[derive(Default)]
struct Stored {
    values: Vec<f64>,
    tags: Vec<Tag>,
    texts: Texts,
}

/// All but `stored` lasts from chunk to chunk.
#[derive(Default)]
pub struct ColumnReader {
    name: String,
    /// `None` leaves it to the cells.
    kind: Option<Kind>,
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

    #[inline]
    pub fn push(&mut self, row: u64, cell: Cell<'_>) -> Result<(), Fault> {
        let may_be = |kind| self.kind.is_none_or(|given| given == kind);
        let (tag, value) = match cell {
            Cell::Empty | Cell::Text("") => (Tag::Empty, f64::NAN),
            Cell::Text(text) => match if may_be(Kind::Number) { number::read_plain(text) } else { None } {
                Some(plain) => (self.note_plain(row, text, plain), plain.value),
                None => (Tag::Text, self.code(row, text)?),
            },
            Cell::Number(value) | Cell::Date(value) if value.is_nan() => (Tag::Empty, f64::NAN),
            Cell::Number(value) if value.is_finite() && self.kind != Some(Kind::Date) => (Tag::Number, value),
            Cell::Integer(value) if value.unsigned_abs() < 1 << 53 && may_be(Kind::Number) => {
                (Tag::Number, value as f64)
            }
            Cell::Date(value) if may_be(Kind::Date) => (Tag::Date, value),
            _ => (Tag::Text, self.code(row, &cell.to_string())?),
        };
        self.stored.values.try_reserve(1)?;
        self.stored.tags.try_reserve(1)?;
        self.stored.values.push(value);
        self.stored.tags.push(tag);
        Ok(())
    }

    pub fn warnings(&self) -> Vec<String> {
        self.notes.warnings(&self.name, self.kind, &self.tally)
    }

    pub(super) fn shown(&self, kind: Kind) -> Shown {
        if kind == Kind::Date { self.order.shown } else { self.mark.shown }
    }

    pub(super) fn survey(&mut self, style: &Style) -> Survey {
        let Stored { values, tags, texts } = &mut self.stored;
        texts.close();
        let meaning = |(_, text)| match () {
            () if style.is_missing(text) => Meaning::Missing,
            () if self.kind == Some(Kind::Level) => Meaning::Word,
            () => Meaning::of(text),
        };
        let meanings: Vec<Meaning> = texts.iter().map(meaning).collect();
        let mut counts = vec![0_u32; meanings.len()];
        for (tag, &value) in tags.iter_mut().zip(values.iter()) {
            match tag {
                Tag::Empty => {}
                Tag::Number | Tag::Twofold(Side::First) if style.missing_numbers.contains(&value) => *tag = Tag::Empty,
                Tag::Number | Tag::Twofold(_) => self.tally.numbers += 1,
                Tag::Date => self.tally.dates += 1,
                Tag::Text => counts[value as usize] += 1,
            }
        }
        for (((row, text), &meaning), count) in texts.iter().zip(&meanings).zip(counts) {
            self.tally.add(meaning, count.into());
            match meaning {
                Meaning::Number(readings) => self.mark.note(row, text, readings),
                Meaning::Date { readings, .. } => self.order.note(row, text, readings),
                _ => {}
            }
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
                let side = self.mark.settle(style.decimal, marks, style.presumes_point.then_some(Side::First));
                let side = side.map_err(|doubt| self.refuse(doubt, UNSETTLED_MARK, CONTRADICTED_MARK))?;
                Ok(Column::Numbers(self.values(stored, &survey, side, style)))
            }
            Kind::Date => {
                let side = self.order.settle(style.date_order, orders, None);
                let side = side.map_err(|doubt| self.refuse(doubt, UNSETTLED_ORDER, CONTRADICTED_ORDER))?;
                Ok(Column::Dates(self.values(stored, &survey, side, style)))
            }
            Kind::Level | Kind::Empty => {
                if self.kind.is_none() {
                    self.notes.read_as_levels(&stored.texts, &survey.meanings, &self.tally);
                }
                Ok(levels(&stored, &survey))
            }
        }
    }

    #[inline]
    fn note_plain(&mut self, row: u64, text: &str, plain: Plain) -> Tag {
        match plain.mark {
            Some(side) if plain.is_twofold => {
                self.mark.note_twofold(row, text, side == Side::Second);
                return Tag::Twofold(side);
            }
            Some(side) => self.mark.show(side),
            None => {}
        }
        Tag::Number
    }

    fn code(&mut self, row: u64, text: &str) -> Result<f64, Fault> {
        limits::check_cell(row, &self.name, text.len())?;
        Ok(self.stored.texts.code(row, text)?.into())
    }

    /// The cells as numbers or as dates, whichever the survey found, with the strays noted.
    fn values(&mut self, stored: Stored, survey: &Survey, side: Side, style: &Style) -> Vec<f64> {
        let Stored { mut values, tags, texts } = stored;
        let is_number = survey.kind == Kind::Number;
        let value_of = |((row, text), meaning): ((u64, &str), &Meaning)| match *meaning {
            Meaning::Missing | Meaning::Dash => Some(f64::NAN),
            Meaning::Number(readings) if is_number => Some(readings.value(side)),
            Meaning::Boolean(truth) if is_number => Some(u8::from(truth).into()),
            Meaning::Letter(truth) if is_number && self.tally.reads_as_boolean(text) => Some(u8::from(truth).into()),
            Meaning::Date { readings, has_short_year } if !is_number => {
                if has_short_year {
                    self.notes.short_year(row, text, readings.value(side));
                }
                Some(readings.value(side))
            }
            _ => {
                self.notes.stray(row, text);
                None
            }
        };
        let of_text: Vec<Option<f64>> = texts.iter().zip(&survey.meanings).map(value_of).collect();
        for (value, tag) in values.iter_mut().zip(tags) {
            let read = match tag {
                Tag::Empty => Some(f64::NAN),
                Tag::Twofold(own) if is_number && own != side => Some((*value * 1000.0).round()),
                Tag::Number | Tag::Twofold(_) => is_number.then_some(*value),
                Tag::Date => (!is_number).then_some(*value),
                Tag::Text => of_text[*value as usize],
            };
            self.notes.strays += u64::from(read.is_none());
            *value = read.filter(|value| !is_number || !style.missing_numbers.contains(value)).unwrap_or(f64::NAN);
        }
        values.shrink_to_fit();
        values
    }

    fn refuse(&self, doubt: Doubt, unsettled: &'static str, contradicted: &'static str) -> Fault {
        let (Example { row, text }, problem) = match doubt {
            Doubt::Unsettled(example) => (example, unsettled),
            Doubt::Contradicted(example) => (example, contradicted),
        };
        Fault::Cell { row, column: self.name.clone(), cell: text, problem }
    }
}

const UNSETTLED_MARK: &str = "could be a fraction or thousands: give --decimal point or --decimal comma";
const CONTRADICTED_MARK: &str = "could be a fraction or thousands, and the column's other cells contradict --decimal";
const UNSETTLED_ORDER: &str =
    "could start with the day or the month: give --date-order day-first or --date-order month-first";
const CONTRADICTED_ORDER: &str =
    "could start with the day or the month, and the column's other cells contradict --date-order";

/// A number's text is rebuilt from its value, with the same level key that it had.
fn levels(stored: &Stored, survey: &Survey) -> Column {
    let mut levels = LevelsBuilder::default();
    for (&value, tag) in stored.values.iter().zip(&stored.tags) {
        match tag {
            Tag::Empty => levels.push(None),
            Tag::Text if matches!(survey.meanings[value as usize], Meaning::Missing) => levels.push(None),
            Tag::Text => levels.push(Some(stored.texts.text(value as usize))),
            Tag::Twofold(Side::Second) => levels.push(Some(&format!("{value:.3}").replace('.', ","))),
            Tag::Number | Tag::Twofold(Side::First) => levels.push(Some(&value.to_string())),
            Tag::Date => levels.push(Some(&Cell::Date(value).to_string())),
        }
    }
    Column::Levels(levels.finish())
}
