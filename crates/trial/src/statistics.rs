//! Summaries of figures over seeds and rows.

use serde::Serialize;

/// A figure over several seeds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct OverSeeds {
    pub mean: f64,
    /// The sample standard deviation, if there are two seeds or more.
    pub sd: Option<f64>,
    pub seeds: usize,
}

impl OverSeeds {
    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let seeds = values.len();
        let mean = mean(values.iter().copied());
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (seeds > 0).then(|| Self { mean, sd: (seeds > 1).then(|| (squares / (seeds - 1) as f64).sqrt()), seeds })
    }
}

/// NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// The mean and the standard deviation of the filled cells. The deviation of a constant or empty column is 0.
///
/// The keys of stored studies hash data that it has standardised, so the order of its sums must stay.
pub fn mean_and_sd(cells: &[f64]) -> (f64, f64) {
    let filled = || cells.iter().copied().filter(|cell| !cell.is_nan());
    let first = filled().next().unwrap_or(0.0);
    if filled().all(|cell| cell == first) {
        return (first, 0.0);
    }
    let centre = mean(filled());
    (centre, mean(filled().map(|cell| (cell - centre).powi(2))).sqrt())
}

/// The position of the first of the lowest values.
pub fn lowest(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
}

/// Each distinct item and how often it comes, the most frequent first.
pub fn tally<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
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

    #[test]
    fn a_constant_has_an_sd_of_zero_despite_rounding() {
        assert_eq!(mean_and_sd(&[0.1, 0.1, f64::NAN, 0.1]), (0.1, 0.0));
        assert_eq!(mean_and_sd(&[1.0, 3.0, f64::NAN]), (2.0, 1.0));
    }
}
