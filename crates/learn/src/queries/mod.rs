//! The rows that a member sends. They show its population, and must not show a person.

mod copula;
mod marginal;
mod nearness;
mod public;

use confero_net::Key;
use confero_split::Split;
use confero_table::{Column, Feature, Kind, Structure, Table};
use rand::Rng;
use sha2::{Digest, Sha256};

use crate::{LearnError, error::FEWEST_QUERIES};

/// The most rows that a site is asked, unless the member says otherwise.
pub(crate) const DEFAULT_BUDGET: usize = 20_000;
/// More made-up rows than this teach next to nothing.
const MADE_UP_ROWS: usize = 5_000;
/// A value or a gap is sent only if this many of the member's rows have it. A group counts as one row.
const FEWEST_SHARING: usize = 5;

/// Exactly what is sent.
#[derive(Debug, Clone)]
pub struct Queries {
    pub table: Table,
    pub warnings: Vec<String>,
}

impl Queries {
    /// `features` has the member's rows with a target. `wanted` are the columns that the sites use, if that is known.
    pub(crate) fn new(
        features: &Table,
        structure: &Structure,
        wanted: Option<&[Feature]>,
        public: Option<&Table>,
        budget: usize,
        seed: u64,
    ) -> Result<Self, LearnError> {
        if budget < FEWEST_QUERIES {
            return Err(LearnError::SmallBudget(budget));
        }
        let shared = shared_columns(features, wanted)?;
        let mut warnings = kind_warnings(&shared, wanted.unwrap_or_default());
        let mut table = match public {
            Some(public) => {
                public::select(&features.declared().apply(public), &shared, structure, budget, seed, &mut warnings)?
            }
            None => make_up(&shared, structure, budget.min(MADE_UP_ROWS), seed)?,
        };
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

fn make_up(features: &Table, structure: &Structure, rows: usize, seed: u64) -> Result<Table, LearnError> {
    // Someone who could repeat the draws would see which were held back for lying near a row. So the seed, which is
    // as a rule 0, is joined by something that only the member knows.
    let secret = u64::from_le_bytes(*digest(features).first_chunk().expect("a digest has 32 bytes"));
    let mut rng = Key::new(seed).child(secret).rng();
    let sample = &one_row_per_group(features, structure, &mut rng);
    let drawn = copula::draw(sample, rows, &mut rng)?;
    let copies = nearness::copies(&drawn, features, structure);
    let kept = nearness::far_enough(&drawn, sample, &copies, &mut rng);
    if kept.len() < FEWEST_QUERIES / 2 { Err(LearnError::NothingToSend) } else { Ok(drawn.take(kept.iter().copied())) }
}

/// Whatever is fitted to these rows counts persons, however many rows each has.
fn one_row_per_group(features: &Table, structure: &Structure, rng: &mut impl Rng) -> Table {
    if structure.groups.is_none() {
        return features.clone();
    }
    let rows: Vec<usize> = (0..features.rows()).collect();
    // Nothing of the targets may steer what is sent.
    let groups = Structure { groups: structure.groups.clone(), ..Structure::NONE };
    let split = Split::new(&rows, &groups, rng).at_most(groups.count_groups(&rows));
    features.take(split.rows().iter().copied())
}

/// SHA-256 of a table's names and cells.
pub fn digest(table: &Table) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for (name, column) in table.columns() {
        hasher.update(format!("{name:?}"));
        match column {
            Column::Numbers(values) | Column::Dates(values) => {
                values.iter().for_each(|&value| hasher.update(nearness::bits(value).to_le_bytes()));
            }
            Column::Levels(levels) => {
                hasher.update(format!("{:?}", levels.texts()));
                levels.codes().iter().for_each(|code| hasher.update(code.to_le_bytes()));
            }
        }
    }
    hasher.finalize().into()
}
