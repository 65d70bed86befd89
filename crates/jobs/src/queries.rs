//! A member's file of queries, as a site reads it.

use std::path::Path;

use confero_answers::{Profile, quoted};
use confero_formats::{ReadOptions, Reading, Wanted, read_columns};

use crate::JobError;

pub fn read_queries(path: &Path, options: &ReadOptions, profile: &Profile) -> Result<Reading, JobError> {
    // A cell counts in the density also where the site's column is empty.
    let columns = profile.columns.iter().map(|column| (column.name.clone(), column.kind)).collect();
    let wanted = Wanted { columns, parsed: Vec::new(), kept: Vec::new(), rows: Wanted::ALL_ROWS };
    let mut reading = read_columns(path, options, &wanted, &[])?;
    let missing = profile.missing_from(&reading.table);
    if !missing.is_empty() {
        let warning = format!("the queries have no column {}, whose cells were taken as empty", quoted(&missing));
        reading.notices.push(warning.into());
    }
    Ok(reading)
}
