//! The persons of a table, and the tables that shadow models are trained on.

use std::collections::BTreeMap;

use confero_jobs::SiteTable;
use confero_statistics::{Ranking, mean_and_sd};
use confero_table::{Column, Table};
use rand::{
    Rng, RngExt,
    seq::{IndexedRandom, SliceRandom},
};

use crate::AuditError;

/// Of a larger table, a random sample of persons with about this many rows is audited.
const MOST_ROWS: usize = 20_000;
/// An unusual person has one number this many standard deviations above its column's mean.
const FAR_OUT: std::ops::Range<f64> = 3.0..4.0;
/// And a target at this quantile from the end that is further from their own.
const UNLIKELY_SHARE: f64 = 0.02;
/// Numbers with no more distinct values than this are codes, in which nobody lies far out.
const MOST_CODES: usize = 5;

#[derive(Clone)]
pub(crate) struct Pool {
    pub table: Table,
    /// Each person's rows that have a target, with the persons in random order.
    pub persons: Vec<Vec<usize>>,
}

impl Pool {
    pub fn of(site: &SiteTable, rng: &mut impl Rng) -> Result<Self, AuditError> {
        let targets = site.table.column(&site.target)?;
        let codes = site.framing.persons(&site.table);
        let mut rows_of: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for row in (0..site.table.rows()).filter(|&row| targets.is_filled(row)) {
            rows_of.entry(codes.as_ref().map_or(row as u32, |codes| codes[row])).or_default().push(row);
        }
        let mut persons: Vec<Vec<usize>> = rows_of.into_values().collect();
        persons.shuffle(rng);
        Ok(Self { table: site.table.clone(), persons })
    }

    /// Keeps at least `fewest` persons.
    pub fn limit_rows(&mut self, fewest: usize) {
        let totals = self.persons.iter().scan(0, |total, rows| {
            *total += rows.len();
            Some(*total)
        });
        let fitting = totals.take_while(|&total| total <= MOST_ROWS).count();
        self.persons.truncate(fitting.max(fewest));
    }

    /// The rows of some persons, in the order of the table.
    pub fn rows_of(&self, persons: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut rows: Vec<usize> = persons.into_iter().flat_map(|person| self.persons[person].clone()).collect();
        rows.sort_unstable();
        rows
    }

    /// The same, with the first `count` persons made to stand out. Real tables have too few such persons to measure by.
    pub fn with_unusual(&self, count: usize, site: &SiteTable, rng: &mut impl Rng) -> Result<Self, AuditError> {
        let features = site.framing.features(&self.table, &site.target)?;
        let measured = |(name, column): (&str, &Column)| match column {
            Column::Numbers(values) if !site.framing.is_time(name) => {
                let ranking = Ranking::of(values.iter().copied());
                let distinct = ranking.values().chunk_by(|a, b| a == b).count();
                (distinct > MOST_CODES)
                    .then(|| (name.to_owned(), values.clone(), mean_and_sd(ranking.values().iter().copied())))
            }
            _ => None,
        };
        let mut columns: Vec<_> = features.columns().filter_map(measured).collect();
        let targets = self.table.column(&site.target)?;
        // The row whose target each row gets.
        let mut donors: Vec<usize> = (0..self.table.rows()).collect();
        let by_target = self.rows_by_target(targets);
        for rows in &self.persons[..count] {
            if !columns.is_empty() {
                let chosen = rng.random_range(0..columns.len());
                let (_, values, (mean, sd)) = &mut columns[chosen];
                let far = *mean + rng.random_range(FAR_OUT) * *sd;
                rows.iter().for_each(|&row| values[row] = far);
            }
            let donor = unlikely_donor(targets, &by_target, rows[0], rng);
            rows.iter().for_each(|&row| donors[row] = donor);
        }
        let mut table = self.table.with_column(&site.target, targets.take(donors.into_iter()));
        for (name, values, _) in columns {
            table = table.with_column(&name, Column::Numbers(values));
        }
        Ok(Self { table, persons: self.persons.clone() })
    }

    fn rows_by_target(&self, targets: &Column) -> Vec<usize> {
        let numbers = targets.numbers();
        let mut rows = self.persons.concat();
        rows.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        rows
    }
}

/// A row whose target would be unlikely for `row`: another class, or a number from the far end.
fn unlikely_donor(targets: &Column, by_target: &[usize], row: usize, rng: &mut impl Rng) -> usize {
    if let Column::Levels(classes) = targets {
        let others: Vec<usize> =
            by_target.iter().copied().filter(|&other| classes.codes()[other] != classes.codes()[row]).collect();
        return *others.choose(rng).unwrap_or(&row);
    }
    let outer = (UNLIKELY_SHARE * by_target.len() as f64) as usize;
    let is_high = by_target[by_target.len() / 2..].contains(&row);
    by_target[if is_high { outer } else { by_target.len() - 1 - outer }]
}
