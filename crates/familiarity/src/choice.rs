//! Choosing a density's number of groups and rank by the likelihood of held-out rows.
//!
//! This is a privacy measure too: a density that is too supple gives away the rows that it was fitted to.

use confero_columns::{Cells, Columns};
use confero_split::{Fold, Split};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;

use crate::{
    component::Component,
    groups::{MOST_GROUPS, group},
    mixture::Density,
    pattern::Compared,
};

const GROUPS: [usize; 3] = [1, 4, MOST_GROUPS];
const RANKS: [usize; 3] = [0, 4, 32];
const FOLDS: usize = 5;
/// Folds are used until this many rows have been held out.
const ENOUGH_HELD_OUT: usize = 600;
/// Bounds groups × columns, and with that the size of a model and the time of an answer.
const MOST_GROUP_COLUMNS: usize = 10_000;

pub(crate) struct Choice {
    /// Fitted to all rows.
    pub density: Density,
    /// Log-densities of `held_out_rows`, under fits that had not seen them.
    pub held_out: Vec<f64>,
    pub held_out_rows: Vec<usize>,
}

pub(crate) fn choose(columns: &Columns, cells: &Cells<'_>, split: &Split, seed: u64) -> Choice {
    let rows = split.rows();
    let all = Compared::all(columns);
    let folds: Vec<Fold> =
        split.folds(FOLDS, usize::MAX).take((FOLDS * ENOUGH_HELD_OUT).div_ceil(rows.len())).collect();
    let affordable =
        GROUPS.into_iter().filter(|&groups| groups == 1 || groups * columns.numbers.len() <= MOST_GROUP_COLUMNS);
    let trials: Vec<Vec<Trial>> = affordable
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|groups| {
            let fits: Vec<Density> = folds.iter().map(|fold| fit(columns, cells, &fold.fit, groups, seed)).collect();
            let try_rank = |rank| {
                let fits: Vec<Density> = fits.iter().map(|fit| fit.with_rank(rank)).collect();
                let of_fold = |(fit, fold): (&Density, &Fold)| fit.log_densities(cells, &fold.held_out, &all);
                Trial { groups, rank, held_out: fits.iter().zip(&folds).flat_map(of_fold).collect() }
            };
            RANKS.map(try_rank).into()
        })
        .collect();
    let likelihood = |trial: &Trial| trial.held_out.iter().sum::<f64>();
    let simplest_best = |best: Trial, next: Trial| if likelihood(&next) > likelihood(&best) { next } else { best };
    let best = trials.into_iter().flatten().reduce(simplest_best).expect("one group is always tried");

    Choice {
        density: fit(columns, cells, rows, best.groups, seed).with_rank(best.rank),
        held_out: best.held_out,
        held_out_rows: folds.into_iter().flat_map(|fold| fold.held_out).collect(),
    }
}

struct Trial {
    groups: usize,
    rank: usize,
    held_out: Vec<f64>,
}

/// With at most `groups` components, at the highest rank.
fn fit(columns: &Columns, cells: &Cells<'_>, rows: &[usize], groups: usize, seed: u64) -> Density {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let groups = group(columns, cells, rows, groups, &mut rng);
    let components = Component::fit_all(columns, cells, &groups, RANKS[RANKS.len() - 1], &mut rng);
    Density { components }
}

impl Density {
    fn with_rank(&self, rank: usize) -> Self {
        Self { components: self.components.iter().map(|component| component.with_rank(rank)).collect() }
    }
}
