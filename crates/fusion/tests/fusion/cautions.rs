use confero_answers::FarOut;
use confero_cautions::Cautions;
use confero_fusion::{Findings, Predictions, Swap};
use confero_table::{Column, Feature, Kind, Table};
use confero_task::Forecast;

use crate::{Site, fused, options, site};

fn told(cautions: &Cautions) -> Vec<String> {
    cautions.all(0.9).iter().map(ToString::to_string).collect()
}

/// A site that does not know the row, and has `unseen` levels in it.
fn stranger(name: &str, unseen: &[&str]) -> Site {
    let mut site = site(name, 1.0, 1.0);
    site.profile.columns = ["ward", "sex"].map(|name| Feature { name: name.into(), kind: Kind::Level }).into();
    site.answers.familiar = Some(vec![false]);
    site.answers.unseen = Some(unseen.iter().map(|&column| FarOut { column: column.into(), rows: vec![0] }).collect());
    site
}

#[test]
fn a_row_is_called_unknown_only_if_every_site_that_tells_says_so() {
    let queries = Table::new([("ward", Column::Levels([Some("ICUU")].into_iter().collect()))]).unwrap();
    let warnings = |sites: &[Site]| told(&Cautions::of(&fused(sites, options("familiarity")), &queries));
    let mut sites = [stranger("open", &["ward", "sex"]), stranger("shy", &["ward"])];
    assert_eq!(
        warnings(&sites),
        [
            "column \"ward\" has a level that no site has learned in 1 of 1 rows, such as \"ICUU\", going by the sites \
             that answered and tell their levels: it is misspelled, or too rare at each",
            "1 of 1 rows are unlike any that a site knows: check units and the spelling of levels"
        ]
    );
    sites[1].answers.log_density = None;
    sites[1].answers.familiar = None;
    sites[1].answers.unseen = None;
    assert_eq!(
        warnings(&sites)[0],
        "site \"shy\" is left out: it withholds the log-density that rule familiarity needs"
    );
}

#[test]
fn a_swap_and_unanswered_rows_are_counted_over_all_parts() {
    let part = |mean: f64, swaps| Predictions {
        forecast: Forecast::of_means(vec![mean; 100], 1),
        familiar: vec![!mean.is_nan(); 100],
        findings: Findings { swaps, ..Findings::default() },
        ..Predictions::unanswered(site("a", 0.0, 1.0).profile.outcome(), 100)
    };
    let mut cautions = Cautions::default();
    cautions.add(&part(f64::NAN, Vec::new()), &Table::with_rows(100));
    cautions.add(&part(1.0, vec![Swap { site: "north".into(), row: 20 }]), &Table::with_rows(100));
    assert_eq!(
        told(&cautions),
        [
            "site \"north\" changed its model: from row 121 on, the answers are those of the new one",
            "no site answered 100 of 200 rows, whose cells are left empty"
        ]
    );
}
