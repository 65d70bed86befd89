//! A site that never saw a class is not evidence against it, so it is given the other sites' word on that class.
//!
//! A site's probabilities hold given that the truth is among its classes. The consensus is the one distribution over
//! all classes that agrees best with all such answers: Luce's choice model, fitted by a fixed-point iteration.

use std::borrow::Cow;

use confero_statistics::normalise;
use rayon::prelude::*;

use crate::{DENSITY_POWER, label_positions};

/// What the others' word counts for on a row that is like the site's own, and like none of theirs.
const FOREIGN_TRUST: f64 = 0.1;
/// The least log-weight of a site, against the heaviest. A class that only a light site knows must keep its odds.
const LEAST_LOG_WEIGHT: f64 = -20.0;
const MOST_ITERATIONS: usize = 30;
const TOLERANCE: f64 = 1e-7;
const BLOCK_ROWS: usize = 256;

/// One site's answers to some rows.
#[derive(Debug, Clone, Copy)]
pub struct ClassAnswers<'c, 'a> {
    pub classes: &'c [String],
    /// How many rows the site has.
    pub rows: u64,
    /// `[rows, classes]`.
    pub probabilities: &'a [f64],
    /// `[rows]`.
    pub log_density: Option<&'a [f64]>,
    /// `[rows]`.
    pub familiar: Option<&'a [bool]>,
}

/// For each site, `[rows, all]` probabilities. `all` must hold every site's classes. One that no site knows gets 0.
pub fn complete_classes<'a>(all: &[String], sites: &[ClassAnswers<'_, 'a>]) -> Vec<Cow<'a, [f64]>> {
    let sites = Knowledge::of(all, sites);
    let is_whole = |site: &Knowledge<'_, '_>| site.positions.iter().copied().eq(0..all.len());
    let rows = sites.first().map_or(0, |site| site.told.probabilities.len() / site.positions.len());
    let is_any_lacking = sites.iter().any(|site| !site.lacking.is_empty());

    let mut consensus = vec![0.0; if is_any_lacking { rows * all.len() } else { 0 }];
    let each_row = consensus.par_chunks_mut(all.len()).with_min_len(BLOCK_ROWS).enumerate();
    each_row.for_each(|(row, consensus)| find_consensus(&sites, row, consensus));

    let complete = |site: &Knowledge<'_, 'a>| {
        if is_whole(site) {
            return Cow::Borrowed(site.told.probabilities);
        }
        let mut completed = vec![0.0; rows * all.len()];
        for (row, completed) in completed.chunks_mut(all.len()).enumerate() {
            for (class, knowing) in &site.lacking {
                let is_foreign = site.knows(row) == Some(true)
                    && knowing.iter().all(|&other| sites[other].knows(row) == Some(false));
                completed[*class] = consensus[row * all.len() + class] * if is_foreign { FOREIGN_TRUST } else { 1.0 };
            }
            let left = (1.0 - completed.iter().sum::<f64>()).max(0.0);
            site.cells(row).for_each(|(class, probability)| completed[class] = left * probability);
        }
        Cow::Owned(completed)
    };
    sites.par_iter().map(complete).collect()
}

/// A site's answers, and how its classes lie among those of all.
struct Knowledge<'c, 'a> {
    told: ClassAnswers<'c, 'a>,
    /// `[its classes]`.
    positions: Vec<usize>,
    /// The classes that only others know, each with the positions of those sites.
    lacking: Vec<(usize, Vec<usize>)>,
    /// A site with one class compares none, and only slows the iteration, unless no other site can speak for its class.
    is_heard: bool,
}

impl<'c, 'a> Knowledge<'c, 'a> {
    fn of(all: &[String], sites: &[ClassAnswers<'c, 'a>]) -> Vec<Self> {
        let positions_of =
            |site: &ClassAnswers<'_, '_>| label_positions(site.classes, all).into_iter().flatten().collect();
        let positions: Vec<Vec<usize>> = sites.iter().map(positions_of).collect();
        let knowing = |class| (0..sites.len()).filter(|&site| positions[site].contains(&class)).collect();
        let knowing: Vec<Vec<usize>> = (0..all.len()).map(knowing).collect();
        let describe = |(&told, own): (&ClassAnswers<'c, 'a>, &Vec<usize>)| {
            let lacking = (0..all.len()).filter(|class| !own.contains(class) && !knowing[*class].is_empty());
            Self {
                told,
                positions: own.clone(),
                lacking: lacking.map(|class| (class, knowing[class].clone())).collect(),
                is_heard: own.len() > 1 || knowing[own[0]].iter().all(|&site| positions[site].len() == 1),
            }
        };
        sites.iter().zip(&positions).map(describe).collect()
    }

    fn knows(&self, row: usize) -> Option<bool> {
        self.told.familiar.map(|familiar| familiar[row])
    }

    /// Its probabilities for a row, each with the position of its class.
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.positions.iter().copied().zip(self.told.probabilities[row * self.positions.len()..].iter().copied())
    }
}

/// Fills `consensus`, which is `[all]` and starts as zeros. Groups of sites that share no class keep their weights.
fn find_consensus(sites: &[Knowledge<'_, '_>], row: usize, consensus: &mut [f64]) {
    let heard: Vec<&Knowledge<'_, '_>> = sites.iter().filter(|site| site.is_heard).collect();
    let weights = claims(&heard, row);
    for (site, weight) in heard.iter().zip(&weights) {
        site.cells(row).for_each(|(class, probability)| consensus[class] += weight * probability);
    }
    let wins = consensus.to_vec();
    let mut next = vec![0.0; consensus.len()];
    for _ in 0..MOST_ITERATIONS {
        // First each class's chances to win, and then its wins over those.
        next.fill(0.0);
        for (site, weight) in heard.iter().zip(&weights) {
            let known: f64 = site.positions.iter().map(|&class| consensus[class]).sum();
            site.positions.iter().for_each(|&class| next[class] += weight / known.max(1e-200));
        }
        next.iter_mut().zip(&wins).filter(|(next, _)| **next > 0.0).for_each(|(next, wins)| *next = wins / *next);
        normalise(&mut next);
        let change: f64 = next.iter().zip(&*consensus).map(|(next, last)| (next - last).abs()).sum();
        consensus.copy_from_slice(&next);
        if change < TOLERANCE {
            break;
        }
    }
}

/// `[sites]`: how likely the row is to be each site's. Densities count only if every site tells them.
fn claims(sites: &[&Knowledge<'_, '_>], row: usize) -> Vec<f64> {
    let do_all_tell = sites.iter().all(|site| site.told.log_density.is_some());
    let log_claim = |site: &&Knowledge<'_, '_>| {
        let log_density = site.told.log_density.filter(|_| do_all_tell).map_or(0.0, |densities| densities[row]);
        DENSITY_POWER * log_density + (site.told.rows.max(1) as f64).ln()
    };
    let mut weights: Vec<f64> = sites.iter().map(log_claim).collect();
    let top = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    weights.iter_mut().for_each(|weight| *weight = (*weight - top).max(LEAST_LOG_WEIGHT).exp());
    normalise(&mut weights);
    weights
}
