//! Whose rows a guarantee of differential privacy is for.
//!
//! Persons that are guessed from the cells will not do: one more row could change the guess for all others.

use std::collections::{HashMap, HashSet};

use confero_notice::Notice;
use confero_table::{Column, Levels, Table};
use confero_task::Framing;

/// `[rows]`, by the group's column or an identifier. `None` makes each row a person.
pub(crate) fn named_persons(table: &Table, target: &str, framing: &Framing) -> Option<Vec<u32>> {
    let persons = framing.persons(table)?;
    let (targets, sharing) = (table.get(target)?, framing.for_sharing());
    // Persons were looked for only among these.
    let rows: Vec<usize> = (0..table.rows()).filter(|&row| targets.is_filled(row)).collect();
    let mut identifiers = sharing.identifiers().iter().chain(framing.named_features()).filter_map(|it| table.get(it));
    (framing.options().group.is_some() || identifiers.any(|column| names(column, &persons, &rows))).then_some(persons)
}

/// Refuses a table whose rows seem to be of fewer persons, unless a column names those or the rows are said to be unrelated.
pub(crate) fn check_persons(table: &Table, target: &str, framing: &Framing) -> Result<Option<Notice>, Notice> {
    let Some(guessed) = framing.persons(table).filter(|_| named_persons(table, target, framing).is_none()) else {
        return Ok(None);
    };
    let repeats = guessed.len() - guessed.iter().collect::<HashSet<_>>().len();
    let cause = "some rows seem to be of one person, and no column says so";
    match repeats >= (guessed.len() / 50).max(3) && !framing.is_independent() {
        true => Err(format!(
            "{cause}. Differential privacy must be told: give the dictionary a column with the role person or, if each \
             row is another person's, declare the rows independent"
        )
        .into()),
        false => Ok(Some(format!("{cause}, so the guarantee is for each row, and not for each person").into())),
    }
}

/// Whether rows have one person exactly if they have one filled cell.
fn names(column: &Column, persons: &[u32], rows: &[usize]) -> bool {
    let cells = column.levels();
    let (mut cell_of_person, mut person_of_cell) = (HashMap::new(), HashMap::new());
    rows.iter().map(|&row| (cells.codes()[row], persons[row])).all(|(cell, person)| match cell {
        Levels::MISSING => cell_of_person.insert(person, cell).is_none(),
        _ => {
            *cell_of_person.entry(person).or_insert(cell) == cell
                && *person_of_cell.entry(cell).or_insert(person) == person
        }
    })
}
