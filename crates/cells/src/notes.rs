//! What a user should hear about how a column was read.

use confero_notice::{Notice, Remedy};
use confero_table::{Kind, date_text};

use crate::{Style, convention::Example, counted, meaning::Meaning, number, survey::Tally, texts::Texts};

/// Fewer texts than this that are each a number and a unit may well be meant as levels.
const FEWEST_MEASURES: usize = 10;
/// Two-digit years that span more than this reach both ends of their hundred years, and so have wrapped around.
const LONGEST_SPAN_SECONDS: f64 = 95.0 * 365.25 * 86_400.0;

#[derive(Default)]
pub struct Notes {
    /// Whether the cells were read as numbers or as dates.
    pub kind: Option<Kind>,
    /// How many cells were read as missing because they are not of that kind.
    pub strays: u64,
    pub first_stray: Option<Example>,
    /// The first stray that was meant as a value.
    pub garbled: Option<Example>,
    /// How many cells are such as `<10`.
    pub bounds: u64,
    pub first_bound: Option<Example>,
    /// An `NA` that was read as missing among codes that look like it.
    missing_code: Option<Example>,
    /// A date with a two-digit year, and what it was read as.
    short_year: Option<(Example, f64)>,
    /// The earliest of those, and the latest with its cell.
    short_span: Option<(f64, f64, Example)>,
    /// A cell that keeps a column from being one of numbers or dates, though it looks like one.
    blocking_cell: Option<Example>,
}

impl Notes {
    pub fn short_year(&mut self, row: u64, text: &str, seconds: f64) {
        self.short_year.get_or_insert_with(|| (Example::new(row, text), seconds));
        let (earliest, latest, example) =
            self.short_span.get_or_insert_with(|| (seconds, seconds, Example::new(row, text)));
        *earliest = earliest.min(seconds);
        if seconds > *latest {
            (*latest, *example) = (seconds, Example::new(row, text));
        }
    }

    pub fn doubtful_century(&self) -> Option<Example> {
        let (earliest, latest, example) = self.short_span.as_ref()?;
        (latest - earliest > LONGEST_SPAN_SECONDS).then(|| example.clone())
    }

    pub fn stray(&mut self, row: u64, text: &str) {
        self.first_stray.get_or_insert_with(|| Example::new(row, text));
        // `#DIV/0!` and `0000-00-00` stand for gaps.
        if text.contains(|character| ('1'..='9').contains(&character)) {
            self.garbled.get_or_insert_with(|| Example::new(row, text));
        }
    }

    /// For a column that became one of levels without being told to.
    pub fn read_as_levels(&mut self, texts: &Texts, meanings: &[Meaning], tally: &Tally, style: &Style) {
        let words = || texts.iter().zip(meanings).filter(|(_, meaning)| meaning.is_word());
        let is_measure = |text: &str| {
            let amount = text.trim_end_matches(|character: char| !character.is_ascii_digit());
            amount.len() < text.len() && number::read(amount).is_some()
        };
        let are_measures = words().count() >= FEWEST_MEASURES && words().all(|((_, text), _)| is_measure(text));
        if are_measures || 2 * tally.numbers.max(tally.dates) > tally.filled() {
            self.blocking_cell = words().next().map(|((row, text), _)| Example::new(row, text));
        }
        let is_abbreviation =
            |text: &str| (2..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_declared =
            style.is_code("NA") || style.declared.not_missing.iter().any(|word| word.eq_ignore_ascii_case("NA"));
        if !is_declared && words().count() > 1 && words().all(|((_, text), _)| is_abbreviation(text)) {
            self.missing_code = texts.iter().find(|&(_, text)| text == "NA").map(|(row, text)| Example::new(row, text));
        }
    }

    /// `is_given` says that the column was told which kind to have.
    pub fn notices(&self, column: &str, is_given: bool) -> Vec<Notice> {
        let as_levels = (!is_given).then_some(Remedy::ReadAsLevels);
        let mut notices = Vec::new();
        if let Some(kind) = self.kind.filter(|_| self.strays > 0) {
            let cells = counted(self.strays, "cell");
            let verb = if self.strays == 1 { "is" } else { "are" };
            let example = self.first_stray.as_ref().map(|stray| format!(", such as {stray}")).unwrap_or_default();
            let cause = format!("column {column:?}: read as missing {cells} that {verb} no {kind}{example}");
            notices.push(Notice::new(cause, as_levels));
        }
        // A training table's listing tells of its bounds.
        if let Some(example) = self.first_bound.as_ref().filter(|_| is_given) {
            let cause = format!(
                "column {column:?} has a bound for a number in {}, such as {example}. Each is read as the bound \
                 itself, although a model of release 0.1 or 0.2 may read it as missing",
                counted(self.bounds, "cell")
            );
            notices.push(cause.into());
        }
        if let Some((example, seconds)) = &self.short_year {
            let date = date_text(*seconds).unwrap_or_default();
            notices.push(format!("column {column:?} has years of two digits: read {example} as {date}").into());
        }
        if let Some(example) = &self.blocking_cell {
            let cause = format!("column {column:?} is read as levels because of cells such as {example}");
            notices.push(Notice::new(cause, Remedy::MendCells));
        }
        if let Some(example) = &self.missing_code {
            let cause = format!("column {column:?}: read {example} as missing, although the levels look like it");
            notices.push(Notice::new(cause, Remedy::ReadNaAsLevel));
        }
        notices
    }
}
