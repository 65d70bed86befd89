//! Seeded mutations of a model file. Each must be refused, or give a model that answers without a panic.

use std::sync::LazyLock;

use confero_answers::{Answerer, Query};
use confero_table::{Column, Table};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};

use super::Content;
use crate::{
    Draft, Lesson, Lineage, Model, ModelError, Student, Teacher, TrainOptions, TrainSettings, Training, unwatched,
};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let wave = |step: f64| (0..60).map(|row| if row == 5 { f64::NAN } else { (f64::from(row) * step).sin() }).collect();
    let columns = [
        ("a", Column::Numbers(wave(1.0))),
        ("b", Column::Numbers(wave(1.001))),
        ("day", Column::Dates((0..60).map(|day| f64::from(day) * 86_400.0).collect())),
        ("colour", Column::Levels((0..60).map(|row| Some(["red", "blue"][row % 2])).collect())),
        ("void", Column::Numbers(vec![f64::NAN; 60])),
        ("y", Column::Numbers(wave(0.3))),
    ];
    Table::new(columns).unwrap()
});

static CONTENT: LazyLock<Content> = LazyLock::new(|| learned(&TABLE, 1));

static CLASSIFIER: LazyLock<Content> = LazyLock::new(|| {
    let mut table = TABLE.without(&["y"]).unwrap();
    table.push("y", Column::Levels((0..60).map(|row| Some(["p", "q", "r"][row / 20])).collect())).unwrap();
    learned(&table, 3)
});

static WITH_TREES: LazyLock<Content> = LazyLock::new(|| {
    let mut table = TABLE.without(&["y"]).unwrap().take((0..360).map(|row| row % 60));
    table.push("y", Column::Numbers((0..360).map(|row| f64::from(row % 60 / 6 % 2)).collect())).unwrap();
    let settings = &TrainOptions { width: Some(4), epochs: Some(1), ..TrainOptions::default() }.check().unwrap();
    Model::train(training(&table, settings)).unwrap().content()
});

fn training<'a>(table: &'a Table, settings: &'a TrainSettings) -> Training<'a> {
    let framing = const { &confero_task::Framing::NONE };
    Training {
        name: "site",
        table,
        target: "y",
        framing,
        settings,
        protection: Default::default(),
        validation: None,
        progress: &unwatched,
    }
}

/// A learned model has every part but the trees.
fn learned(table: &Table, outputs: usize) -> Content {
    let settings = &TrainOptions { width: Some(4), epochs: Some(2), ..TrainOptions::default() }.check().unwrap();
    let consensus = (0..60 * outputs).map(|cell| (cell as f64).sin()).collect();
    let lesson = Lesson {
        loss: confero_task::Loss::SquaredError,
        consensus,
        departures: vec![vec![0.0; 60 * outputs]],
        weights: vec![1.0],
        intercepts: Vec::new(),
        events: Vec::new(),
    };
    let student = Student::fit(&TABLE.without(&["y"]).unwrap(), "y", lesson, settings, &unwatched).unwrap();
    let teachers = vec![Teacher { site: "other".into(), model: String::new(), rows: 9, weight: 1.0 }];
    let lineage = Lineage { date: "2031-03-01".into(), queries: 60, teachers, sent: None, benefit: None };
    let content = Draft::new(training(table, settings)).unwrap().taught(&student, lineage, None).unwrap().content();
    assert!(content.header.contains(r#""taught":{"#));
    content
}

/// Someone who forges a file can make its checksum match.
fn forged(content: &Content, change: impl FnOnce(&mut Value)) -> Result<Model, ModelError> {
    let mut header: Value = serde_json::from_str(&content.header).unwrap();
    change(&mut header);
    let forged = Content { header: header.to_string(), parameters: content.parameters.clone() };
    Model::from_bytes(&forged.to_bytes(), "bytes")
}

/// The JSON pointer of every value, but of a long array only the first items.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().take(8).map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().for_each(|(step, child)| pointers(child, format!("{at}/{step}"), found));
    found.push(at);
}

fn mutate(value: &mut Value, how: &Index) {
    let awkward =
        [json!(0), json!(1), json!(-1), json!(7), json!(u64::MAX), json!(1e308), json!(null), json!(""), json!([])];
    match value {
        Value::Array(items) if !items.is_empty() && how.index(3) == 0 => items.push(items[0].clone()),
        Value::Array(items) if how.index(3) == 1 => drop(items.pop()),
        _ => *value = how.get(&awkward).clone(),
    }
}

#[test]
fn a_header_that_safetensors_would_refuse_fits_no_file() {
    let of_quotes = |count| Content { header: "\"".repeat(count), parameters: Vec::new() };
    assert!(of_quotes(1_000).fits_a_file() && !of_quotes(50_000_000).fits_a_file());
}

#[test]
fn a_classifier_whose_parts_are_unsound_is_refused_with_the_cause() {
    let cases = [
        ("/private/site/profile/summary/classification/names/0", json!("a|b"), r#"has a "|" in its name"#),
        ("/private/site/profile/summary/classification/names/0", json!("Q"), "two classes have one name"),
        ("/private/site/profile/summary/classification/counts", json!([1]), "do not match their counts"),
        ("/private/site/profile/summary/classification", json!({ "names": [], "counts": [] }), "there are no classes"),
        (
            "/private/site/profile/summary/classification",
            json!({ "names": ["p", "q"], "counts": [30, 30] }),
            "its calibration is out of range",
        ),
        ("/private/site/calibration/classification/tempering/sharpness", json!(-1), "its calibration is out of range"),
        ("/private/site/calibration", json!({ "regression": { "bounds": {} } }), "do not fit together"),
        ("/framing/task", json!("regression"), "do not fit together"),
    ];
    assert_eq!(forged(&CLASSIFIER, |_| ()).unwrap().profile().summary.labels(), ["p", "q", "r"]);
    for (at, value, cause) in cases {
        let refusal = forged(&CLASSIFIER, |header| *header.pointer_mut(at).unwrap() = value).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{at}: {refusal}");
    }
}

#[test]
fn trees_that_do_not_fit_their_inputs_or_leaves_are_refused() {
    assert!(forged(&WITH_TREES, |_| ()).unwrap().trees().is_some());
    let cases = [("questions/0/0", json!(99)), ("depth", json!(0)), ("depth", json!(9)), ("share", json!(1.5))];
    for (at, value) in cases {
        let change =
            |header: &mut Value| *header["private"]["blend"]["trees"].pointer_mut(&format!("/{at}")).unwrap() = value;
        assert!(forged(&WITH_TREES, change).unwrap_err().to_string().contains("do not fit together"), "{at}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn a_changed_byte_is_refused_or_harmless(at: Index, byte: u8) {
        let mut bytes = CONTENT.to_bytes();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(model) = Model::from_bytes(&bytes, "bytes") {
            prop_assert_eq!(&model.profile().hash, &CONTENT.hash());
        }
    }

    #[test]
    fn a_forged_header_is_refused_or_answers_every_row(which: Index, at: Index, how: Index) {
        let change = |header: &mut Value| {
            let mut found = Vec::new();
            pointers(header, String::new(), &mut found);
            mutate(header.pointer_mut(at.get::<String>(&found)).unwrap(), &how);
        };
        if let Ok(model) = forged([&*CONTENT, &*CLASSIFIER, &*WITH_TREES][which.index(3)], change) {
            let answers = model.answer(Query { rows: &TABLE.take(4..7), uncompared: &["a".to_owned()] });
            prop_assert_eq!(answers.unwrap().mean.len(), 3 * model.profile().summary.width());
        }
    }
}
