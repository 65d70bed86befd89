//! Real models behind a hub.

use std::fs;

use confero_fusion::Rule;
use confero_task::Task;

use super::{
    mock::{Mock, counting},
    rig::{Rig, shared, wait_until},
};
use crate::support::{Printed, assert_mentions, site_csv};

#[test]
fn the_hub_predicts_what_the_files_do_bit_for_bit() {
    let rig = Rig::tls().serving("--max-rows 16");
    // The last lacks a column, so the densities must leave that out everywhere.
    let _sites = [("west", -3.0, ""), ("east", 3.0, "--noise gaussian"), ("middle", 0.0, "--ignore b")]
        .map(|(name, centre, flags)| rig.trained_site(name, centre, flags));
    let awkward = ",0.5,red,1\n0.5,,,1\n0.5,0.5,mauve,1\n1e6,0,RED,1\n";
    rig.folder.write("queries.csv", site_csv(40, 1.5) + awkward);
    let files = "--model middle.model --model west.model --model east.model";
    let rules = Rule::for_task(Task::Regression).map(|rule| format!("--rule {rule} --explain")).collect::<Vec<_>>();
    let others = ["", "--level 0.999", "--rule d-ens --alpha 2 --target-scale 3 --level 0.5", "--truth y"];
    for flags in rules.iter().map(String::as_str).chain(others) {
        let expected = rig.folder.run(&format!("predict queries.csv {files} {flags}"));
        let found = Printed::expecting(0, rig.predict(&format!("queries.csv {flags}")));
        assert_eq!(found.stdout, expected.stdout, "{flags}");
        assert!(found.stderr.contains("far outside") && expected.stderr.ends_with(&found.stderr), "{}", found.stderr);
    }
}

#[test]
fn a_bound_holds_through_a_hub_and_a_policy_can_keep_the_scales_of_errors_at_the_site() {
    let rig = Rig::tls();
    let _site = rig.trained_site("north", 0.0, "--target-min=-3.5 --target-max 4.5");
    rig.folder.write("queries.csv", "a,b,colour\n0,0,red\n1e3,0,red\n");
    let interval = |row: usize| {
        let printed = Printed::expecting(0, rig.predict("queries.csv --level 0.3 --format jsonl")).stdout;
        let row: serde_json::Value = serde_json::from_str(printed.lines().nth(row).unwrap()).unwrap();
        ["lower", "prediction", "upper"].map(|column| row[column].as_f64().unwrap())
    };
    let [lower, prediction, upper] = interval(1);
    assert!([lower, upper] == [-3.5, 4.5] && (lower..=upper).contains(&prediction), "{lower} to {upper}");

    let is_symmetric = |[lower, prediction, upper]: [f64; 3]| (lower.midpoint(upper) - prediction).abs() < 1e-9;
    assert!(!is_symmetric(interval(0)));
    rig.folder.write("north/policy.toml", "version = 1\ntell_far_out = false");
    assert!(is_symmetric(interval(0)));
}

#[test]
fn a_model_is_swapped_by_replacing_its_file_and_a_bad_one_is_not_taken() {
    let rig = Rig::tls();
    // A lone file answers with its private part.
    rig.train("north", 0.0, "--share exact");
    rig.train("next", 1.0, "--share exact --seed 1");
    rig.folder.write("queries.csv", site_csv(5, 0.0));
    let [old, new] =
        ["north", "next"].map(|name| rig.folder.run(&format!("predict queries.csv --model {name}.model")).stdout);
    assert_ne!(old, new);
    rig.join("north");
    let (site, served) = (rig.serve_model("north"), || Printed::expecting(0, rig.predict("queries.csv")).stdout);
    assert_eq!(served(), old);

    rig.folder.write("north.model", "half a file");
    site.wait_for_log("kept the old model");
    rig.folder.run("train north.csv --target b --out north.model --recipe thesis --epochs 1");
    site.wait_for_log("does not fit");
    assert_eq!(served(), old);

    fs::rename(rig.folder.path("next.model"), rig.folder.path("north.model")).unwrap();
    wait_until("the new model answers", || {
        let answer = served();
        assert!(answer == old || answer == new, "{answer}");
        answer == new
    });
}

#[test]
fn no_query_goes_unanswered_while_models_are_swapped() {
    let rig = Rig::plain("");
    let (site, client) = (rig.site("north", Mock::new(0.0)), rig.client());
    let mut last = 0.0;
    for offset in 1..=30 {
        site.control.swap(shared(Mock::new(offset.into())));
        let now = client.predict(&counting(1), &Default::default()).unwrap().forecast.mean[0];
        assert!((last..=f64::from(offset)).contains(&now), "{now} after {last}");
        last = now;
    }
    wait_until("the last model answers", || rig.ask(&counting(1)).forecast.mean == [30.0]);
}

#[test]
fn a_cap_binds_at_the_next_query_however_much_a_site_claims() {
    let rig = Rig::plain("");
    let boaster = Mock::new(10.0).with(|_, answers| answers.log_density = Some(vec![1e9]));
    let _sites = [rig.site("honest", Mock::new(0.0)), rig.site("boaster", boaster)];
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [10.0]);
    rig.operate("cap boaster 0.25");
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [2.5]);
    for cap in ["0", "-1", "1.5", "NaN"] {
        assert_mentions(&rig.folder.refused(&format!("hub cap boaster {cap} --state hub")), &["above 0 and at most 1"]);
    }
}

#[test]
fn predict_says_what_is_wrong_with_its_flags_and_its_columns() {
    let rig = Rig::tls();
    let _site = rig.site("north", Mock::new(1.0));
    rig.folder.write("queries.csv", "a\n1\n");
    rig.folder.write("other.csv", "b\n1\n");
    assert_mentions(&Printed::expecting(2, rig.predict("other.csv")).stderr, &["no column \"a\""]);
    assert_mentions(&Printed::expecting(2, rig.predict("queries.csv --deadline 0")).stderr, &["above 0"]);
    assert_mentions(&Printed::expecting(1, rig.predict("queries.csv --quorum 2")).stderr, &["quorum is 2"]);
    let mut tokenless = rig.command(&format!("predict queries.csv --hub {}", rig.url));
    assert_mentions(
        &Printed::expecting(2, tokenless.env_remove("CONFERO_TOKEN").output().unwrap()).stderr,
        &["CONFERO_TOKEN"],
    );
}

/// Model files then predict only the rows on which they are heard, while the sites of a hub predict all.
#[test]
fn files_and_hub_agree_where_some_sites_are_not_heard() {
    let rig = Rig::plain("");
    let (mut models, mut sites) = (String::new(), Vec::new());
    for position in 0..15 {
        let name = format!("site{position}");
        sites.push(rig.trained_site(&name, f64::from(position - 7), "--width 8 --depth 1"));
        models += &format!(" --model {name}.model");
    }
    rig.folder.write("queries.csv", site_csv(40, 3.0));
    let by_files = |flags: &str| rig.folder.run(&format!("predict queries.csv {flags}{models}")).stdout;
    let by_hub = |flags: &str| Printed::expecting(0, rig.predict(&format!("queries.csv {flags}"))).stdout;

    let (plain, explained) = (by_files(""), by_files("--explain"));
    assert_eq!([&plain, &explained], [&by_hub(""), &by_hub("--explain")]);
    assert!(plain.lines().zip(explained.lines()).all(|(plain, explained)| explained.starts_with(plain)));
    let has_unheard_site = |line: &str| line.split(',').any(|cell| cell.parse() == Ok(0.0));
    assert!(explained.lines().any(has_unheard_site), "{explained}");
}
