//! Record numbers that a dictionary does not list.
//!
//! Protection counts persons. So a column that tells them must not go unseen just because the consortium has no use for
//! it. It is read under its usual names, and kept only if it is an identifier, which no model uses or tells.

use confero_diagnostics::{examine, usual_person_columns};
use confero_dictionary::Translation;
use confero_table::{Column, Levels, Table, lists_name};
use confero_task::Framing;

/// Adds to `translated` those columns of `export` that show some of its rows to be of one person.
pub(super) fn add_record_numbers(
    translated: &mut Table,
    export: &Table,
    translation: &Translation,
    target: &str,
    framing: &Framing,
) {
    let (usual, read) = (Vec::from_iter(usual_person_columns()), translation.columns());
    let has_repeats =
        |levels: &Levels| levels.codes().iter().filter(|&&code| code != Levels::MISSING).count() > levels.texts().len();
    let is_candidate = |name: &str| {
        let is_unused = translated.get(name).is_none() && !lists_name(read.iter().map(|column| &column.name), name);
        lists_name(&usual, name) && is_unused && export.get(name).is_some_and(|column| has_repeats(&column.levels()))
    };
    let candidates = export.filter_columns(is_candidate);
    let mut with_candidates = translated.clone();
    if framing.group().is_some_and(|group| translated.get(group).is_some()) || candidates.columns().len() == 0 {
        return;
    }
    for (name, column) in candidates.columns() {
        with_candidates
            .push(name, Column::Levels(column.levels().into_owned()))
            .expect("it is of the same table, under a free name");
    }
    // A fault of the table is for its own examination to name.
    if let Ok(examined) = examine(&with_candidates, target, framing) {
        let is_kept = |name: &str| candidates.get(name).is_none() || lists_name(examined.framing.identifiers(), name);
        *translated = with_candidates.filter_columns(is_kept);
    }
}
