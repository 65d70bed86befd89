//! What a user should hear about how a column was read.

use confero_table::{Kind, date_text};

use super::{convention::Example, meaning::Meaning, number, survey::Tally, texts::Texts};

/// Fewer texts than this that are each a number and a unit may well be meant as levels.
const FEWEST_MEASURES: usize = 10;

#[derive(Default)]
pub struct Notes {
    /// How many cells were read as missing because they are not of the column's kind.
    pub strays: u64,
    first_stray: Option<Example>,
    /// A date with a two-digit year, and what it was read as.
    short_year: Option<(Example, f64)>,
    /// A cell that keeps a column from being one of numbers or dates, though it looks like one.
    spoiler: Option<Example>,
}

impl Notes {
    pub fn stray(&mut self, row: u64, text: &str) {
        self.first_stray.get_or_insert_with(|| Example::new(row, text));
    }

    pub fn short_year(&mut self, row: u64, text: &str, seconds: f64) {
        self.short_year.get_or_insert_with(|| (Example::new(row, text), seconds));
    }

    /// For a column that became one of levels without being told to.
    pub fn read_as_levels(&mut self, texts: &Texts, meanings: &[Meaning], tally: &Tally) {
        let words = || texts.iter().zip(meanings).filter(|(_, meaning)| matches!(meaning, Meaning::Word));
        let is_measure = |text: &str| {
            let amount = text.trim_end_matches(|character: char| !character.is_ascii_digit());
            amount.len() < text.len() && number::read(amount).is_some()
        };
        let are_measures = words().count() >= FEWEST_MEASURES && words().all(|((_, text), _)| is_measure(text));
        if are_measures || 2 * tally.numbers.max(tally.dates) > tally.filled() {
            self.spoiler = words().next().map(|((row, text), _)| Example::new(row, text));
        }
    }

    /// `given` is the kind that the column was told to have.
    pub fn warnings(&self, column: &str, given: Option<Kind>, tally: &Tally) -> Vec<String> {
        let at = |Example { row, text }: &Example| format!("{text:?} in row {row}");
        let mut warnings = Vec::new();
        if self.strays > 0 {
            let kind = given.unwrap_or_else(|| tally.kind());
            let cells =
                if self.strays == 1 { "1 cell that is".to_owned() } else { format!("{} cells that are", self.strays) };
            let example = self.first_stray.as_ref().map(|stray| format!(", such as {}", at(stray))).unwrap_or_default();
            let advice = if given.is_none() { "; if the column holds levels, give --categorical" } else { "" };
            warnings.push(format!("column {column:?}: read as missing {cells} no {kind}{example}{advice}"));
        }
        if let Some((example, seconds)) = &self.short_year {
            let date = date_text(*seconds).unwrap_or_default();
            warnings.push(format!("column {column:?} has years of two digits: read {} as {date}", at(example)));
        }
        if let Some(example) = &self.spoiler {
            warnings.push(format!(
                "column {column:?} is read as levels because of cells such as {}: mend them, take off any units, or \
                 read them as missing with --missing or --numeric",
                at(example)
            ));
        }
        warnings
    }
}
