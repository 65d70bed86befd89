//! Fits the curves by quantile regression of each tail, one curve at a time (backfitting).
//!
//! The loss is the pinball loss of an error's log size, smoothed. Its gradient is bounded, so no single row steers a
//! curve, and its curvature is taken as constant, so each curve needs one small inverse.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::{
    curves::{Curve, Input, Place},
    tails::{STEP, Tails},
};

/// For normal errors: the variance of one row's gradient, over the loss's curvature.
const ROW_VARIANCE: f64 = 0.62;
/// The two sides are expected to differ by this share of what they do together.
const ASYMMETRY: f64 = 0.5;
/// A curve is fitted only if the rows favour it by this much, as the log of a Bayes factor.
const LEAST_EVIDENCE: f64 = 1.0;
const MOST_CURVES: usize = 12;
const PASSES: usize = 12;

/// Errors to fit curves to.
pub(crate) struct Backfitting<'a> {
    pub inputs: &'a [Input],
    /// `[inputs][rows]`.
    pub places: &'a [Vec<Place>],
    /// `[rows]`: truth less mean, over whatever is known of each row's noise already.
    pub errors: &'a [f64],
    /// How many rows tell as much as one independent row.
    pub redundancy: f64,
}

impl Backfitting<'_> {
    /// Fits once without each of `folds`. Gives the mean of the fits, and per row the sum of the curves that have not
    /// seen it.
    pub fn cross_fit(&self, folds: &[Vec<usize>]) -> (Vec<Curve>, Vec<[f64; 2]>) {
        let without = |fold: usize| [&folds[..fold], &folds[fold + 1..]].concat().concat();
        let fits: Vec<Vec<Term<'_>>> = (0..folds.len()).into_par_iter().map(|fold| self.fit(&without(fold))).collect();
        let mut means = vec![Vec::new(); self.inputs.len()];
        let mut logs = vec![[0.0; 2]; self.errors.len()];
        for (held_out, terms) in folds.iter().zip(fits) {
            for term in terms {
                let values = term.values();
                held_out.iter().for_each(|&row| add(&mut logs[row], term.places[row].read(&values), 1.0));
                let mean = &mut means[term.input];
                mean.resize(values.len(), [0.0; 2]);
                mean.iter_mut().zip(values).for_each(|(mean, value)| add(mean, value, 1.0 / folds.len() as f64));
            }
        }
        let fitted = self.inputs.iter().zip(means).filter(|(_, values)| !values.is_empty());
        (fitted.map(|(input, values)| Curve { input: input.clone(), values }).collect(), logs)
    }

    /// The mean and u come first. A column then gets a curve for what they leave unexplained.
    fn fit(&self, rows: &[usize]) -> Vec<Term<'_>> {
        let mut tails = Tails::new(self.errors, rows);
        let mut terms = Vec::new();
        for is_summary in [true, false] {
            tails.update();
            let inputs = (0..self.inputs.len()).filter(|&input| self.inputs[input].is_summary() == is_summary);
            let mut judged: Vec<(f64, Term<'_>)> =
                inputs.filter_map(|input| Term::judge(self, input, rows, &tails)).collect();
            judged.sort_by(|a, b| b.0.total_cmp(&a.0));
            terms.extend(judged.into_iter().take(MOST_CURVES).map(|(_, term)| term));
            for _ in 0..PASSES {
                terms.iter_mut().for_each(|term| term.improve(&mut tails));
            }
        }
        terms
    }
}

fn add(sum: &mut [f64; 2], more: [f64; 2], weight: f64) {
    *sum = [sum[0] + weight * more[0], sum[1] + weight * more[1]];
}

/// A curve while it is fitted. Pairs are for both sides together, and for the upper against the lower.
struct Term<'a> {
    input: usize,
    places: &'a [Place],
    /// `[slots]`: the mean weight of each value over the fitted rows.
    usual: DVector<f64>,
    /// `[slots, slots]`: the products of the centred weights, and the posterior covariance over a row's variance.
    gram: DMatrix<f64>,
    gains: [DMatrix<f64>; 2],
    parts: [DVector<f64>; 2],
}

impl<'a> Term<'a> {
    /// With the evidence for it, if that is enough.
    fn judge(backfitting: &Backfitting<'a>, input: usize, rows: &[usize], tails: &Tails) -> Option<(f64, Self)> {
        let (places, prior) = (&backfitting.places[input][..], backfitting.inputs[input].prior());
        let (slots, count) = (prior.nrows(), rows.len() as f64);
        let mut gram = gram(places, rows, slots);
        let usual = gram.column_sum() / count;
        gram -= count * &usual * usual.transpose();

        let variance = ROW_VARIANCE * backfitting.redundancy;
        let posterior = |prior: DMatrix<f64>, summed: &DVector<f64>| {
            let system = (&prior * &gram / variance + DMatrix::identity(slots, slots)).lu();
            let gain = system.solve(&(prior / variance))?;
            Some((0.5 * summed.dot(&(&gain * summed)) / variance - 0.5 * system.determinant().ln(), gain))
        };
        let summed_steps = tails.summed_steps(places, &usual);
        let (against, asymmetric_gain) = posterior(&prior * ASYMMETRY * ASYMMETRY, &summed_steps[1])?;
        let (together, gain) = posterior(prior, &summed_steps[0])?;
        let evidence = together.max(against).max(together + against);
        let parts = [DVector::zeros(slots), DVector::zeros(slots)];
        let term = Self { input, places, usual, gram, gains: [gain, asymmetric_gain], parts };
        (evidence > LEAST_EVIDENCE).then_some((evidence, term))
    }

    fn improve(&mut self, tails: &mut Tails) {
        let before = self.values();
        tails.update();
        for ((part, gain), summed) in
            self.parts.iter_mut().zip(&self.gains).zip(tails.summed_steps(self.places, &self.usual))
        {
            let best = gain * (summed + &self.gram * &*part);
            *part = part.lerp(&best, STEP);
        }
        let mut changes = self.values();
        changes.iter_mut().zip(before).for_each(|(change, before)| add(change, before, -1.0));
        tails.follow(self.places, &changes);
    }

    /// `[slots]`, below and above. They are 0 for a usual row.
    fn values(&self) -> Vec<[f64; 2]> {
        let [together, against] = self.parts.each_ref().map(|part| part.add_scalar(-part.dot(&self.usual)));
        together.iter().zip(&against).map(|(together, against)| [together - against, together + against]).collect()
    }
}

/// `[slots, slots]`: the sums over `rows` of the products of their weights on two values.
fn gram(places: &[Place], rows: &[usize], slots: usize) -> DMatrix<f64> {
    // Per slot: with itself, with the next, and of the next with itself.
    let mut sums = vec![[0.0; 3]; slots];
    for &row in rows {
        let (sum, share) = (&mut sums[usize::from(places[row].slot)], f64::from(places[row].share));
        *sum = [sum[0] + (1.0 - share).powi(2), sum[1] + (1.0 - share) * share, sum[2] + share.powi(2)];
    }
    DMatrix::from_fn(slots, slots, |a, b| match a.abs_diff(b) {
        0 => sums[a][0] + a.checked_sub(1).map_or(0.0, |before| sums[before][2]),
        1 => sums[a.min(b)][1],
        _ => 0.0,
    })
}
