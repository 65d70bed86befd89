//! JSON for people: a layout that keeps long lists out of the way, and a checksum that no layout changes.

use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

/// Those of a struct.
pub(super) fn fields(value: &impl Serialize) -> Map<String, Value> {
    match json!(value) {
        Value::Object(fields) => fields,
        _ => unreachable!("a struct is an object"),
    }
}

/// Each field has a line, and so has each object of a list. Any other list is one line.
pub(super) fn legible(value: &Value, depth: usize) -> String {
    let block = |[open, close]: [char; 2], lines: Vec<String>| {
        let indent = "  ".repeat(depth);
        format!("{open}\n{indent}  {}\n{indent}{close}", lines.join(&format!(",\n{indent}  ")))
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let line = |(key, value)| format!("{}: {}", json!(key), legible(value, depth + 1));
            block(['{', '}'], fields.iter().map(line).collect())
        }
        Value::Array(items) if items.first().is_some_and(Value::is_object) => {
            block(['[', ']'], items.iter().map(Value::to_string).collect())
        }
        _ => value.to_string(),
    }
}

/// The SHA-256 of what `value` says, whatever the order of its keys and the spelling of its numbers.
pub(super) fn checksum(value: &Value) -> String {
    let mut hasher = Sha256::new();
    feed(&mut hasher, value);
    format!("{:x}", hasher.finalize())
}

fn feed(hasher: &mut Sha256, value: &Value) {
    match value {
        Value::Object(fields) => {
            let mut keys: Vec<&String> = fields.keys().collect();
            keys.sort();
            hasher.update("{");
            for key in keys {
                hasher.update(json!(key).to_string());
                feed(hasher, &fields[key]);
            }
            hasher.update("}");
        }
        Value::Array(items) => {
            hasher.update("[");
            items.iter().for_each(|item| feed(hasher, item));
            hasher.update("]");
        }
        // Adding 0 makes one number of both zeros.
        Value::Number(number) => {
            hasher.update("#");
            hasher.update((number.as_f64().unwrap_or_default() + 0.0).to_le_bytes());
        }
        other => hasher.update(other.to_string()),
    }
}
