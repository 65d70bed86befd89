//! A site in another unit is named everywhere and earns no weight, until the operator accepts the difference.

use std::fs;

use confero_columns::ColumnScale;
use confero_task::{NumberSummary, TargetSummary};
use serde_json::{Value, json};

use super::{
    mock::{Mock, counting},
    rig::{Rig, shared, wait_until},
};
use crate::support::{Printed, assert_mentions};

/// A clinic that answers `dose` for the row `a = 0`. Its errors shrink with its unit.
fn clinic(dose: f64) -> Mock {
    let mut model = Mock::new(dose);
    model.profile.summary =
        TargetSummary::Regression(NumberSummary { mean: dose, sd: dose / 3.0, bounds: Default::default() });
    model.profile.errors.mean_squared = (dose / 5.0).powi(2);
    model
}

fn weighing(dose: f64, kilograms: f64) -> Mock {
    let mut model = clinic(dose);
    model.profile.hash += &format!("-{kilograms}");
    model.profile.scales = vec![ColumnScale { column: "a".into(), centre: kilograms, sd: kilograms / 6.0 }];
    model
}

fn dose(rig: &Rig) -> f64 {
    rig.ask(&counting(1)).forecast.mean[0]
}

#[track_caller]
fn assert_weekly(dose: f64) {
    assert!((dose - 35.0).abs() < 1e-9, "{dose}");
}

fn doubts(rig: &Rig, site: &str) -> Value {
    let status = rig.request("GET /v1/status").send("").json();
    status["sites"].as_array().unwrap().iter().find(|entry| entry["name"] == site).unwrap()["doubts"].clone()
}

#[test]
fn a_site_in_another_unit_is_named_and_left_out_until_it_is_accepted_which_is_remembered() {
    let rig = Rig::plain("");
    let _weekly = ["north", "south"].map(|name| rig.site(name, clinic(35.0)));
    let daily = rig.site("west", clinic(5.0));
    let named = ["\"west\"", "the target in another unit", "7 times smaller"];
    assert_weekly(dose(&rig));
    assert_mentions(&rig.ask(&counting(1)).findings.doubts[0].to_string(), &named);
    assert_mentions(&rig.operate("status"), &named);
    assert_mentions(doubts(&rig, "west")[0].as_str().unwrap(), &named);
    assert_eq!(doubts(&rig, "north"), json!([]));
    rig.folder.write("queries.csv", "a\n0\n");
    assert_mentions(&Printed::expecting(0, rig.predict("queries.csv")).stderr, &named);
    rig.hub().wait_for_log("units are in doubt");

    assert_mentions(&rig.operate("accept west"), &named);
    assert_eq!(rig.ask(&counting(1)).answered.len(), 3);
    let rig = rig.serving("");
    daily.control.swap(shared(clinic(5.5)));
    rig.hub().wait_for_log("offset-5.5");
    assert_eq!(doubts(&rig, "west"), json!([]));
    assert_mentions(&rig.operate("status"), &["Units accepted: west"]);

    rig.operate("accept west --undo");
    assert_eq!(doubts(&rig, "west").as_array().unwrap().len(), 1);
    assert_mentions(&rig.folder.refused("hub accept analyst --state hub"), &["no site \"analyst\""]);
}

#[test]
fn a_doubt_outlasts_the_sites_that_outvote_it_and_a_correction_is_not_held() {
    let rig = Rig::plain("");
    let [_north, south] = ["north", "south"].map(|name| rig.site(name, clinic(35.0)));
    let west = rig.site("west", clinic(5.0));
    south.control.stop();
    south.outcome().unwrap();
    assert_weekly(dose(&rig));

    west.control.swap(shared(clinic(36.0)));
    wait_until("the corrected model is fused", || rig.ask(&counting(1)).answered.len() == 2);
    assert_eq!(doubts(&rig, "west"), json!([]));
}

#[test]
fn an_acceptance_does_not_cover_a_doubt_that_the_operator_was_not_shown() {
    let rig = Rig::plain("");
    let _kilograms = ["north", "south"].map(|name| rig.site(name, weighing(35.0, 75.0)));
    let west = rig.site("west", clinic(5.0));
    rig.operate("accept west");
    west.control.swap(shared(weighing(5.0, 165.0)));
    wait_until("the column is named", || doubts(&rig, "west").to_string().contains("2.2 times larger"));
    assert_weekly(dose(&rig));
}

#[test]
fn accepting_a_site_names_the_others_that_it_clears() {
    let rig = Rig::plain("");
    let _sites = [("a", 35.0), ("b", 35.0), ("c", 35.0), ("west", 5.0), ("east", 5.2)]
        .map(|(name, dose)| rig.site(name, clinic(dose)));
    assert_mentions(&rig.operate("accept west"), &["site \"west\" may have", "site \"east\" may have"]);
    assert_eq!(doubts(&rig, "east"), json!([]));
}

#[test]
fn a_swap_that_jumps_is_held_while_the_old_model_serves_and_is_taken_once_accepted() {
    let rig = Rig::plain("");
    let site = rig.site("north", clinic(35.0));
    site.control.swap(shared(clinic(5.0)));
    rig.hub().wait_for_log("is held");
    assert_weekly(dose(&rig));
    assert_mentions(&rig.operate("status"), &["\"north\" has a new model", "7 times smaller than in the last model"]);
    assert_mentions(&doubts(&rig, "north").to_string(), &["held"]);

    // Putting the old model back ends the hold.
    site.control.swap(shared(clinic(35.0)));
    wait_until("the hold ends", || doubts(&rig, "north") == json!([]));
    site.control.swap(shared(clinic(5.0)));
    wait_until("the model is held again", || doubts(&rig, "north") != json!([]));

    // Neither a restart of the hub nor one of the site gets the model past the hold.
    let rig = rig.serving("");
    rig.hub().wait_for_log("is held");
    assert_weekly(dose(&rig));
    site.control.stop();
    site.outcome().unwrap();
    let site = rig.start_site("north", clinic(5.0));
    wait_until("the new process is refused", || rig.hub().log().matches("is held").count() == 2);
    assert!(!site.control.is_online());

    assert_mentions(&rig.operate("accept north"), &["7 times smaller"]);
    wait_until("the site serves", || site.control.is_online());
    assert_eq!(dose(&rig), 5.0);

    // The way back is a jump too, and the site takes the acceptance up by itself.
    site.control.swap(shared(clinic(35.0)));
    wait_until("the model is held", || doubts(&rig, "north") != json!([]));
    rig.operate("accept north");
    wait_until("the model answers", || dose(&rig) == 35.0);
}

#[test]
fn the_target_of_a_site_that_tells_no_scales_is_still_checked() {
    let rig = Rig::plain("");
    let _sites =
        [("north", 35.0), ("south", 35.0), ("west", 35_000.0)].map(|(name, dose)| rig.site(name, clinic(dose)));
    assert_mentions(&doubts(&rig, "west").to_string(), &["1000 times larger"]);
    assert_mentions(&rig.operate("status"), &["Only the target's unit is checked for: north, south, west"]);
}

#[test]
fn check_names_a_model_in_another_unit_before_it_serves() {
    let rig = Rig::plain("");
    rig.train("north", 5.0, "");
    let rows = String::from_utf8(rig.folder.read("north.csv")).unwrap();
    let daily = rows.lines().skip(1).map(|line| {
        let (features, y) = line.rsplit_once(',').unwrap();
        format!("{features},{}\n", y.parse::<f64>().unwrap() / 7.0)
    });
    rig.folder.write("daily.csv", daily.fold("a,b,colour,y\n".to_owned(), |csv, line| csv + &line));
    rig.folder.run("train daily.csv --target y --out daily.model --recipe thesis --epochs 3");
    fs::copy(rig.folder.path("north.model"), rig.folder.path("south.model")).unwrap();
    ["north", "south", "west"].into_iter().for_each(|name| rig.join(name));
    let _sites = ["north", "south"].map(|name| rig.serve_model(name));
    let check = |status, flags| Printed::expecting(status, rig.output(&format!("site check {flags}"))).stdout;

    assert_mentions(&check(0, "--state west --model north.model"), &["units        ok", "2 other sites"]);
    assert_mentions(&check(0, "--state west --model daily.model"), &["units        WARNING", "times smaller"]);
    assert_mentions(&check(2, "--state north --model daily.model"), &["units        FAILED", "than in the last model"]);
    assert!(!rig.operate("status").contains("Units"));
    assert_mentions(&rig.folder.run("site audit --state west").stdout, &["hash, scales"]);
}

#[test]
fn check_fails_for_a_target_with_other_codes_than_most_sites_have() {
    let rig = Rig::plain("");
    for (name, first_code) in [("north", 0), ("south", 0), ("west", 1)] {
        let line =
            |row: u32| format!("{},{}\n", f64::from(row).sin(), first_code + u32::from(f64::from(row).sin() > 0.0));
        rig.folder.write("rows.csv", format!("a,y\n{}", (0..100).map(line).collect::<String>()));
        rig.folder.run(&format!("train rows.csv --target y --out {name}.model --recipe thesis --epochs 2 --width 8"));
        rig.join(name);
    }
    let _sites = ["north", "south"].map(|name| rig.serve_model(name));
    let printed = Printed::expecting(2, rig.output("site check --state west --model west.model")).stdout;
    assert_mentions(&printed, &["units        FAILED", "other codes for the target"]);
}
