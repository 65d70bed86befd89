//! Folds and parts of some rows.

mod later;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, ops::Range};

use confero_table::Structure;
use rand::Rng;

use crate::order;

/// Rows to fit on, and rows to judge the fit by.
#[derive(Debug, Clone)]
pub struct Fold {
    pub fit: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Rows in the order in which they are dealt into parts.
#[derive(Debug, Clone)]
pub struct Split {
    /// A group's rows are neighbours. A row without a group is a group of its own.
    order: Vec<usize>,
    /// `[groups + 1]`: where each group starts in `order`, and where the last ends. `None` stands for lone rows.
    starts: Option<Vec<usize>>,
    /// As `order`.
    times: Option<Vec<f64>>,
}

impl Split {
    /// `structure` is that of the table whose `rows` these are.
    pub fn new(rows: &[usize], structure: &Structure, rng: &mut impl Rng) -> Self {
        let (order, starts) = order::shuffled(rows, structure, rng);
        let times = structure.times.as_ref().map(|times| order.iter().map(|&row| times[row]).collect());
        Self { order, starts, times }
    }

    /// For rows that are independent of each other.
    pub fn random(rows: Vec<usize>, rng: &mut impl Rng) -> Self {
        Self::new(&rows, &Structure::NONE, rng)
    }

    /// Keeps no more than `rows` rows. Large groups are thinned, so that many remain.
    pub fn at_most(self, rows: usize) -> Self {
        if self.order.len() <= rows {
            return self;
        }
        let most_per_group = self.most_per_group(rows);
        let mut room = rows;
        self.keeping(|group| {
            let kept = group.len().min(most_per_group).min(room);
            room -= kept;
            group.take(kept).collect()
        })
    }

    /// Keeps only `rows`, in the order that they have here.
    pub fn only(&self, rows: &[usize]) -> Self {
        let rows: HashSet<&usize> = rows.iter().collect();
        self.keeping(|group| group.filter(|&position| rows.contains(&self.order[position])).collect())
    }

    pub fn rows(&self) -> &[usize] {
        &self.order
    }

    /// Holds out `rows` rows once, or as near to that as groups and times allow, and no lone group for several rows.
    pub fn hold_out(&self, rows: usize) -> Fold {
        self.latest(rows).unwrap_or_else(|| {
            let groups = self.count_groups();
            let first = self.group_from(self.order.len() - rows).min(groups - rows.min(2).min(groups - 1));
            self.fold(self.start(first)..self.order.len())
        })
    }

    /// `count` folds, or fewer if there are too few groups or times. No row is held out twice.
    ///
    /// Without times each row is held out once, unless a fold would hold out more than about `most_held_out`. With
    /// times the earliest rows never are, and the fold that fits on most comes first.
    pub fn folds(&self, count: usize, most_held_out: usize) -> impl Iterator<Item = Fold> {
        let later = self.later_folds(count, most_held_out);
        let even = if later.is_empty() { self.even_stretches(count, most_held_out) } else { Vec::new() };
        // A fold copies every row, so it is made only if it is taken.
        later.into_iter().chain(even.into_iter().map(|held_out| self.fold(held_out)))
    }

    /// Parts whose sizes are in proportion to `shares`, whatever the times.
    pub fn parts(&self, shares: &[f64]) -> Vec<Vec<usize>> {
        let total: f64 = shares.iter().sum();
        let row = |part| (shares[..part].iter().sum::<f64>() / total * self.order.len() as f64).round() as usize;
        let edge = |part| self.start(self.group_from(row(part)));
        (0..shares.len()).map(|part| self.order[edge(part)..edge(part + 1)].to_vec()).collect()
    }

    /// `choose` picks among the positions of each group in turn.
    fn keeping(&self, choose: impl FnMut(Range<usize>) -> Vec<usize>) -> Self {
        let mut kept = Vec::new();
        let mut starts = vec![0];
        for positions in self.groups().map(choose).filter(|positions| !positions.is_empty()) {
            kept.extend(positions);
            starts.push(kept.len());
        }
        let times = self.times.as_ref().map(|times| kept.iter().map(|&position| times[position]).collect());
        Self { order: kept.iter().map(|&position| self.order[position]).collect(), starts: Some(starts), times }
    }

    /// The positions in `order` that each fold holds out.
    fn even_stretches(&self, count: usize, most_held_out: usize) -> Vec<Range<usize>> {
        let groups = self.count_groups();
        let count = count.min(groups);
        let mut stretches = Vec::new();
        let mut first = 0;
        for fold in 1..=count {
            // However large a group is, each fold gets one.
            let end = self.group_from(fold * self.order.len() / count).clamp(first + 1, groups - (count - fold));
            let enough = self.group_from(self.start(first).saturating_add(most_held_out));
            stretches.push(self.start(first)..self.start(end.min(enough)));
            first = end;
        }
        stretches
    }

    fn fold(&self, held_out: Range<usize>) -> Fold {
        let fit = [&self.order[..held_out.start], &self.order[held_out.end..]].concat();
        Fold { fit, held_out: self.order[held_out].to_vec() }
    }

    /// The positions in `order` of each group's rows.
    fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count_groups()).map(|group| self.start(group)..self.start(group + 1))
    }

    fn start(&self, group: usize) -> usize {
        self.starts.as_ref().map_or(group, |starts| starts[group])
    }

    fn count_groups(&self) -> usize {
        self.starts.as_ref().map_or(self.order.len(), |starts| starts.len() - 1)
    }

    /// The first group that starts at `position` or after it.
    fn group_from(&self, position: usize) -> usize {
        let first = self.starts.as_ref().map_or(position, |starts| starts.partition_point(|&start| start < position));
        first.min(self.count_groups())
    }

    /// The least cap on a group's rows that leaves `rows` in all.
    fn most_per_group(&self, rows: usize) -> usize {
        let caps: Vec<usize> = (1..=self.groups().map(|group| group.len()).max().unwrap_or(1)).collect();
        1 + caps.partition_point(|&cap| self.groups().map(|group| group.len().min(cap)).sum::<usize>() < rows)
    }
}
