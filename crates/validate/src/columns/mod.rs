//! What the model makes of each column, found by asking about rows in which that column is changed.

mod drift;
mod effect;
mod importance;
mod rounding;
mod shift;

use confero_net::Key;
use confero_table::{Column, Table};
use rand::seq::SliceRandom;

pub(crate) use drift::{ColumnDrift, Drift, MOST_UNFAMILIAR};
pub(crate) use effect::{Effect, MOST_POINTS, Point, effects};
pub(crate) use importance::{Importance, importances};
pub(crate) use rounding::Rounding;

/// What stands in a column in place of its own cells.
enum Replacement<'a> {
    /// `[rows]`: those of other rows of the table, in every reading that they have.
    OfRows(&'a [usize]),
    Given(Column),
}

/// These `rows` of `table`, with other cells in the column `name`.
fn changed(table: &Table, rows: &[usize], name: &str, cells: Replacement<'_>) -> Table {
    let mut changed = table.filter_columns(|other| other != name).take(rows.iter().copied());
    let added = match cells {
        Replacement::OfRows(donors) => {
            changed.append(table.filter_columns(|other| other == name).take(donors.iter().copied()))
        }
        Replacement::Given(column) => changed.push(name, column),
    };
    added.expect("the column was taken out, and has as many rows");
    changed
}

/// `count` of `rows`, in a random order that `stream` fixes. None comes again before all have come.
pub(crate) fn drawn(rows: impl IntoIterator<Item = usize>, count: usize, stream: u64) -> Vec<usize> {
    let mut rows: Vec<usize> = rows.into_iter().collect();
    let mut random = Key::new(0).child(stream).rng();
    let mut drawn = Vec::with_capacity(count);
    while drawn.len() < count && !rows.is_empty() {
        rows.shuffle(&mut random);
        drawn.extend(rows.iter().take(count - drawn.len()));
    }
    drawn
}
