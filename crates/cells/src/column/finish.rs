//! From the cells that a column has gathered to its readings.

use std::{borrow::Cow, mem};

use confero_notice::Remedy;
use confero_table::{Column, Kind, Spellings, level_key, name_key, parse_number};

use super::ColumnReader;
use crate::{
    CellError, Style,
    convention::{Doubt, Example, Shown, Side},
    date,
    meaning::Meaning,
    percentages::Percentages,
    stored::{Stored, Tag},
    survey::Survey,
};

const TWOFOLD_NUMBER: &str = "could be a fraction or thousands";
const TWOFOLD_DATE: &str = "could start with the day or the month";
const MIXED_PERCENTAGES: &str =
    "is a hundredth of the same number without the sign, as other cells have it: give the sign to all cells or to none";
const MISREAD_NUMBER: &str = "may part thousands, but a site with numbers in this column would take it for a fraction";

/// A column's usual reading, and its second if that differs. See [`confero_table::Declared::apply`].
type Columns = (Column, Option<Column>);

impl ColumnReader {
    pub(crate) fn survey(&mut self, style: &Style) -> Survey {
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
                Some(Kind::Date) => Meaning::among_dates(text),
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

    /// The cells that the column will not show as they were written, but for the user's own codes for missing.
    pub(crate) fn spellings(&self, survey: &Survey, style: &Style) -> Option<Spellings> {
        let texts = || self.stored.texts.iter().zip(&survey.meanings).map(|((_, text), meaning)| (text, meaning));
        // `yes` shares its level with `1`, so beside such a word the numbers must be told too.
        let is_truth = |text: &str| text.starts_with(char::is_alphabetic) && parse_number(text).is_some();
        let has_truths = survey.kind == Kind::Level && texts().any(|(text, _)| is_truth(text));
        let is_lost = |(text, meaning): (&str, &Meaning)| match (meaning, survey.kind) {
            (Meaning::Missing, _) => !style.is_code(text),
            (Meaning::Number(_), Kind::Number) => text.ends_with('%'),
            (Meaning::Date { .. }, Kind::Date) => false,
            (_, Kind::Number | Kind::Date) => true,
            (_, Kind::Level | Kind::Empty) => has_truths,
        };
        let is_kept: Vec<bool> = texts().map(is_lost).collect();
        let is_mixed = self.tally.numbers > 0 && self.tally.dates > 0;
        let is_told = |tag: Tag| match survey.kind {
            Kind::Number => tag == Tag::Date,
            Kind::Date => tag.is_number(),
            Kind::Level | Kind::Empty => has_truths && tag == Tag::Number,
        };
        (is_mixed || is_kept.contains(&true)).then(|| self.stored.spellings(&is_kept, is_told))
    }

    /// `marks` and `orders` are what the whole table shows.
    pub(crate) fn finish(
        &mut self,
        survey: &Survey,
        style: &Style,
        marks: Shown,
        orders: Shown,
    ) -> Result<Columns, CellError> {
        let stored = mem::take(&mut self.stored);
        self.last_rows = stored.values.len();
        match survey.kind {
            // Nothing shows the kind of a column that has only words for missing.
            Kind::Number if self.kind.is_none() && self.tally.filled() == 0 && !stored.texts.is_empty() => {
                let (_, second) = self.levels(&stored, &survey.meanings, style);
                Ok((self.numbers(stored, &survey.meanings, style, marks)?.0, second))
            }
            Kind::Number => self.numbers(stored, &survey.meanings, style, marks),
            Kind::Date => {
                let side = self.order.settle(style.date_order, orders);
                let remedies = [Remedy::NameDateOrder, Remedy::CorrectDateOrder];
                let side = side.map_err(|doubt| self.refuse(doubt, TWOFOLD_DATE, remedies))?;
                let of_text = self.values_of_texts(&stored, &survey.meanings, Kind::Date, side);
                Ok((Column::Dates(self.values(stored, &of_text, None, &style.missing_dates)), None))
            }
            Kind::Level if self.kind.is_none() && self.tally.is_numbers_and_bounds() => {
                let (usual, _) = self.levels(&stored, &survey.meanings, style);
                let (numbers, with_bounds) = self.numbers(stored, &survey.meanings, style, marks)?;
                Ok((usual, with_bounds.or(Some(numbers))))
            }
            Kind::Level | Kind::Empty => {
                if self.kind.is_none() {
                    self.notes.read_as_levels(&stored.texts, &survey.meanings, &self.tally, style);
                }
                if self.is_parsed {
                    self.check_points(&stored, survey, style, marks)?;
                }
                Ok(self.levels(&stored, &survey.meanings, style))
            }
        }
    }

    /// A bound such as `<10` is missing in the usual reading, and 10 in the second.
    fn numbers(
        &mut self,
        stored: Stored,
        meanings: &[Meaning],
        style: &Style,
        marks: Shown,
    ) -> Result<Columns, CellError> {
        let side = self.mark.settle(style.decimal, marks);
        let remedies = [Remedy::NameDecimalMark, Remedy::CorrectDecimalMark];
        let side = side.map_err(|doubt| self.refuse(doubt, TWOFOLD_NUMBER, remedies))?;
        let mut meanings = meanings.to_vec();
        let bounds = self.take_bounds(&stored, &mut meanings, style, marks);
        let of_text = self.values_of_texts(&stored, &meanings, Kind::Number, side);
        let percentages = if self.kind.is_none() { Percentages::among(&stored, &of_text) } else { None };
        let usual = self.values(stored, &of_text, Some(side), &style.missing_numbers);
        if let Some(example) = percentages.and_then(|percentages| percentages.beside_unsigned_ones(&usual)) {
            return Err(self.error(example, MIXED_PERCENTAGES, None));
        }
        let mut second = None;
        for (row, bound) in bounds {
            second.get_or_insert_with(|| usual.clone())[row] = bound;
        }
        Ok((Column::Numbers(usual), second.map(Column::Numbers)))
    }

    /// The rows that hold a bound, each with its value. Their meanings become missing.
    ///
    /// A bound shows no decimal mark and settles none, so that it never changes the usual reading of another cell.
    fn take_bounds(
        &mut self,
        stored: &Stored,
        meanings: &mut [Meaning],
        style: &Style,
        marks: Shown,
    ) -> Vec<(usize, f64)> {
        if self.tally.bounds == 0 {
            return Vec::new();
        }
        let mut of_text = vec![None; meanings.len()];
        for (code, (row, text)) in stored.texts.iter().enumerate() {
            let Meaning::Bound(readings) = meanings[code] else { continue };
            let side = self.mark.likeliest(style.decimal, marks, text.contains(','));
            of_text[code] = readings.certain().or(side.map(|side| readings.value(side)));
            if of_text[code].is_some() {
                meanings[code] = Meaning::Missing;
                self.notes.first_bound.get_or_insert_with(|| Example::new(row, text));
            }
        }
        let bounds = stored.rows_with(&of_text);
        self.notes.bounds += bounds.len() as u64;
        bounds
    }

    /// The second reading keeps words such as `NA` as levels. In a column that was declared to hold levels, it also
    /// keeps each number's spelling, so that `01` differs from `1`.
    fn levels(&self, stored: &Stored, meanings: &[Meaning], style: &Style) -> Columns {
        let mut usual = Vec::with_capacity(meanings.len());
        let mut second = Vec::with_capacity(meanings.len());
        for ((_, text), meaning) in stored.texts.iter().zip(meanings) {
            usual.push((!matches!(meaning, Meaning::Missing)).then_some(Cow::Borrowed(text)));
            second.push(match text {
                _ if style.is_code(text) => None,
                _ if self.kind.is_some() && loses_its_spelling(text) => Some(Cow::Owned(format!("'{text}"))),
                _ => Some(Cow::Borrowed(text)),
            });
        }
        let second = (second != usual).then(|| Column::Levels(stored.levels(&second)));
        (Column::Levels(stored.levels(&usual)), second)
    }

    /// A site takes the level `1.234` for a fraction, so the file must mean one. It takes `1,234` for no number.
    fn check_points(&mut self, stored: &Stored, survey: &Survey, style: &Style, marks: Shown) -> Result<(), CellError> {
        let filled =
            stored.texts.iter().zip(&survey.meanings).filter(|(_, meaning)| !matches!(meaning, Meaning::Missing));
        for ((row, text), _) in filled {
            if let Meaning::Number(readings) = Meaning::of(text)
                && (readings.certain().is_some() || parse_number(text).is_some())
            {
                self.mark.note(row, text, readings);
            }
        }
        match (self.mark.settle(style.decimal, marks), self.mark.twofold.clone()) {
            (Ok(Side::First), _) | (_, None) => Ok(()),
            (_, Some(example)) => Err(self.error(example, MISREAD_NUMBER, Some(Remedy::RewriteNumber))),
        }
    }

    /// The cells as numbers with the decimal `mark`, or else as dates. The strays are counted.
    fn values(&mut self, stored: Stored, of_text: &[Option<f64>], mark: Option<Side>, missing: &[f64]) -> Vec<f64> {
        let Stored { mut values, tags, .. } = stored;
        let as_stored = mark.map_or([Tag::Date; 2], |side| [Tag::Number, Tag::twofold(side)]);
        for (value, tag) in values.iter_mut().zip(tags) {
            if (tag == as_stored[0]) | (tag == as_stored[1]) | (tag == Tag::Empty) {
                continue;
            }
            let read = match tag {
                Tag::Text => of_text[*value as usize],
                Tag::TwofoldPoint | Tag::TwofoldComma if mark.is_some() => Some((*value * 1000.0).round()),
                _ => None,
            };
            self.notes.strays += u64::from(read.is_none());
            *value = read.filter(|value| !missing.contains(value)).unwrap_or(f64::NAN);
        }
        values.shrink_to_fit();
        values
    }

    /// What each text stands for in a column of `kind`, or `None` if it is a stray there.
    fn values_of_texts(&mut self, stored: &Stored, meanings: &[Meaning], kind: Kind, side: Side) -> Vec<Option<f64>> {
        self.notes.kind = Some(kind);
        let are_births = kind == Kind::Date && date::names_births(&self.name);
        let value = |((row, text), &meaning)| match (meaning, kind) {
            (Meaning::Missing | Meaning::Dash, _) => Some(f64::NAN),
            (Meaning::Number(readings), Kind::Number) => Some(readings.value(side)),
            (Meaning::Boolean(truth), Kind::Number) => Some(truth.into()),
            (Meaning::Letter(truth), Kind::Number) if self.tally.reads_as_boolean(text) => Some(truth.into()),
            (Meaning::Date { readings, has_short_year: false }, Kind::Date) => Some(readings.value(side)),
            (Meaning::Date { readings, has_short_year: true }, Kind::Date) => {
                let seconds = if are_births { date::as_birth(readings.value(side)) } else { readings.value(side) };
                self.notes.short_year(row, text, seconds);
                Some(seconds)
            }
            _ => {
                self.notes.stray(row, text);
                None
            }
        };
        stored.texts.iter().zip(meanings).map(value).collect()
    }

    fn refuse(&self, doubt: Doubt, problem: &'static str, [unsettled, contradicted]: [Remedy; 2]) -> CellError {
        match doubt {
            Doubt::Unsettled(example) => self.error(example, problem, Some(unsettled)),
            Doubt::Contradicted(example) => self.error(example, problem, Some(contradicted)),
        }
    }
}

/// Whether a text is a number whose level key is spelled otherwise, as those of `01` and `250.10` are.
fn loses_its_spelling(text: &str) -> bool {
    let may_be_number = text.starts_with(|first: char| first.is_ascii_digit() || "+-.,".contains(first));
    may_be_number && level_key(text) != name_key(text)
}
