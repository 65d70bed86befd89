//! One column of a dictionary.

mod checks;

use std::fmt;

use confero_notice::Notice;
use confero_table::{Column, DateOrder, DecimalMark, Kind, Table, date_text, level_key, name_key};
use serde::{Deserialize, Serialize};

use crate::mismatch::first_of;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Field {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub field_type: FieldType,
    pub unit: Option<String>,
    /// Of a string or an integer. With any, the column is one of levels.
    pub categories: Vec<Category>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    /// Whether every site must have the column, and every row a value.
    pub required: bool,
    /// Cells that mean "missing", beside an empty one and the usual words.
    pub missing: Vec<String>,
    pub role: Option<Role>,
    /// The value of the class that counts as the event.
    pub positive_class: Option<String>,
    /// A boolean's words for false and for true, beside the usual ones.
    pub boolean_words: [Vec<String>; 2],
    /// How a number is written, where its cells do not show it.
    pub decimal: Option<DecimalMark>,
    /// A date's `strptime` pattern.
    pub date_format: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    #[default]
    Number,
    Integer,
    Boolean,
    String,
    Date,
    DateTime,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Category {
    /// What a translated table holds, and so what a model knows.
    pub value: String,
    pub label: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bound {
    /// A number, or seconds since 1970.
    pub value: f64,
    pub is_exclusive: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Target,
    /// Tells whose row it is.
    Person,
    /// Tells when a row arose.
    Time,
    /// Tells whether the event was seen at the time that is the target.
    Event,
    /// Names a row or a person, and is never read.
    Identifier,
}

impl Bound {
    pub fn inclusive(value: f64) -> Self {
        Self { value, is_exclusive: false }
    }
}

impl Category {
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), label: None }
    }
}

impl Field {
    pub fn new(name: impl Into<String>, field_type: FieldType) -> Self {
        Self { name: name.into(), field_type, ..Self::default() }
    }

    /// That of its column in a translated table. A boolean is 0 or 1.
    pub fn kind(&self) -> Kind {
        match self.field_type {
            // As numbers, two long identifiers could round to one.
            _ if !self.categories.is_empty() || self.role == Some(Role::Person) => Kind::Level,
            FieldType::Number | FieldType::Integer | FieldType::Boolean => Kind::Number,
            FieldType::String => Kind::Level,
            FieldType::Date | FieldType::DateTime => Kind::Date,
        }
    }

    /// Whether a model may predict from it.
    pub fn is_feature(&self) -> bool {
        matches!(self.role, None | Some(Role::Time))
    }

    /// Its categories, or those that a boolean amounts to.
    pub fn choices(&self) -> Vec<Category> {
        let labelled = |(value, label): (&str, &str)| Category { value: value.into(), label: Some(label.into()) };
        match self.field_type {
            FieldType::Boolean => [("0", "no"), ("1", "yes")].map(labelled).into(),
            _ => self.categories.clone(),
        }
    }

    /// Whether it is 0 or 1, and nothing else.
    pub(crate) fn is_flag(&self) -> bool {
        let bounds = [0.0, 1.0].map(|value| Some(Bound::inclusive(value)));
        self.field_type == FieldType::Boolean
            || self.field_type == FieldType::Integer && [self.minimum, self.maximum] == bounds
    }

    /// For an event: `table` with 1 in its column where it was seen, and 0 where it was not.
    pub fn with_events_as_ones(&self, table: &Table) -> Result<Table, Notice> {
        let Some(column) = table.get(&self.name) else { return Ok(table.clone()) };
        let is_coded = self.categories.iter().all(|category| ["0", "1"].contains(&&*level_key(&category.value)));
        let Some(seen) = self.positive_class.as_deref().or(is_coded.then_some("1")) else {
            let name = &self.name;
            return Err(format!(
                "the dictionary must give {name:?} a positiveClass, which says that the event was seen"
            )
            .into());
        };
        if self.categories.is_empty() && seen == "1" {
            return Ok(table.clone());
        }
        let ones = column.levels().map(f64::NAN, |text| f64::from(level_key(text) == level_key(seen)));
        Ok(table.with_column(&self.name, Column::Numbers(ones)))
    }

    /// Whether its values are classes, if it is the target.
    pub fn has_classes(&self) -> bool {
        self.kind() == Kind::Level || self.is_flag()
    }

    pub fn is_within_bounds(&self, value: f64) -> bool {
        !self.is_below(value) && !self.is_above(value)
    }

    pub(crate) fn is_below(&self, value: f64) -> bool {
        self.minimum.is_some_and(|bound| value < bound.value || bound.is_exclusive && value == bound.value)
    }

    pub(crate) fn is_above(&self, value: f64) -> bool {
        self.maximum.is_some_and(|bound| value > bound.value || bound.is_exclusive && value == bound.value)
    }

    /// A number, or a date in ISO 8601.
    pub fn bound_text(&self, bound: Bound) -> String {
        let date = date_text(bound.value).filter(|_| self.kind() == Kind::Date);
        date.unwrap_or_else(|| bound.value.to_string())
    }

    /// Such as `30 to 190` or `above 0`, without the unit.
    pub fn range(&self) -> Option<String> {
        let end = |bound: Option<Bound>, [inclusive, exclusive]: [&str; 2]| {
            bound.map(|it| format!("{} {}", if it.is_exclusive { exclusive } else { inclusive }, self.bound_text(it)))
        };
        match (self.minimum, self.maximum) {
            (None, None) => None,
            (Some(low), Some(high)) if !low.is_exclusive && !high.is_exclusive => {
                Some(format!("{} to {}", self.bound_text(low), self.bound_text(high)))
            }
            (low, high) => {
                let ends = [end(low, ["at least", "above"]), end(high, ["at most", "below"])];
                Some(ends.into_iter().flatten().collect::<Vec<_>>().join(" and "))
            }
        }
    }

    /// What a cell may hold, in a few words.
    pub fn allowed(&self) -> String {
        if !self.categories.is_empty() {
            return first_of(12, self.categories.iter().map(Category::to_string));
        }
        let unit = self.unit.as_ref().map(|unit| format!(" in {unit}")).unwrap_or_default();
        let range = self.range().map(|range| format!(", {range}")).unwrap_or_default();
        format!("{}{unit}{range}", self.field_type)
    }

    pub(crate) fn date_order(&self) -> Option<DateOrder> {
        match self.date_format.as_deref()?.get(..2)? {
            "%d" => Some(DateOrder::DayFirst),
            "%m" => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

/// A cell without its letter case or its spelling of a number. Unlike a level's key it keeps `yes` apart from `1`,
/// since many forms code "no" as 1.
pub(crate) fn code_key(text: &str) -> String {
    if text.contains(|character: char| character.is_ascii_digit()) { level_key(text) } else { name_key(text) }
}

impl fmt::Display for Category {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.value)?;
        self.label.iter().try_for_each(|label| write!(formatter, " for {:?}", confero_cells::excerpt(label)))
    }
}

/// With its article.
impl fmt::Display for FieldType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Number => "a number",
            Self::Integer => "a whole number",
            Self::Boolean => "yes or no",
            Self::String => "text",
            Self::Date => "a date",
            Self::DateTime => "a date and time",
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Target => "target",
            Self::Person => "person",
            Self::Time => "time",
            Self::Event => "event",
            Self::Identifier => "identifier",
        })
    }
}
