//! Reads a plan's data set, and prepares it as the thesis does (section 4.1).

use std::path::{Path, PathBuf};

use confero_formats::{Fault, ReadError, ReadOptions, read_table};
use confero_notice::Notice;
use confero_table::{Column, Table, TableError, level_key, name_key};
use confero_task::{Framing, TargetError, TargetKind};
use confero_trial::{
    Partition, Points, Scenario, SitesFrom, TrialError, mean_and_sd, principal_components, skipped_note,
};

use crate::{
    changes::map_columns,
    error::StudyError,
    plan::{Named, SiteSource, Source, wording},
    scenario_json::fingerprint,
};

pub(crate) struct Dataset {
    pub name: String,
    pub domain: String,
    /// Before any principal components were taken.
    pub features: usize,
    /// With a target of numbers standardised over all rows.
    pub scenario: Scenario,
    /// A hash of `scenario`.
    pub fingerprint: String,
}

impl Dataset {
    /// `None`, with a warning, if the file is absent or truncated.
    pub(crate) fn load(source: &Source, folder: &Path, warnings: &mut Vec<String>) -> Result<Option<Self>, StudyError> {
        let name = &source.name.text;
        let mut notes = Vec::new();
        let table = match read(source, folder, &mut notes)? {
            Ok(table) => table,
            Err(reason) => {
                let publisher = source.publisher.as_ref().map(|publisher| format!("; it is published by {publisher}"));
                warnings.push(format!("skipped {name}: {reason}{}", publisher.unwrap_or_default()));
                return Ok(None);
            }
        };
        let raw = scenario(source, &table, &mut notes).map_err(|error| locate(source, error))?;
        drop(table);
        let scenario = prepared(source, &raw).map_err(|error| locate(source, error.into()))?;
        warnings.extend(notes.iter().map(|note| format!("{name}: {}", note.worded(wording))));
        Ok(Some(Self {
            name: name.clone(),
            domain: source.domain.clone(),
            features: raw.features().columns().len(),
            fingerprint: fingerprint(&scenario),
            scenario,
        }))
    }
}

/// The table, or the reason to skip it.
fn read(source: &Source, folder: &Path, notes: &mut Vec<Notice>) -> Result<Result<Table, String>, StudyError> {
    let texts = |names: &[Named]| names.iter().map(|name| name.text.clone()).collect::<Vec<_>>();
    let mut options =
        ReadOptions { ignore: texts(&source.ignore), only: texts(&source.features), ..source.read.clone() };
    let site_column = site_column(source).map(|column| column.text.clone());
    if !options.only.is_empty() {
        options.only.extend(site_column.iter().chain([&source.target.text]).cloned());
    }
    options.categorical.extend(site_column);
    let is_category = source.task.is_some_and(|task| task.kind() == TargetKind::Category);
    options.categorical.extend(is_category.then(|| source.target.text.clone()));
    let path = locate_file(folder, &source.file.text);
    match read_table(&path, &options) {
        Ok(reading) => {
            notes.extend(reading.notices);
            let found = reading.table.rows();
            Ok(match source.rows.filter(|&published| found < published) {
                Some(published) => Err(format!("{} is truncated, with {found} of {published} rows", path.display())),
                None => Ok(reading.table.for_training()),
            })
        }
        Err(error) if error.is_absent() => Ok(Err(format!("there is no file {}", path.display()))),
        Err(ReadError { fault: Fault::Table(error), .. }) => Err(locate(source, error.into())),
        // A published file that was cut within a row fails in many ways.
        Err(error) if error.is_truncated() || source.rows.is_some() => {
            Ok(Err(format!("truncated or damaged: {error}")))
        }
        Err(error) => Err(source.file.place.mistake(Notice::of_error(&error).worded(wording))),
    }
}

/// The named file, or else its gzipped copy.
fn locate_file(folder: &Path, name: &str) -> PathBuf {
    let (plain, gzipped) = (folder.join(name), folder.join(format!("{name}.gz")));
    if !plain.exists() && gzipped.exists() { gzipped } else { plain }
}

fn site_column(source: &Source) -> Option<&Named> {
    if let SiteSource::Column { column, .. } = &source.sites { Some(column) } else { None }
}

/// Puts a fault of the data at the line of the plan that has most to do with it.
fn locate(source: &Source, error: StudyError) -> StudyError {
    let mut columns =
        [&source.target].into_iter().chain(&source.ignore).chain(&source.features).chain(site_column(source));
    let culprit = match &error {
        StudyError::Trial(
            TrialError::Table(TableError::NoSuchColumn { name, .. })
            | TrialError::Target(TargetError::Table(TableError::NoSuchColumn { name, .. })),
        ) => columns.find(|column| name_key(&column.text) == name_key(name)),
        StudyError::Trial(TrialError::Target(_)) => Some(&source.target),
        StudyError::Trial(TrialError::TooManySites { .. } | TrialError::TooFewSites { .. }) => site_column(source),
        StudyError::Plan { .. } => return error,
        _ => None,
    };
    culprit.unwrap_or(&source.name).place.mistake(Notice::of_error(&error).at(&source.name.text).worded(wording))
}

fn scenario(source: &Source, table: &Table, notes: &mut Vec<Notice>) -> Result<Scenario, StudyError> {
    source.features.iter().try_for_each(|feature| table.column(&feature.text).map(drop))?;
    let target = &source.target.text;
    let framing = &source.task.map_or(Framing::NONE, Framing::of_task);
    let (scenario, _) = match &source.sites {
        SiteSource::Drawn(partition) => {
            Scenario::new(table, target, framing, SitesFrom::Drawn(partition.clone()), notes)?
        }
        SiteSource::Column { column, names } => {
            Scenario::new(&named_sites(table, column, names)?, target, framing, SitesFrom::Column(&column.text), notes)?
        }
    };
    // Whatever the seed, these sites have the same sizes; so a lack of them is found before any training.
    if !matches!(scenario.partition, Partition::Clusters { .. }) {
        notes.extend(skipped_note(&scenario.sites(0)?.1, &scenario.structure));
    }
    Ok(scenario)
}

/// The rows of the named sites, with their names in the site column; or all rows, if no site is named.
fn named_sites(table: &Table, column: &Named, names: &[(String, String)]) -> Result<Table, StudyError> {
    if names.is_empty() {
        return Ok(table.clone());
    }
    let values: Vec<&str> = names.iter().map(|(value, _)| value.as_str()).collect();
    let matches = matching_rows(table.column(&column.text)?, &values);
    if let Some(absent) = (0..values.len()).find(|&value| matches.iter().all(|found| found.1 != value)) {
        return Err(column.place.mistake(format!("no row has {:?} in column {:?}", values[absent], column.text)));
    }
    let mut table = table.without(&[&column.text])?.take(matches.iter().map(|found| found.0));
    table.push(&column.text, Column::Levels(matches.iter().map(|found| Some(&names[found.1].1)).collect()))?;
    Ok(table)
}

/// The rows whose cell in `column` is one of `wanted`, each with the position of its match.
fn matching_rows(column: &Column, wanted: &[&str]) -> Vec<(usize, usize)> {
    let keys: Vec<String> = wanted.iter().map(|text| level_key(text)).collect();
    let matches = column.levels().map(None, |text| keys.iter().position(|key| *key == level_key(text)));
    matches.into_iter().enumerate().filter_map(|(row, position)| Some((row, position?))).collect()
}

fn prepared(source: &Source, raw: &Scenario) -> Result<Scenario, TrialError> {
    let mut features = raw.features();
    if let Some(fill) = source.fill {
        features = map_columns(&features, |_, column| match column {
            Column::Numbers(cells) => {
                Column::Numbers(cells.iter().map(|&x| if x.is_nan() { fill } else { x }).collect())
            }
            other => other.clone(),
        });
    }
    if let Some(components) = source.components {
        features = principal_components(&Points::standardised(&features), components)?.to_table();
    }
    let targets = raw.truths().values;
    let (mean, sd) = mean_and_sd(&targets);
    raw.with(&features, targets.iter().map(|y| if sd > 0.0 { (y - mean) / sd } else { 0.0 }).collect())
}
