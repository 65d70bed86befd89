//! Matching the labels of one site with those of another.

use std::collections::HashMap;

use confero_table::level_key;

/// For each of `labels`, its position among `all`, however either spells it.
pub fn label_positions(labels: &[String], all: &[String]) -> Vec<Option<usize>> {
    let positions: HashMap<String, usize> = all.iter().map(|label| level_key(label)).zip(0..).collect();
    labels.iter().map(|label| positions.get(&level_key(label)).copied()).collect()
}

/// `[rows, own]` cells as `[rows, all]`, with `filler` for the labels that `own` lacks.
pub fn with_labels<T: Copy>(cells: &[T], own: &[String], all: &[String], filler: T) -> Vec<T> {
    if own == all {
        return cells.to_vec();
    }
    let positions = label_positions(all, own);
    let mut relabelled = Vec::with_capacity(cells.len() / own.len() * all.len());
    for row in cells.chunks(own.len()) {
        relabelled.extend(positions.iter().map(|position| position.map_or(filler, |own| row[own])));
    }
    relabelled
}
