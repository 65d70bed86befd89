//! Student's distribution, for any number of rows.

use statrs::distribution::StudentsT;

/// The distribution no longer changes past this. Past a million, `statrs` finds quantiles that are too low, or none.
const MOST_FREEDOM: f64 = 1e5;

/// The distribution of an estimate, in standard errors. `None` unless there are some degrees of `freedom`.
pub fn students_t(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom.clamp(0.0, MOST_FREEDOM)).ok()
}

#[cfg(test)]
mod tests {
    use statrs::distribution::ContinuousCDF;

    use super::*;

    #[test]
    fn quantiles_of_very_many_rows_are_those_of_the_normal_distribution() {
        for freedom in [1e5, 2e6, 1e7] {
            let distribution = students_t(freedom).unwrap();
            assert!((distribution.inverse_cdf(0.95) - 1.644_85).abs() < 1e-4, "{freedom}");
            assert!((distribution.inverse_cdf(0.975) - 1.959_96).abs() < 1e-4, "{freedom}");
        }
        assert!(students_t(0.0).is_none() && students_t(f64::NAN).is_none());
    }
}
