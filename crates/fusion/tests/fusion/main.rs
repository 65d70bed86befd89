//! Fusion against values worked out by hand.

mod cautions;
mod classes;
mod error_distributions;
mod intervals;
mod meanings;
mod rules;
mod shortlist;
mod sites;
mod stages;
mod units;

use confero_answers::{Answers, Profile};
use confero_error_model::{HeldOutErrors, Residuals};
use confero_fusion::{FusionError, FusionOptions, FusionSettings, Predictions, Reply, fuse};
use confero_table::Table;
use confero_task::{Forecast, NumberSummary, TargetSummary};
use confero_units::UnitCheck;

/// A site with a usual u of 1, and its answer to one row.
#[derive(Clone)]
struct Site {
    profile: Profile,
    answers: Answers,
    weight_cap: f64,
}

impl Site {
    fn summary(&mut self) -> &mut NumberSummary {
        let TargetSummary::Regression(summary) = &mut self.profile.summary else { panic!("it predicts no numbers") };
        summary
    }
}

fn site(name: &str, mean: f64, u: f64) -> Site {
    let errors: Vec<f64> = (1..=19).map(f64::from).collect();
    let profile = Profile {
        name: name.to_owned(),
        hash: String::new(),
        protection: Default::default(),
        source: None,
        dictionary: None,
        trends: Vec::new(),
        columns: Vec::new(),
        scales: Vec::new(),
        target: "y".to_owned(),
        rows: 100,
        summary: TargetSummary::Regression(NumberSummary { mean: 0.0, sd: 1.0, bounds: Default::default() }),
        mean_uncertainty: Some(1.0),
        errors: HeldOutErrors { mean_squared: 1.0, residuals: Residuals::of_scores(&errors, 0.0), distribution: None },
    };
    let answers =
        Answers { mean: vec![mean], uncertainty: Some(vec![u]), log_density: Some(vec![0.0]), ..Answers::default() };
    Site { profile, answers, weight_cap: 1.0 }
}

fn replies(sites: &[Site]) -> Vec<Reply<'_>> {
    sites
        .iter()
        .map(|site| Reply { profile: &site.profile, answers: Ok(&site.answers), weight_cap: site.weight_cap })
        .collect()
}

fn options(rule: &str) -> FusionOptions {
    FusionOptions { rule: Some(rule.parse().unwrap()), explain: true, ..FusionOptions::default() }
}

/// Without a check of units.
fn fuse_rows(replies: &[Reply<'_>], rows: usize, settings: &FusionSettings) -> Result<Predictions, FusionError> {
    fuse(replies, &Table::with_rows(rows), &UnitCheck::default(), settings)
}

fn fused(sites: &[Site], options: FusionOptions) -> Predictions {
    fuse_rows(&replies(sites), 1, &options.check().unwrap()).unwrap()
}

#[track_caller]
fn assert_weights(predictions: &Predictions, expected: &[f64]) {
    let weights: Vec<f64> = predictions.shares.iter().map(|share| share.weight[0]).collect();
    let close = weights.iter().zip(expected).all(|(weight, expected)| (weight - expected).abs() < 1e-4);
    assert!(weights.len() == expected.len() && close, "{weights:?} is not {expected:?}");
}

/// The ends of the first row's interval.
fn ends(forecast: &Forecast) -> [f64; 2] {
    forecast.intervals().map(|ends| ends[0])
}
