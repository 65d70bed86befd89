//! Named columns of equal length.

use std::{collections::HashMap, sync::Arc};

use crate::{Column, Declared, Spellings, name_key};

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("two columns are named {0:?}, not counting letter case and spaces: rename one")]
    DuplicateName(String),
    #[error("column {name:?} has {found} rows, but the table has {expected}")]
    Length { name: String, found: usize, expected: usize },
    #[error("there is no column {name:?}; the columns are {}", listed(.present))]
    NoSuchColumn { name: String, present: Vec<String> },
}

fn listed(names: &[String]) -> String {
    const SHOWN: usize = 30;
    let quoted = |name: &String| format!("{:?}", name.chars().take(100).collect::<String>());
    let shown = names.iter().take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// A table. Columns are shared, so a clone or a choice of columns copies no cells.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    rows: usize,
    columns: Vec<Named>,
    position_of_key: HashMap<String, usize>,
    declared: Arc<Declared>,
}

#[derive(Debug, Clone)]
struct Named {
    name: String,
    cells: Arc<Column>,
    /// The second reading, which [`Declared`] may take in place of `cells`.
    second: Option<Arc<Column>>,
    spellings: Option<Arc<Spellings>>,
    is_inferred: bool,
}

impl Named {
    fn new(name: String, cells: Arc<Column>) -> Self {
        Self { name, cells, second: None, spellings: None, is_inferred: false }
    }
}

/// Spellings do not count.
impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.cells, &self.second) == (&other.name, &other.cells, &other.second)
    }
}

impl Table {
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = (S, Column)>) -> Result<Self, TableError> {
        let mut columns = columns.into_iter().peekable();
        let mut table = Self::with_rows(columns.peek().map_or(0, |(_, column)| column.rows()));
        columns.try_for_each(|(name, column)| table.push(name, column))?;
        Ok(table)
    }

    /// A table that has rows but no columns yet.
    pub fn with_rows(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    pub fn push(&mut self, name: impl Into<String>, column: Column) -> Result<(), TableError> {
        self.push_checked(Named::new(name.into(), Arc::new(column)))
    }

    /// What was said about the cells when they were read.
    pub fn declared(&self) -> &Declared {
        &self.declared
    }

    pub fn declare(&mut self, declared: Declared) {
        self.declared = Arc::new(declared);
    }

    /// The columns that have a second reading, in that reading. See [`Declared::apply`].
    pub fn second_readings(&self) -> Self {
        let mut table = Self::with_rows(self.rows);
        for Named { name, second, .. } in &self.columns {
            if let Some(cells) = second {
                table.push_shared(Named::new(name.clone(), Arc::clone(cells)));
            }
        }
        table
    }

    pub fn has_second_readings(&self) -> bool {
        self.columns.iter().any(|column| column.second.is_some())
    }

    /// The inverse of [`Self::second_readings`].
    pub fn with_second_readings(mut self, seconds: Self) -> Result<Self, TableError> {
        for Named { name, cells, .. } in seconds.columns {
            self.check_length(&name, &cells)?;
            let position = self.position(&name)?;
            self.columns[position].second = Some(cells);
        }
        Ok(self)
    }

    /// `None` if the column shows every cell as it was written.
    pub fn spellings(&self, name: &str) -> Option<&Spellings> {
        self.columns[*self.position_of_key.get(&name_key(name))?].spellings.as_deref()
    }

    pub fn set_spellings(&mut self, name: &str, spellings: Spellings) -> Result<(), TableError> {
        let position = self.position(name)?;
        self.columns[position].spellings = Some(spellings.into());
        Ok(())
    }

    /// Whether some rows decided how the cells of others were read, as `31/01/2024` does for `01/02/2024`.
    pub fn is_inferred(&self, name: &str) -> bool {
        self.position(name).is_ok_and(|position| self.columns[position].is_inferred)
    }

    pub fn set_inferred(&mut self, name: &str, is_inferred: bool) -> Result<(), TableError> {
        let position = self.position(name)?;
        self.columns[position].is_inferred = is_inferred;
        Ok(())
    }

    /// Adds the columns of `other`, with their second readings.
    pub fn append(&mut self, other: Self) -> Result<(), TableError> {
        other.columns.into_iter().try_for_each(|column| self.push_checked(column))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> {
        self.columns.iter().map(|column| (column.name.as_str(), &*column.cells))
    }

    /// The column whose name has the same [`name_key`].
    pub fn get(&self, name: &str) -> Option<&Column> {
        self.position_of_key.get(&name_key(name)).map(|&position| &*self.columns[position].cells)
    }

    /// As [`Self::get`], with an error that lists the columns present.
    pub fn column(&self, name: &str) -> Result<&Column, TableError> {
        Ok(&self.columns[self.position(name)?].cells)
    }

    /// As [`Self::column`], with the name as the table spells it.
    pub fn named_column(&self, name: &str) -> Result<(&str, &Column), TableError> {
        let Named { name, cells, .. } = &self.columns[self.position(name)?];
        Ok((name, cells))
    }

    /// The columns whose names pass `keep`. What was declared of the others is forgotten.
    pub fn filter_columns(&self, mut keep: impl FnMut(&str) -> bool) -> Self {
        let mut table = Self { declared: Arc::clone(&self.declared), ..Self::with_rows(self.rows) };
        for column in self.columns.iter().filter(|column| keep(&column.name)) {
            table.push_shared(column.clone());
        }
        if !self.declared.columns.is_empty() {
            let mut declared = self.declared().clone();
            declared.columns.retain(|reading| table.get(&reading.name).is_some());
            table.declare(declared);
        }
        table
    }

    /// The table without the named columns, each of which must exist.
    pub fn without(&self, names: &[impl AsRef<str>]) -> Result<Self, TableError> {
        let key = |name: &str| self.column(name).map(|_| name_key(name));
        let keys = names.iter().map(|name| key(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
        Ok(self.filter_columns(|name| !keys.contains(&name_key(name))))
    }

    /// With other `cells`, of as many rows, in the column `name`.
    #[must_use]
    pub fn with_column(&self, name: &str, cells: Column) -> Self {
        assert_eq!(cells.rows(), self.rows, "a column has the rows of its table");
        let mut table = self.clone();
        if let Some(&position) = self.position_of_key.get(&name_key(name)) {
            table.columns[position] = Named::new(self.columns[position].name.clone(), Arc::new(cells));
        }
        table
    }

    /// The given rows, in the given order. If those are all rows as they stand, no numbers are copied.
    pub fn take(&self, rows: impl IntoIterator<Item = usize, IntoIter: ExactSizeIterator + Clone>) -> Self {
        let rows = rows.into_iter();
        let is_whole = rows.clone().eq(0..self.rows);
        let take = |cells: &Arc<Column>| match **cells {
            Column::Numbers(_) | Column::Dates(_) if is_whole => Arc::clone(cells),
            _ => Arc::new(cells.take(rows.clone())),
        };
        let mut table = Self { rows: rows.len(), ..self.clone() };
        for column in &mut table.columns {
            column.cells = take(&column.cells);
            column.second = column.second.as_ref().map(take);
            column.spellings = column.spellings.as_ref().map(|spellings| spellings.take(rows.clone()).into());
        }
        table
    }

    /// Its rows and then those of `later`, without second readings. A column that `later` lacks is empty there.
    pub fn stacked(self, later: &Self) -> Self {
        let gaps = Column::Numbers(vec![f64::NAN; later.rows]);
        let stack = |Named { name, cells, .. }| {
            let cells = cells.stacked(later.get(&name).unwrap_or(&gaps));
            Named::new(name, cells.into())
        };
        // Each column is freed before the next is copied.
        Self { rows: self.rows + later.rows, columns: self.columns.into_iter().map(stack).collect(), ..self }
    }

    /// The table without second readings or spellings. From a column's name and its two readings, `replace` may give it
    /// other cells.
    pub(crate) fn replace_columns(
        &self,
        mut replace: impl FnMut(&str, &Column, Option<&Column>) -> Option<Column>,
    ) -> Self {
        let mut table = self.clone();
        for Named { name, cells, second, spellings, .. } in &mut table.columns {
            *spellings = None;
            if let Some(replacement) = replace(name, cells, second.take().as_deref()) {
                *cells = Arc::new(replacement);
            }
        }
        table
    }

    fn position(&self, name: &str) -> Result<usize, TableError> {
        self.position_of_key.get(&name_key(name)).copied().ok_or_else(|| TableError::NoSuchColumn {
            name: name.to_owned(),
            present: self.columns().map(|(name, _)| name.to_owned()).collect(),
        })
    }

    fn check_length(&self, name: &str, column: &Column) -> Result<(), TableError> {
        if column.rows() == self.rows {
            return Ok(());
        }
        Err(TableError::Length { name: name.to_owned(), found: column.rows(), expected: self.rows })
    }

    fn push_checked(&mut self, column: Named) -> Result<(), TableError> {
        self.check_length(&column.name, &column.cells)?;
        if self.get(&column.name).is_some() {
            return Err(TableError::DuplicateName(column.name));
        }
        self.push_shared(column);
        Ok(())
    }

    fn push_shared(&mut self, column: Named) {
        self.position_of_key.insert(name_key(&column.name), self.columns.len());
        self.columns.push(column);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(values: &[f64]) -> Column {
        Column::Numbers(values.to_vec())
    }

    #[test]
    fn names_match_whatever_their_case_and_spaces() {
        let table = Table::new([("Max Temp", numbers(&[1.0, 2.0])), ("b", numbers(&[3.0, 4.0]))]).unwrap();
        assert_eq!(table.take([1]).get(" max  temp"), Some(&numbers(&[2.0])));
        assert_eq!(table.without(&["MAX TEMP"]).unwrap(), Table::new([("b", numbers(&[3.0, 4.0]))]).unwrap());
        let message = table.without(&["c"]).unwrap_err().to_string();
        assert_eq!(message, r#"there is no column "c"; the columns are "Max Temp", "b""#);
    }

    #[test]
    fn twin_names_and_uneven_columns_are_refused() {
        let twins = Table::new([("a", numbers(&[1.0])), ("A ", numbers(&[1.0]))]);
        assert!(matches!(twins, Err(TableError::DuplicateName(_))));
        let uneven = Table::new([("a", numbers(&[1.0])), ("b", numbers(&[]))]);
        assert!(matches!(uneven, Err(TableError::Length { found: 0, expected: 1, .. })));
    }
}
