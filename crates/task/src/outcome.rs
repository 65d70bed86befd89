//! What some sites predict together.

use std::cmp::Reverse;

use confero_notice::{Notice, require};
use serde::{Deserialize, Serialize};

use crate::{Forecast, Loss, TargetSummary, Task};

/// A task, and what each number in a row's mean stands for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub task: Task,
    /// For classes, their names. Empty if a mean is one plain number.
    pub labels: Vec<String>,
}

impl Outcome {
    /// Of sites that all have `task`. Each label is spelled as at the largest site that has it.
    pub fn of_sites<'a>(task: Task, summaries: impl IntoIterator<Item = &'a TargetSummary>) -> Result<Self, Notice> {
        let mut summaries: Vec<&TargetSummary> = summaries.into_iter().collect();
        let rows = |summary: &TargetSummary| summary.counts().iter().copied().map(u128::from).sum::<u128>();
        summaries.sort_by_cached_key(|&summary| (Reverse(rows(summary)), summary.labels()));
        let lists: Vec<&[String]> = summaries.iter().map(|summary| summary.labels()).collect();
        Ok(Self { task, labels: task.join_labels(&lists)? })
    }

    /// With the labels of `other` too, spelled as here.
    pub fn joined(&self, other: &Self) -> Result<Self, Notice> {
        require(self.task == other.task, "the sites have different tasks")?;
        Ok(Self { task: self.task, labels: self.task.join_labels(&[&self.labels, &other.labels])? })
    }

    /// Checks one that came from a file or over the network.
    pub fn check(&self) -> Result<(), Notice> {
        require(self.task.join_labels(&[&self.labels])?.len() == self.labels.len(), "the labels do not fit the task")
    }

    /// How many numbers the mean of one row has.
    pub fn width(&self) -> usize {
        self.labels.len().max(1)
    }

    pub fn loss(&self) -> Loss {
        self.task.loss(&self.labels)
    }

    /// A fused forecast of rows that no site answered.
    pub fn unanswered(&self, rows: usize) -> Forecast {
        self.task.unanswered(rows, self.width())
    }
}

impl From<&TargetSummary> for Outcome {
    fn from(summary: &TargetSummary) -> Self {
        Self { task: summary.task(), labels: summary.labels().to_vec() }
    }
}
