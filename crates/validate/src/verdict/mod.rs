//! The questions that a committee asks, each with a short answer and its reasons.

mod accuracy;
mod decisions;
mod rows;

use confero_report::Answer;

use crate::{
    Validation,
    limits::{Limit, LimitCheck},
    numbers::percent,
};

const TOO_FEW_EVENTS: &str = "Too few events to tell.";

impl Validation {
    pub(crate) fn verdict(&self) -> Vec<Answer> {
        let mut answers: Vec<Answer> = self.of_training_rows().into_iter().chain(self.of_limits()).collect();
        if let Some(overall) = &self.overall {
            answers.extend([self.of_errors(overall), self.of_calibration(overall)]);
            answers.extend([self.of_rival(), self.of_thresholds(), self.of_coverage(overall)].into_iter().flatten());
            answers.extend(self.of_subgroups());
        }
        answers.push(self.of_drift());
        answers.extend(self.of_columns());
        answers
    }

    /// A sentence for each limit that is not met.
    pub fn broken_limits(&self) -> Vec<String> {
        self.limits.iter().filter(|check| !check.is_met).map(|check| self.describe_limit(check)).collect()
    }

    fn of_training_rows(&self) -> Option<Answer> {
        let reason = "They look like rows that it was trained on. If they are, every figure here flatters it.";
        let answer =
            Answer::new("training_rows", "Are these rows new to it?", ("Probably not.", true), vec![reason.into()]);
        self.looks_like_training_rows.then_some(answer)
    }

    fn of_limits(&self) -> Option<Answer> {
        let reasons: Vec<String> = self.limits.iter().map(|check| self.describe_limit(check)).collect();
        let short = if self.passed() { ("Yes.", false) } else { ("No.", true) };
        (!reasons.is_empty()).then(|| Answer::new("limits", "Is it within the limits that were set?", short, reasons))
    }

    fn describe_limit(&self, &LimitCheck { name, limit, value, .. }: &LimitCheck) -> String {
        match name {
            Limit::MaxError => {
                format!("The {} is {}, and may be at most {limit}.", self.measure().name, (self.measure().style)(value))
            }
            Limit::MinCoverage if value.is_nan() => {
                "Some intervals are unbounded, so their coverage says nothing.".into()
            }
            Limit::MinCoverage => {
                format!("The coverage is {}, and must be at least {}.", percent(value), percent(limit))
            }
            Limit::MaxUnfamiliar if value.is_nan() => {
                "The share of unfamiliar rows cannot be judged, since a site withholds which rows it knows.".into()
            }
            Limit::MaxUnfamiliar => {
                format!("{} of the rows are unfamiliar, and at most {} may be.", percent(value), percent(limit))
            }
        }
    }
}
