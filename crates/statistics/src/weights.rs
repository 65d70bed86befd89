//! Weights that sum to 1.

/// Turns log-weights into weights with sum 1. Those that tie for an infinite top share the weight.
pub fn softmax_in_place(weights: &mut [f64]) {
    let top = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    weights.iter_mut().for_each(|weight| *weight = if *weight == top { 1.0 } else { (*weight - top).exp() });
    normalise(weights);
}

pub fn normalise(weights: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
}
