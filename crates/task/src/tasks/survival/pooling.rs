//! From the sites' curves, each at its own horizons, to a fused one at the horizons of all.
//!
//! Period by period, the sites that reach its end give the chance of an event in it. So a fused risk never falls, and
//! it is the weighted mean of the sites' risks for as long as all of them reach.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{
    curve::{FollowUp, hazard_of, risk_at, risk_of},
    horizons::Horizons,
};
use crate::{Forecast, Point, Pooling, Region, RowWeights, SiteAnswers, SiteFigures, Summary, Weights};

/// Rules compare risks, so this stands for the target's standard deviation.
const RISK_SD: f64 = 0.5;
/// A site without weight still answers where no other reaches.
const LEAST_WEIGHT: f64 = 1e-12;
/// Each period of a site counts as having this many more events, for what the smoothness of its baseline tells.
const ADDED_EVENTS: f64 = 0.5;

pub(super) struct CurvePooling<'a> {
    labels: Vec<String>,
    sites: Vec<CurveSite<'a>>,
}

struct CurveSite<'a> {
    told: SiteAnswers<'a>,
    width: usize,
    /// For each horizon of all that it reaches: where that lies among its own, and the events since the one before.
    horizons: Vec<(FollowUp, f64)>,
    /// `[rows, 2]`: the risk by a time that all sites reach, and the rest.
    points: Vec<f64>,
}

/// Room to pool one row in, `[its sites]` each.
#[derive(Default)]
struct Scratch {
    weights: Vec<f64>,
    /// The cumulative hazard so far, and the variance of its baseline.
    hazards: Vec<(f64, f64)>,
}

impl<'a> CurvePooling<'a> {
    pub fn new(sites: Vec<(&dyn Summary, SiteAnswers<'a>)>) -> Self {
        let own: Vec<Horizons> = sites.iter().map(|(summary, _)| Horizons::of(summary.labels())).collect();
        let mut times: Vec<f64> = own.iter().flat_map(Horizons::times).copied().collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let common = own.iter().map(Horizons::reach).fold(f64::INFINITY, f64::min);
        let is_lone = sites.len() == 1;
        let site = |((summary, told), own): ((&dyn Summary, SiteAnswers<'a>), &Horizons)| {
            let width = summary.width();
            let mut so_far = 0.0;
            let placed = |&time: &f64| {
                let end = FollowUp::of(own.position(time), width);
                let events = |period: usize| summary.counts()[period] as f64 + ADDED_EVENTS;
                let until = (0..end.period).map(events).sum::<f64>() + end.share * events(end.period);
                (end, (until - std::mem::replace(&mut so_far, until)).max(f64::MIN_POSITIVE))
            };
            let position = own.position(common);
            let point = |risks| [risk_at(risks, position), 1.0 - risk_at(risks, position)];
            CurveSite {
                horizons: times.iter().filter(|&&time| time <= own.reach()).map(placed).collect(),
                points: told.mean.chunks(width).filter(|_| !is_lone).flat_map(point).collect(),
                told,
                width,
            }
        };
        let sites = sites.into_iter().zip(&own).map(site).collect();
        Self { labels: times.iter().map(f64::to_string).collect(), sites }
    }

    /// Fills the row's risks and the two ends of their intervals, `[horizons]` each, as far as any site reaches.
    fn pool_row(&self, row: RowWeights<'_>, reach: f64, scratch: &mut Scratch, [risks, lower, upper]: [&mut [f64]; 3]) {
        let Scratch { weights, hazards } = scratch;
        weights.clear();
        weights.extend(row.weights.iter().map(|weight| weight.max(LEAST_WEIGHT)));
        hazards.clear();
        hazards.resize(weights.len(), (0.0, 0.0));
        let (mut hazard, mut ends) = (0.0, [0.0_f64; 2]);
        for horizon in 0..risks.len() {
            // Over the sites that reach, by weight: 1, the chance of an event, the log hazard and its square, variances.
            let [mut total, mut events, mut logs, mut squares, mut variances] = [0.0; 5];
            for ((&site, weight), (last, variance)) in row.sites.iter().zip(&mut *weights).zip(&mut *hazards) {
                let site = &self.sites[site];
                let Some(&(end, own_events)) = site.horizons.get(horizon) else { continue };
                let own = end.hazard(|own| hazard_of(site.told.mean[row.row * site.width + own])).max(*last);
                let chance = -(*last - own).exp_m1();
                let log = if row.sites.len() > 1 { own.ln() } else { 0.0 };
                total += *weight;
                events += *weight * chance;
                logs += *weight * log;
                squares += *weight * log * log;
                *variance += (own - *last).powi(2) / own_events;
                variances += *weight * *weight * (*variance / (own * own) + site.score_variance(row.row));
                (*weight, *last) = (*weight * (1.0 - chance), own);
            }
            if total == 0.0 {
                return;
            }
            hazard -= (-events / total).ln_1p();
            let spread = (squares / total - (logs / total).powi(2)).max(0.0);
            let factor = (reach * (spread + variances / total / total).sqrt()).exp();
            ends = [ends[0].max(hazard / factor), ends[1].max(hazard * factor)];
            (risks[horizon], lower[horizon], upper[horizon]) = (risk_of(hazard), risk_of(ends[0]), risk_of(ends[1]));
        }
    }

    fn forecast<'w>(&self, rows: impl ExactSizeIterator<Item = RowWeights<'w>>, level: f64) -> Forecast {
        let width = self.labels.len();
        let reach = Normal::standard().inverse_cdf(0.5 + level / 2.0);
        let [mut mean, mut lower, mut upper] = [(); 3].map(|()| vec![f64::NAN; rows.len() * width]);
        let mut scratch = Scratch::default();
        for (place, row) in rows.enumerate() {
            let cells = [&mut mean, &mut lower, &mut upper].map(|all| &mut all[place * width..][..width]);
            self.pool_row(row, reach, &mut scratch, cells);
        }
        Forecast { width, mean, region: Region::Bands { lower, upper } }
    }
}

impl CurveSite<'_> {
    /// Half of it follows the row's u.
    fn score_variance(&self, row: usize) -> f64 {
        let both = self.told.uncertainty.zip(self.told.mean_uncertainty);
        let relative = both.map_or(1.0, |(u, usual)| (u[row] / usual.max(f64::MIN_POSITIVE)).min(20.0));
        self.told.errors.residuals.scores[0].min(100.0).powi(2) * relative.midpoint(1.0)
    }
}

impl Pooling for CurvePooling<'_> {
    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn figures(&self, site: usize) -> SiteFigures {
        let told = &self.sites[site].told;
        SiteFigures {
            rows: told.rows as f64,
            target_mean: 0.0,
            target_sd: RISK_SD,
            squared_error: told.errors.mean_squared.min(1e6) * RISK_SD.powi(2),
            mean_uncertainty: told.mean_uncertainty,
        }
    }

    fn point(&self, site: usize, row: usize) -> Point<'_> {
        Point::Probabilities(&self.sites[site].points[2 * row..][..2])
    }

    fn mixes_distributions(&self) -> bool {
        false
    }

    fn pool(&self, weights: &Weights, level: f64) -> Forecast {
        self.forecast(weights.rows(), level)
    }

    fn alone(&self, site: usize, level: f64) -> Forecast {
        let (rows, sites) = (self.sites[site].told.mean.len() / self.sites[site].width, &[site]);
        self.forecast((0..rows).map(|row| RowWeights { row, sites, weights: &[1.0], ..RowWeights::default() }), level)
    }
}
