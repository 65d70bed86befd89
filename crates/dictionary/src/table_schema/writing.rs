//! A dictionary as a Table Schema.

use confero_table::{DecimalMark, Kind};
use jiff::fmt::strtime;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::{Bound, Category, Dictionary, Field, FieldType};

const PROFILE: &str = "https://datapackage.org/profiles/2.0/tableschema.json";

impl Dictionary {
    /// A Table Schema with one line to a field, for people to edit.
    pub fn to_json(&self) -> String {
        let fields: Vec<String> =
            self.fields().iter().map(|field| format!("    {}", spaced(&written(field)))).collect();
        let heads: String = self.heads().iter().map(|(key, value)| format!("  \"{key}\": {value},\n")).collect();
        format!("{{\n{heads}  \"fields\": [\n{}\n  ]\n}}\n", fields.join(",\n"))
    }

    /// Sites have some of the fields, in any order, and columns of their own.
    fn heads(&self) -> Map<String, Value> {
        without_blanks(json!({ "$schema": PROFILE, "title": self.title(), "fieldsMatch": "partial" }))
    }
}

fn written(field: &Field) -> Value {
    let typed = |value: &String| match value.parse::<i64>() {
        Ok(number) if field.field_type != FieldType::String => json!(number),
        _ => json!(value),
    };
    let category = |Category { value, label }: &Category| match label {
        _ if field.categories.iter().all(|category| category.label.is_none()) => typed(value),
        label => without_blanks(json!({ "value": typed(value), "label": label })).into(),
    };
    let bound = |bound: Option<Bound>, is_exclusive: bool| {
        bound.filter(|bound| bound.is_exclusive == is_exclusive).map(|bound| written_bound(field, bound))
    };
    let constraints = without_blanks(json!({
        "required": field.required.then_some(true),
        "minimum": bound(field.minimum, false),
        "exclusiveMinimum": bound(field.minimum, true),
        "maximum": bound(field.maximum, false),
        "exclusiveMaximum": bound(field.maximum, true),
    }));
    let missing = (!field.missing.is_empty()).then(|| [&[String::new()], &field.missing[..]].concat());
    let descriptor = json!({
        "name": field.name,
        "title": field.title,
        "description": field.description,
        "type": field.field_type,
        "format": field.date_format,
        "decimalChar": field.decimal.map(|mark| if mark == DecimalMark::Comma { "," } else { "." }),
        "unit": field.unit,
        "role": field.role,
        "categories": field.categories.iter().map(category).collect::<Vec<_>>(),
        "positiveClass": field.positive_class.as_ref().map(typed),
        "falseValues": field.boolean_words[0],
        "trueValues": field.boolean_words[1],
        "missingValues": missing,
        "constraints": (!constraints.is_empty()).then_some(constraints),
    });
    without_blanks(descriptor).into()
}

/// The standard wants a date's bound in the field's own format.
fn written_bound(field: &Field, bound: Bound) -> Value {
    let text = field.bound_text(bound);
    if field.kind() != Kind::Date {
        return text.parse::<i64>().map_or(json!(bound.value), |whole| json!(whole));
    }
    let default = if field.field_type == FieldType::Date { "%F" } else { "%FT%T%.f" };
    let time = text.parse::<jiff::civil::DateTime>().ok();
    let formatted = time.and_then(|time| strtime::format(field.date_format.as_deref().unwrap_or(default), time).ok());
    formatted.unwrap_or(text).into()
}

fn without_blanks(object: Value) -> Map<String, Value> {
    let Value::Object(mut object) = object else { return Map::new() };
    object.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    object
}

/// JSON on one line, with a space after each comma and colon.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Value::Object(object) => {
            let entries: Vec<String> =
                object.iter().map(|(key, value)| format!("\"{key}\": {}", spaced(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => value.to_string(),
    }
}

impl Serialize for Dictionary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut descriptor = self.heads();
        descriptor.insert("fields".to_owned(), self.fields().iter().map(written).collect());
        descriptor.serialize(serializer)
    }
}
