//! The table that a model was trained on, as training took it.

use confero_answers::{Answerer, Protection};
use confero_jobs::{Described, SiteTable};
use confero_model::{Model, OnProgress};
use confero_table::{Column, Feature, Kind, Table, lists_name};
use confero_task::FOUND_PERSONS;

use crate::AuditError;

/// Two figures of the same rows differ by no more than this share, whatever the order of their sums.
const ROUNDING: f64 = 1e-9;

/// The columns that training used, each with its kind. [`Kind::Empty`] leaves that to the cells.
pub fn columns_to_read(model: &Model) -> Vec<Feature> {
    let (profile, framing) = (model.profile(), model.framing());
    let target = (profile.target.as_str(), profile.task().kind().column_kind());
    let group = framing.group().filter(|&name| name != FOUND_PERSONS).map(|name| (name, Kind::Level));
    let identifiers = framing.identifiers().iter().map(|name| (name.as_str(), Kind::Empty));
    let mut columns = profile.columns.clone();
    for (name, kind) in identifiers.chain([target]).chain(group).chain(framing.event().map(|name| (name, Kind::Empty)))
    {
        if !lists_name(columns.iter().map(|column| &column.name), name) {
            columns.push(Feature { name: name.to_owned(), kind });
        }
    }
    columns
}

/// Refuses any other table than the model's. Columns that training left out may be there.
pub(crate) fn own_table(table: &Table, model: &Model, progress: OnProgress<'_>) -> Result<SiteTable, AuditError> {
    let table = Described::of_model(table, model).map_err(|cause| AuditError::OtherTable(cause.to_string()))?;
    let columns = columns_to_read(model);
    let mut table = table.filter_columns(|name| lists_name(columns.iter().map(|column| &column.name), name));
    for Feature { name, kind } in &columns {
        let cells = table.get(name).ok_or_else(|| AuditError::OtherTable(format!("it has no column {name:?}")))?;
        if *kind == Kind::Level && cells.kind() != Kind::Level {
            table = table.with_column(name, Column::Levels(cells.levels().into_owned()));
        }
    }
    let profile = model.profile();
    let site = SiteTable::new(profile.name.clone(), &table, profile.target.clone(), model.framing().clone())?;
    // Only training tells which rows it leaves out as outliers.
    let site = SiteTable {
        protection: Protection::Private,
        translation: model.translation().map(|it| (**it).clone()),
        ..site
    };
    match difference(model, &site.train(model.settings(), progress)?) {
        Some(difference) => Err(AuditError::OtherTable(difference)),
        None => Ok(site),
    }
}

/// The first sign that `again` was trained on other rows than `model`.
fn difference(model: &Model, again: &Model) -> Option<String> {
    let differ = |a: f64, b: f64| (a - b).abs() > ROUNDING * a.abs().max(b.abs()).max(1.0);
    let (stored, given) = (model.profile(), again.profile());
    if stored.rows != given.rows {
        return Some(format!("it has {} rows to train on, and the model had {}", given.rows, stored.rows));
    }
    let differing = |name: &str| format!("column {name:?} holds other values");
    let [own_mean, given_mean] = [stored, given].map(|profile| profile.summary.mean().unwrap_or(0.0));
    if differ(own_mean, given_mean) || stored.summary.counts() != given.summary.counts() {
        return Some(differing(&stored.target));
    }
    let (stored, given) = (model.site().population().columns(), again.site().population().columns());
    let numbers =
        stored.numbers.iter().zip(&given.numbers).filter(|(a, b)| differ(a.centre, b.centre) || differ(a.sd, b.sd));
    let levels = stored.levels.iter().zip(&given.levels).filter(|(a, b)| a.keys != b.keys);
    numbers
        .map(|(column, _)| &column.name)
        .chain(levels.map(|(column, _)| &column.name))
        .next()
        .map(|name| differing(name))
}
