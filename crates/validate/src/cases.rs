//! The rows to validate on, checked and taken apart.

use confero_statistics::is_moderate;
use confero_table::{Column, Table, lists_name};
use confero_task::{Horizons, Outcome, TargetKind, Truths};

use crate::{ValidateError, ValidateOptions, follow_up::horizons, panel::Panel, persons::Persons, statistics::Sample};

/// Bounds the memory of all sites' answers: rows × sites × classes.
const MOST_ANSWERS: usize = 20_000_000;
const MOST_ROWS: usize = 1_000_000;

pub(crate) struct Cases {
    /// The columns that the sites use, and no others. Nothing else is ever asked about.
    pub queries: Table,
    /// The same, as a model reads them: for what is worked out here.
    pub features: Table,
    pub truths: Option<Truths<'static>>,
    /// For times to an event: those at which they are judged. The truths are positions among them.
    pub horizons: Option<Horizons>,
    /// The name of a score in use, and its `[rows]`, which may be NaN.
    pub compared: Option<(String, Vec<f64>)>,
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
        let event = event_column(panel, options)?;
        for name in options.truth.iter().chain(&event) {
            if lists_name(used(), name) {
                return Err(ValidateError::TruthIsFeature(name.clone()));
            }
            if lists_name(options.by.iter().chain(&options.group).chain(&options.compare), name) {
                return Err(ValidateError::TruthParts(name.clone()));
            }
        }
        let (table, truths) = match &options.truth {
            Some(name) => {
                let table = match &event {
                    Some(event) => panel.asked.with_signed_times(table, name, event)?,
                    None => panel.without_missing_codes(table, name),
                };
                let truths = read_truths(&table, name, &panel.outcome)?;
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
        let persons = Persons::of(&read, panel, options)?;
        let times = options.truth.iter().filter(|_| event.is_some()).find_map(|name| table.get(name));
        let horizons = horizons(panel, options, &times.map(Column::numbers).unwrap_or_default(), &persons)?;
        let truths = match (truths, &horizons) {
            (Some(truths), Some(horizons)) => Some(Truths::for_judging(
                &table,
                &truths.name,
                &Outcome { labels: horizons.labels(), ..truths.outcome },
            )?),
            (truths, _) => truths,
        };
        let mut cases = Self {
            queries: table.filter_columns(|name| lists_name(used(), name)),
            features: read.filter_columns(|name| lists_name(used(), name)),
            truths,
            by: subgroup_columns(&read, options)?,
            horizons,
            compared: None,
            persons,
            fewest_rows: needed,
            rows_without_truth: given - found,
        };
        cases.compared = options.compare.as_ref().map(|name| cases.scores(&read, name)).transpose()?;
        Ok(cases)
    }

    fn scores(&self, table: &Table, name: &str) -> Result<(String, Vec<f64>), ValidateError> {
        let scores: Vec<f64> = match table.column(name)? {
            Column::Dates(_) => Vec::new(),
            column => column.numbers().iter().map(|&score| if is_moderate(score) { score } else { f64::NAN }).collect(),
        };
        let filled: Vec<usize> = (0..scores.len()).filter(|&row| !scores[row].is_nan()).collect();
        let lacking = || ValidateError::NoScores { column: name.to_owned(), needed: self.fewest_rows };
        self.are_enough(&filled).then(|| (name.to_owned(), scores)).ok_or_else(lacking)
    }

    pub(crate) fn rows(&self) -> usize {
        self.queries.rows()
    }

    pub(crate) fn sample(&self, rows: impl IntoIterator<Item = usize>) -> Sample {
        Sample::new(rows.into_iter().collect(), &self.persons.codes)
    }

    /// Whether a figure of these rows may be shown.
    pub(crate) fn are_enough(&self, rows: &[usize]) -> bool {
        rows.len() >= self.fewest_rows && self.persons.are_enough(rows.iter().copied())
    }

    /// How many rows something holds of, to the nearest multiple of the fewest persons, so that one more row seldom
    /// shows. `None` if it holds of too few persons, or of all but a few.
    pub(crate) fn shown_count(&self, holds: impl Fn(usize) -> bool) -> Option<usize> {
        let (with, without): (Vec<usize>, Vec<usize>) = (0..self.rows()).partition(|&row| holds(row));
        let (count, step) = (with.len(), self.persons.fewest);
        (self.persons.are_enough(with) && self.persons.are_enough(without)).then_some((count + step / 2) / step * step)
    }
}

/// For times to an event that are to be judged.
fn event_column(panel: &Panel<'_>, options: &ValidateOptions) -> Result<Option<String>, ValidateError> {
    let is_needed = panel.outcome.task.kind() == TargetKind::Duration && options.truth.is_some();
    is_needed.then(|| options.event.clone().or(panel.asked.event()).ok_or(ValidateError::NoEventColumn)).transpose()
}

fn read_truths<'a>(table: &'a Table, name: &str, outcome: &Outcome) -> Result<Truths<'a>, ValidateError> {
    match outcome.task.kind() {
        TargetKind::Quantity => Ok(Truths { outcome: outcome.clone(), ..Truths::read(table, name, outcome.task)? }),
        TargetKind::Duration => Ok(Truths::for_judging(table, name, outcome)?),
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
            horizons: None,
            compared: None,
            by: Vec::new(),
            persons: Persons { column: None, codes: groups, fewest: 5, identifiers: Vec::new() },
            fewest_rows: 20,
            rows_without_truth: 0,
        }
    }
}
