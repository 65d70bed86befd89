//! How one site's export differs from the dictionary.

use std::fmt;

use confero_cells::excerpt;
use confero_notice::Notice;
use confero_table::name_key;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    dictionary::in_field,
    limits::{MOST_CATEGORIES, MOST_FIELDS, check_count},
    table_schema::text,
};

const VERSION: u64 = 1;
/// Stands for every field.
const ANY_FIELD: &str = "*";

/// It is checked against its dictionary by [`Translation::new`](crate::Translation::new), and displays as its file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    /// Cells that mean "missing" in every column.
    pub(crate) missing: Vec<String>,
    pub(crate) rules: Vec<Rule>,
}

/// How to get one field from the site's export.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub field: String,
    /// The site's column, if that has another name.
    pub from: Option<String>,
    pub missing: Vec<String>,
    /// The site's cells, each with the dictionary's. Any other cell stands for itself.
    pub codes: Vec<(String, String)>,
    /// The dictionary's number is `factor` times the site's, plus `offset`, and is rounded to `decimals`.
    pub factor: Option<f64>,
    pub offset: Option<f64>,
    pub decimals: Option<u8>,
}

impl Mapping {
    /// From TOML.
    pub fn parse(text: &str) -> Result<Self, Notice> {
        let entries = toml::from_str(text).map_err(|error: toml::de::Error| {
            let line =
                error.span().map_or(0, |span| text.as_bytes()[..span.start].iter().filter(|&&it| it == b'\n').count());
            Notice::new(error.message(), None).at(format_args!("line {}", line + 1))
        })?;
        Self::of_entries(&entries)
    }

    /// From the same tables as JSON.
    pub fn of_entries(entries: &Value) -> Result<Self, Notice> {
        let entries = entries.as_object().ok_or("a mapping is a table with an entry for each field")?;
        check_count("entries", entries.len(), MOST_FIELDS)?;
        let mut mapping = Self::default();
        for (field, entry) in entries {
            if field == "version" && entry.is_number() {
                if entry.as_u64() != Some(VERSION) {
                    return Err(format!("its version is {entry}, but this release reads version {VERSION}").into());
                }
                continue;
            }
            let rule = Rule::of_entry(field, entry).map_err(|cause| in_field(field, cause))?;
            if field != ANY_FIELD {
                mapping.rules.push(rule);
            } else if rule.from.is_none() && rule.codes.is_empty() && !rule.converts() {
                mapping.missing = rule.missing;
            } else {
                return Err(format!("{ANY_FIELD:?} stands for every field, and takes only `missing`").into());
            }
        }
        Ok(mapping)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn rule(&self, field: &str) -> Option<&Rule> {
        let key = name_key(field);
        self.rules.iter().find(|rule| name_key(&rule.field) == key)
    }
}

impl Rule {
    pub(crate) fn new(field: &str) -> Self {
        Self { field: field.to_owned(), ..Self::default() }
    }

    fn of_entry(field: &str, entry: &Value) -> Result<Self, String> {
        let mut rule = Self::new(field);
        let settings = match entry {
            Value::String(column) => return Ok(Self { from: Some(column.clone()), ..rule }),
            Value::Object(settings) => settings,
            _ => return Err("it must be a column's name in quotes, or a table such as { from = \"wt\" }".to_owned()),
        };
        for (key, value) in settings {
            let number = || value.as_f64().ok_or(format!("`{key}` must be a finite number, without quotes"));
            match key.as_str() {
                "from" => rule.from = Some(text(value)?),
                "missing" => {
                    let cells = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                    rule.missing = cells.iter().map(text).collect::<Result<_, _>>()?;
                }
                "codes" => rule.codes = codes(value)?,
                "factor" => rule.factor = Some(number()?),
                "offset" => rule.offset = Some(number()?),
                "decimals" => {
                    let decimals = value.as_u64().filter(|&decimals| decimals <= 12);
                    rule.decimals = Some(decimals.ok_or("`decimals` must be a whole number from 0 to 12")? as u8);
                }
                _ => {
                    return Err(format!(
                        "{:?} is none of from, codes, missing, factor, offset and decimals. A name with a dot needs quotes",
                        excerpt(key)
                    ));
                }
            }
        }
        Ok(rule)
    }

    pub(crate) fn converts(&self) -> bool {
        self.factor.is_some() || self.offset.is_some() || self.decimals.is_some()
    }

    /// The site's number in the dictionary's unit. Twelve digits are kept, so that a weight that was turned into pounds
    /// and back is the same number again.
    pub(crate) fn convert(&self, number: f64) -> f64 {
        if !self.converts() {
            return number;
        }
        let (scaled, offset) = (number * self.factor.unwrap_or(1.0), self.offset.unwrap_or(0.0));
        let whole_digits = scaled.abs().max(offset.abs()).max(1e-30).log10().floor() + 1.0;
        let decimals = self.decimals.map_or((12.0 - whole_digits).max(0.0) as usize, usize::from);
        format!("{:.decimals$}", scaled + offset).parse().map_or(f64::NAN, |rounded: f64| rounded + 0.0)
    }
}

fn codes(table: &Value) -> Result<Vec<(String, String)>, String> {
    let table = table.as_object().ok_or("`codes` must be a table, such as { M = \"male\" }")?;
    check_count("codes", table.len(), MOST_CATEGORIES)?;
    let code = |(cell, meaning): (&String, &Value)| match meaning {
        Value::Object(_) => {
            Err(format!("the code that starts with {:?} has a dot, and so needs quotes", excerpt(cell)))
        }
        _ => Ok((cell.trim().to_owned(), text(meaning)?)),
    };
    table.iter().map(code).collect()
}

impl fmt::Display for Mapping {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.missing.is_empty() {
            writeln!(formatter, "{}", Rule { missing: self.missing.clone(), ..Rule::new(ANY_FIELD) })?;
        }
        self.rules.iter().try_for_each(|rule| writeln!(formatter, "{rule}"))
    }
}

/// One line of TOML.
impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let codes: Vec<String> =
            self.codes.iter().map(|(cell, code)| format!("{} = {}", key(cell), quoted(code))).collect();
        let missing: Vec<String> = self.missing.iter().map(|cell| quoted(cell)).collect();
        let settings = [
            self.from.as_deref().map(|column| format!("from = {}", quoted(column))),
            (!codes.is_empty()).then(|| format!("codes = {{ {} }}", codes.join(", "))),
            (!missing.is_empty()).then(|| format!("missing = [{}]", missing.join(", "))),
            self.factor.map(|factor| format!("factor = {factor:?}")),
            self.offset.map(|offset| format!("offset = {offset:?}")),
            self.decimals.map(|decimals| format!("decimals = {decimals}")),
        ];
        let settings: Vec<String> = settings.into_iter().flatten().collect();
        match &self.from {
            Some(column) if settings.len() == 1 => write!(formatter, "{} = {}", key(&self.field), quoted(column)),
            _ => write!(formatter, "{} = {{ {} }}", key(&self.field), settings.join(", ")),
        }
    }
}

/// JSON's strings are TOML's too, but for one character that TOML wants escaped.
fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn key(text: &str) -> String {
    let is_bare = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { text.to_owned() } else { quoted(text) }
}
