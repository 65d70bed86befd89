//! Even samples of values, and their moments.

/// A value that is told or stored is the mean of at least this many rows' values.
pub const ROWS_PER_MEAN: usize = 4;

/// At most `most` of `items`, evenly spaced.
pub fn evenly<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|index| items[index * items.len() / count]).collect()
}

/// For each of `times`, which of `count` stretches with like numbers of rows it lies in. Equal times share one.
pub fn stretches_of(times: &[f64], count: usize) -> impl Iterator<Item = usize> {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    times.iter().map(move |time| sorted.partition_point(|other| other < time) * count / sorted.len())
}

/// The mean and the standard deviation. The standard deviation of a constant is exactly 0.
pub fn mean_and_sd(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let first = values.clone().next().unwrap_or(0.0);
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + (value - first)));
    let mean = first + sum / f64::max(count, 1.0);
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count.max(1.0)).sqrt())
}

/// Pearson's. It is 0 if either is constant.
pub fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let (first_centre, first_sd) = mean_and_sd(first.iter().copied());
    let (second_centre, second_sd) = mean_and_sd(second.iter().copied());
    if first_sd == 0.0 || second_sd == 0.0 {
        return 0.0;
    }
    let products = first.iter().zip(second).map(|(a, b)| (a - first_centre) / first_sd * (b - second_centre));
    (products.sum::<f64>() / second_sd / first.len() as f64).clamp(-1.0, 1.0)
}

/// The mean of the few `sorted` values nearest to `rank`.
pub fn mean_around(sorted: &[f64], rank: usize) -> f64 {
    let start = rank.saturating_sub(ROWS_PER_MEAN / 2).min(sorted.len().saturating_sub(ROWS_PER_MEAN));
    mean_and_sd(sorted[start..].iter().copied().take(ROWS_PER_MEAN)).0
}
