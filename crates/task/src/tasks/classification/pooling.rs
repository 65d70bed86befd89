//! From the sites' probabilities, each for its own classes, to fused ones for the classes of all.

use std::borrow::Cow;

use confero_statistics::normalise;

use super::{
    classes::Classes,
    completion::{ClassAnswers, complete_classes},
    notes::unlinked_sites,
    sets::{ClassVote, Sets},
};
use crate::{
    Forecast, Point, Pooling, Region, SiteAnswers, SiteFigures, Summary, Weights, label_positions, with_labels,
};

pub(super) struct ClassPooling<'a> {
    all: Classes,
    sites: Vec<Classifier<'a>>,
}

/// One site among the classes of all.
struct Classifier<'a> {
    own: Classes,
    told: SiteAnswers<'a>,
    /// `[rows, all classes]`.
    probabilities: Cow<'a, [f64]>,
    /// `[all classes]`: their shares of its rows. A class that it lacks has its share of all sites' rows.
    shares: Vec<f64>,
    /// See [`ClassVote::known_share`].
    known_share: f64,
}

impl<'a> ClassPooling<'a> {
    pub fn new(sites: Vec<(Classes, SiteAnswers<'a>)>) -> Self {
        let all = Classes::union(sites.iter().map(|(own, _)| own));
        let told = sites.iter().map(|(own, told)| ClassAnswers {
            classes: &own.names,
            rows: told.rows,
            probabilities: told.mean,
            log_density: told.log_density,
            familiar: told.familiar,
        });
        let completed = complete_classes(&all.names, &told.collect::<Vec<_>>());
        let all_shares = all.shares();
        let classifier = |((own, told), probabilities): ((Classes, _), _)| {
            let positions = label_positions(&own.names, &all.names).into_iter().flatten();
            let known_share: f64 = positions.clone().map(|class| all_shares[class]).sum();
            let mut shares = all_shares.clone();
            positions.zip(own.shares()).for_each(|(class, share)| shares[class] = known_share * share);
            let known_share = if own.width() > 1 { known_share } else { 0.0 };
            Classifier { own, told, probabilities, shares, known_share }
        };
        Self { sites: sites.into_iter().zip(completed).map(classifier).collect(), all }
    }
}

impl Classifier<'_> {
    fn vote(&self, row: usize, weight: f64) -> ClassVote<'_> {
        let probabilities = &self.probabilities[row * self.shares.len()..][..self.shares.len()];
        let residuals = &self.told.errors.residuals;
        ClassVote { weight, probabilities, shares: &self.shares, known_share: self.known_share, residuals }
    }
}

impl Pooling for ClassPooling<'_> {
    fn labels(&self) -> &[String] {
        &self.all.names
    }

    /// A site where one class is rare has a small Brier score however little it knows. What counts is its score over
    /// that of its own shares. A site with one class has shown no skill, and its passes agree for want of a choice.
    fn figures(&self, site: usize) -> SiteFigures {
        let Classifier { own, told, .. } = &self.sites[site];
        let variance = own.sd().powi(2);
        let unexplained = if variance > 0.0 { told.errors.mean_squared / variance } else { 1.0 };
        SiteFigures {
            rows: told.rows as f64,
            target_mean: 0.0,
            target_sd: self.all.sd(),
            squared_error: unexplained.min(1e6) * self.all.sd().powi(2),
            mean_uncertainty: told.mean_uncertainty.filter(|_| own.width() > 1),
        }
    }

    fn point(&self, site: usize, row: usize) -> Point<'_> {
        Point::Probabilities(self.sites[site].vote(row, 1.0).probabilities)
    }

    fn mixes_distributions(&self) -> bool {
        false
    }

    fn pool(&self, weights: &Weights, level: f64) -> Forecast {
        let width = self.all.width();
        let mut mean = vec![f64::NAN; weights.rows().len() * width];
        let mut in_set = vec![false; mean.len()];
        let mut sets = Sets::new(&self.all, level);
        let rows = weights.rows().zip(mean.chunks_mut(width).zip(in_set.chunks_mut(width)));
        for (row, (fused, in_set)) in rows.filter(|(row, _)| !row.sites.is_empty()) {
            let votes =
                row.sites.iter().zip(row.weights).map(|(&site, &weight)| self.sites[site].vote(row.row, weight));
            pool_row(votes.clone(), row.sharpening, fused);
            sets.fill(fused, votes, in_set);
        }
        Forecast { width, mean, region: Region::Sets(in_set) }
    }

    fn alone(&self, site: usize, _: f64) -> Forecast {
        let Classifier { own, told, .. } = &self.sites[site];
        Forecast::of_means(with_labels(told.mean, &own.names, &self.all.names, f64::NAN), self.all.width())
    }

    fn notes(&self) -> Vec<String> {
        unlinked_sites(self.sites.iter().map(|site| (site.told.name, site.own.labels()))).into_iter().collect()
    }
}

/// Fills `fused`, which is `[classes]`, with the weighted mean, and moves that away from the classes' shares.
///
/// Each site hedges for its own few rows, so a mean of calibrated probabilities is less sure than it could be (Ranjan
/// and Gneiting, 2008). `sharpening` is what the log of a class's lift grows by, as a share, among many sites of like
/// weight.
fn pool_row<'a>(sites: impl Iterator<Item = ClassVote<'a>> + Clone, sharpening: f64, fused: &mut [f64]) {
    fused.fill(0.0);
    for site in sites.clone() {
        fused.iter_mut().zip(site.probabilities).for_each(|(sum, probability)| *sum += site.weight * probability);
    }
    // The chance that two draws by weight are two sites, both speaking from rows of their own.
    let own_weights = sites.clone().map(|site| site.weight * site.known_share);
    let diversity = own_weights.clone().sum::<f64>().powi(2) - own_weights.map(|weight| weight.powi(2)).sum::<f64>();
    if sharpening * diversity > 0.0 {
        for (class, probability) in fused.iter_mut().enumerate() {
            let usual: f64 = sites.clone().map(|site| site.weight * site.shares[class]).sum();
            *probability *= (*probability / usual).powf(sharpening * diversity);
        }
    }
    normalise(fused);
}
