//! The unit check, on sites whose profiles and answers are written out here.

use confero_cautions::Cautions;
use confero_columns::ColumnScale;
use confero_error_model::Residuals;
use confero_fusion::{FusionError, FusionOptions, Predictions, Rule, fuse};
use confero_table::{Column, Feature, Kind, Table};
use confero_task::Task;
use confero_units::{Scales, UnitCheck};

use crate::{Site, fuse_rows, options, replies, site};

/// A site whose target has this mean and standard deviation. It knows the row, and answers with its mean.
fn holding(name: &str, mean: f64, sd: f64) -> Site {
    let mut site = site(name, mean, (0.1 * sd).powi(2));
    site.summary().mean = mean;
    site.summary().sd = sd;
    site.profile.errors.mean_squared = (0.5 * sd).powi(2);
    site.profile.mean_uncertainty = Some((0.1 * sd).powi(2));
    site.answers.familiar = Some(vec![true]);
    site
}

fn with_column(mut site: Site, column: &str, centre: f64, sd: f64) -> Site {
    site.profile.columns.push(Feature { name: column.into(), kind: Kind::Number });
    site.profile.scales.push(ColumnScale { column: column.into(), centre, sd });
    site
}

/// The first gives its doses `factor` times as large as it should.
fn clinics(count: usize, factor: f64) -> Vec<Site> {
    let doses = [("a", 31.0 * factor, 15.0 * factor), ("b", 30.0, 14.0), ("c", 33.0, 16.0), ("d", 29.0, 12.0)];
    let clinic = |&(name, mean, sd)| with_column(holding(name, mean, sd), "weight", 80.0, 18.0);
    doses[..count].iter().map(clinic).collect()
}

fn check(sites: &[Site], accepted: &[&str]) -> UnitCheck {
    let accepted: Vec<String> = accepted.iter().map(|&site| site.to_owned()).collect();
    UnitCheck::of_profiles(sites.iter().map(|site| &site.profile), &accepted)
}

fn doubted(sites: &[Site], accepted: &[&str]) -> Vec<String> {
    check(sites, accepted).doubts().iter().map(|doubt| doubt.site.clone()).collect()
}

fn cells(column: &str, values: &[f64]) -> Table {
    Table::new([(column, Column::Numbers(values.to_vec()))]).unwrap()
}

fn checked(sites: &[Site], rule: &str, queries: &Table) -> Predictions {
    fuse(&replies(sites), queries, &check(sites, &[]), &options(rule).check().unwrap()).unwrap()
}

fn weight_of_first(predictions: &Predictions) -> f64 {
    predictions.shares.iter().find(|share| share.site == "a").map_or(0.0, |share| share.weight[0])
}

/// The warnings for a batch in which each site gives every row the same answer.
fn warnings(sites: &[Site], queries: &Table) -> Vec<String> {
    let mut sites = sites.to_vec();
    let rows = queries.rows();
    for answers in sites.iter_mut().map(|site| &mut site.answers) {
        answers.mean = answers.mean.repeat(rows);
        answers.uncertainty = answers.uncertainty.as_ref().map(|u| u.repeat(rows));
        answers.log_density = Some(vec![0.0; rows]);
        answers.familiar = Some(vec![true; rows]);
    }
    let predictions = checked(&sites, "familiarity", queries);
    Cautions::of(&predictions, queries).all(0.9).iter().map(ToString::to_string).collect()
}

#[test]
fn an_outvoted_site_changes_no_bit_of_a_prediction_under_any_rule() {
    let row = cells("weight", &[80.0]);
    for rule in Rule::names_for(Task::Regression) {
        for (count, factor) in [(3, 1.0 / 7.0), (3, 7.0), (4, 1e-3), (4, 2.5), (4, 1e100)] {
            let sites = clinics(count, factor);
            let with = checked(&sites, rule, &row);
            let without = checked(&sites[1..], rule, &row);
            assert_eq!(with.forecast, without.forecast);
            assert_eq!(with.absent[0].reason, "its target looks to be in another unit");
        }
    }
    assert_eq!(
        check(&clinics(4, 1.0 / 7.0), &[]).doubts()[0].to_string(),
        "site \"a\" may have the target in another unit: its values are about 6.7 times smaller than elsewhere"
    );
}

#[test]
fn a_site_is_held_also_when_the_others_do_not_reply() {
    let sites = clinics(3, 7.0);
    let settings = options("mean").check().unwrap();
    let alone = fuse(&replies(&sites[..1]), &cells("weight", &[80.0]), &check(&sites, &[]), &settings).unwrap();
    assert!(alone.forecast.mean[0].is_nan() && alone.answered.is_empty());
}

#[test]
fn two_sites_that_no_column_tells_apart_are_both_named_and_give_no_number() {
    let sites = clinics(2, 7.0);
    let refused =
        fuse(&replies(&sites), &cells("weight", &[80.0]), &check(&sites, &[]), &options("mean").check().unwrap());
    let message = refused.unwrap_err().to_string();
    assert!(["a", "b"].iter().all(|site| message.contains(&format!("site {site:?} may have the target"))), "{message}");
}

#[test]
fn accepting_one_of_two_sites_makes_it_right_and_accepting_both_ends_the_doubt() {
    let sites = clinics(2, 7.0);
    assert_eq!(doubted(&sites, &["b"]), ["a"]);
    let settings = options("familiarity").check().unwrap();
    let row = cells("weight", &[80.0]);
    assert_eq!(fuse(&replies(&sites), &row, &check(&sites, &["b"]), &settings).unwrap().forecast.mean, [30.0]);
    let accepted = fuse(&replies(&sites), &row, &check(&sites, &["a", "b"]), &settings).unwrap();
    assert_eq!(accepted.shares, fuse_rows(&replies(&sites), 1, &settings).unwrap().shares);
    assert!(accepted.findings.doubts.is_empty() && accepted.familiar[0]);
}

#[test]
fn a_smaller_unit_earns_no_weight_where_it_raises_no_doubt() {
    let row = cells("weight", &[80.0]);
    let mut sites = clinics(4, 1.0 / 1.8);
    // Too far from the rest for any site to gain by agreeing.
    sites.iter_mut().zip([0.0, 1e3, 1e5, 1e7]).for_each(|(site, mean)| site.answers.mean[0] = mean);
    assert!(doubted(&sites, &[]).is_empty());
    let unchecked = fuse_rows(&replies(&sites), 1, &options("familiarity").check().unwrap()).unwrap();
    assert!(weight_of_first(&unchecked) > 0.4);
    assert!(weight_of_first(&checked(&sites, "familiarity", &row)) < 0.26);
}

#[test]
fn a_small_store_keeps_the_rows_that_its_floor_area_shows_to_be_its_own() {
    let store = |name, sales: f64, area: f64| with_column(holding(name, sales, sales / 10.0), "area", area, area / 8.0);
    let stores = [store("a", 3e5, 900.0), store("b", 2e6, 8e3), store("c", 2.2e6, 9e3)];
    for count in [2, 3] {
        let own = checked(&stores[..count], "mean", &cells("area", &[1e3]));
        let other = checked(&stores[..count], "mean", &cells("area", &[8e3]));
        assert!(weight_of_first(&own) > 0.3 && weight_of_first(&other) == 0.0);
        assert!(own.familiar[0] && other.familiar[0]);
        let mut at_home = stores[..count].to_vec();
        at_home[0].answers.log_density = Some(vec![40.0]);
        assert!((checked(&at_home, "familiarity", &cells("area", &[1e3])).forecast.mean[0] - 3e5).abs() < 1.0);
    }
}

#[test]
fn a_column_of_yes_and_no_shows_no_row_to_be_a_sites_own() {
    let shares = [(1.0, 0.0), (0.02, 0.14), (0.05, 0.22)];
    let clinics = clinics(3, 1.0 / 7.0).into_iter().zip(shares);
    let sites: Vec<Site> = clinics.map(|(site, (centre, sd))| with_column(site, "valve", centre, sd)).collect();
    assert_eq!(checked(&sites, "mean", &cells("valve", &[1.0])).answered, ["b", "c"]);
}

#[test]
fn targets_are_doubted_only_for_what_a_change_of_unit_would_do() {
    let doubts = |scales: &[(f64, f64)]| {
        let sites: Vec<Site> = (0..).zip(scales).map(|(n, &(mean, sd))| holding(&n.to_string(), mean, sd)).collect();
        doubted(&sites, &[]).concat()
    };
    assert_eq!(doubts(&[(8.0, 5.0), (30.0, 2.0), (31.0, 2.0)]), "", "a cold station");
    assert_eq!(doubts(&[(3.0, 0.3), (5.0, 0.6), (9.0, 1.0), (14.0, 1.5), (21.0, 3.0)]), "", "stores of every size");
    assert_eq!(doubts(&[(4.0, 13.0), (35.0, 40.0), (50.0, 45.0)]), "", "a target that is mostly 0");
    assert_eq!(doubts(&[(5.0, 0.0), (35.0, 10.0), (30.0, 9.0)]), "", "a constant");
    assert_eq!(doubts(&[(86.0, 4.0), (30.0, 2.0), (8.0, 5.0)]), "0", "Fahrenheit");
    assert_eq!(doubts(&[(288.0, 6.0), (15.0, 6.0), (20.0, 7.0)]), "0", "Kelvin");
    assert_eq!(doubts(&[(0.0, 1.0), (1.0, 100.0), (-0.1, 1.1)]), "1", "around 0");
    assert_eq!(doubts(&[(4.0, 2.0), (30.0, 15.0), (4.5, 2.0), (32.0, 15.0), (31.0, 14.0)]), "02", "two against three");
}

#[test]
fn a_site_in_pounds_is_named_with_its_column_and_gets_no_row_in_kilograms() {
    let mut sites = clinics(4, 1.0);
    sites[0].profile.scales[0] = ColumnScale { column: "weight".into(), centre: 176.0, sd: 40.0 };
    assert_eq!(
        warnings(&sites, &cells("weight", &[80.0])),
        ["site \"a\" may have column \"weight\" in another unit: its values are about 2.2 times larger than elsewhere"]
    );
    for rule in Rule::names_for(Task::Regression) {
        assert_eq!(weight_of_first(&checked(&sites, rule, &cells("weight", &[110.0]))), 0.0, "{rule}");
    }
    // Older patients are no other unit, since their standard deviation has not grown.
    sites[0].profile.scales[0].sd = 12.0;
    assert!(doubted(&sites, &[]).is_empty());
}

#[test]
fn a_batch_to_one_side_is_named_by_its_column() {
    let kilograms: Vec<f64> = (0..40).map(|row| 55.0 + 1.5 * f64::from(row)).collect();
    let batch = |factor: f64| cells("weight", &kilograms.iter().map(|weight| weight * factor).collect::<Vec<_>>());
    let mut sites = clinics(3, 1.0);
    assert!(warnings(&sites, &batch(1.0)).is_empty());
    for (factor, side) in [(2.2, "above"), (1e-3, "below")] {
        let expected = format!(
            "column \"weight\" lies {side} every site's usual values in 40 of 40 rows: check its unit or its codes"
        );
        assert_eq!(warnings(&sites, &batch(factor)), [expected]);
    }
    assert!(warnings(&sites, &cells("weight", &[150.0; 9])).is_empty(), "a few heavy patients");
    sites[0].profile.scales.clear();
    assert!(warnings(&sites, &batch(2.2)).is_empty(), "they may be usual at a site that does not tell");
}

#[test]
fn a_site_whose_answers_are_all_larger_is_named_though_its_profile_passes() {
    let mut sites = clinics(3, 1.0);
    sites[0].answers.mean[0] = 66.0;
    assert_eq!(
        warnings(&sites, &cells("weight", &[80.0; 20])),
        [
            "site \"a\" may have the target in another unit: in 20 of the 20 rows that other sites know too, its answer is \
          over 1.5 times larger than theirs"
        ]
    );
}

#[test]
fn a_later_model_jumps_only_if_a_unit_has_changed() {
    let scales = |dose: f64, weight: f64| {
        Scales::of(&with_column(holding("a", dose, dose / 2.0), "Weight", weight, weight / 5.0).profile)
    };
    let jumps = |next: Scales| scales(35.0, 80.0).jumps(&next).iter().map(ToString::to_string).collect::<Vec<_>>();
    assert!(jumps(scales(40.0, 85.0)).is_empty());
    assert_eq!(jumps(scales(5.0, 80.0)), ["the target is about 7 times smaller than in the last model"]);
    assert_eq!(jumps(scales(35.0, 176.0)), ["column \"Weight\" is about 2.2 times larger than in the last model"]);
}

#[test]
fn the_most_extreme_profiles_give_weights_that_sum_to_one() {
    let scales = [(0.0, 1e-300), (1e150, 1e150), (-1e150, 1e-300), (1e-300, 0.0), (0.0, 0.0), (1.0, 1.0)];
    let extreme = |name, (centre, sd)| {
        let mut site = with_column(holding(name, centre, sd), "x", centre, sd);
        site.profile.errors.residuals = Residuals::of_scores(&[1.0; 19], 0.0);
        site.profile.check().unwrap();
        site
    };
    for (first, second) in scales.into_iter().flat_map(|first| scales.map(|second| (first, second))) {
        let sites = [extreme("a", first), extreme("b", second)];
        for rule in Rule::for_task(Task::Regression) {
            let settings = FusionOptions { rule: Some(rule), ..options("mean") }.check().unwrap();
            let fused = fuse(&replies(&sites), &cells("x", &[1e300]), &check(&sites, &[]), &settings);
            let Ok(fused) = fused else {
                assert!(matches!(fused, Err(FusionError::Undecided(_))));
                continue;
            };
            let total: f64 = fused.shares.iter().map(|share| share.weight[0]).sum();
            let is_contested = total == 0.0 && fused.findings.doubts.iter().any(|doubt| doubt.is_undecided);
            let is_fused = (total - 1.0).abs() < 1e-9 && fused.forecast.mean[0].is_finite();
            assert!(is_fused || is_contested && fused.forecast.mean[0].is_nan(), "{rule}: {first:?}, {second:?}");
            assert!(fused.findings.doubts.iter().all(|doubt| doubt.factor.is_finite()));
        }
    }
}
