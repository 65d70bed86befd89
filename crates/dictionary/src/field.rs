//! One column of a dictionary.

use std::{collections::HashSet, fmt};

use confero_notice::Notice;
use confero_table::{Column, DateOrder, DecimalMark, Kind, Table, date_text, level_key, name_key};
use serde::{Deserialize, Serialize};

use crate::limits::{LONGEST_TEXT, MOST_CATEGORIES, check_count, check_length, check_name};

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
        const SHOWN: usize = 12;
        if !self.categories.is_empty() {
            let shown: Vec<String> = self.categories.iter().take(SHOWN).map(Category::to_string).collect();
            let more = self.categories.len() - shown.len();
            return shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() };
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

    /// The cause goes on from the field's name.
    pub(crate) fn check(&self) -> Result<(), String> {
        check_name("name", &self.name)?;
        self.unit.iter().try_for_each(|unit| check_name("unit", unit))?;
        self.title.iter().chain(&self.description).try_for_each(|text| check_length("text", text, LONGEST_TEXT))?;
        for cells in [&self.missing].into_iter().chain(&self.boolean_words) {
            check_count("values for missing, true or false", cells.len(), MOST_CATEGORIES)?;
            cells.iter().try_for_each(|cell| check_name("value", cell))?;
        }
        self.check_bounds()?;
        self.check_choices()?;
        self.check_role()
    }

    fn check_bounds(&self) -> Result<(), String> {
        let mut bounds = self.minimum.iter().chain(&self.maximum).peekable();
        if bounds.peek().is_some() && matches!(self.field_type, FieldType::String | FieldType::Boolean) {
            return Err(format!("{} has no minimum or maximum", self.field_type));
        }
        if bounds.any(|bound| !bound.value.is_finite()) {
            return Err("a bound is not finite".to_owned());
        }
        match self.minimum.zip(self.maximum) {
            Some((low, high)) if self.is_above(low.value) || self.is_below(high.value) => Err(format!(
                "its minimum, {}, is not below its maximum, {}",
                self.bound_text(low),
                self.bound_text(high)
            )),
            _ => Ok(()),
        }
    }

    fn check_choices(&self) -> Result<(), String> {
        check_count("categories", self.categories.len(), MOST_CATEGORIES)?;
        if !self.categories.is_empty() && !matches!(self.field_type, FieldType::String | FieldType::Integer) {
            return Err(format!("only a string or an integer has categories, and it is {}", self.field_type));
        }
        let missing: HashSet<String> = self.missing.iter().map(|cell| code_key(cell)).collect();
        let (mut values, mut labels) = (HashSet::new(), HashSet::new());
        for Category { value, label } in &self.choices() {
            check_name("category", value)?;
            label.iter().try_for_each(|label| check_length("label", label, LONGEST_TEXT))?;
            let number = value.parse::<i64>().ok();
            let fault = if !values.insert(level_key(value)) {
                "is there twice, not counting letter case or the spelling of a number"
            } else if label.as_ref().is_some_and(|label| !labels.insert(name_key(label))) {
                "has the label of another"
            } else if missing.contains(&code_key(value)) {
                "is also among its missingValues"
            } else if self.field_type == FieldType::Integer && number.is_none() {
                "is no integer"
            } else if number.is_some_and(|number| !self.is_within_bounds(number as f64)) {
                "lies outside its bounds"
            } else {
                continue;
            };
            return Err(format!("the category {value:?} {fault}"));
        }
        let [no, yes] = &self.boolean_words;
        let twofold = yes.iter().find(|word| no.iter().any(|other| code_key(other) == code_key(word)));
        twofold.map_or(Ok(()), |word| Err(format!("{word:?} is both true and false")))
    }

    fn check_role(&self) -> Result<(), String> {
        if let Some(class) = &self.positive_class {
            let is_listed = self.categories.iter().any(|category| category.value == *class);
            if !(is_listed || self.is_flag() && ["0", "1"].contains(&class.as_str())) {
                return Err(format!("its positiveClass, {class:?}, is none of its categories"));
            }
        }
        match self.role {
            Some(Role::Target) if self.kind() == Kind::Date => Err("a date cannot be the target".to_owned()),
            Some(Role::Time) if self.has_classes() => Err("a time must be a number or a date".to_owned()),
            Some(Role::Event) if !self.is_flag() && self.categories.len() != 2 => {
                Err("an event must be a boolean, or have two categories".to_owned())
            }
            _ => Ok(()),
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
