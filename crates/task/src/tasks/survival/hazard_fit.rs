//! A piecewise-exponential regression on a row's score, and on a few inputs whose effect changes with time.

use nalgebra::{DMatrix, DVector};

use super::{
    baseline::{Baseline, ROUNDS},
    curve::FollowUp,
};

const MOST_STEPS: usize = 25;
/// The standard deviation of the log hazard ratio that a unit of an input adds between the middle and the end.
const DEPARTURE_SD: f64 = 0.7;

/// What is believed before the rows are seen.
pub(super) struct Prior {
    pub baseline: Baseline,
    /// The standard deviations of the log hazards' common error, and of its change from one period to the next.
    pub level_sd: f64,
    pub shape_sd: f64,
    /// That of the score's factor, around 1.
    pub slope_sd: f64,
}

pub(super) struct Problem<'a> {
    /// `[rows]` each.
    pub ends: &'a [FollowUp],
    pub scores: &'a [f64],
    /// `[periods]`: how late each is, from −1 to 1.
    pub lateness: &'a [f64],
    pub prior: &'a Prior,
}

pub(super) struct HazardFit {
    pub baseline: Baseline,
    pub slope: f64,
    /// `[inputs]`: what a unit of each adds to the log hazard, times the lateness.
    pub departures: Vec<f64>,
}

impl Problem<'_> {
    /// The posterior's peak. `inputs` are `[inputs][rows]`.
    pub fn fit(&self, inputs: &[&[f64]]) -> HazardFit {
        let periods = self.lateness.len();
        let (centre, precision) = self.prior.normal(inputs.len());
        let mut weights = centre.clone();
        let unpack = |weights: &DVector<f64>| HazardFit {
            baseline: Baseline::of_steps(weights.rows(0, periods).iter().map(|log| log.exp())),
            slope: weights[periods],
            departures: weights.as_slice()[periods + 1..].to_vec(),
        };
        for done in 0..MOST_STEPS {
            let mut gradient = &precision * (&centre - &weights);
            let mut curvature = precision.clone();
            let mut terms = Vec::new();
            self.for_each_period(&unpack(&weights), inputs, |row, period, observed, expected| {
                terms.clear();
                terms.extend([(period, 1.0), (periods, self.scores[row])]);
                terms.extend((periods + 1..).zip(inputs.iter().map(|input| input[row] * self.lateness[period])));
                for &(at, value) in &terms {
                    gradient[at] += (observed - expected) * value;
                    terms.iter().for_each(|&(other, by)| curvature[(at, other)] += expected * value * by);
                }
            });
            let Some(step) = curvature.cholesky().map(|factor| factor.solve(&gradient)) else { break };
            weights += &step / step.amax().max(1.0);
            if step.amax() < 1e-3 && done >= ROUNDS {
                break;
            }
        }
        unpack(&weights)
    }

    /// `[rows]` each: the gradient and the curvature of the log-likelihood, for a row's own departure from `fit`.
    pub fn evidence_by_row(&self, fit: &HazardFit, inputs: &[&[f64]]) -> [Vec<f64>; 2] {
        let [mut gradients, mut curvatures] = [(); 2].map(|()| vec![0.0; self.ends.len()]);
        self.for_each_period(fit, inputs, |row, period, observed, expected| {
            gradients[row] += (observed - expected) * self.lateness[period];
            curvatures[row] += expected * self.lateness[period].powi(2);
        });
        [gradients, curvatures]
    }

    /// `visit` gets a row, a period in which it is at risk, and the events that it had and was expected to have there.
    fn for_each_period(&self, fit: &HazardFit, inputs: &[&[f64]], mut visit: impl FnMut(usize, usize, f64, f64)) {
        for (row, (&end, score)) in self.ends.iter().zip(self.scores).enumerate() {
            let departure: f64 = inputs.iter().zip(&fit.departures).map(|(input, weight)| weight * input[row]).sum();
            for period in 0..=end.period {
                let ratio = (fit.slope * score + departure * self.lateness[period]).min(20.0).exp();
                let is_last = period == end.period;
                let share = if is_last { fit.baseline.share_met(end) } else { 1.0 };
                visit(row, period, f64::from(is_last && end.has_event), share * ratio * fit.baseline.step(period));
            }
        }
    }
}

impl Prior {
    /// The mean and the precision of the periods' log hazards, the slope, and the departures of so many `inputs`.
    fn normal(&self, inputs: usize) -> (DVector<f64>, DMatrix<f64>) {
        let periods = self.baseline.0.len();
        let logs = (0..periods).map(|period| self.baseline.step(period).max(1e-12).ln());
        let centre = DVector::from_vec(logs.chain([1.0]).chain(vec![0.0; inputs]).collect());
        let mut precision = DMatrix::identity(centre.len(), centre.len()) / DEPARTURE_SD.powi(2);
        precision[(periods, periods)] = self.slope_sd.powi(-2);
        precision.view_mut((0, 0), (periods, periods)).fill((self.level_sd * periods as f64).powi(-2));
        for period in 1..periods {
            let mut pair = precision.fixed_view_mut::<2, 2>(period - 1, period - 1);
            pair += nalgebra::Matrix2::new(1.0, -1.0, -1.0, 1.0) / self.shape_sd.powi(2);
        }
        (centre, precision)
    }
}
