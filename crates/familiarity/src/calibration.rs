//! From held-out errors to a profile.

use confero_fusion::{Bounds, Profile, Residuals};
use confero_table::Ranking;
use statrs::function::erf::erf_inv;

use crate::{Columns, Knots, mean_and_spread};

/// What a predictor did on rows that it was not fitted to, `[rows]` each, in the target's units.
#[derive(Debug, Clone, Copy)]
pub struct Calibration<'a> {
    pub errors: &'a [f64],
    /// u, if the predictor has one.
    pub uncertainty: Option<&'a [f64]>,
}

impl Calibration<'_> {
    /// The site's profile, with an empty hash. `targets` are those of all its rows.
    pub fn profile(
        &self,
        name: &str,
        columns: &Columns,
        target: &str,
        targets: impl Iterator<Item = f64> + Clone,
    ) -> Profile {
        let (target_mean, target_spread) = mean_and_spread(targets.clone());
        Profile {
            name: name.to_owned(),
            hash: String::new(),
            columns: columns.features(),
            scales: columns.scales(),
            target: target.to_owned(),
            classes: None,
            rows: targets.count() as u64,
            target_mean,
            target_spread,
            mean_uncertainty: self.mean_uncertainty(),
            validation_mse: self.mse(),
            residuals: self.residuals(),
            error_law: None,
            bounds: Bounds::default(),
        }
    }

    /// `profile` with these errors in place of its own.
    pub(crate) fn apply_to(&self, profile: Profile) -> Profile {
        let mean_uncertainty = self.mean_uncertainty();
        Profile {
            mean_uncertainty,
            validation_mse: self.mse(),
            residuals: self.residuals(),
            error_law: None,
            ..profile
        }
    }

    fn mean_uncertainty(&self) -> Option<f64> {
        self.uncertainty.map(|u| u.iter().sum::<f64>() / self.errors.len() as f64)
    }

    fn mse(&self) -> f64 {
        self.errors.iter().map(|error| error * error).sum::<f64>() / self.errors.len() as f64
    }

    fn residuals(&self) -> Residuals {
        // Passes can agree exactly, and a score needs something to divide by.
        let offset = self.mean_uncertainty().map_or(0.0, |mean| mean.max(1e-6 * self.mse()));
        Residuals::blurred(self.errors, self.uncertainty, offset, blurred)
    }
}

/// As many scores, read off a curve in which no row's own shows.
fn blurred(sorted: &[f64]) -> Vec<f64> {
    let knots = Knots::of_sizes(sorted);
    let count = sorted.len();
    let positions = (1..=count).map(|rank| erf_inv(rank as f64 / (count + 1) as f64));
    let mut scores: Vec<f64> = positions.map(|position| knots.at(position).max(0.0)).collect();
    // Rounding can leave two neighbours out of order.
    scores.sort_by(f64::total_cmp);
    scores
}

/// The chance that a row that was trained on scores above one that was not; 0.5 gives nothing away.
pub fn membership_auc(trained_on: &[f64], held_out: &[f64]) -> f64 {
    Ranking::of(held_out.iter().copied()).auc(trained_on)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_that_agree_exactly_still_give_a_usable_profile() {
        let columns = Columns { numbers: Vec::new(), levels: Vec::new(), empty: Vec::new() };
        for errors in [[1.0, -2.0], [0.0, 0.0]] {
            let calibration = Calibration { errors: &errors, uncertainty: Some(&[0.0, 0.0]) };
            calibration.profile("site", &columns, "y", [1.0, 2.0].into_iter()).check().unwrap();
        }
    }

    #[test]
    fn a_site_lists_no_residual_of_a_row() {
        let scores = |errors: &[f64]| Calibration { errors, uncertainty: None }.residuals().scores;
        let errors: Vec<f64> = (1..=20).map(|rank| f64::from(rank).powi(2) / 8.0).collect();
        let listed = scores(&errors);
        assert!(listed.iter().all(|score| !errors.contains(score)));
        assert!((listed[18] / errors[18] - 1.0).abs() < 0.05, "the bound at level 0.9 is {}", listed[18]);

        let mut traded = errors.clone();
        traded[18] += 1.0;
        traded[19] -= 1.0;
        assert_eq!(scores(&traded), listed);

        let many: Vec<f64> = (1..=1_000).map(|rank| f64::from(rank).powi(2)).collect();
        assert!(scores(&many).iter().all(|score| !many.contains(score)));
    }

    #[test]
    fn the_auc_counts_wins_and_half_of_the_ties() {
        assert_eq!(membership_auc(&[3.0, 2.0], &[1.0, 2.0]), 3.5 / 4.0);
        assert_eq!(membership_auc(&[1.0; 3], &[1.0; 5]), 0.5);
    }
}
