//! The list of everything that leaves a site.
//!
//! A site's policy withholds by this list. Its audit, `inspect` and the model card report from it, and a test holds the
//! manual and a real site's traffic to it.

use confero_task::{TargetKind, TargetSummary, Task};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Answers, Profile};
use Permission::{FarOut, LogDensity};

/// What a site tells once per model. Each field gives its value, if the profile has one.
pub const PROFILE_FIELDS: &[Field<Profile, Option<Value>>] = &[
    OfProfile::new("name", "the site's name", |it| told(&it.name)),
    OfProfile::new("hash", "a hash of the shared part", |it| told(&it.hash)),
    OfProfile::new("protection", "how the answers are protected, if at all", |it| told(it.protection.name())),
    OfProfile::new("fewest_persons", "the fewest persons behind any class or level that is told", |it| {
        told(it.protection.fewest_persons()?)
    }),
    OfProfile::new("epsilon", "the ε of its differential privacy", |it| told(it.protection.guarantee()?.epsilon)),
    OfProfile::new("delta", "the δ of its differential privacy", |it| told(it.protection.guarantee()?.delta)),
    OfProfile::new("source", "16 bits of a hash of the first rows, by which a member knows its own site", |it| {
        told(it.source?)
    }),
    OfProfile::new("columns", "the names and kinds of the columns, without their levels", |it| told(&it.columns)),
    OfProfile::new("scales", "the rounded mean and standard deviation of each numeric column", |it| {
        told(&it.scales).filter(|_| !it.scales.is_empty())
    })
    .needing(&[LogDensity, FarOut], |it| it.scales.clear()),
    OfProfile::new(
        "trends",
        "how much the prediction rises with each column, and short tags of a few common codes",
        |it| told(&it.trends).filter(|_| !it.trends.is_empty()),
    )
    .needing(&[LogDensity, FarOut], |it| it.trends.clear()),
    OfProfile::new("dictionary", "the data dictionary's entries for those columns and the target", |it| {
        told(it.dictionary.as_ref()?)
    }),
    OfProfile::new("target", "the target's name", |it| told(&it.target)),
    OfProfile::new("classes", "the names of the classes, and how many rows have each", |it| {
        if let TargetSummary::Classification(classes) = &it.summary { told(classes) } else { None }
    })
    .only_for(TargetKind::Category),
    OfProfile::new("life_table", "some round times, and how many rows have the event or leave between them", |it| {
        if let TargetSummary::Survival(table) = &it.summary { told(table) } else { None }
    })
    .only_for(TargetKind::Duration),
    OfProfile::new("rows", "the number of training rows, which protection makes rough", |it| told(it.rows)),
    OfProfile::new("target_mean", "the target's mean", |it| told(it.summary.mean().unwrap_or(0.0))),
    OfProfile::new("target_spread", "the target's standard deviation", |it| told(it.summary.sd())),
    OfProfile::new("mean_uncertainty", "the mean uncertainty of held-out rows", |it| told(it.mean_uncertainty)),
    OfProfile::new("validation_mse", "the mean squared error or Brier score on held-out rows", |it| {
        told(it.errors.mean_squared)
    }),
    OfProfile::new("residuals", "up to 256 quantiles of the sizes of held-out errors", |it| told(&it.errors.residuals)),
    OfProfile::new("error_law", "up to 512 quantiles of signed held-out errors", |it| {
        told(it.errors.distribution.as_ref()?)
    })
    // They are of use only with each row's error scales.
    .needing(&[FarOut], |it| it.errors.distribution = None)
    .only_for(TargetKind::Quantity),
    OfProfile::new("target_min", "the target's declared minimum", |it| told(it.summary.bounds().min?))
        .only_for(TargetKind::Quantity),
    OfProfile::new("target_min_found", "that the minimum was not declared, but found in the rows", |it| {
        told(Some(it.summary.bounds().is_min_found).filter(|&is_found| is_found)?)
    })
    .only_for(TargetKind::Quantity),
    OfProfile::new("target_max", "the target's declared maximum", |it| told(it.summary.bounds().max?))
        .only_for(TargetKind::Quantity),
];

/// What a site tells about each row of a query. Each field says whether some answers have it.
pub const ANSWER_FIELDS: &[Field<Answers, bool>] = &[
    OfAnswers::new("mean", "the predicted value", |_| true).only_for(TargetKind::Quantity),
    OfAnswers::new("probabilities", "the probability of each class", |_| true).only_for(TargetKind::Category),
    OfAnswers::new("risks", "the risk of the event by each of those times", |_| true).only_for(TargetKind::Duration),
    OfAnswers::new("uncertainty", "the variance of the prediction", |it| it.uncertainty.is_some()),
    OfAnswers::new("log_density", "how likely the row is among the site's own", |it| it.log_density.is_some())
        .needing(&[LogDensity], |it| it.log_density = None),
    OfAnswers::new("familiar", "whether the site knows rows like it", |it| it.familiar.is_some())
        .needing(&[LogDensity], |it| it.familiar = None),
    OfAnswers::new("far_out", "which cells lie far outside the site's range", |it| it.far_out.is_some())
        .needing(&[FarOut], |it| it.far_out = None),
    OfAnswers::new("unseen", "which cells have a level that the site does not know", |it| it.unseen.is_some())
        .needing(&[FarOut], |it| it.unseen = None),
    // They widen where a range ends and where a level is unknown, and so would tell both.
    OfAnswers::new("error_scales", "how far the prediction may err on either side", |it| it.error_scales.is_some())
        .needing(&[FarOut], |it| it.error_scales = None),
];

type OfProfile = Field<Profile, Option<Value>>;
type OfAnswers = Field<Answers, bool>;

fn told(value: impl Serialize) -> Option<Value> {
    Some(json!(value))
}

/// All that `profile` tells, under the keys of [`PROFILE_FIELDS`].
pub fn disclosed(profile: &Profile) -> Map<String, Value> {
    PROFILE_FIELDS.iter().filter_map(|field| Some((field.key.to_owned(), (field.read)(profile)?))).collect()
}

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

    fn allows<Message, Told>(&self, field: &Field<Message, Told>) -> bool {
        field.needs.iter().all(|&permission| self.grants(permission))
    }

    /// `message` without those of `fields` that may not leave.
    fn withhold<Message, Told>(&self, fields: &[Field<Message, Told>], mut message: Message) -> Message {
        fields.iter().filter(|field| !self.allows(field)).for_each(|field| (field.remove)(&mut message));
        message
    }
}

/// One thing that a profile or an answer tells.
pub struct Field<Message, Told> {
    /// Its name in the audit.
    pub key: &'static str,
    /// A noun phrase for readers who know no code.
    pub meaning: &'static str,
    /// It leaves only if the policy grants all of these.
    pub needs: &'static [Permission],
    only_for: Option<TargetKind>,
    read: fn(&Message) -> Told,
    remove: fn(&mut Message),
}

impl<Message, Told> Field<Message, Told> {
    const fn new(key: &'static str, meaning: &'static str, read: fn(&Message) -> Told) -> Self {
        Self { key, meaning, needs: &[], only_for: None, read, remove: |_| () }
    }

    const fn needing(self, needs: &'static [Permission], remove: fn(&mut Message)) -> Self {
        Self { needs, remove, ..self }
    }

    const fn only_for(self, kind: TargetKind) -> Self {
        Self { only_for: Some(kind), ..self }
    }

    /// Whether a site with this task can have it.
    pub fn is_for(&self, task: Task) -> bool {
        self.only_for.is_none_or(|kind| kind == task.kind())
    }
}

impl OfAnswers {
    /// Whether `answers`, from a site with this task, tell it.
    pub fn is_in(&self, answers: &Answers, task: Task) -> bool {
        self.is_for(task) && (self.read)(answers)
    }
}

#[cfg(test)]
mod tests {
    use confero_columns::ColumnScale;
    use confero_error_model::{ErrorDistribution, HeldOutErrors, Residuals};
    use confero_table::{Feature, Kind};
    use confero_task::Bounds;

    use super::*;

    fn leaves(value: &Value) -> Vec<&Value> {
        match value {
            Value::Object(fields) => fields.values().flat_map(leaves).collect(),
            Value::Array(items) => items.iter().flat_map(leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// So a field that is added to the profile, or to a task's summary, cannot leave unlisted.
    #[test]
    fn every_value_that_is_sent_is_disclosed_for_every_task() {
        for task in Task::ALL {
            let labels = task.join_labels(&[&["1".to_owned(), "2".to_owned()]]).unwrap();
            let profile = Profile {
                name: "north".into(),
                hash: "hash".into(),
                protection: crate::Protection::default(),
                source: Some(4321),
                dictionary: None,
                trends: Vec::new(),
                columns: vec![Feature { name: "a".into(), kind: Kind::Number }],
                scales: vec![ColumnScale { column: "a".into(), centre: 70.0, sd: 12.0 }],
                target: "y".into(),
                rows: 7,
                summary: task.summarise(
                    &[0.0, 0.0, 1.0, 1.0, 1.0],
                    &labels,
                    Bounds { min: Some(-8.0), max: Some(9.0), is_min_found: true },
                ),
                mean_uncertainty: Some(0.11),
                errors: HeldOutErrors {
                    mean_squared: 0.12,
                    residuals: Residuals { count: 1, offset: 0.13, scores: vec![0.14] },
                    distribution: Some(ErrorDistribution { count: 4, scores: vec![-0.15, 0.16] }),
                },
            };
            let (sent, shown) = (json!(profile), json!(disclosed(&profile)));
            for leaf in leaves(&sent) {
                assert!(leaves(&shown).contains(&leaf), "{leaf} is sent for {task}, and is not in {shown}");
            }
        }
    }
}
