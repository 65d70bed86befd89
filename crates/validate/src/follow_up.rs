//! Times to an event: the horizons at which they are judged, and the curves of groups of risk.

use confero_task::{Horizons, TargetKind};
use serde::Serialize;

use crate::{
    Estimate, ValidateError, ValidateOptions,
    cases::Cases,
    comparison::Comparison,
    panel::Panel,
    persons::Persons,
    precision::{Step, round_share, two_digits},
    statistics::{Events, FEWEST_EVENTS, mean},
    subgroups::ranks_of,
};

/// A horizon that nobody asked for leaves this share of the rows at risk, since fewer would weigh too much each.
const LEAST_FOLLOWED: f64 = 0.1;
const RISK_GROUPS: usize = 3;
/// A curve has at least so many round times to choose its points from.
const STEPS: f64 = 5.0;

/// Rows with like risks at the first horizon.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct RiskGroup {
    pub rows: usize,
    /// The mean of those risks.
    pub predicted: f64,
    pub curve: Vec<CurveStep>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct CurveStep {
    pub time: f64,
    /// By Kaplan and Meier.
    pub observed: Estimate,
}

/// Those that are asked for, or else a few round times. `None` for another task. `times` are signed, one for each row
/// of `persons`, and empty without a truth.
pub(crate) fn horizons(
    panel: &Panel<'_>,
    options: &ValidateOptions,
    times: &[f64],
    persons: &Persons,
) -> Result<Option<Horizons>, ValidateError> {
    if panel.outcome.task.kind() != TargetKind::Duration {
        return Ok(None);
    }
    let of_sites = Horizons::of(&panel.outcome.labels);
    let is_followed = |horizon: f64| {
        times.is_empty() || persons.are_enough((0..times.len()).filter(|&row| times[row].abs() >= horizon))
    };
    let not_followed = |horizon| ValidateError::NotFollowed { horizon, needed: persons.fewest };
    if !options.horizons.is_empty() {
        let given = Horizons::new(options.horizons.clone()).map_err(|cause| ValidateError::Target(cause.into()))?;
        return match given.reach() {
            horizon if horizon > of_sites.reach() => Err(ValidateError::PastSites { horizon, reach: of_sites.reach() }),
            horizon if !is_followed(horizon) => Err(not_followed(horizon)),
            _ => Ok(Some(given)),
        };
    }
    let is_steady = |horizon: f64| {
        times.iter().filter(|time| time.abs() >= horizon).count() as f64 >= LEAST_FOLLOWED * times.len() as f64
    };
    let earlier = |last: &Horizons| Some(Horizons::new(vec![0.9 * last.reach()]).ok()?.usual());
    let mut candidates = std::iter::successors(Some(of_sites.usual()), earlier).take(12);
    let usual = candidates
        .find(|it| is_steady(it.reach()) && is_followed(it.reach()))
        .ok_or_else(|| not_followed(of_sites.usual().reach()))?;
    let has_events =
        |horizon: f64| times.iter().filter(|&&time| time > 0.0 && time <= horizon).count() >= FEWEST_EVENTS;
    let kept = usual.times().iter().copied().filter(|&it| times.is_empty() || it == usual.reach() || has_events(it));
    Ok(Horizons::new(kept.collect()).ok())
}

/// From the lowest risks to the highest, and rounded. Each step of a curve holds the events of enough persons, and
/// leaves as many at risk.
pub(crate) fn risk_groups(cases: &Cases, comparison: &Comparison) -> Vec<RiskGroup> {
    let Some(horizons) = &cases.horizons else { return Vec::new() };
    let risks: Vec<f64> = (0..cases.rows()).map(|row| comparison.model().row(row)[0]).collect();
    let step = Step::within(horizons.reach() / STEPS);
    let early = (1..).map(|count| step.times(f64::from(count))).take_while(|&time| time < horizons.reach());
    let times: Vec<f64> = early.chain([horizons.reach()]).collect();
    let group = |rows: Vec<usize>| {
        let sample = cases.sample(rows);
        let truths = sample.values(|row| comparison.truths.values[row]);
        let are_enough = |holds: &dyn Fn(f64) -> bool| {
            cases.persons.are_enough(sample.rows.iter().copied().filter(|&row| holds(comparison.truths.values[row])))
        };
        let mut curve = Vec::new();
        let mut last = 0.0;
        for &time in &times {
            let end = horizons.position(time);
            if are_enough(&|truth| truth > last && truth <= end) && are_enough(&|truth| truth > end || truth <= -end) {
                let mut observed = sample.share(&Events::by(&truths, end).observed());
                round_share(&mut observed, truths.len());
                curve.push(CurveStep { time, observed });
                last = end;
            }
        }
        RiskGroup { rows: truths.len(), predicted: two_digits(mean(&sample.values(|row| risks[row]))), curve }
    };
    ranks_of(cases, &risks, RISK_GROUPS).into_iter().map(group).collect()
}
