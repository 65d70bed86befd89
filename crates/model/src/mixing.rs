//! Two predictors' outputs as one.

/// `share` of `other`, and the rest of `own`.
pub(crate) fn mixed(own: &[f64], other: &[f64], share: f64) -> Vec<f64> {
    own.iter().zip(other).map(|(own, other)| own + share * (other - own)).collect()
}
