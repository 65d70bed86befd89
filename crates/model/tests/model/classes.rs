//! Models of classes.

use confero_model::{Noise, Recipe};

use super::*;

/// `table`, with the class that `name` gives for a row's number and its place.
fn labelled(rows: usize, seed: u64, name: impl Fn(f64, usize) -> String) -> Table {
    let table = table(rows, seed);
    let numbers = table.column("y").unwrap().numbers();
    with(&table, "y", levels((0..rows).map(|row| name(numbers[row], row))))
}

fn graded(rows: usize, seed: u64) -> Table {
    labelled(rows, seed, |y, _| {
        if y < 1.0 {
            "low"
        } else if y < 2.0 {
            "middle"
        } else {
            "high"
        }
        .into()
    })
}

/// `[rows]`: the probability that the model gives to the class that each row has.
fn chances_of_truth(model: &Model, rows: &Table) -> Vec<f64> {
    let (names, answers) = (model.profile().summary.labels(), ask(model, rows));
    let position = |text: &String| names.iter().position(|name| name == text).unwrap();
    let truths = rows.column("y").unwrap().levels().map(0, position);
    answers.mean.chunks(names.len()).zip(truths).map(|(row, truth)| row[truth]).collect()
}

fn log_loss(model: &Model, rows: &Table) -> f64 {
    chances_of_truth(model, rows).iter().map(|chance| -chance.ln()).sum::<f64>() / rows.rows() as f64
}

#[test]
fn both_recipes_and_every_noise_learn_three_classes() {
    let (rows, new_rows) = (graded(200, 0), graded(300, 1));
    let thesis =
        TrainOptions { recipe: Some("thesis".parse::<Recipe>().unwrap()), learning_rate: Some(0.01), ..quick() };
    let each_noise = Noise::ALL.iter().map(|&noise| TrainOptions { noise: Some(noise), ..thesis });
    for options in each_noise.chain([quick()]) {
        let model = train(&rows, options);
        let plain = model.profile().summary.plain_error();
        let (found, told) = (log_loss(&model, &new_rows), model.log_loss().unwrap());
        assert!(found < 0.45 * plain && (found - told).abs() < 0.2, "{options:?}: {found}, told {told}, of {plain}");
        assert!(ask(&model, &new_rows).uncertainty.unwrap().iter().any(|&u| u > 1e-4));
    }
}

#[test]
fn a_stored_classifier_answers_as_before() {
    let rows = graded(60, 0);
    let model = train(&rows, quick());
    let read = Model::from_bytes(&model.to_bytes(), "bytes").unwrap();
    assert_eq!((read.profile(), read.log_loss()), (model.profile(), model.log_loss()));
    assert_eq!(ask(&read, &rows), ask(&model, &rows));
    assert_eq!(ask(&read, &rows.take(7..8)).mean, ask(&model, &rows).mean[21..24]);
}

#[test]
fn spellings_of_one_class_make_a_site_that_repeats_it() {
    let model = train(&labelled(20, 0, |_, row| ["Flu", "FLU", "flu"][row % 3].into()), quick());
    assert_eq!(model.profile().summary.labels(), ["Flu"]);
    assert_eq!(ask(&model, &table(3, 1)).mean, [1.0; 3]);
    assert!(model.warnings()[0].cause.contains("can only repeat it"));
}

#[test]
fn a_class_of_one_row_stays_rare_and_spoils_no_other() {
    let name = |y: f64| if y < 1.5 { "low" } else { "high" }.to_owned();
    let model = train(&labelled(100, 0, |y, row| if row == 9 { "odd".into() } else { name(y) }), quick());
    let new_rows = labelled(300, 1, |y, _| name(y));
    let rare = ask(&model, &new_rows).mean.iter().skip(2).step_by(3).sum::<f64>() / 300.0;
    assert!((0.001..0.03).contains(&rare) && log_loss(&model, &new_rows) < 0.3, "{rare}");
    assert!(model.warnings()[0].cause.contains(r#""odd" (1)"#));
}

#[test]
fn at_a_prevalence_of_one_percent_the_risks_are_calibrated_and_single_out_the_events() {
    let events = |rows, seed| {
        let (table, chance) = (table(rows, seed), random(rows, 100 + seed));
        let b = table.column("b").unwrap().numbers();
        let is_event = |row: usize| (chance[row] + 1.0) / 2.0 < 0.1 * (5.0 * (b[row] - 1.0)).exp();
        with(&table, "y", levels((0..rows).map(|row| if is_event(row) { "yes" } else { "no" })))
    };
    let model = train(&events(1_500, 0), TrainOptions { epochs: Some(10), ..quick() });
    let new_rows = events(5_000, 1);
    let risk = ask(&model, &new_rows).mean.iter().skip(1).step_by(2).sum::<f64>() / 5_000.0;
    let of_events: Vec<f64> = chances_of_truth(&model, &new_rows).into_iter().filter(|&chance| chance < 0.5).collect();
    let risk_of_events = of_events.iter().sum::<f64>() / of_events.len() as f64;
    let seen = model.profile().summary.counts()[1] as f64 / 1_500.0;
    assert!((risk / seen - 1.0).abs() < 0.25 && risk_of_events > 2.5 * risk, "{seen}, {risk}, {risk_of_events}");
}

#[test]
fn a_hundred_classes_are_told_apart() {
    let cells = |rows: usize| {
        let noise = random(rows, rows as u64);
        let digit =
            |place: usize| Column::Numbers((0..rows).map(|row| (row / place % 10) as f64 + 0.1 * noise[row]).collect());
        Table::new([("a", digit(1)), ("b", digit(10)), ("y", levels((0..rows).map(|row| format!("c{}", row % 100))))])
            .unwrap()
    };
    let recipe = Some("thesis".parse().unwrap());
    let model = train(&cells(1_000), TrainOptions { recipe, learning_rate: Some(0.01), p: Some(0.01), ..quick() });
    assert!(log_loss(&model, &cells(200)) < 0.25 * 100f64.ln());
}
