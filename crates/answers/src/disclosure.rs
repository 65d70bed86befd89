//! The list of everything that leaves a site.
//!
//! A site's policy withholds by this list. Its audit, `inspect` and the model card report from it, and a test holds the
//! manual and a real site's traffic to it.

use confero_task::Task;

use crate::{Answers, Profile};
use Permission::{FarOut, LogDensity};

/// What a site tells once per model.
pub const PROFILE_FIELDS: &[Field<Profile>] = &[
    Field::always("name", "the site's name"),
    Field::always("hash", "a hash of the model"),
    Field::always("columns", "the names and kinds of the columns, without their levels"),
    Field::<Profile>::optional("scales", "the rounded mean and standard deviation of each numeric column", |profile| {
        !profile.scales.is_empty()
    })
    .needing(&[LogDensity, FarOut], |profile| profile.scales.clear()),
    Field::always("target", "the target's name"),
    Field::always("classes", "the names of the classes, and how many rows have each").only_for(Task::Classification),
    Field::always("rows", "the number of training rows"),
    Field::always("target_mean", "the target's mean"),
    Field::always("target_spread", "the target's standard deviation"),
    Field::always("mean_uncertainty", "the mean uncertainty of held-out rows"),
    Field::always("validation_mse", "the mean squared error or Brier score on held-out rows"),
    Field::always("residuals", "up to 256 quantiles of the sizes of held-out errors"),
    Field::optional("error_law", "up to 512 quantiles of signed held-out errors", |it| {
        it.errors.distribution.is_some()
    }),
    Field::optional("target_min", "the target's declared minimum", |it| it.summary.bounds().min.is_some()),
    Field::optional("target_max", "the target's declared maximum", |it| it.summary.bounds().max.is_some()),
];

/// What a site tells about each row of a query.
pub const ANSWER_FIELDS: &[Field<Answers>] = &[
    Field::always("mean", "the predicted value").only_for(Task::Regression),
    Field::always("probabilities", "the probability of each class").only_for(Task::Classification),
    Field::optional("uncertainty", "the variance of the prediction", |it| it.uncertainty.is_some()),
    Field::<Answers>::optional("log_density", "how likely the row is among the site's own", |it| {
        it.log_density.is_some()
    })
    .needing(&[LogDensity], |it| it.log_density = None),
    Field::<Answers>::optional("familiar", "whether the site knows rows like it", |it| it.familiar.is_some())
        .needing(&[LogDensity], |it| it.familiar = None),
    Field::<Answers>::optional("far_out", "which cells lie far outside the site's range", |it| it.far_out.is_some())
        .needing(&[FarOut], |it| it.far_out = None),
    Field::<Answers>::optional("unseen", "which cells have a level that the site does not know", |it| {
        it.unseen.is_some()
    })
    .needing(&[FarOut], |it| it.unseen = None),
    // They widen where a range ends and where a level is unknown, and so would tell both.
    Field::<Answers>::optional("error_scales", "how far the prediction may err on either side", |it| {
        it.error_scales.is_some()
    })
    .needing(&[FarOut], |it| it.error_scales = None),
];

/// A switch in a site's policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    LogDensity,
    FarOut,
}

impl Permission {
    /// Its key in `policy.toml`.
    pub fn key(self) -> &'static str {
        match self {
            LogDensity => "tell_log_density",
            FarOut => "tell_far_out",
        }
    }
}

/// What a site's policy allows.
pub trait Permissions {
    fn grants(&self, permission: Permission) -> bool;

    fn allows<Message>(&self, field: &Field<Message>) -> bool {
        field.needs.iter().all(|&permission| self.grants(permission))
    }

    /// `message` without those of `fields` that may not leave.
    fn withhold<Message>(&self, fields: &[Field<Message>], mut message: Message) -> Message {
        fields.iter().filter(|field| !self.allows(field)).for_each(|field| (field.remove)(&mut message));
        message
    }
}

/// One thing that a profile or an answer tells.
pub struct Field<Message> {
    /// Its name in the audit.
    pub key: &'static str,
    /// A noun phrase for readers who know no code.
    pub meaning: &'static str,
    /// It leaves only if the policy grants all of these.
    pub needs: &'static [Permission],
    only_for: Option<Task>,
    is_filled: fn(&Message) -> bool,
    remove: fn(&mut Message),
}

impl<Message> Field<Message> {
    const fn always(key: &'static str, meaning: &'static str) -> Self {
        Self::optional(key, meaning, |_| true)
    }

    const fn optional(key: &'static str, meaning: &'static str, is_filled: fn(&Message) -> bool) -> Self {
        Self { key, meaning, needs: &[], only_for: None, is_filled, remove: |_| () }
    }

    const fn needing(self, needs: &'static [Permission], remove: fn(&mut Message)) -> Self {
        Self { needs, remove, ..self }
    }

    const fn only_for(self, task: Task) -> Self {
        Self { only_for: Some(task), ..self }
    }

    /// Whether a site with this task can have it.
    pub fn is_for(&self, task: Task) -> bool {
        self.only_for.is_none_or(|only| only == task)
    }

    /// Whether `message`, from a site with this task, tells it.
    pub fn is_in(&self, message: &Message, task: Task) -> bool {
        self.is_for(task) && (self.is_filled)(message)
    }
}
