//! Predictions against a column of true values: fused, and for each site on its own.

use std::collections::BTreeMap;

use confero_fusion::Predictions;
use confero_sites::Sites;
use confero_table::{Feature, Kind, Table};
use confero_task::{Scores, TargetError, TargetKind, Task, Truths};

use crate::JobError;

/// Grows chunk by chunk. The predictions must explain each site's share.
pub struct Scoreboard {
    pub column: String,
    /// For times to an event, the column that tells whether it was seen.
    event: Option<String>,
    task: Task,
    pub fused: Scores,
    /// By site, with the sum of its weights.
    sites: BTreeMap<String, (Scores, f64)>,
    /// How many truths are labels that no site knows.
    unknown: u64,
}

impl Scoreboard {
    pub fn new(column: String, event: Option<String>, sites: &Sites) -> Result<Self, JobError> {
        let task = sites.roster().outcome.task;
        let event =
            (task == Task::Survival).then(|| event.or_else(|| sites.event()).ok_or(JobError::NoEvent)).transpose()?;
        Ok(Self { column, event, task, fused: Scores::new(task.measures()), sites: BTreeMap::new(), unknown: 0 })
    }

    /// The column of truths, and any of events.
    pub(super) fn features(&self) -> Vec<Feature> {
        let events = self.event.iter().map(|name| Feature { name: name.clone(), kind: Kind::Level });
        [Feature { name: self.column.clone(), kind: self.task.kind().column_kind() }]
            .into_iter()
            .chain(events)
            .collect()
    }

    pub(super) fn add(&mut self, predictions: &Predictions, rows: &Table, sites: &Sites) -> Result<(), TargetError> {
        let rows = &match &self.event {
            Some(event) => sites.with_signed_times(rows, &self.column, event)?,
            None => rows.clone(),
        };
        let truths = Truths::for_judging(rows, &self.column, &predictions.outcome)?;
        self.fused.add(&predictions.forecast, &truths.values);
        if !predictions.answered.is_empty() {
            self.unknown += truths.count_unknown() as u64;
        }
        for share in &predictions.shares {
            let no_scores = || (Scores::new(self.task.measures()), 0.0);
            let (scores, weight) = self.sites.entry(share.site.clone()).or_insert_with(no_scores);
            scores.add(&share.alone, &truths.values);
            *weight += truths.rows.iter().map(|&row| share.weight[row]).sum::<f64>();
        }
        Ok(())
    }

    /// Each site's name, scores and mean weight.
    pub fn sites(&self) -> impl Iterator<Item = (&str, &Scores, f64)> {
        self.sites.iter().map(|(site, (scores, weight))| (site.as_str(), scores, weight / scores.rows() as f64))
    }

    /// Fails if there was nothing to measure, and may give a warning.
    pub fn check(&self) -> Result<Option<String>, JobError> {
        let (column, unknown, rows) = (&self.column, self.unknown, self.fused.rows());
        if rows <= unknown {
            let wanted = match self.task.kind() {
                TargetKind::Quantity => "a number",
                TargetKind::Duration => "a time",
                TargetKind::Category => "a class that a site knows",
            };
            return Err(JobError::NoTruth { column: column.clone(), wanted });
        }
        Ok((unknown > 0).then(|| {
            format!(
                "column {column:?} has a class that no site knows in {unknown} of {rows} rows, which count as misses"
            )
        }))
    }
}
