//! A column's cells before its kind is known.

use std::borrow::Cow;

use confero_table::{Levels, LevelsBuilder, Spellings};

use crate::{Cell, convention::Side, texts::Texts};

/// What a stored value is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tag {
    Number,
    /// Such as `1.234`, stored as a fraction.
    TwofoldPoint,
    /// Such as `1,234`, stored as a fraction.
    TwofoldComma,
    Date,
    /// The value is a code of [`Texts`].
    Text,
    /// The value is NaN.
    Empty,
}

impl Tag {
    /// Of a number that is a fraction under `side`, and else thousands.
    pub fn twofold(side: Side) -> Self {
        if side == Side::First { Self::TwofoldPoint } else { Self::TwofoldComma }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::TwofoldPoint | Self::TwofoldComma)
    }
}

/// `[rows]` of values and tags: nine bytes a cell, which become the column in place.
#[derive(Default)]
pub struct Stored {
    pub values: Vec<f64>,
    pub tags: Vec<Tag>,
    pub texts: Texts,
}

impl Stored {
    pub fn count(&self, is_counted: impl Fn(Tag) -> bool) -> u64 {
        self.tags.iter().filter(|&&tag| is_counted(tag)).count() as u64
    }

    /// Per code, how many cells have that text.
    pub fn counts_of_texts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.texts.len()];
        if !counts.is_empty() {
            let coded = self.tags.iter().zip(&self.values).filter(|&(&tag, _)| tag == Tag::Text);
            coded.for_each(|(_, &code)| counts[code as usize] += 1);
        }
        counts
    }

    /// Empties the cells that have one of `tags` and one of `values`.
    pub fn empty(&mut self, tags: &[Tag], values: &[f64]) {
        for (tag, value) in self.tags.iter_mut().zip(&mut self.values).take_while(|_| !values.is_empty()) {
            if values.contains(value) && tags.contains(tag) {
                (*tag, *value) = (Tag::Empty, f64::NAN);
            }
        }
    }

    /// The rows whose text has a value in `of_text`, each with that value.
    pub fn rows_with(&self, of_text: &[Option<f64>]) -> Vec<(usize, f64)> {
        let coded = self.tags.iter().zip(&self.values).enumerate().filter(|(_, (tag, _))| **tag == Tag::Text);
        coded.filter_map(|(row, (_, &code))| Some((row, of_text[code as usize]?))).collect()
    }

    /// The cells whose text `is_kept` by its code, and the numbers or dates whose tag `is_told`.
    pub fn spellings(&self, is_kept: &[bool], is_told: impl Fn(Tag) -> bool) -> Spellings {
        let mut texts: Vec<String> = Vec::new();
        let mut add = |text: String| {
            texts.push(text);
            texts.len() as u32 - 1
        };
        let of_text = self.texts.iter().zip(is_kept).map(|((_, text), &is_kept)| is_kept.then(|| add(text.to_owned())));
        let of_text: Vec<Option<u32>> = of_text.collect();
        let code = |(&value, &tag): (&f64, &Tag)| match tag {
            Tag::Text => of_text[value as usize],
            _ if tag == Tag::Empty || !is_told(tag) => None,
            Tag::Date => Some(add(Cell::Date(value).to_string())),
            _ => Some(add(value.to_string())),
        };
        let codes = self.values.iter().zip(&self.tags).map(code).map(|code| code.unwrap_or(u32::MAX)).collect();
        Spellings::new(codes, texts)
    }

    /// `of_text` has the level of each text. A number's is rebuilt from its value, with the same key that it had.
    pub fn levels(&self, of_text: &[Option<Cow<'_, str>>]) -> Levels {
        let mut levels = LevelsBuilder::default();
        let mut first_rows = vec![None; of_text.len()];
        for (row, (&value, tag)) in self.values.iter().zip(&self.tags).enumerate() {
            match tag {
                Tag::Empty => levels.push(None),
                Tag::Text => match *first_rows[value as usize].get_or_insert(row) {
                    first if first < row => levels.repeat(first),
                    _ => levels.push(of_text[value as usize].as_deref()),
                },
                Tag::TwofoldComma => levels.push(Some(&format!("{value:.3}").replace('.', ","))),
                Tag::Number | Tag::TwofoldPoint => levels.push(Some(&value.to_string())),
                Tag::Date => levels.push(Some(&Cell::Date(value).to_string())),
            }
        }
        levels.finish()
    }
}
