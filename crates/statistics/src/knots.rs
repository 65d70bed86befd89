//! A distribution of values in which no single value shows: a curve through the means of groups of neighbours.

use statrs::function::erf::erf_inv;

use crate::sampling::ROWS_PER_MEAN;

/// Value as a function of a position, such as a normal score.
#[derive(Debug, Clone)]
pub struct Knots {
    /// Pairs of position and value, both ascending. There are at least two.
    points: Vec<(f64, f64)>,
}

impl Knots {
    /// Cuts `sorted` values into `groups` of like size, at least two. `position` places a share from 0 to 1.
    pub fn new(sorted: &[f64], groups: usize, position: impl Fn(f64) -> f64) -> Self {
        let count = sorted.len();
        let points = (0..groups).map(|group| {
            let ranks = group * count / groups..(group + 1) * count / groups;
            let size = ranks.len() as f64;
            let positions = ranks.clone().map(|rank| position((rank + 1) as f64 / (count + 1) as f64));
            // From the first value, so that the mean of equal values is that value exactly.
            let first = sorted[ranks.start];
            let rise: f64 = sorted[ranks].iter().map(|value| value - first).sum();
            (positions.sum::<f64>() / size, first + rise / size)
        });
        Self { points: points.collect() }
    }

    /// Of the `sorted` sizes of errors, by `erf_inv` of their share, so that the curve is straight for normal errors.
    pub fn of_sizes(sorted: &[f64]) -> Self {
        let count = sorted.len();
        if count >= 2 * ROWS_PER_MEAN {
            return Self::new(sorted, count / ROWS_PER_MEAN, erf_inv);
        }
        let positions = (1..=count).map(|rank| erf_inv(rank as f64 / (count + 1) as f64));
        Self { points: vec![(0.0, 0.0), (positions.sum(), sorted.iter().sum())] }
    }

    /// Past the outer knots, the outer segments go on.
    pub fn at(&self, position: f64) -> f64 {
        let inner = &self.points[1..self.points.len() - 1];
        let segment = inner.partition_point(|&(knot, _)| knot < position);
        let (start, low) = self.points[segment];
        let (end, high) = self.points[segment + 1];
        low + (high - low) * (position - start) / (end - start)
    }

    /// The mean of the lowest group.
    pub fn lowest(&self) -> f64 {
        self.points[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_distribution_but_cannot_tell_values_within_a_group() {
        let knots = |values: [f64; 6]| Knots::new(&values, 2, |share| 7.0 * share);
        let even = knots([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        assert!((even.at(3.5) - 3.5).abs() < 1e-12 && (even.at(9.0) - 9.0).abs() < 1e-12);
        assert_eq!(even.points, knots([0.5, 2.5, 3.0, 4.5, 4.5, 6.0]).points);
    }
}
