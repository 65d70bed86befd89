//! How much room the answers to a query need.

use confero_wire::{Code, Refusal, limit};

/// Per row and site: its answer on the wire and decoded, and with `explain` also its share, in JSON at worst.
const ANSWER_BYTES: usize = 112;
const EXPLAINED_BYTES: usize = 432;
/// Per row, site and label: a mean on the wire, decoded, and placed among the labels of all.
const MEAN_BYTES: usize = 24;
/// Per row and label of a response, beside the label itself: a mean as a column, and in JSON at worst.
const WRITTEN_BYTES: usize = 96;

/// Keeps a site's reply within the size of a message.
pub(crate) fn require_few_means(rows: usize, labels: usize) -> Result<(), Refusal> {
    if rows * labels <= limit::CELLS {
        return Ok(());
    }
    let most = limit::CELLS;
    Err(Code::TooLarge
        .because(format!("{rows} rows of {labels} classes pass {most} predicted values: send fewer rows")))
}

/// What the sites' answers to one row and the response to it hold, by a generous estimate.
pub(crate) fn bytes_per_row(sites: usize, labels: &[String], explain: bool) -> usize {
    // A name may be escaped, and stands in a key and in the set.
    let written: usize = labels.iter().map(|name| WRITTEN_BYTES + 4 * name.len()).sum();
    let per_site = if explain { EXPLAINED_BYTES + written } else { ANSWER_BYTES };
    sites * (per_site + labels.len() * MEAN_BYTES) + written
}
