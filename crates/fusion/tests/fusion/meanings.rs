//! Sites and queries with other codes, or with reversed ones.

use confero_answers::Trend;
use confero_fusion::{FusionError, Predictions, fuse};
use confero_table::{Column, Feature, Kind, Table};
use confero_units::UnitCheck;

use crate::{Site, options, replies, site};

/// It has 400 rows, and answers with the length of its name. `slopes` are those of age, dose and smoker.
fn clinic(name: &str, smoker: [&str; 2], slopes: [f64; 3]) -> Site {
    let mut site = site(name, name.len() as f64, 1.0);
    site.profile.rows = 400;
    for ((column, codes), slope) in [("age", &[][..]), ("dose", &[]), ("smoker", &smoker)].into_iter().zip(slopes) {
        site.profile.columns.push(Feature { name: column.into(), kind: Kind::Number });
        let codes = codes.iter().map(|code| Trend::code(code)).collect();
        site.profile.trends.push(Trend { column: column.into(), codes, slope });
    }
    site
}

const DIGITS: [&str; 2] = ["0", "1"];
const USUAL: [f64; 3] = [0.5, -0.3, 0.4];

/// Two usual sites, whose fused answer is 1, and one that answers 3.
fn with_odd(smoker: [&str; 2], slopes: [f64; 3]) -> [Site; 3] {
    [clinic("a", DIGITS, USUAL), clinic("b", DIGITS, [0.4, -0.1, 0.5]), clinic("odd", smoker, slopes)]
}

fn check(sites: &[Site]) -> UnitCheck {
    UnitCheck::of_profiles(sites.iter().map(|site| &site.profile), &[])
}

fn doubts(sites: &[Site]) -> String {
    check(sites).doubts().iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

fn smokers(cells: &[&str]) -> Table {
    Table::new([("smoker", Column::Levels(cells.iter().map(|&cell| Some(cell)).collect()))]).unwrap()
}

fn fused(sites: &[Site], cells: &[&str]) -> Result<Predictions, FusionError> {
    fuse(&replies(sites), &smokers(cells), &check(sites), &options("mean").check().unwrap())
}

fn answer(sites: &[Site], cell: &str) -> f64 {
    fused(sites, &[cell]).unwrap().forecast.mean[0]
}

#[test]
fn a_mirror_image_is_named_by_its_cause_and_neither_answers_nor_teaches() {
    for (slopes, subject) in [
        ([-0.45, 0.2, -0.4], "the target"),
        ([0.45, -0.2, -0.4], "column \"smoker\""),
        ([0.1, 0.0, -0.9], "column \"smoker\""),
    ] {
        let sites = with_odd(DIGITS, slopes);
        assert!(
            doubts(&sites).starts_with(&format!("site \"odd\" may have {subject} the other way round")),
            "{slopes:?}"
        );
        assert_eq!(answer(&sites, "1"), 1.0);
        let may_teach = |site| check(&sites).reason_not_to_teach(site, &smokers(&DIGITS)).is_none();
        assert_eq!(["a", "odd"].map(may_teach), [true, false]);
        assert!(matches!(fused(&sites[1..], &["1"]), Err(FusionError::Undecided(doubts)) if doubts.len() == 2));
    }
}

#[test]
fn a_site_that_merely_differs_is_not_doubted() {
    for slopes in [[0.0; 3], [-0.1, 0.05, -0.08], [0.5, 0.4, 0.1], [0.9, -0.9, 0.0]] {
        assert_eq!(doubts(&with_odd(DIGITS, slopes)), "", "{slopes:?}");
    }
    let wards = [("a", ["east", "west"]), ("b", ["old", "new"]), ("c", ["red", "blue"])];
    assert_eq!(doubts(&wards.map(|(name, codes)| clinic(name, codes, USUAL))), "");
}

#[test]
fn a_row_goes_to_the_sites_that_have_its_codes() {
    let labelled = with_odd(["checked", "unchecked"], USUAL);
    assert_eq!(doubts(&labelled), "site \"odd\" has other codes for column \"smoker\" than other sites have");
    for sites in [&labelled[..], &labelled[1..]] {
        assert_eq!(["0", "1", "Checked"].map(|cell| answer(sites, cell)), [1.0, 1.0, 3.0]);
    }
    let shifted = with_odd(["1", "2"], USUAL);
    assert_eq!(["0", "1", "2"].map(|cell| answer(&shifted, cell)), [1.0, 1.0, 3.0]);
    assert!(answer(&shifted[1..], "1").is_nan(), "it means yes at one site and no at the other");
}

#[test]
fn queries_with_other_codes_are_refused_and_find_no_teacher() {
    let sites = with_odd(DIGITS, USUAL);
    assert!(matches!(fused(&sites, &["1", "2"].repeat(10)), Err(FusionError::Miscoded(column)) if column == "smoker"));
    for (cells, may_teach) in [(["M", "F"], false), (["1", "2"], false), (["no", "yes"], true)] {
        assert_eq!(check(&sites).reason_not_to_teach("a", &smokers(&cells.repeat(10))).is_none(), may_teach);
    }
}
