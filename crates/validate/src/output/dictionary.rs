//! What the model's columns mean, by its data dictionary.

use confero_dictionary::{Category, Dictionary, Field};
use confero_report::{Cell, Sheet};

/// A cell lists no more of a field's categories.
const MOST_CHOICES: usize = 30;

pub(super) fn dictionary_sheet(dictionary: &Dictionary) -> Sheet {
    let note = "This is what the data dictionary says of the target and of each column. A row with another value gets no prediction.";
    let mut sheet = Sheet::new("Meaning of the columns", note, &["Column", "Title", "Holds", "Unit"], [""; 0]);
    for field in dictionary.fields() {
        let [title, unit] = [&field.title, &field.unit].map(|text| text.as_deref().unwrap_or_default());
        sheet.push(&[&field.name, title, &holds(field), unit], [] as [Cell; 0]);
    }
    sheet
}

fn holds(field: &Field) -> String {
    let choice = |Category { value, label }: &Category| {
        label.as_ref().map_or(value.clone(), |label| format!("{value} ({label})"))
    };
    let mut choices: Vec<String> = field.choices().iter().map(choice).collect();
    if choices.len() > MOST_CHOICES {
        let more = choices.split_off(MOST_CHOICES).len();
        choices.push(format!("and {more} more"));
    }
    match field.range() {
        _ if !choices.is_empty() => choices.join(", "),
        Some(range) => format!("{}, {range}", field.field_type),
        None => field.field_type.to_string(),
    }
}
