use confero_answers::{Abstention, FarOut, Roster, parsed_columns};
use confero_fusion::{FusionError, Rule};
use confero_table::{Feature, Kind};
use confero_task::Task;

use crate::{Site, assert_weights, fuse_rows, fused, options, replies, site};

fn with_columns(mut site: Site, columns: &[(&str, Kind)]) -> Site {
    site.profile.columns = columns.iter().map(|&(name, kind)| Feature { name: name.to_owned(), kind }).collect();
    site
}

#[test]
fn the_order_of_sites_changes_no_bit() {
    let sites = [site("a", 0.1, 0.7), site("b", 0.2, 1.3), site("c", 0.3, 0.9)];
    let shuffled = [2, 0, 1].map(|index| sites[index].clone());
    for rule in Rule::for_task(Task::Regression) {
        assert_eq!(fused(&sites, options(rule.name())), fused(&shuffled, options(rule.name())));
    }
}

#[test]
fn when_every_site_abstains_there_is_no_answer() {
    let sites = [site("a", 1.0, 1.0)];
    let mut replies = replies(&sites);
    replies[0].answers = Err(&Abstention::BudgetSpent);
    let predictions = fuse_rows(&replies, 1, &options("mean").check().unwrap()).unwrap();
    assert!(predictions.forecast.mean[0].is_nan() && predictions.answered.is_empty());
    assert_eq!(predictions.absent[0].reason, "its query budget is spent");
}

#[test]
fn malformed_and_withheld_answers_are_left_out_and_named() {
    let mut sites = [site("fine", 1.0, 1.0), site("long", 2.0, 1.0), site("nan", f64::NAN, 1.0), site("shy", 4.0, 1.0)];
    sites[1].answers.mean.push(2.0);
    sites[3].answers.log_density = None;
    let predictions = fused(&sites, options("familiarity"));
    assert_eq!(predictions.forecast.mean, [1.0]);
    assert!(predictions.absent.iter().map(|absence| &absence.site).eq(["long", "nan", "shy"]));
    assert_eq!(fused(&sites, options("mean")).answered, ["fine", "shy"]);
}

#[test]
fn one_site_that_withholds_what_it_knows_leaves_familiar_open() {
    let mut sites = [site("open", 1.0, 1.0), site("shy", 3.0, 1.0)];
    (sites[0].answers.familiar, sites[1].answers.log_density) = (Some(vec![false]), None);
    assert!(fused(&sites, options("mean")).is_familiar_withheld);
    assert!(fused(&sites, options("familiarity")).is_familiar_withheld, "also where the rule leaves it out");
}

#[test]
fn rules_that_need_u_refuse_a_site_without_it() {
    let mut sites = [site("a", 1.0, 1.0), site("b", 1.0, 1.0)];
    (sites[1].profile.mean_uncertainty, sites[1].answers.uncertainty) = (None, None);
    let refusal = fuse_rows(&replies(&sites), 1, &options("d-sel").check().unwrap());
    assert!(matches!(refusal, Err(FusionError::NoUncertainty { site, .. }) if site == "b"));
    assert_weights(&fused(&sites, options("familiarity")), &[0.5, 0.5]);
}

#[test]
fn a_cap_hands_weight_to_the_others() {
    let mut sites = [site("a", 1.0, 0.1), site("b", 2.0, 1.0), site("c", 3.0, 2.0)];
    (sites[0].weight_cap, sites[1].weight_cap) = (0.4, 0.2);
    assert_weights(&fused(&sites, options("d-sel")), &[0.4, 0.2, 0.4]);
    assert_weights(&fused(&sites[..1], options("d-sel")), &[1.0]);
}

#[test]
fn a_cell_is_far_out_only_if_it_is_at_every_site() {
    let far = |site: Site, columns: &[&str]| {
        let mut site = with_columns(site, &[("heat", Kind::Number), ("rain", Kind::Number)]);
        site.answers.far_out =
            Some(columns.iter().map(|&column| FarOut { column: column.into(), rows: vec![0] }).collect());
        site
    };
    let sites = [far(site("a", 1.0, 1.0), &["heat", "rain"]), far(site("b", 1.0, 1.0), &["heat"])];
    assert_eq!(fused(&sites, options("mean")).far_out, [FarOut { column: "heat".into(), rows: vec![0] }]);
}

#[test]
fn columns_that_not_all_sites_share_are_not_compared() {
    let a = [("age", Kind::Number), ("zip", Kind::Number), ("snow", Kind::Empty), ("own", Kind::Date)];
    let b = [("ZIP", Kind::Level), ("Age", Kind::Number), ("snow", Kind::Number)];
    let sites = [with_columns(site("a", 0.0, 0.0), &a), with_columns(site("b", 0.0, 0.0), &b)];
    let roster = Roster::new(sites.iter().map(|site| &site.profile)).unwrap();
    assert_eq!(roster.uncompared, ["zip", "own"]);
    assert!(roster.columns.iter().map(|column| column.kind).eq([Kind::Number, Kind::Level, Kind::Number, Kind::Date]));
}

#[test]
fn a_level_is_parsed_by_the_sites_that_have_numbers_or_dates() {
    let own = [("AGE", Kind::Number), ("day", Kind::Date), ("ward", Kind::Level), ("snow", Kind::Empty)];
    let profile = with_columns(site("a", 0.0, 0.0), &own).profile;
    let as_levels = ["age", "day", "ward", "snow"].map(|name| Feature { name: name.to_owned(), kind: Kind::Level });
    assert_eq!(parsed_columns(&as_levels, [&profile]), ["age", "day"]);
    assert!(parsed_columns(&profile.columns, [&profile]).is_empty());
}
