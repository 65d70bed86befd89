//! The sites that count for a row, and their weights in it.

use confero_statistics::{LARGEST, normalise};
use confero_task::{Point, Pooling, RowWeights, SiteFigures};

use crate::{
    FusionSettings,
    shortlist::Shortlist,
    vote::{Parameters, Vote, Weigher},
    voter::Voter,
};

/// A site's share of the mixture is at most this many times its weight in the prediction. One that is all but ignored
/// for its errors would else fill the tails with them.
const MOST_SHARE_PER_WEIGHT: f64 = 20.0;

/// Some voters, weighed as if there were no others.
pub(crate) struct Panel<'a> {
    voters: &'a [Voter<'a>],
    pooling: &'a dyn Pooling,
    /// `[seats]`: the position among `voters` of the site in each.
    seats: Vec<usize>,
    reads_density: bool,
    weigher: Box<dyn Weigher>,
    shortlist: Option<Shortlist<'a>>,
    /// The seats that were heard on the last row. The vectors below are `[heard]`, and hold that row.
    heard: Vec<usize>,
    sites: Vec<usize>,
    caps: Vec<f64>,
    votes: Vec<Vote<'a>>,
    weights: Vec<f64>,
    shares: Vec<f64>,
}

impl<'a> Panel<'a> {
    pub fn new(
        voters: &'a [Voter<'a>],
        pooling: &'a dyn Pooling,
        seats: Vec<usize>,
        settings: &FusionSettings,
    ) -> Self {
        let seated: Vec<&Voter<'_>> = seats.iter().map(|&site| &voters[site]).collect();
        let figures: Vec<SiteFigures> = seated.iter().map(|voter| voter.figures).collect();
        let scale = settings.target_scale.unwrap_or_else(|| overall_sd(&figures));
        let weigher = settings.rule.prepare(&figures, Parameters { alpha: settings.alpha, scale });
        Self {
            voters,
            pooling,
            reads_density: settings.rule.needs_density(),
            shortlist: weigher.log_priors().and_then(|log_priors| Shortlist::new(&seated, log_priors)),
            weigher,
            heard: (0..seats.len()).collect(),
            sites: seats.clone(),
            seats,
            caps: Vec::new(),
            votes: Vec::new(),
            weights: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// The positions among all voters of those that are heard on a row. It reads no estimate.
    pub fn hear(&mut self, row: usize) -> &[usize] {
        if let Some(shortlist) = &mut self.shortlist {
            self.heard.clear();
            self.heard.extend(shortlist.of_row(row));
            self.sites.clear();
            self.sites.extend(self.heard.iter().map(|&seat| self.seats[seat]));
        }
        &self.sites
    }

    /// Whether any of its sites knows rows like this one, even one that is not heard on it.
    pub fn knows(&self, row: usize) -> bool {
        self.sites.iter().chain(&self.seats).any(|&site| self.voters[site].answers.knows(row))
    }

    pub fn weigh(&mut self, row: usize) -> RowWeights<'_> {
        let count = self.hear(row).len();
        // Every rule gives a lone site all the weight.
        self.weights.clear();
        self.weights.resize(count, 1.0);
        self.shares.clone_from(&self.weights);
        if count > 1 {
            self.cast_votes(row);
            self.weigher.weigh(&self.votes, &mut self.weights);
            apply_caps(&mut self.weights, &self.caps);
            if self.pooling.mixes_distributions() {
                self.share_mixture(row);
            }
        }
        let Self { sites, weights, shares, .. } = self;
        RowWeights { row, sites, weights, shares, sharpening: self.weigher.sharpening() }
    }

    fn cast_votes(&mut self, row: usize) {
        // A rule that reads densities rewards agreement. On a row that is one site's own, a converted mean would draw
        // in sites whose true answers are far off.
        let keeps_mean = self.reads_density;
        self.votes.clear();
        self.caps.clear();
        for (&seat, &site) in self.heard.iter().zip(&self.sites) {
            let Voter { answers, standing, figures, weight_cap, .. } = &self.voters[site];
            let point = match self.pooling.point(site, row) {
                Point::Number(mean) if !keeps_mean => Point::Number(standing.mean(mean)),
                point => point,
            };
            let uncertainty =
                figures.mean_uncertainty.and(answers.uncertainty.as_ref()).map(|u| standing.variance(u[row]));
            let log_density = answers.log_density.as_ref().map(|densities| densities[row]);
            self.votes.push(Vote { seat, figures, point, uncertainty, log_density });
            self.caps.push(*weight_cap);
        }
    }

    fn share_mixture(&mut self, row: usize) {
        self.shares.copy_from_slice(&self.weights);
        self.weigher.reweigh_for_interval(&self.votes, &mut self.shares);
        if self.reads_density {
            let excesses = self.sites.iter().map(|&site| self.pooling.relative_variance(site, row));
            claims_to_shares(&mut self.shares, &self.weights, excesses);
        }
        apply_caps(&mut self.shares, &self.caps);
    }
}

/// The target's standard deviation over the rows of all sites; 1 if it is constant.
fn overall_sd(sites: &[SiteFigures]) -> f64 {
    let rows: f64 = sites.iter().map(|site| site.rows).sum();
    let average =
        |of: &dyn Fn(&SiteFigures) -> f64| -> f64 { sites.iter().map(|site| site.rows / rows * of(site)).sum() };
    let mean = average(&|site| site.target_mean);
    let variance = average(&|site| site.target_sd.powi(2) + (site.target_mean - mean).powi(2));
    if variance > 0.0 { variance.sqrt() } else { 1.0 }
}

/// Turns the sites' `claims` to a row into their shares of the mixture. `weights` are those of the prediction, and
/// `excesses` the row's variance at each site over the site's usual. A site that is unsure of a row, beside its own
/// rows, is less likely to be where the row is from.
fn claims_to_shares(claims: &mut [f64], weights: &[f64], excesses: impl Iterator<Item = f64>) {
    claims.iter_mut().zip(excesses).for_each(|(claim, excess)| *claim /= 1.0 + excess.min(LARGEST));
    normalise(claims);
    // The least share keeps the sum above 0.
    let limit = |weight: &f64| (MOST_SHARE_PER_WEIGHT * weight).max(f64::MIN_POSITIVE);
    claims.iter_mut().zip(weights).for_each(|(claim, weight)| *claim = claim.min(limit(weight)));
    normalise(claims);
}

/// Hands the weight above a cap to the sites below theirs: in proportion to their weights, or evenly if those are 0.
fn apply_caps(weights: &mut [f64], caps: &[f64]) {
    // Each round pins at least one more site to its cap.
    for _ in 0..weights.len() {
        let excess: f64 = weights.iter().zip(caps).map(|(weight, cap)| (weight - cap).max(0.0)).sum();
        if excess == 0.0 {
            return;
        }
        let open = weights.iter().zip(caps).filter(|(weight, cap)| weight < cap);
        let (open_sites, open_weight) = open.fold((0.0, 0.0), |(count, sum), (weight, _)| (count + 1.0, sum + weight));
        if open_sites == 0.0 {
            let total: f64 = caps.iter().sum();
            weights.iter_mut().zip(caps).for_each(|(weight, cap)| *weight = cap / total);
            return;
        }
        for (weight, &cap) in weights.iter_mut().zip(caps) {
            let part = if open_weight > 0.0 { *weight / open_weight } else { 1.0 / open_sites };
            *weight = if *weight < cap { *weight + excess * part } else { cap };
        }
    }
}
