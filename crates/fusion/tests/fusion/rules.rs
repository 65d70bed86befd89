use confero_fusion::{FusionOptions, Rule};
use confero_task::Task;

use crate::{Site, assert_weights, ends, fused, options, site};

/// Means 1, 2 and 6; u of 5, 10 and 20; u' of 10, 5 and 20.
fn three_sites() -> [Site; 3] {
    let mut sites = [site("a", 1.0, 5.0), site("b", 2.0, 10.0), site("c", 6.0, 20.0)];
    sites[0].profile.mean_uncertainty = Some(0.5);
    sites[1].profile.mean_uncertainty = Some(2.0);
    sites
}

#[test]
fn the_thesis_rules_give_the_weights_worked_out_by_hand() {
    let expected = [
        ("mean", [0.3333, 0.3333, 0.3333], 3.0),
        ("median", [0.0, 1.0, 0.0], 2.0),
        ("d-sel", [1.0, 0.0, 0.0], 1.0),
        ("d-sel-norm", [0.0, 1.0, 0.0], 2.0),
        // e², e¹ and e^0.5 over their sum of 11.7561.
        ("d-ens", [0.6285, 0.2312, 0.1402], 1.9324),
        ("d-ens-norm", [0.2312, 0.6285, 0.1402], 2.3298),
        // e⁻², e⁻¹ and e³ over 20.5888.
        ("global-mean", [0.0066, 0.0179, 0.9756], 5.8957),
        // e⁻², e⁻¹ and e⁻³ over 0.5530.
        ("near-mean", [0.2447, 0.6652, 0.0900], 2.1154),
    ];
    for (rule, weights, prediction) in expected {
        let predictions = fused(&three_sites(), options(rule));
        assert_weights(&predictions, &weights);
        assert!((predictions.forecast.mean[0] - prediction).abs() < 1e-4, "{rule}: {:?}", predictions.forecast.mean);
    }
}

#[test]
fn familiarity_weighs_density_rows_and_error() {
    // The means are too far apart for any site to agree with the consensus.
    let mut sites = [site("a", 0.0, 1.0), site("b", 1e3, 3.0), site("c", 1e6, 1.0)];
    sites[0].answers.log_density = Some(vec![16f64.ln()]);
    sites[1].profile.rows = 300;
    for (site, error) in sites.iter_mut().zip([0.976, 0.988, 1.976]) {
        site.profile.errors.mean_squared = error;
    }
    // The floors are 0.024, 0.012 and 0.024. Then 8 · 100 / (1 · 2), 300 / (1 · 4) and 100 / (2 · 2) are as 16 : 3 : 1.
    // Fading divides those by 1.9074, 1.9529 and 16.2457.
    assert_weights(&fused(&sites, options("familiarity")), &[0.8400, 0.1538, 0.0062]);
}

#[test]
fn familiarity_hears_a_foreign_site_only_if_it_agrees() {
    let mut sites = [site("home", 0.0, 1.0), site("near", 1.0, 1.0), site("off", 50.0, 1.0)];
    sites[0].answers.log_density = Some(vec![1000.0]);
    // 1 + 0.15, 0.15 · e^−0.5 and 0, over their sum of 1.2410.
    assert_weights(&fused(&sites, options("familiarity")), &[0.9267, 0.0733, 0.0]);
}

#[test]
fn the_median_of_an_even_count_lies_between_the_middle_two() {
    let sites = [site("a", 9.0, 1.0), site("b", 1.0, 1.0), site("c", 2.0, 1.0), site("d", 4.0, 1.0)];
    assert_eq!(fused(&sites, options("median")).forecast.mean, [3.0]);
}

#[test]
fn the_scale_follows_from_the_profiles_unless_given() {
    let mut sites = [site("a", 0.0, 1.0), site("b", 5.0, 1.0)];
    for (site, mean) in sites.iter_mut().zip([-4.0, 4.0]) {
        (site.summary().mean, site.summary().sd) = (mean, 3.0);
    }
    // The overall standard deviation is sqrt(3² + 4²) = 5, so the means lie one unit apart.
    assert_weights(&fused(&sites, options("global-mean")), &[0.2689, 0.7311]);
    let given = FusionOptions { target_scale: Some(2.5), ..options("global-mean") };
    assert_weights(&fused(&sites, given), &[0.1192, 0.8808]);
}

#[test]
fn exponents_in_the_thousands_and_a_u_of_zero_stay_finite() {
    assert_weights(&fused(&[site("a", 1.0, 0.002), site("b", 2.0, 0.0025)], options("d-ens-norm")), &[1.0, 0.0]);
    let sure = [site("a", 1.0, 0.0), site("b", 2.0, 1e-300), site("c", 3.0, -0.0)];
    for rule in ["d-ens", "d-ens-norm", "d-sel", "d-sel-norm"] {
        assert_weights(&fused(&sure, options(rule)), &[0.5, 0.0, 0.5]);
    }
}

#[test]
fn every_rule_survives_the_most_extreme_answers_allowed() {
    let mut sites = [site("a", 1e150, 0.0), site("b", -1e150, 1e299), site("c", 0.0, 0.0)];
    sites[0].profile.errors.mean_squared = 0.0;
    sites[1].profile.mean_uncertainty = Some(0.0);
    sites[2].profile.mean_uncertainty = Some(0.0);
    sites[2].answers.log_density = Some(vec![-1e150]);
    for rule in Rule::for_task(Task::Regression) {
        let predictions = fused(&sites, options(rule.name()));
        let total: f64 = predictions.shares.iter().map(|share| share.weight[0]).sum();
        assert!(predictions.answered.len() == 3 && (total - 1.0).abs() < 1e-12, "{rule}: {predictions:?}");
        assert!(predictions.forecast.mean[0].is_finite() && ends(&predictions.forecast).is_sorted(), "{rule}");
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    for value in [f64::NAN, f64::INFINITY, 0.0, -1.0] {
        assert!(FusionOptions { alpha: Some(value), ..options("mean") }.check().is_err());
        assert!(FusionOptions { level: Some(value), ..options("mean") }.check().is_err());
        assert!(FusionOptions { target_scale: Some(value), ..options("mean") }.check().is_err());
    }
}
