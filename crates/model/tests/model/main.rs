//! Models through their public interface.

mod answers;
mod awkward_tables;
mod classes;
mod intervals;
mod learning;
mod recipe;
mod sharing;

use confero_answers::{Answerer, Answers, Query};
use confero_model::{Model, TrainOptions, Training, unwatched};
use confero_net::Key;
use confero_table::{Column, Table};
use rand::RngExt;

/// Uniform on (−1, 1).
fn random(rows: usize, seed: u64) -> Vec<f64> {
    let mut rng = Key::new(seed).rng();
    (0..rows).map(|_| 2.0 * rng.random::<f64>() - 1.0).collect()
}

fn levels(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Column {
    Column::Levels(texts.into_iter().map(Some).collect())
}

/// `y = 3 a² + b`, plus 1 for red, plus noise with a standard deviation of 0.058.
fn table(rows: usize, seed: u64) -> Table {
    let [a, b, noise] = [0, 1, 2].map(|column| random(rows, 3 * seed + column));
    let y = (0..rows).map(|row| 3.0 * a[row].powi(2) + b[row] + f64::from(row % 2 == 0) + 0.1 * noise[row]).collect();
    let colour = levels((0..rows).map(|row| ["red", "blue"][row % 2]));
    Table::new([("a", Column::Numbers(a)), ("b", Column::Numbers(b)), ("colour", colour), ("y", Column::Numbers(y))])
        .unwrap()
}

/// `table` with the column `name` replaced or added.
fn with(table: &Table, name: &str, column: Column) -> Table {
    let mut table = table.filter_columns(|other| other != name);
    table.push(name, column).unwrap();
    table
}

fn quick() -> TrainOptions {
    TrainOptions { width: Some(32), epochs: Some(30), ..TrainOptions::default() }
}

fn train(table: &Table, options: TrainOptions) -> Model {
    let settings = &options.check().unwrap();
    Model::train(Training {
        name: "site",
        table,
        target: "y",
        framing: &confero_task::Framing::NONE,
        settings,
        protection: confero_answers::Protection::Exact,
        validation: None,
        progress: &unwatched,
    })
    .unwrap()
}

/// Also checks that every answer is finite.
fn ask(model: &Model, rows: &Table) -> Answers {
    let answers = model.answer(Query { rows, uncompared: &[] }).unwrap();
    answers.check(model.profile(), rows.rows()).unwrap();
    answers
}
