//! Whose row each is. Confidence intervals and the least size of a figure count persons, and not rows.

use std::collections::HashSet;

use confero_diagnostics::{Identities, identities_in};
use confero_table::{Levels, Table};

use crate::{ValidateError, ValidateOptions, panel::Panel};

#[derive(Debug, Clone)]
pub(crate) struct Persons {
    /// The column that names them. Without one, they are found from the cells.
    pub column: Option<String>,
    /// `[rows]`. A row whose cell in that column is empty is a person of its own.
    pub codes: Vec<u32>,
    /// No figure rests on fewer.
    pub fewest: usize,
    /// The columns that only name rows or persons.
    pub identifiers: Vec<String>,
}

impl Persons {
    pub(crate) fn of(table: &Table, panel: &Panel<'_>, options: &ValidateOptions) -> Result<Self, ValidateError> {
        let remembered = panel.group_columns().into_iter().find(|name| table.get(name).is_some());
        let column = options.group.clone().or(remembered);
        let Identities { mut identifiers, persons } = identities_in(table, options.truth.as_deref());
        // Where the user has named the persons, a column that only looks like an identifier is no danger to them.
        identifiers.retain(|_| options.group.is_none());
        identifiers.extend(panel.identifiers().into_iter().chain(column.clone()));
        let codes = match &column {
            Some(column) => filled(&table.column(column)?.levels()),
            None => persons.unwrap_or_else(|| (0..table.rows() as u32).collect()),
        };
        let persons = Self { column, codes, fewest: panel.fewest_persons(), identifiers };
        let found = persons.count(0..table.rows());
        if found < persons.fewest {
            return Err(ValidateError::TooFewPersons { column: persons.column, found, needed: persons.fewest });
        }
        Ok(persons)
    }

    pub(crate) fn are_enough(&self, rows: impl IntoIterator<Item = usize>) -> bool {
        let mut seen = HashSet::new();
        rows.into_iter().any(|row| seen.insert(self.codes[row]) && seen.len() >= self.fewest)
    }

    pub(crate) fn count(&self, rows: impl IntoIterator<Item = usize>) -> usize {
        let mut codes: Vec<u32> = rows.into_iter().map(|row| self.codes[row]).collect();
        codes.sort_unstable();
        codes.dedup();
        codes.len()
    }
}

fn filled(levels: &Levels) -> Vec<u32> {
    let own_codes = levels.texts().len() as u32..;
    levels.codes().iter().zip(own_codes).map(|(&code, own)| if code == Levels::MISSING { own } else { code }).collect()
}
