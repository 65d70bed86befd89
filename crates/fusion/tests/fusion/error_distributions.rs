use confero_error_model::{ErrorDistribution, ErrorScales, Residuals};
use confero_fusion::FusionOptions;
use confero_task::Bounds;

use crate::{Site, ends, fused, options, site};

/// Its 19 scores a side reach 18 at level 0.9.
fn with_distribution(mut site: Site, [below, above]: [f64; 2], own_share: f64) -> Site {
    site.profile.errors.distribution =
        Some(ErrorDistribution::new(19, |level| [-20.0 * level, 20.0 * level].map(f64::round)));
    site.answers.error_scales =
        Some(ErrorScales { below: vec![below], above: vec![above], own_share: vec![own_share] });
    site
}

fn interval(sites: &[Site], rule: &str) -> [f64; 2] {
    let predictions = fused(sites, options(rule));
    ends(&predictions.forecast).map(|end| (end * 1e3).round() / 1e3)
}

#[test]
fn each_side_has_its_own_scale() {
    let sites = [with_distribution(site("a", 100.0, 1.0), [0.5, 3.0], 0.6)];
    assert_eq!(interval(&sites, "mean"), [91.0, 154.0]);
    let own = &fused(&sites, options("mean")).shares[0];
    assert_eq!(ends(&own.alone), [91.0, 154.0]);
}

#[test]
fn without_its_scales_or_its_distribution_a_site_has_its_symmetric_interval() {
    let mut sites = [(); 2].map(|()| with_distribution(site("a", 100.0, 4.0), [0.5, 3.0], 0.6));
    sites[0].answers.error_scales = None;
    sites[1].profile.errors.distribution = None;
    for site in sites {
        assert_eq!(interval(&[site], "mean"), [64.0, 136.0]);
    }
}

#[test]
fn sites_that_agree_average_their_own_errors_away() {
    // The variance falls by 0.6 of the own share, times 1 - Σ w².
    let alike = ["a", "b", "c", "d"].map(|name| with_distribution(site(name, 0.0, 1.0), [1.0; 2], 0.8));
    let reach = (1e3 * 18.0 * (1.0 - 0.6 * 0.8 * 0.75_f64).sqrt()).round() / 1e3;
    assert_eq!(interval(&alike, "mean"), [-reach, reach]);

    let noisy = ["a", "b", "c", "d"].map(|name| with_distribution(site(name, 0.0, 1.0), [1.0; 2], 0.0));
    assert_eq!(interval(&noisy, "mean"), [-18.0, 18.0]);
}

#[test]
fn sites_that_differ_by_more_than_their_own_errors_stay_apart() {
    let sites = [
        with_distribution(site("a", 0.0, 1.0), [1.0; 2], 0.8),
        with_distribution(site("b", 1000.0, 1.0), [1.0; 2], 0.8),
    ];
    assert_eq!(interval(&sites, "mean"), [-17.0, 1017.0]);
}

#[test]
fn a_site_with_only_a_symmetric_distribution_keeps_it_among_others() {
    let sites = [with_distribution(site("new", 0.0, 1.0), [0.01; 2], 0.8), site("old", 1.0, 1.0)];
    assert_eq!(interval(&sites, "mean"), [-16.0, 18.0]);
}

#[test]
fn a_site_of_tiny_weight_does_not_fill_the_tails() {
    let clean = ["a", "b"].map(|name| with_distribution(site(name, 10.0, 1.0), [0.05; 2], 0.0));
    let mut outliers = site("wild", 10.0, 1e4);
    outliers.profile.mean_uncertainty = Some(1e4);
    outliers.profile.errors.mean_squared = 1e3;
    assert_eq!(interval(&clean, "familiarity"), [9.1, 10.9]);
    let [lower, upper] = interval(&[&clean[..], &[outliers]].concat(), "familiarity");
    assert!(lower >= 9.05 && upper <= 10.95, "{lower} to {upper}");
}

#[test]
fn a_site_that_is_unsure_of_a_row_has_less_of_the_mixture_than_one_that_is_always_noisy() {
    let mut sites = [
        with_distribution(site("sure", 0.0, 1.0), [1.0; 2], 0.0),
        with_distribution(site("wide", 0.0, 1.0), [30.0; 2], 0.0),
    ];
    assert!(interval(&sites, "familiarity")[1] <= 19.0);
    sites[1].profile.errors.mean_squared = 900.0;
    sites.iter_mut().for_each(|site| site.summary().sd = 100.0);
    assert!(interval(&sites, "familiarity")[1] >= 400.0);
}

#[test]
fn nothing_passes_bounds_that_every_site_declares() {
    let mut sites = [site("a", 1.0, 1.0), site("b", 3.0, 1.0)];
    sites[0].summary().bounds = Bounds::declared(Some(0.0), Some(4.0));
    sites[1].summary().bounds = Bounds::declared(Some(-2.0), Some(5.0));
    let predictions = fused(&sites, options("mean"));
    assert_eq!((predictions.forecast.mean[0], ends(&predictions.forecast)), (2.0, [-2.0, 5.0]));
    assert_eq!(ends(&predictions.shares[0].alone), [0.0, 4.0]);

    sites[0].profile.errors.residuals = Residuals::of_scores(&[1.0], 0.0);
    let unbounded = fused(&sites, FusionOptions { level: Some(0.999), ..options("mean") });
    assert_eq!(ends(&unbounded.forecast), [-2.0, 5.0]);
}

#[test]
fn of_one_sites_bounds_only_a_minimum_of_zero_holds_for_the_others() {
    let with_first = |bounds: Bounds, mean: f64| {
        let mut sites = [site("bounded", 0.0, 1.0), site("free", mean, 1.0)];
        sites[0].summary().bounds = bounds;
        sites[1].summary().mean = 1.0;
        sites
    };
    let free = interval(&with_first(Bounds::default(), 0.0), "mean");
    assert_eq!(interval(&with_first(Bounds::declared(Some(-1.0), Some(5.0)), 0.0), "mean"), free);
    let amount = Bounds::declared(Some(0.0), None);
    assert_eq!(interval(&with_first(amount, 0.0), "mean"), [0.0, free[1]]);
    assert_eq!(interval(&with_first(Bounds { is_min_found: true, ..amount }, 0.0), "mean"), free);

    let mut negative = with_first(amount, 0.0);
    negative[1].summary().mean = -1.0;
    assert_eq!(interval(&negative, "mean"), free);

    let mut refuting = with_first(amount, -100.0);
    refuting[0].answers.uncertainty = Some(vec![1e6]);
    assert_eq!(fused(&refuting, options("d-sel")).forecast.mean, [-100.0]);
}

#[test]
fn unsound_distributions_and_scales_are_refused() {
    let sound = || with_distribution(site("a", 0.0, 1.0), [1.0; 2], 0.5);
    let spoil_profile: [fn(&mut Site); 4] = [
        |site| site.profile.errors.distribution.as_mut().unwrap().count = 20,
        |site| site.profile.errors.distribution.as_mut().unwrap().scores.swap(0, 1),
        |site| site.summary().bounds = Bounds::declared(Some(1.0), Some(0.0)),
        |site| site.summary().bounds.max = Some(f64::NAN),
    ];
    sound().profile.check().unwrap();
    for spoil in spoil_profile {
        let mut site = sound();
        spoil(&mut site);
        assert!(site.profile.check().is_err());
    }
    for (scales, own_share) in [([-1.0, 1.0], 0.5), ([1.0, f64::INFINITY], 0.5), ([1.0; 2], 1.5), ([1.0; 2], f64::NAN)]
    {
        assert!(fused(&[with_distribution(sound(), scales, own_share)], options("mean")).answered.is_empty());
    }
}
