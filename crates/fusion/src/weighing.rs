//! A block of rows, one at a time: each goes to the panel of the sites that count for it.

use std::{collections::BTreeMap, ops::Range};

use confero_task::{Pooling, RowWeights, Weights};

use crate::{
    FusionSettings,
    panel::Panel,
    voter::{Doubted, Voter},
};

#[derive(Default)]
pub(crate) struct Block {
    pub weights: Weights,
    /// `[rows]`.
    pub familiar: Vec<bool>,
}

/// A panel for each set of voters that has counted for some row.
pub(crate) struct Panels<'a> {
    voters: &'a [Voter<'a>],
    pooling: &'a dyn Pooling,
    settings: &'a FusionSettings,
    doubted: Doubted<'a>,
    /// By the positions of the voters that are not in it.
    panels: BTreeMap<Vec<usize>, Panel<'a>>,
    /// The last row's key.
    excluded: Vec<usize>,
}

impl<'a> Panels<'a> {
    pub fn new(voters: &'a [Voter<'a>], pooling: &'a dyn Pooling, settings: &'a FusionSettings) -> Self {
        let doubted = Doubted::among(voters);
        Self { voters, pooling, settings, doubted, panels: BTreeMap::new(), excluded: Vec::new() }
    }

    pub fn weigh(mut self, rows: Range<usize>) -> Block {
        let mut block = Block::default();
        for row in rows {
            let Some(panel) = self.of_row(row) else {
                block.weights.push(RowWeights { row, ..RowWeights::default() });
                block.familiar.push(false);
                continue;
            };
            block.weights.push(panel.weigh(row));
            block.familiar.push(panel.knows(row));
        }
        block
    }

    /// The pairs of a voter and a row whose estimates [`Self::weigh`] reads.
    pub fn heard(mut self, rows: Range<usize>) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for row in rows {
            if let Some(panel) = self.of_row(row) {
                pairs.extend(panel.hear(row).iter().map(|&voter| [voter, row]));
            }
        }
        pairs
    }

    /// `None` if no voter counts, or the row is contested.
    fn of_row(&mut self, row: usize) -> Option<&mut Panel<'a>> {
        if self.doubted.exclude(row, &mut self.excluded) {
            return None;
        }
        if self.excluded.len() < self.voters.len() && !self.panels.contains_key(&self.excluded) {
            let seats = (0..self.voters.len()).filter(|position| self.excluded.binary_search(position).is_err());
            let panel = Panel::new(self.voters, self.pooling, seats.collect(), self.settings);
            self.panels.insert(self.excluded.clone(), panel);
        }
        self.panels.get_mut(&self.excluded)
    }
}
