//! Columns that are filled only in rows without a target, as a registry exports a person's baseline beside the visits.

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Table};

use crate::sample::Ties;

/// A column with fewer such cells is merely empty.
const FEWEST_CELLS: usize = 5;

/// The features that rows with a target hardly ever have, though other rows do.
pub(crate) fn stranded_columns(features: &Table, target: &Column) -> Vec<String> {
    let is_stranded = |column: &Column| {
        let filled = || (0..column.rows()).filter(|&row| column.is_filled(row));
        let without_target = filled().filter(|&row| !target.is_filled(row)).count();
        without_target >= FEWEST_CELLS && 20 * (filled().count() - without_target) <= without_target
    };
    features.columns().filter(|(_, column)| is_stranded(column)).map(|(name, _)| name.to_owned()).collect()
}

/// `table` with the gaps of each of `columns` filled in from the same person's other rows, by the first of `keys` that
/// allows it. Each `site` numbers its own persons. Also gives the line that says so.
pub(crate) fn filled_in(
    table: &Table,
    target: &Column,
    columns: &[String],
    keys: &[&str],
    site: Option<&str>,
) -> Result<(Table, Notice), Notice> {
    let by_key = |key: &str| {
        let keys = Ties::of(table.get(key)?).filled();
        let sites = site.and_then(|name| table.get(name)).map(|column| Ties::of(column).codes);
        let site_of = |row: usize| sites.as_ref().map_or(0, |codes| codes[row]);
        let persons = Ties::of_pairs((0..table.rows()).map(|row| Some((site_of(row), keys.codes[row]))));
        let fill =
            |table: Table, name: &String| Some(table.with_column(name, fill(table.get(name)?, &persons, target)?));
        let note = format!("filled in {columns:?} from rows that have no target, but the same {key:?}");
        Some((columns.iter().try_fold(table.clone(), fill)?, note.into()))
    };
    let cause = format!(
        "only rows without a target have cells in {columns:?}. Copy each person's cells to the rows with the target or, \
         for a column of no use"
    );
    keys.iter().find_map(|key| by_key(key)).ok_or_else(|| Notice::new(cause, Remedy::LeaveOut))
}

/// `None` if persons have several values, so that it is unclear which belongs to a row, or if few rows get one.
fn fill(column: &Column, persons: &Ties, target: &Column) -> Option<Column> {
    let values = Ties::of(column).codes;
    let mut sources = vec![None; persons.values()];
    let mut conflicts = 0;
    for row in (0..column.rows()).filter(|&row| column.is_filled(row)) {
        let source = *sources[persons.codes[row] as usize].get_or_insert(row);
        conflicts += usize::from(values[source] != values[row]);
    }
    let source_of = |row: usize| sources[persons.codes[row] as usize].filter(|_| !column.is_filled(row)).unwrap_or(row);
    let filled = column.take((0..column.rows()).map(source_of));
    let gained = (0..column.rows()).filter(|&row| target.is_filled(row) && filled.is_filled(row)).count();
    let with_value = sources.iter().flatten().count();
    (20 * conflicts <= with_value && gained >= FEWEST_CELLS).then_some(filled)
}
