//! A column whose mean or mix of levels is not that of training, though its cells are usual ones.

use std::collections::HashMap;

use confero_fusion::Predictions;
use confero_table::{Column, level_key, lists_name};

use super::{Replacement, changed, drawn};
use crate::{cases::Cases, inquiry::Inquiry, sites::SiteFacts, statistics::mean};

/// Smaller changes are not named: of a mean in standard deviations, and of the share of rows with another level.
const LEAST_SHIFT: f64 = 0.5;
const LEAST_SHARE: f64 = 0.2;
/// In standard errors. It is high, since every column is tried.
const BEYOND_CHANCE: f64 = 3.5;

/// How a column differs from training.
#[derive(Debug, Clone)]
pub(super) enum Shift {
    /// Its mean is so much higher.
    Mean(f64),
    /// This `share` of the rows would need another level to give the shares that are `usual`.
    Levels { share: f64, usual: Vec<(String, f64)> },
}

impl Shift {
    /// `shift` is in standard deviations, and `distance` in the column's unit.
    pub(super) fn of_mean(shift: f64, distance: f64, persons: usize, sites: &[SiteFacts]) -> Option<Self> {
        (shift.abs() >= LEAST_SHIFT.max(BEYOND_CHANCE * error(persons, sites))).then_some(Self::Mean(distance))
    }

    /// From the nearest site, or from all together. Only the levels that training kept are compared.
    pub(super) fn of_levels(name: &str, cells: &Column, persons: usize, sites: &[SiteFacts]) -> Option<Self> {
        let levels = cells.levels();
        let keys: Vec<String> = levels.texts().iter().map(|text| level_key(text)).collect();
        let mut counts: HashMap<&str, f64> = HashMap::new();
        levels
            .codes()
            .iter()
            .filter_map(|&code| keys.get(code as usize))
            .for_each(|key| *counts.entry(key).or_default() += 1.0);
        let mut candidates = Vec::new();
        let mut pooled: Vec<(String, f64)> = Vec::new();
        let all_rows: f64 = sites.iter().map(|site| site.rows as f64).sum();
        for site in sites {
            let shares = &site.levels.iter().find(|it| lists_name([&it.name], name))?.shares;
            for (key, share) in shares {
                let share = share * site.rows as f64 / all_rows;
                match pooled.iter_mut().find(|it| it.0 == *key) {
                    Some(known) => known.1 += share,
                    None => pooled.push((key.clone(), share)),
                }
            }
            candidates.push(shares.clone());
        }
        let distance = |usual: Vec<(String, f64)>| {
            let count = |key: &str| counts.get(key).copied().unwrap_or(0.0);
            let known: f64 = usual.iter().map(|(key, _)| count(key)).sum();
            (usual.iter().map(|(key, share)| (count(key) / known - share).abs()).sum::<f64>() / 2.0, usual)
        };
        let (share, usual) = candidates.into_iter().chain([pooled]).map(distance).min_by(|a, b| a.0.total_cmp(&b.0))?;
        // By chance it is about 0.4 √levels standard errors.
        let least = (BEYOND_CHANCE / 3.0 + 0.4 * (usual.len() as f64).sqrt()) * error(persons, sites);
        (share >= LEAST_SHARE.max(least)).then_some(Self::Levels { share, usual })
    }

    /// How much higher the mean prediction for `output` is than with the shift undone, in `count` rows.
    pub(super) fn moves(
        &self,
        cases: &Cases,
        name: &str,
        (predictions, output): (&Predictions, usize),
        count: usize,
        inquiry: &mut Inquiry<'_>,
    ) -> Option<f64> {
        let rows = Some(drawn(0..cases.rows(), count, 6)).filter(|rows| !rows.is_empty())?;
        let cells = match self {
            Self::Mean(distance) => {
                let values = cases.features.get(name)?.numbers();
                Column::Numbers(rows.iter().map(|&row| values[row] - distance).collect())
            }
            Self::Levels { usual, .. } => {
                let level = |place: usize| {
                    let mut left = (place as f64 + 0.5) / count as f64;
                    let found = usual.iter().find(|(_, share)| {
                        left -= share;
                        left < 0.0
                    });
                    found.map(|(key, _)| key.as_str())
                };
                Column::Levels((0..count).map(level).collect())
            }
        };
        let undone =
            inquiry.ask_again(&changed(&cases.queries, &rows, name, Replacement::Given(cells)), None)?.forecast;
        let change = |(place, &row): (usize, &usize)| predictions.forecast.row(row)[output] - undone.row(place)[output];
        Some(mean(&rows.iter().enumerate().map(change).collect::<Vec<_>>()))
    }
}

/// The standard error of a difference of means, in standard deviations, for the smallest site.
fn error(persons: usize, sites: &[SiteFacts]) -> f64 {
    let rows = sites.iter().map(|site| site.rows).min().unwrap_or(1);
    (1.0 / persons as f64 + 1.0 / rows as f64).sqrt()
}
