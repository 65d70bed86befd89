//! One column of a site's table as one field of the dictionary.

use std::collections::{BTreeMap, HashMap, HashSet};

use confero_cells::{Cell, excerpt, is_word_for_missing};
use confero_table::{Column, Kind, LevelsBuilder, NONE_WORD, Spellings, Table, number_of_level, parse_date};

use crate::{Fault, Field, FieldType, Mismatch, choices::Choices, field::code_key, mapping::Rule};

/// A column's cells as they were written, as far as its table knows.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub name: &'a str,
    column: &'a Column,
    spellings: Option<&'a Spellings>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(name: &'a str, column: &'a Column) -> Self {
        Self { name, column, spellings: None }
    }

    pub(crate) fn of(table: &'a Table, name: &str) -> Option<Self> {
        let (name, column) = table.named_column(name).ok()?;
        Some(Self { name, column, spellings: table.spellings(name) })
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        (0..self.column.rows()).map(move |row| match (self.spellings.and_then(|it| it.text(row)), self.column) {
            (Some(text), _) => Cell::Text(text),
            _ if !self.column.is_filled(row) => Cell::Empty,
            (None, Column::Numbers(values)) => Cell::Number(values[row]),
            (None, Column::Dates(values)) => Cell::Date(values[row]),
            (None, Column::Levels(levels)) => levels.text(row).map_or(Cell::Empty, Cell::Text),
        })
    }
}

/// A cell in the dictionary's terms.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value<'a> {
    Missing,
    /// Or seconds since 1970.
    Number(f64),
    Level(&'a str),
}

pub(crate) struct FieldReader<'a> {
    field: &'a Field,
    rule: &'a Rule,
    choices: Choices,
    /// By the key of a cell.
    codes: HashMap<String, &'a str>,
    missing: HashSet<String>,
    /// The keys of `codes` and `missing` that are numbers. No other number needs a key.
    special_numbers: Vec<f64>,
    /// Whether a number must be whole where the field says so, and within its bounds, and a required cell filled.
    pub is_strict: bool,
}

impl<'a> FieldReader<'a> {
    /// `missing` are the site's own cells for that in every column.
    pub(crate) fn new(field: &'a Field, rule: &'a Rule, missing: &[String]) -> Self {
        let codes: HashMap<_, _> = rule.codes.iter().map(|(cell, code)| (code_key(cell), code.as_str())).collect();
        let missing: HashSet<_> =
            [missing, &rule.missing, &field.missing].into_iter().flatten().map(|it| code_key(it)).collect();
        let special_numbers = codes.keys().chain(&missing).filter_map(|key| key.parse().ok()).collect();
        Self { field, rule, choices: Choices::of(field), codes, missing, special_numbers, is_strict: true }
    }

    /// A bad cell is missing in the column.
    pub(crate) fn read_column(&self, source: Source<'a>) -> (Column, Vec<Mismatch>) {
        let mut bad: BTreeMap<Fault, Vec<(usize, String)>> = BTreeMap::new();
        let mut of_text = HashMap::new();
        let values = source.cells().enumerate().map(|(row, cell)| {
            let value = match cell {
                Cell::Text(text) => *of_text.entry(text).or_insert_with(|| self.read(cell)),
                _ => self.read(cell),
            };
            let value = value.and_then(|value| match value {
                Value::Missing if self.field.required && self.is_strict => Err(Fault::Empty),
                value => Ok(value),
            });
            let value =
                value.inspect_err(|&fault| bad.entry(fault).or_default().push((row, excerpt(&cell.to_string()))));
            (cell, value.unwrap_or(Value::Missing))
        });
        let column = collect(self.field.kind(), values);
        let mismatch = |(fault, cells)| Mismatch {
            field: self.field.name.clone(),
            column: source.name.to_owned(),
            fault,
            allowed: self.field.allowed(),
            cells,
        };
        (column, bad.into_iter().map(mismatch).collect())
    }

    /// A number in a field of free text stays a [`Value::Number`].
    pub(crate) fn read(&self, cell: Cell<'a>) -> Result<Value<'a>, Fault> {
        match cell {
            Cell::Empty => return Ok(Value::Missing),
            Cell::Number(number) if self.field.kind() == Kind::Number && !self.special_numbers.contains(&number) => {
                return self.checked(self.converted(number));
            }
            Cell::Date(seconds) if self.field.kind() == Kind::Date && self.codes.len() + self.missing.len() == 0 => {
                return self.checked(seconds);
            }
            _ => {}
        }
        let key = code_key(&cell.to_string());
        match self.codes.get(&key) {
            Some(code) => self.read_code(code),
            None if self.missing.contains(&key) => Ok(Value::Missing),
            None => self.interpret(cell, &key, |number| self.converted(number)),
        }
    }

    /// What a mapping gives for one of the site's codes. It is in the dictionary's unit already.
    pub(crate) fn read_code(&self, code: &'a str) -> Result<Value<'a>, Fault> {
        match self.interpret(Cell::Text(code), &code_key(code), |number| number) {
            _ if code.is_empty() => Ok(Value::Missing),
            Ok(Value::Missing) => Err(Fault::UnknownCode),
            outcome => outcome,
        }
    }

    fn interpret(&self, cell: Cell<'a>, key: &str, convert: impl Fn(f64) -> f64) -> Result<Value<'a>, Fault> {
        let Field { categories, unit, .. } = self.field;
        if let Some(position) = self.choices.position(key).filter(|_| !self.rule.converts()) {
            return Ok(categories.get(position).map_or(Value::Number(position as f64), |it| Value::Level(&it.value)));
        }
        // "None" is as often a count of 0, or the mildest grade, as it is a gap.
        let is_free_text = self.field.kind() == Kind::Level && categories.is_empty();
        if is_word_for_missing(key) && key != NONE_WORD {
            return Ok(Value::Missing);
        }
        match (self.field.kind(), cell) {
            (_, Cell::Text(text)) if is_free_text => Ok(Value::Level(text)),
            (_, Cell::Number(number) | Cell::Date(number)) if is_free_text => Ok(Value::Number(number)),
            (Kind::Level | Kind::Empty, _) => Err(Fault::UnknownCode),
            (Kind::Date, Cell::Date(seconds)) => self.checked(seconds),
            (Kind::Date, _) => self.checked(parse_date(&cell.to_string()).ok_or(Fault::NoDate)?),
            (Kind::Number, Cell::Number(number)) => self.checked(convert(number)),
            (Kind::Number, _) => {
                let text = cell.to_string();
                let digits = text.strip_suffix('%').filter(|_| unit.as_deref() == Some("%")).unwrap_or(&text);
                let number = number_of_level(digits).filter(|_| digits.contains(|it: char| it.is_ascii_digit()));
                let fault = if self.field.is_flag() { Fault::UnknownCode } else { Fault::NoNumber };
                self.checked(convert(number.ok_or(fault)?))
            }
        }
    }

    fn converted(&self, number: f64) -> f64 {
        let is_rounded = self.rule.converts() && self.field.field_type == FieldType::Integer;
        if is_rounded { self.rule.convert(number).round() } else { self.rule.convert(number) }
    }

    fn checked(&self, number: f64) -> Result<Value<'a>, Fault> {
        let field = self.field;
        if field.field_type == FieldType::Boolean {
            let position = [0.0, 1.0].into_iter().position(|truth| truth == number);
            let position = position.or_else(|| self.choices.position(&number.to_string()));
            return match position {
                None if self.is_strict => Err(Fault::UnknownCode),
                position => Ok(Value::Number(position.map_or(number, |position| position as f64))),
            };
        }
        match number {
            _ if !number.is_finite() => Err(Fault::NoNumber),
            _ if !self.is_strict => Ok(Value::Number(number)),
            _ if field.is_below(number) => Err(Fault::BelowMinimum),
            _ if field.is_above(number) => Err(Fault::AboveMaximum),
            _ if field.field_type == FieldType::Integer && number.fract() != 0.0 => Err(Fault::NotWhole),
            _ => Ok(Value::Number(number)),
        }
    }
}

/// `values` come with the cells that they were read from.
fn collect<'a>(kind: Kind, values: impl Iterator<Item = (Cell<'a>, Value<'a>)>) -> Column {
    if kind == Kind::Level {
        let mut levels = LevelsBuilder::default();
        values.for_each(|(cell, value)| match value {
            Value::Missing => levels.push(None),
            Value::Number(_) => levels.push(Some(&cell.to_string())),
            Value::Level(text) => levels.push(Some(text)),
        });
        return Column::Levels(levels.finish());
    }
    let numbers = values.map(|(_, value)| if let Value::Number(number) = value { number } else { f64::NAN }).collect();
    if kind == Kind::Date { Column::Dates(numbers) } else { Column::Numbers(numbers) }
}
