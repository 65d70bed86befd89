//! What teachers' curves say of a member's baseline hazard.

use confero_task::{Baseline, ExpectedBaseline, Horizons};

/// The member's log hazard may differ from the teachers' by this much, even where they agree.
const LEAST_SD: f64 = 0.2;
/// Between sites it is expected to vary by this much, and one teacher's evidence of that counts as much.
const USUAL_SD: f64 = 0.4;
/// At this, teachers tell the shape of a baseline and not its height.
const MOST_SD: f64 = 1.5;

/// `curves` are `[teachers][horizons]`: log cumulative hazards of the usual query, or NaN. The member's usual row has a
/// score that is higher by `offset`. `None` if no teacher reaches the first horizon.
pub(crate) fn expected_baseline(
    curves: &[&[f64]],
    weights: &[f64],
    horizons: &Horizons,
    offset: f64,
    events: f64,
) -> Option<ExpectedBaseline> {
    let mean = |of: &dyn Fn(&[f64]) -> f64| {
        let told = || curves.iter().zip(weights).map(|(curve, weight)| (of(curve), weight)).filter(|it| !it.0.is_nan());
        told().map(|(value, weight)| weight * value).sum::<f64>() / told().map(|(_, weight)| weight).sum::<f64>()
    };
    // Rises are averaged, so that a teacher's leaving does not bend the curve. Past all, the hazard stays as it is.
    let mut logs = vec![mean(&|curve| curve[0])];
    for (last, times) in horizons.times().windows(2).enumerate() {
        let rise = mean(&|curve| curve[last + 1] - curve[last]);
        logs.push(logs[last] + if rise.is_nan() { (times[1] / times[0]).ln() } else { rise.max(1e-3) });
    }
    let height = |curve: &[f64]| {
        let differences = curve.iter().zip(&logs).map(|(own, all)| own - all).filter(|it| !it.is_nan());
        differences.clone().sum::<f64>() / differences.count() as f64
    };
    let shift = mean(&height);
    let concentration: f64 = weights.iter().map(|weight| weight * weight).sum();
    let variance = mean(&|curve| (height(curve) - shift).powi(2)) + concentration * USUAL_SD.powi(2);
    let baseline = Baseline(logs.iter().map(|log| (log + shift + offset).exp()).collect());
    let sd = (variance * (1.0 + concentration)).sqrt().clamp(LEAST_SD, MOST_SD);
    shift.is_finite().then_some(ExpectedBaseline { baseline, sd, events })
}
