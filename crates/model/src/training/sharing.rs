//! From a draft to a model with a shared part. docs/privacy.md has the method.
//!
//! A protected part is trained anew, on a table that has a secret sample of the site's persons and then made-up rows.
//! Its columns, ranges, thresholds and density come from the made-up rows alone. The sample trains its mean, to which
//! noise is added. Its profile and its calibration come from truths that are drawn anew.

mod influence;
mod release;

use std::{collections::HashSet, sync::Arc};

use confero_answers::Protection;
use confero_protection::{Persons, Purpose, Secret, made_up_rows};
use confero_table::{Column, Structure, Table};
use confero_task::{FOUND_PERSONS, TargetKind, Truths};
use rand::{Rng, seq::SliceRandom};

use super::{Draft, Training};
use crate::{Model, ModelError, model::ProtectedPart, site_data::SiteData, smoothing::Tried};

/// The sample lacks this share of the persons on average, but not more than this many.
const LEFT_OUT_SHARE: f64 = 0.15;
const MOST_LEFT_OUT: f64 = 60.0;
/// The sample is a copy, so it has about this many rows at most. More would teach its small networks next to nothing.
const MOST_SAMPLED_ROWS: f64 = 1e6;
/// There are as many made-up rows as the site has, within these limits.
const OUTLINE_ROWS: [usize; 2] = [300, 20_000];
/// Networks and trees remember single rows more than a smooth fit does. So they share in the mean only with this many
/// persons, and where the smooth fit's loss is this many times theirs.
const FEWEST_PERSONS_FOR_NETWORKS: usize = 300;
const LEAST_LOSS_RATIO: f64 = 1.1;
/// How long networks train that give only u.
const BRIEF_EPOCHS: u64 = 10;
/// See [`informative`].
const PERSONS_PER_EVENT: usize = 4;

/// What gives a protected part's mean.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mean {
    Smooth,
    /// Networks, trees and a smooth fit, as in the private part.
    Mixed,
}

impl Draft<'_> {
    /// The model with the shared part that `training` asks for. One whose rows are too few to protect has none.
    pub fn shared(&self, training: Training<'_>) -> Result<Model, ModelError> {
        let mut model = self.alone()?;
        match training.protection {
            // No part of a draft may go into one under differential privacy: see `Model::sharing`.
            Protection::Private | Protection::Differential(_) => return Ok(model),
            Protection::Exact => model.site.profile.protection = Protection::Exact,
            Protection::Protected { fewest_persons } => model.protected = self.protected(training, fewest_persons)?,
        }
        model.with_hash()
    }

    fn protected(&self, training: Training<'_>, fewest: usize) -> Result<Option<ProtectedPart>, ModelError> {
        let Self { data, rows, .. } = self;
        let own = data.table.take(rows.iter().copied());
        let framing = data.framing.for_sharing();
        let features = framing.features(&own, &data.truths.name)?;
        let persons = Persons::of_rows(data.framing.persons(data.table).as_deref(), rows);
        let secret = Secret::of(&own.filter_columns(|name| name != FOUND_PERSONS), training.settings.seed);
        let left_out_share = LEFT_OUT_SHARE.min(MOST_LEFT_OUT / persons.count() as f64);
        let sampled_share = (1.0 - left_out_share).min(MOST_SAMPLED_ROWS / rows.len() as f64);
        let mut sample = persons.sample(sampled_share, fewest, &mut secret.fresh("persons"));
        keep_common_labels(&mut sample, &data.truths.take(rows), &persons, fewest);
        if persons.count_among(sample.iter().copied()) < fewest {
            return Ok(None);
        }

        let told_rows = two_digits(sample.len() as f64 / sampled_share);
        let outline_rows = (told_rows as usize).clamp(OUTLINE_ROWS[0], OUTLINE_ROWS[1]);
        let made_up = made_up_rows(&features, &persons, fewest, Purpose::Outline, outline_rows, training.settings.seed);
        let (source, declared) = (Secret::source_tag(&features), features.declared().clone());
        drop((own, features));
        let sampled_rows: Vec<usize> = sample.iter().map(|&position| rows[position]).collect();
        let table = &data.table.take(sampled_rows.iter().copied()).stacked(&made_up);
        let outline: Arc<[usize]> = (sample.len()..table.rows()).collect();
        let structure = stacked_structure(&data.structure.take(rows), &persons, &sample, table, data.framing.time());
        let Some(truths) = shared_truths(table, &data.truths, &structure, fewest) else { return Ok(None) };

        let (mean, reference) = self.choose_mean(informative(&data.truths, persons.count()));
        let mut settings = *training.settings;
        settings.hyperparameters.seed = secret.fresh("training").next_u64();
        if mean == Mean::Smooth {
            settings.hyperparameters.epochs = Some(BRIEF_EPOCHS);
            settings.recipe.boosts = false;
        }
        let bounded = match truths.outcome.task.kind() {
            TargetKind::Quantity => self.bounded_truths(&truths, &sampled_rows, &reference, mean, &secret),
            TargetKind::Duration => unlinked_if_few(&truths, &structure, fewest, &secret),
            // The error of a class is bounded as it is.
            TargetKind::Category => truths.clone(),
        };
        let data = SiteData::outlined(table, bounded, framing, structure, outline, &settings)?;
        let data = SiteData { secret: Some(secret), ..data };
        let draft = Draft::fit_to(data, Training { settings: &settings, validation: None, ..training })?;

        let mut site = draft.release(&truths, mean, told_rows)?;
        let sampled_persons = persons.count_among(sample.iter().copied());
        site.profile.trends.iter_mut().for_each(|trend| trend.discount(sampled_persons, sample.len()));
        site.profile.protection = training.protection;
        site.profile.source = Some(source);
        site.declared = declared;
        Ok(Some(ProtectedPart::hashed(site, draft.settings)))
    }

    /// With the private predictor of that kind.
    fn choose_mean(&self, persons: usize) -> (Mean, Tried) {
        let Self { data, held_out, .. } = self;
        let loss = |tried: &Tried| {
            let outputs: Vec<f32> = tried.unseen.iter().map(|&output| output as f32).collect();
            data.mean_loss(&held_out.unseen.rows, &outputs)
        };
        let mixed = self.own_mix().tried;
        let smooth = self.smooth.as_ref().map(|smooth| smooth.judge(None, data, held_out));
        let suffices = |smooth: &Tried| {
            self.settings.recipe.is_linear
                || persons < FEWEST_PERSONS_FOR_NETWORKS
                || loss(smooth) <= LEAST_LOSS_RATIO * loss(&mixed)
        };
        smooth.filter(suffices).map_or((Mean::Mixed, mixed), |smooth| (Mean::Smooth, smooth))
    }
}

/// Those of the sample in `table`, under labels that may be told. `None` if there are too few persons for any.
fn shared_truths<'t>(table: &'t Table, own: &Truths<'_>, structure: &Structure, fewest: usize) -> Option<Truths<'t>> {
    let truths = Truths::read(table, &own.name, own.outcome.task).ok()?;
    let mut seen = HashSet::new();
    let one_each = truths.rows.iter().filter(|&&row| seen.insert(structure.group_of(row)));
    let one_each: Vec<f64> = one_each.map(|&row| truths.values[row]).collect();
    let labels = truths.outcome.task.labels_to_share(&one_each, &truths.outcome.labels, fewest);
    labels.map(|labels| truths.among(&labels))
}

/// With events in under `fewest` persons, a fit would sketch just those. So their times are dealt out anew.
fn unlinked_if_few<'t>(truths: &Truths<'t>, structure: &Structure, fewest: usize, secret: &Secret) -> Truths<'t> {
    let events: Vec<usize> = truths.rows.iter().copied().filter(|&row| truths.values[row] > 0.0).collect();
    let mut values = truths.values.to_vec();
    if structure.count_groups(&events) < fewest {
        values[..truths.rows.len()].shuffle(&mut secret.fresh("times"));
    }
    Truths::new(truths.outcome.clone(), &truths.name, values.into())
}

/// How many of the `persons` a fit rests on. A few events carry it, however many persons have none.
fn informative(truths: &Truths<'_>, persons: usize) -> usize {
    match truths.outcome.task.kind() {
        TargetKind::Duration => {
            persons.min(PERSONS_PER_EVENT * (1 + truths.filled().filter(|&truth| truth > 0.0).count()))
        }
        TargetKind::Quantity | TargetKind::Category => persons,
    }
}

/// Leaves out the rows of a label that fewer than `fewest` persons of the sample have.
fn keep_common_labels(sample: &mut Vec<usize>, truths: &Truths<'_>, persons: &Persons, fewest: usize) {
    if truths.outcome.task.kind() == TargetKind::Category {
        let labelled = sample.iter().map(|&row| (row, truths.values[row] as usize));
        let is_common = persons.common_classes(labelled, truths.outcome.labels.len(), fewest);
        sample.retain(|&row| is_common[truths.values[row] as usize]);
    }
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
