//! Classes: probabilities, sets, and sites that know different classes.

use confero_answers::{Abstention, Answers, Roster};
use confero_cautions::Cautions;
use confero_columns::ColumnScale;
use confero_error_model::Residuals;
use confero_fusion::{FusionOptions, Predictions, Reply, Rule};
use confero_table::Table;
use confero_task::{Classes, Layout, Summary, TargetSummary, Task, Values};
use confero_units::UnitCheck;

use crate::{Site, assert_weights, fuse_rows, fused, options, replies, site};

/// Its held-out rows gave their true classes 0.05, 0.1 and so on up to 0.95.
fn classifier(name: &str, told: &[(&str, f64)]) -> Site {
    counted(name, told, &vec![50; told.len()])
}

fn counted(name: &str, told: &[(&str, f64)], counts: &[u64]) -> Site {
    let Site { mut profile, answers, weight_cap } = site(name, 0.0, 1.0);
    let classes = Classes { names: told.iter().map(|(class, _)| (*class).to_owned()).collect(), counts: counts.into() };
    let errors: Vec<f64> = (1..=19).map(|rank| f64::from(rank) / 20.0).collect();
    profile.errors.mean_squared = classes.sd().powi(2) / 2.0;
    profile.errors.residuals = Residuals::of_scores(&errors, 0.0);
    profile.summary = TargetSummary::Classification(classes);
    Site { profile, answers: Answers { mean: told.iter().map(|(_, mean)| *mean).collect(), ..answers }, weight_cap }
}

fn risk(name: &str, yes: f64) -> Site {
    classifier(name, &[("no", 1.0 - yes), ("yes", yes)])
}

fn probabilities(sites: &[Site], rule: &str) -> Vec<f64> {
    fused(sites, options(rule)).forecast.mean
}

fn texts(predictions: &Predictions, column: &str) -> Vec<String> {
    let Some((_, Values::Texts(texts))) =
        predictions.columns(Layout::Table).into_iter().find(|(name, _)| name == column)
    else {
        panic!("no texts in {column}")
    };
    texts
}

fn set(sites: &[Site], level: f64) -> String {
    texts(&fused(sites, FusionOptions { level: Some(level), ..options("mean") }), "set").remove(0)
}

#[track_caller]
fn assert_close(values: &[f64], expected: &[f64], tolerance: f64) {
    let close = values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < tolerance);
    assert!(values.len() == expected.len() && close, "{values:?} is not {expected:?}");
}

#[test]
fn classes_match_whatever_their_spelling_and_order() {
    let sites =
        [counted("a", &[("flu", 0.8), ("cold", 0.2)], &[9, 50]), classifier("b", &[("COLD", 0.4), ("Flu", 0.6)])];
    let predictions = fused(&sites, options("mean"));
    assert_eq!(texts(&predictions, "prediction"), ["Flu"]);
    assert_eq!(predictions.shares[0].alone.mean, [0.2, 0.8]);
    assert_eq!(predictions.outcome.labels, ["COLD", "Flu"]);
    assert_close(&predictions.forecast.mean, &[0.3, 0.7], 1e-12);
}

#[test]
fn under_no_rule_is_a_site_evidence_against_a_class_that_it_lacks() {
    let knowing = classifier("knowing", &[("a", 0.1), ("b", 0.1), ("c", 0.8)]);
    let lacking = |name| classifier(name, &[("a", 0.5), ("b", 0.5)]);
    let mut lone = classifier("lone", &[("a", 1.0)]);
    lone.answers.uncertainty = Some(vec![0.0]);
    let sites = [knowing, lacking("lacking"), lacking("other"), lone];
    for rule in Rule::names_for(Task::Classification) {
        let tolerance = if rule == "familiarity" { 0.03 } else { 1e-4 };
        assert_close(&probabilities(&sites, rule), &[0.1, 0.1, 0.8], tolerance);
    }
    assert_weights(&fused(&sites, options("d-sel")), &[1.0 / 3.0, 1.0 / 3.0, 0.0, 1.0 / 3.0]);
    assert!(fused(&sites, options("mean")).shares[1].alone.mean[2].is_nan());
}

#[test]
fn odds_chain_through_a_shared_class() {
    let sites = [classifier("x", &[("a", 0.2), ("b", 0.8)]), classifier("y", &[("b", 0.2), ("c", 0.8)])];
    assert_close(&probabilities(&sites, "mean"), &[1.0 / 21.0, 4.0 / 21.0, 16.0 / 21.0], 1e-4);
}

#[test]
fn sites_that_share_no_class_are_told_apart_by_their_rows() {
    let mut sites = [classifier("x", &[("a", 1.0)]), classifier("y", &[("b", 0.5), ("c", 0.5)])];
    sites[0].answers.log_density = Some(vec![3f64.ln() / 0.75]);
    assert_close(&probabilities(&sites, "mean"), &[0.75, 0.125, 0.125], 1e-9);
}

#[test]
fn a_guess_at_a_foreign_row_counts_for_a_tenth() {
    let mut sites = [risk("far", 0.5), classifier("near", &[("no", 1.0)])];
    sites[0].answers.familiar = Some(vec![false]);
    sites[1].answers.familiar = Some(vec![true]);
    assert_close(&probabilities(&sites, "mean"), &[0.725, 0.275], 1e-9);
}

#[test]
fn a_low_prevalence_earns_no_weight_and_raises_no_doubt() {
    let told = [("no", 0.9), ("yes", 0.1)];
    let mut sites =
        [counted("a", &told, &[700, 300]), counted("b", &told, &[700, 300]), counted("c", &told, &[997, 3])];
    sites[2].answers.uncertainty = Some(vec![1e-4]);
    assert_weights(&fused(&sites, options("familiarity")), &[1.0 / 3.0; 3]);
    assert_eq!(UnitCheck::of_profiles(sites.iter().map(|site| &site.profile), &[]).doubts(), []);
}

#[test]
fn sites_that_name_their_classes_differently_draw_a_warning() {
    let worded = || classifier("worded", &[("alive", 0.5), ("dead", 0.5)]);
    let warnings = |sites: &[Site]| Cautions::of(&fused(sites, options("mean")), &Table::with_rows(1)).about_sites();
    let [warning] = &warnings(&[risk("a", 0.5), risk("b", 0.5), worded()])[..] else { panic!() };
    assert!(warning.text.contains(r#"sites "a", "worded" share no class"#), "{warning}");
    assert_eq!(warnings(&[risk("a", 0.5), classifier("link", &[("yes", 0.5), ("dead", 0.5)]), worded()]), []);
    assert!(warnings(&[classifier("a", &[("no", 1.0)])])[0].text.contains("no class but"));
}

#[test]
fn familiarity_is_surer_of_what_two_sites_say_than_of_what_one_does() {
    let odds = |sites: &[Site]| {
        let fused = probabilities(sites, "familiarity");
        fused[1] / fused[0]
    };
    let found =
        [odds(&[risk("a", 0.8)]), odds(&[risk("a", 0.8), risk("b", 0.8)]), odds(&[risk("a", 0.5), risk("b", 0.5)])];
    assert_close(&found, &[4.0, 4f64.powf(1.0 + 0.15 / 2.0), 1.0], 1e-9);
}

#[test]
fn majority_and_median_ignore_one_site_that_is_sure() {
    let sites = [risk("a", 0.6), risk("b", 0.55), risk("c", 0.0)];
    assert_weights(&fused(&sites, options("majority")), &[0.5, 0.5, 0.0]);
    assert_weights(&fused(&sites, options("median")), &[0.0, 1.0, 0.0]);
    assert_weights(&fused(&sites[1..], options("majority")), &[0.5, 0.5]);
    assert_weights(&fused(&sites[1..], options("median")), &[0.5, 0.5]);
}

#[test]
fn a_set_is_conformal_and_never_empty() {
    // At level 0.9, a class must be as likely as the truth of the second worst of 19 rows.
    assert_eq!(set(&[risk("a", 0.11)], 0.9), "no|yes");
    assert_eq!(set(&[risk("a", 0.09)], 0.9), "no");
    assert_eq!(set(&[risk("a", 0.6)], 0.1), "yes");
    assert_eq!(set(&[risk("a", 0.001)], 0.99), "no|yes");
}

#[test]
fn a_set_grows_where_sites_disagree() {
    // Of 20 rows, 1 has a truth as unlikely as 0.01 or 0.04, and 2 as 0.07.
    assert_eq!(set(&[risk("a", 0.04), risk("b", 0.04)], 0.93), "no");
    assert_eq!(set(&[risk("a", 0.01), risk("b", 0.07)], 0.93), "no|yes");
}

#[test]
fn a_column_in_another_unit_is_still_found() {
    let weighed = |name, centre: f64| {
        let mut site = risk(name, 0.5);
        site.profile.scales = vec![ColumnScale { column: "weight".into(), centre, sd: centre / 6.0 }];
        site.profile
    };
    let check = UnitCheck::of_profiles(&[weighed("a", 75.0), weighed("b", 72.0), weighed("pounds", 165.0)], &[]);
    let doubted: Vec<_> = check.doubts().iter().map(|doubt| (doubt.site.as_str(), doubt.column.as_deref())).collect();
    assert_eq!(doubted, [("pounds", Some("weight"))]);
}

#[test]
fn a_rare_class_joins_the_set_of_a_row_at_raised_risk() {
    let rare = |yes: f64| [counted("a", &[("no", 1.0 - yes), ("yes", yes)], &[9900, 100])];
    assert_eq!([set(&rare(0.03), 0.9), set(&rare(0.015), 0.9)], ["no|yes", "no"]);
}

#[test]
fn a_site_that_abstains_keeps_its_classes_in_the_output() {
    let site = risk("a", 0.5);
    let reply = Reply { profile: &site.profile, answers: Err(&Abstention::BudgetSpent), weight_cap: 1.0 };
    let predictions = fuse_rows(&[reply], 2, &options("mean").check().unwrap()).unwrap();
    assert_eq!(texts(&predictions, "prediction"), ["", ""]);
    assert_eq!((texts(&predictions, "set"), predictions.forecast.mean.len()), (vec![String::new(); 2], 4));
}

#[test]
fn what_does_not_fit_is_refused_with_its_cause() {
    let refusal =
        |sites: &[Site], rule| fuse_rows(&replies(sites), 1, &options(rule).check().unwrap()).unwrap_err().to_string();
    assert!(refusal(&[risk("a", 0.5)], "global-mean").contains("makes no sense for classification"));
    assert!(refusal(&[site("a", 0.0, 1.0)], "majority").contains("makes no sense for regression"));
    let mixed = [risk("a", 0.5), site("b", 0.0, 1.0)];
    assert!(refusal(&mixed, "mean").contains(r#"site "a" predicts classes and site "b" numbers"#));
    assert!(Roster::new(mixed.iter().map(|site| &site.profile)).is_err());

    let fault = |told: &[(&str, f64)]| classifier("a", told).profile.check().unwrap_err().to_string();
    assert!(fault(&[("a|b", 1.0)]).contains(r#""|""#));
    assert!(fault(&[("Yes", 0.5), ("true", 0.5)]).contains("two classes have one name"));
    let absent = fused(&[classifier("a", &[("no", 0.7), ("yes", 0.7)])], options("mean")).absent;
    assert!(absent[0].reason.contains("do not sum to 1"));
}
