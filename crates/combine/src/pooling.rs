//! The random-effects summary of some sites' figures, on a scale on which their errors are about normal.

use confero_statistics::students_t;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

/// Each step halves the range in which the variance between sites lies.
const BISECTIONS: usize = 60;
/// The chance that τ² exceeds the upper limit for which the range at a new site allows.
const BEYOND_LIMIT: f64 = 0.15;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Effect {
    pub value: f64,
    /// Of its error, above 0.
    pub variance: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Pooled {
    pub mean: f64,
    /// The 95% confidence interval of the mean over sites.
    pub interval: [f64; 2],
    /// The 95% prediction interval for a new site's true figure. It needs three sites.
    pub new_site: Option<[f64; 2]>,
    /// τ², the variance of the sites' true figures.
    pub between: f64,
    /// I², the share of the figures' variance that chance does not explain.
    pub heterogeneity: f64,
    /// `[effects]`. They sum to 1.
    pub weights: Vec<f64>,
}

/// τ² is that of Paule and Mandel. The interval is Hartung and Knapp's, with their factor kept from falling below 1,
/// and under this τ² it never exceeds 1. The prediction interval is that of Higgins et al. (2009). That is too narrow
/// where τ² is underestimated, so it is widened to the normal one at an upper limit of τ² (Viechtbauer, 2007).
pub(crate) fn pool(effects: &[Effect]) -> Option<Pooled> {
    let sites = effects.len() as f64;
    let around = |mean: f64, variance: f64, freedom: f64| {
        let margin = students_t(freedom)?.inverse_cdf(0.975) * variance.sqrt();
        Some([mean - margin, mean + margin])
    };
    let between = between_sites(effects, sites - 1.0);
    let (mean, total, _) = weighted(effects, between);
    let limit = between_sites(effects, ChiSquared::new(sites - 1.0).ok()?.inverse_cdf(BEYOND_LIMIT));
    let least_margin = Normal::standard().inverse_cdf(0.975) * (limit + weighted(effects, limit).1.recip()).sqrt();
    let widened = |[lower, upper]: [f64; 2]| [lower.min(mean - least_margin), upper.max(mean + least_margin)];
    Some(Pooled {
        mean,
        interval: around(mean, total.recip(), sites - 1.0)?,
        new_site: around(mean, between + total.recip(), sites - 2.0).map(widened),
        between,
        heterogeneity: (1.0 - (sites - 1.0) / weighted(effects, 0.0).2).max(0.0),
        weights: effects.iter().map(|effect| (effect.variance + between).recip() / total).collect(),
    })
}

/// The τ² at which Cochran's Q has this value, or 0.
fn between_sites(effects: &[Effect], q: f64) -> f64 {
    let mean = weighted(effects, 0.0).0;
    let squares: f64 = effects.iter().map(|effect| (effect.value - mean).powi(2)).sum();
    let (mut low, mut high) = (0.0_f64, squares / q);
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        if weighted(effects, middle).2 > q { low = middle } else { high = middle }
    }
    low
}

/// The mean, the sum of the weights, and Q.
fn weighted(effects: &[Effect], between: f64) -> (f64, f64, f64) {
    let sum = |of: &dyn Fn(f64) -> f64| effects.iter().map(|it| of(it.value) / (it.variance + between)).sum::<f64>();
    let total = sum(&|_| 1.0);
    let mean = sum(&|value| value) / total;
    (mean, total, sum(&|value| (value - mean).powi(2)))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};
    use serde_json::Value;
    use statrs::distribution::Normal;

    use super::*;

    #[test]
    fn summaries_agree_with_statsmodels() {
        let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/summaries.json")).unwrap();
        for case in cases {
            let numbers = |key: &str| serde_json::from_value::<Vec<f64>>(case[key].clone()).unwrap();
            let effect = |(value, variance)| Effect { value, variance };
            let effects: Vec<Effect> = numbers("values").into_iter().zip(numbers("variances")).map(effect).collect();
            let Pooled { mean, interval, new_site, between, heterogeneity, .. } = pool(&effects).unwrap();
            let found = [&[mean, between, heterogeneity], &interval[..], new_site.as_slice().as_flattened()].concat();
            assert_eq!(found.len(), numbers("expected").len());
            assert!(found.iter().zip(numbers("expected")).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?} {case}");
        }
        assert!(pool(&[Effect { value: 1.0, variance: 1.0 }]).is_none() && pool(&[]).is_none());
    }

    #[test]
    fn the_intervals_hold_the_mean_and_a_new_site() {
        const TRIALS: usize = 1_000;
        let mut rng = StdRng::seed_from_u64(0);
        let mut normal = move || Normal::standard().inverse_cdf(rng.random_range(1e-9..1.0));
        for (sites, sd) in [(3, 0.0), (3, 1.0), (6, 0.5), (6, 2.0), (20, 0.5), (20, 1.0)] {
            let mut held = [0; 2];
            for _ in 0..TRIALS {
                let effect = |site: usize| {
                    let error = 0.5 + 0.5 * (site % 3) as f64;
                    Effect { value: sd * normal() + error * normal(), variance: error * error }
                };
                let pooled = pool(&Vec::from_iter((0..sites).map(effect))).unwrap();
                let holds = |[lower, upper]: [f64; 2], truth: f64| usize::from((lower..=upper).contains(&truth));
                held[0] += holds(pooled.interval, 0.0);
                held[1] += holds(pooled.new_site.unwrap(), sd * normal());
            }
            println!("{sites} sites, sd {sd}: {held:?} of {TRIALS}");
            assert!(held[0] >= 925 && held[1] >= 935, "{sites} sites, sd {sd}: {held:?}");
        }
    }
}
