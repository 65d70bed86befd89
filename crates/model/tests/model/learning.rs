use std::{f64::consts::TAU, ops::ControlFlow};

use confero_answers::Answerer;
use confero_model::{Model, ModelError, Noise, Recipe, TrainOptions, Training};
use confero_table::{Column, Table};
use confero_task::Measure;

use crate::{ask, quick, random, table, train, with};

fn rmse(model: &Model, test: &Table) -> f64 {
    Measure::RMSE.of(&ask(model, test).mean, &test.get("y").unwrap().numbers())
}

#[test]
fn every_noise_learns_a_curve_under_each_recipe_that_can_bend() {
    for &noise in Noise::ALL {
        for &recipe in Recipe::ALL.iter().filter(|recipe| recipe.to_string() != "equation") {
            let options = TrainOptions {
                noise: Some(noise),
                recipe: Some(recipe),
                learning_rate: Some(3e-3),
                epochs: Some(80),
                ..quick()
            };
            // Predicting the mean would err by 1.2.
            let error = rmse(&train(&table(500, 0), options), &table(500, 1));
            assert!(error < 0.3, "{recipe} with {noise} errs by {error}");
        }
    }
}

#[test]
fn the_profile_tells_the_error_on_new_rows() {
    let model = train(&table(1000, 0), TrainOptions { epochs: Some(60), ..quick() });
    let ratio = model.profile().errors.mean_squared.sqrt() / rmse(&model, &table(2000, 1));
    assert!((0.85..1.2).contains(&ratio), "{ratio}");
}

#[test]
fn p_falls_for_a_target_without_noise_unless_it_is_given() {
    let rows = table(500, 0);
    let (exact, noise) =
        (with(&rows, "y", rows.get("b").unwrap().clone()), with(&rows, "y", Column::Numbers(random(500, 9))));
    let p = |table, p| train(table, TrainOptions { p, epochs: Some(100), ..quick() }).settings().p();
    assert!(p(&exact, None) < 0.05);
    assert_eq!([p(&noise, None), p(&exact, Some(0.3))], [0.1, 0.3]);
}

#[test]
fn a_date_brings_its_weekly_cycle() {
    let days: Vec<f64> = random(800, 0).iter().map(|day| (day * 2000.0).round()).collect();
    let y = Column::Numbers(days.iter().map(|day| (TAU * day / 7.0).sin()).collect());
    let rows = Table::new([("day", Column::Dates(days.iter().map(|day| day * 86_400.0).collect())), ("y", y)]).unwrap();
    assert!(rmse(&train(&rows.take(0..600), quick()), &rows.take(600..800)) < 0.15);
}

#[test]
fn rows_without_a_target_change_nothing() {
    let rows = table(120, 0);
    let mut y = rows.get("y").unwrap().numbers().into_owned();
    y[100..].fill(f64::NAN);
    assert!(
        train(&with(&rows, "y", Column::Numbers(y)), quick()).to_bytes()
            == train(&rows.take(0..100), quick()).to_bytes()
    );
}

#[test]
fn training_stops_when_asked() {
    let (table, settings) = (&table(100, 0), &quick().check().unwrap());
    let training = Training {
        name: "site",
        table,
        target: "y",
        framing: &confero_task::Framing::NONE,
        settings,
        protection: confero_answers::Protection::Exact,
        validation: None,
        progress: &|_| ControlFlow::Break(()),
    };
    assert!(matches!(Model::train(training), Err(ModelError::Stopped)));
}

#[test]
fn a_small_site_is_not_overfitted() {
    // y = a + b, plus noise with a standard deviation of 0.58, beside six columns that do not count.
    let noisy = |rows: usize, seed: u64| {
        let column = |index: u64| random(rows, 10 * seed + index);
        let y = column(0).iter().zip(column(1)).zip(column(9)).map(|((a, b), noise)| a + b + noise).collect();
        let features = (0..8).map(|index| (format!("x{index}"), Column::Numbers(column(index))));
        Table::new(features.chain([("y".to_owned(), Column::Numbers(y))])).unwrap()
    };
    let errors = (0..4).map(|seed| rmse(&train(&noisy(60, seed), quick()), &noisy(1000, 9)));
    let error = errors.sum::<f64>() / 4.0;
    assert!((0.57..0.64).contains(&error), "{error}");
}
