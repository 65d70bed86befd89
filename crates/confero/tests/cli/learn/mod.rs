//! `confero learn` from model files.

mod classes;
mod queries;
mod teachers;

use std::fmt::Write;

use confero_net::Key;
use confero_smooth::standard_normal;
use serde_json::Value;

use crate::support::{Folder, assert_mentions};

const QUICK: &str = "--width 32 --epochs 30 --learning-rate 0.01";
const NOISE: f64 = 0.3;

/// What most sites here follow. Forty rows are too few to find it.
fn signal([a, b, c, _]: [f64; 4]) -> f64 {
    (2.0 * a).sin() + b * c + 0.5 * a
}

/// Columns a to d are standard normal, and y is `target` of them and of a standard normal error.
fn csv(rows: usize, seed: u64, target: impl Fn([f64; 4], f64) -> f64) -> String {
    let mut rng = Key::new(seed).rng();
    let mut csv = String::from("a,b,c,d,y\n");
    for _ in 0..rows {
        let [a, b, c, d, error] = [(); 5].map(|()| standard_normal(&mut rng));
        writeln!(csv, "{a},{b},{c},{d},{}", target([a, b, c, d], error)).unwrap();
    }
    csv
}

fn with_signal(rows: usize, seed: u64) -> String {
    csv(rows, seed, |row, error| signal(row) + NOISE * error)
}

fn train(folder: &Folder, name: &str, csv: String) {
    folder.write(&format!("{name}.csv"), csv);
    folder.run(&format!("train {name}.csv --target y --out {name}.model {QUICK}"));
}

/// A member of 40 rows, two teachers of 500, and new rows in test.csv.
fn consortium() -> Folder {
    let folder = Folder::new();
    train(&folder, "member", with_signal(40, 0));
    train(&folder, "east", with_signal(500, 1));
    train(&folder, "west", with_signal(500, 2));
    folder.write("test.csv", with_signal(1000, 3));
    folder
}

fn learn_line(teachers: &str) -> String {
    let models: String = teachers.split(' ').map(|site| format!(" --model {site}.model")).collect();
    format!("learn member.csv --target y --out learned.model --budget 1500 {QUICK}{models}")
}

fn learn(folder: &Folder, teachers: &str) -> Value {
    serde_json::from_str(&folder.run(&(learn_line(teachers) + " --json")).stdout).unwrap()
}

/// The RMSE and the coverage of a model on test.csv.
fn score(folder: &Folder, model: &str) -> (f64, f64) {
    let printed = folder.run(&format!("predict test.csv --model {model}.model --keep y")).stdout;
    let number = |cell: &str| cell.trim_start_matches('\'').parse::<f64>().unwrap();
    let rows: Vec<Vec<f64>> =
        printed.lines().skip(1).map(|line| line.split(',').take(4).map(number).collect()).collect();
    let squares: f64 = rows.iter().map(|row| (row[1] - row[0]).powi(2)).sum();
    let covered = rows.iter().filter(|row| (row[2]..=row[3]).contains(&row[0])).count();
    ((squares / rows.len() as f64).sqrt(), covered as f64 / rows.len() as f64)
}

#[test]
fn a_small_member_learns_the_law_and_is_told_so() {
    let folder = consortium();
    let summary = learn(&folder, "east west member");
    let (error, coverage) = score(&folder, "learned");
    assert!(error < 0.6 * score(&folder, "member").0 && error < 1.5 * NOISE, "{error}");
    assert!((0.82..0.98).contains(&coverage), "{coverage}");

    let verdict = &summary["verdict"];
    assert_eq!((&verdict["finding"], &verdict["rows"]), (&"helps".into(), &40.into()));
    assert!((0.7..1.4).contains(&(verdict["rmse_learned"].as_f64().unwrap() / error)), "{verdict}");
    assert!(summary["teachers"].as_array().unwrap().iter().all(|teacher| teacher["helped"] == true), "{summary}");
    assert_eq!(summary["absent"], serde_json::json!([{ "site": "member", "reason": "it is the member's own" }]));

    folder.write("member.csv", with_signal(40, 0) + "0,0,0,0,9999\n");
    let warnings = folder.run(&learn_line("east west")).stderr;
    assert_mentions(&warnings, &["9999 in data row 41", "left out", "--target-max"]);
    let (with_slip, coverage) = score(&folder, "learned");
    assert!(with_slip < 1.1 * error && (0.82..0.98).contains(&coverage), "{with_slip} and {coverage}");
}

#[test]
fn the_model_depends_on_the_seed_and_the_answers_alone_and_tells_its_teachers() {
    let folder = consortium();
    let bytes = |line: String| {
        assert!(folder.command(&line).env("SOURCE_DATE_EPOCH", "86400").output().unwrap().status.success());
        folder.read("learned.model")
    };
    assert!(bytes(learn_line("east west") + " --threads 1") == bytes(learn_line("west east") + " --threads 3"));
    assert_mentions(&folder.run("inspect learned.model").stdout, &["learned on 1970-01-02", r#""west", with "#]);
    assert_mentions(&folder.refused("site serve --model learned.model --state none"), &["hear their own answers"]);
    let line = "learn east.csv --target y --out again.model --model learned.model";
    assert_mentions(&folder.refused(line), &["hear their own answers"]);
}

#[test]
fn without_a_teacher_an_existing_model_stays() {
    let folder = Folder::new();
    train(&folder, "member", with_signal(40, 0));
    train(&folder, "renamed", with_signal(40, 0));
    folder.write("learned.model", "earlier");
    let refusal = folder.refused(&learn_line("member renamed"));
    assert_mentions(&refusal, &["no other site", "\"renamed\" is left out: it was trained on the member's own rows"]);
    folder.run(&format!("train member.csv --target d --name other --out other.model {QUICK}"));
    assert_mentions(&folder.refused(&learn_line("other")), &[r#"predict "d", and the member "y""#]);
    assert_eq!(folder.read("learned.model"), b"earlier");
}
