//! A block of rows, one at a time: each goes to the panel of the sites that count for it.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    Classes, FusionSettings,
    classes::Sets,
    panel::{Outcome, Panel},
    shortlist::is_shortlisted,
    voter::{Doubted, Voter},
};

#[derive(Default)]
pub(crate) struct Block {
    /// `[rows]`.
    pub outcomes: Vec<Outcome>,
    /// `[rows, voters]`, if the settings ask to explain.
    pub weights: Vec<f64>,
    /// `[rows, classes]` each.
    pub probabilities: Vec<f64>,
    pub in_set: Vec<bool>,
    /// As from [`heard_in_block`], if the voters are too many to hear them all.
    pub heard: Vec<[usize; 2]>,
}

pub(crate) fn fuse_block(
    voters: &[Voter<'_>],
    classes: Option<&Classes>,
    rows: Range<usize>,
    settings: &FusionSettings,
) -> Block {
    let width = classes.map_or(0, |classes| classes.names.len());
    let cells = rows.len() * width;
    let mut block = Block { probabilities: vec![f64::NAN; cells], in_set: vec![false; cells], ..Block::default() };
    let mut sets = classes.map(|classes| Sets::new(classes, settings.level));
    let mut panels = Panels::new(voters, settings);
    let are_many = is_shortlisted(voters.iter().map(|voter| voter.profile));
    for row in rows {
        let start = block.weights.len();
        if settings.explain {
            block.weights.resize(start + voters.len(), 0.0);
        }
        let Some((panel, is_contested)) = panels.hear(row) else {
            block.outcomes.push(Outcome::UNANSWERED);
            continue;
        };
        let cells = block.outcomes.len() * width..(block.outcomes.len() + 1) * width;
        let outcome = match &mut sets {
            Some(sets) => panel.classify(row, sets, &mut block.probabilities[cells.clone()], &mut block.in_set[cells]),
            None => panel.regress(row, is_contested),
        };
        block.outcomes.push(Outcome { familiar: !is_contested && panel.knows(row), ..outcome });
        if are_many {
            block.heard.extend(panel.heard().map(|voter| [voter, row]));
        }
        if settings.explain {
            panel.heard().zip(panel.weights()).for_each(|(voter, &weight)| block.weights[start + voter] = weight);
        }
    }
    block
}

/// The pairs of a voter and a row whose estimates [`fuse_block`] reads.
pub(crate) fn heard_in_block(voters: &[Voter<'_>], rows: Range<usize>, settings: &FusionSettings) -> Vec<[usize; 2]> {
    let mut panels = Panels::new(voters, settings);
    let mut pairs = Vec::new();
    for row in rows {
        if let Some((panel, _)) = panels.hear(row) {
            pairs.extend(panel.heard().map(|voter| [voter, row]));
        }
    }
    pairs
}

/// A panel for each set of voters that has counted for some row.
struct Panels<'a> {
    voters: &'a [Voter<'a>],
    settings: &'a FusionSettings,
    doubted: Doubted<'a>,
    /// By the positions of the voters that are not in it.
    panels: BTreeMap<Vec<usize>, Panel<'a>>,
    /// The last row's key.
    excluded: Vec<usize>,
}

impl<'a> Panels<'a> {
    fn new(voters: &'a [Voter<'a>], settings: &'a FusionSettings) -> Self {
        Self { voters, settings, doubted: Doubted::among(voters), panels: BTreeMap::new(), excluded: Vec::new() }
    }

    /// The row's panel, ready to weigh it, and whether the row is contested. `None` if no voter counts.
    fn hear(&mut self, row: usize) -> Option<(&mut Panel<'a>, bool)> {
        let is_contested = self.doubted.exclude(row, &mut self.excluded);
        if self.excluded.len() < self.voters.len() && !self.panels.contains_key(&self.excluded) {
            let counted = (0..self.voters.len()).filter(|position| self.excluded.binary_search(position).is_err());
            self.panels.insert(self.excluded.clone(), Panel::new(self.voters, counted.collect(), self.settings));
        }
        let panel = self.panels.get_mut(&self.excluded)?;
        panel.hear(row, is_contested);
        Some((panel, is_contested))
    }
}
