//! Bounds what one row's target can do to a protected part's mean.
//!
//! A row's influence is about its error times its leverage. Noise that hides the usual row would not hide an unusual
//! one, so an influence beyond a bound is cut back the more, the larger it is, as in Hampel's redescending estimators.

use confero_protection::Secret;
use confero_statistics::mean_and_sd;
use confero_task::Truths;
use rand::RngExt;

use super::Mean;
use crate::{smoothing::Tried, training::Draft};

/// An error counts in full up to this many standard deviations, at the usual leverage.
const REACH: f64 = 2.0;
/// Past its reach, the share of an error that counts falls by this power.
const FADING_POWER: i32 = 3;
/// A row of whose error less than this share counts may be left out. It would hold the fit in place where it lies.
const LEAST_SURE_SHARE: f64 = 0.5;
/// No leverage below this is unusual, however small the others are.
const LEAST_USUAL_LEVERAGE: f64 = 0.1;
/// A low leverage widens the reach by at most this factor.
const MOST_WIDENING: f64 = 2.0;
/// Networks and trees have leverages that we do not know. Their reach widens by the fourth root of the rows over this.
const ROWS_OF_USUAL_REACH: f64 = 400.0;
/// The noise on the targets of networks and trees, in standard deviations of the errors.
const TARGET_NOISE: f64 = 0.5;
/// This many of the largest cuts are given back only as far as the next.
const HIDDEN_CUTS: usize = 3;

impl Draft<'_> {
    /// What a protected part is fitted to. `truths` start with those of the `sampled` rows of this draft, and their
    /// errors are those of `reference`.
    pub(super) fn bounded_truths<'t>(
        &self,
        truths: &Truths<'t>,
        sampled: &[usize],
        reference: &Tried,
        mean: Mean,
        secret: &Secret,
    ) -> Truths<'t> {
        let (errors, sd) = self.errors_by_row(reference);
        let leverages = self.smooth.as_ref().map_or_else(|| vec![0.0; errors.len()], |it| it.leverages(errors.len()));
        let usual_leverage = mean_and_sd(sampled.iter().map(|&row| leverages[row])).0.max(LEAST_USUAL_LEVERAGE);
        let (most_widening, noise_sd) = match mean {
            Mean::Smooth => (MOST_WIDENING, 0.0),
            Mean::Mixed => ((sampled.len() as f64 / ROWS_OF_USUAL_REACH).powf(0.25).max(1.0), TARGET_NOISE * sd),
        };
        let counted_share = |&row: &usize| {
            let reach = REACH * sd * (usual_leverage / leverages[row]).min(most_widening);
            (reach / errors[row].abs()).min(1.0).powi(FADING_POWER)
        };
        let shares: Vec<f64> = sampled.iter().map(counted_share).collect();
        let cuts: Vec<f64> = sampled.iter().zip(&shares).map(|(&row, share)| (1.0 - share) * errors[row]).collect();
        // What is cut is given back to all rows alike, so that a skewed target keeps its mean.
        let given_back = winsorised_mean(&cuts);

        // One for each row of the table, so that a row keeps its lasting noise whoever else is sampled.
        let mut normals = secret.normals("targets");
        let noises: Vec<f64> = errors.iter().map(|_| noise_sd * normals.draw()).collect();
        let mut rng = secret.fresh("influence");
        let mut values = truths.values.to_vec();
        for (position, &row) in sampled.iter().enumerate() {
            let is_kept = rng.random::<f64>() * LEAST_SURE_SHARE <= shares[position];
            values[position] += if is_kept { cuts[position] - given_back + noises[row] } else { f64::NAN };
        }
        Truths::new(truths.outcome.clone(), &truths.name, values.into())
    }

    /// `[table rows]`, and the standard deviation of the held-out ones. A row that was not held out gets the networks'.
    fn errors_by_row(&self, reference: &Tried) -> (Vec<f64>, f64) {
        let Self { data, held_out, .. } = self;
        let unseen = data.errors(&held_out.unseen.rows, &reference.unseen);
        let mut errors = vec![f64::NAN; data.table.rows()];
        held_out.unseen.rows.iter().zip(&unseen).for_each(|(&row, &error)| errors[row] = error);
        let rest: Vec<usize> = self.rows.iter().copied().filter(|&row| errors[row].is_nan()).collect();
        let of_rest = data.errors(&rest, &self.ensemble.single_pass(&data.columns, &data.cells, &rest));
        rest.iter().zip(of_rest).for_each(|(&row, error)| errors[row] = error);
        (errors, winsorised_sd(&unseen))
    }
}

/// Around 0, with each error cut at [`REACH`] times the result.
fn winsorised_sd(errors: &[f64]) -> f64 {
    let within = |limit: f64| mean_and_sd(errors.iter().map(|error| error.abs().min(limit).powi(2))).0.sqrt();
    (0..3).fold(within(f64::INFINITY), |sd, _| within(REACH * sd))
}

fn winsorised_mean(cuts: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = cuts.iter().map(|cut| cut.abs()).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    let most = sizes[HIDDEN_CUTS.min(sizes.len() - 1)];
    mean_and_sd(cuts.iter().map(|cut| cut.clamp(-most, most))).0
}
