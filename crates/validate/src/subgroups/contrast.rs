//! Whether a subgroup's mean is clearly above that of the other rows, among many such questions.

use confero_statistics::students_t;
use statrs::distribution::ContinuousCDF;

use crate::statistics::{Sample, influences};

/// The chance that a validation names any subgroup when none does worse.
const FALSE_ALARMS: f64 = 0.05;

#[derive(Debug, Clone, Copy)]
pub(super) struct Contrast {
    pub inside: f64,
    pub outside: f64,
    /// The chance of so large an excess if there is none.
    pub chance: f64,
}

impl Contrast {
    /// `values` belong to `all`, which is every row in order.
    pub(super) fn new(all: &Sample, subgroup: &Sample, values: &[f64]) -> Self {
        let mut is_inside = vec![false; values.len()];
        subgroup.rows.iter().for_each(|&row| is_inside[row] = true);
        let inside_rows = subgroup.rows.len() as f64;
        let outside_rows = values.len() as f64 - inside_rows;
        let inside_sum: f64 = subgroup.rows.iter().map(|&row| values[row]).sum();
        let inside = inside_sum / inside_rows;
        let outside = (values.iter().sum::<f64>() - inside_sum) / outside_rows;
        let influence = |(value, is_inside): (&f64, &bool)| {
            if *is_inside { (value - inside) / inside_rows } else { (outside - value) / outside_rows }
        };
        // Losses are skewed, so a part that is low by chance also looks steady. The variance is therefore never taken
        // to be lower than if both parts varied as all rows do.
        let own = all.variance(values.iter().zip(&is_inside).map(influence));
        let common = all.variance(influences(values)) * values.len() as f64 * (1.0 / inside_rows + 1.0 / outside_rows);
        let excess = (inside - outside) / own.max(common).sqrt();
        let rows_outside = all.sums(is_inside.iter().map(|is_inside| f64::from(!is_inside)));
        let groups_outside = rows_outside.iter().filter(|&&rows| rows > 0.0).count();
        let distribution =
            students_t(subgroup.groups().min(groups_outside) as f64 - 1.0).filter(|_| excess.is_finite());
        Self { inside, outside, chance: distribution.map_or(1.0, |distribution| distribution.sf(excess)) }
    }
}

/// Which of these are beyond chance, by the method of Holm (1979).
pub(super) fn beyond_chance(contrasts: &[Contrast]) -> Vec<bool> {
    let mut order: Vec<usize> = (0..contrasts.len()).collect();
    order.sort_by(|&a, &b| contrasts[a].chance.total_cmp(&contrasts[b].chance));
    let mut found = vec![false; contrasts.len()];
    for (rank, &position) in order.iter().enumerate() {
        if contrasts[position].chance * (order.len() - rank) as f64 > FALSE_ALARMS {
            break;
        }
        found[position] = true;
    }
    found
}
