//! The two halves of fusing meet here: a rule gives [`Weights`], and a task's [`Pooling`] combines the answers by them.

use confero_error_model::{ErrorScales, HeldOutErrors};

use crate::Forecast;

/// The power on a site's density in its claim to a row. Fitted densities are surer of themselves than they should be.
pub const DENSITY_POWER: f64 = 0.75;

/// What one site told, once and of each row.
#[derive(Clone, Copy)]
pub struct SiteAnswers<'a> {
    pub name: &'a str,
    pub rows: u64,
    pub errors: &'a HeldOutErrors,
    pub mean_uncertainty: Option<f64>,
    /// `[rows, its width]`. The others are `[rows]`.
    pub mean: &'a [f64],
    pub uncertainty: Option<&'a [f64]>,
    pub log_density: Option<&'a [f64]>,
    pub familiar: Option<&'a [bool]>,
    pub error_scales: Option<&'a ErrorScales>,
}

/// What rules read of a site, on a scale on which all sites compare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SiteFigures {
    pub rows: f64,
    pub target_mean: f64,
    pub target_sd: f64,
    pub squared_error: f64,
    /// `None` if its u says nothing.
    pub mean_uncertainty: Option<f64>,
}

/// One site's mean for one row, as rules compare it with the others'.
#[derive(Debug, Clone, Copy)]
pub enum Point<'a> {
    Number(f64),
    /// `[the labels of all sites]`.
    Probabilities(&'a [f64]),
}

impl Point<'_> {
    pub fn coordinates(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Probabilities(probabilities) => probabilities,
        }
    }
}

/// The answers of some sites to one query, ready to be combined. A site is its position among those.
pub trait Pooling: Sync {
    /// Those of all these sites.
    fn labels(&self) -> &[String];

    fn figures(&self, site: usize) -> SiteFigures;

    fn point(&self, site: usize, row: usize) -> Point<'_>;

    /// Whether [`Self::pool`] mixes the sites' distributions, and so reads [`RowWeights::shares`].
    fn mixes_distributions(&self) -> bool;

    /// The variance that a site expects of its error on a row, over its usual one.
    fn relative_variance(&self, _site: usize, _row: usize) -> f64 {
        1.0
    }

    /// One row for each of `weights`.
    fn pool(&self, weights: &Weights, level: f64) -> Forecast;

    /// What a site would predict by itself, for every row.
    fn alone(&self, site: usize, level: f64) -> Forecast;

    /// Warnings that these sites may not predict one thing.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The sites that count for one row. There are none if nobody answers it.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowWeights<'a> {
    pub row: usize,
    pub sites: &'a [usize],
    /// `[sites]` each, with sum 1: in the mean, and in the mixture of their distributions.
    pub weights: &'a [f64],
    pub shares: &'a [f64],
    /// How much surer than their mean the rule makes probabilities on which sites agree.
    pub sharpening: f64,
}

/// The [`RowWeights`] of some rows.
#[derive(Debug, Default)]
pub struct Weights {
    /// Each without its lists, and with where those end below.
    rows: Vec<(RowWeights<'static>, usize)>,
    sites: Vec<usize>,
    weights: Vec<f64>,
    shares: Vec<f64>,
}

impl Weights {
    pub fn push(&mut self, row: RowWeights<'_>) {
        self.sites.extend(row.sites);
        self.weights.extend(row.weights);
        self.shares.extend(row.shares);
        self.rows.push((RowWeights { sites: &[], weights: &[], shares: &[], ..row }, self.sites.len()));
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = RowWeights<'_>> {
        let mut start = 0;
        self.rows.iter().map(move |&(row, end)| {
            let span = std::mem::replace(&mut start, end)..end;
            let (sites, weights, shares) = (&self.sites[span.clone()], &self.weights[span.clone()], &self.shares[span]);
            RowWeights { sites, weights, shares, ..row }
        })
    }
}
