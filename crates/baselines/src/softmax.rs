//! Multinomial logistic regression, with about the penalty under which the classes are likeliest (MacKay, 1992).

use confero_statistics::{ADDED_CLASS_ROWS, softmax_in_place};
use nalgebra::{DMatrix, DVector};

use crate::{minimise::minimise, ridge::principal_directions};

/// How often the penalty is estimated anew, from 1 on, and its bounds.
const ROUNDS: usize = 4;
const PENALTIES: [f64; 2] = [0.1, 1e6];

pub(crate) struct Softmax {
    /// `[width]`: the inputs' mean.
    centre: DVector<f64>,
    /// `[classes, width + 1]`, with the intercepts last.
    weights: DMatrix<f64>,
}

/// Centred inputs, with a last row of ones.
struct Posterior<'a> {
    /// `[width + 1, rows]`, and the same transposed.
    inputs: DMatrix<f64>,
    transposed: DMatrix<f64>,
    codes: &'a [usize],
}

impl Softmax {
    /// `inputs` is `[width, rows]`.
    pub(crate) fn fit(inputs: DMatrix<f64>, codes: &[usize], classes: usize) -> Self {
        let width = inputs.nrows();
        let centre = inputs.column_mean();
        let posterior = Posterior::new(&inputs, &centre, codes);
        let mut weights = posterior.solve(DMatrix::zeros(classes, width + 1), 1.0);
        if width > 0 {
            let (_, variances) = principal_directions(&posterior.inputs.rows(0, width).into());
            let mut penalty = 1.0;
            for _ in 0..ROUNDS {
                penalty = posterior.next_penalty(&weights, &variances, penalty);
                weights = posterior.solve(weights, penalty);
            }
        }
        Self { centre, weights }
    }

    /// `[rows, classes]`.
    pub(crate) fn predict(&self, inputs: &DMatrix<f64>) -> Vec<f64> {
        probabilities(&self.weights * centred(inputs, &self.centre)).data.into()
    }
}

impl<'a> Posterior<'a> {
    fn new(inputs: &DMatrix<f64>, centre: &DVector<f64>, codes: &'a [usize]) -> Self {
        let inputs = centred(inputs, centre);
        Self { transposed: inputs.transpose(), inputs, codes }
    }

    fn solve(&self, start: DMatrix<f64>, penalty: f64) -> DMatrix<f64> {
        minimise(start, |weights| self.loss(weights, penalty))
    }

    /// Minus the log of the posterior, and its gradient.
    fn loss(&self, weights: &DMatrix<f64>, penalty: f64) -> (f64, DMatrix<f64>) {
        let classes = weights.nrows();
        let width = weights.ncols() - 1;
        let mut errors = probabilities(weights * &self.inputs);
        let mut loss = 0.0;
        for (row, &code) in self.codes.iter().enumerate() {
            loss -= errors[(code, row)].ln();
            errors[(code, row)] -= 1.0;
        }
        let mut gradient = errors * &self.transposed;

        let slopes = weights.columns(0, width);
        loss += penalty / 2.0 * slopes.norm_squared();
        gradient.columns_mut(0, width).zip_apply(&slopes, |gradient, slope| *gradient += penalty * slope);

        for (class, chance) in probabilities(weights.columns(width, 1).into()).iter().enumerate() {
            loss -= ADDED_CLASS_ROWS * chance.ln();
            gradient[(class, width)] += ADDED_CLASS_ROWS * (classes as f64 * chance - 1.0);
        }
        (loss, gradient)
    }

    /// The number of weights that the rows determine, over the weights' squared size. Every row and class is taken to
    /// have the mean curvature.
    fn next_penalty(&self, weights: &DMatrix<f64>, variances: &DVector<f64>, penalty: f64) -> f64 {
        let free_classes = (weights.nrows() as f64 - 1.0).max(1.0);
        let chances = probabilities(weights * &self.inputs);
        let curvature = chances.map(|chance| chance * (1.0 - chance)).sum() / self.codes.len() as f64 / free_classes;
        let determined = free_classes * variances.map(|it| curvature * it / (curvature * it + penalty)).sum();
        let size = weights.columns(0, weights.ncols() - 1).norm_squared();
        (determined / size.max(f64::MIN_POSITIVE)).clamp(PENALTIES[0], PENALTIES[1])
    }
}

fn centred(inputs: &DMatrix<f64>, centre: &DVector<f64>) -> DMatrix<f64> {
    let cell = |input, row| if input < centre.len() { inputs[(input, row)] - centre[input] } else { 1.0 };
    DMatrix::from_fn(centre.len() + 1, inputs.ncols(), cell)
}

/// From scores, `[classes, rows]`.
fn probabilities(mut scores: DMatrix<f64>) -> DMatrix<f64> {
    let classes = scores.nrows();
    scores.as_mut_slice().chunks_mut(classes).for_each(softmax_in_place);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixture;

    #[test]
    fn under_one_penalty_two_and_three_classes_agree_with_scikit_learn() {
        for (rows, codes, expected) in fixture::<Vec<(Vec<Vec<f64>>, Vec<usize>, Vec<Vec<f64>>)>>("logistic") {
            let inputs = DMatrix::from_vec(rows[0].len(), rows.len(), rows.concat());
            let centre = inputs.column_mean();
            let start = DMatrix::zeros(expected[0].len(), centre.len() + 1);
            let weights = Posterior::new(&inputs, &centre, &codes).solve(start, 2.0);
            let found = Softmax { centre, weights }.predict(&inputs);
            assert!(found.iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
        }
    }
}
