//! What follows from the profiles of all sites together.

use std::collections::{HashMap, HashSet};

use confero_notice::Notice;
use confero_table::{Feature, Kind, name_key};
use confero_task::{Outcome, Task};

use crate::{Profile, quoted};

/// Why some sites do not fit together.
#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error("a federation needs at least one model")]
    NoSites,
    #[error("two models are named {0:?}: train one of them again under another name")]
    DuplicateSite(String),
    #[error("the models predict different targets: {:?} at site {:?}, and {:?} at site {:?}", .targets[0], .sites[0], .targets[1], .sites[1])]
    DifferentTargets { sites: [String; 2], targets: [String; 2] },
    #[error("site {:?} predicts {} and site {:?} {}, which cannot be fused: train them for one task", .sites[0], .tasks[0].noun(), .sites[1], .tasks[1].noun())]
    DifferentTasks { sites: [String; 2], tasks: [Task; 2] },
    #[error(transparent)]
    Labels(#[from] Notice),
    #[error("there is no site {name:?}; the sites are {}", quoted(.present))]
    UnknownSite { name: String, present: Vec<String> },
}

/// The target and the columns of sites that fit together.
#[derive(Debug, Clone, PartialEq)]
pub struct Roster {
    pub target: String,
    pub outcome: Outcome,
    /// Every column of any site. One that sites read as different kinds is a level, which each can view as its own.
    pub columns: Vec<Feature>,
    /// See [`Query::uncompared`](crate::Query::uncompared).
    pub uncompared: Vec<String>,
}

impl Roster {
    /// Checks that the sites have distinct names, one target and one task.
    pub fn new<'a>(profiles: impl IntoIterator<Item = &'a Profile>) -> Result<Self, RosterError> {
        let profiles: Vec<&Profile> = profiles.into_iter().collect();
        let first = *profiles.first().ok_or(RosterError::NoSites)?;
        let mut names = HashSet::new();
        for profile in &profiles {
            if !names.insert(&profile.name) {
                return Err(RosterError::DuplicateSite(profile.name.clone()));
            }
            if name_key(&profile.target) != name_key(&first.target) {
                return Err(RosterError::DifferentTargets {
                    sites: [first.name.clone(), profile.name.clone()],
                    targets: [first.target.clone(), profile.target.clone()],
                });
            }
        }
        let uses = column_uses(&profiles);
        let uncompared = uses.iter().filter(|used| used.kinds_differ || used.sites < profiles.len());
        Ok(Self {
            target: first.target.clone(),
            outcome: common_outcome(&profiles)?,
            uncompared: uncompared.map(|used| used.column.name.clone()).collect(),
            columns: uses.into_iter().map(|used| used.column).collect(),
        })
    }
}

/// What some sites predict together. They must have one task.
pub fn common_outcome(profiles: &[&Profile]) -> Result<Outcome, RosterError> {
    let first = profiles.first().ok_or(RosterError::NoSites)?;
    if let Some(other) = profiles.iter().find(|other| other.task() != first.task()) {
        let sites = [first.name.clone(), other.name.clone()];
        return Err(RosterError::DifferentTasks { sites, tasks: [first.task(), other.task()] });
    }
    Ok(Outcome::of_sites(first.task(), profiles.iter().map(|profile| &profile.summary))?)
}

/// Those of `columns` that travel as levels, although some site has them as numbers or dates. Such a site reads only
/// plain numbers and ISO dates from the text, and any other cell as empty.
pub fn parsed_columns<'a>(columns: &[Feature], profiles: impl IntoIterator<Item = &'a Profile>) -> Vec<String> {
    let own = profiles.into_iter().flat_map(|profile| &profile.columns);
    let valued = own.filter(|column| matches!(column.kind, Kind::Number | Kind::Date));
    let keys: HashSet<String> = valued.map(|column| name_key(&column.name)).collect();
    let parsed = columns.iter().filter(|column| column.kind == Kind::Level && keys.contains(&name_key(&column.name)));
    parsed.map(|column| column.name.clone()).collect()
}

/// Those of `columns` in which no site has a filled cell.
pub fn unused_columns<'a>(columns: &[Feature], profiles: impl IntoIterator<Item = &'a Profile>) -> Vec<String> {
    let used = profiles.into_iter().flat_map(Profile::filled_columns);
    let keys: HashSet<String> = used.map(|column| name_key(&column.name)).collect();
    columns.iter().filter(|column| !keys.contains(&name_key(&column.name))).map(|column| column.name.clone()).collect()
}

/// Checks that each of `names` is that of a site.
pub fn require_sites<'a>(profiles: impl IntoIterator<Item = &'a Profile>, names: &[String]) -> Result<(), RosterError> {
    let present: Vec<String> = profiles.into_iter().map(|profile| profile.name.clone()).collect();
    match names.iter().find(|name| !present.contains(name)) {
        Some(name) => Err(RosterError::UnknownSite { name: name.clone(), present }),
        None => Ok(()),
    }
}

struct ColumnUse {
    column: Feature,
    sites: usize,
    kinds_differ: bool,
}

fn column_uses(profiles: &[&Profile]) -> Vec<ColumnUse> {
    let mut uses: Vec<ColumnUse> = Vec::new();
    let mut positions = HashMap::new();
    for column in profiles.iter().flat_map(|profile| &profile.columns) {
        let position = *positions.entry(name_key(&column.name)).or_insert_with(|| {
            uses.push(ColumnUse { column: column.clone(), sites: 0, kinds_differ: false });
            uses.len() - 1
        });
        let used = &mut uses[position];
        used.sites += 1;
        if used.column.kind == Kind::Empty {
            used.column.kind = column.kind;
        } else if column.kind != Kind::Empty && column.kind != used.column.kind {
            used.column.kind = Kind::Level;
            used.kinds_differ = true;
        }
    }
    uses
}
