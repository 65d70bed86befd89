//! Files that releases stored, which the script beside them wrote. A new format adds a folder, and leaves the others.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use confero_answers::{Abstention, Answerer, Answers, Profile, Protection, Query};
use confero_model::Model;
use serde_json::Value;

use super::released;
use crate::{
    federation::rig::{Rig, Site, free_port, wait_until},
    support::{Folder, assert_mentions},
};

const FORMATS: [&str; 2] = ["format-1", "format-2"];
const STORED_PORT: &[u8] = b"localhost:29471";

/// A copy of the stored files.
pub fn stored(format: &str) -> Folder {
    stored_at(format, free_port())
}

/// The hub is then at `port`, which has five digits.
fn stored_at(format: &str, port: u16) -> Folder {
    let folder = Folder::new();
    copy(&released(format), &folder.path(""), format!("localhost:{port}").as_bytes());
    folder
}

pub fn models(format: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(released(format)).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "model")).collect();
    assert!(!models.is_empty());
    models
}

fn copy(from: &Path, to: &Path, address: &[u8]) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for name in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name()) {
            copy(&from.join(&name), &to.join(&name), address);
        }
    } else {
        let mut bytes = fs::read(from).unwrap();
        if from.ends_with("audit.json") || from.extension().is_some_and(|it| it == "sqlite") {
            for at in 0..bytes.len() {
                if bytes[at..].starts_with(STORED_PORT) {
                    bytes[at..][..address.len()].copy_from_slice(address);
                }
            }
        }
        fs::write(to, bytes).unwrap();
    }
}

pub fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Other instruction sets round differently.
#[track_caller]
pub fn assert_same_cells(found: &str, stored: &str) {
    let [found, stored] = [found, stored].map(|csv| csv.split([',', '\n']).collect::<Vec<_>>());
    assert_eq!(found.len(), stored.len());
    for (found, stored) in found.into_iter().zip(stored).filter(|(found, stored)| found != stored) {
        let [found, stored] = [found, stored].map(|cell| cell.parse::<f64>().unwrap());
        assert!((found - stored).abs() <= 1e-3 * (stored.abs() + 1e-3), "{found} was {stored}");
    }
}

/// Runs each command in the format's `predictions.json`, and compares what it prints with what it printed then.
pub fn assert_same_predictions(format: &str) {
    let folder = stored(format);
    let runs: BTreeMap<String, String> = serde_json::from_str(&text(&folder, "predictions.json")).unwrap();
    assert!(runs.len() > models(format).len());
    for (line, predictions) in runs {
        assert_same_cells(&folder.run(&line).stdout, &predictions);
    }
}

/// The stored hub, serving.
pub fn stored_hub(format: &str) -> Rig {
    stored_hub_at(format, free_port())
}

pub fn stored_hub_at(format: &str, port: u16) -> Rig {
    let folder = stored_at(format, port);
    let token = text(&folder, "token").trim().to_owned();
    Rig { hub: None, folder, port, url: format!("https://localhost:{port}"), token }.serving("")
}

/// A stored model under the profile that `--share exact` would give it. The stored answers of the hub are that model's.
struct Exact(Profile, Model);

impl Answerer for Exact {
    fn profile(&self) -> &Profile {
        &self.0
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.1.answer(query)
    }
}

pub fn serve_as_exact(rig: &Rig, name: &str) -> Site {
    let model = Model::load(&rig.folder.path(&format!("{name}.model"))).unwrap();
    let site = rig.start_site(name, Exact(Profile { protection: Protection::Exact, ..model.profile().clone() }, model));
    wait_until("the site is online", || site.control.is_online());
    site
}

#[track_caller]
pub fn assert_same_audit(folder: &Folder, site: &str) {
    let audits = [folder.run(&format!("site audit --state {site} --json")).stdout, text(folder, "audit.json")];
    let [found, stored] = audits.map(|json| serde_json::from_str::<Value>(&json).unwrap());
    for (key, value) in stored.as_object().unwrap() {
        assert_eq!(found[key], *value, "{key}");
    }
}

#[test]
fn a_study_is_written_again_from_its_units() {
    for format in FORMATS {
        let folder = stored(format);
        let results = text(&folder, "study/results.csv");
        fs::remove_file(folder.path("study/results.csv")).unwrap();
        assert_mentions(&folder.run("study plan.toml --data . --out study").stderr, &["0 of 1 units"]);
        assert_eq!(text(&folder, "study/results.csv"), results);
    }
}

#[test]
fn a_result_under_the_first_defaults_is_kept_and_not_taken_for_one_under_todays() {
    let folder = stored("default-study-1");
    fs::copy(released("format-1").join("rows.csv"), folder.path("rows.csv")).unwrap();
    assert_mentions(&folder.run("study plan.toml --data . --out study").stderr, &["1 of 1 units"]);
    assert_eq!(fs::read_dir(folder.path("study/units")).unwrap().count(), 2);
}

#[test]
fn a_stored_model_keeps_its_hash_and_loses_nothing_when_it_is_saved_in_the_newest_format() {
    for format in FORMATS {
        let folder = stored(format);
        let north = Model::load(&folder.path("north.model")).unwrap();
        assert_mentions(&text(&folder, "audit.json"), &[&north.profile().hash]);
        for path in models(format) {
            let name = path.file_name().unwrap().to_str().unwrap();
            Model::load(&path).unwrap().save(&folder.path("again.model")).unwrap();
            let predict = |name| folder.run(&format!("predict queries.csv --explain --model {name}")).stdout;
            assert_eq!(predict("again.model"), predict(name), "{path:?}");
        }
    }
}
