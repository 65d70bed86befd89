use confero_net::{Key, Matrix};
use rand::RngExt;

use super::*;
use crate::{Source, standard_normal};

const SOURCES: [Source; 2] = [Source { column: 0, size: 1.0 }, Source { column: 1, size: 1.0 }];

/// Two normal inputs per row, the true outputs, and classes drawn from those.
struct Sample {
    inputs: Matrix,
    outputs: Vec<Vec<f64>>,
    classes: Vec<f64>,
}

impl Sample {
    fn new(rows: usize, distribution: impl Fn(f64, f64) -> Vec<f64>) -> Self {
        let mut rng = Key::new(0).rng();
        let values: Vec<f32> = (0..2 * rows).map(|_| standard_normal(&mut rng) as f32).collect();
        let outputs: Vec<Vec<f64>> = values.chunks(2).map(|row| distribution(row[0].into(), row[1].into())).collect();
        let mut draw = |outputs: &Vec<f64>| {
            let mut left: f64 = rng.random();
            let is_drawn = |probability| {
                left -= probability;
                left < 0.0
            };
            softmax(outputs).position(is_drawn).unwrap() as f64
        };
        Self { classes: outputs.iter().map(&mut draw).collect(), inputs: Matrix::new(2, values), outputs }
    }

    fn problem<'a>(&'a self, rows: &'a [usize]) -> Problem<'a> {
        let targets = &self.classes[..rows.len()];
        Problem {
            is_linear: false,
            inputs: &self.inputs,
            sources: &SOURCES,
            rows,
            targets,
            guides: &[],
            normals: None,
            dependence: const { &crate::Dependence::NONE },
            key: Key::new(1),
        }
    }

    /// By how much the expected log loss of a fit to the first rows exceeds that of the truth, on the others.
    fn excess_loss(&self, fitted: usize, classes: usize) -> f64 {
        let rows: Vec<usize> = (0..self.classes.len()).collect();
        let network = self.problem(&rows[..fitted]).fit_likelihood(Head::Classes(classes), None).network;
        let excess = |&row: &usize| {
            let (fitted, truth) = (network.predict(&self.inputs, &[row]), &self.outputs[row]);
            let term = |(class, chance): (usize, f64)| chance * (log_loss(&fitted, class) - log_loss(truth, class));
            softmax(truth).enumerate().map(term).sum::<f64>()
        };
        rows[fitted..].iter().map(excess).sum::<f64>() / (rows.len() - fitted) as f64
    }
}

#[test]
fn it_comes_near_the_true_distribution() {
    let excess = [
        Sample::new(2_300, |a, b| vec![1.5 * a - b - 2.0]).excess_loss(300, 2),
        Sample::new(2_300, |a, b| vec![2.0 * a, 2.0 * b.abs() - 1.0, -a]).excess_loss(300, 3),
        Sample::new(2_300, |a, b| vec![1e3 * (a + b)]).excess_loss(300, 2),
        Sample::new(2_300, |_, _| vec![-1e3]).excess_loss(30, 2),
    ];
    assert!(excess.iter().zip([0.03, 0.03, 0.05, 0.015]).all(|(&found, most)| found < most), "{excess:?}");
}

#[test]
fn a_left_out_output_is_near_that_of_a_fit_without_the_row() {
    for (classes, distribution) in
        [(2, (|a, b| vec![2.0 * a - b]) as fn(f64, f64) -> Vec<f64>), (3, |a, b| vec![a, b, -a])]
    {
        let (sample, rows) = (Sample::new(60, distribution), (0..60).collect::<Vec<_>>());
        let (problem, outputs) = (sample.problem(&rows), Head::Classes(classes).outputs());
        let selection = Selection::new(&sample.inputs, &rows, &sample.classes);
        let values = selection.read(&sample.inputs, &rows);
        let guides: Vec<Guides> = (0..outputs).map(|output| problem.guides_for(output, outputs)).collect();
        let prior = problem.prior(&selection, REACH, &mut Key::new(0).rng());
        let basis = prior.basis();
        let solve = |rows| {
            Newton::new(&problem, Head::Classes(classes), &values, &guides, &vec![0.0; outputs], rows).solve(
                &prior,
                &basis,
                &[],
            )
        };
        let last_loss = |ridges: &[Ridge], changes: &[f64]| {
            let weights: Vec<DVector<f64>> = ridges.iter().map(|ridge| ridge.weights.clone()).collect();
            let fitted = basis.network(&selection, &DMatrix::from_columns(&weights)).predict(&sample.inputs, &[59]);
            let changed: Vec<f64> =
                fitted.iter().zip(changes).map(|(&output, change)| f64::from(output) + change).collect();
            log_loss(&changed, sample.classes[59] as usize)
        };
        let (ridges, changes, _) = solve(&rows);
        let seen = last_loss(&ridges, &[0.0; 3]);
        let estimated = last_loss(&ridges, &changes[59 * outputs..]) - seen;
        let exact = last_loss(&solve(&rows[..59]).0, &[0.0; 3]) - seen;
        assert!((estimated / exact - 1.0).abs() < 0.25, "{classes} classes: {estimated} is not {exact}");
    }
}
