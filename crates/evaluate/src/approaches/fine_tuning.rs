//! Each site goes on training FedAvg's shared network on its own rows. Validation rows pick how fast and how long.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use confero_model::{Blueprint, ModelError, OnProgress};
use confero_trial::{SiteRows, lowest};
use rayon::prelude::*;

use super::encoded::Encoded;

/// Factors on the recipe's learning rate and on the steps that it would give the site alone. The first changes nothing.
const SCHEDULES: [(f64, f64); 5] = [(1.0, 0.0), (0.1, 0.05), (0.1, 0.25), (1.0, 0.2), (1.0, 1.0)];
/// A site with fewer validation rows takes the schedule that is best for all such sites together.
const ROWS_TO_CHOOSE_ALONE: usize = 30;

/// One site under one schedule.
struct Tuned {
    /// The sum over the site's validation rows.
    loss: f64,
    /// `[the site's test rows, width]`.
    prediction: Vec<f64>,
}

/// `[test rows, width]`. `shared` holds the parameters that every site starts from.
pub(super) fn fine_tuned(
    encoded: &Encoded,
    sites: &[SiteRows],
    shared: &[f32],
    progress: OnProgress<'_>,
) -> Result<Vec<f64>, ModelError> {
    let blueprints = SCHEDULES.iter().map(|&(rate, _)| encoded.blueprint_at_rate(rate));
    let tuner = Tuner { encoded, shared, blueprints: blueprints.collect::<Result<_, _>>()? };
    let done = AtomicUsize::new(0);
    let tune = |(position, site): (usize, &SiteRows)| {
        let tried = tuner.under_each_schedule(site, (sites.len() + position) as u64)?;
        let share = (done.fetch_add(1, Relaxed) + 1) as f64 / sites.len() as f64;
        progress(share).continue_value().ok_or(ModelError::Stopped)?;
        Ok(tried)
    };
    // [sites, schedules]
    let tried: Vec<Vec<Tuned>> =
        sites.par_iter().enumerate().with_max_len(1).map(tune).collect::<Result<_, ModelError>>()?;

    let is_small = |site: &SiteRows| site.validation.len() < ROWS_TO_CHOOSE_ALONE;
    let small: Vec<&[Tuned]> =
        sites.iter().zip(&tried).filter(|pair| is_small(pair.0)).map(|pair| &pair.1[..]).collect();
    let for_small_sites = best_schedule(&small);
    let mut prediction = Vec::new();
    for (site, tried) in sites.iter().zip(&tried) {
        let schedule = if is_small(site) { for_small_sites } else { best_schedule(&[tried]) };
        prediction.extend(&tried[schedule].prediction);
    }
    Ok(prediction)
}

/// `sites` is `[sites, schedules]`.
fn best_schedule(sites: &[&[Tuned]]) -> usize {
    let mut totals = [0.0; SCHEDULES.len()];
    for tried in sites {
        totals.iter_mut().zip(*tried).for_each(|(total, tuned)| *total += tuned.loss);
    }
    lowest(totals).expect("there are schedules")
}

struct Tuner<'a> {
    encoded: &'a Encoded,
    shared: &'a [f32],
    /// `[schedules]`.
    blueprints: Vec<Blueprint>,
}

impl Tuner<'_> {
    fn under_each_schedule(&self, site: &SiteRows, stream: u64) -> Result<Vec<Tuned>, ModelError> {
        let rows: Vec<u32> = site.training.iter().map(|&row| row as u32).collect();
        let truths = self.encoded.truths.take(&site.validation);
        let mut tried = Vec::new();
        for (blueprint, (_, length)) in self.blueprints.iter().zip(SCHEDULES) {
            let steps = (length * blueprint.steps(rows.len()) as f64).ceil() as u64;
            let mut trainer = blueprint.trainer(rows.clone(), steps, stream);
            trainer.learned_mut().zip(self.shared).for_each(|(value, shared)| *value = *shared);
            self.encoded.train(&mut trainer, steps)?;
            let network = trainer.network();
            let loss = truths.losses(&self.encoded.predict(&network, &site.validation)).iter().sum();
            let prediction = self.encoded.predict(&network, &site.test);
            tried.push(Tuned { loss, prediction });
        }
        Ok(tried)
    }
}
