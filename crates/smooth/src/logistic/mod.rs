//! The fit to classes or to hazards, by Laplace's approximation.
//!
//! Around some outputs, the log loss of one output is that of a regression with a noise per row. Solving that
//! regression is a Newton step. The outputs take such steps in turn (Friedman, Hastie and Tibshirani, 2010), so the
//! work grows with their number and not with its cube.

use confero_net::{Head, expected_events, hazard_loss, log_loss, outputs_for, softmax};
use confero_statistics::{class_counts, class_shares};
use nalgebra::{DMatrix, DVector};

use crate::{
    Fit, Part, Problem,
    basis::{Basis, Selection},
    evidence::Prior,
    inverse::{Inverse, gram},
    problem::Guides,
    ridge::Ridge,
};

/// How far the inputs are expected to move the log of the odds between two classes, against a number's standard
/// deviation.
const REACH: f64 = 2.2;
/// The same for the log of a hazard ratio.
const HAZARD_REACH: f64 = 1.3;
/// Laplace's evidence favours any scale at which a few events can be told from all other rows. With this many, it counts
/// half.
const EVENTS_FOR_HALF: f64 = 20.0;
/// Without guides, a class's intercept is that of its share of the rows, give or take this much.
const FREE_INTERCEPT: f64 = 2.0;
const TUNING_STEPS: i32 = 20;
const TUNING_ROWS: usize = 1_500;
/// A step of tuning looks at this many outputs, or at enough to see each this many times in all.
const OUTPUTS_PER_STEP: usize = 4;
/// A Newton step is trusted this far for each row.
const LONGEST_MOVE: f64 = 2.0;
/// The fit is done when a step moves no probability by more than this.
const SETTLED: f64 = 0.01;
const MOST_SWEEPS: usize = 12;
const LEAST_CURVATURE: f64 = 1e-8;

/// Some rows, and the outputs around which their loss is approximated.
struct Newton {
    head: Head,
    /// `[rows]`, as the head takes them.
    targets: Vec<f64>,
    /// `[rows]`: the power on each row's likelihood.
    weights: DVector<f64>,
    /// `[rows, kept]`.
    values: DMatrix<f64>,
    /// Per output: `[rows, guide columns]`, and `[rows]` of what the output is expected to be.
    guides: Vec<DMatrix<f64>>,
    expected: Vec<DVector<f64>>,
    /// `[rows, outputs]`, row by row.
    outputs: Vec<f64>,
}

/// The regression whose solution is one output's Newton step. Each row is multiplied by the root of its curvature.
struct Step {
    roots: DVector<f64>,
    features: DMatrix<f64>,
    targets: DVector<f64>,
}

impl Problem<'_> {
    /// For a head of classes or hazards. `intercept_scale` is how far a class's intercept is expected to lie from the one
    /// that the guides give it.
    pub fn fit_likelihood(&self, head: Head, intercept_scale: Option<f64>) -> Fit {
        let outputs = head.outputs();
        let intercept_scale = intercept_scale.filter(|_| head != Head::Hazard);
        let guides: Vec<Guides> = (0..outputs).map(|output| self.guides_for(output, outputs)).collect();
        let intercepts: Vec<f64> = match (intercept_scale, head) {
            (Some(_), _) => guides.iter().map(|guides| guides.expected.dot(&guides.centres)).collect(),
            (None, Head::Classes(classes)) => plain_outputs(self.targets.iter().map(|&class| class as usize), classes),
            (None, _) => vec![0.0; outputs],
        };
        let indicators: Vec<f64> = self.targets.iter().flat_map(|&target| head.aims(target)).collect();
        let selection = Selection::new(self.inputs, self.rows, &indicators);
        let values = selection.read(self.inputs, self.rows);
        let count = self.rows.len();
        let start = |rows: usize| {
            let chosen: Vec<usize> = (0..rows).map(|row| row * count / rows).collect();
            Newton::new(self, head, &values, &guides, &intercepts, &chosen)
        };

        // Two outputs differ by more than each varies.
        let reach = match head {
            Head::Hazard => HAZARD_REACH,
            _ => REACH / (outputs.min(2) as f64).sqrt(),
        };
        let mut prior = self.prior(&selection, reach, &mut self.key.rng());
        prior.expect_intercept(intercept_scale.unwrap_or(FREE_INTERCEPT));
        let mut newton = start(count.min(TUNING_ROWS));
        newton.tune(&mut prior, count);
        if count > TUNING_ROWS {
            newton = start(count);
        }
        let basis = prior.basis();
        let (ridges, left_out_changes, log_evidence) = newton.solve(&prior, &basis, &self.dependence.parts);

        let scales = DVector::from_vec(prior.guide_scales());
        let mut weights = DMatrix::zeros(basis.len(), outputs);
        let mut guide_weights = Vec::new();
        for (output, (Ridge { weights: fitted, .. }, guides)) in ridges.iter().zip(&guides).enumerate() {
            let own = &guides.expected + fitted.rows_range(basis.len()..).component_mul(&scales);
            weights.set_column(output, &fitted.rows(0, basis.len()));
            weights[(0, output)] = intercepts[output] + prior.intercept() * fitted[0] - own.dot(&guides.centres);
            guide_weights.push(own);
        }
        let network = basis.network(&selection, &weights);
        let perturbation = self.normals.map(|normals| {
            let normals = normals(outputs * basis.len());
            let draws = ridges.iter().zip(normals.chunks(basis.len())).map(|(ridge, normals)| ridge.deviation(normals));
            let mut weights = DMatrix::from_columns(&draws.collect::<Vec<_>>());
            weights.row_mut(0).scale_mut(prior.intercept());
            basis.network(&selection, &weights)
        });
        Fit {
            perturbation,
            leverages: ridges.iter().map(|ridge| &ridge.leverages).sum::<DVector<f64>>().data.into(),
            network,
            guide_weights: self.by_guide(&guide_weights),
            left_out_changes,
            log_evidence,
            trust: 1.0,
        }
    }
}

/// The outputs that give each class its share of the rows, as [`class_shares`] has it.
pub fn plain_outputs(rows: impl Iterator<Item = usize>, classes: usize) -> Vec<f64> {
    outputs_for(&class_shares(&class_counts(rows, classes))).collect()
}

impl Newton {
    /// Starts at the expected outputs of the `chosen` rows.
    fn new(
        problem: &Problem<'_>,
        head: Head,
        values: &DMatrix<f64>,
        guides: &[Guides],
        intercepts: &[f64],
        chosen: &[usize],
    ) -> Self {
        let expect = |(guides, &intercept): (&Guides, &f64)| {
            (guides.values.select_rows(chosen) * &guides.expected).add_scalar(intercept)
        };
        let expected: Vec<DVector<f64>> = guides.iter().zip(intercepts).map(expect).collect();
        Self {
            head,
            targets: chosen.iter().map(|&row| problem.targets[row]).collect(),
            weights: problem.dependence.weights(problem.rows.len()).select_rows(chosen),
            values: values.select_rows(chosen),
            guides: guides.iter().map(|guides| guides.values.select_rows(chosen)).collect(),
            outputs: (0..chosen.len()).flat_map(|row| expected.iter().map(move |output| output[row])).collect(),
            expected,
        }
    }

    fn step(&self, output: usize, prior: &Prior, basis: &Basis, signed_units: &DMatrix<f64>) -> Step {
        let count = self.expected.len();
        let class = if count == 1 { 1 } else { output };
        let mut roots = DVector::zeros(self.targets.len());
        let mut targets = roots.clone();
        let mut probabilities = Vec::new();
        for (row, (outputs, &target)) in self.outputs.chunks_exact(count).zip(&self.targets).enumerate() {
            let (miss, curvature) = if self.head == Head::Hazard {
                let expected = expected_events(outputs[0], target);
                (f64::from(target > 0.0) - expected, expected)
            } else {
                probabilities.clear();
                probabilities.extend(softmax(outputs));
                (f64::from(target as usize == class) - probabilities[class], curvature(&probabilities, class))
            };
            roots[row] = (self.weights[row] * curvature.max(LEAST_CURVATURE)).sqrt();
            let miss = self.weights[row] * miss;
            targets[row] = roots[row] * (outputs[output] - self.expected[output][row]) + miss / roots[row];
        }
        let mut features = prior.features(basis, &self.values, &self.guides[output], signed_units);
        features.column_mut(0).fill(prior.intercept());
        features.column_iter_mut().for_each(|mut feature| feature.component_mul_assign(&roots));
        Step { roots, features, targets }
    }

    /// Moves an output to where the step's `weights` put it. Returns about how far that moves a probability at most.
    fn take(&mut self, output: usize, step: &Step, weights: &DVector<f64>) -> f64 {
        let aims = (&step.features * weights).component_div(&step.roots) + &self.expected[output];
        let mut farthest: f64 = 0.0;
        for (row, outputs) in self.outputs.chunks_exact_mut(self.expected.len()).enumerate() {
            let change = aims[row] - outputs[output];
            farthest = farthest.max(step.roots[row].powi(2) / self.weights[row] * change.abs().exp_m1());
            outputs[output] += change.clamp(-LONGEST_MOVE, LONGEST_MOVE);
        }
        farthest
    }

    /// Climbs the scales' posterior while the outputs settle. The rows stand for `all_rows`.
    fn tune(&mut self, prior: &mut Prior, all_rows: usize) {
        let count = self.expected.len();
        let per_step = (OUTPUTS_PER_STEP * count / TUNING_STEPS as usize).max(OUTPUTS_PER_STEP).min(count);
        let weight = (all_rows * count) as f64 / (self.targets.len() * per_step) as f64;
        let events = self.targets.iter().filter(|&&target| target > 0.0).count() as f64;
        let weight = if self.head == Head::Hazard { weight * events / (events + EVENTS_FOR_HALF) } else { weight };
        let mut turns = (0..count).cycle();
        prior.climb(TUNING_STEPS, |prior| {
            let basis = prior.basis();
            let signed_units = basis.signed_units(&self.values);
            let gradients =
                turns.by_ref().take(per_step).map(|output| self.gradient(output, prior, &basis, &signed_units));
            let sum = gradients.reduce(|sum, gradient| sum + gradient).expect("there is an output");
            self.centre();
            sum * weight
        });
    }

    /// Takes a step for one output, and returns the gradient of its regression's log-evidence for each log-scale.
    fn gradient(&mut self, output: usize, prior: &Prior, basis: &Basis, signed_units: &DMatrix<f64>) -> DVector<f64> {
        let step = self.step(output, prior, basis, signed_units);
        let (inverse, weights) = step.solve();
        self.take(output, &step, &weights);
        let Step { roots, features, targets } = step;
        // Of several outputs, one is redundant.
        let free_share = if self.expected.len() > 1 { 1.0 - 1.0 / self.expected.len() as f64 } else { 1.0 };
        let misses = targets - &features * &weights;
        let mut for_features = misses * weights.transpose() - &features * (inverse.matrix * free_share);
        let for_scales = for_features.component_mul(&features).row_sum();
        for_features.column_iter_mut().for_each(|mut feature| feature.component_mul_assign(&roots));
        prior.chain(basis, &self.values, signed_units, &for_features, for_scales.as_slice())
    }

    /// What all of a row's outputs share changes no probability, and single steps remove it only slowly.
    fn centre(&mut self) {
        let count = self.expected.len();
        for (row, outputs) in self.outputs.chunks_exact_mut(count).enumerate().filter(|_| count > 1) {
            let excess: f64 = outputs.iter().zip(&self.expected).map(|(output, expected)| output - expected[row]).sum();
            outputs.iter_mut().for_each(|output| *output -= excess / count as f64);
        }
    }

    /// Each output's regression at the posterior's peak, `[rows, outputs]` of left-out changes, and the log-evidence.
    fn solve(&mut self, prior: &Prior, basis: &Basis, parts: &[Part]) -> (Vec<Ridge>, Vec<f64>, f64) {
        let count = self.expected.len();
        let signed_units = basis.signed_units(&self.values);
        for _ in 0..MOST_SWEEPS {
            self.centre();
            let mut farthest: f64 = 0.0;
            for output in 0..count {
                let step = self.step(output, prior, basis, &signed_units);
                farthest = farthest.max(self.take(output, &step, &step.solve().1));
            }
            if farthest < SETTLED {
                break;
            }
        }
        let mut ridges = Vec::new();
        let mut changes = vec![0.0; self.outputs.len()];
        let mut log_evidence = 0.0;
        for output in 0..count {
            let step = self.step(output, prior, basis, &signed_units);
            let mut ridge = Ridge::fit(&step.features, &step.targets, 1.0);
            for Part { fit, left_out } in parts {
                let errors = Ridge::errors_of_part(&step.features, &step.targets, 1.0, fit);
                left_out.iter().for_each(|&row| ridge.left_out_errors[row] = errors[row]);
            }
            self.take(output, &step, &ridge.weights);
            let own = (&ridge.left_out_errors - &ridge.errors).component_div(&step.roots);
            changes[output..].iter_mut().step_by(count).zip(&own).for_each(|(change, own)| *change = *own);
            // The log loss takes the place of the regression's squared errors.
            log_evidence += ridge.log_evidence + 0.5 * ridge.errors.norm_squared();
            ridges.push(ridge);
        }
        let loss = |outputs: &[f64], target: f64| match self.head {
            Head::Hazard => hazard_loss(outputs[0], target),
            _ => log_loss(outputs, target as usize),
        };
        let rows = self.outputs.chunks_exact(count).zip(&self.targets).zip(&self.weights);
        let loss: f64 = rows.map(|((outputs, &target), weight)| weight * loss(outputs, target)).sum();
        (ridges, changes, log_evidence - loss)
    }
}

/// Of a row's loss, along one class's output. Where each class has an output, a row that raises one lowers its rivals
/// too, which bends the loss more: twice as much with one rival, and hardly more with many.
fn curvature(probabilities: &[f64], class: usize) -> f64 {
    let rivals = || probabilities.iter().enumerate().filter(|(other, _)| *other != class).map(|(_, rival)| rival);
    let rest = rivals().sum::<f64>().max(f64::MIN_POSITIVE);
    let lowering = if probabilities.len() > 2 { rivals().map(|rival| rival * rival).sum::<f64>() / rest } else { 0.0 };
    probabilities[class] * (rest + lowering)
}

impl Step {
    fn solve(&self) -> (Inverse, DVector<f64>) {
        let transposed = self.features.transpose();
        let inverse = Inverse::of(gram(&transposed, &self.features), 1.0);
        let weights = &inverse.matrix * (transposed * &self.targets);
        (inverse, weights)
    }
}

#[cfg(test)]
mod tests;
