//! Differential privacy. Its noise cannot be seeded, so every bound here is many standard errors wide.

use serde_json::Value;

use crate::support::{Folder, assert_mentions, column, site_csv};

const DICTIONARY: &str = r#"{"fields": [
    {"name": "a", "type": "number", "constraints": {"minimum": -10, "maximum": 10}},
    {"name": "b", "type": "number", "constraints": {"minimum": -2, "maximum": 2}},
    {"name": "colour", "type": "string", "categories": ["red", "green", "blue", "black"]},
    {"name": "y", "type": "number", "role": "target", "constraints": {"minimum": -30, "maximum": 30}}
]}"#;
const QUICK: &str = "--dictionary terms.json --width 8 --epochs 3";

fn folder(rows: usize) -> Folder {
    let folder = Folder::new();
    folder.write("terms.json", DICTIONARY);
    folder.write("north.csv", site_csv(rows, 0.0));
    folder
}

fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(line).stdout).unwrap()
}

#[test]
fn the_shared_part_is_new_each_time_and_the_private_one_is_unchanged() {
    let folder = folder(100);
    let train = |flags: &str| {
        folder.run(&format!("train north.csv --out north.model --seed 1 {QUICK} {flags}"));
        (folder.run("predict north.csv --model north.model").stdout, json(&folder, "inspect north.model --json"))
    };
    let [plain, first, second] = ["", "--epsilon 3", "--epsilon 3"].map(train);
    assert!(plain.0 == first.0 && first.0 == second.0);
    assert_ne!(first.1["profile"]["hash"], second.1["profile"]["hash"]);
    assert_mentions(&first.1.to_string(), &["\"epsilon\":3.0", "\"differential\""]);
}

#[test]
fn private_sites_predict_well_and_their_fused_intervals_hold() {
    let folder = folder(1_500);
    folder.write("south.csv", site_csv(1_500, 0.2));
    folder.write("new.csv", site_csv(300, 0.1));
    for site in ["north", "south"] {
        folder.run(&format!("train {site}.csv --out {site}.model --epsilon 3 {QUICK}"));
    }
    let printed = folder.run("predict new.csv --model north.model --model south.model").stdout;
    let [means, lower, upper] = ["prediction", "lower", "upper"].map(|name| column(&printed, name));
    let truths = column(&site_csv(300, 0.1), "y");
    let squares: f64 = truths.iter().zip(means).map(|(truth, mean)| (truth - mean).powi(2)).sum();
    // The target's standard deviation is 1.45.
    assert!((squares / 300.0).sqrt() < 0.6, "{squares}");
    assert!((0..300).filter(|&row| (lower[row]..=upper[row]).contains(&truths[row])).count() > 255);
}

#[test]
fn what_cannot_be_guaranteed_is_refused() {
    let folder = folder(40);
    let refused = |flags: &str| folder.refused(&format!("train north.csv --target y --out north.model {flags}"));
    assert_mentions(&refused("--epsilon 3"), &["dictionary"]);
    for epsilon in ["0", "-1", "nan", "inf"] {
        assert_mentions(&refused(&format!("{QUICK} --epsilon {epsilon}")), &["must be positive"]);
    }
    assert_mentions(&refused(&format!("{QUICK} --epsilon 3 --delta 0.01")), &["delta"]);
    assert_mentions(&refused(&format!("{QUICK} --epsilon 3 --share exact")), &["exact"]);
    folder.write("terms.json", DICTIONARY.replace(r#", "maximum": 2}"#, "}"));
    assert_mentions(&refused(&format!("{QUICK} --epsilon 3")), &["\"b\"", "minimum"]);
    assert!(!folder.path("north.model").exists());
}

#[test]
fn a_site_pays_once_for_each_release_until_its_total_is_spent() {
    let folder = folder(100);
    std::fs::create_dir(folder.path("state")).unwrap();
    folder.write("state/policy.toml", "version = 1\n[budget]\nepsilon = 5\n");
    let ask = |table: &str, out: &str| format!("learn {table} {QUICK} --epsilon 3 --state state --dry-run {out}");
    let answer = |model: &str, out: &str| format!("site answer first.csv --model {model} --state state --out {out}");
    let spent =
        || json(&folder, "site audit --state state --json")["differential_privacy"]["epsilon"].as_f64().unwrap();

    folder.run(&ask("north.csv", "first.csv"));
    folder.write("grown.csv", site_csv(101, 0.0));
    folder.run(&ask("grown.csv --name north", "again.csv"));
    assert_eq!(folder.read("first.csv"), folder.read("again.csv"));
    assert!((spent() - 3.0).abs() < 1e-3);

    for (model, flags) in [("paid.model", "--epsilon 3"), ("next.model", "--epsilon 3"), ("plain.model", "")] {
        folder.run(&format!("train north.csv --out {model} {QUICK} {flags}"));
    }
    folder.run(&answer("paid.model", "one.json"));
    folder.run(&answer("paid.model", "two.json"));
    assert!((spent() - 4.4).abs() < 0.05, "{}", spent());

    assert_mentions(&folder.refused(&ask("grown.csv --model paid.model", "no.csv")), &["allows 5"]);
    assert_mentions(&folder.refused(&ask("grown.csv", "no.csv")), &["allows 5", "nothing has left"]);
    assert_mentions(&folder.refused(&answer("next.model", "no.json")), &["allows 5"]);
    assert_mentions(&folder.refused(&answer("plain.model", "no.json")), &["--epsilon"]);
    assert!(!folder.path("no.csv").exists() && !folder.path("no.json").exists() && spent() < 4.5);
}

#[test]
fn no_cell_decides_how_other_persons_cells_are_read() {
    let folder = folder(0);
    let rows: String = (0..30).map(|row| format!("1.{},0,red,{}\n", 101 + 7 * row, row % 5)).collect();
    folder.write("terms.json", DICTIONARY.replace(r#""maximum": 10}"#, r#""maximum": 5000}"#));
    let train = format!("train north.csv --out north.model {QUICK} --epsilon 3");
    folder.write("north.csv", format!("a,b,colour,y\n{rows}"));
    assert_mentions(&folder.run(&train).stdout, &["1.101 to 1.304"]);
    folder.write("north.csv", format!("a,b,colour,y\n{rows}\"0,5\",0,red,1\n"));
    assert_mentions(&folder.refused(&train), &["--decimal"]);
}

#[test]
fn rust_refuses_a_column_that_was_read_as_other_rows_suggest() {
    use confero::{Dictionary, Model, Table, Training};

    let folder = folder(100);
    let dictionary = Dictionary::read(folder.path("terms.json")).unwrap();
    let training = Training::new("north", "y").dictionary(&dictionary).width(8).epochs(3);
    let train = |text: String, training: &Training| {
        folder.write("rows", text);
        Model::train(&Table::read(folder.path("rows")).unwrap(), training).map(drop).map_err(|it| it.to_string())
    };
    let csv = |first: &str| {
        (0..60).fold(format!("a;b;colour;y\n{first};0;red;0\n"), |csv, row| {
            csv + &format!("1,{row:03};1;red;{}\n", row % 9)
        })
    };
    let line =
        |row: usize| format!("{{\"a\": {}, \"b\": 1, \"colour\": \"red\", \"y\": {}}}\n", row as f64 / 9.0, row % 9);
    let lines: String = (0..60).map(line).collect();
    let private = training.clone().epsilon(3.0).independent();
    for text in [csv("0,5"), lines.clone() + "{\"b\": 1, \"colour\": \"red\", \"y\": 2}\n"] {
        assert_eq!(train(text.clone(), &training), Ok(()));
        assert_mentions(&train(text, &private).unwrap_err(), &["column \"a\"", "other rows suggest"]);
    }
    assert_eq!(train(lines, &private), Ok(()));
}
