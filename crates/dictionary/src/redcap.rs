//! A REDCap data dictionary, as its web page or its API exports it.

use confero_cells::{Cell, Notation, TableReader, excerpt};
use confero_notice::Notice;
use confero_table::{Column, DecimalMark, Declared, Kind, name_key};
use csv::StringRecord;

use crate::{
    Bound, Category, Dictionary, Field, FieldType, Role,
    dictionary::in_field,
    limits::{MOST_CATEGORIES, MOST_FIELDS, check_count},
    mismatch::some_of,
    units::is_unit,
};

/// A column's heading on the web page, and in the API.
type Heading = [&'static str; 2];

const NAME: Heading = ["variable / field name", "field_name"];
const TYPE: Heading = ["field type", "field_type"];
const LABEL: Heading = ["field label", "field_label"];
const CHOICES: Heading = ["choices, calculations, or slider labels", "select_choices_or_calculations"];
const NOTE: Heading = ["field note", "field_note"];
const VALIDATION: Heading =
    ["text validation type or show slider number", "text_validation_type_or_show_slider_number"];
const MINIMUM: Heading = ["text validation min", "text_validation_min"];
const MAXIMUM: Heading = ["text validation max", "text_validation_max"];
const IDENTIFIER: Heading = ["identifier?", "identifier"];

/// The separator, if the first line of `text` is a REDCap dictionary's. A spreadsheet may have saved it with any.
pub(crate) fn separator(text: &str) -> Option<u8> {
    let is_name = |heading: &str| NAME.contains(&name_key(heading.trim().trim_matches('"')).as_str());
    let header = text.split(['\r', '\n']).next()?;
    [b',', b';', b'\t'].into_iter().find(|&separator| header.split(char::from(separator)).any(is_name))
}

pub(crate) fn read(text: &str, separator: u8) -> Result<(Dictionary, Vec<Notice>), Notice> {
    let damaged = |error: csv::Error| Notice::new(error, None);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).trim(csv::Trim::All).flexible(true).from_reader(text.as_bytes());
    let headings: Vec<String> = reader.headers().map_err(damaged)?.iter().map(name_key).collect();
    let (mut fields, mut left_out) = (Vec::new(), Vec::new());
    for record in reader.records() {
        let row = Row { headings: &headings, record: record.map_err(damaged)? };
        if row.record.iter().all(str::is_empty) {
            continue;
        }
        if row.record.len() != headings.len() {
            let (found, expected) = (row.record.len(), headings.len());
            return Err(in_field(row.cell(NAME), format!("its row has {found} cells, but the header has {expected}")));
        }
        let of_row = row.fields(fields.is_empty()).map_err(|cause| in_field(row.cell(NAME), cause))?;
        if of_row.is_empty() && row.cell(TYPE) != "descriptive" {
            left_out.push(row.cell(NAME).to_owned());
        }
        fields.extend(of_row);
        check_count("fields or more", fields.len(), MOST_FIELDS)?;
    }
    let warning = (!left_out.is_empty()).then(|| {
        format!(
            "left out as free text, files or identifiers: {}",
            some_of(left_out.iter().map(|name| format!("{name:?}")))
        )
    });
    Ok((Dictionary::new(None, fields)?, warning.into_iter().map(Notice::from).collect()))
}

struct Row<'a> {
    headings: &'a [String],
    record: StringRecord,
}

impl Row<'_> {
    fn cell(&self, heading: Heading) -> &str {
        let position = self.headings.iter().position(|found| heading.contains(&found.as_str()));
        position.and_then(|position| self.record.get(position)).unwrap_or_default()
    }

    /// The columns that an export has for this row, and that a model can use. A project's first field names the record.
    ///
    /// "Required Field?" is not taken over, since a field that its form hides is empty all the same.
    fn fields(&self, is_first: bool) -> Result<Vec<Field>, String> {
        let note = self.cell(NOTE);
        let described = |field_type| Field {
            title: plain(self.cell(LABEL)),
            description: plain(note).filter(|_| !is_unit(note)),
            unit: is_unit(note).then(|| note.to_owned()),
            ..Field::new(self.cell(NAME), field_type)
        };
        let validation = self.cell(VALIDATION);
        let is_validated_as = |starts: &[&str]| starts.iter().any(|start| validation.starts_with(start));
        let field = match self.cell(TYPE) {
            "text" if is_first => Field { role: Some(Role::Person), ..described(FieldType::String) },
            _ if self.cell(IDENTIFIER).eq_ignore_ascii_case("y") => return Ok(Vec::new()),
            "text" if is_validated_as(&["int"]) => self.bounded(described(FieldType::Integer))?,
            "text" if is_validated_as(&["number", "float"]) => {
                let decimal = validation.ends_with("comma_decimal").then_some(DecimalMark::Comma);
                self.bounded(Field { decimal, ..described(FieldType::Number) })?
            }
            "text" if is_validated_as(&["datetime"]) => self.bounded(described(FieldType::DateTime))?,
            "text" if is_validated_as(&["date"]) => self.bounded(described(FieldType::Date))?,
            "calc" => described(FieldType::Number),
            "slider" => {
                let [minimum, maximum] = [0.0, 100.0].map(|end| Some(Bound::inclusive(end)));
                self.bounded(Field { minimum, maximum, ..described(FieldType::Integer) })?
            }
            "yesno" | "truefalse" => described(FieldType::Boolean),
            "radio" | "dropdown" | "select" => {
                let categories = choices(self.cell(CHOICES))?;
                let is_whole = |it: &Category| it.value.parse::<i64>().is_ok_and(|whole| whole.to_string() == it.value);
                let field_type = if categories.iter().all(is_whole) { FieldType::Integer } else { FieldType::String };
                Field { categories, ..described(field_type) }
            }
            "checkbox" => {
                let group = described(FieldType::Boolean);
                return Ok(choices(self.cell(CHOICES))?.into_iter().map(|choice| checkbox(&group, choice)).collect());
            }
            "text" | "notes" | "file" | "descriptive" | "sql" => return Ok(Vec::new()),
            other => return Err(format!("{:?} is no field type of REDCap", excerpt(other))),
        };
        Ok(vec![field])
    }

    fn bounded(&self, field: Field) -> Result<Field, String> {
        let bound = |heading: Heading| {
            let cell = self.cell(heading);
            // These change from record to record.
            if ["", "today", "now"].contains(&cell) || cell.starts_with('[') {
                return Ok(None);
            }
            // A spreadsheet may have written it anew, so it is read as a cell of a table is.
            let mut reader = TableReader::new(
                1,
                &Notation {
                    remembered: Declared { decimal: field.decimal, ..Declared::default() },
                    ..Notation::default()
                },
            );
            let reading = reader.add("bound", Some(field.kind()), [Cell::Text(cell)]).and_then(|()| reader.finish());
            let value = reading.ok().and_then(|reading| match reading.table.get("bound")? {
                Column::Numbers(values) | Column::Dates(values) => Some(values[0]).filter(|value| !value.is_nan()),
                Column::Levels(_) => None,
            });
            let expected = if field.kind() == Kind::Date { "date such as 2024-03-31" } else { "number" };
            value
                .map(|value| Some(Bound::inclusive(value)))
                .ok_or(format!("the bound {:?} is no {expected}", excerpt(cell)))
        };
        let (minimum, maximum) = (bound(MINIMUM)?.or(field.minimum), bound(MAXIMUM)?.or(field.maximum));
        Ok(Field { minimum, maximum, ..field })
    }
}

/// From `1, Mild | 2, Severe, or worse`. REDCap lets two codes share a label, which then names neither.
fn choices(cell: &str) -> Result<Vec<Category>, String> {
    let entries: Vec<&str> = cell.split('|').filter(|entry| !entry.trim().is_empty()).collect();
    check_count("choices", entries.len(), MOST_CATEGORIES)?;
    let mut categories = Vec::new();
    for entry in entries {
        let (code, label) =
            entry.split_once(',').ok_or(format!("the choice {:?} has no code", excerpt(entry.trim())))?;
        categories.push(Category { value: code.trim().to_owned(), label: plain(label) });
    }
    let keys: Vec<Option<String>> = categories.iter().map(|it| it.label.as_deref().map(name_key)).collect();
    for (Category { value, label }, key) in categories.iter_mut().zip(&keys) {
        if keys.iter().filter(|other| *other == key).count() > 1 {
            *label = label.take().map(|label| format!("{label} ({value})"));
        }
    }
    if categories.is_empty() { Err("it has no choices".to_owned()) } else { Ok(categories) }
}

/// An export has a column for each box, named and titled as here. It holds 0 and 1, or `Unchecked` and `Checked`.
fn checkbox(group: &Field, Category { value, label }: Category) -> Field {
    let suffix = value.to_lowercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let title = format!("{} (choice={})", group.title.as_ref().unwrap_or(&group.name), label.unwrap_or(value));
    Field {
        name: format!("{}___{suffix}", group.name),
        title: Some(title),
        boolean_words: [["0", "Unchecked"], ["1", "Checked"]].map(|words| words.map(String::from).into()),
        ..group.clone()
    }
}

/// A label on one line, and without the tags of REDCap's rich text editor. Any other `<` is the user's own.
fn plain(label: &str) -> Option<String> {
    let text = match label.trim_start().starts_with("<div class=\"rich-text-field-label\">") {
        true => label.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect::<Vec<_>>().join(" "),
        false => label.to_owned(),
    };
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
