//! The rows to validate on, in the terms of the sites' dictionary.

use std::collections::BTreeSet;

use confero_sites::{Sites, SitesError};
use confero_table::Table;

use crate::{ValidateError, ValidateOptions, panel::wanted_columns};

/// With more rows left out, the rest would no longer stand for the table. Its codes or units are then likely others.
const MOST_SHARE_LEFT_OUT: f64 = 0.1;

/// Without the rows that have a bad cell, and with a warning of them that quotes no cell.
pub(crate) fn translated(
    table: &Table,
    sites: &Sites,
    options: &ValidateOptions,
) -> Result<(Table, Option<String>), ValidateError> {
    let Some(translation) = sites.translation()? else { return Ok((table.clone(), None)) };
    let translated = translation.select(table, &wanted_columns(sites, options), options.truth.as_deref());
    let translated = translated.map_err(SitesError::Dictionary)?;
    let errors = translated.errors();
    let good: Vec<usize> = (0..table.rows()).filter(|&row| errors[row].is_empty()).collect();
    let bad = table.rows() - good.len();
    let Some(largest) = translated.mismatches.iter().max_by_key(|it| it.cells.len()) else {
        return Ok((translated.table, None));
    };
    let cause = format!("{bad} of {} rows have a cell that the dictionary does not allow", table.rows());
    if bad as f64 > MOST_SHARE_LEFT_OUT * table.rows() as f64 && !translation.bad_as_missing {
        return Err(SitesError::Dictionary(format!("{cause}, as in {largest}").into()).into());
    }
    let fields: BTreeSet<&str> = translated.mismatches.iter().map(|mismatch| mismatch.field.as_str()).collect();
    let warning = format!("{cause}, and are left out. The columns are {}", Vec::from_iter(fields).join(", "));
    Ok((translated.table.take(good), Some(warning)))
}
