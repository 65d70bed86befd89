//! What a student's copies tell the member's own fit.

use confero_smooth::Guide;
use confero_statistics::mean_and_sd;
use confero_table::Table;
use confero_task::{ExpectedBaseline, Horizons, Loss};

use super::Student;
use crate::{
    ensemble::EncodedNetwork,
    site_data::SiteData,
    supplement::{Addend, Taught},
    taught_baseline::expected_baseline,
};

/// The member's regression function is expected to be the consensus, give or take this much of it.
const CONSENSUS_SCALE: f64 = 0.3;
/// It is expected to depart from the consensus by this share of what the teachers do.
const DEPARTURE_SCALE: f64 = 0.35;
/// A class's intercept at the member is expected to differ by this much from the consensus, even where teachers agree.
const LEAST_INTERCEPT_SCALE: f64 = 0.2;
/// The share of the variance among the teachers' intercepts that is taken to be true, and not their own error.
const TRUE_SHARE_OF_VARIANCE: f64 = 0.3;
/// Fewer teachers of equal weight do not show how far intercepts differ.
const FEWEST_TEACHERS_FOR_INTERCEPT: f64 = 2.5;

/// What the teachers expect the mean of some rows' targets to be.
#[derive(Clone, Copy)]
pub(crate) struct Intercept {
    pub mean: f64,
    pub variance: f64,
}

/// How a member's fit is to use a student.
#[derive(Clone, Copy)]
pub(crate) struct Guidance<'a> {
    pub student: &'a Student,
    /// `[teachers]`, with sum 1. They take the place of the lesson's.
    pub weights: &'a [f64],
}

impl Guidance<'_> {
    /// `[teachers]`: how much of each departure turns the lesson's consensus into that under the new weights.
    fn changes(&self) -> Vec<f64> {
        self.weights.iter().zip(&self.student.weights).map(|(new, old)| new - old).collect()
    }

    /// The consensus under the new weights, and each teacher's departure from that.
    fn copies(&self, table: &Table, rows: &[usize]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (mut consensus, mut departures) = self.student.copies(table, rows);
        let shift = weighted_sum(&departures, &self.changes());
        consensus.iter_mut().zip(&shift).for_each(|(value, shift)| *value += shift);
        for departure in &mut departures {
            departure.iter_mut().zip(&shift).for_each(|(value, shift)| *value -= shift);
        }
        (consensus, departures)
    }

    /// How far a class's intercept at the member is expected to lie from that in the consensus: as far as the teachers'
    /// do.
    pub(crate) fn intercept_scale(&self) -> f64 {
        let offsets = &self.student.offsets;
        let centre = weighted_sum(offsets, self.weights);
        let square = |own: &[f64]| own.iter().zip(&centre).map(|(own, centre)| (own - centre).powi(2)).sum::<f64>();
        let squares = offsets.iter().zip(self.weights).map(|(own, weight)| weight * square(own));
        (squares.sum::<f64>() / centre.len() as f64).sqrt().hypot(LEAST_INTERCEPT_SCALE)
    }

    /// Of the member's `rows`, where the teachers predict numbers and are enough to tell.
    pub(crate) fn intercept(&self, data: &SiteData<'_>, rows: &[usize]) -> Option<Intercept> {
        let concentration: f64 = self.weights.iter().map(|weight| weight * weight).sum();
        if self.student.loss != Loss::SquaredError
            || self.student.intercepts.is_empty()
            || concentration * FEWEST_TEACHERS_FOR_INTERCEPT > 1.0
        {
            return None;
        }
        let teachers = || self.student.intercepts.iter().zip(self.weights);
        let of_queries: f64 = teachers().map(|(intercept, weight)| weight * intercept).sum();
        let squares: f64 = teachers().map(|(intercept, weight)| weight * (intercept - of_queries).powi(2)).sum();
        let sd = mean_and_sd(rows.iter().map(|&row| data.truths.values[row])).1;
        Some(Intercept {
            mean: of_queries + sd * mean_and_sd(self.copies(data.table, rows).0.into_iter()).0,
            variance: squares / (1.0 - concentration) * (TRUE_SHARE_OF_VARIANCE + concentration),
        })
    }

    /// What the teachers expect of the usual one of the member's `rows`, where they predict hazards. They give `share`
    /// of its score.
    pub(crate) fn baseline(&self, data: &SiteData<'_>, rows: &[usize], share: f64) -> Option<ExpectedBaseline> {
        let Loss::Hazard { horizons } = self.student.loss else { return None };
        let offset = mean_and_sd(self.copies(data.table, rows).0.into_iter()).0;
        let curves: Vec<&[f64]> = self.student.intercepts.chunks(horizons).collect();
        let times = Horizons::of(&data.truths.outcome.labels);
        let events = 1.0
            / self
                .weights
                .iter()
                .zip(&self.student.events)
                .map(|(weight, events)| weight * weight / events)
                .sum::<f64>();
        expected_baseline(&curves, self.weights, &times, offset, share * events)
    }

    pub(crate) fn guides(&self, table: &Table, rows: &[usize]) -> Vec<Guide> {
        let (consensus, mut departures) = self.copies(table, rows);
        for (departure, weight) in departures.iter_mut().zip(self.weights) {
            departure.iter_mut().for_each(|value| *value *= weight.sqrt());
        }
        vec![
            Guide { values: vec![consensus], expected: 1.0, scale: CONSENSUS_SCALE },
            Guide { values: departures, expected: 0.0, scale: DEPARTURE_SCALE },
        ]
    }

    /// The sum of [`Self::guides`] under a fit's weights for them.
    pub(crate) fn weighted(&self, guide_weights: &[Vec<f64>]) -> Taught {
        let Student { columns, consensus, departures, .. } = self.student;
        let slopes = &guide_weights[0];
        let scaled = |(fitted, weight): (&[f64], &f64)| fitted.iter().map(|fitted| fitted * weight.sqrt()).collect();
        let own: Vec<Vec<f64>> = guide_weights[1].chunks_exact(slopes.len()).zip(self.weights).map(scaled).collect();
        let totals = weighted_sum(&own, &vec![1.0; own.len()]);
        let mut weights = Vec::new();
        for (own, change) in own.iter().zip(self.changes()) {
            weights.extend((0..slopes.len()).map(|output| own[output] + change * (slopes[output] - totals[output])));
        }
        let networks =
            [consensus.network.clone().rescaled(slopes, &vec![0.0; slopes.len()]), departures.network(&weights)];
        let addend =
            |network| Addend { weight: 1.0, member: EncodedNetwork { encoding: consensus.encoding.clone(), network } };
        Taught { columns: columns.clone(), addends: networks.map(addend).into() }
    }
}

fn weighted_sum(vectors: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    (0..vectors[0].len())
        .map(|at| vectors.iter().zip(weights).map(|(vector, weight)| weight * vector[at]).sum())
        .collect()
}
