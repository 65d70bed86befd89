//! What the files of format 3 must still do. Only model files changed with it.

use std::{collections::BTreeMap, env, fs};

use confero_model::Model;

use super::{
    released,
    stored::{assert_same_predictions, models, stored},
};

const READING: &str = "--missing -999 --categorical code --date-order day-first --width 8";

/// Makes the samples from the table of format 2, and from a staircase, which trees follow better than networks do.
fn record() {
    let folder = stored("format-2");
    let step = |row: u32| format!("{},{},{}\n", row % 97, row % 89, row % 97 / 12 * 5 % 3 + row % 89 / 22 % 2);
    folder.write("steps.csv", format!("size,gappy,y\n{}", (0..1000).map(step).collect::<String>()));
    let numbers = format!("rows.csv --target y --ignore kind {READING}");
    let classes = format!("rows.csv --target kind --ignore y --ignore person {READING}");
    let samples = [
        ("grouped", format!("train {numbers} --group person --target-min 0 --target-max 60")),
        ("timed", format!("train {numbers} --ignore person --time day --noise variational")),
        ("thesis", format!("train {numbers} --ignore person --recipe thesis --noise dropconnect")),
        ("classes", format!("train {classes}")),
        ("steps", "train steps.csv --target y --width 8 --depth 1".to_owned()),
        ("steps-of-classes", "train steps.csv --target y --width 8 --depth 1 --task classification".to_owned()),
        ("pupil", format!("learn {numbers} --ignore person --budget 500 --model south.model")),
        ("pupil-of-classes", format!("learn {classes} --budget 500 --model two-classes.model")),
    ];
    let mut files = vec!["queries.csv".to_owned(), "predictions.json".to_owned()];
    let mut federations = vec!["grouped.model timed.model thesis.model".to_owned()];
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
