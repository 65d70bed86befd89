//! A column as the status and the OpenAPI description show it.

use confero_dictionary::{Bound, Field, FieldType};
use confero_table::{Feature, Kind};
use confero_wire::Schema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

/// All but the name and the kind come from the hub's dictionary, and are null or empty without one.
#[derive(Serialize, ToSchema)]
pub struct SchemaColumn {
    name: String,
    /// `number`, `level` or `date`.
    kind: String,
    /// `number`, `integer`, `boolean`, `string`, `date` or `datetime`.
    #[serde(rename = "type")]
    #[schema(value_type = Option<String>)]
    field_type: Option<FieldType>,
    title: Option<String>,
    description: Option<String>,
    unit: Option<String>,
    /// Its bounds in words, such as `30 to 190`.
    range: Option<String>,
    /// Whether a row needs a value here.
    required: bool,
    /// With any, a cell must be the value or the label of one.
    choices: Vec<Choice>,
}

#[derive(Serialize, ToSchema)]
struct Choice {
    value: String,
    label: Option<String>,
}

impl SchemaColumn {
    pub fn of(Feature { name, kind }: &Feature, schema: &Schema) -> Self {
        let field = field_of(schema, name);
        let choices = field.into_iter().flat_map(Field::choices);
        Self {
            name: name.clone(),
            kind: kind.to_string(),
            field_type: field.map(|it| it.field_type),
            title: field.and_then(|it| it.title.clone()),
            description: field.and_then(|it| it.description.clone()),
            unit: field.and_then(|it| it.unit.clone()),
            range: field.and_then(Field::range),
            required: field.is_some_and(|it| it.required),
            choices: choices.map(|it| Choice { value: it.value, label: it.label }).collect(),
        }
    }

    pub fn of_target(schema: &Schema, has_classes: bool) -> Self {
        let kind = if has_classes { Kind::Level } else { Kind::Number };
        Self::of(&Feature { name: schema.target.clone(), kind }, schema)
    }
}

fn field_of<'a>(schema: &'a Schema, name: &str) -> Option<&'a Field> {
    schema.dictionary.as_ref()?.field(name)
}

/// The JSON Schema of a row of a query, under a dictionary.
pub fn row_schema(schema: &Schema) -> Value {
    let fields = || schema.columns.iter().filter_map(|column| field_of(schema, &column.name));
    let properties: Map<_, _> = fields().map(|field| (field.name.clone(), cell_schema(field))).collect();
    let required: Vec<_> = fields().filter(|field| field.required).map(|field| &field.name).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

fn cell_schema(field: &Field) -> Value {
    let of_choice = |value: &str| match (field.field_type, value.parse::<i64>()) {
        (FieldType::Integer | FieldType::Boolean, Ok(number)) => json!(number),
        _ => json!(value),
    };
    let (json_type, format) = match field.field_type {
        FieldType::Number => ("number", None),
        FieldType::Integer | FieldType::Boolean => ("integer", None),
        FieldType::String => ("string", None),
        FieldType::Date => ("string", Some("date")),
        FieldType::DateTime => ("string", Some("date-time")),
    };
    let holds = format!("It holds {}.", field.allowed());
    let mut cell = Map::new();
    cell.insert("type".into(), if field.required { json!(json_type) } else { json!([json_type, "null"]) });
    let description = field.description.as_ref().map_or(holds.clone(), |own| format!("{own}\n\n{holds}"));
    let texts = [
        ("title", field.title.as_deref()),
        ("description", Some(&description)),
        ("format", format),
        ("x-unit", field.unit.as_deref()),
    ];
    cell.extend(texts.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into()))));
    let bounds = [(field.minimum, "minimum", "exclusiveMinimum"), (field.maximum, "maximum", "exclusiveMaximum")];
    for (bound, inclusive, exclusive) in bounds {
        if let Some(Bound { value, is_exclusive }) = bound.filter(|_| field.kind() == Kind::Number) {
            cell.insert(if is_exclusive { exclusive } else { inclusive }.into(), value.into());
        }
    }
    let choices = field.choices();
    if !choices.is_empty() {
        let values = choices.iter().map(|choice| of_choice(&choice.value));
        cell.insert("enum".into(), values.chain((!field.required).then_some(Value::Null)).collect());
    }
    cell.into()
}
