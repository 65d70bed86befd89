//! Asking whether to federate.

mod approaches;
mod framing;
mod input;
mod units;
mod verdict;
mod wording;

use serde_json::Value;

use crate::{study::sites_csv, support::Folder};

const QUICK: &str = "evaluate data.csv --target y --recipe thesis --width 16 --epochs 40 --learning-rate 0.01 --budget 300 --share exact";

fn folder_of(sites: &[(&str, usize, f64)]) -> Folder {
    let folder = Folder::new();
    folder.write("data.csv", sites_csv(sites));
    folder
}

fn evaluate(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("{QUICK} --json {flags}")).stdout).unwrap()
}

fn approach<'a>(evaluation: &'a Value, name: &str) -> &'a Value {
    evaluation["approaches"].as_array().unwrap().iter().find(|approach| approach["name"] == name).unwrap()
}

fn rmse(evaluation: &Value, name: &str) -> f64 {
    approach(evaluation, name)["rmse"]["mean"].as_f64().unwrap()
}

/// Of `approach` over `base`: `overall`, and `sites`.
fn comparison<'a>(evaluation: &'a Value, approach: &str, base: &str) -> &'a Value {
    let mut all = evaluation["comparisons"].as_array().unwrap().iter();
    all.find(|found| found["approach"] == approach && found["base"] == base).unwrap()
}

fn verdict(evaluation: &Value) -> String {
    let sentences = evaluation["verdict"].as_array().unwrap().iter();
    sentences.map(|sentence| sentence.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

/// Passes each target of `data.csv` through `change`, with its line's number from 1 below the header, and its site.
fn change_targets(folder: &Folder, change: impl Fn(usize, &str, f64) -> f64) {
    let csv = String::from_utf8(folder.read("data.csv")).unwrap();
    let mut changed = String::from("site,a,b,colour,y\n");
    for (number, line) in csv.lines().enumerate().skip(1) {
        let (features, target) = line.rsplit_once(',').unwrap();
        let site = features.split('"').nth(1).unwrap();
        changed += &format!("{features},{}\n", change(number, site, target.parse().unwrap()));
    }
    folder.write("data.csv", changed);
}
