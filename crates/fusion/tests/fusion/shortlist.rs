//! Which of many sites rule `familiarity` hears.

use confero_fusion::Predictions;

use crate::{Site, fused, options, site};

/// Twenty sites that agree. Each has a log-density `step` below the one before.
fn ranked(step: f64) -> Vec<Site> {
    let of_rank = |rank: u32| {
        let mut site = site(&format!("{rank:02}"), 1.0, 1.0);
        site.answers.log_density = Some(vec![-step * f64::from(rank)]);
        site
    };
    (0..20).map(of_rank).collect()
}

fn heard_in(predictions: &Predictions) -> Vec<u32> {
    let heard = predictions.shares.iter().filter(|share| share.weight[0] > 0.0);
    heard.map(|share| share.site.parse().unwrap()).collect()
}

fn heard(sites: &[Site]) -> Vec<u32> {
    heard_in(&fused(sites, options("familiarity")))
}

#[test]
fn twelve_sites_are_heard_and_any_other_that_is_close_or_tied() {
    assert!(heard(&ranked(10.0)).into_iter().eq(0..12));
    // 0.75 × 0.26 × 15 is just under 3.
    assert!(heard(&ranked(0.26)).into_iter().eq(0..16));
    let mut tied = ranked(10.0);
    tied[19].answers.log_density = tied[11].answers.log_density.clone();
    assert!(heard(&tied).into_iter().eq((0..12).chain([19])));
}

#[test]
fn a_site_that_errs_much_loses_its_place() {
    let mut sites = ranked(1.0);
    sites[3].profile.errors.mean_squared = 100.0;
    assert!(heard(&sites).into_iter().eq((0..13).filter(|&rank| rank != 3)));
}

#[test]
fn caps_bind_although_the_strongest_sites_all_have_one() {
    let mut sites = ranked(10.0);
    sites[..12].iter_mut().for_each(|site| site.weight_cap = 0.01);
    let predictions = fused(&sites, options("familiarity"));
    assert!(predictions.shares[..12].iter().all(|share| share.weight[0] <= 0.01));
}

#[test]
fn a_site_that_is_not_heard_still_answers_and_knows_the_row() {
    let mut sites = ranked(10.0);
    sites[19].answers.familiar = Some(vec![true]);
    let predictions = fused(&sites, options("familiarity"));
    assert_eq!((predictions.familiar[0], predictions.answered.len()), (true, 20));
}

#[test]
fn other_rules_hear_everyone() {
    assert_eq!(heard_in(&fused(&ranked(10.0), options("mean"))).len(), 20);
}
