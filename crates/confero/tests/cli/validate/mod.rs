//! `confero validate` with model files.

mod card;
mod clinical;
mod findings;

use std::fmt::Write;

use confero_net::Key;
use confero_smooth::standard_normal;
use serde_json::Value;

use crate::support::{Folder, Printed, assert_mentions};

const QUICK: &str = "--recipe thesis --width 16 --depth 1 --epochs 60 --learning-rate 0.02 --passes 4 --p 0.02";

#[derive(Clone)]
struct Patient {
    person: usize,
    weight: f64,
    age: f64,
    noise: f64,
    ward: &'static str,
    dose: f64,
}

/// The dose bends with the weight and falls a little with age. Its noise has the deviation 1.
fn patients(rows: usize, seed: u64) -> Vec<Patient> {
    let mut random = Key::new(seed).rng();
    let patient = |person: usize| {
        let [weight, age, noise, error] = [(); 4].map(|()| standard_normal(&mut random));
        let dose = 30.0 + 4.0 * weight + 4.0 * weight.abs() - 1.5 * age + error;
        let ward = ["east", "west", "north"][person % 3];
        Patient { person, weight: 75.0 + 10.0 * weight, age: 60.0 + 10.0 * age, noise, ward, dose }
    };
    (0..rows).map(patient).collect()
}

fn csv(patients: &[Patient]) -> String {
    let mut csv = String::from("person,seen,weight,age,noise,ward,dose,need\n");
    for (row, Patient { person, weight, age, noise, ward, dose }) in patients.iter().enumerate() {
        let (month, need) = (1 + 4 * row / patients.len(), if *dose > 32.0 { "high" } else { "low" });
        writeln!(csv, "p{person},2031-0{month}-15,{weight:.3},{age:.3},{noise:.3},{ward},{dose:.3},{need}").unwrap();
    }
    csv.replace("NaN", "")
}

/// It holds `old.csv`, `old.model` that was trained on it, and `new.csv`.
fn folder(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("old.csv", csv(&patients(300, 0)));
    folder.write("new.csv", csv(&patients(300, 1)));
    folder.run(&format!("train old.csv --ignore seen --out old.model {QUICK} {flags}"));
    folder
}

fn of_doses() -> Folder {
    folder("--target dose --ignore need --ignore person")
}

fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("validate {line} --json")).stdout).unwrap()
}

fn answer<'a>(found: &'a Value, topic: &str) -> &'a str {
    found["verdict"].as_array().unwrap().iter().find(|it| it["topic"] == topic).unwrap()["answer"].as_str().unwrap()
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_limit_sets_the_exit_status_and_costs_no_output() {
    let folder = of_doses();
    let line = "validate new.csv --model old.model --truth dose --budget 0";
    let within = folder.run(&format!("{line} --max-error 3 --min-coverage 0.8 --max-unfamiliar 0.1")).stdout;
    assert_mentions(&within, &["Is it within the limits that were set? Yes."]);
    for (limit, cause) in [
        ("--max-error 0.5", "may be at most 0.5"),
        ("--min-coverage 0.99", "must be at least 99%"),
        ("--level 0.9999 --min-coverage 0.9", "unbounded"),
    ] {
        let past =
            Printed::expecting(3, folder.command(&format!("{line} {limit} --json --report c.html")).output().unwrap());
        assert_mentions(&past.stderr, &[cause]);
        assert_eq!(serde_json::from_str::<Value>(&past.stdout).unwrap()["passed"], false);
        assert_mentions(str::from_utf8(&folder.read("c.html")).unwrap(), &[cause]);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = of_doses();
    folder.write("few.csv", csv(&patients(12, 1)));
    folder.write("lacking.csv", csv(&patients(30, 1)).replace("weight", "mass"));
    for (flags, cause) in [
        ("new.csv --truth doses", r#"no column "doses"; the columns are "person", "seen""#),
        ("new.csv --by sex", r#"no column "sex""#),
        ("new.csv --truth age", "the sites need it as a feature"),
        ("new.csv --truth dose --by dose", "cannot be both the truth and"),
        ("new.csv --truth need", r#""need""#),
        ("new.csv --group ward", "into 3 groups"),
        ("new.csv --categorical age", "is not among the columns of subgroups"),
        ("new.csv --min-rows 1", "must be 5 or more"),
        ("new.csv --max-error 1", "needs the true values"),
        ("new.csv --truth dose --min-coverage 90", "a share from 0 to 1"),
        ("new.csv --report new.csv", "would replace"),
        ("few.csv --truth dose", "12 rows with a truth"),
        ("lacking.csv", r#"no column "weight""#),
    ] {
        assert_mentions(&folder.refused(&format!("validate {flags} --model old.model")), &[cause]);
    }
}

#[test]
fn the_result_depends_on_neither_the_threads_nor_the_front_door() {
    let folder = of_doses();
    let line = "validate new.csv --model old.model --truth dose --by ward --budget 2000 --json";
    let [one, three] = [1, 3].map(|threads| folder.run(&format!("{line} --threads {threads}")).stdout);
    let table = confero::Table::read(folder.path("new.csv")).unwrap();
    let federation = confero::Federation::new([confero::Model::load(folder.path("old.model")).unwrap()]).unwrap();
    let validation = confero::Validation::default().truth("dose").by("ward").budget(2000);
    assert_eq!(one, three);
    assert_eq!(one, validation.of_federation(&table, &federation).unwrap().json);
}
