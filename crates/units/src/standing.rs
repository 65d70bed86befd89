//! What the unit check means for one site's weight.

use std::collections::BTreeMap;

use confero_statistics::LARGEST;
use confero_table::Table;
use confero_task::SiteFigures;

use crate::{
    Scales,
    codes::Dispute,
    scale::{Pair, Scale},
};

/// A constant column is taken to vary by this share of its distance from the rival's.
const LEAST_SD: f64 = 0.05;
/// Between sites that may each be right, the rule decides a row unless its log-likelihood at one is lower by this much.
const CLOSE_CALL: f64 = -3.0;

/// The default is that of a site which nothing is held against.
#[derive(Debug, Clone, Default)]
pub struct Standing {
    /// For each rival, by its position: the columns, by key, that tell the two sites' rows apart.
    borders: BTreeMap<usize, BTreeMap<String, Border>>,
    /// Whether a majority is against the site on some doubt.
    is_outvoted: bool,
    /// Whether it means something else in a way that no cell shows.
    is_barred: bool,
    disputes: Vec<Dispute>,
    conversion: Option<Conversion>,
    /// What its errors are multiplied by, where its target is smaller than most but not doubted.
    error_factor: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
struct Border {
    own: Scale,
    rival: Scale,
}

/// From the scale of a doubted target to the one in which rules see it.
#[derive(Debug, Clone, Copy)]
struct Conversion {
    from: Scale,
    to: Scale,
}

impl Standing {
    /// `rivals` are positions and scales.
    pub(crate) fn doubt_target<'a>(
        &mut self,
        own: &Scales,
        rivals: impl Iterator<Item = (usize, &'a Scales)>,
        to: Scale,
    ) {
        self.conversion = Some(Conversion { from: own.target, to });
        for (position, rival) in rivals {
            let borders = self.borders.entry(position).or_default();
            for (key, column) in &own.columns {
                let theirs = rival.columns.get(key).map(|column| column.scale);
                let apart = theirs.filter(|&theirs| Pair::new(column.scale, theirs).sets_apart());
                borders.extend(apart.map(|theirs| (key.clone(), Border::new(column.scale, theirs))));
            }
        }
    }

    pub(crate) fn doubt_column(&mut self, key: &str, own: Scale, rivals: impl Iterator<Item = (usize, Scale)>) {
        for (position, rival) in rivals {
            self.borders.entry(position).or_default().insert(key.to_owned(), Border::new(own, rival));
        }
    }

    pub(crate) fn outvote(&mut self) {
        self.is_outvoted = true;
    }

    pub(crate) fn enlarge_errors(&mut self, factor: f64) {
        self.error_factor = Some(factor);
    }

    pub(crate) fn bar(&mut self) {
        self.is_barred = true;
    }

    pub(crate) fn is_barred(&self) -> bool {
        self.is_barred
    }

    pub(crate) fn dispute(&mut self, dispute: Dispute) {
        self.disputes.push(dispute);
    }

    /// Whether other sites' codes for a column, by its key, are taken to be right, or may as well be.
    pub(crate) fn trails_in(&self, column: &str) -> bool {
        self.disputes.iter().any(|dispute| dispute.column == column && !dispute.leads)
    }

    /// `[rows]`: whether no cell is in another site's codes. `None` if all sites have the same codes.
    pub fn readable_rows(&self, queries: &Table) -> Option<Vec<bool>> {
        let mut is_readable = (!self.disputes.is_empty()).then(|| vec![true; queries.rows()])?;
        for dispute in &self.disputes {
            let admitted =
                queries.get(&dispute.column).map(|cells| cells.levels().map(true, |cell| dispute.admits(cell)));
            is_readable.iter_mut().zip(admitted.unwrap_or_default()).for_each(|(row, is_admitted)| *row &= is_admitted);
        }
        Some(is_readable)
    }

    /// Whether its target or a column looks to be in another unit.
    pub fn is_doubted(&self) -> bool {
        !self.borders.is_empty()
    }

    pub fn has_doubted_target(&self) -> bool {
        self.conversion.is_some()
    }

    /// Whether it is doubted, but may as well be right.
    pub fn is_undecided(&self) -> bool {
        (self.is_doubted() || self.is_barred) && !self.is_outvoted
    }

    /// Whether no row can be shown to be its own, so that it is left out of all.
    pub fn is_held(&self) -> bool {
        self.is_barred || self.borders.values().any(BTreeMap::is_empty)
    }

    /// `[rows]`: whether the row is likelier at this site than at each rival. `None` for a site without rivals.
    pub fn own_rows(&self, queries: &Table) -> Option<Vec<bool>> {
        let mut is_own = self.is_doubted().then(|| vec![true; queries.rows()])?;
        let least = if self.is_undecided() && self.has_doubted_target() { CLOSE_CALL } else { 0.0 };
        for borders in self.borders.values() {
            for (is_own, evidence) in is_own.iter_mut().zip(evidence(borders, queries)) {
                *is_own &= evidence.is_some_and(|evidence| evidence > least);
            }
        }
        Some(is_own)
    }

    /// A site's figures as rules see them.
    pub fn figures(&self, told: SiteFigures) -> SiteFigures {
        match (self.conversion, self.error_factor) {
            (Some(conversion), _) => SiteFigures {
                target_mean: conversion.to.centre,
                target_sd: conversion.to.sd,
                squared_error: conversion.variance(told.squared_error),
                mean_uncertainty: told.mean_uncertainty.map(|u| conversion.variance(u)),
                ..told
            },
            (None, Some(factor)) => SiteFigures { squared_error: scaled_variance(told.squared_error, factor), ..told },
            (None, None) => told,
        }
    }

    /// One of its means, in the unit of [`Self::figures`].
    #[inline]
    pub fn mean(&self, told: f64) -> f64 {
        self.conversion.map_or(told, |conversion| conversion.mean(told))
    }

    /// The same for a u.
    #[inline]
    pub fn variance(&self, told: f64) -> f64 {
        self.conversion.map_or(told, |conversion| conversion.variance(told))
    }
}

impl Border {
    fn new(own: Scale, rival: Scale) -> Self {
        let least = LEAST_SD * (own.centre - rival.centre).abs();
        let widen = |scale: Scale| Scale { sd: if scale.is_constant() { least } else { scale.sd }, ..scale };
        Self { own: widen(own), rival: widen(rival) }
    }
}

/// `[rows]`: the log of how much likelier the row's cells are at the site than at its rival, unless all are empty.
fn evidence(borders: &BTreeMap<String, Border>, queries: &Table) -> Vec<Option<f64>> {
    let mut sums = vec![None; queries.rows()];
    for (key, Border { own, rival }) in borders {
        let cells = queries.get(key).map(|column| column.numbers()).unwrap_or_default();
        for (sum, &cell) in sums.iter_mut().zip(&*cells).filter(|(_, cell)| !cell.is_nan()) {
            *sum.get_or_insert(0.0) += own.log_density(cell) - rival.log_density(cell);
        }
    }
    sums
}

impl Conversion {
    fn factor(self) -> f64 {
        (self.to.sd / self.from.sd).min(LARGEST)
    }

    fn mean(self, mean: f64) -> f64 {
        (self.to.centre + self.factor() * (mean - self.from.centre)).clamp(-LARGEST, LARGEST)
    }

    fn variance(self, variance: f64) -> f64 {
        scaled_variance(variance, self.factor())
    }
}

fn scaled_variance(variance: f64, factor: f64) -> f64 {
    (variance * factor.min(LARGEST).powi(2)).min(LARGEST * LARGEST)
}
