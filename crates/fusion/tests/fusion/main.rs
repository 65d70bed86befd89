//! Fusion against values worked out by hand.

mod cautions;
mod class_errors;
mod classes;
mod error_laws;
mod intervals;
mod rules;
mod shortlist;
mod sites;
mod stages;
mod units;

use confero_fusion::{Answers, FusionOptions, Predictions, Profile, Reply, Residuals, fuse};

/// A site with a usual u of 1, and its answer to one row.
#[derive(Clone)]
struct Site {
    profile: Profile,
    answers: Answers,
    weight_cap: f64,
}

fn site(name: &str, mean: f64, u: f64) -> Site {
    let errors: Vec<f64> = (1..=19).map(f64::from).collect();
    let profile = Profile {
        name: name.to_owned(),
        hash: String::new(),
        columns: Vec::new(),
        scales: Vec::new(),
        target: "y".to_owned(),
        classes: None,
        rows: 100,
        target_mean: 0.0,
        target_spread: 1.0,
        mean_uncertainty: Some(1.0),
        validation_mse: 1.0,
        residuals: Residuals::new(&errors, None, 0.0),
        error_law: None,
        bounds: Default::default(),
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

fn fused(sites: &[Site], options: FusionOptions) -> Predictions {
    fuse(&replies(sites), 1, &options.check().unwrap()).unwrap()
}

#[track_caller]
fn assert_weights(predictions: &Predictions, expected: &[f64]) {
    let weights: Vec<f64> = predictions.shares.iter().map(|share| share.weight[0]).collect();
    let close = weights.iter().zip(expected).all(|(weight, expected)| (weight - expected).abs() < 1e-4);
    assert!(weights.len() == expected.len() && close, "{weights:?} is not {expected:?}");
}
