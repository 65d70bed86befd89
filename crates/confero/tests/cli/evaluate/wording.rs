//! What the output says of the protection, of unbounded intervals and of an open question.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Folder, assert_mentions};

const QUICK: &str =
    "rows.csv --target y --site-column site --independent --seeds 1 --budget 50 --width 8 --depth 1 --epochs 3";

/// Two sites, whose target has nothing to do with their column.
fn with_noise(rows: u32) -> Folder {
    let (folder, mut csv) = (Folder::new(), String::from("site,x,y\n"));
    for row in 0..rows {
        let uniform = |step: f64| (f64::from(row * row) * step).fract();
        writeln!(csv, "{},{:.3},{:.3}", ["a", "b"][row as usize % 2], uniform(0.754_877), uniform(0.569_84)).unwrap();
    }
    folder.write("rows.csv", csv);
    folder
}

#[test]
fn unbounded_intervals_stand_beside_the_coverage_and_an_open_question_has_a_next_step() {
    let folder = with_noise(40);
    let line = format!("evaluate {QUICK} --recipe thesis --passes 2 --share exact --level 0.99 --report report.html");
    assert_mentions(&folder.run(&line).stdout, &["100.0% (100.0% unbounded)", "run again with 10 seeds"]);
    assert_mentions(
        &String::from_utf8(folder.read("report.html")).unwrap(),
        &["answer concern", "Whose answers count"],
    );
}

#[test]
fn differential_privacy_is_named() {
    let folder = with_noise(400);
    let bounded = r#""type": "number", "constraints": {"minimum": 0, "maximum": 1}"#;
    folder.write("fields.json", format!(r#"{{"fields": [{{"name": "x", {bounded}}}, {{"name": "y", {bounded}}}]}}"#));
    let line = format!("evaluate {QUICK} --dictionary fields.json --epsilon 8 --json --report report.html");
    let json: Value = serde_json::from_str(&folder.run(&line).stdout).unwrap();
    assert_eq!((json["share"].as_str(), json["epsilon"].as_f64()), (Some("differential"), Some(8.0)));
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert_mentions(&page, &["differentially private for each person, with ε = 8", "is not differentially private"]);
    assert!(!page.contains("exact models"));
}
