use confero_error_model::Residuals;
use confero_fusion::FusionOptions;

use crate::{Site, ends, fused, options, site};

fn with_errors(mut site: Site, count: u32) -> Site {
    site.profile.errors.residuals = Residuals::of_scores(&(1..=count).map(f64::from).collect::<Vec<_>>(), 0.0);
    site
}

fn interval(sites: &[Site], level: f64) -> [f64; 2] {
    let predictions = fused(sites, FusionOptions { level: Some(level), ..options("mean") });
    ends(&predictions.forecast)
}

#[test]
fn nineteen_residuals_at_ninety_percent_give_the_eighteenth() {
    assert_eq!(interval(&[site("a", 100.0, 1.0)], 0.9), [82.0, 118.0]);
    assert_eq!(interval(&[site("a", 100.0, 4.0)], 0.9), [64.0, 136.0]);
    assert_eq!(interval(&[site("a", 100.0, 1.0)], 0.95), [81.0, 119.0]);
}

#[test]
fn too_few_residuals_give_an_unbounded_interval() {
    let unbounded = [f64::NEG_INFINITY, f64::INFINITY];
    assert_eq!(interval(&[with_errors(site("a", 0.0, 1.0), 9)], 0.9), [-9.0, 9.0]);
    assert_eq!(interval(&[with_errors(site("a", 0.0, 1.0), 8)], 0.9), unbounded);
    // Half of 1/9 and half of 1/20 make 0.081, which the level leaves room for.
    let mixed = [with_errors(site("a", 0.0, 1.0), 8), site("b", 0.0, 1.0)];
    assert_eq!(interval(&mixed, 0.9), [-19.0, 19.0]);
    assert_eq!(interval(&mixed, 0.92), unbounded);
}

#[test]
fn sites_that_disagree_widen_the_interval() {
    // Every atom weighs 1/80. A tail of 5% holds both sites' shares at infinity, and two atoms.
    let sites = [site("a", 0.0, 1.0), site("b", 1000.0, 1.0)];
    assert_eq!(interval(&sites, 0.9), [-17.0, 1017.0]);
    let own = &fused(&sites, options("mean")).shares[1];
    assert_eq!(ends(&own.alone), [982.0, 1018.0]);
}

#[test]
fn a_noisy_site_has_less_say_in_the_prediction_but_its_full_share_in_the_interval() {
    let mut sites = [site("a", 0.0, 1.0), site("b", 1000.0, 1.0)];
    sites[1].profile.errors.mean_squared = 9.0;
    sites.iter_mut().for_each(|site| site.summary().sd = 10.0);
    let predictions = fused(&sites, options("familiarity"));
    assert!(predictions.forecast.mean[0] < 400.0);
    assert_eq!(predictions.forecast.intervals(), [[-17.0], [1017.0]]);
}

#[test]
fn the_interval_holds_the_prediction() {
    let mut sites: Vec<Site> = (0..49).map(|index| site(&index.to_string(), 0.0, 1.0)).collect();
    sites.push(site("far", 5e6, 1.0));
    assert_eq!(interval(&sites, 0.9)[1], 1e5);
}

#[test]
fn many_residuals_are_thinned_without_losing_coverage() {
    let site = with_errors(site("a", 0.0, 1.0), 10_000);
    assert_eq!(site.profile.errors.residuals.scores.len(), 256);
    let [_, upper] = interval(&[site], 0.9);
    assert!((9_001.0..9_041.0).contains(&upper), "{upper}");
}

#[test]
fn lower_never_exceeds_upper() {
    for level in [1e-12, 0.01, 0.5] {
        let [lower, upper] = interval(&[site("a", 0.0, 0.0), site("b", 7.0, 1e-9)], level);
        assert!(lower <= upper, "{lower} > {upper} at {level}");
    }
}
