//! What is known of a table beyond its cells: what is predicted, and which rows belong together.

mod structure;

use confero_table::{Table, TableError, lists_name, name_key};
use serde::{Deserialize, Serialize};

use crate::{Bounds, FramingError, TargetError, TargetKind, Task};

/// The column that an examined table gets if some of its rows are of one person. It holds a number for each person.
pub const FOUND_PERSONS: &str = "(person)";

/// A framing as flags, a file or keywords give it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FramingOptions {
    /// Without one, the target's cells decide.
    pub task: Option<Task>,
    /// The column that tells whose row it is. It is no feature.
    pub group: Option<String>,
    /// The column that tells when a row arose. It stays a feature.
    pub time: Option<String>,
    /// The column that tells whether the event was seen at the time that is the target. An examined table lacks it,
    /// and has [signed times](crate::with_signed_times).
    pub event: Option<String>,
    pub target_min: Option<f64>,
    pub target_max: Option<f64>,
    /// Whether rows are held out at random, whatever persons or time the table shows.
    pub independent: bool,
    /// Whether a dictionary describes the columns, so that no code, time or task is guessed.
    pub described: bool,
    /// Columns that are features even if they look like identifiers, or give the target away.
    pub features: Vec<String>,
    pub found: Found,
}

/// What a table showed of itself, where the user had not said it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Found {
    /// If persons are held out together: the identifier that tells them, or else [`FOUND_PERSONS`].
    pub group: Option<String>,
    pub time: Option<String>,
    /// They are no features.
    pub identifiers: Vec<String>,
    /// The persons' identifier, where new rows will be of the same ones. It is a feature that must not leave the site.
    pub private_feature: Option<String>,
    /// Whether the target is often 0 and never less. Its minimum is then 0, unless one is given.
    pub ends_at_zero: bool,
}

/// Checked [`FramingOptions`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "FramingOptions")]
pub struct Framing(FramingOptions);

impl FramingOptions {
    pub fn check(mut self) -> Result<Framing, FramingError> {
        match (&self.event, self.task) {
            (Some(_), None | Some(Task::Survival)) => self.task = Some(Task::Survival),
            (Some(_), Some(task)) => return Err(FramingError::EventOfOtherTask(task.name())),
            (None, Some(Task::Survival)) => return Err(FramingError::NoEvent),
            (None, _) => {}
        }
        for (role, column) in [("group", &self.group), ("time", &self.time)] {
            check_roles(("event", self.event.as_deref()), (role, column.as_deref()))?;
        }
        let mut bounds = self.target_min.into_iter().chain(self.target_max);
        if let Some(task) = self.task.filter(|task| task.kind() != TargetKind::Quantity && bounds.clone().count() > 0) {
            return Err(FramingError::Unbounded(task.noun()));
        }
        if let Some(bound) = bounds.find(|bound| !bound.is_finite()) {
            return Err(FramingError::BadBound(bound));
        }
        if let Some((min, max)) = self.target_min.zip(self.target_max).filter(|(min, max)| min >= max) {
            return Err(FramingError::CrossedBounds { min, max });
        }
        check_roles(("group", self.group.as_deref()), ("time", self.time.as_deref()))?;
        Ok(Framing(self))
    }
}

impl TryFrom<FramingOptions> for Framing {
    type Error = FramingError;

    fn try_from(options: FramingOptions) -> Result<Self, FramingError> {
        options.check()
    }
}

impl Framing {
    /// Nothing is said.
    pub const NONE: Self = Self::of(None);
    /// Independent rows, with a target of any numbers.
    pub const REGRESSION: Self = Self::of_task(Task::Regression);

    /// Independent rows, with a target of numbers or classes that has no bounds.
    pub const fn of_task(task: Task) -> Self {
        Self::of(Some(task))
    }

    const fn of(task: Option<Task>) -> Self {
        Self(FramingOptions {
            task,
            group: None,
            time: None,
            event: None,
            target_min: None,
            target_max: None,
            independent: false,
            described: false,
            features: Vec::new(),
            found: Found {
                group: None,
                time: None,
                identifiers: Vec::new(),
                private_feature: None,
                ends_at_zero: false,
            },
        })
    }

    /// For a framing without bounds.
    #[must_use]
    pub fn with_task(&self, task: Task) -> Self {
        Self(FramingOptions { task: Some(task), ..self.0.clone() })
    }

    #[must_use]
    pub fn with_found(&self, found: Found) -> Self {
        Self(FramingOptions { found, ..self.0.clone() })
    }

    pub fn options(&self) -> &FramingOptions {
        &self.0
    }

    /// For what leaves the site, which has no identifier among its features. Nor has it a minimum that was found, which
    /// would tell whether any one person's target is negative.
    #[must_use]
    pub fn for_sharing(&self) -> Self {
        let mut found = Found { ends_at_zero: false, ..self.0.found.clone() };
        found.identifiers.extend(found.private_feature.take());
        self.with_found(found)
    }

    /// `None` until it is given or [settled](Self::settled).
    pub fn task(&self) -> Option<Task> {
        self.0.task
    }

    /// As it was given, or else found.
    pub fn group(&self) -> Option<&str> {
        self.0.group.as_deref().or(self.0.found.group.as_deref())
    }

    /// As it was given, or else found.
    pub fn time(&self) -> Option<&str> {
        self.0.time.as_deref().or(self.0.found.time.as_deref())
    }

    pub fn event(&self) -> Option<&str> {
        self.0.event.as_deref()
    }

    /// The same task for independent rows, with no bounds.
    #[must_use]
    pub fn task_alone(&self) -> Self {
        Self(FramingOptions { event: self.0.event.clone(), ..Self::of(self.task()).0 })
    }

    pub fn identifiers(&self) -> &[String] {
        &self.0.found.identifiers
    }

    pub fn is_independent(&self) -> bool {
        self.0.independent
    }

    pub fn is_described(&self) -> bool {
        self.0.described
    }

    /// The columns of which the user has said that they are features.
    pub fn named_features(&self) -> &[String] {
        &self.0.features
    }

    pub fn names_feature(&self, column: &str) -> bool {
        lists_name(self.named_features(), column)
    }

    pub fn is_time(&self, column: &str) -> bool {
        lists_name(self.time(), column)
    }

    /// Each role that a column has, and that column.
    pub fn roles<'a>(&'a self, target: &'a str) -> impl Iterator<Item = (&'static str, &'a str)> {
        let roles = [("target", Some(target)), ("group", self.group()), ("time", self.time()), ("event", self.event())];
        roles.into_iter().filter_map(|(role, column)| Some((role, column?)))
    }

    pub fn bounds(&self) -> Bounds {
        let FramingOptions { target_min, target_max, ref found, .. } = self.0;
        let is_min_found = target_min.is_none() && found.ends_at_zero;
        Bounds { min: target_min.or(is_min_found.then_some(0.0)), max: target_max, is_min_found }
    }

    /// The task that was given. Without one, a target of words is classes, and any other is a regression.
    pub fn task_for(&self, table: &Table, target: &str) -> Result<Task, TableError> {
        Ok(self.task().unwrap_or(Task::suggested_by(table.column(target)?)))
    }

    /// With the task of [`Self::task_for`].
    pub fn settled(&self, table: &Table, target: &str) -> Result<Self, TargetError> {
        check_roles(("target", Some(target)), ("group", self.group()))?;
        check_roles(("target", Some(target)), ("time", self.time()))?;
        check_roles(("target", Some(target)), ("event", self.event()))?;
        for feature in &self.0.features {
            check_roles(("target", Some(target)), ("feature", Some(feature)))?;
            check_roles(("group", self.0.group.as_deref()), ("feature", Some(feature)))?;
        }
        Ok(FramingOptions { task: Some(self.task_for(table, target)?), ..self.0.clone() }.check()?)
    }

    /// The columns that the target is predicted from.
    pub fn features(&self, table: &Table, target: &str) -> Result<Table, TableError> {
        let others = table.without(&self.0.group.as_deref().into_iter().chain([target]).collect::<Vec<_>>())?;
        Ok(others.filter_columns(|name| name != FOUND_PERSONS && !lists_name(self.identifiers(), name)))
    }
}

fn check_roles(
    (first, column): (&'static str, Option<&str>),
    (second, other): (&'static str, Option<&str>),
) -> Result<(), FramingError> {
    match column.zip(other).filter(|(column, other)| name_key(column) == name_key(other)) {
        Some((column, _)) => Err(FramingError::TwoRoles { column: column.to_owned(), first, second }),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use confero_table::Column;

    use super::*;

    #[test]
    fn words_are_classes_and_numbers_with_a_stray_word_are_not() {
        let task = |framing: Framing, column| framing.task_for(&Table::new([("y", column)]).unwrap(), "y").unwrap();
        let levels = |texts: [&str; 3]| Column::Levels(texts.map(Some).into_iter().collect());
        assert_eq!(task(Framing::NONE, levels(["yes", "no", "maybe"])), Task::Classification);
        assert_eq!(task(Framing::NONE, levels(["1.5", "2", "lost"])), Task::Regression);
        assert_eq!(task(Framing::NONE, Column::Numbers(vec![0.0, 1.0])), Task::Regression);
        assert_eq!(task(Framing::REGRESSION, levels(["a", "b", "c"])), Task::Regression);
    }

    #[test]
    fn a_stored_framing_is_checked_as_a_new_one() {
        let refusals = [
            (r#"{"target_min": 2, "target_max": 2}"#, "must be below its maximum"),
            (r#"{"task": "classification", "target_min": 0}"#, "no minimum or maximum"),
            (r#"{"group": "Day", "time": "day"}"#, "both the group and the time"),
        ];
        for (json, cause) in refusals {
            let message = serde_json::from_str::<Framing>(json).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert!(FramingOptions { target_max: Some(f64::NAN), ..FramingOptions::default() }.check().is_err());
    }
}
