//! `confero privacy`. tests/test_reports.py opens its page in a browser.

use std::fmt::Write;

use confero_net::Key;
use confero_smooth::standard_normal;
use serde_json::Value;

use crate::support::{Folder, Printed, assert_mentions};

/// With `visits` rows of each person, and a column that no model should read.
fn patients(persons: usize, visits: usize) -> String {
    let mut rng = Key::new(0).rng();
    let mut csv = String::from("patient,note,age,weight,ward,dose\n");
    for person in 0..persons {
        let [age, weight, own] = [(); 3].map(|()| standard_normal(&mut rng));
        for visit in 0..visits {
            let dose = 30.0 + 3.0 * weight - age + 2.0 * own + 0.3 * standard_normal(&mut rng);
            let (age, weight, ward) = (60.0 + 10.0 * age, 75.0 + 10.0 * weight, 1 + person % 3);
            writeln!(csv, "Erika {person},{},{age:.1},{weight:.1},{ward},{dose:.2}", visit % 2).unwrap();
        }
    }
    csv
}

fn trained(csv: &str, flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("own.csv", csv);
    let quick = "--width 8 --depth 1 --epochs 5";
    folder
        .run(&format!("train own.csv --target dose --ignore note --categorical ward --out own.model {quick} {flags}"));
    folder
}

fn audited(folder: &Folder, status: i32) -> (Value, String) {
    let output = folder.command("privacy own.csv --model own.model --json --report page.html").output().unwrap();
    let json = serde_json::from_str(&Printed::expecting(status, output).stdout).unwrap();
    (json, String::from_utf8(folder.read("page.html")).unwrap())
}

#[test]
fn an_exact_model_fails_since_an_added_person_shows() {
    let folder = trained(&patients(90, 1), "--ignore patient --share exact");
    let (found, page) = audited(&folder, 3);
    let added = &found["attacks"][3];
    assert_eq!([&added["attack"], &added["source"]], ["added", "answers"]);
    assert!(added["lower"].as_f64().unwrap() > 0.9 && added["chance"].as_f64().unwrap() < 0.4, "{added}");
    assert_mentions(&page, &["No: it fails the audit.", "without protection"]);

    let table = confero::Table::read(folder.path("own.csv")).unwrap();
    let in_rust = confero::Model::load(folder.path("own.model")).unwrap().audit(&table).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&in_rust.json).unwrap(), found);
}

#[test]
fn a_protected_model_passes_and_persons_are_counted() {
    let (found, page) = audited(&trained(&patients(60, 3), ""), 0);
    assert_eq!([&found["persons"], &found["rows"]], [60, 180]);
    assert_eq!(found["attacks"].as_array().unwrap().len(), 8);
    assert_mentions(&page, &["Yes: it passes the audit.", "the predicted value", "knows the seed and every other row"]);
    assert!(!page.contains("Erika"));
}

#[test]
fn another_table_and_one_of_too_few_persons_are_refused() {
    let own = patients(40, 1);
    let folder = trained(&own, "--ignore patient");
    let age = own.lines().nth(5).unwrap().split(',').nth(2).unwrap();
    let cases = [
        (patients(41, 1), "it has 41 rows to train on, and the model had 40"),
        (own.replacen(age, "33.3", 1), "holds other values"),
        (own.replace("weight", "mass"), "no column \"weight\""),
    ];
    for (csv, cause) in cases {
        folder.write("other.csv", csv);
        assert_mentions(&folder.refused("privacy other.csv --model own.model"), &[cause]);
    }
    let refusal = trained(&patients(16, 1), "--ignore patient").refused("privacy own.csv --model own.model");
    assert_mentions(&refusal, &["16 persons", "needs 20"]);
}
