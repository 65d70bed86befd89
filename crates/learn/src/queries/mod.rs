//! The rows that a member sends. They show its population, and must not show a person.

mod copies;
mod earlier;
mod near_copies;
mod public;

use confero_answers::Guarantee;
use confero_model::Sent;
use confero_protection::{Persons, Purpose, made_up_rows};
use confero_table::{Column, Feature, Kind, Structure, Table};

use crate::{LearnError, error::FEWEST_QUERIES};

/// The most rows that a site is asked, unless the member says otherwise.
pub(crate) const DEFAULT_BUDGET: usize = 20_000;
/// More made-up rows than this teach next to nothing.
pub(crate) const MADE_UP_ROWS: usize = 5_000;

/// Exactly what is sent.
#[derive(Debug, Clone)]
pub struct Queries {
    pub table: Table,
    pub warnings: Vec<String>,
    is_public: bool,
    guarantee: Option<Guarantee>,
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
    /// At most `rows` rows. `wanted` are the columns that the sites use, if that is known. They do not steer which rows
    /// are sent, so a dry run without sites shows the real ones.
    pub(crate) fn new(
        own: &OwnRows,
        wanted: Option<&[Feature]>,
        public: Option<&Table>,
        rows: usize,
    ) -> Result<Self, LearnError> {
        let mut warnings = kind_warnings(&shared_columns(&own.features, wanted)?, wanted.unwrap_or_default());
        let features = shared_columns(&own.features, None)?;
        let all = match public {
            Some(public) => {
                public::select(&own.features.declared().apply(public), &features, own, rows, &mut warnings)?
            }
            None => make_up(own, &features, rows.min(MADE_UP_ROWS))?,
        };
        Ok(Self { is_public: public.is_some(), ..Self::completed(shared_columns(&all, wanted)?, wanted, warnings)? })
    }

    /// Rows that were drawn under differential privacy, as they are.
    pub(crate) fn drawn(rows: &Table, wanted: Option<&[Feature]>, guarantee: Guarantee) -> Result<Self, LearnError> {
        Ok(Self { guarantee: Some(guarantee), ..Self::completed(shared_columns(rows, wanted)?, wanted, Vec::new())? })
    }

    /// Rows of a public table, of which none is held back. Which ones were would tell of the member's own.
    pub(crate) fn all_of(
        public: &Table,
        own: &OwnRows,
        wanted: Option<&[Feature]>,
        rows: usize,
    ) -> Result<Self, LearnError> {
        let public = public::unchanged(public, own, rows)?;
        Ok(Self { is_public: true, ..Self::completed(shared_columns(&public, wanted)?, wanted, Vec::new())? })
    }

    /// What leaves if all are sent.
    pub fn sent(&self) -> Sent {
        let filled = self.table.columns().filter(|(_, column)| column.kind() != Kind::Empty);
        let columns = filled.map(|(name, _)| name.to_owned()).collect();
        Sent {
            rows: self.table.rows() as u64,
            columns,
            is_public: self.is_public,
            earlier_rows: 0,
            guarantee: self.guarantee,
        }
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
        Ok(Self { table, warnings, is_public: false, guarantee: None })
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

fn make_up(own: &OwnRows, features: &Table, rows: usize) -> Result<Table, LearnError> {
    let drawn = made_up_rows(features, &own.persons, own.fewest_persons, Purpose::Queries, rows, own.seed);
    let copies = copies::copies(&drawn, features, &own.persons, own.fewest_persons);
    let kept: Vec<usize> = (0..rows).filter(|row| copies.binary_search(row).is_err()).collect();
    if kept.len() < FEWEST_QUERIES / 2 { Err(LearnError::NothingToSend) } else { Ok(drawn.take(kept)) }
}
