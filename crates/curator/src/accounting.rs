//! Between zero-concentrated differential privacy (ρ), whose costs add, and (ε, δ).
//!
//! For every order α > 1, ρ-zCDP implies (αρ + [`slack`], δ)-differential privacy (Canonne, Kamath and Steinke, 2020).
//! So the search for the best order can only fall short on the safe side.

/// α − 1 runs from 1e-3 to 1e7, in steps of 0.1%.
fn orders() -> impl Iterator<Item = f64> {
    (0..=23_000).map(|step| 1.0 + 1e-3 * (f64::from(step) / 1_000.0).exp())
}

fn slack(order: f64, delta: f64) -> f64 {
    (-delta.ln() - order.ln()) / (order - 1.0) + (-order.recip()).ln_1p()
}

/// The ε that releases with this sum of ρ have together.
pub fn epsilon_of(rho: f64, delta: f64) -> f64 {
    if rho == 0.0 {
        return 0.0;
    }
    orders().map(|order| order * rho + slack(order, delta)).fold(f64::INFINITY, f64::min).max(0.0)
}

/// The most that may be spent within (ε, δ). It is a little less, so that no rounding can make it more.
pub fn rho_of(epsilon: f64, delta: f64) -> f64 {
    orders().map(|order| (epsilon - slack(order, delta)) / order).fold(0.0, f64::max) * (1.0 - 1e-9)
}
