//! What is public of each column: its bounds or its levels, from the dictionary.

use confero_answers::quoted;
use confero_dictionary::{Bound, Dictionary, Field, FieldType};
use confero_notice::Notice;
use confero_table::{Kind, SECONDS_PER_DAY, lists_name};
use confero_task::{Framing, TargetKind, Task};
use serde::{Deserialize, Serialize};

/// Noise would drown a model with more inputs than this, at any site that we know of.
const MOST_INPUTS: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Domain {
    pub name: String,
    pub values: Values,
    pub may_be_empty: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Values {
    Range(Range),
    /// This whole number and the next.
    Two(f64),
    Levels(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
    /// Values are multiples of this, unless it is 0.
    pub step: f64,
    pub is_date: bool,
}

/// What is to be fitted.
pub(crate) struct Plan {
    pub features: Vec<Domain>,
    pub target: Domain,
    pub task: Task,
}

impl Plan {
    /// `has_column` tells which of the dictionary's columns the site has.
    pub fn new(
        dictionary: &Dictionary,
        target: &str,
        framing: &Framing,
        has_column: impl Fn(&str) -> bool,
    ) -> Result<Self, Notice> {
        let task = framing.task().expect("a dictionary settles the task");
        let has_role = |name: &str| lists_name([target].into_iter().chain(framing.options().group.as_deref()), name);
        let features =
            dictionary.fields().iter().filter(|it| it.is_feature() && has_column(&it.name) && !has_role(&it.name));
        let target = dictionary.field(target).expect("the target is in the dictionary");
        let all =
            features.map(|field| (field, Values::of(field))).chain([(target, Values::of_target(target, framing))]);
        let (mut domains, mut unbounded) = (Vec::new(), Vec::new());
        for (field, values) in all {
            match values {
                Some(values) => {
                    domains.push(Domain { name: field.name.clone(), values, may_be_empty: !field.required })
                }
                None => unbounded.push(field.name.clone()),
            }
        }
        if !unbounded.is_empty() {
            return Err(format!(
                "differential privacy may read no bound or level off the rows, and the dictionary gives none for {}: \
                 give each a minimum and a larger maximum, or its categories, or leave it out",
                quoted(&unbounded)
            )
            .into());
        }
        let target = domains.pop().expect("the target is the last");
        let inputs: usize = domains.iter().map(|domain| domain.values.count()).sum();
        if !(1..=MOST_INPUTS).contains(&inputs) {
            return Err(
                format!("differential privacy takes 1 to {MOST_INPUTS} numbers and levels, and not {inputs}").into()
            );
        }
        Ok(Self { features: domains, target, task })
    }
}

impl Domain {
    pub fn free_numbers(&self) -> usize {
        self.values.count().saturating_sub(1).max(1)
    }
}

impl Values {
    fn of(field: &Field) -> Option<Self> {
        if field.field_type == FieldType::Boolean {
            return Some(Self::Two(0.0));
        }
        if field.kind() == Kind::Level {
            return (!field.categories.is_empty()).then(|| Self::Levels(values_of(field)));
        }
        let step = match field.field_type {
            FieldType::Integer | FieldType::DateTime => 1.0,
            FieldType::Date => SECONDS_PER_DAY,
            _ => 0.0,
        };
        let (least, most) = field.minimum.zip(field.maximum)?;
        let inset = |bound: Bound| f64::from(bound.is_exclusive) * step.max(1e-6 * (most.value - least.value));
        let (low, high) = (least.value + inset(least), most.value - inset(most));
        if field.field_type == FieldType::Integer && high - low == 1.0 {
            return Some(Self::Two(low));
        }
        Self::range(Range { low, high, step, is_date: field.kind() == Kind::Date })
    }

    fn of_target(field: &Field, framing: &Framing) -> Option<Self> {
        let numbers = |low, high| Self::range(Range { low, high, step: 0.0, is_date: false });
        let listed: Option<Vec<f64>> = values_of(field).iter().map(|value| value.parse().ok()).collect();
        let outermost = |outer: fn(f64, f64) -> f64| listed.iter().flatten().copied().reduce(outer);
        match (framing.task()?.kind(), Self::of(field)) {
            (TargetKind::Quantity, _) => {
                let bounds = framing.bounds();
                numbers(bounds.min.or(outermost(f64::min))?, bounds.max.or(outermost(f64::max))?)
            }
            (TargetKind::Duration, _) => numbers(0.0, field.maximum?.value),
            (TargetKind::Category, Some(Self::Two(low))) => {
                Some(Self::Levels([low, low + 1.0].map(|it| it.to_string()).into()))
            }
            (TargetKind::Category, Some(Self::Levels(classes))) if classes.len() > 1 => {
                Task::Classification.join_labels(&[&classes]).ok().map(Self::Levels)
            }
            (TargetKind::Category, _) => None,
        }
    }

    fn range(range: Range) -> Option<Self> {
        (1e-90..1e100).contains(&(range.high - range.low)).then_some(Self::Range(range))
    }

    fn count(&self) -> usize {
        if let Self::Levels(levels) = self { levels.len() } else { 1 }
    }
}

fn values_of(field: &Field) -> Vec<String> {
    field.choices().into_iter().map(|category| category.value).collect()
}
