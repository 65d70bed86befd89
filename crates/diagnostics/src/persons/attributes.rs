//! Persons whom no column names, but who have the same birth date, height and so on in all their rows. Copies of a row
//! are found in the same way.
//!
//! Take the rows that tie in one column. A column that varies freely parts them about as often as it would if its cells
//! were shuffled. One that is constant within a person parts them far less often. If the first column is too coarse to
//! single persons out, as an age is, a few more are added to it before the next is judged.

use confero_statistics::evenly;
use confero_table::{Column, FEWEST_GROUPS, Table};

use super::Persons;
use crate::{
    names::Name,
    sample::{Ties, rank_correlation},
};

/// A column is constant within the ties if it parts them at most this share of the times that its shuffled cells do.
const CONSTANT: f64 = 0.12;
/// One that joins a finished key must be surer, since one that only changes seldom would part a person's rows.
const SURELY_CONSTANT: f64 = 0.04;
/// One that narrows the ties down on the way may part them this often. There are at most so many of those.
const HELPFUL: f64 = 0.8;
const MOST_HELPERS: usize = 3;
/// Fewer partings by shuffled cells are no evidence.
const FEWEST_PARTINGS: usize = 8;
/// So many of the repeating rows would be of the other sex by chance.
const FEWEST_OF_OTHER_SEX: f64 = 25.0;
/// A column with fewer equally common values is coarse. It may well follow from the others, as a season does.
const FEWEST_VALUES: f64 = 5.0;
/// A column with a larger rank correlation may be computed from the other, as a body mass index is.
const MOST_CORRELATION: f64 = 0.7;
/// So may one of whose ranks two others together explain more.
const MOST_EXPLAINED: f64 = 0.8;
/// Each search reads about this many tied rows. There are so many searches that they try this many pairs of columns.
const MOST_ROWS: usize = 3_000;
const MOST_PAIRS: usize = 900;
const FEWEST_SEARCHES: usize = 5;

struct Attribute<'a> {
    column: &'a str,
    name: Name,
    ties: &'a Ties,
    /// Unless they are levels, or coarse.
    values: Option<&'a [f64]>,
}

/// `ties` are those of the columns of `features` that have any.
pub(super) fn find(features: &Table, ties: &[(&str, Ties)]) -> Option<Persons> {
    let attributes: Vec<Attribute<'_>> =
        ties.iter().map(|(column, ties)| Attribute::new(features, column, ties)).collect();
    let mut starts: Vec<&Attribute<'_>> =
        attributes.iter().filter(|it| it.ties.effective_values() >= FEWEST_VALUES).collect();
    // A person's attribute has many values, and few of them occur only once.
    starts.sort_by_cached_key(|it| {
        let tied = it.ties.sizes.iter().filter(|&&size| size > 1).count();
        std::cmp::Reverse((it.name.is_personal(), tied * tied / it.ties.values()))
    });
    starts.truncate((MOST_PAIRS / attributes.len().max(1)).max(FEWEST_SEARCHES));
    let found = starts.into_iter().filter_map(|start| {
        let key = key_from(start, &attributes)?;
        let ties = key[1..].iter().fold(start.ties.filled(), |ties, attribute| refined(&ties, attribute.ties));
        let is_personal = key.iter().filter(|it| it.name.is_personal()).count() >= 2;
        let are_persons = is_personal || ties.values() >= FEWEST_GROUPS && ties.are_many_and_small();
        let columns = key.iter().map(|it| it.column.to_owned()).collect();
        are_persons.then_some((is_personal, Persons { ties, columns }))
    });
    let best = found.max_by_key(|(is_personal, persons)| {
        (persons.ties.repeats() * (1 + usize::from(*is_personal)), persons.columns.len())
    });
    best.map(|(_, persons)| persons)
}

impl<'a> Attribute<'a> {
    fn new(features: &'a Table, column: &'a str, ties: &'a Ties) -> Self {
        let values = match features.get(column) {
            Some(Column::Numbers(values) | Column::Dates(values)) => Some(&values[..]),
            _ => None,
        };
        Self {
            column,
            name: Name::new(column),
            ties,
            values: values.filter(|_| ties.effective_values() >= FEWEST_VALUES),
        }
    }

    /// As a county does its rainfall.
    fn determines(&self, other: &Self) -> bool {
        let own = self.ties.filled();
        refined(&own, other.ties).values() == own.values()
    }

    /// Whether its being constant over this many `repeats` cannot follow from any of `others`.
    fn adds_to(&self, others: &[&Self], repeats: usize) -> bool {
        let Some(own) = self.values else {
            // Rows of one height are often of one sex too, so that takes more of them.
            let is_clear = repeats as f64 * (1.0 - self.ties.effective_values().recip()) >= FEWEST_OF_OTHER_SEX;
            return is_clear && self.name.is_sex() && !others.iter().any(|it| it.name.is_sex());
        };
        let correlation =
            |a: &[f64], b: &[f64]| rank_correlation(evenly(a, MOST_ROWS).into_iter().zip(evenly(b, MOST_ROWS)));
        let others = Vec::from_iter(others.iter().filter_map(|it| it.values).map(|it| (it, correlation(own, it))));
        others.iter().enumerate().all(|(at, &(first, with_first))| {
            let is_explained_with = |&(second, with_second): &(&[f64], f64)| {
                let between = correlation(first, second);
                let explained = with_first.powi(2) + with_second.powi(2) - 2.0 * with_first * with_second * between;
                explained >= MOST_EXPLAINED * (1.0 - between.powi(2))
            };
            with_first.abs() < MOST_CORRELATION && !others[..at].iter().any(is_explained_with)
        })
    }
}

/// The columns, `start` first, whose values together tell a person.
fn key_from<'a, 'b>(start: &'a Attribute<'b>, all: &'a [Attribute<'b>]) -> Option<Vec<&'a Attribute<'b>>> {
    let mut tied = TiedRows::of(start.ties);
    let mut key = vec![start];
    while key.len() <= 1 + MOST_HELPERS {
        let judged = tied.judge(all, &key);
        let repeats = tied.sets.iter().map(|set| set.len() - 1).sum();
        let (constant, others) = judged.split_at(judged.partition_point(|&(share, _)| share <= CONSTANT));
        // A county has a population too, so one number that goes with a level is not enough.
        let mut telling: Vec<&Attribute<'_>> = key.iter().copied().filter(|it| it.values.is_some()).collect();
        let known = telling.len();
        for &(_, attribute) in constant {
            let is_of_helper = || key[1..].iter().any(|helper| helper.determines(attribute));
            if telling.len() < (known + 1).max(2) && attribute.adds_to(&telling, repeats) && !is_of_helper() {
                telling.push(attribute);
            }
        }
        if telling.len() > known.max(1) {
            for &attribute in &telling[known..] {
                tied.part_by(attribute.ties);
                key.push(attribute);
            }
            key.extend(tied.judge(all, &key).iter().filter(|(share, _)| *share <= SURELY_CONSTANT).map(|it| it.1));
            return Some(key);
        }
        let &(_, helper) = others.first().filter(|(share, _)| *share <= HELPFUL)?;
        tied.part_by(helper.ties);
        key.push(helper);
    }
    None
}

/// Some of the sets of two or more rows that agree in every column of a key.
struct TiedRows {
    sets: Vec<Vec<usize>>,
}

impl TiedRows {
    /// Whole sets are taken, so that a person's rows stay together however large the table is.
    fn of(ties: &Ties) -> Self {
        let mut room = MOST_ROWS as i64;
        let mut place_of_code = vec![None; ties.values()];
        let mut sets = Vec::new();
        // A value that many rows have, such as a default, would drown the others.
        let is_taken = |size: u32| size > 1 && size as usize <= ties.codes.len() / 3;
        for (place, &size) in place_of_code.iter_mut().zip(&ties.sizes).filter(|(_, size)| is_taken(**size)) {
            if room > 0 {
                room -= i64::from(size);
                *place = Some(sets.len());
                sets.push(Vec::new());
            }
        }
        for (row, &code) in ties.codes.iter().enumerate() {
            if let Some(&Some(place)) = place_of_code.get(code as usize) {
                sets[place].push(row);
            }
        }
        Self { sets }
    }

    fn part_by(&mut self, ties: &Ties) {
        let mut parts = Vec::new();
        for set in &mut self.sets {
            set.retain(|&row| ties.codes[row] != Ties::GAP);
            set.sort_by_key(|&row| ties.codes[row]);
            let runs = set.chunk_by(|&a, &b| ties.codes[a] == ties.codes[b]);
            parts.extend(runs.filter(|run| run.len() > 1).map(<[_]>::to_vec));
        }
        self.sets = parts;
    }

    /// The attributes outside `key` for which there is evidence, ascending by how often each parts the sets, as a share
    /// of how often its shuffled cells do.
    fn judge<'a, 'b>(&self, all: &'a [Attribute<'b>], key: &[&Attribute<'_>]) -> Vec<(f64, &'a Attribute<'b>)> {
        let outside = all.iter().filter(|it| key.iter().all(|known| known.column != it.column));
        let judged = outside.filter_map(|attribute| {
            let codes = &attribute.ties.codes;
            let shuffled =
                |row: usize| if codes[row] == Ties::GAP { Ties::GAP } else { codes[scatter(row, codes.len())] };
            let by_chance = self.partings(attribute.ties.values(), shuffled);
            let share = self.partings(attribute.ties.values(), |row| codes[row]) as f64 / by_chance as f64;
            (by_chance >= FEWEST_PARTINGS).then_some((share, attribute))
        });
        let mut judged: Vec<_> = judged.collect();
        judged.sort_by(|a, b| a.0.total_cmp(&b.0));
        judged
    }

    /// How many more sets there would be, were they parted by `code`, which is below `values` or a gap.
    fn partings(&self, values: usize, code: impl Fn(usize) -> u32) -> usize {
        let mut last_set = vec![0; values];
        let of_set = |(number, set): (u32, &Vec<usize>)| {
            let is_new = |&&row: &&usize| {
                last_set.get_mut(code(row) as usize).is_some_and(|last| std::mem::replace(last, number) != number)
            };
            set.iter().filter(is_new).count().saturating_sub(1)
        };
        (1..).zip(&self.sets).map(of_set).sum()
    }
}

/// Another of `rows` rows, as if at random.
fn scatter(row: usize, rows: usize) -> usize {
    let mixed = (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize % rows
}

/// `persons` parted by a column. A row with a gap there goes with the first row of its person that has none.
fn refined(persons: &Ties, column: &Ties) -> Ties {
    let cells = || persons.codes.iter().zip(&column.codes).map(|(&person, &code)| (person as usize, code));
    let mut first_codes = vec![Ties::GAP; persons.values()];
    cells().rev().filter(|&(_, code)| code != Ties::GAP).for_each(|(person, code)| first_codes[person] = code);
    let key = |(person, code)| (person as u32, if code == Ties::GAP { first_codes[person] } else { code });
    Ties::of_pairs(cells().map(key).map(Some))
}
