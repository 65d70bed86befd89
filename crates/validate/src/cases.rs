//! The rows to validate on, checked and taken apart.

use std::collections::HashSet;

use confero_table::{Column, Table, lists_name};
use confero_task::{Outcome, TargetKind, Truths};

use crate::{ValidateError, ValidateOptions, panel::Panel, persons::Persons, statistics::Sample};

/// Bounds the memory of all sites' answers: rows × sites × classes.
const MOST_ANSWERS: usize = 20_000_000;
const MOST_ROWS: usize = 1_000_000;

pub(crate) struct Cases {
    /// The columns that the sites use, and no others. Nothing else is ever asked about.
    pub queries: Table,
    /// The same, as a model reads them: for what is worked out here.
    pub features: Table,
    pub truths: Option<Truths<'static>>,
    pub by: Vec<(String, Column)>,
    pub persons: Persons,
    pub fewest_rows: usize,
    pub rows_without_truth: usize,
}

impl Cases {
    /// With a truth, the rows that lack it are left out.
    pub(crate) fn new(table: &Table, panel: &Panel<'_>, options: &ValidateOptions) -> Result<Self, ValidateError> {
        let used = || panel.columns.iter().map(|column| &column.name);
        let given = table.rows();
        let (table, truths) = match &options.truth {
            Some(name) if lists_name(used(), name) => return Err(ValidateError::TruthIsFeature(name.clone())),
            Some(name) => {
                let table = &panel.without_missing_codes(table, name);
                let truths = read_truths(table, name, panel.outcome)?;
                (table.take(truths.rows.iter().copied()), Some(truths.take(&truths.rows)))
            }
            None => (table.clone(), None),
        };
        let found = table.rows();
        let needed = options.fewest_rows();
        if found < needed {
            return Err(ValidateError::TooFewRows { found, needed, with_truth: truths.is_some() });
        }
        let most = (MOST_ANSWERS / (panel.sites.len() * panel.outcome.width())).min(MOST_ROWS);
        if found > most {
            return Err(ValidateError::TooManyRows { found, most });
        }
        let read = panel.read(&table);
        Ok(Self {
            queries: table.filter_columns(|name| lists_name(used(), name)),
            features: read.filter_columns(|name| lists_name(used(), name)),
            truths,
            by: subgroup_columns(&read, options)?,
            persons: Persons::of(&read, panel, options)?,
            fewest_rows: needed,
            rows_without_truth: given - found,
        })
    }

    pub(crate) fn rows(&self) -> usize {
        self.queries.rows()
    }

    pub(crate) fn sample(&self, rows: impl IntoIterator<Item = usize>) -> Sample {
        Sample::new(rows.into_iter().collect(), &self.persons.codes)
    }

    /// Whether a figure of these rows may be shown.
    pub(crate) fn are_enough(&self, rows: &[usize]) -> bool {
        let mut seen = HashSet::new();
        let completes = |row: &usize| seen.insert(self.persons.codes[*row]) && seen.len() >= self.persons.fewest;
        rows.len() >= self.fewest_rows && rows.iter().any(completes)
    }
}

fn read_truths<'a>(table: &'a Table, name: &str, outcome: &Outcome) -> Result<Truths<'a>, ValidateError> {
    match outcome.task.kind() {
        TargetKind::Quantity => Ok(Truths { outcome: outcome.clone(), ..Truths::read(table, name, outcome.task)? }),
        TargetKind::Duration => Err(ValidateError::NoKnownClass { column: name.to_owned(), classes: Vec::new() }),
        TargetKind::Category => {
            let truths = Truths::for_judging(table, name, outcome)?;
            if truths.count_unknown() == truths.rows.len() {
                return Err(ValidateError::NoKnownClass { column: name.to_owned(), classes: outcome.labels.clone() });
            }
            Ok(truths)
        }
    }
}

fn subgroup_columns(table: &Table, options: &ValidateOptions) -> Result<Vec<(String, Column)>, ValidateError> {
    let mut columns: Vec<(String, Column)> = Vec::new();
    for name in &options.by {
        let column = table.column(name)?;
        if !lists_name(columns.iter().map(|(name, _)| name), name) {
            let is_codes = lists_name(&options.categorical, name);
            columns.push((
                name.clone(),
                if is_codes { Column::Levels(column.levels().into_owned()) } else { column.clone() },
            ));
        }
    }
    Ok(columns)
}

#[cfg(test)]
impl Cases {
    /// Rows in these groups, with no column.
    pub(crate) fn of_groups(groups: Vec<u32>) -> Self {
        let table = Table::with_rows(groups.len());
        Self {
            queries: table.clone(),
            features: table,
            truths: None,
            by: Vec::new(),
            persons: Persons { column: None, codes: groups, fewest: 5, identifiers: Vec::new() },
            fewest_rows: 20,
            rows_without_truth: 0,
        }
    }
}
