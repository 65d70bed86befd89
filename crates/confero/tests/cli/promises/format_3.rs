//! What the model files of format 3 must still do.

use std::{collections::BTreeMap, env, fs};

use confero_model::Model;

use super::{
    released,
    stored::{assert_same_predictions, models, stored},
};

const READING: &str = "--missing -999 --categorical code --date-order day-first --width 8";

/// Every kind of cell that a model remembers how to read, and noise that grows with `size`.
fn visits(first: usize, rows: usize) -> String {
    let line = |row: usize| {
        let size = 0.5 + (row * 37 % 110) as f64 / 20.0;
        let y = 5.0 + 2.0 * size + (row % 3) as f64 + ((row * row) as f64).sin().powi(4) * size * size / 4.0;
        let size = if size < 1.0 { "<1".to_owned() } else { format!("{size:.2}") };
        let gappy = [(7, ""), (13, "-999")].iter().find(|(every, _)| row.is_multiple_of(*every));
        let gappy = gappy.map_or((row % 11).to_string(), |(_, cell)| (*cell).to_owned());
        let day = format!("{:02}/{:02}/2024", 1 + row % 14 * 2, 1 + row / 14);
        let (colour, code) = (["red", "green", "None"][row % 3], ["250.1", "250.10"][row * 5 % 7 % 2]);
        let kind = ["low", "middle", "high"][usize::from(y > 11.0) + usize::from(y > 16.0)];
        format!("{},{size},{gappy},{day},{colour},{code},{kind},{y:.2}\n", row / 2)
    };
    format!("person,size,gappy,day,colour,code,kind,y\n{}", (first..first + rows).map(line).collect::<String>())
}

fn record() {
    let folder = stored("format-2");
    folder.write("rows.csv", visits(0, 120));
    folder.write("few.csv", visits(120, 40));
    // Trees follow a staircase better than narrow networks do.
    let step = |row: u32| format!("{},{},{}\n", row % 97, row % 89, row % 97 / 12 * 5 % 3 + row % 89 / 22 % 2);
    folder.write("steps.csv", format!("size,gappy,y\n{}", (0..1000).map(step).collect::<String>()));
    let followed =
        |row: u32| format!("{},{},{},{}\n", row % 7, row % 11, 1 + row * 37 % 90 / (1 + row % 7), row % 3 % 2);
    folder.write("times.csv", format!("size,gappy,y,seen\n{}", (0..150).map(followed).collect::<String>()));
    let field = |name: &str| {
        format!(r#"{{"name": "{name}", "type": "number", "constraints": {{"minimum": 0, "maximum": 99}}}}"#)
    };
    folder.write("terms.json", format!(r#"{{"fields": [{}]}}"#, ["size", "gappy", "y"].map(field).join(",")));
    let numbers = format!("--target y --ignore kind {READING}");
    let classes = format!("--target kind --ignore y --ignore person {READING}");
    let samples = [
        ("grouped", format!("train rows.csv {numbers} --group person --target-min 0 --target-max 60")),
        ("timed", format!("train rows.csv {numbers} --ignore person --time day --noise variational")),
        ("thesis", format!("train rows.csv {numbers} --ignore person --recipe thesis --noise dropconnect")),
        ("classes", format!("train rows.csv {classes}")),
        ("steps", "train steps.csv --target y --width 8 --depth 1".to_owned()),
        ("steps-of-classes", "train steps.csv --target y --width 8 --depth 1 --task classification".to_owned()),
        ("events", "train times.csv --target y --event seen --width 8".to_owned()),
        ("equation", format!("train rows.csv {classes} --recipe equation")),
        ("described", "train steps.csv --target y --width 8 --depth 1 --dictionary terms.json".to_owned()),
        ("epsilon", "train steps.csv --target y --width 8 --depth 1 --dictionary terms.json --epsilon 3".to_owned()),
        ("pupil", format!("learn few.csv {numbers} --ignore person --budget 500 --model timed.model")),
        ("pupil-of-classes", format!("learn few.csv {classes} --budget 500 --model classes.model")),
    ];
    let mut files = vec!["queries.csv".to_owned(), "predictions.json".to_owned()];
    let mut federations = vec![
        "grouped.model --model timed.model --model thesis.model".to_owned(),
        "epsilon.model --model described.model".to_owned(),
    ];
    for (name, line) in samples {
        folder.run(&format!("{line} --name {name} --out {name}.model"));
        files.push(format!("{name}.model"));
        federations.push(format!("{name}.model"));
    }
    let lines = federations.iter().map(|models| format!("predict queries.csv --explain --level 0.8 --model {models}"));
    let runs: BTreeMap<_, _> = lines.map(|line| (line.clone(), folder.run(&line).stdout)).collect();
    folder.write("predictions.json", serde_json::to_string_pretty(&runs).unwrap() + "\n");
    fs::create_dir(released("format-3")).unwrap();
    for name in files {
        fs::copy(folder.path(&name), released("format-3").join(name)).unwrap();
    }
}

#[test]
fn models_give_the_answers_that_they_gave_and_are_saved_as_the_bytes_that_they_were() {
    // Samples that exist never change.
    if !released("format-3").exists() {
        assert!(env::var_os("CONFERO_RECORD").is_some(), "there are no samples yet: run with CONFERO_RECORD=1");
        record();
    }
    assert_same_predictions("format-3");
    for path in models("format-3") {
        assert!(Model::load(&path).unwrap().to_bytes() == fs::read(&path).unwrap(), "{path:?}");
    }
}
