//! Reading a Frictionless Table Schema, version 2. `unit`, `role` and `positiveClass` are properties of our own.

mod writing;

use confero_cells::excerpt;
use confero_notice::Notice;
use confero_table::{DecimalMark, parse_date};
use jiff::{civil::Time, fmt::strtime};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};

use crate::{
    Bound, Category, Dictionary, Field, FieldType, Role,
    dictionary::{in_field, nearest},
    field::code_key,
    limits::{MOST_CATEGORIES, MOST_FIELDS, check_count},
};

/// The standard's other types, which no model can use.
const UNREAD_TYPES: [&str; 8] = ["time", "yearmonth", "duration", "object", "array", "list", "geopoint", "geojson"];
/// The standard allows any other property, so a misspelling of one of these would be passed over in silence.
const PROPERTIES: [&str; 12] = [
    "constraints",
    "categories",
    "missingValues",
    "unit",
    "role",
    "positiveClass",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "required",
    "enum",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a Table Schema, which is an object with \"fields\"")]
pub(crate) struct Descriptor {
    title: Option<String>,
    fields: Vec<FieldDescriptor>,
    #[serde(default)]
    missing_values: Vec<Value>,
    #[serde(default)]
    primary_key: Value,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a field, which is an object with a \"name\"")]
struct FieldDescriptor {
    name: String,
    title: Option<String>,
    description: Option<String>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    format: Option<String>,
    decimal_char: Option<char>,
    unit: Option<String>,
    role: Option<Role>,
    positive_class: Option<Value>,
    categories: Option<Vec<Value>>,
    missing_values: Option<Vec<Value>>,
    #[serde(default)]
    false_values: Vec<String>,
    #[serde(default)]
    true_values: Vec<String>,
    #[serde(default)]
    constraints: Constraints,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of constraints")]
struct Constraints {
    required: bool,
    unique: bool,
    minimum: Option<Value>,
    maximum: Option<Value>,
    exclusive_minimum: Option<Value>,
    exclusive_maximum: Option<Value>,
    #[serde(rename = "enum")]
    listed: Option<Vec<Value>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Descriptor {
    /// With a warning for each thing that is passed over.
    pub(crate) fn into_dictionary(self) -> Result<(Dictionary, Vec<Notice>), Notice> {
        check_count("fields", self.fields.len(), MOST_FIELDS)?;
        check_count("missingValues", self.missing_values.len(), MOST_CATEGORIES)?;
        let key = match &self.primary_key {
            Value::Array(names) if names.len() == 1 => names[0].as_str(),
            name => name.as_str(),
        };
        let mut warnings: Vec<Notice> = misspelled(&self.others).map(Notice::from).collect();
        let mut fields = Vec::new();
        for descriptor in self.fields {
            let name = descriptor.name.clone();
            let stray = misspelled(&descriptor.others).chain(misspelled(&descriptor.constraints.others));
            warnings.extend(stray.map(|cause| in_field(&name, cause)));
            match descriptor.type_name.as_deref().filter(|name| UNREAD_TYPES.contains(name)) {
                Some(unread) if descriptor.role.is_none() => {
                    warnings.push(in_field(&name, format!("it is left out, since no model can use the type {unread}")));
                }
                _ => {
                    let field = descriptor.into_field(&self.missing_values, key == Some(&name));
                    fields.push(field.map_err(|cause| in_field(&name, cause))?);
                }
            }
        }
        Ok((Dictionary::new(filled(self.title), fields)?, warnings))
    }
}

fn misspelled(others: &Map<String, Value>) -> impl Iterator<Item = String> {
    others.keys().filter_map(|key| match nearest(key, PROPERTIES)? {
        meant if meant == key => Some(format!("{key:?} has no effect where it stands")),
        meant => Some(format!("{key:?} has no effect, but {meant:?} would")),
    })
}

impl FieldDescriptor {
    fn into_field(self, common_missing: &[Value], is_key: bool) -> Result<Field, String> {
        let missing = self.missing_values.as_deref().unwrap_or(common_missing).iter().map(category);
        let missing = missing.map(|it| Ok(it?.value)).collect::<Result<Vec<_>, String>>()?;
        let mut field = Field {
            categories: self.categories()?,
            missing: missing.into_iter().filter(|cell| !cell.is_empty()).collect(),
            required: self.constraints.required,
            role: self.role,
            ..Field::new(self.name.trim(), self.field_type()?)
        };
        match field.field_type {
            FieldType::Date | FieldType::DateTime => {
                let pattern = self.format.as_deref().map(|format| format.trim_start_matches("fmt:"));
                field.date_format = pattern.filter(|pattern| pattern.contains('%')).map(str::to_owned);
            }
            FieldType::Number => field.decimal = (self.decimal_char == Some(',')).then_some(DecimalMark::Comma),
            FieldType::Boolean => take_boolean_words(&mut field, [self.false_values, self.true_values])?,
            FieldType::Integer | FieldType::String => {}
        }
        let Constraints { minimum, maximum, exclusive_minimum, exclusive_maximum, unique, .. } = &self.constraints;
        field.minimum = bound(&field, "minimum", minimum, exclusive_minimum)?;
        field.maximum = bound(&field, "maximum", maximum, exclusive_maximum)?;
        let may_name_rows = matches!(field.field_type, FieldType::String | FieldType::Integer);
        if (is_key || *unique) && may_name_rows {
            field.role.get_or_insert(Role::Identifier);
        }
        if let Some(class) = &self.positive_class {
            let class = text(class)?;
            let is_named = |it: &&Category| it.label.as_ref() == Some(&class);
            let choices = field.choices();
            let named = choices.iter().find(|it| it.value == class).or_else(|| choices.iter().find(is_named));
            field.positive_class = Some(named.map_or(class.clone(), |it| it.value.clone()));
        }
        Ok(Field { title: filled(self.title), description: filled(self.description), unit: filled(self.unit), ..field })
    }

    fn field_type(&self) -> Result<FieldType, String> {
        let listed = self.categories.as_ref().or(self.constraints.listed.as_ref());
        let are_whole = |values: &Vec<Value>| values.iter().all(|it| it.get("value").unwrap_or(it).is_i64());
        Ok(match self.type_name.as_deref().unwrap_or("any") {
            "number" | "any" if listed.is_some_and(are_whole) => FieldType::Integer,
            "number" | "any" if listed.is_some() => FieldType::String,
            "any" if matches!(self.role, Some(Role::Person | Role::Identifier)) => FieldType::String,
            "number" => FieldType::Number,
            "integer" | "year" => FieldType::Integer,
            "boolean" => FieldType::Boolean,
            "string" => FieldType::String,
            "date" => FieldType::Date,
            "datetime" => FieldType::DateTime,
            other => {
                let types = "number, integer, boolean, string, date or datetime";
                return Err(format!("its type is {:?}, but must be {types}", excerpt(other)));
            }
        })
    }

    /// An `enum` narrows the `categories`, or stands for them.
    fn categories(&self) -> Result<Vec<Category>, String> {
        let read = |values: &Option<Vec<Value>>| match values.as_deref() {
            Some([]) => Err("its list of categories is empty".to_owned()),
            values => {
                let values = values.unwrap_or_default();
                check_count("categories", values.len(), MOST_CATEGORIES)?;
                values.iter().map(category).collect::<Result<Vec<_>, _>>()
            }
        };
        let (all, listed) = (read(&self.categories)?, read(&self.constraints.listed)?);
        if all.is_empty() || listed.is_empty() {
            return Ok([all, listed].concat());
        }
        let labelled = |Category { value, .. }| {
            let found = all.iter().find(|category| category.value == value).cloned();
            found.ok_or_else(|| format!("{:?} is in its enum, but not among its categories", excerpt(&value)))
        };
        listed.into_iter().map(labelled).collect()
    }
}

/// A translated boolean is 0 or 1, and must read the same when it is translated again. So one that gives those another
/// meaning, as with 1 for false and 2 for true, becomes two categories.
fn take_boolean_words(field: &mut Field, words: [Vec<String>; 2]) -> Result<(), String> {
    let has = |truth: usize, cell: &str| words[truth].iter().any(|word| code_key(word) == cell);
    match &words {
        _ if !has(0, "1") && !has(1, "0") => field.boolean_words = words,
        [no, yes] if no.len() == 1 && yes.len() == 1 => {
            let labelled = |value: &String, label: &str| Category { value: value.clone(), label: Some(label.into()) };
            field.categories = vec![labelled(&no[0], "false"), labelled(&yes[0], "true")];
            field.field_type = FieldType::String;
        }
        _ => {
            return Err("where 1 is false or 0 is true, trueValues and falseValues must have one value each".to_owned());
        }
    }
    Ok(())
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

pub(crate) fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(code_key(&number.to_string())),
        Value::Bool(truth) => Ok(u8::from(*truth).to_string()),
        _ => Err(format!("{} stands where a text or a number should", excerpt(&value.to_string()))),
    }
}

/// A bare value, or an object with a `value` and perhaps a `label`.
fn category(entry: &Value) -> Result<Category, String> {
    let label = entry.get("label").filter(|label| !label.is_null()).map(text).transpose()?;
    Ok(Category { value: text(entry.get("value").unwrap_or(entry))?, label: filled(label) })
}

fn bound(
    field: &Field,
    end: &str,
    inclusive: &Option<Value>,
    exclusive: &Option<Value>,
) -> Result<Option<Bound>, String> {
    let cell = match (inclusive, exclusive) {
        (None, None) => return Ok(None),
        (Some(value), None) | (None, Some(value)) => text(value)?,
        (Some(_), Some(_)) => return Err(format!("it has both a {end} and an exclusive one")),
    };
    let by_pattern = |pattern: &String| {
        let parts = strtime::parse(pattern, &cell).ok()?;
        parse_date(&parts.to_date().ok()?.to_datetime(parts.to_time().unwrap_or(Time::midnight())).to_string())
    };
    let (value, expected) = match field.field_type {
        FieldType::Date | FieldType::DateTime => {
            (field.date_format.as_ref().and_then(by_pattern).or_else(|| parse_date(&cell)), "date")
        }
        _ if field.decimal.is_some() => (cell.replace(',', ".").parse().ok(), "number"),
        _ => (cell.parse().ok(), "number"),
    };
    let value = value.ok_or_else(|| format!("its {end}, {:?}, is no {expected}", excerpt(&cell)))?;
    Ok(Some(Bound { value, is_exclusive: exclusive.is_some() }))
}

impl<'de> Deserialize<'de> for Dictionary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Descriptor::deserialize(deserializer)?.into_dictionary().map_err(de::Error::custom)?.0)
    }
}
