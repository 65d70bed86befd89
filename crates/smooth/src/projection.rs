//! Copies of many functions at once, on one set of features, so that any weighted sum of them is one small network.

use confero_net::{Inputs, Key, Network};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use crate::{
    basis::{Basis, Selection},
    inverse::{Inverse, gram},
    standard_normal,
};

const UNITS: usize = 254;
/// A unit reads about this many inputs, or more.
const FEWEST_INPUTS: f64 = 3.0;
const HEIGHT: f64 = 0.3;
const NOISE: f64 = 1.0;

#[derive(Debug, Clone)]
pub struct Projection {
    selection: Selection,
    basis: Basis,
    /// `[features, functions × outputs]`.
    weights: DMatrix<f64>,
    outputs: usize,
}

impl Projection {
    /// `functions` and `lead` are `[rows, outputs]` each. Of a very wide table, the inputs that follow `lead` are kept.
    /// Without a `key` for random units, the copies are linear in the inputs.
    pub fn fit(inputs: &dyn Inputs, rows: &[usize], functions: &[Vec<f64>], lead: &[f64], key: Option<Key>) -> Self {
        let units = if key.is_some() { UNITS } else { 0 };
        let selection = Selection::new(inputs, rows, lead);
        let values = selection.read(inputs, rows);
        let mut rng = key.unwrap_or(Key::new(0)).rng();
        let kept = selection.kept.len();
        let mut directions = DMatrix::zeros(kept, units);
        for mut direction in directions.column_iter_mut() {
            let share = rng.random::<f64>().max(FEWEST_INPUTS / kept as f64);
            direction.apply(|entry| *entry = f64::from(rng.random::<f64>() < share) * standard_normal(&mut rng));
        }
        // Each unit then varies by about 1 over the rows, so that its bend lies among them.
        for (unit, mut direction) in (&values * &directions).column_iter().zip(directions.column_iter_mut()) {
            direction /= (unit.norm_squared() / rows.len() as f64).sqrt().max(0.1);
        }
        let offsets = DVector::from_fn(units, |_, _| standard_normal(&mut rng));
        let basis = Basis { slopes: DVector::repeat(kept, 1.0), directions, offsets, height: HEIGHT };

        let features = basis.features(&values, &basis.signed_units(&values), 0);
        let transposed = features.transpose();
        let outputs = lead.len() / rows.len();
        let target = |row: usize, column: usize| functions[column / outputs][row * outputs + column % outputs];
        let targets = DMatrix::from_fn(rows.len(), functions.len() * outputs, target);
        let weights = Inverse::of(gram(&transposed, &features), NOISE).matrix * (transposed * targets);
        Self { selection, basis, weights, outputs }
    }

    /// `[functions][rows, outputs]`.
    pub fn values(&self, inputs: &dyn Inputs, rows: &[usize]) -> Vec<Vec<f64>> {
        let values = self.selection.read(inputs, rows);
        let functions = self.basis.features(&values, &self.basis.signed_units(&values), 0) * &self.weights;
        let firsts = (0..functions.ncols()).step_by(self.outputs);
        firsts.map(|first| functions.columns(first, self.outputs).transpose().data.into()).collect()
    }

    /// The sum of the functions under `[functions, outputs]` weights.
    pub fn network(&self, weights: &[f64]) -> Network {
        let mut combined = DMatrix::zeros(self.weights.nrows(), self.outputs);
        for (column, &weight) in weights.iter().enumerate() {
            combined.column_mut(column % self.outputs).axpy(weight, &self.weights.column(column), 1.0);
        }
        self.basis.network(&self.selection, &combined)
    }
}

#[cfg(test)]
mod tests {
    use confero_net::Matrix;

    use super::*;

    #[test]
    fn the_network_is_the_weighted_sum_of_faithful_copies() {
        let points: Vec<f32> = (0..400).map(|row| row as f32 / 100.0 - 2.0).collect();
        let of = |function: fn(f64) -> f64| points.iter().map(|&point| function(point.into())).collect::<Vec<_>>();
        let functions = [of(f64::sin), of(|point| point.abs() - 1.0)];
        let inputs = Matrix::new(1, points.clone());
        let rows: Vec<usize> = (0..400).collect();
        let projection = Projection::fit(&inputs, &rows, &functions, &functions[0], Some(Key::new(0)));
        let copies = projection.values(&inputs, &rows);
        for (row, output) in projection.network(&[2.0, -1.0]).predict(&inputs, &rows).into_iter().enumerate() {
            assert!((copies[0][row] - functions[0][row]).abs() < 0.05);
            assert!((f64::from(output) - (2.0 * copies[0][row] - copies[1][row])).abs() < 1e-4);
        }
    }
}
