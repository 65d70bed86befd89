//! A model reads its queries as its training table was read, whatever other models make of them.

use std::fmt::Write;

use serde_json::json;

use super::{QUICK, numbers};
use crate::{
    federation::rig::Rig,
    support::{Folder, Printed, assert_mentions},
};

/// Trains `NAME.model` on column x, whose cells each have the target that is given with them.
fn train(folder: &Folder, name: &str, flags: &str, cells: &[(&str, f64)]) -> String {
    let mut csv = String::from("x;other;y\n");
    for (row, (cell, target)) in cells.iter().cycle().take(200).enumerate() {
        let other = (row as f64).sin();
        writeln!(csv, "{cell};{other:.4};{:.4}", target + 0.1 * other).unwrap();
    }
    folder.write("site.csv", csv);
    folder
        .run(&format!("train site.csv --target y --feature x --name {name} --out {name}.model {QUICK} {flags}"))
        .stdout
}

/// What `predict` prints for these cells of x.
fn predict(folder: &Folder, flags: &str, cells: &[&str]) -> String {
    let rows: Vec<String> = cells.iter().map(|cell| format!("{cell};0\n")).collect();
    folder.write("q.csv", format!("x;other\n{}", rows.concat()));
    folder.run(&format!("predict q.csv --explain {flags}")).stdout
}

#[track_caller]
fn assert_near(csv: &str, column: &str, expected: &[f64]) {
    let found = numbers(csv, column);
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1.0), "{found:?}");
}

#[test]
fn a_code_for_missing_is_remembered_by_its_own_model() {
    let folder = Folder::new();
    train(&folder, "coded", "--missing -999", &[("1", 1.0), ("2", 2.0), ("-999", 9.0)]);
    train(&folder, "plain", "", &[("-999", 4.0), ("0", 0.0), ("", 9.0)]);
    let csv = predict(&folder, "--model coded.model --model plain.model", &["-999", ""]);
    assert_near(&csv, "mean:coded", &[9.0, 9.0]);
    assert_near(&csv, "mean:plain", &[4.0, 9.0]);
    assert_mentions(&folder.run("inspect coded.model").stdout, &["\"-999\" is missing"]);
}

#[test]
fn a_bound_in_a_query_is_its_number_although_training_had_none() {
    let folder = Folder::new();
    train(&folder, "plain", "", &[("10", 1.0), ("40", 4.0), ("80", 8.0)]);
    assert_near(&predict(&folder, "--model plain.model", &[">80", "<10"]), "prediction", &[8.0, 1.0]);
}

#[test]
fn the_order_of_dates_is_remembered() {
    let folder = Folder::new();
    train(&folder, "us", "--date-order month-first", &[("01/12/2020", 0.0), ("12/01/2020", 10.0)]);
    assert_near(&predict(&folder, "--model us.model", &["12/01/2020"]), "prediction", &[10.0]);
    assert_near(&predict(&folder, "--model us.model --date-order day-first", &["12/01/2020"]), "prediction", &[0.0]);
}

#[test]
fn a_released_model_takes_none_and_bounds_for_gaps() {
    let folder = Folder::new();
    folder.write("north.model", include_bytes!("../../released/format-1/north.model"));
    folder.write("q.csv", "size,gappy,day,colour\n1,<10,2024-01-01,None\n1,,2024-01-01,\n1,10,2024-01-01,other\n");
    let predictions = numbers(&folder.run("predict q.csv --model north.model").stdout, "prediction");
    assert_eq!(predictions[0], predictions[1]);
    assert_ne!(predictions[0], predictions[2]);
}

#[test]
fn a_site_gets_its_own_readings_through_a_hub() {
    let levels = [("None", 0.0), ("", 3.0), ("250.1", 6.0), ("250.10", 9.0)];
    let bounds = [("<10", 1.0), (">80", 8.0), ("", 12.0), ("40", 4.0)];
    let told: [&[&str]; 2] = [&["each spelling", "\"none\" is a level"], &["<10 is its number"]];
    for (flags, cells, told) in [("--categorical x", levels, told[0]), ("", bounds, told[1])] {
        let rig = Rig::plain("");
        assert_mentions(&train(&rig.folder, "north", flags, &cells), told);
        rig.join("north");
        let _site = rig.serve_model("north");
        let local = predict(&rig.folder, "--model north.model", &cells.map(|(cell, _)| cell));
        assert_near(&local, "prediction", &cells.map(|(_, target)| target));
        let remote = Printed::expecting(0, rig.output(&format!("predict q.csv --explain --hub {}", rig.url)));
        assert_near(&remote.stdout, "prediction", &cells.map(|(_, target)| target));
        let reply =
            rig.post("/v1/predict", &json!({"rows": cells.map(|(cell, _)| json!({"x": cell, "other": 0}))})).json();
        let from_json = reply["predictions"].as_array().unwrap().iter().map(|row| row["prediction"].as_f64().unwrap());
        assert_eq!(from_json.collect::<Vec<_>>(), numbers(&remote.stdout, "prediction"));
    }
}

#[test]
fn a_minimum_that_was_found_cuts_off_predictions_and_moves_no_other() {
    let folder = Folder::new();
    let line = |row: i32| format!("{},{}\n", row % 50, (row % 50 - 25 + row * 37 % 11 - 5).max(0));
    folder.write("site.csv", format!("x,y\n{}", (0..200).map(line).collect::<String>()));
    folder.write("q.csv", format!("x\n{}", (0..50).map(|x| format!("{x}\n")).collect::<String>()));
    let [found, free] = ["", "--target-min=-1000"].map(|flag| {
        folder.run(&format!("train site.csv --target y --independent --recipe equation --out site.model {flag}"));
        numbers(&folder.run("predict q.csv --model site.model").stdout, "prediction")
    });
    assert!(free.iter().any(|&prediction| prediction < 0.0));
    assert_eq!(found, free.iter().map(|prediction| prediction.max(0.0)).collect::<Vec<_>>());
}
