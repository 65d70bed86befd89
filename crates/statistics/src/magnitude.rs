//! How large a number may be that comes from a file or over the network.

/// No sum or square of such numbers overflows.
pub const LARGEST: f64 = 1e150;

pub fn is_moderate(value: f64) -> bool {
    value.abs() <= LARGEST
}

pub fn is_variance(value: f64) -> bool {
    (0.0..=LARGEST * LARGEST).contains(&value)
}
