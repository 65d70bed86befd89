//! What a text could stand for, whatever its column.

use super::{convention::Readings, date, number};

/// In any letter case.
const WORDS_FOR_MISSING: [&str; 16] = [
    "?", "NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NaN", "-NaN", "NaT", "None", "null", "<null>", "(null)", "\\N",
    ".",
];

#[derive(Debug, Clone, Copy)]
pub enum Meaning {
    Missing,
    /// Missing among numbers and dates, but a level beside `+`.
    Dash,
    Number(Readings),
    Date {
        readings: Readings,
        has_short_year: bool,
    },
    Boolean(bool),
    /// Y, N, T or F, which are as often a direction, a trace or a sex.
    Letter(bool),
    Word,
}

impl Meaning {
    /// For a text that is no word for missing.
    pub fn of(text: &str) -> Self {
        let is_any = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        if !text.is_ascii() && text.contains(|character| ('０'..='９').contains(&character)) {
            Self::of(&text.chars().map(narrowed).collect::<String>())
        } else if text.bytes().any(|byte| byte.is_ascii_digit()) {
            let dated = || {
                date::read(text).map(|date::Dated { readings, has_short_year }| Self::Date { readings, has_short_year })
            };
            dated().or_else(|| number::read(text).map(Self::Number)).unwrap_or(Self::Word)
        } else if is_any(&["true", "yes", "false", "no"]) {
            Self::Boolean(is_any(&["true", "yes"]))
        } else if is_any(&["t", "y", "f", "n"]) {
            Self::Letter(is_any(&["t", "y"]))
        } else if is_any(&["-", "--", "–", "—"]) {
            Self::Dash
        } else {
            Self::Word
        }
    }
}

/// The ASCII twin of a full-width character, as East Asian keyboards type them.
fn narrowed(character: char) -> char {
    if ('！'..='～').contains(&character) { char::from((u32::from(character) - 0xfee0) as u8) } else { character }
}

pub fn is_word_for_missing(text: &str) -> bool {
    WORDS_FOR_MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}
