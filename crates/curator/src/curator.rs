//! The holder of the rows and of the budget.

use std::collections::BTreeMap;

use confero_table::Table;

use crate::{
    Statistic,
    noise::{add_noise, scale_for},
    sums::{BOUND, add_person},
};

/// The budget is counted in so many whole parts, so that no rounding can overspend it.
const PARTS: u32 = 1 << 30;
/// So many persons' vectors are held at once.
const BLOCK_PERSONS: usize = 512;

/// No error depends on the rows.
#[derive(Debug, thiserror::Error)]
pub enum CuratorError {
    #[error("the privacy budget does not cover another statistic")]
    Spent,
    #[error("no noise could be drawn: {0}")]
    NoNoise(String),
}

/// It is neither `Clone` nor `Debug`, and has no method but [`Self::release`].
pub struct Curator {
    table: Table,
    target: String,
    /// The rows of each person.
    persons: Vec<Vec<usize>>,
    rho: f64,
    parts_left: u32,
}

/// What may leave.
#[derive(Debug, Clone, PartialEq)]
pub struct Noisy {
    pub sums: Vec<f64>,
    /// The standard deviation of the noise on each.
    pub sd: f64,
}

impl Curator {
    /// All that it releases is together `rho`-zCDP for each person. `persons` are `[rows]`, and without them each row
    /// is a person. Rows without a target are left out.
    pub fn new(table: &Table, target: &str, persons: Option<&[u32]>, rho: f64) -> Self {
        let targets = table.get(target);
        let mut rows_of: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for row in (0..table.rows()).filter(|&row| targets.is_some_and(|targets| targets.is_filled(row))) {
            rows_of.entry(persons.map_or(row, |persons| persons[row] as usize)).or_default().push(row);
        }
        let persons = rows_of.into_values().collect();
        Self { table: table.clone(), target: target.to_owned(), persons, rho, parts_left: PARTS }
    }

    /// Spends `share` of the whole budget on the sum of `statistic` over the persons.
    pub fn release(&mut self, statistic: Statistic<'_>, share: f64) -> Result<Noisy, CuratorError> {
        let parts = (share * f64::from(PARTS)) as u32;
        let rho = self.rho * f64::from(parts) / f64::from(PARTS);
        self.parts_left = self.parts_left.checked_sub(parts).filter(|_| rho > 1e-20).ok_or(CuratorError::Spent)?;
        let (mut sums, scale) = (self.exact_sums(statistic), scale_for(rho));
        add_noise(&mut sums, scale)?;
        let step = statistic.bound() / BOUND as f64;
        Ok(Noisy { sums: sums.into_iter().map(|sum| sum as f64 * step).collect(), sd: scale as f64 * step })
    }

    pub(crate) fn exact_sums(&self, statistic: Statistic<'_>) -> Vec<i128> {
        let mut sums = vec![0; statistic.width()];
        for persons in self.persons.chunks(BLOCK_PERSONS) {
            let vectors = statistic.vectors(&self.table.take(persons.concat()), &self.target);
            let mut rest = &vectors[..];
            for rows in persons {
                let (own, later) = rest.split_at(rows.len() * sums.len());
                add_person(&mut sums, own, statistic.bound());
                rest = later;
            }
        }
        sums
    }
}
