//! All that an attacker sees of one shadow model, as named lists of numbers.

use std::collections::BTreeMap;

use confero_answers::{Answers, FarOut, Profile, Protection, Query, disclosed};
use confero_jobs::{SiteTable, drawn_queries};
use confero_learn::{LearnOptions, Member};
use confero_model::{Model, ModelError, OnProgress, TrainOptions, TrainSettings, Training, shared_part};
use confero_table::Table;
use confero_task::{TargetKind, hazard_of};
use nalgebra::DMatrix;
use serde_json::Value;

use crate::Source;

/// Keeps the logarithm of 0 finite.
const TINY: f64 = 1e-12;
/// What is added to each variance of the queries, in variances of its column, so that the covariance has an inverse.
const RIDGE: f64 = 0.05;

pub(crate) type Signals = BTreeMap<String, Vec<f64>>;

/// Trains as the audited model was trained.
pub(crate) struct Shadows<'a> {
    pub site: &'a SiteTable,
    pub settings: &'a TrainSettings,
    pub protection: Protection,
    /// Those that leave the site.
    pub sources: Vec<Source>,
    pub progress: OnProgress<'a>,
}

/// A part is `None` if that shadow would send nothing.
pub(crate) struct Observation {
    /// The profile, and its answers to the rows that were asked.
    pub told: Option<(Profile, Answers)>,
    pub queries: Option<Table>,
}

impl Shadows<'_> {
    pub fn observe(&self, table: &Table, seed: u64, asked: &Table) -> Result<Observation, ModelError> {
        let settings = &TrainOptions { seed: Some(seed), ..(*self.settings).into() }.check()?;
        let training = Training { table, protection: self.protection, ..self.site.training(settings, self.progress) };
        let site =
            SiteTable { table: table.clone(), translated: None, protection: self.protection, ..self.site.clone() };
        let confidential = site.confidential()?;
        let shared = self.sources.contains(&Source::Answers).then(|| match &confidential {
            Some(rows) => shared_part(&site.name, rows.model().map_err(ModelError::Differential)?),
            None => Model::train(training)?.shared(),
        });
        let told = match shared {
            Some(Ok(shared)) => {
                let answers = shared.answer(Query { rows: asked, uncompared: &[] });
                answers.ok().map(|answers| (shared.profile().clone(), answers))
            }
            Some(Err(ModelError::Stopped)) => return Err(ModelError::Stopped),
            // A half of a small table may have too few persons, classes or times.
            Some(Err(_)) | None => None,
        };
        let options = LearnOptions::default();
        let drawn = drawn_queries(&site, &options, seed, None).ok().flatten();
        let member = Member::new(training, LearnOptions { drawn: drawn.as_ref(), ..options });
        let queries = member.and_then(|member| member.queries(None));
        Ok(Observation { told, queries: queries.ok().map(|queries| queries.table) })
    }
}

/// `[asked rows]` each, on scales on which their noise is about even.
pub(crate) fn of_answers(profile: &Profile, answers: &Answers) -> Signals {
    let logs = |values: &[f64]| values.iter().map(|value| (value + TINY).ln()).collect::<Vec<_>>();
    let mut signals = Signals::new();
    let mut labels = profile.summary.labels();
    // Shadows have horizons of their own, so their curves are compared by their shapes.
    if profile.task().kind() == TargetKind::Duration {
        let curves =
            || answers.mean.chunks(labels.len()).map(|risks| [risks[0], risks[risks.len() - 1]].map(hazard_of));
        let scores = Vec::from_iter(curves().map(|[_, last]| last.ln()));
        let centre = scores.iter().sum::<f64>() / scores.len() as f64;
        signals.insert("score".to_owned(), scores.iter().map(|score| score - centre).collect());
        signals.insert("bend".to_owned(), curves().map(|[first, last]| (last / first).ln()).collect());
        labels = &[];
    } else if labels.is_empty() {
        signals.insert("mean".to_owned(), answers.mean.clone());
    }
    for (position, label) in labels.iter().enumerate() {
        let chances = answers.mean.iter().skip(position).step_by(labels.len());
        let log_odds = chances.map(|chance| ((chance + TINY) / ((1.0 - chance).max(0.0) + TINY)).ln());
        signals.insert(format!("probability of {label}"), log_odds.collect());
    }
    signals.extend(answers.uncertainty.as_deref().map(|values| ("uncertainty".to_owned(), logs(values))));
    signals.extend(answers.log_density.clone().map(|values| ("log-density".to_owned(), values)));
    for (position, scales) in answers.error_scales.iter().flat_map(|scales| scales.columns()).enumerate() {
        signals.insert(format!("error scale {position}"), logs(scales));
    }
    let marked = || answers.far_out.iter().chain(&answers.unseen).flatten();
    let marks =
        |row: usize| marked().filter(|cells: &&FarOut| cells.has(row)).count() as f64 + f64::from(!answers.knows(row));
    signals.insert("marks".to_owned(), (0..answers.mean.len() / profile.summary.width()).map(marks).collect());
    signals
}

/// Each number that a profile tells, by its path.
pub(crate) fn of_profile(profile: &Profile) -> BTreeMap<String, f64> {
    let mut numbers = BTreeMap::new();
    let mut open: Vec<(String, Value)> = disclosed(profile).into_iter().collect();
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Object(fields) => open.extend(fields.into_iter().map(|(key, it)| (format!("{path}/{key}"), it))),
            Value::Array(items) => open.extend((0..).zip(items).map(|(at, it)| (format!("{path}/{at}"), it))),
            leaf => numbers.extend(leaf.as_f64().map(|number| (path, number))),
        }
    }
    numbers
}

/// `[asked rows]` each: how far a row lies from the queries as a whole, and from the nearest. Both are `[rows, axes]`.
pub(crate) fn nearness(queries: &DMatrix<f64>, asked: &DMatrix<f64>) -> Signals {
    let centre = queries.row_mean();
    let centred = |points: &DMatrix<f64>| points.map_with_location(|_, axis, value| value - centre[axis]);
    let (queries, asked) = (centred(queries), centred(asked));
    let covariance =
        queries.tr_mul(&queries) / queries.nrows() as f64 + DMatrix::identity(centre.len(), centre.len()) * RIDGE;
    let whitened = covariance.cholesky().expect("the ridge makes it positive definite").solve(&asked.transpose());
    let to_all = (0..asked.nrows()).map(|row| (asked.row(row).tr_dot(&whitened.column(row)) + TINY).ln());

    // [queries, asked rows]
    let products = &queries * asked.transpose();
    let sizes: Vec<f64> = queries.row_iter().map(|query| query.norm_squared()).collect();
    let to_nearest = products.column_iter().zip(asked.row_iter()).map(|(products, row)| {
        let least = products.iter().zip(&sizes).map(|(product, size)| size - 2.0 * product).fold(f64::MAX, f64::min);
        (least + row.norm_squared()).max(TINY).ln()
    });
    Signals::from([("all".to_owned(), to_all.collect()), ("nearest".to_owned(), to_nearest.collect())])
}

/// The mean and the standard deviation of each axis of `[rows, axes]` queries.
pub(crate) fn moments(queries: &DMatrix<f64>) -> Signals {
    let moments = queries.column_iter().flat_map(|axis| [axis.mean(), axis.variance().sqrt()]);
    Signals::from([("moments".to_owned(), moments.collect())])
}

/// `[runs, values]` for each signal that all of the `runs` have.
pub(crate) fn stacked(runs: &[&Signals]) -> Vec<DMatrix<f64>> {
    let stack = |(name, first): (&String, &Vec<f64>)| {
        let lists: Vec<&Vec<f64>> = runs.iter().map(|run| run.get(name)).collect::<Option<_>>()?;
        Some(DMatrix::from_fn(runs.len(), first.len(), |run, value| lists[run][value]))
    };
    runs.first().into_iter().copied().flatten().filter_map(stack).collect()
}
