use serde_json::{Value, json};

use super::{patients, predicting, with_queries};
use crate::support::{Folder, assert_mentions};

const SITES: [&str; 3] = ["north", "south", "west"];

/// Each of the sites has validated one model.
fn validated(target: &str) -> Folder {
    let folder = with_queries();
    folder.run(&format!("train own.csv --out own.model {}", predicting(target)));
    for (seed, site) in (1..).zip(SITES) {
        folder.write(&format!("{site}.csv"), patients(150, seed));
        let line = format!("validate {site}.csv --model own.model --truth {target} --budget 0 --json");
        folder.write(&format!("{site}.json"), folder.run(&line).stdout);
    }
    folder
}

fn parsed(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

fn check_summary(forest: &Value) {
    let values = || forest["sites"].as_array().unwrap().iter().map(|site| site["estimate"]["value"].as_f64().unwrap());
    let summary = &forest["summary"];
    let figures =
        [&summary["new_site"][0], &summary["lower"], &summary["value"], &summary["upper"], &summary["new_site"][1]];
    let figures = figures.map(|figure| figure.as_f64().unwrap());
    assert!(figures.is_sorted(), "{forest}");
    assert!(values().any(|value| value <= figures[2] + 1e-9) && values().any(|value| value >= figures[2] - 1e-9));
}

#[test]
fn validations_give_a_summary_a_range_and_forest_plots() {
    for (target, first, title) in [("dose", "rmse", "RMSE"), ("died", "auc", "AUC")] {
        let folder = validated(target);
        let text = folder.run("combine north.json south.json west.json --report sites.html").stdout;
        assert_mentions(
            &text,
            &["3 sites have judged", "450 rows", "Range at a new site", "Calibration slope", title, "south"],
        );
        assert_mentions(&String::from_utf8(folder.read("sites.html")).unwrap(), &["<svg", "Mean over the sites"]);
        let json = parsed(folder.run("combine north.json south.json west.json --json").stdout);
        assert_eq!((&json["measures"][0]["measure"], &json["is_one_model"]), (&json!(first), &json!(true)));
        json["measures"].as_array().unwrap().iter().for_each(check_summary);
        let of_two = parsed(folder.run("combine north.json south.json --json").stdout);
        assert!(of_two["measures"][0]["summary"]["new_site"].is_null());
    }
}

#[test]
fn the_gains_of_members_are_pooled() {
    let (folder, flags) = (with_queries(), predicting("dose"));
    folder.run(&format!("train own.csv --out teacher.model {flags}"));
    for (seed, site) in (1..).zip(SITES) {
        folder.write(&format!("{site}.csv"), patients(30, seed));
        let line = format!("learn {site}.csv --model teacher.model --out {site}.model --budget 200 --json {flags}");
        folder.write(&format!("{site}.json"), folder.run(&line).stdout);
    }
    assert_mentions(
        &folder.run("combine north.json south.json west.json").stdout,
        &["Does learning", "The mean gain is"],
    );
    let json = parsed(folder.run("combine north.json south.json west.json --json").stdout);
    check_summary(&json["learning"]);
    assert_eq!((&json["target"], &json["task"]), (&json!("dose"), &json!("regression")));
}

#[test]
fn the_gains_that_validated_models_record_get_student_s_interval() {
    let folder = validated("dose");
    for (site, log_ratio) in SITES.into_iter().zip([-0.1, -0.2, -0.3_f64]) {
        let mut json = parsed(folder.read(&format!("{site}.json")));
        json["sites"][0]["model"] = json!(site);
        json["sites"][0]["learned"] = json!({ "benefit": { "gain": 1.0 - log_ratio.exp() } });
        folder.write(&format!("{site}.json"), json.to_string());
    }
    let json = parsed(folder.run("combine north.json south.json west.json --json").stdout);
    let upper = 1.0 - (-0.2 - 4.302_653 * 0.1 / 3_f64.sqrt()).exp();
    assert!((json["learning"]["summary"]["upper"].as_f64().unwrap() - upper).abs() < 1e-6, "{json}");
    assert_eq!(json["is_one_model"], false);
}

#[test]
fn a_file_that_does_not_belong_is_refused_by_name() {
    let folder = validated("died");
    let changes = [
        ("target", json!("cost"), "its target is \"cost\", but that of north.json is \"died\""),
        ("classes", Value::Null, "its task is \"regression\""),
        ("positive", json!("lived"), "its event is \"lived\""),
        ("version", json!(2), "has version 2"),
        ("overall", Value::Null, "no true values"),
        ("overall", json!({ "errors": 7 }), "its figures are not there"),
        ("warnings", json!(["made again"]), "it repeats south.json"),
    ];
    for (key, value, cause) in changes {
        let mut json = parsed(folder.read("south.json"));
        json[key] = value;
        folder.write("odd.json", json.to_string());
        assert_mentions(&folder.refused("combine north.json south.json odd.json"), &["odd.json", cause]);
    }
    assert_mentions(&folder.refused("combine north.json own.model"), &["own.model", "validate --json"]);
    assert_mentions(&folder.refused("combine north.json"), &["at least two"]);
    assert_mentions(&folder.refused("combine north.json south.json --report south.json"), &["would replace"]);
    let text = String::from_utf8(folder.read("west.json")).unwrap();
    folder.write(
        "wide.json",
        Vec::from_iter("\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes)),
    );
    assert_mentions(&folder.run("combine north.json wide.json").stdout, &["2 sites"]);
}
