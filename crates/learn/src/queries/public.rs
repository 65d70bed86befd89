//! Queries from a table that anyone may see.

use confero_net::Key;
use confero_split::Split;
use confero_table::{Column, Kind, Table};

use super::{OwnRows, copies::copies};
use crate::{LearnError, error::FEWEST_QUERIES};

/// At most `budget` rows of `public`, in the columns and the kinds of the member's `features`. They are shuffled,
/// so that a site which stops early has still seen rows of every sort.
pub(super) fn select(
    public: &Table,
    features: &Table,
    member: &OwnRows,
    budget: usize,
    warnings: &mut Vec<String>,
) -> Result<Table, LearnError> {
    if public.rows() < FEWEST_QUERIES {
        return Err(LearnError::SmallPublicTable(public.rows()));
    }
    if features.columns().all(|(name, _)| public.get(name).is_none()) {
        return Err(LearnError::UnrelatedPublicTable);
    }
    let split = Split::random((0..public.rows()).collect(), &mut Key::new(member.seed).rng()).at_most(budget);
    let public = public.take(split.rows().iter().copied());
    let gaps = Column::Numbers(vec![f64::NAN; public.rows()]);
    let table = Table::new(features.columns().map(|(name, own)| {
        let column = public.get(name).unwrap_or(&gaps);
        let column = match own {
            _ if own.kind() == Kind::Empty => column.clone(),
            Column::Numbers(_) => Column::Numbers(column.numbers().into_owned()),
            Column::Dates(_) => Column::Dates(column.dates().into_owned()),
            Column::Levels(_) => Column::Levels(column.levels().into_owned()),
        };
        (name, column)
    }))?;
    let is_given = |name: &str| public.get(name).is_some();
    let private = copies(
        &table.filter_columns(is_given),
        &features.filter_columns(is_given),
        &member.persons,
        member.fewest_persons,
    )
    .len();
    // Coarse tables share some rows by chance. To leave those out would show which they are.
    if 2 * private > features.rows().min(table.rows()) {
        return Err(LearnError::PrivateRows(private));
    }
    warnings
        .extend((private > 0).then(|| format!("{private} rows of the public table equal rows of the member's own")));
    Ok(table)
}
