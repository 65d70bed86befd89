//! Signs that rows come in clusters or run in time. docs/training.md describes each test.

mod runs_in_time;
mod sample;
mod shared_values;
#[cfg(test)]
mod tests;
mod twins;

use confero_notice::Notice;
use confero_table::{Table, TableError};
use confero_task::Framing;

use sample::Sample;

/// Warns of rows that come in clusters or run in time, where `framing` does not say so.
pub fn notice_dependence(table: &Table, target: &str, framing: &Framing) -> Result<Vec<Notice>, TableError> {
    let Some(sample) = Sample::new(table, target, framing)? else { return Ok(Vec::new()) };
    let in_time = framing.time().is_none().then(|| runs_in_time::notice(&sample)).flatten();
    // Neighbours in a series are nearly equal too.
    let is_series = framing.time().is_some() || in_time.is_some();
    let of_twins = || (!is_series).then(|| twins::notice(&sample)).flatten();
    let clustered = || shared_values::notice(&sample, framing.time()).or_else(of_twins);
    Ok(framing.group().is_none().then(clustered).flatten().into_iter().chain(in_time).collect())
}
