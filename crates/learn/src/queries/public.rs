//! Queries from a table that anyone may see.

use std::collections::BTreeSet;

use confero_net::Key;
use confero_protection::Secret;
use confero_split::Split;
use confero_table::{Column, Kind, Table};
use rand::seq::index;

use super::{OwnRows, copies::copies, near_copies::near_copies};
use crate::{LearnError, error::FEWEST_QUERIES};

/// At most `budget` rows of `public`, in the columns and the kinds of the member's `features`. They are shuffled,
/// so that a site which stops early has still seen rows of every sort. None is the member's own.
pub(super) fn select(
    public: &Table,
    features: &Table,
    member: &OwnRows,
    budget: usize,
    warnings: &mut Vec<String>,
) -> Result<Table, LearnError> {
    if public.rows() < FEWEST_QUERIES {
        return Err(LearnError::SmallPublicTable(public.rows()));
    }
    if features.columns().all(|(name, _)| public.get(name).is_none()) {
        return Err(LearnError::UnrelatedPublicTable);
    }
    let public = public.take(shuffled(public, member.seed, budget));
    let gaps = Column::Numbers(vec![f64::NAN; public.rows()]);
    let table = Table::new(features.columns().map(|(name, own)| {
        let column = public.get(name).unwrap_or(&gaps);
        (name, if own.kind() == Kind::Empty { column.clone() } else { column.in_kind_of(own) })
    }))?;
    let is_given = |name: &str| public.get(name).is_some();
    let (given, own) = (table.filter_columns(is_given), features.filter_columns(is_given));
    let mut held_back = BTreeSet::from_iter(copies(&given, &own, &member.persons, member.fewest_persons));
    held_back.extend(near_copies(&given, &own, &member.persons, member.fewest_persons));
    let private = held_back.len();
    let mut kept: Vec<usize> = (0..table.rows()).filter(|row| !held_back.contains(row)).collect();
    if kept.len() < FEWEST_QUERIES.max(private) && private > 0 {
        return Err(LearnError::PrivateRows(private));
    }
    // A site that knows the public table sees which rows are missing, so others go missing with them.
    let decoys = private.min(kept.len() / 10).min(kept.len() - FEWEST_QUERIES);
    let rng = &mut Secret::of(features, member.seed).fresh("decoys");
    let decoys = BTreeSet::from_iter(index::sample(rng, kept.len(), decoys).into_iter().map(|at| kept[at]));
    kept.retain(|row| !decoys.contains(row));
    warnings.extend((private > 0).then(|| {
        format!(
            "{private} rows of the public table equal or nearly equal rows of the member's own. They are not sent, nor \
             are {} others, which hide which they are",
            decoys.len()
        )
    }));
    Ok(table.take(kept))
}

/// At most `budget` rows of `public`, chosen without a look at the member's. It is refused if it holds one of those.
pub(super) fn unchanged(public: &Table, member: &OwnRows, budget: usize) -> Result<Table, LearnError> {
    let chosen = public.take(shuffled(public, member.seed, budget));
    let others = select(&chosen, &member.features, member, budget, &mut Vec::new())?;
    if others.rows() < chosen.rows() { Err(LearnError::NotPublic) } else { Ok(chosen) }
}

fn shuffled(public: &Table, seed: u64, budget: usize) -> Vec<usize> {
    Split::random((0..public.rows()).collect(), &mut Key::new(seed).rng()).at_most(budget).rows().to_vec()
}
