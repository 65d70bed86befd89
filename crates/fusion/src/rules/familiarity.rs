//! Our rule: trust the sites that hold many rows like this one, and err little.

use super::{Needs, Parameters, Rule, Vote, softmax};

/// The power on the density. Below 1, because fitted densities are surer of themselves than they should be.
const TEMPER: f64 = 0.75;

pub(super) const FAMILIARITY: Rule = Rule {
    name: "familiarity",
    summary: "Favours the sites that hold many rows like the query and err little",
    needs: Needs::Density,
    weigh,
};

fn weigh(votes: &[Vote<'_>], _: Parameters, weights: &mut [f64]) {
    softmax(votes, weights, |vote| {
        let log_error = vote.profile.validation_mse.max(f64::MIN_POSITIVE).ln() + vote.relative_uncertainty().ln_1p();
        TEMPER * vote.log_density.unwrap_or(f64::NEG_INFINITY) + (vote.profile.rows as f64).ln() - log_error
    });
}
