//! Comparing methods over seeds and data sets: t-tests, ranks and geometric means.

use confero_statistics::{Ranking, students_t};
use confero_trial::{OverSeeds, mean};
use statrs::distribution::ContinuousCDF;

/// A two-sided t-test of two methods' figures, `[seeds]` each.
#[derive(Debug, Clone, Copy)]
pub(crate) enum TTest {
    /// Of the differences seed by seed. Methods share each seed's sites, split and networks, and so most of its luck.
    Paired,
    /// Takes the two for independent, as the thesis does.
    Welch,
}

impl TTest {
    /// At 95%. One seed shows nothing.
    pub(crate) fn is_clearly_below(self, ours: &[f64], theirs: &[f64]) -> bool {
        mean(ours.iter().copied()) < mean(theirs.iter().copied()) && self.p(ours, theirs).is_some_and(|p| p < 0.05)
    }

    fn p(self, ours: &[f64], theirs: &[f64]) -> Option<f64> {
        match self {
            Self::Paired => paired_p(OverSeeds::of(ours.iter().zip(theirs).map(|(a, b)| a - b))?),
            Self::Welch => welch_p(OverSeeds::of(ours.iter().copied())?, OverSeeds::of(theirs.iter().copied())?),
        }
    }
}

fn welch_p(one: OverSeeds, other: OverSeeds) -> Option<f64> {
    let variance_of_mean = |summary: OverSeeds| Some(summary.sd?.powi(2) / summary.seeds as f64);
    let ours = variance_of_mean(one)?;
    let theirs = variance_of_mean(other)?;
    let total = ours + theirs;
    if total == 0.0 {
        return Some(f64::from(one.mean == other.mean));
    }
    let part = |variance: f64, seeds: usize| (variance / total).powi(2) / (seeds - 1) as f64;
    let freedom = 1.0 / (part(ours, one.seeds) + part(theirs, other.seeds));
    two_sided_p((one.mean - other.mean) / total.sqrt(), freedom)
}

/// That the true mean is 0.
fn paired_p(differences: OverSeeds) -> Option<f64> {
    let standard_error = differences.sd? / (differences.seeds as f64).sqrt();
    if standard_error == 0.0 {
        return Some(f64::from(differences.mean == 0.0));
    }
    two_sided_p(differences.mean / standard_error, (differences.seeds - 1) as f64)
}

fn two_sided_p(t: f64, freedom: f64) -> Option<f64> {
    Some(2.0 * students_t(freedom)?.sf(t.abs()))
}

pub(crate) fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// Each column's rank within its row, 1 being the lowest, averaged over the rows. Ties share their ranks.
pub(crate) fn average_ranks(rows: &[Vec<f64>]) -> Vec<f64> {
    let rank = |row: &[f64], value: f64| Ranking::of(row.iter().copied()).count_below(value) + 0.5;
    let columns = rows.first().map_or(0, Vec::len);
    (0..columns).map(|column| mean(rows.iter().map(|row| rank(row, row[column])))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixture<T: serde::de::DeserializeOwned>(name: &str) -> T {
        let mut all: serde_json::Value = serde_json::from_str(include_str!("../fixtures/scipy.json")).unwrap();
        serde_json::from_value(all[name].take()).unwrap()
    }

    #[test]
    fn both_tests_agree_with_scipy() {
        for (test, name) in [(TTest::Welch, "welch"), (TTest::Paired, "paired")] {
            for (a, b, p) in fixture::<Vec<(Vec<f64>, Vec<f64>, f64)>>(name) {
                assert!((test.p(&a, &b).unwrap() / p - 1.0).abs() < 1e-8, "{a:?} {b:?} {p}");
                assert_eq!(test.is_clearly_below(&a, &b), mean(a) < mean(b) && p < 0.05);
            }
        }
    }

    #[test]
    fn average_ranks_agree_with_scipy() {
        let (rows, expected): (Vec<Vec<f64>>, Vec<f64>) = fixture("ranks");
        assert_eq!(average_ranks(&rows), expected);
    }

    #[test]
    fn one_seed_or_equal_constants_prove_nothing() {
        for test in [TTest::Paired, TTest::Welch] {
            assert!(!test.is_clearly_below(&[1.0], &[9.0]));
            assert_eq!(test.p(&[1.0, 1.0], &[1.0, 1.0]), Some(1.0));
            assert!(test.is_clearly_below(&[1.0, 1.0], &[2.0, 2.0]));
        }
    }
}
