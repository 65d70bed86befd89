//! The answers about errors, calibration and coverage.

use confero_learn::Finding;
use confero_report::Answer;

use super::TOO_FEW_EVENTS;
use crate::{
    Validation,
    assessment::{Assessment, Errors, Role},
    baselines::FOLDS,
    calibration::DOUBT,
    measures::Reported,
    numbers::{note_on_rounding, percent, plain},
    phrases::listed,
    precision::two_digits,
    subgroups::LEAST_SHORTFALL,
    tasks::RegionKind,
};

/// A bias by a later horizon must lie this many times its margin from 0, since several are tried.
const LATER_REACH: f64 = 1.4;

impl Validation {
    pub(super) fn of_errors(&self, overall: &Assessment) -> Answer {
        let [model, constant, linear] = [Role::Model, Role::Constant, Role::Linear].map(|role| overall.of(role));
        let (guess, regression) = (self.card().constant, format!("a {}", self.card().regression));
        let short = match (constant.finding, linear.finding) {
            _ if overall.has_few_events => TOO_FEW_EVENTS.to_owned(),
            (Some(Finding::Harms), _) => format!("No: {guess} does better."),
            (_, Some(Finding::Harms)) => format!("No: {regression} does better."),
            (Some(Finding::Helps), Some(Finding::Helps)) => "Yes.".to_owned(),
            (Some(Finding::Helps), _) => format!("Better than {guess}, but not clearly than {regression}."),
            _ => "Not clearly.".to_owned(),
        };
        let figure = |measure: &Reported| model.of(measure).text(measure.style);
        let mut reasons =
            vec![(self.card().opening)(&self.target, figure(self.card().headline), figure(self.measure()))];
        if !overall.has_few_events {
            let trained: u64 = self.sites.iter().map(|site| site.rows).sum();
            let learned =
                if self.sites.iter().any(|site| site.learned.is_some()) { " and other sites' answers" } else { "" };
            reasons.push(format!(
                "That is {} and {}. Those were fitted to {} of these rows at a time, and the model to {trained} rows{learned}.",
                comparison(constant, guess),
                comparison(linear, &regression),
                self.rows * (FOLDS - 1) / FOLDS
            ));
        }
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
        let mut faults = Vec::from_iter(
            Some(calibration.faults())
                .filter(|it| !it.is_empty())
                .map(|faults| format!("{} are {}", self.predictions(), faults.join(" and "))),
        );
        for later in self.events.iter().skip(1).filter(|_| self.horizons.is_some()) {
            let fault = later.calibration.fault_of_bias(LATER_REACH);
            faults.extend(fault.map(|fault| format!("its risks by time {} are {fault}", later.label)));
        }
        let short = match &faults[..] {
            [] if calibration.has_few_events => TOO_FEW_EVENTS.to_owned(),
            [] if calibration.is_sound() => "Yes.".to_owned(),
            [] => "No fault is clear, but these rows leave room for one.".to_owned(),
            faults => format!("No: {}.", listed(faults.iter().cloned())),
        };
        let style = self.style();
        let mut reasons = vec![format!(
            "On average it puts {} at {}, and it was {}. The difference is {}.{}",
            self.quantity(),
            style(calibration.predicted),
            style(observed),
            bias.text(style),
            note_on_rounding([calibration.predicted, observed, bias.value])
        )];
        if slope.value.is_finite() {
            let slope = slope.text(plain);
            reasons.push(format!(
                "The calibration slope is {slope}. It should be 1, and is lower if predictions are too extreme."
            ));
        }
        Answer::new("calibration", "Are its predictions right on average?", (&short, !faults.is_empty()), reasons)
    }

    pub(super) fn of_coverage(&self, overall: &Assessment) -> Option<Answer> {
        let coverage = overall.coverage_at(self.level)?;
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
        Some(Answer::new("coverage", format!("Do its {} hold the truth?", self.ranges()), short, vec![reason]))
    }
}

/// As in "12% lower than with a linear regression".
fn comparison(base: &Errors, name: &str) -> String {
    let gain = base.gain.map_or(0.0, |gain| gain.value);
    let side = if gain < 0.0 { "higher" } else { "lower" };
    let doubt = if base.finding == Some(Finding::NoClearGain) { " (not clear)" } else { "" };
    match gain < -1.0 {
        true if gain < -99.0 => format!("over 100 times as high as with {name}{doubt}"),
        true => format!("{} times as high as with {name}{doubt}", plain(two_digits(1.0 - gain))),
        false => format!("{} {side} than with {name}{doubt}", percent(gain.abs())),
    }
}
