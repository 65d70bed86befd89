//! The figures, against those of outside packages. `fixtures/make.py` made them.

use crate::{
    Estimate,
    cases::Cases,
    statistics::{Events, Sample, concordance, mean},
};

fn fixture<T: serde::de::DeserializeOwned>(name: &str) -> T {
    let mut all: serde_json::Value = serde_json::from_str(include_str!("../../fixtures/judges.json")).unwrap();
    serde_json::from_value(all[name].take()).unwrap()
}

fn rows() -> (Sample, Vec<f64>) {
    let risks: Vec<f64> = fixture("risks");
    (Cases::of_groups((0..risks.len() as u32).collect()).sample(0..risks.len()), risks)
}

/// The figure is the same, and its interval within a tenth as wide as the jackknife has it.
#[track_caller]
fn assert_judged(found: Estimate, name: &str) {
    let [value, error]: [f64; 2] = fixture(name);
    let width = (found.upper - found.lower) / (2.0 * 1.976 * error);
    assert!((found.value - value).abs() < 1e-9 && (0.9..1.1).contains(&width), "{found:?}, {value} ± {error}");
}

/// Sensitivity, specificity and the two predictive values.
fn shares(events: &Events, sample: &Sample, risks: &[f64]) -> [Estimate; 4] {
    let threshold: f64 = fixture("threshold");
    let (happened, flagged) = (|row| events.has_happened(row), |row: usize| risks[row] >= threshold);
    [
        events.share(sample, happened, flagged),
        events.share(sample, |row| !happened(row), |row| !flagged(row)),
        events.share(sample, flagged, happened),
        events.share(sample, |row| !flagged(row), |row| !happened(row)),
    ]
}

#[test]
fn measures_under_censoring_are_those_of_scikit_survival() {
    let (sample, risks) = rows();
    let times: Vec<f64> = fixture("times");
    let events = Events::by(&times, fixture("horizon"));
    assert_judged(concordance(&sample, &risks, &times), "concordance");
    assert_judged(sample.positive_mean(&events.squared_errors(|row| risks[row])), "brier");
    assert_judged(sample.share(&events.observed()), "kaplan_meier");
    assert_judged(events.auc(&sample, &risks), "censored_auc");
    assert_judged(events.auc_difference(&sample, &risks, &fixture::<Vec<f64>>("rival")), "censored_difference");
    for (found, expected) in shares(&events, &sample, &risks).into_iter().zip(fixture::<[f64; 4]>("censored_shares")) {
        assert!((found.value - expected).abs() < 1e-9, "{found:?}, {expected}");
    }
}

#[test]
fn figures_of_a_threshold_are_those_of_scikit_learn_statsmodels_and_dcurves() {
    let (sample, risks) = rows();
    let events = Events::known(fixture::<Vec<bool>>("happened").into_iter());
    assert_judged(events.auc_difference(&sample, &risks, &fixture::<Vec<f64>>("rival")), "difference");
    for (found, [value, lower, upper]) in
        shares(&events, &sample, &risks).into_iter().zip(fixture::<[[f64; 3]; 4]>("shares"))
    {
        let are_ends_near = (found.lower - lower).abs() < 0.003 && (found.upper - upper).abs() < 0.003;
        assert!((found.value - value).abs() < 1e-9 && are_ends_near, "{found:?}, {lower} to {upper}");
    }
    let threshold: f64 = fixture("threshold");
    for (least, expected) in [threshold, 0.0].into_iter().zip(fixture::<[f64; 2]>("net_benefits")) {
        assert!((mean(&events.benefits(threshold, |row| risks[row] >= least)) - expected).abs() < 1e-9);
    }
}

#[test]
fn tied_times_give_the_textbook_measures_and_a_short_follow_up_gives_none() {
    let (sample, risks) = rows();
    let times: Vec<f64> =
        fixture::<Vec<f64>>("times").iter().map(|time| (5.0 * time.abs()).ceil().copysign(*time)).collect();
    let events = Events::by(&times, 3.0);
    let outlasts = |later: f64, event: f64| event > 0.0 && (later > event || later <= -event);
    let pairs = (0..times.len()).flat_map(|a| (0..times.len()).map(move |b| (a, b)));
    let pairs = pairs.filter(|&(a, b)| outlasts(times[b], times[a]));
    let wins = pairs.map(|(a, b)| f64::from(risks[a] > risks[b]).midpoint(f64::from(risks[a] >= risks[b])));
    let spared = |time: f64| {
        let at_risk = times.iter().filter(|other| other.abs() >= time).count();
        1.0 - times.iter().filter(|&&other| other == time).count() as f64 / at_risk as f64
    };
    let differences = [
        concordance(&sample, &risks, &times).value - mean(&Vec::from_iter(wins)),
        mean(&events.observed()) - (1.0 - spared(1.0) * spared(2.0) * spared(3.0)),
        mean(&events.squared_errors(|row| risks[row])) - confero_task::brier_score(&risks, &times, 3.0),
    ];
    assert!(differences.iter().all(|difference| difference.abs() < 1e-9), "{differences:?}");
    assert!(mean(&Events::by(&[1.0, -2.0], 3.0).observed()).is_nan());
}
