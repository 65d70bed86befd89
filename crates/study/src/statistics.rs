//! Summaries over seeds, t-tests, and ranks.

use confero_familiarity::students_t;
use confero_table::Ranking;
use statrs::distribution::ContinuousCDF;

/// A figure over several seeds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Summary {
    pub mean: f64,
    /// The sample standard deviation, if there are two seeds or more.
    pub sd: Option<f64>,
    pub seeds: usize,
}

impl Summary {
    /// `None` if there are no values.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let seeds = values.len();
        let mean = mean(values.iter().copied());
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (seeds > 0).then(|| Self { mean, sd: (seeds > 1).then(|| (squares / (seeds - 1) as f64).sqrt()), seeds })
    }

    fn welch_p(self, other: Self) -> Option<f64> {
        let variance_of_mean = |summary: Self| Some(summary.sd?.powi(2) / summary.seeds as f64);
        let ours = variance_of_mean(self)?;
        let theirs = variance_of_mean(other)?;
        let total = ours + theirs;
        if total == 0.0 {
            return Some(f64::from(self.mean == other.mean));
        }
        let part = |variance: f64, seeds: usize| (variance / total).powi(2) / (seeds - 1) as f64;
        let freedom = 1.0 / (part(ours, self.seeds) + part(theirs, other.seeds));
        two_sided_p((self.mean - other.mean) / total.sqrt(), freedom)
    }

    /// That the values are differences with a true mean of 0.
    fn paired_p(self) -> Option<f64> {
        let standard_error = self.sd? / (self.seeds as f64).sqrt();
        if standard_error == 0.0 {
            return Some(f64::from(self.mean == 0.0));
        }
        two_sided_p(self.mean / standard_error, (self.seeds - 1) as f64)
    }
}

/// A two-sided t-test of two methods' figures, `[seeds]` each.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Test {
    /// Of the differences seed by seed. Methods share each seed's sites, split and networks, and so most of its luck.
    Paired,
    /// Takes the two for independent, as the thesis does.
    Welch,
}

impl Test {
    /// At 95%. One seed shows nothing.
    pub(crate) fn is_clearly_below(self, ours: &[f64], theirs: &[f64]) -> bool {
        mean(ours.iter().copied()) < mean(theirs.iter().copied()) && self.p(ours, theirs).is_some_and(|p| p < 0.05)
    }

    fn p(self, ours: &[f64], theirs: &[f64]) -> Option<f64> {
        match self {
            Self::Paired => Summary::of(ours.iter().zip(theirs).map(|(a, b)| a - b))?.paired_p(),
            Self::Welch => Summary::of(ours.iter().copied())?.welch_p(Summary::of(theirs.iter().copied())?),
        }
    }
}

fn two_sided_p(t: f64, freedom: f64) -> Option<f64> {
    Some(2.0 * students_t(freedom)?.sf(t.abs()))
}

/// NaN if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

pub(crate) fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// The mean and the standard deviation of the filled cells. The deviation of a constant or empty column is 0.
///
/// A model's `mean_and_spread` sums in another order. The two round differently, and stored results depend on each.
pub(crate) fn centre_and_spread(cells: &[f64]) -> (f64, f64) {
    let filled = || cells.iter().copied().filter(|cell| !cell.is_nan());
    let first = filled().next().unwrap_or(0.0);
    if filled().all(|cell| cell == first) {
        return (first, 0.0);
    }
    let centre = mean(filled());
    (centre, mean(filled().map(|cell| (cell - centre).powi(2))).sqrt())
}

/// Each column's rank within its row, 1 being the lowest, averaged over the rows. Ties share their ranks.
pub(crate) fn average_ranks(rows: &[Vec<f64>]) -> Vec<f64> {
    let rank = |row: &[f64], value: f64| Ranking::of(row.iter().copied()).count_below(value) + 0.5;
    let columns = rows.first().map_or(0, Vec::len);
    (0..columns).map(|column| mean(rows.iter().map(|row| rank(row, row[column])))).collect()
}

/// The position of the first of the lowest values.
pub(crate) fn lowest(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
}

/// Each distinct item and how often it comes, the most frequent first.
pub(crate) fn tally<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        match counts.iter_mut().find(|(seen, _)| *seen == item) {
            Some((_, count)) => *count += 1,
            None => counts.push((item, 1)),
        }
    }
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::fixture;

    #[test]
    fn both_tests_agree_with_scipy() {
        for (test, name) in [(Test::Welch, "welch"), (Test::Paired, "paired")] {
            for (a, b, p) in fixture::<Vec<(Vec<f64>, Vec<f64>, f64)>>(name) {
                assert!((test.p(&a, &b).unwrap() / p - 1.0).abs() < 1e-8, "{a:?} {b:?} {p}");
                assert_eq!(test.is_clearly_below(&a, &b), mean(a) < mean(b) && p < 0.05);
            }
        }
    }

    #[test]
    fn only_the_paired_test_sees_a_steady_lead_under_the_luck_of_the_seeds() {
        let [ours, theirs] = [[1.0, 5.0, 9.0], [1.1, 5.12, 9.11]];
        assert!(Test::Paired.is_clearly_below(&ours, &theirs) && !Test::Welch.is_clearly_below(&ours, &theirs));
    }

    #[test]
    fn average_ranks_agree_with_scipy() {
        let (rows, expected): (Vec<Vec<f64>>, Vec<f64>) = fixture("ranks");
        assert_eq!(average_ranks(&rows), expected);
    }

    #[test]
    fn one_seed_or_equal_constants_prove_nothing() {
        for test in [Test::Paired, Test::Welch] {
            assert!(!test.is_clearly_below(&[1.0], &[9.0]));
            assert_eq!(test.p(&[1.0, 1.0], &[1.0, 1.0]), Some(1.0));
            assert!(test.is_clearly_below(&[1.0, 1.0], &[2.0, 2.0]));
        }
    }

    #[test]
    fn a_constant_has_no_spread_despite_rounding() {
        assert_eq!(centre_and_spread(&[0.1, 0.1, f64::NAN, 0.1]), (0.1, 0.0));
        assert_eq!(centre_and_spread(&[1.0, 3.0, f64::NAN]), (2.0, 1.0));
    }
}
