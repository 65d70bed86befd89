//! From a draft to a model with a shared part. docs/privacy.md has the method.
//!
//! A protected part is trained anew, on a table that has a secret sample of the site's persons and then made-up rows.
//! Its columns, ranges, thresholds and density come from the made-up rows alone. The sample trains its mean, to which
//! noise is added. Its profile and its calibration come from truths that are drawn anew.

use std::sync::Arc;

use confero_answerer::Site;
use confero_answers::{Answerer, Protection, Query};
use confero_error_model::own_share;
use confero_net::Diverged;
use confero_protection::{Persons, Purpose, Secret, knob, made_up_rows, noise_variance};
use confero_statistics::mean_and_sd;
use confero_table::{Column, Structure, Table};
use confero_task::{HeldOut, Surroundings, TargetKind, Truths};
use rand::Rng;

use super::{Draft, Mix, Training};
use crate::{
    Model, ModelError, blend::Blend, model::ProtectedPart, shares::Belief, site_data::SiteData, smoothing::Tried,
};

/// There are as many made-up rows as the site has persons, within these limits.
const OUTLINE_ROWS: [usize; 2] = [300, 20_000];

impl Draft<'_> {
    /// The model with the shared part that `training` asks for. One whose rows are too few to protect has none.
    pub fn shared(&self, training: Training<'_>) -> Result<Model, ModelError> {
        let mut model = self.alone()?;
        match training.protection {
            Protection::Private => return Ok(model),
            Protection::Exact => model.site.profile.protection = Protection::Exact,
            Protection::Protected { fewest_persons } => model.protected = self.protected(training, fewest_persons)?,
        }
        model.with_hash()
    }

    fn protected(&self, training: Training<'_>, fewest: usize) -> Result<Option<ProtectedPart>, ModelError> {
        let Self { data, rows, .. } = self;
        let own = data.table.take(rows.iter().copied());
        let features = data.framing.features(&own, &data.truths.name)?;
        let persons = Persons::of_rows(data.structure.groups.as_deref(), rows);
        let secret = Secret::of(&own, training.settings.seed);
        let sampled_share = knob("SAMPLED", 0.85);
        let mut sample = persons.sample(sampled_share, &mut secret.fresh("persons"));
        let share_of_rows = sample.len() as f64 / rows.len() as f64;
        let truths = data.truths.take(rows);
        keep_common_labels(&mut sample, &truths, &persons, fewest);
        if persons.count_among(sample.iter().copied()) < fewest {
            return Ok(None);
        }
        let _ = share_of_rows;

        let count = two_digits(sample.len() as f64 / sampled_share);
        let outline_rows = (count as usize).clamp(OUTLINE_ROWS[0], OUTLINE_ROWS[1]);
        let made_up = made_up_rows(&features, &persons, fewest, Purpose::Outline, outline_rows, training.settings.seed);
        let table = &pulled_in(&own.take(sample.iter().copied()), &made_up).stacked(&made_up);
        let outline: Arc<[usize]> = (sample.len()..table.rows()).collect();
        let structure = stacked_structure(&data.structure.take(rows), &persons, &sample, table, data.framing.time());
        let truths = Truths::read(table, &truths.name, truths.outcome.task)?;

        let mut settings = *training.settings;
        settings.hyperparameters.seed = secret.fresh("training").next_u64();
        let is_smooth = self.smooth_loss_ratio().is_some_and(|ratio| ratio < knob("SMOOTH_RATIO", 1.1));
        if is_smooth {
            // The networks then give only u.
            settings.hyperparameters.epochs = Some(knob("BRIEF", 10.0) as u64);
            settings.recipe.boosts = false;
        }
        let mut fitted_to = truths.clone();
        self.bound_errors(&mut fitted_to, &sample, &secret, is_smooth);
        let data = SiteData::outlined(table, fitted_to, data.framing.clone(), structure, outline, &settings)?;
        let data = SiteData { secret: Some(secret), ..data };
        let draft = Draft::fit_to(data, Training { settings: &settings, validation: None, ..training })?;
        let mut site = draft.protected_site(&truths, is_smooth, count)?;
        site.profile.protection = training.protection;
        site.profile.source = Some(Secret::source_tag(&features));
        site.declared = features.declared().clone();
        Ok(Some(ProtectedPart::hashed(site, draft.settings)))
    }

    /// The held-out loss of the smooth fit over that of the whole mix.
    fn smooth_loss_ratio(&self) -> Option<f64> {
        let Self { data, held_out, .. } = self;
        let loss = |tried: Tried| {
            data.mean_loss(&held_out.unseen.rows, &Vec::from_iter(tried.unseen.iter().map(|&it| it as f32)))
        };
        Some(
            loss(self.smooth.as_ref()?.judge(None, data, held_out)) / loss(self.own_mix().tried).max(f64::MIN_POSITIVE),
        )
    }

    /// Clips the error of each of `truths`, which are those of `sample`, and adds noise to it.
    fn bound_errors(&self, truths: &mut Truths<'_>, sample: &[usize], secret: &Secret, is_smooth: bool) {
        let Self { data, held_out, .. } = self;
        if !data.objective.is_least_squares() {
            return;
        }
        let mix = self.own_mix();
        let held_out_errors = data.errors(&held_out.unseen.rows, &mix.tried.unseen);
        let sd = (held_out_errors.iter().map(|error| error * error).sum::<f64>() / held_out_errors.len() as f64).sqrt();
        let mut errors = vec![f64::NAN; data.table.rows()];
        held_out.unseen.rows.iter().zip(held_out_errors).for_each(|(&row, error)| errors[row] = error);
        let rest: Vec<usize> = self.rows.iter().copied().filter(|&row| errors[row].is_nan()).collect();
        let of_rest = data.errors(&rest, &self.ensemble.single_pass(&data.columns, &data.cells, &rest));
        rest.iter().zip(of_rest).for_each(|(&row, error)| errors[row] = error);

        let reach = knob("CLIP", 2.0) * sd;
        let cuts: Vec<f64> =
            sample.iter().map(|&at| errors[self.rows[at]]).map(|error| error - error.clamp(-reach, reach)).collect();
        // What is cut is given back to all rows alike, so that a skewed target keeps its mean. No row gives back more
        // than the fifth largest.
        let mut sizes: Vec<f64> = cuts.iter().map(|cut| cut.abs()).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        let most = sizes[(knob("GIVE_RANK", 3.0) as usize).min(sizes.len() - 1)];
        let mean_cut = cuts.iter().map(|cut| cut.clamp(-most, most)).sum::<f64>() / cuts.len() as f64;
        let label_sd = if is_smooth { 0.0 } else { knob("LABEL", 0.5) * sd };
        let mut noise = secret.normals("targets");
        for (truth, cut) in truths.values.to_mut().iter_mut().zip(cuts) {
            *truth += cut - mean_cut + label_sd * noise.draw();
        }
    }

    /// For a draft of a protected table, with the sample's real `truths`.
    fn protected_site(&self, truths: &Truths<'_>, is_smooth: bool, rows: u64) -> Result<Site<Blend>, ModelError> {
        let Self { data, held_out, .. } = self;
        let secret = data.secret.as_ref().expect("a protected table has a secret");
        let Mix { ensemble_share, mut tried } = match &self.smooth {
            Some(smooth) if is_smooth => self.mix_with_ensemble(smooth.judge(None, data, held_out), 1.0),
            Some(smooth) => {
                let tried = smooth.judge(None, data, held_out);
                let share = self.share_for(
                    &tried,
                    Belief { mean: knob("BELIEF", 0.6), deviation: 0.2, heeds_largest_errors: false },
                );
                self.mix_with_ensemble(tried, share.powf(1.0 + knob("POWER", 1.0) * self.rows.len() as f64 / 1000.0))
            }
            None => self.own_mix(),
        };
        let persons = data.structure.count_groups(&self.rows);
        let variance = |parameters: f64| {
            noise_variance(parameters, persons, knob("EXPOSURE", 0.15))
                * if is_smooth { 1.0 } else { knob("MIXED", 1.0) }
        };
        if std::env::var("TELL").is_ok() {
            eprintln!(
                "TELL {is_smooth} {ensemble_share:.2} {persons} {:?}",
                self.smooth
                    .as_ref()
                    .and_then(|it| it.fit.perturbation.as_ref())
                    .map(|it| (it.parameters, variance(it.parameters)))
            );
        }
        if let Some(noise) = self.smooth.as_ref().and_then(|smooth| smooth.noise(variance)) {
            for (outputs, rows) in [(&mut tried.unseen, &held_out.unseen.rows), (&mut tried.seen, &held_out.seen.rows)]
            {
                let added = noise.outputs(data.table, &data.columns, &data.cells, rows, data.outputs());
                outputs.iter_mut().zip(added).for_each(|(output, added)| *output += added);
            }
            tried.supplement.add(1.0, noise);
        }
        let blend = Blend {
            ensemble: self.ensemble.clone(),
            ensemble_share,
            supplement: tried.supplement,
            scaling: data.scaling,
            loss: truths.outcome.loss(),
        };
        let unseen = data.errors(&held_out.unseen.rows, &tried.unseen);
        let seen = data.errors(&held_out.seen.rows, &tried.seen);
        let own_share = if data.structure.times.is_none() { own_share(&seen, &unseen) } else { 0.0 };
        let calibrated = |truths: &Truths<'_>,
                          rows: &[usize],
                          mean: Vec<f64>,
                          uncertainty: &[f64],
                          structure: &Structure,
                          error_factor: f64,
                          own_share: f64| {
            let surroundings = Surroundings {
                table: data.table,
                columns: &data.columns,
                cells: &data.cells,
                rows: &data.outline,
                structure,
                probe: &|_, table| Some(blend.single_pass(table, &data.columns)),
                own_share,
                rng: &mut secret.fresh("calibration"),
            };
            let held_out = HeldOut {
                truths: &truths.values,
                rows,
                mean,
                uncertainty: Some(uncertainty),
                error_factor,
                prior_weight: 1.0,
                surroundings: Some(surroundings),
            };
            Site::fit(&self.name, truths, data.framing.bounds(), Arc::clone(&self.population), held_out)
                .map_err(|_| Diverged)
        };
        let judged = &held_out.unseen.rows;
        let factor = self.factor_on_errors(ensemble_share, &unseen, None);
        let mean = blend.means_of(&tried.unseen);
        let exact =
            calibrated(truths, judged, mean.clone(), &held_out.uncertainty, &data.structure, factor, own_share)?;

        // The same held-out rows again, with truths that are drawn from what the first calibration says of them.
        let estimates =
            confero_answerer::Estimates { mean: mean.clone(), uncertainty: Some(held_out.uncertainty.clone()) };
        let exact = exact.with_predictor(Some(estimates));
        let asked = data.table.take(judged.iter().copied());
        let answers = exact.answer(Query { rows: &asked, uncompared: &[] }).map_err(|_| Diverged)?;
        let drawn =
            truths.outcome.task.draw(&exact.profile.summary, answers.told(&exact.profile), &mut secret.fresh("truths"));
        let mut values = vec![f64::NAN; data.table.rows()];
        judged.iter().zip(&drawn).for_each(|(&row, &truth)| values[row] = truth);
        let redrawn = Truths::new(truths.outcome.clone(), &truths.name, values.into());
        let own_share =
            answers.error_scales.as_ref().map_or(0.0, |scales| mean_and_sd(scales.own_share.iter().copied()).0);
        let mut site = calibrated(
            &redrawn,
            judged,
            mean,
            &held_out.uncertainty,
            &Structure::NONE,
            1.0,
            (10.0 * own_share).round() / 10.0,
        )?;
        let repeated: Vec<f64> = drawn.iter().copied().cycle().take(rows as usize).collect();
        site.profile.summary = truths.outcome.task.summarise(&repeated, &truths.outcome.labels, data.framing.bounds());
        site.profile.rows = rows;
        Ok(site.with_predictor(blend))
    }
}

/// Leaves out the rows of a label that fewer than `fewest` persons of the sample have.
fn keep_common_labels(sample: &mut Vec<usize>, truths: &Truths<'_>, persons: &Persons, fewest: usize) {
    if truths.outcome.task.kind() == TargetKind::Category {
        let holders = |label: usize| {
            persons.count_among(sample.iter().copied().filter(|&row| truths.values[row] as usize == label))
        };
        let is_common: Vec<bool> = (0..truths.outcome.labels.len()).map(|label| holders(label) >= fewest).collect();
        sample.retain(|&row| is_common[truths.values[row] as usize]);
    }
}

/// `rows` with each number within the range of the made-up ones.
fn pulled_in(rows: &Table, made_up: &Table) -> Table {
    let column = |(name, column): (&str, &Column)| match (column, made_up.get(name)) {
        (Column::Numbers(values), Some(Column::Numbers(outline))) => {
            let sorted = confero_statistics::Ranking::of(outline.iter().copied());
            let sorted = sorted.values();
            let outer = (knob("PULLED", 0.0) * sorted.len() as f64 / rows.rows().max(100) as f64) as usize;
            let ends = sorted.get(outer).zip(sorted.iter().rev().nth(outer)).filter(|(low, high)| low <= high);
            (
                name.to_owned(),
                Column::Numbers(
                    values.iter().map(|&value| ends.map_or(value, |(&low, &high)| value.clamp(low, high))).collect(),
                ),
            )
        }
        _ => (name.to_owned(), column.clone()),
    };
    Table::new(rows.columns().map(column)).expect("the columns are those of a table")
}

/// That of `table`, which has the rows of `sample` and then made-up ones, each of which is a person.
fn stacked_structure(
    own: &Structure,
    persons: &Persons,
    sample: &[usize],
    table: &Table,
    time: Option<&str>,
) -> Structure {
    let mut structure = own.take(sample);
    let made_up = table.rows() - sample.len();
    let has_groups = persons.count() < persons.0.len();
    structure.groups = has_groups.then(|| {
        let sampled = sample.iter().map(|&row| persons.0[row]);
        sampled.chain((1..=made_up as u32).map(|person| u32::MAX - person)).collect()
    });
    structure.strata.iter_mut().for_each(|strata| strata.resize(table.rows(), 0));
    if let Some(times) = &mut structure.times {
        let cells = time.and_then(|name| table.get(name)).and_then(|column| match column {
            Column::Numbers(cells) | Column::Dates(cells) => Some(cells),
            Column::Levels(_) => None,
        });
        times.extend((sample.len()..table.rows()).map(|row| cells.map_or(0.0, |cells| cells[row])));
    }
    structure
}

fn two_digits(count: f64) -> u64 {
    let place = 10f64.powf((count.log10().floor() - 1.0).max(0.0));
    ((count / place).round() * place) as u64
}
