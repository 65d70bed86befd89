//! What fusing shows beside the predictions, from which warnings are made.

use std::collections::HashMap;

use confero_answers::FarOut;
use confero_units::{Doubt, Tally};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub doubts: Vec<Doubt>,
    /// Cells with a level that no site has, or that each has too seldom to keep, of the sites that tell.
    pub unseen: Vec<FarOut>,
    /// Per column of numbers: the cells beyond the usual values of every site.
    pub column_tallies: Vec<Tally>,
    /// Per site: its means, against those of the other sites that know the same rows.
    pub site_tallies: Vec<Tally>,
    /// See [`Pooling::notes`](confero_task::Pooling::notes).
    pub notes: Vec<String>,
    /// Only a hub's client can see these.
    pub swaps: Vec<Swap>,
}

/// From `row` on, a site answered with another model than before. Row 0 means: since the previous call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swap {
    pub site: String,
    pub row: usize,
}

impl Findings {
    /// Adds those of a later part of the batch, which starts at row `start`.
    pub fn append(&mut self, part: Self, start: usize) {
        for doubt in part.doubts {
            if !self.doubts.iter().any(|known| known.site == doubt.site && known.column == doubt.column) {
                self.doubts.push(doubt);
            }
        }
        if self.notes.is_empty() {
            self.notes = part.notes;
        }
        FarOut::append(&mut self.unseen, part.unseen, start);
        add_tallies(&mut self.column_tallies, part.column_tallies);
        add_tallies(&mut self.site_tallies, part.site_tallies);
        self.swaps.extend(part.swaps.into_iter().map(|swap| Swap { row: start + swap.row, ..swap }));
    }
}

fn add_tallies(totals: &mut Vec<Tally>, part: Vec<Tally>) {
    let positions: HashMap<String, usize> = totals.iter().map(|total| total.name.clone()).zip(0..).collect();
    for tally in part {
        match positions.get(&tally.name) {
            Some(&position) => totals[position].add(&tally),
            None => totals.push(tally),
        }
    }
}
