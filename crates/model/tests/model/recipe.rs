//! What recipe `default` chooses for a table.

use confero_model::{Model, TrainOptions};
use confero_table::{Column, Table};

use crate::{ask, levels, quick, random, table, train, with};

/// A board of 4 by 4 squares that are 0 and 1 in turn, plus `noise` times a uniform number.
fn board(rows: usize, seed: u64, noise: f64) -> (Table, Vec<f64>) {
    let [a, b, errors] = [0, 1, 2].map(|column| random(rows, 3 * seed + column));
    let square = |row: usize| ((2.0 * a[row]).floor() + (2.0 * b[row]).floor()).rem_euclid(2.0);
    let y: Vec<f64> = (0..rows).map(|row| square(row) + noise * errors[row]).collect();
    let columns = [("a", Column::Numbers(a)), ("b", Column::Numbers(b)), ("y", Column::Numbers(y.clone()))];
    (Table::new(columns).unwrap(), y)
}

fn squared_error(model: &Model, rows: &Table, truths: &[f64]) -> f64 {
    let means = ask(model, rows).mean;
    means.iter().zip(truths).map(|(mean, truth)| (mean - truth).powi(2)).sum::<f64>() / truths.len() as f64
}

#[test]
fn trees_follow_steps_and_come_back_from_the_file() {
    let model = train(&board(1_000, 0, 0.1).0, TrainOptions { width: Some(8), epochs: Some(5), ..quick() });
    let (new, truths) = board(500, 1, 0.1);
    // The target's variance is 0.25.
    assert!(model.trees().unwrap().1 > 0.8 && squared_error(&model, &new, &truths) < 0.03);
    let read = Model::from_bytes(&model.to_bytes(), "bytes").unwrap();
    assert_eq!(ask(&read, &new), ask(&model, &new));
    assert_eq!(ask(&model, &new.take(77..78)).mean[0], ask(&model, &new).mean[77]);
}

#[test]
fn trees_part_two_classes() {
    let (rows, y) = board(1_000, 0, 0.0);
    let rows = with(&rows, "y", levels(y.iter().map(|&y| if y > 0.5 { "white" } else { "black" })));
    let model = train(&rows, TrainOptions { width: Some(8), epochs: Some(5), ..quick() });
    // A coin has 0.69.
    assert!(model.trees().unwrap().1 > 0.8 && model.log_loss().unwrap() < 0.25);
}

#[test]
fn the_noise_falls_with_the_error_unless_it_is_given() {
    let p = |rows: &Table, p| train(rows, TrainOptions { p, ..quick() }).settings().p();
    let clear = table(280, 0);
    let noisy = with(&clear, "y", Column::Numbers(random(280, 9)));
    assert!(p(&clear, None) < 0.02);
    assert_eq!([p(&noisy, None), p(&clear, Some(0.3)), p(&clear, Some(1e-4))], [0.1, 0.3, 1e-4]);
}

#[test]
fn a_large_site_has_two_networks_and_knows_its_error() {
    let model = train(&board(4_400, 0, 1.0).0, TrainOptions { width: Some(16), epochs: Some(5), ..quick() });
    let (new, truths) = board(4_000, 1, 1.0);
    let told = model.site().profile.errors.mean_squared / squared_error(&model, &new, &truths);
    assert_eq!(model.networks(), 2);
    assert!((0.93..1.12).contains(&told), "{told}");
}

#[test]
fn a_large_site_finds_a_slip_by_its_error_in_any_row() {
    let rows = table(4_400, 0);
    let mut y = rows.column("y").unwrap().numbers().into_owned();
    // The other targets run from −1 to 5. Of four neighbouring rows, some are held out by no network.
    for row in 100..104 {
        let truth = std::mem::replace(&mut y[row], 12.0);
        let options = TrainOptions { width: Some(16), epochs: Some(8), ..quick() };
        let model = train(&with(&rows, "y", Column::Numbers(y.clone())), options);
        assert_eq!(model.site().profile.rows, 4_399, "{row}");
        y[row] = truth;
    }
}
