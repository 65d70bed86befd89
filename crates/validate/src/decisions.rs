//! What comes of acting on the rows whose risk reaches a threshold. All figures are rounded.

use serde::Serialize;

use crate::{
    Estimate,
    cases::Cases,
    precision::{Step, round_share},
    statistics::{Events, Sample, mean},
};

/// The decision curve reaches to this many times the event's rate, in at least so many steps.
const REACH: f64 = 4.0;
const STEPS: f64 = 8.0;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Threshold {
    pub threshold: f64,
    /// The share of rows whose risk is at least that.
    pub flagged: Estimate,
    pub sensitivity: Estimate,
    pub specificity: Estimate,
    pub positive_predictive_value: Estimate,
    pub negative_predictive_value: Estimate,
    pub net_benefit: Estimate,
    /// The net benefit less that of acting on all rows or on none, whichever is better.
    pub advantage: Estimate,
}

/// Net benefits. That of acting on no row is 0.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct DecisionPoint {
    pub threshold: f64,
    pub model: Estimate,
    pub all: Estimate,
}

/// Risks, and what happened, in the rows of a sample.
pub(crate) struct Decisions<'a> {
    pub cases: &'a Cases,
    pub sample: &'a Sample,
    pub events: &'a Events,
    pub risks: &'a [f64],
}

impl Decisions<'_> {
    pub(crate) fn at(&self, threshold: f64) -> Threshold {
        let is_flagged = |place: usize| self.risks[place] >= threshold;
        let has_happened = |place: usize| self.events.has_happened(place);
        let net_benefit = self.net_benefit(threshold, is_flagged);
        let mut advantage = Estimate::NONE;
        if net_benefit.value.is_finite() {
            let is_all_better = mean(&self.events.observed()) > threshold;
            let ours = self.events.benefits(threshold, is_flagged);
            let simple = self.events.benefits(threshold, |_| is_all_better);
            advantage = self.sample.mean(&Vec::from_iter(ours.iter().zip(simple).map(|(ours, simple)| ours - simple)));
            advantage = Step::of_share(advantage, ours.len()).round_difference(advantage);
        }
        let everyone = Events::known(self.risks.iter().map(|_| true));
        Threshold {
            threshold,
            flagged: Decisions { events: &everyone, ..*self }.share(|_| true, is_flagged),
            sensitivity: self.share(has_happened, is_flagged),
            specificity: self.share(|place| !has_happened(place), |place| !is_flagged(place)),
            positive_predictive_value: self.share(is_flagged, has_happened),
            negative_predictive_value: self.share(|place| !is_flagged(place), |place| !has_happened(place)),
            net_benefit,
            advantage,
        }
    }

    /// At round thresholds, as far as there is a figure to show.
    pub(crate) fn curve(&self) -> Vec<DecisionPoint> {
        let rate = mean(&self.events.observed());
        let last = (REACH * rate).clamp(0.01, 0.9);
        let step = Step::within(last / STEPS);
        let point = |threshold: f64| DecisionPoint {
            threshold,
            model: self.net_benefit(threshold, |place| self.risks[place] >= threshold),
            all: self.net_benefit(threshold, |_| true),
        };
        let thresholds = (1..).map(|count| step.times(f64::from(count))).take_while(|&threshold| threshold <= last);
        thresholds.map(point).filter(|point| point.model.value.is_finite()).collect()
    }

    /// There is none unless enough flagged persons had the event.
    pub(crate) fn net_benefit(&self, threshold: f64, is_flagged: impl Fn(usize) -> bool) -> Estimate {
        if self.persons(|place| is_flagged(place) && self.events.has_happened(place)) < self.cases.persons.fewest {
            return Estimate::NONE;
        }
        let mut benefit = self.sample.mean(&self.events.benefits(threshold, is_flagged));
        round_share(&mut benefit, self.risks.len());
        benefit
    }

    /// Where too few persons are on one side, there is no value, and the interval is one that fits any such number.
    fn share(&self, is_among: impl Fn(usize) -> bool, holds: impl Fn(usize) -> bool) -> Estimate {
        let fewest = self.cases.persons.fewest;
        let [with, without] = [true, false].map(|side| self.persons(|place| is_among(place) && holds(place) == side));
        let mut share = self.events.share(self.sample, &is_among, &holds);
        if with.min(without) >= fewest {
            round_share(&mut share, with + without);
            return share;
        }
        let persons = with + without;
        if persons < 2 * fewest {
            return Estimate::NONE;
        }
        let smaller = if with < fewest { share.value } else { 1.0 - share.value };
        let most = self.sample.wilson(smaller.max((fewest - 1) as f64 / persons as f64), persons as f64).upper;
        let most = Step::within(most / 4.0).up(most).min(1.0);
        let [lower, upper] = if with < fewest { [0.0, most] } else { [Step::within(most / 4.0).down(1.0 - most), 1.0] };
        Estimate { value: f64::NAN, lower, upper }
    }

    /// Among those whose outcome is known.
    fn persons(&self, holds: impl Fn(usize) -> bool) -> usize {
        self.cases
            .persons
            .count(self.events.places().filter(|&place| holds(place)).map(|place| self.sample.rows[place]))
    }
}
