//! A column of text, stored as one code per row.

use std::collections::HashMap;

use crate::level_key;

/// Rows of levels. Texts with one [`level_key`] share a code, and keep the spelling that came first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Levels {
    codes: Vec<u32>,
    texts: Vec<String>,
}

impl Levels {
    /// The code of an empty cell.
    pub const MISSING: u32 = u32::MAX;

    /// `[rows]`: an index into [`Self::texts`], or [`Self::MISSING`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The levels that occur, in the order of their first rows.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    pub fn text(&self, row: usize) -> Option<&str> {
        self.texts.get(self.codes[row] as usize).map(String::as_str)
    }

    /// `[rows]`: `convert` of each row's text, called once per level.
    pub fn map<T: Copy>(&self, missing: T, convert: impl FnMut(&String) -> T) -> Vec<T> {
        let converted: Vec<T> = self.texts.iter().map(convert).collect();
        self.codes.iter().map(|&code| converted.get(code as usize).copied().unwrap_or(missing)).collect()
    }

    /// The first row of each level, in the order of [`Self::texts`].
    pub(crate) fn first_rows(&self) -> impl Iterator<Item = usize> {
        let mut next_code = 0;
        (0..self.codes.len()).filter(move |&row| {
            let is_first = self.codes[row] == next_code;
            next_code += u32::from(is_first);
            is_first
        })
    }

    /// Gives each level the text that `text_at` has for its first row. Levels may merge, or become empty cells.
    pub fn relabel<'a>(&self, text_at: impl Fn(usize) -> Option<&'a str>) -> Self {
        let Self { codes: new_codes, texts } = self.first_rows().map(text_at).collect();
        let recode = |&code: &u32| new_codes.get(code as usize).copied().unwrap_or(Self::MISSING);
        Self { codes: self.codes.iter().map(recode).collect(), texts }
    }

    /// The given rows. Levels that none of them has are forgotten, so that a part tells nothing of the rest.
    pub(crate) fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut texts = Vec::new();
        let mut new_codes = HashMap::from([(Self::MISSING, Self::MISSING)]);
        let recode = |row: usize| {
            *new_codes.entry(self.codes[row]).or_insert_with_key(|&code| {
                texts.push(self.texts[code as usize].clone());
                texts.len() as u32 - 1
            })
        };
        Self { codes: rows.map(recode).collect(), texts }
    }
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Levels {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(cells: I) -> Self {
        let mut builder = LevelsBuilder::default();
        cells.into_iter().for_each(|cell| builder.push(cell.as_ref().map(AsRef::as_ref)));
        builder.finish()
    }
}

/// Collects [`Levels`] a cell at a time.
#[derive(Debug, Default)]
pub struct LevelsBuilder {
    levels: Levels,
    code_of_spelling: HashMap<String, u32>,
    code_of_key: HashMap<String, u32>,
}

impl LevelsBuilder {
    /// Adds a row. Blank text is an empty cell.
    pub fn push(&mut self, cell: Option<&str>) {
        let code = cell.map(str::trim).filter(|text| !text.is_empty()).map_or(Levels::MISSING, |text| self.code(text));
        self.levels.codes.push(code);
    }

    /// Adds a row with the level of an earlier `row`.
    pub fn repeat(&mut self, row: usize) {
        self.levels.codes.push(self.levels.codes[row]);
    }

    pub fn finish(self) -> Levels {
        self.levels
    }

    fn code(&mut self, text: &str) -> u32 {
        if let Some(&code) = self.code_of_spelling.get(text) {
            return code;
        }
        let code = *self.code_of_key.entry(level_key(text)).or_insert_with(|| {
            self.levels.texts.push(text.to_owned());
            self.levels.texts.len() as u32 - 1
        });
        self.code_of_spelling.insert(text.to_owned(), code);
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_forgets_the_other_levels() {
        let levels: Levels = [Some("a"), None, Some("b")].into_iter().collect();
        let part = levels.take([2, 1].into_iter());
        assert_eq!(part.texts(), ["b"]);
        assert_eq!([part.text(0), part.text(1)], [Some("b"), None]);
    }
}
