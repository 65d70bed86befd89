//! The rows that a member sends. They show its population, and must not show a person.

mod copies;
mod earlier;
mod public;

use confero_protection::{Persons, Purpose, made_up_rows};
use confero_table::{Column, Feature, Kind, Structure, Table};

use crate::{LearnError, error::FEWEST_QUERIES};

/// The most rows that a site is asked, unless the member says otherwise.
pub(crate) const DEFAULT_BUDGET: usize = 20_000;
/// More made-up rows than this teach next to nothing.
const MADE_UP_ROWS: usize = 5_000;

/// Exactly what is sent.
#[derive(Debug, Clone)]
pub struct Queries {
    pub table: Table,
    pub warnings: Vec<String>,
}

/// The member's rows that have a target, without that.
pub(crate) struct OwnRows {
    pub features: Table,
    pub structure: Structure,
    pub persons: Persons,
    /// A value or a gap is sent only if this many persons have it.
    pub fewest_persons: usize,
    pub seed: u64,
}

impl Queries {
    /// `wanted` are the columns that the sites use, if that is known.
    pub(crate) fn new(
        own: &OwnRows,
        wanted: Option<&[Feature]>,
        public: Option<&Table>,
        budget: usize,
    ) -> Result<Self, LearnError> {
        if budget < FEWEST_QUERIES {
            return Err(LearnError::SmallBudget(budget));
        }
        let shared = shared_columns(&own.features, wanted)?;
        let mut warnings = kind_warnings(&shared, wanted.unwrap_or_default());
        let table = match public {
            Some(public) => {
                public::select(&own.features.declared().apply(public), &shared, own, budget, &mut warnings)?
            }
            None => make_up(own, &shared, budget.min(MADE_UP_ROWS))?,
        };
        Self::completed(table, wanted, warnings)
    }

    /// Those that release 0.2 made up, to which its stored answers belong.
    pub(crate) fn earlier(own: &OwnRows, wanted: Option<&[Feature]>, budget: usize) -> Result<Self, LearnError> {
        let table = earlier::make_up(
            &shared_columns(&own.features, wanted)?,
            &own.structure,
            budget.min(MADE_UP_ROWS),
            own.seed,
        );
        Self::completed(table, wanted, Vec::new())
    }

    /// With an empty column for each that is wanted and lacking.
    fn completed(mut table: Table, wanted: Option<&[Feature]>, mut warnings: Vec<String>) -> Result<Self, LearnError> {
        for Feature { name, .. } in wanted.unwrap_or_default() {
            if table.get(name).is_none() {
                table.push(name, Column::Numbers(vec![f64::NAN; table.rows()]))?;
            }
        }
        let empty = table.columns().filter(|(_, column)| column.kind() == Kind::Empty);
        let empty_columns: Vec<String> = empty.map(|(name, _)| name.to_owned()).collect();
        if empty_columns.len() == table.columns().len() {
            return Err(LearnError::NothingToSend);
        }
        if !empty_columns.is_empty() {
            warnings.push(format!(
                "nothing is learned about these columns, which are sent empty because the table lacks them or too few \
                 rows share their values: {empty_columns:?}"
            ));
        }
        Ok(Self { table, warnings })
    }
}

/// A plain copy of the wanted columns, in the order of their names, so that the order in a file changes nothing.
fn shared_columns(features: &Table, wanted: Option<&[Feature]>) -> Result<Table, LearnError> {
    let as_wanted = |feature: &Feature| {
        let column = features.get(&feature.name)?;
        // Codes that others read as levels have no values in between.
        let is_codes =
            matches!(column, Column::Numbers(values) if values.iter().all(|it| it.is_nan() || it.fract() == 0.0));
        let is_level = feature.kind == Kind::Level && is_codes;
        Some((
            feature.name.clone(),
            if is_level { Column::Levels(column.levels().into_owned()) } else { column.clone() },
        ))
    };
    let mut columns: Vec<(String, Column)> = match wanted {
        Some(wanted) => wanted.iter().filter_map(as_wanted).collect(),
        None => features.columns().map(|(name, column)| (name.to_owned(), column.clone())).collect(),
    };
    if columns.is_empty() {
        return Err(LearnError::NothingToSend);
    }
    columns.sort_by_cached_key(|(name, _)| confero_table::name_key(name));
    Ok(Table::new(columns)?)
}

fn kind_warnings(shared: &Table, wanted: &[Feature]) -> Vec<String> {
    let warning = |Feature { name, kind }: &Feature| {
        let own = shared.get(name)?.kind();
        (own != *kind && own != Kind::Empty && *kind != Kind::Empty).then(|| {
            format!("column {name:?} holds {own}s here, and {kind}s at other sites, which may teach nothing about it")
        })
    };
    wanted.iter().filter_map(warning).collect()
}

/// In the columns of `shared`. All the member's columns are drawn, so that those which are sent do not depend on who is
/// asked, and a dry run shows the real rows.
fn make_up(own: &OwnRows, shared: &Table, rows: usize) -> Result<Table, LearnError> {
    let mut features = own.features.filter_columns(|name| shared.get(name).is_none());
    features.append(shared.clone())?;
    let all = made_up_rows(&features, &own.persons, own.fewest_persons, Purpose::Queries, rows, own.seed);
    let drawn = all.filter_columns(|name| shared.get(name).is_some());
    let copies = copies::copies(&drawn, shared, &own.persons, own.fewest_persons);
    let kept: Vec<usize> = (0..rows).filter(|row| copies.binary_search(row).is_err()).collect();
    if kept.len() < FEWEST_QUERIES / 2 { Err(LearnError::NothingToSend) } else { Ok(drawn.take(kept)) }
}
