//! Internal to confero: what any model should beat. A constant, and a linear, logistic or Cox regression.
//!
//! Each finds its own penalty from its rows, so that no setting of ours can make a rival look weak.

mod cox;
mod design;
mod minimise;
mod ridge;
mod softmax;

use confero_statistics::{ADDED_CLASS_ROWS, class_counts, class_shares};
use confero_table::Table;
use confero_task::{Baseline, Loss};

use cox::Cox;
use design::Design;
use ridge::Ridge;
use softmax::Softmax;

/// `[width]`: the best answer to give to all of `rows`, at least one. `truths` are `[table rows]`.
pub fn constant(rows: &[usize], truths: &[f64], loss: Loss) -> Vec<f64> {
    let truths = rows.iter().map(|&row| truths[row]);
    match loss {
        Loss::SquaredError => vec![truths.sum::<f64>() / rows.len() as f64],
        Loss::LogLoss { classes } => class_shares(&class_counts(truths.map(|truth| truth as usize), classes)),
        Loss::Hazard { horizons } => Baseline::fit(horizons, truths.map(|truth| (truth, 0.0))).risks(0.0).collect(),
    }
}

/// A penalised regression on a table's columns.
pub struct Linear {
    design: Design,
    weights: Weights,
}

enum Weights {
    Ridge(Ridge),
    Softmax(Softmax),
    Cox(Cox),
}

impl Linear {
    /// Fits `rows` of `features`, at least one. `truths` are `[table rows]`.
    pub fn fit(features: &Table, rows: &[usize], truths: &[f64], loss: Loss) -> Self {
        let design = Design::new(features, rows);
        let rows = design.sample(rows);
        let inputs = design.inputs(features, &rows);
        let truths = rows.iter().map(|&row| truths[row]);
        let weights = match loss {
            Loss::SquaredError => Weights::Ridge(Ridge::fit(inputs, truths.collect())),
            Loss::LogLoss { classes } => {
                let codes: Vec<usize> = truths.map(|truth| truth as usize).collect();
                Weights::Softmax(Softmax::fit(inputs, &codes, classes))
            }
            Loss::Hazard { horizons } => Weights::Cox(Cox::fit(inputs, &Vec::from_iter(truths), horizons)),
        };
        Self { design, weights }
    }

    /// That of a Cox regression, for a row with the mean of each input.
    pub fn baseline(&self) -> Option<&Baseline> {
        if let Weights::Cox(cox) = &self.weights { Some(&cox.baseline) } else { None }
    }

    /// `[rows, width]`. A class that no fitted row has gets a small probability.
    pub fn predict(&self, features: &Table, rows: &[usize]) -> Vec<f64> {
        let of_part = |inputs| match &self.weights {
            Weights::Ridge(ridge) => ridge.predict(&inputs),
            Weights::Softmax(softmax) => softmax.predict(&inputs),
            Weights::Cox(cox) => cox.predict(&inputs),
        };
        self.design.parts(features, rows).flat_map(of_part).collect()
    }
}

/// Gives each class whose probability is NaN, because a predictor lacks it, the share of half a row among its
/// `fitted_rows`. With none at all, each row of it would outweigh dozens of others in a log loss. A row
/// without any answer stays as it is.
pub fn fill_lacking_classes(probabilities: &mut [f64], fitted_rows: u64) {
    if probabilities.iter().all(|probability| probability.is_nan()) {
        return;
    }
    let lacking = probabilities.iter().filter(|probability| probability.is_nan()).count() as f64;
    let unseen = ADDED_CLASS_ROWS / (fitted_rows as f64 + ADDED_CLASS_ROWS * lacking);
    for probability in probabilities {
        *probability = if probability.is_nan() { unseen } else { *probability * (1.0 - lacking * unseen) };
    }
}

#[cfg(test)]
mod tests {
    use confero_table::Column;

    use super::*;

    /// Values from scikit-learn, made by `fixtures/make.py`.
    pub(crate) fn fixture<T: serde::de::DeserializeOwned>(name: &str) -> T {
        let mut all: serde_json::Value = serde_json::from_str(include_str!("../fixtures/judges.json")).unwrap();
        serde_json::from_value(all[name].take()).unwrap()
    }

    const ROWS: usize = 300;

    /// A number with gaps and one outlying cell, a level, and a target that is linear in both.
    fn table() -> (Table, Vec<f64>) {
        let size = |row: usize| if row % 10 == 3 { f64::NAN } else { (row as f64).sin() };
        let target = |row: usize| if size(row).is_nan() { 7.0 } else { 2.0 * size(row) } + (row % 3) as f64;
        let sizes = (0..ROWS).map(|row| if row == ROWS - 1 { 1e12 } else { size(row) }).collect();
        let colours = (0..ROWS).map(|row| Some(["red", "green", "blue"][row % 3])).collect();
        let features = Table::new([("size", Column::Numbers(sizes)), ("colour", Column::Levels(colours))]).unwrap();
        (features, (0..ROWS).map(target).collect())
    }

    #[test]
    fn a_linear_target_is_found_through_gaps_and_levels_and_an_outlying_cell_is_drawn_in() {
        let (features, targets) = table();
        let rows: Vec<usize> = (0..ROWS).collect();
        let found = Linear::fit(&features, &rows[..200], &targets, Loss::SquaredError).predict(&features, &rows);
        assert!((200..ROWS - 1).all(|row| (found[row] - targets[row]).abs() < 1e-3));
        assert!(found[ROWS - 1].abs() < 20.0);
    }

    #[test]
    fn classes_that_a_line_parts_are_told_apart_and_an_absent_one_stays_possible() {
        let (features, targets) = table();
        let codes: Vec<f64> = targets.iter().map(|&target| f64::from(target > 1.0)).collect();
        let rows: Vec<usize> = (0..ROWS - 1).collect();
        let found =
            Linear::fit(&features, &rows[..200], &codes, Loss::LogLoss { classes: 3 }).predict(&features, &rows[200..]);
        let right = found.chunks(3).zip(&codes[200..]).filter(|(row, code)| row[**code as usize] > 0.5).count();
        assert!(right >= 95, "{right}");
        assert!(
            found.chunks(3).all(|row| row[2] > 0.0 && row[2] < 0.1 && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9)
        );
    }

    #[test]
    fn without_a_telling_column_the_probabilities_are_the_shares() {
        let (features, _) = table();
        let codes: Vec<f64> = (0..ROWS).map(|row| f64::from(row * row % 7 == 0)).collect();
        let rows: Vec<usize> = (0..ROWS - 1).collect();
        let share = constant(&rows, &codes, Loss::LogLoss { classes: 2 })[1];
        for features in [features, Table::with_rows(ROWS)] {
            let found = Linear::fit(&features, &rows, &codes, Loss::LogLoss { classes: 2 }).predict(&features, &rows);
            assert!(found.chunks(2).all(|row| (row[1] - share).abs() < 0.02));
        }
    }
}
