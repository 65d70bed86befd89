//! The true values of a target, for training and for judging alike.

use std::{borrow::Cow, sync::Arc};

use confero_table::{Kind, Table};

use crate::{Bounds, FEWEST_ROWS, Framing, Outcome, TargetError, TargetKind, TargetSummary, Task, measure::each_row};

#[derive(Debug, Clone)]
pub struct Truths<'a> {
    pub outcome: Outcome,
    /// The column's, as the table spells it.
    pub name: String,
    /// `[table rows]`, as [`TargetKind`] says. NaN where there is none.
    pub values: Cow<'a, [f64]>,
    /// The rows that have one, ascending. Clones share them, since a table may have millions.
    pub rows: Arc<[usize]>,
}

impl<'a> Truths<'a> {
    /// A column that is fit for `task`, with labels of its own.
    pub fn read(table: &'a Table, name: &str, task: Task) -> Result<Self, TargetError> {
        let (name, column) = table.named_column(name)?;
        if column.kind() == Kind::Empty {
            return Err(TargetError::Empty(name.to_owned()));
        }
        let (values, labels) = task.read(name, column)?;
        Ok(Self::new(Outcome { task, labels }, name, values))
    }

    /// A column that a site can train on.
    pub fn for_training(table: &'a Table, name: &str, framing: &Framing) -> Result<Self, TargetError> {
        let truths = Self::of_part(table, name, framing)?;
        let rows = truths.rows.len();
        if truths.outcome.task.kind() == TargetKind::Category && truths.outcome.labels.len() == rows {
            return Err(TargetError::Identifier { target: truths.name, values: rows, rows });
        }
        Ok(truths)
    }

    /// For some of the rows of a table that was found fit for training. Each may have a class of its own by chance.
    pub fn of_part(table: &'a Table, name: &str, framing: &Framing) -> Result<Self, TargetError> {
        match Self::read(table, name, framing.task_for(table, name)?) {
            Err(TargetError::Empty(_)) => Err(TargetError::TooFewRows(0)),
            Ok(truths) if truths.rows.len() < FEWEST_ROWS => Err(TargetError::TooFewRows(truths.rows.len())),
            truths => truths,
        }
    }

    /// A column to judge forecasts of `outcome` by. A cell that cannot be a truth is taken as empty.
    pub fn for_judging(table: &Table, name: &str, outcome: &Outcome) -> Result<Self, TargetError> {
        let values = outcome.task.truths_in(table, name, &outcome.labels)?;
        Ok(Self::new(outcome.clone(), table.named_column(name)?.0, values.into()))
    }

    pub fn new(outcome: Outcome, name: &str, values: Cow<'a, [f64]>) -> Self {
        let rows = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
        Self { outcome, name: name.to_owned(), values, rows }
    }

    pub fn into_owned(self) -> Truths<'static> {
        Truths { outcome: self.outcome, name: self.name, values: self.values.into_owned().into(), rows: self.rows }
    }

    /// Those of a table of the given rows.
    pub fn take(&self, rows: &[usize]) -> Truths<'static> {
        Truths::new(self.outcome.clone(), &self.name, rows.iter().map(|&row| self.values[row]).collect())
    }

    /// With these labels, in this order, if they can tell its values.
    #[must_use]
    pub fn among(mut self, labels: &[String]) -> Self {
        if self.outcome.labels != labels
            && let Some(values) = self.outcome.task.relabelled_truths(&self.values, &self.outcome.labels, labels)
        {
            self.values = values.into();
            self.outcome.labels = labels.to_vec();
        }
        self
    }

    /// Those of [`Self::rows`].
    pub fn filled(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows.iter().map(|&row| self.values[row])
    }

    /// `[table rows, width]`: the means that would be exactly right.
    pub fn as_means(&self) -> Vec<f64> {
        let one_hot = |&truth: &f64| (0..self.outcome.width()).map(move |label| f64::from(label as f64 == truth));
        let has_come =
            |&truth: &f64| (1..=self.outcome.width()).map(move |at| f64::from(truth > 0.0 && truth <= at as f64));
        match self.outcome.task.kind() {
            TargetKind::Quantity => self.values.to_vec(),
            TargetKind::Category => self.values.iter().flat_map(one_hot).collect(),
            TargetKind::Duration => self.values.iter().flat_map(has_come).collect(),
        }
    }

    /// The task's error of `[table rows, width]` means. Here and in the next two, every row has a truth.
    pub fn error(&self, means: &[f64]) -> f64 {
        self.outcome.task.error().of(means, &self.values)
    }

    /// `[table rows]`: what each row adds to [`Self::error`].
    pub fn losses(&self, means: &[f64]) -> Vec<f64> {
        self.outcome.task.error().of_rows(means, &self.values).collect()
    }

    /// `[table rows]`: see [`TaskDefinition::miss`](crate::TaskDefinition::miss).
    pub fn misses(&self, means: &[f64]) -> Vec<f64> {
        each_row(means, &self.values).map(|(mean, truth)| self.outcome.task.miss(mean, truth)).collect()
    }

    /// How many rows have a label that the outcome lacks.
    pub fn count_unknown(&self) -> usize {
        match self.outcome.task.kind() {
            TargetKind::Quantity | TargetKind::Duration => 0,
            TargetKind::Category => self.filled().filter(|&truth| truth as usize >= self.outcome.labels.len()).count(),
        }
    }

    /// See [`Structure::strata`](confero_table::Structure::strata).
    pub fn strata(&self) -> Option<Vec<u32>> {
        match self.outcome.task.kind() {
            TargetKind::Quantity => None,
            TargetKind::Category => Some(self.values.iter().map(|&truth| truth as u32).collect()),
            TargetKind::Duration => Some(self.values.iter().map(|&truth| u32::from(truth > 0.0)).collect()),
        }
    }

    pub fn summary(&self, bounds: Bounds) -> TargetSummary {
        self.outcome.task.summarise(&self.filled().collect::<Vec<_>>(), &self.outcome.labels, bounds)
    }
}

#[cfg(test)]
mod tests {
    use confero_table::Column;

    use super::*;

    fn words(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Column {
        Column::Levels(cells.into_iter().map(Some).collect())
    }

    #[test]
    fn classes_are_ordered_and_spellings_merge() {
        let table = Table::new([("Y", words(["flu", "10", "", "Cold", "FLU", "9"]))]).unwrap();
        let truths = Truths::read(&table, "y", Task::Classification).unwrap();
        assert_eq!(truths.outcome.labels, ["9", "10", "Cold", "flu"]);
        assert!(truths.filled().eq([3.0, 1.0, 2.0, 3.0, 0.0]));
        assert_eq!((truths.name.as_str(), &*truths.rows), ("Y", &[0, 1, 3, 4, 5][..]));
    }

    #[test]
    fn an_unfit_target_is_refused_with_its_cause() {
        let numbered = |rows: usize, values: usize| words((0..rows).map(|row| format!("p{}", row % values)));
        let cases = [
            (Framing::NONE, numbered(30, 30), "looks like an identifier: it has 30 values in 30 rows"),
            (Framing::NONE, numbered(300, 200), "looks like an identifier"),
            (Framing::NONE, numbered(1000, 101), "has 101 classes, but may have at most 100"),
            (Framing::NONE, words(["a|b", "c"]), r#"the class "a|b" has a "|" in its name"#),
            (Framing::NONE, words(["a\nb", "c"]), "on one line"),
            (Framing::NONE, words([""]), "only 0 rows have a target"),
            (Framing::REGRESSION, words(["", "red"]), r#"holds levels such as "red""#),
            (Framing::NONE, Column::Dates(vec![86_400.0]), r#"holds dates such as "1970-01-02""#),
            (Framing::NONE, Column::Numbers(vec![-2e100]), "too large"),
        ];
        for (framing, column, cause) in cases {
            let table = Table::new([("y", column)]).unwrap();
            let message = Truths::for_training(&table, "y", &framing).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        let table = Table::new([("y", numbered(1000, 100))]).unwrap();
        assert_eq!(Truths::for_training(&table, "y", &Framing::NONE).unwrap().outcome.width(), 100);
    }
}
