//! How much room the answers to a query need.

use confero_task::Horizons;
use confero_wire::{Code, Refusal, limit};

/// Per row and site: its answer on the wire and decoded, and with `explain` also its share, in JSON at worst.
const ANSWER_BYTES: usize = 112;
const EXPLAINED_BYTES: usize = 432;
/// Per row, site and label: a mean on the wire, decoded, and placed among the labels of all.
const MEAN_BYTES: usize = 24;
/// Per row and label of a response, beside the label itself: a mean as a column, and in JSON at worst.
const WRITTEN_BYTES: usize = 96;

/// A risk, and the two ends of its interval.
const COLUMNS_PER_HORIZON: usize = 3;

/// What a response has beyond its usual columns.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written<'a> {
    pub explain: bool,
    pub horizons: Option<&'a Horizons>,
}

/// Keeps a site's reply within the size of a message.
pub(crate) fn require_few_means(rows: usize, labels: usize) -> Result<(), Refusal> {
    if rows * labels <= limit::CELLS {
        return Ok(());
    }
    let most = limit::CELLS;
    Err(Code::TooLarge
        .because(format!("{rows} rows of {labels} classes or horizons pass {most} predicted values: send fewer rows")))
}

/// What the sites' answers to one row and the response to it hold, by a generous estimate.
pub(crate) fn bytes_per_row(sites: usize, labels: &[String], Written { explain, horizons }: Written<'_>) -> usize {
    // A name may be escaped, and stands in a key and in the set.
    let columns = |labels: &[String]| labels.iter().map(|name| WRITTEN_BYTES + 4 * name.len()).sum::<usize>();
    let written = columns(labels) + horizons.map_or(0, |horizons| COLUMNS_PER_HORIZON * columns(&horizons.labels()));
    let per_site = if explain { EXPLAINED_BYTES + written } else { ANSWER_BYTES };
    sites * (per_site + labels.len() * MEAN_BYTES) + written
}
