//! Choosing between a column's two readings for training, and taking the same one from queries.

use crate::{
    Column, ColumnReading, Declared, Levels, Table, bound_of, level_key, missing_codes::MissingCodes, name_key,
};

/// The one word for missing that is taken for a level without being declared one: no symptoms, no garage.
pub const NONE_WORD: &str = "none";

impl Declared {
    /// `queries` as the training table was read. The result has no second readings.
    pub fn apply(&self, queries: &Table) -> Table {
        let codes = MissingCodes::new(&self.missing);
        queries.replace_columns(|name, usual, second| {
            let reading = self.reading(name);
            let chosen = reading.and_then(|reading| reading.apply(usual, second));
            let are_numbers = matches!((usual, second), (Column::Numbers(_), Some(Column::Numbers(_))));
            let chosen = chosen.or_else(|| second.filter(|_| self.bounds && are_numbers).cloned());
            let blanked = reading.and_then(|it| MissingCodes::new(&it.missing).blank(chosen.as_ref().unwrap_or(usual)));
            let chosen = blanked.or(chosen);
            codes.blank(chosen.as_ref().unwrap_or(usual)).or(chosen)
        })
    }
}

impl Table {
    /// The table to train on. Its [`Table::declared`] is what the model must keep.
    pub fn for_training(&self) -> Self {
        let mut declared = Declared { bounds: true, ..self.declared().clone() };
        let mut table = self.replace_columns(|name, usual, second| {
            let reading = ColumnReading::choose(name, usual, second?, &declared.not_missing)?;
            let column = reading.apply(usual, second);
            declared.columns.push(reading);
            column
        });
        declared.columns.sort_by_cached_key(|reading| name_key(&reading.name));
        table.declare(declared);
        table
    }

    /// With the cells of a column that are one of `codes` emptied, and with that declared for queries.
    #[must_use]
    pub fn with_missing_codes(&self, name: &str, codes: Vec<String>) -> Self {
        let Some(blanked) = self.get(name).and_then(|column| MissingCodes::new(&codes).blank(column)) else {
            return self.clone();
        };
        let mut declared = self.declared().clone();
        let mut reading = declared.reading(name).cloned().unwrap_or_default();
        reading.name = name.to_owned();
        reading.missing.extend(codes);
        declared.columns.retain(|other| name_key(&other.name) != name_key(name));
        declared.columns.push(reading);
        declared.columns.sort_by_cached_key(|reading| name_key(&reading.name));
        let mut table = self.with_column(name, blanked);
        table.declare(declared);
        table
    }
}

impl ColumnReading {
    /// `None` if the usual reading loses nothing.
    fn choose(name: &str, usual: &Column, second: &Column, not_missing: &[String]) -> Option<Self> {
        let mut reading = Self { name: name.to_owned(), ..Self::default() };
        match (usual, second) {
            (Column::Levels(usual), Column::Levels(second)) => {
                let (words, spellings): (Vec<usize>, Vec<usize>) =
                    second.first_rows().partition(|&row| usual.text(row).is_none());
                let is_level = |key: &String| {
                    key == NONE_WORD && !spellings.is_empty() || not_missing.iter().any(|word| level_key(word) == *key)
                };
                reading.words = words.iter().filter_map(|&row| second.text(row)).map(level_key).collect();
                reading.words.retain(is_level);
                reading.words.sort();
                reading.spellings = spellings.len() > usual.texts().len();
            }
            (_, Column::Numbers(_)) => reading.bounds = usual != second,
            _ => {}
        }
        (reading.bounds || reading.spellings || !reading.words.is_empty()).then_some(reading)
    }

    /// `None` if the usual reading stands.
    fn apply(&self, usual: &Column, second: Option<&Column>) -> Option<Column> {
        match (usual, second) {
            (_, Some(numbers @ Column::Numbers(_))) if self.bounds => Some(numbers.clone()),
            // A column that other sites have as levels comes as text.
            (Column::Levels(usual), _) if self.bounds => {
                let text_at = |row| usual.text(row).map(|text| bound_of(text).unwrap_or(text));
                Some(Column::Levels(usual.relabel(text_at)))
            }
            // A code that was read as a number has lost its spelling, so it must match no level.
            (Column::Numbers(_), None) if self.spellings => {
                let numbers = usual.levels();
                let cells = (0..usual.rows()).map(|row| numbers.text(row).map(|text| format!("{text} as a number")));
                Some(Column::Levels(cells.collect()))
            }
            (_, Some(Column::Levels(second))) => {
                let usual = usual.levels();
                Some(Column::Levels(second.relabel(|row| self.level(&usual, second, row))))
            }
            _ => None,
        }
    }

    fn level<'a>(&self, usual: &'a Levels, second: &'a Levels, row: usize) -> Option<&'a str> {
        match usual.text(row) {
            None => second.text(row).filter(|word| self.words.contains(&level_key(word))),
            Some(_) if self.spellings => second.text(row),
            text => text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_blanked_in_columns_of_every_kind() {
        let table = |number: f64, level: Option<&str>, date: f64| {
            let levels = Column::Levels([level, Some("a")].into_iter().collect());
            let numbers = Column::Numbers(vec![number, 0.0]);
            Table::new([("n", numbers), ("l", levels), ("d", Column::Dates(vec![date, -999.0]))]).unwrap()
        };
        let declared =
            Declared { missing: ["-999", "9999-12-31", "no"].map(String::from).into(), ..Declared::default() };
        let queries = table(-999.0, Some("-999.0"), 253_402_214_400.0);
        assert_eq!(declared.apply(&queries), table(f64::NAN, None, f64::NAN));
        assert_eq!(Declared::default().apply(&queries), queries);
    }
}
