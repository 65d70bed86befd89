//! The distinct texts of a column, each stored once.

use std::{
    collections::TryReserveError,
    hash::{BuildHasher, RandomState},
};

use hashbrown::HashTable;

/// Texts by code, in one buffer: a column of timestamps has millions.
#[derive(Default)]
pub struct Texts {
    joined: String,
    /// Per code: where its text ends in `joined`, and the row that had it first.
    entries: Vec<(usize, u64)>,
    codes: HashTable<u32>,
    hasher: RandomState,
}

impl Texts {
    pub fn code(&mut self, row: u64, text: &str) -> Result<u32, TryReserveError> {
        let Self { joined, entries, codes, hasher } = self;
        let hash = hasher.hash_one(text);
        if let Some(&code) = codes.find(hash, |&code| text_of(joined, entries, code as usize) == text) {
            return Ok(code);
        }
        joined.try_reserve(text.len())?;
        entries.try_reserve(1)?;
        joined.push_str(text);
        entries.push((joined.len(), row));
        let code = entries.len() as u32 - 1;
        codes.insert_unique(hash, code, |&code| hasher.hash_one(text_of(joined, entries, code as usize)));
        Ok(code)
    }

    /// Frees what only [`Self::code`] needs.
    pub fn close(&mut self) {
        self.codes = HashTable::new();
    }

    pub fn text(&self, code: usize) -> &str {
        text_of(&self.joined, &self.entries, code)
    }

    /// Each text with its first row, in the order of their codes.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &str)> {
        self.entries.iter().enumerate().map(|(code, &(_, row))| (row, self.text(code)))
    }
}

fn text_of<'a>(joined: &'a str, entries: &[(usize, u64)], code: usize) -> &'a str {
    &joined[code.checked_sub(1).map_or(0, |before| entries[before].0)..entries[code].0]
}
