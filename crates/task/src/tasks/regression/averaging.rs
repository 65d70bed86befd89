//! What averaging does to the sites' distributions for one row.
//!
//! If the sites predict one thing, each site's error is the row's noise plus an error of its own, and the fused mean
//! keeps only Σ w² of the latter. If they predict different things, the row belongs to one of them, and the plain
//! mixture is right. How far their means lie apart, beside what their own errors would explain, sets the way between
//! the two.

use confero_statistics::LARGEST;

use super::component::Component;

/// Sites count as half alike when their means differ by this many times the variance that their own errors explain.
const TOLERANCE: f64 = 3.0;
/// Sites err alike where the target is hard to learn, so averaging gets only this share of the credit.
const CREDIT: f64 = 0.6;

/// Moves the `components` towards the prediction, and gives them its error, as far as their sites are alike. `weights`
/// are those of the prediction. A component without an own share stays as it is.
pub(super) fn draw_together(components: &mut [Component<'_>], weights: &[f64], prediction: f64) {
    let own = |component: &Component<'_>| component.own_share * component.variance();
    let fused: f64 = components.iter().zip(weights).map(|(component, weight)| weight * weight * own(component)).sum();
    let (mut seen, mut expected) = (0.0, 0.0);
    for (component, weight) in components.iter().zip(weights).filter(|(component, _)| component.own_share > 0.0) {
        seen += component.share * (component.mean - prediction).powi(2);
        expected += component.share * (own(component) * (1.0 - 2.0 * weight) + fused);
    }
    if expected <= 0.0 {
        return;
    }
    let likeness = 1.0 / (1.0 + (seen / (TOLERANCE * expected)).powi(2));
    for component in components.iter_mut().filter(|component| own(component) > 0.0) {
        // A site that errs less than the fused mean gains the others' errors in full.
        let change = fused - own(component);
        let change = likeness * change.max(CREDIT * change);
        let factor = (component.variance() + change).sqrt() / component.variance().sqrt();
        component.scales = component.scales.map(|scale| (scale * factor).min(LARGEST));
        component.mean += likeness * (prediction - component.mean);
    }
}
