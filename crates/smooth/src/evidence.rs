//! Choosing the prior's scales by the marginal likelihood of the targets (MacKay, 1992).
//!
//! Each step takes the exact gradient on one random block of rows, so the work does not grow with the table.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::{
    Dependence,
    basis::Basis,
    inverse::{Inverse, gram},
    standard_normal,
};

/// With the two that carry the linear part, a network's width is a multiple of the widest vector.
const UNITS: usize = 190;
const BLOCK_ROWS: usize = 160;
const STEPS: i32 = 30;
const RATE: f64 = 0.4;
/// In units of the target's variance. It keeps the fit of a target without noise well conditioned.
const LEAST_NOISE: f64 = 1e-5;

/// Positions among the log-scales. Those of the guides follow, then two for each of the table's columns.
const SLOPE: usize = 0;
const HEIGHT: usize = 1;
const FREQUENCY: usize = 2;
const NOISE: usize = 3;
const INTERCEPT: usize = 4;
const SHARED_SCALES: usize = 5;

/// Standardised rows to fit.
pub(crate) struct Rows {
    /// `[rows, kept]`.
    pub values: DMatrix<f64>,
    /// `[rows, guide columns]`.
    pub guides: DMatrix<f64>,
    pub targets: DVector<f64>,
}

/// Columns of [`Rows::guides`] that share a scale, and that scale's median under the prior.
pub(crate) struct GuideGroup {
    pub columns: Range<usize>,
    pub scale: f64,
}

/// A prior over functions, and the log-scales that shape it.
pub(crate) struct Prior {
    /// `[kept]`: the table's column that each input comes from, counted from 0 without gaps, and the input's size.
    columns: Vec<usize>,
    sizes: Vec<f64>,
    groups: Vec<GuideGroup>,
    directions: DMatrix<f64>,
    offsets: DVector<f64>,
    logs: Vec<f64>,
    /// Each log-scale is itself normal, with this mean and deviation.
    beliefs: Vec<(f64, f64)>,
}

impl Prior {
    /// `reach` is the share of the target's standard deviation that the inputs are expected to explain, beside the
    /// guides.
    pub(crate) fn new(
        columns: Vec<usize>,
        sizes: Vec<f64>,
        groups: Vec<GuideGroup>,
        reach: f64,
        rng: &mut impl Rng,
    ) -> Self {
        let count = columns.iter().max().map_or(1, |last| last + 1);
        let per_column = (count as f64).sqrt().recip();
        let mut beliefs = vec![(0.0, 0.0); SHARED_SCALES];
        beliefs[SLOPE] = ((0.5 * reach * per_column).ln(), 1.0);
        beliefs[HEIGHT] = ((0.45 * reach).ln(), 1.0);
        beliefs[FREQUENCY] = ((0.7 * per_column).ln(), 0.5);
        beliefs[NOISE] = (0.6f64.ln(), 2.0);
        beliefs[INTERCEPT] = (0.0, 1.0);
        beliefs.extend(groups.iter().map(|group| (group.scale.ln(), 1.0)));
        // How much each column counts at all, and then how much more it does in the units than in the linear part.
        beliefs.extend((0..count).flat_map(|_| [(0.0, 0.7), (0.0, 0.5)]));
        Self {
            directions: DMatrix::from_fn(columns.len(), UNITS, |_, _| standard_normal(rng)),
            offsets: DVector::from_fn(UNITS, |_, _| 0.7 * standard_normal(rng)),
            logs: beliefs.iter().map(|&(mean, _)| mean).collect(),
            columns,
            sizes,
            groups,
            beliefs,
        }
    }

    /// The slopes then have all of the reach.
    pub(crate) fn without_units(mut self) -> Self {
        self.beliefs[SLOPE].0 += 0.3;
        self.logs[SLOPE] += 0.3;
        Self { directions: DMatrix::zeros(self.columns.len(), 0), offsets: DVector::zeros(0), ..self }
    }

    /// The position of the first of the two log-scales of this input's column.
    fn relevance(&self, input: usize) -> usize {
        SHARED_SCALES + self.groups.len() + 2 * self.columns[input]
    }

    pub(crate) fn noise(&self) -> f64 {
        (2.0 * self.logs[NOISE]).exp() + LEAST_NOISE
    }

    /// The scale of the constant, which only a fit to classes tunes. A fit to numbers centres its target.
    pub(crate) fn intercept(&self) -> f64 {
        self.logs[INTERCEPT].exp()
    }

    pub(crate) fn expect_intercept(&mut self, scale: f64) {
        self.logs[INTERCEPT] = scale.ln();
        self.beliefs[INTERCEPT].0 = scale.ln();
    }

    pub(crate) fn basis(&self) -> Basis {
        let mut slopes = DVector::zeros(self.columns.len());
        let mut directions = self.directions.clone();
        for (input, size) in self.sizes.iter().enumerate() {
            let at = self.relevance(input);
            slopes[input] = size * (self.logs[SLOPE] + self.logs[at]).exp();
            directions
                .row_mut(input)
                .scale_mut(size * (self.logs[FREQUENCY] + self.logs[at] + self.logs[at + 1]).exp());
        }
        let height = self.logs[HEIGHT].exp() / (UNITS as f64).sqrt();
        Basis { slopes, directions, offsets: self.offsets.clone(), height }
    }

    /// `[guide columns]`.
    pub(crate) fn guide_scales(&self) -> Vec<f64> {
        let groups = self.groups.iter().zip(&self.logs[SHARED_SCALES..]);
        groups.flat_map(|(group, log)| group.columns.clone().map(move |_| log.exp())).collect()
    }

    /// `[rows, basis + guide columns]`, whose weights have a standard normal prior.
    pub(crate) fn features(
        &self,
        basis: &Basis,
        values: &DMatrix<f64>,
        guides: &DMatrix<f64>,
        signed_units: &DMatrix<f64>,
    ) -> DMatrix<f64> {
        let mut features = basis.features(values, signed_units, guides.ncols());
        for (guide, scale) in self.guide_scales().into_iter().enumerate() {
            features.column_mut(basis.len() + guide).axpy(scale, &guides.column(guide), 0.0);
        }
        features
    }

    /// To a target of numbers.
    pub(crate) fn tune(&mut self, rows: &Rows, dependence: &Dependence, rng: &mut impl Rng) {
        let count = rows.targets.len();
        let independent_rows = dependence.weights(count).sum();
        self.climb(STEPS, |prior| {
            let chosen = dependence.sample(count, BLOCK_ROWS, rng);
            let block = Rows {
                values: rows.values.select_rows(&chosen),
                guides: rows.guides.select_rows(&chosen),
                targets: rows.targets.select_rows(&chosen),
            };
            let (gradient, trust) = prior.gradient(&block);
            gradient * (trust * independent_rows / chosen.len() as f64)
        });
    }

    /// Climbs the scales' posterior, by Adam with a rate that falls to nothing. `gradient` is that of the log-evidence.
    pub(crate) fn climb(&mut self, steps: i32, mut gradient: impl FnMut(&Self) -> DVector<f64>) {
        let mut moments = vec![(0.0, 0.0); self.logs.len()];
        for step in 0..steps {
            let gradient = gradient(self);
            let rate = RATE * (1.0 - f64::from(step) / f64::from(steps));
            for (index, (momentum, square)) in moments.iter_mut().enumerate() {
                let (mean, deviation) = self.beliefs[index];
                let slope = gradient[index] - (self.logs[index] - mean) / deviation.powi(2);
                *momentum = 0.7 * *momentum + 0.3 * slope;
                *square = 0.9 * *square + 0.1 * slope * slope;
                let size = (*square / (1.0 - 0.9f64.powi(step + 1))).sqrt();
                self.logs[index] += rate * *momentum / (1.0 - 0.7f64.powi(step + 1)) / (size + 0.3);
            }
        }
    }

    /// The gradient of the block's log-evidence for each log-scale, and how far to [`trust`] it.
    fn gradient(&self, block: &Rows) -> (DVector<f64>, f64) {
        let basis = self.basis();
        let signed_units = basis.signed_units(&block.values);
        let features = self.features(&basis, &block.values, &block.guides, &signed_units);
        let precision = Inverse::of(gram(&features, &features.transpose()), self.noise()).matrix;
        let solved = &precision * &block.targets;
        let trust = trust(&solved.component_div(&precision.diagonal()));
        // Twice the gradient for the covariance matrix; times the features, the gradient for those.
        let for_covariance = &solved * solved.transpose() - precision;
        // A noisy gradient needs no more digits than f32 has, in which this product is twice as fast.
        let narrow = |matrix: &DMatrix<f64>| matrix.map(|entry| entry as f32);
        let for_features = (narrow(&for_covariance) * narrow(&features)).map(f64::from);
        let for_scale = for_features.component_mul(&features).row_sum();
        let mut gradient = self.chain(&basis, &block.values, &signed_units, &for_features, for_scale.as_slice());
        gradient[NOISE] = for_covariance.trace() * (2.0 * self.logs[NOISE]).exp();
        gradient[INTERCEPT] = 0.0;
        (gradient, trust)
    }

    /// The gradient for each log-scale, from those for the `[rows, features]` and for the log of each feature's scale.
    pub(crate) fn chain(
        &self,
        basis: &Basis,
        values: &DMatrix<f64>,
        signed_units: &DMatrix<f64>,
        for_features: &DMatrix<f64>,
        for_scale: &[f64],
    ) -> DVector<f64> {
        let kept = self.columns.len();
        let for_units = for_features
            .columns(1 + kept, self.offsets.len())
            .zip_map(signed_units, |slope, unit| slope * unit.signum());
        let for_values = for_units * basis.directions.transpose() * basis.height;
        let for_frequency = for_values.component_mul(values).row_sum();

        let mut gradient = DVector::zeros(self.logs.len());
        gradient[INTERCEPT] = for_scale[0];
        gradient[HEIGHT] = for_scale[1 + kept..][..self.offsets.len()].iter().sum();
        for (index, GuideGroup { columns, .. }) in self.groups.iter().enumerate() {
            gradient[SHARED_SCALES + index] = for_scale[basis.len()..][columns.clone()].iter().sum();
        }
        for input in 0..kept {
            let at = self.relevance(input);
            gradient[SLOPE] += for_scale[1 + input];
            gradient[FREQUENCY] += for_frequency[input];
            gradient[at] += for_scale[1 + input] + for_frequency[input];
            gradient[at + 1] += for_frequency[input];
        }
        gradient
    }
}

/// The power to put on a normal likelihood. Errors with heavy tails say less about scales than normal ones do, by about
/// the root of `2 / (kurtosis − 1)`.
pub(crate) fn trust(errors: &DVector<f64>) -> f64 {
    let squares = errors.map(|error| error * error);
    let kurtosis = squares.norm_squared() * squares.len() as f64 / squares.sum().powi(2);
    if kurtosis > 3.0 { (2.0 / (kurtosis - 1.0)).sqrt() } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use confero_net::Key;

    use super::*;
    use crate::ridge::Ridge;

    #[test]
    fn the_gradient_is_the_slope_of_the_evidence() {
        let mut rng = Key::new(0).rng();
        let mut draw = |columns| DMatrix::from_fn(30, columns, |_, _| standard_normal(&mut rng));
        let rows = Rows { values: draw(3), guides: draw(2), targets: draw(1).column(0).into() };
        let groups = vec![GuideGroup { columns: 0..2, scale: 0.3 }];
        let mut prior = Prior::new(vec![0, 1, 1], vec![1.0, 1.4, 1.4], groups, 1.0, &mut rng);
        for (index, &slope) in prior.gradient(&rows).0.iter().enumerate() {
            let mut evidence_after = |change: f64| {
                prior.logs[index] += change;
                let basis = prior.basis();
                let features = prior.features(&basis, &rows.values, &rows.guides, &basis.signed_units(&rows.values));
                Ridge::fit(&features, &rows.targets, prior.noise()).log_evidence
            };
            let rise = evidence_after(1e-6) - evidence_after(-2e-6);
            assert!((rise / 2e-6 - slope).abs() < 1e-3, "scale {index}: {} is not {slope}", rise / 2e-6);
        }
    }
}
