//! Telling the member's own site from the others, and sites that predict something else.

use confero_familiarity::{Columns, mean_and_spread};
use confero_fusion::{Absence, Classes, Profile, class_positions};
use confero_table::{Task, name_key};

use crate::{LearnError, Member};

const TRAINED_ON_OWN_ROWS: &str = "it was trained on the member's own rows";

/// What a profile tells of a target of numbers, by which the same rows are known again.
pub(crate) struct TargetSummary {
    rows: u64,
    mean: f64,
    pub spread: f64,
}

impl TargetSummary {
    pub(crate) fn of(values: &[f64], rows: &[usize]) -> Self {
        let (mean, spread) = mean_and_spread(rows.iter().map(|&row| values[row]));
        Self { rows: rows.len() as u64, mean, spread }
    }

    fn matches(&self, rows: u64, (mean, spread): (f64, f64)) -> bool {
        let is_close = |ours: f64, theirs: f64| (ours - theirs).abs() <= 1e-9 * self.spread;
        rows == self.rows && is_close(self.mean, mean) && is_close(self.spread, spread)
    }
}

/// For a site that has as many rows as the member, and tells too little to be recognised.
pub fn may_be_own(site: &str) -> String {
    format!(
        "site {site:?} has as many rows as the member. If it is the member's own, the verdict is too kind: give the \
         member that name"
    )
}

impl Member<'_> {
    pub fn has_name(&self, site: &str) -> bool {
        name_key(site) == name_key(self.training.name)
    }

    /// Why a site is the member's own, if it is. Its answers would be the member's own rows, heard again.
    /// `target_moments` are its target's mean and spread.
    pub fn recognise(&self, site: &str, rows: u64, target_moments: Option<(f64, f64)>) -> Option<&'static str> {
        if self.has_name(site) {
            Some("it is the member's own")
        } else if target_moments
            .is_some_and(|moments| self.summaries.iter().any(|summary| summary.matches(rows, moments)))
        {
            Some(TRAINED_ON_OWN_ROWS)
        } else {
            None
        }
    }

    /// Whether the member has as many rows of each class.
    pub fn has_classes(&self, theirs: &Classes) -> bool {
        self.classes.as_ref().is_some_and(|ours| {
            let counts = class_positions(&ours.names, &theirs.names).into_iter().map(|at| Some(theirs.counts[at?]));
            ours.names.len() == theirs.names.len() && counts.eq(ours.counts.iter().copied().map(Some))
        })
    }

    /// Two sites may well have as many rows of each class, so a classifier's columns must match too.
    pub(crate) fn recognise_profile(&self, profile: &Profile) -> Option<Absence> {
        let moments = profile.classes.is_none().then_some((profile.target_mean, profile.target_spread));
        let has_our_columns = || {
            let ours = Columns::new(&self.table, &self.rows).scales();
            !profile.scales.is_empty() && profile.scales.iter().all(|scale| ours.contains(scale))
        };
        let is_same_classifier = profile.classes.as_ref().is_some_and(|it| self.has_classes(it) && has_our_columns());
        let reason = self
            .recognise(&profile.name, profile.rows, moments)
            .or(is_same_classifier.then_some(TRAINED_ON_OWN_ROWS))?;
        Some(Absence { site: profile.name.clone(), reason: reason.to_owned() })
    }

    /// A classifier without columns of numbers has only its classes' counts to be recognised by.
    pub(crate) fn doubt(&self, profile: &Profile) -> Option<String> {
        let is_alike = profile.scales.is_empty() && profile.classes.as_ref().is_some_and(|it| self.has_classes(it));
        (is_alike && !self.has_name(&profile.name)).then(|| may_be_own(&profile.name))
    }

    pub fn check_target(&self, theirs: &str) -> Result<(), LearnError> {
        if name_key(theirs) == name_key(self.training.target) {
            return Ok(());
        }
        Err(LearnError::OtherTarget { ours: self.training.target.to_owned(), theirs: theirs.to_owned() })
    }

    pub fn check_task(&self, theirs: Task) -> Result<(), LearnError> {
        let ours = if self.classes.is_some() { Task::Classification } else { Task::Regression };
        if ours == theirs { Ok(()) } else { Err(LearnError::OtherTask { ours, theirs }) }
    }
}
