//! Sums of whole numbers, which no person can move by more than [`BOUND`] in length.

/// The length that a person's vector may have, in steps of the grid.
pub(crate) const BOUND: i64 = 1 << 20;

/// Adds the mean of one person's `[rows, width]` vectors to the `[width]` sums, in units of `bound / BOUND`.
pub(crate) fn add_person(sums: &mut [i128], vectors: &[f64], bound: f64) {
    let rows = (vectors.len() / sums.len()) as f64;
    let mut mean = vec![0.0; sums.len()];
    for vector in vectors.chunks_exact(sums.len()) {
        mean.iter_mut().zip(vector).for_each(|(mean, value)| *mean += value / rows / bound);
    }
    let length = mean.iter().map(|value| value * value).sum::<f64>().sqrt();
    // The cast rounds towards 0, and takes NaN for 0.
    let steps = mean.iter().map(|value| ((value / length.max(1.0) * BOUND as f64) as i64).clamp(-BOUND, BOUND));
    let mut steps: Vec<i128> = steps.map(i128::from).collect();
    // The guarantee rests on this test in whole numbers, and on none of the arithmetic above.
    while steps.iter().map(|step| step * step).sum::<i128>() > i128::from(BOUND).pow(2) {
        steps.iter_mut().for_each(|step| *step = *step * 255 / 256);
    }
    sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += step);
}
