//! From a draft of a protected table to the site that others hear.

use std::sync::Arc;

use confero_answerer::{Estimates, Predictor, Site};
use confero_answers::{Answerer, Query};
use confero_columns::Cells;
use confero_error_model::own_share;
use confero_net::Diverged;
use confero_protection::{Secret, noise_variance};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::Structure;
use confero_task::{HeldOut, Surroundings, Truths};

use super::{Mean, informative};
use crate::{
    ModelError,
    blend::Blend,
    training::{Draft, Mix},
};

/// What a calibration is fitted to.
struct Judging<'a> {
    truths: &'a Truths<'a>,
    rows: &'a [usize],
    /// Those of `rows`.
    estimates: &'a Estimates,
    structure: &'a Structure,
    error_factor: f64,
    own_share: f64,
}

impl Draft<'_> {
    /// `truths` are the sample's real ones, and `told_rows` the count that the profile gives.
    pub(super) fn release(&self, truths: &Truths<'_>, mean: Mean, told_rows: u64) -> Result<Site<Blend>, ModelError> {
        let Self { data, held_out, .. } = self;
        let Mix { ensemble_share, tried } = self.noisy_mix(mean);
        let blend = self.blend(ensemble_share, tried.supplement);
        let unseen = data.errors(&held_out.unseen.rows, &tried.unseen);
        let seen = data.errors(&held_out.seen.rows, &tried.seen);
        let (rows, estimates) = &self.judged_rows(truths, &blend, &tried.unseen)?;
        let real = Judging {
            truths,
            rows,
            estimates,
            structure: &data.structure,
            error_factor: self.factor_on_errors(ensemble_share, &unseen, None),
            own_share: if data.structure.times.is_none() { own_share(&seen, &unseen) } else { 0.0 },
        };

        // The calibration that leaves sees no real truth, but only draws from what the real one says of the same rows.
        let exact = self.calibrated(&blend, &real)?.with_predictor(Some(estimates.clone()));
        let asked = data.table.take(rows.iter().copied());
        let answers = exact.answer(Query { rows: &asked, uncompared: &[] }).map_err(|_| Diverged)?;
        let task = truths.outcome.task;
        let drawn = task.draw(&exact.profile.summary, answers.told(&exact.profile), &mut self.secret().fresh("truths"));
        let mut values = vec![f64::NAN; data.table.rows()];
        rows.iter().zip(&drawn).for_each(|(&row, &truth)| values[row] = truth);
        let own_share = answers.error_scales.map_or(0.0, |scales| mean_and_sd(scales.own_share.into_iter()).0);
        let redrawn = Judging {
            truths: &Truths::new(truths.outcome.clone(), &truths.name, values.into()),
            structure: &Structure::NONE,
            error_factor: 1.0,
            own_share: (10.0 * own_share).round() / 10.0,
            ..real
        };
        let mut site = self.calibrated(&blend, &redrawn)?;

        let repeated: Vec<f64> = drawn.iter().copied().cycle().take(told_rows as usize).collect();
        site.profile.summary = task.summarise(&repeated, &truths.outcome.labels, data.framing.bounds());
        site.profile.rows = told_rows;
        Ok(site.with_predictor(blend))
    }

    fn secret(&self) -> &Secret {
        self.data.secret.as_ref().expect("a protected table has a secret")
    }

    /// With a draw from the smooth fit's posterior added.
    fn noisy_mix(&self, mean: Mean) -> Mix {
        let Self { data, held_out, .. } = self;
        let Some(smooth) = &self.smooth else { return self.own_mix() };
        let mut mix = match mean {
            Mean::Smooth => self.mix_with_ensemble(smooth.judge(None, data, held_out), 1.0),
            Mean::Mixed => self.own_mix(),
        };
        let parameters = smooth.fit.leverages.iter().sum();
        let noise = smooth
            .noise(noise_variance(parameters, informative(&data.truths, data.structure.count_groups(&self.rows))));
        let tried = &mut mix.tried;
        for (outputs, rows) in [(&mut tried.unseen, &held_out.unseen.rows), (&mut tried.seen, &held_out.seen.rows)] {
            let added = noise.outputs(data.table, &data.columns, &data.cells, rows, data.outputs());
            outputs.iter_mut().zip(added).for_each(|(output, added)| *output += added);
        }
        tried.supplement.add(1.0, noise);
        mix
    }

    /// The held-out rows, whose `outputs` are given, and their share of the rows that were left out for their
    /// influence. Without those, intervals would lack their tails.
    fn judged_rows(
        &self,
        truths: &Truths<'_>,
        blend: &Blend,
        outputs: &[f64],
    ) -> Result<(Vec<usize>, Estimates), ModelError> {
        let Self { data, held_out, .. } = self;
        let left_out: Vec<usize> = truths.rows.iter().copied().filter(|&row| !self.has_target(row)).collect();
        let left_out = evenly(&left_out, (left_out.len() * held_out.unseen.rows.len()).div_ceil(self.rows.len()));
        let table = data.table.take(left_out.iter().copied());
        let more = blend.predict(&table, &data.columns, &Cells::new(&data.columns, &table)).ok_or(Diverged)?;
        let estimates = Estimates {
            mean: [blend.means_of(outputs), more.mean].concat(),
            uncertainty: more.uncertainty.map(|more| [held_out.uncertainty.clone(), more].concat()),
        };
        Ok(([held_out.unseen.rows.clone(), left_out].concat(), estimates))
    }

    fn calibrated(&self, blend: &Blend, judging: &Judging<'_>) -> Result<Site<()>, Diverged> {
        let data = &self.data;
        let surroundings = Surroundings {
            table: data.table,
            columns: &data.columns,
            cells: &data.cells,
            rows: &data.outline,
            structure: judging.structure,
            probe: &|_, table| Some(blend.single_pass(table, &data.columns)),
            own_share: judging.own_share,
            rng: &mut self.secret().fresh("calibration"),
        };
        let held_out = HeldOut {
            truths: &judging.truths.values,
            rows: judging.rows,
            mean: judging.estimates.mean.clone(),
            uncertainty: judging.estimates.uncertainty.as_deref(),
            error_factor: judging.error_factor,
            prior_weight: 1.0,
            expected: None,
            surroundings: Some(surroundings),
        };
        let population = Arc::clone(&self.population);
        Site::fit(&self.name, judging.truths, data.framing.bounds(), population, held_out).map_err(|_| Diverged)
    }
}
