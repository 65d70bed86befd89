//! The answers about errors, calibration and coverage.

use confero_learn::Finding;
use confero_report::Answer;

use crate::{
    Validation,
    assessment::{Assessment, Errors, Role},
    measures::Reported,
    numbers::{percent, plain},
    phrases::listed,
    subgroups::LEAST_SHORTFALL,
    tasks::RegionKind,
};

/// Smaller faults of calibration are not named, however certain: a bias of this share of its unit,
/// and a slope this far from 1.
const LEAST_BIAS: f64 = 0.1;
const LEAST_SLOPE_ERROR: f64 = 0.1;
/// "Yes" needs the confidence interval to end within this many times the least fault that would be named.
const DOUBT: f64 = 3.0;
const TOO_FEW_EVENTS: &str = "Too few events to tell.";

impl Validation {
    pub(super) fn of_errors(&self, overall: &Assessment) -> Answer {
        let [model, constant, linear] = [Role::Model, Role::Constant, Role::Linear].map(|role| overall.of(role));
        let regression = self.label(linear).to_lowercase();
        let short = match (constant.finding, linear.finding) {
            _ if overall.has_few_events => TOO_FEW_EVENTS.to_owned(),
            (Some(Finding::Harms), _) => "No: a constant does better.".to_owned(),
            (_, Some(Finding::Harms)) => format!("No: {regression} does better."),
            (Some(Finding::Helps), Some(Finding::Helps)) => "Yes.".to_owned(),
            (Some(Finding::Helps), _) => format!("Better than a constant, but not clearly than {regression}."),
            _ => "Not clearly.".to_owned(),
        };
        let figure = |measure: &Reported| model.of(measure).text(measure.style);
        let mut reasons =
            vec![(self.card().opening)(&self.target, figure(self.card().headline), figure(self.measure()))];
        reasons.push(format!(
            "That is {} and {}. Both were fitted to this table, and judged on rows that they had not seen.",
            comparison(constant, "a constant"),
            comparison(linear, &regression)
        ));
        let better =
            overall.errors.iter().filter(|it| it.finding == Some(Finding::Harms)).filter_map(|it| it.site.clone());
        let better = listed(better);
        let of_sites = format!("These sites do clearly better alone, as one in forty may by chance: {better}.");
        reasons.extend((!better.is_empty()).then_some(of_sites));
        let is_concern = constant.finding != Some(Finding::Helps) || linear.finding == Some(Finding::Harms);
        Answer::new(
            "errors",
            "Does it beat simple alternatives?",
            (&short, is_concern && !overall.has_few_events),
            reasons,
        )
    }

    pub(super) fn of_calibration(&self, overall: &Assessment) -> Answer {
        let calibration = &overall.calibration;
        let (bias, slope, observed) = (calibration.bias, calibration.slope, calibration.observed);
        let unit = overall.unit_of_bias;
        let is_bias_small = bias.lower.abs().max(bias.upper.abs()) <= DOUBT * LEAST_BIAS * unit;
        let is_slope_near = (slope.lower - 1.0).abs().max((slope.upper - 1.0).abs()) <= DOUBT * LEAST_SLOPE_ERROR;
        let mut faults = Vec::new();
        if bias.clearly_differs(0.0, LEAST_BIAS * unit) {
            faults.push(if bias.value > 0.0 { "too high" } else { "too low" });
        }
        if slope.clearly_differs(1.0, LEAST_SLOPE_ERROR) {
            faults.push(if slope.value < 1.0 { "too extreme" } else { "too near the average" });
        }
        let short = match &faults[..] {
            [] if overall.has_few_events => TOO_FEW_EVENTS.to_owned(),
            [] if is_bias_small && is_slope_near => "Yes.".to_owned(),
            [] => "No fault is clear, but these rows leave room for one.".to_owned(),
            faults => format!("No: {} are {}.", self.predictions(), faults.join(" and ")),
        };
        let style = self.style();
        let mut reasons = vec![format!(
            "On average it puts {} at {}, and it was {}. The difference is {}.",
            self.quantity(),
            style(calibration.predicted),
            style(observed),
            bias.text(style)
        )];
        if slope.value.is_finite() {
            let slope = slope.text(plain);
            reasons.push(format!("The slope of the truth on the prediction is {slope}, and should be 1."));
        }
        Answer::new("calibration", "Are its predictions right on average?", (&short, !faults.is_empty()), reasons)
    }

    pub(super) fn of_coverage(&self, overall: &Assessment) -> Answer {
        let coverage = overall.coverage_at(self.level);
        let share = coverage.share;
        let short = match share.clearly_differs(self.level, LEAST_SHORTFALL) {
            _ if !coverage.size.is_finite() => ("No: some are unbounded.", true),
            true if share.value < self.level => ("No: they miss too often.", true),
            true => ("Yes, and more often than promised.", false),
            false if share.lower < self.level - DOUBT * LEAST_SHORTFALL => {
                ("No fault is clear, but these rows leave room for one.", false)
            }
            false => ("Yes.", false),
        };
        let mut reason =
            format!("They should in {} of the rows, and do in {}.", percent(self.level), share.text(percent));
        reason += &match self.card().region {
            RegionKind::Sets => format!(" A set has {} classes on average.", plain(coverage.size)),
            RegionKind::Intervals if !coverage.size.is_finite() => String::new(),
            RegionKind::Intervals => format!(" They are {} wide on average.", self.style()(coverage.size)),
        };
        Answer::new("coverage", format!("Do its {} hold the truth?", self.ranges()), short, vec![reason])
    }
}

/// As in "12.0% lower than a constant's".
fn comparison(base: &Errors, name: &str) -> String {
    let gain = base.gain.map_or(0.0, |gain| gain.value);
    let side = if gain < 0.0 { "higher" } else { "lower" };
    let doubt = if base.finding == Some(Finding::NoClearGain) { " (not clear)" } else { "" };
    format!("{} {side} than {name}'s{doubt}", percent(gain.abs()))
}
