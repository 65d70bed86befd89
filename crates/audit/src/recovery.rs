//! Working out a cell of the one person whom a table has gained, after Balle, Cherubin and Hayes (2022).
//!
//! The attacker knows all other rows, and so can train with each of many candidates added. A ridge regression then
//! learns to read a cell of the added person from what leaves, and is judged on candidates that it has not seen.

use nalgebra::{DMatrix, DVector};

use crate::attack::Measured;

const FOLDS: usize = 6;
/// The regression is tried on so many of a signal's values, those that follow the cell best, and on all.
const FEW_VALUES: [usize; 2] = [1, 3];
/// In standard deviations. A run that lies further out would steer the regression by itself.
const REACH: f64 = 5.0;
/// A cell in which fewer candidates than this share differ from the commonest value has no steady R².
const LEAST_VARYING: f64 = 0.15;
/// How often the attack is repeated on wrong candidates, to measure chance.
const REPEATS: usize = 5;

/// The highest R² over all cells and signals, and the position of that cell. `signals` are `[runs, values]`, and
/// `cells` is `[runs, axes]`. `None` if no cell varies.
pub(crate) fn recover(signals: &[DMatrix<f64>], cells: &DMatrix<f64>) -> Option<(Measured, usize)> {
    let runs = cells.nrows();
    let varies = |&axis: &usize| {
        let cell = cells.column(axis);
        cell.iter()
            .all(|value| cell.iter().filter(|other| *other != value).count() as f64 >= LEAST_VARYING * runs as f64)
    };
    let axes: Vec<usize> = (0..cells.ncols()).filter(varies).collect();
    let cells = standardised(&cells.select_columns(&axes));
    // Each repeat takes every run to have added the candidate of another.
    let shifted = |run: usize, at: usize| cells[((run + at / axes.len()) % runs, at % axes.len())];
    let wanted = DMatrix::from_fn(runs, axes.len() * (1 + REPEATS), shifted);
    let misses: Vec<DMatrix<f64>> =
        signals.iter().flat_map(|signal| squared_misses(&standardised(signal), &wanted)).collect();

    // The R² of the best way to guess a column of `wanted`, and each run's squared miss.
    let best = |repeat: usize| {
        let first = repeat * axes.len();
        let tried =
            misses.iter().flat_map(|misses| (0..axes.len()).map(move |axis| (axis, misses.column(first + axis))));
        let scored = tried.map(|(axis, misses)| (1.0 - misses.mean() / cells.column(axis).variance(), axis, misses));
        scored.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (value, axis, misses) = best(0)?;
    let cell = cells.column(axis);
    let influences =
        misses.zip_map(&cell, |miss, value_of_run| miss - (1.0 - value) * (value_of_run - cell.mean()).powi(2));
    let error = (influences.variance() / runs as f64).sqrt() / cell.variance();
    let chance = (1..=REPEATS).filter_map(best).map(|found| found.0.max(0.0)).sum::<f64>() / REPEATS as f64;
    Some((Measured { value: value.max(0.0), error, chance }, axes[axis]))
}

/// Each column, with a value that is lacking at the mean.
fn standardised(values: &DMatrix<f64>) -> DMatrix<f64> {
    let moments = |column: usize| {
        confero_statistics::mean_and_sd(values.column(column).into_iter().copied().filter(|it| it.is_finite()))
    };
    let moments: Vec<(f64, f64)> = (0..values.ncols()).map(moments).collect();
    values.map_with_location(|_, column, value| {
        let deviations = (value - moments[column].0) / moments[column].1;
        if deviations.is_finite() { deviations.clamp(-REACH, REACH) } else { 0.0 }
    })
}

/// For each way to regress, `[runs, wanted]`: by how much a fit to the other folds misses, squared.
fn squared_misses(signal: &DMatrix<f64>, wanted: &DMatrix<f64>) -> Vec<DMatrix<f64>> {
    let penalties = [1.0, 10.0 * signal.ncols() as f64];
    let mut misses = vec![wanted.clone(); FEW_VALUES.len() + penalties.len()];
    for fold in 0..FOLDS {
        let (held_out, fit): (Vec<usize>, Vec<usize>) = (0..signal.nrows()).partition(|run| run % FOLDS == fold);
        let [(inputs, new_inputs), (outputs, new_outputs)] = [signal, wanted].map(|all| {
            let centre = all.select_rows(&fit).row_mean();
            let centred = all.map_with_location(|_, column, value| value - centre[column]);
            (centred.select_rows(&fit), centred.select_rows(&held_out))
        });
        let by_few = FEW_VALUES.map(|count| guess_from_few(&inputs, &outputs, &new_inputs, count));
        // There are fewer runs than values, so the regression is solved in the space of the runs.
        let by_all = penalties
            .map(|penalty| &new_inputs * inputs.transpose() * solved(&inputs * inputs.transpose(), penalty, &outputs));
        for (misses, guesses) in misses.iter_mut().zip(by_few.into_iter().chain(by_all)) {
            let squares = (guesses - &new_outputs).map(|miss| miss * miss);
            held_out.iter().enumerate().for_each(|(place, &run)| misses.set_row(run, &squares.row(place)));
        }
    }
    misses
}

/// `[new runs, outputs]`, each from the `count` inputs that follow that output best.
fn guess_from_few(
    inputs: &DMatrix<f64>,
    outputs: &DMatrix<f64>,
    new_inputs: &DMatrix<f64>,
    count: usize,
) -> DMatrix<f64> {
    let products = inputs.tr_mul(outputs);
    let guess = |products: nalgebra::DVectorView<'_, f64>| -> DVector<f64> {
        let mut chosen: Vec<usize> = (0..inputs.ncols()).collect();
        if count < chosen.len() {
            chosen.select_nth_unstable_by(count, |&a, &b| products[b].abs().total_cmp(&products[a].abs()));
            chosen.truncate(count);
        }
        let few = inputs.select_columns(&chosen);
        let slopes = solved(few.tr_mul(&few), 1.0, &DMatrix::from_fn(chosen.len(), 1, |at, _| products[chosen[at]]));
        (new_inputs.select_columns(&chosen) * slopes).column(0).into()
    };
    let guesses: Vec<DVector<f64>> = products.column_iter().map(guess).collect();
    DMatrix::from_fn(new_inputs.nrows(), guesses.len(), |run, output| guesses[output][run])
}

fn solved(gram: DMatrix<f64>, penalty: f64, right: &DMatrix<f64>) -> DMatrix<f64> {
    let ridge = DMatrix::identity(gram.nrows(), gram.ncols()) * penalty;
    (gram + ridge).cholesky().expect("the penalty makes it positive definite").solve(right)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn a_cell_that_one_value_among_many_follows_is_named_and_noise_gives_chance() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut noise = |width| DMatrix::from_fn(48, width, |_, _| rng.random::<f64>());
        let (cells, mut signal) = (noise(5), noise(100));
        let (blind, _) = recover(&[signal.clone()], &cells).unwrap();
        assert!(blind.value < 0.3 && blind.chance < 0.3, "{blind:?}");

        signal.set_column(37, &(cells.column(3) * 1e-3).add_scalar(80.0));
        let (leaked, axis) = recover(&[signal], &cells).unwrap();
        assert!(axis == 3 && leaked.value > 0.99 && leaked.error < 0.01, "{leaked:?}");
    }
}
