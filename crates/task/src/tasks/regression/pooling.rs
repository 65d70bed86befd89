//! The weighted mean of the sites' numbers, and the central interval of the mixture of their distributions.

use std::borrow::Cow;

use confero_error_model::{ErrorDistribution, ErrorScales};
use rand::{Rng, RngExt};

use super::{NumberSummary, averaging::draw_together, component::Component, interval::central_interval};
use crate::{Bounds, Forecast, Point, Pooling, Region, RowWeights, SiteAnswers, SiteFigures, Weights};

pub(super) struct NumberPooling<'a> {
    sites: Vec<Regressor<'a>>,
    bounds: Bounds,
}

pub(super) struct Regressor<'a> {
    summary: NumberSummary,
    told: SiteAnswers<'a>,
    /// Symmetric, unless the site tells both its signed scores and each row's `scales`.
    distribution: Cow<'a, ErrorDistribution>,
    scales: Option<&'a ErrorScales>,
}

impl<'a> NumberPooling<'a> {
    pub fn new(asked: &[NumberSummary], sites: impl Iterator<Item = (NumberSummary, SiteAnswers<'a>)>) -> Self {
        Self {
            sites: sites.map(|(summary, told)| Regressor::new(summary, told)).collect(),
            bounds: common_bounds(asked),
        }
    }

    /// The lower end, the mean and the upper end. `components` is room to work in.
    fn pool_row<'s>(&'s self, weights: RowWeights<'_>, level: f64, components: &mut Vec<Component<'s>>) -> [f64; 3] {
        let RowWeights { row, sites, weights, shares, .. } = weights;
        components.clear();
        components.extend(sites.iter().zip(shares).map(|(&site, &share)| self.sites[site].component(row, share)));
        let mean = components.iter().zip(weights).map(|(component, weight)| weight * component.mean).sum();
        if sites.len() > 1 {
            draw_together(components, weights, mean);
        }
        components.retain(Component::counts);
        let ends = around(mean, components, level);
        // If all of the interval lies under the minimum, the sites that declared none speak against that, and clamping
        // would leave a sure answer that nobody gave.
        let bounds = Bounds { min: self.bounds.min.filter(|&min| ends[2] >= min), ..self.bounds };
        ends.map(|end| bounds.clamp(end))
    }
}

impl Pooling for NumberPooling<'_> {
    fn labels(&self) -> &[String] {
        &[]
    }

    fn figures(&self, site: usize) -> SiteFigures {
        let Regressor { summary, told, .. } = &self.sites[site];
        SiteFigures {
            rows: told.rows as f64,
            target_mean: summary.mean,
            target_sd: summary.sd,
            squared_error: told.errors.mean_squared,
            mean_uncertainty: told.mean_uncertainty,
        }
    }

    fn point(&self, site: usize, row: usize) -> Point<'_> {
        Point::Number(self.sites[site].told.mean[row])
    }

    fn mixes_distributions(&self) -> bool {
        true
    }

    fn relative_variance(&self, site: usize, row: usize) -> f64 {
        let site = &self.sites[site];
        let usual = site.told.errors.mean_squared.max(f64::MIN_POSITIVE);
        if site.scales.is_some() { site.component(row, 1.0).variance() / usual } else { 1.0 }
    }

    fn pool(&self, weights: &Weights, level: f64) -> Forecast {
        let mut components = Vec::new();
        forecast(weights.rows().map(|row| match row.sites {
            [] => [f64::NAN; 3],
            _ => self.pool_row(row, level, &mut components),
        }))
    }

    fn alone(&self, site: usize, level: f64) -> Forecast {
        let site = &self.sites[site];
        forecast(site.told.mean.iter().enumerate().map(|(row, &mean)| {
            let [lower, _, upper] = around(mean, &[site.component(row, 1.0)], level);
            [site.summary.bounds.clamp(lower), mean, site.summary.bounds.clamp(upper)]
        }))
    }
}

impl<'a> Regressor<'a> {
    pub fn new(summary: NumberSummary, told: SiteAnswers<'a>) -> Self {
        let (signed, scales) = told.errors.distribution.as_ref().zip(told.error_scales).unzip();
        let symmetric = || Cow::Owned(ErrorDistribution::symmetric(&told.errors.residuals));
        Self { summary, told, distribution: signed.map_or_else(symmetric, Cow::Borrowed), scales }
    }

    /// `[rows]`. No error is drawn whose square exceeds the sum of all held-out ones. Where scales differ much between
    /// rows, the extreme score of a sure row would otherwise meet the scale of an unsure one.
    pub fn draw(&self, rng: &mut dyn Rng) -> Vec<f64> {
        let rows = self.told.mean.len();
        let reach = (rows as f64 * self.told.errors.mean_squared).sqrt();
        let of_row = |row| {
            let component = self.component(row, 1.0);
            let ends = [component.mean - reach, component.mean + reach];
            let [first, end] = ends.map(|bound| component.atoms_up_to(1.0, bound));
            let truth = if first < end { component.atom(1.0, rng.random_range(first..end)) } else { component.mean };
            self.summary.bounds.clamp(truth)
        };
        (0..rows).map(of_row).collect()
    }

    fn component(&self, row: usize, share: f64) -> Component<'_> {
        let (scales, own_share) = match self.scales {
            Some(scales) => ([scales.below[row], scales.above[row]], scales.own_share[row]),
            None => ([self.told.errors.residuals.scale(self.told.uncertainty.map(|u| u[row])); 2], 0.0),
        };
        Component::new(&self.distribution, self.told.mean[row], scales, own_share, share)
    }
}

/// The lower end, the mean and the upper end. A light site that is far off can pull the mean out of the mixture's
/// central part, which is then widened.
fn around(mean: f64, components: &[Component<'_>], level: f64) -> [f64; 3] {
    let (lower, upper) = central_interval(components, level);
    [lower.min(mean), mean, upper.max(mean)]
}

fn forecast(rows: impl Iterator<Item = [f64; 3]>) -> Forecast {
    let (lower, mean, upper) = rows.map(<(_, _, _)>::from).collect();
    Forecast { width: 1, mean, region: Region::Intervals { lower, upper } }
}

/// The widest of the sites' bounds, where each site declares one: a site's own range must not cut off another's
/// answers. A declared minimum of 0 says that the target is an amount, so there one site's word is enough, unless a mean is
/// negative.
fn common_bounds(sites: &[NumberSummary]) -> Bounds {
    let is_amount = sites.iter().any(|site| site.bounds.only_declared().min == Some(0.0));
    let min_of = |site: &NumberSummary| site.bounds.min.or((is_amount && site.mean >= 0.0).then_some(0.0));
    let mins: Option<Vec<f64>> = sites.iter().map(min_of).collect();
    let maxes: Option<Vec<f64>> = sites.iter().map(|site| site.bounds.max).collect();
    Bounds::declared(
        mins.and_then(|mins| mins.into_iter().reduce(f64::min)),
        maxes.and_then(|maxes| maxes.into_iter().reduce(f64::max)),
    )
}

#[cfg(test)]
mod tests {
    use confero_error_model::{HeldOutErrors, Residuals};
    use rand::{SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn drawn_errors_are_about_as_large_as_the_held_out_ones() {
        // Nine rows in ten are sure, but a few of those miss by far.
        let scale = |row: u32| if row.is_multiple_of(10) { 10.0 } else { 0.01 };
        let score = |row: u32| if row % 20 == 1 { 1_000.0 } else { 1.0 };
        let errors: Vec<f64> = (0..1_000).map(|row| scale(row) * score(row)).collect();
        let held_out = HeldOutErrors {
            mean_squared: errors.iter().map(|error| error * error).sum::<f64>() / 1_000.0,
            residuals: Residuals::fit(&errors, None),
            distribution: Some(ErrorDistribution::new(
                1_000,
                |level| if level > 0.95 { [-1e3, 1e3] } else { [-1.0, 1.0] },
            )),
        };
        let scales: Vec<f64> = (0..1_000).map(scale).collect();
        let told = SiteAnswers {
            name: "site",
            rows: 1_000,
            errors: &held_out,
            mean_uncertainty: None,
            mean: &[0.0; 1_000],
            uncertainty: None,
            log_density: None,
            familiar: None,
            error_scales: Some(&ErrorScales { below: scales.clone(), above: scales, own_share: vec![0.0; 1_000] }),
        };
        let summary = NumberSummary { mean: 0.0, sd: 4.0, bounds: Bounds::default() };
        let drawn = Regressor::new(summary, told).draw(&mut ChaCha8Rng::seed_from_u64(0));
        let ratio = drawn.iter().map(|error| error * error).sum::<f64>() / 1_000.0 / held_out.mean_squared;
        assert!((0.8..1.25).contains(&ratio), "{ratio}");
    }
}
