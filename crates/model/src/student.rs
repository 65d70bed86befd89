//! A copy of what other sites answered, which a member can run on its own rows in private.

use confero_columns::{Cells, Columns};
use confero_net::{Decay, Head, Inputs, Network, Regime};
use confero_smooth::{Guide, Projection};
use confero_statistics::mean_and_sd;
use confero_table::{Column, Table};
use confero_task::{Framing, Loss};

use crate::{
    Hyperparameters, ModelError, OnProgress,
    encoding::{Encoding, Style},
    ensemble::{EncodedNetwork, check_size},
    hyperparameters::Stream,
    objective::{Objective, lasso_for_copying, means},
    progress::StepCounter,
    recipes::lockstep::{narrow, trainer},
    site_data::SiteData,
    supplement::{Addend, Taught},
};

/// Answers have no noise, so the network needs no held-out rows, and trains to the end.
const EPOCHS: u64 = 60;
const MOST_STEPS: u64 = 8_000;
const STEPS_PER_REPORT: u64 = 250;
const BATCH: usize = 64;
const RATE: f32 = 4e-3;
/// The member's regression function is expected to be the consensus, give or take this much of it.
const CONSENSUS_SCALE: f64 = 0.3;
/// It is expected to depart from the consensus by this share of what the teachers do.
const DEPARTURE_SCALE: f64 = 0.25;
/// A class's intercept at the member is expected to differ by this much from the consensus, even where teachers agree.
const LEAST_INTERCEPT_SCALE: f64 = 0.2;
/// The share of the variance among the teachers' intercepts that is taken to be true, and not their own error.
const TRUE_SHARE_OF_VARIANCE: f64 = 0.3;
/// Fewer teachers of equal weight do not show how far intercepts differ.
const FEWEST_TEACHERS_FOR_INTERCEPT: f64 = 2.5;

/// What the teachers said of some queries. Numbers are in units of the standard deviation of the member's target, and
/// have mean 0. Classes are logits, as the member's networks give them.
pub struct Lesson {
    /// The member's.
    pub loss: Loss,
    /// `[queries, outputs]`.
    pub consensus: Vec<f64>,
    /// `[teachers][queries, outputs]`: each teacher's answers less the consensus.
    pub departures: Vec<Vec<f64>>,
    /// `[teachers]`, with sum 1.
    pub weights: Vec<f64>,
    /// `[teachers]`: the mean of each one's answers, in the target's units. Empty for classes, whose logits hold it.
    pub intercepts: Vec<f64>,
}

/// What the teachers expect the mean of some rows' targets to be.
#[derive(Clone, Copy)]
pub(crate) struct Intercept {
    pub mean: f64,
    pub variance: f64,
}

/// A network copies the consensus closely, and one set of smooth features copies all departures from it.
pub struct Student {
    loss: Loss,
    columns: Columns,
    consensus: EncodedNetwork,
    /// It reads the same inputs as the network.
    departures: Projection,
    weights: Vec<f64>,
    intercept_scale: f64,
    /// That of the queries.
    intercept: Option<Intercept>,
}

impl Student {
    /// `target` is a name that no column of `queries` has.
    pub fn fit(
        queries: &Table,
        target: &str,
        lesson: Lesson,
        settings: &Hyperparameters,
        progress: OnProgress<'_>,
    ) -> Result<Self, ModelError> {
        let mut table = queries.clone();
        table.push(target, Column::Numbers(vec![0.0; queries.rows()]))?;
        let outputs = lesson.consensus.len() / queries.rows();
        let settings =
            Hyperparameters { noise: Default::default(), p: Some(1e-4), passes: None, batch: BATCH, ..*settings };
        let data = SiteData::new(&table, target, &Framing::NONE, &settings)?;
        let encoding = Encoding::new(&data, Style::WidelyClipped);
        check_size(&settings, encoding.width(), Head::Numbers(outputs), 1)?;
        let inputs = encoding.for_training(&data);
        let key = settings.key(Stream::Student);
        let (consensus, departures) = rayon::join(
            || copy(&lesson, &data.truths.rows, &*inputs, &settings, progress),
            || Projection::fit(&*inputs, &data.truths.rows, &lesson.departures, &lesson.consensus, key),
        );
        Ok(Self {
            loss: lesson.loss,
            columns: data.columns.clone(),
            consensus: EncodedNetwork { encoding: encoding.clone(), network: consensus? },
            departures,
            intercept_scale: intercept_scale(&lesson, outputs),
            intercept: intercept(&lesson),
            weights: lesson.weights,
        })
    }

    /// The copies of the consensus and of each teacher's departure, for `rows` of `table`.
    fn copies(&self, table: &Table, rows: &[usize]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let cells = Cells::new(&self.columns, table);
        let consensus = self.consensus.outputs(&self.columns, &cells, rows);
        let inputs = self.consensus.encoding.encode(&self.columns, &cells, rows);
        (consensus, self.departures.values(&inputs, &Vec::from_iter(0..rows.len())))
    }

    /// `[teachers][rows, width]`: about what each teacher would answer. Numbers are in the lesson's units.
    pub fn teachers_answers(&self, table: &Table, rows: &[usize]) -> Vec<Vec<f64>> {
        let (consensus, mut answers) = self.copies(table, rows);
        for teacher in &mut answers {
            teacher.iter_mut().zip(&consensus).for_each(|(answer, consensus)| *answer += consensus);
        }
        answers.into_iter().map(|outputs| means(self.loss, outputs)).collect()
    }

    /// How far a class's intercept at the member is expected to lie from that in the consensus.
    pub(crate) fn intercept_scale(&self) -> f64 {
        self.intercept_scale
    }

    /// Of the member's `rows`, where the teachers predict numbers and are enough to tell.
    pub(crate) fn intercept(&self, data: &SiteData<'_>, rows: &[usize]) -> Option<Intercept> {
        let Intercept { mean, variance } = self.intercept?;
        let consensus = self.consensus.outputs(&self.columns, &Cells::new(&self.columns, data.table), rows);
        let sd = mean_and_sd(rows.iter().map(|&row| data.truths.values[row])).1;
        Some(Intercept { mean: mean + sd * mean_and_sd(consensus.into_iter()).0, variance })
    }

    pub(crate) fn guides(&self, table: &Table, rows: &[usize]) -> Vec<Guide> {
        let (consensus, mut departures) = self.copies(table, rows);
        for (departure, weight) in departures.iter_mut().zip(&self.weights) {
            departure.iter_mut().for_each(|value| *value *= weight.sqrt());
        }
        vec![
            Guide { values: vec![consensus], expected: 1.0, scale: CONSENSUS_SCALE },
            Guide { values: departures, expected: 0.0, scale: DEPARTURE_SCALE },
        ]
    }

    /// The sum of [`Self::guides`] under a fit's weights for them.
    pub(crate) fn weighted(&self, guide_weights: &[Vec<f64>]) -> Taught {
        let outputs = guide_weights[0].len();
        let teachers = guide_weights[1].chunks_exact(outputs).zip(&self.weights);
        let weights = teachers.flat_map(|(fitted, weight)| fitted.iter().map(|fitted| fitted * weight.sqrt()));
        let networks = [
            self.consensus.network.clone().rescaled(&guide_weights[0], &vec![0.0; outputs]),
            self.departures.network(&weights.collect::<Vec<_>>()),
        ];
        let addend = |network| Addend {
            weight: 1.0,
            member: EncodedNetwork { encoding: self.consensus.encoding.clone(), network },
        };
        Taught { columns: self.columns.clone(), addends: networks.map(addend).into() }
    }
}

/// The mean and the standard deviation of each column of `[rows, outputs]`.
fn moments(values: &[f64], outputs: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..outputs).map(move |output| mean_and_sd(values[output..].iter().step_by(outputs).copied()))
}

/// The member's intercepts are taken to differ from the consensus as the teachers' do.
fn intercept_scale(lesson: &Lesson, outputs: usize) -> f64 {
    let square = |departure: &[f64]| moments(departure, outputs).map(|(mean, _)| mean * mean).sum::<f64>();
    let squares = lesson.departures.iter().zip(&lesson.weights).map(|(departure, weight)| weight * square(departure));
    (squares.sum::<f64>() / outputs as f64).sqrt().hypot(LEAST_INTERCEPT_SCALE)
}

fn intercept(lesson: &Lesson) -> Option<Intercept> {
    let teachers = || lesson.intercepts.iter().zip(&lesson.weights);
    let mean: f64 = teachers().map(|(intercept, weight)| weight * intercept).sum();
    let concentration: f64 = lesson.weights.iter().map(|weight| weight * weight).sum();
    let among =
        teachers().map(|(intercept, weight)| weight * (intercept - mean).powi(2)).sum::<f64>() / (1.0 - concentration);
    let is_told = !lesson.intercepts.is_empty() && concentration * FEWEST_TEACHERS_FOR_INTERCEPT <= 1.0;
    is_told.then_some(Intercept { mean, variance: among * (TRUE_SHARE_OF_VARIANCE + concentration) })
}

/// A network that gives the consensus.
fn copy(
    lesson: &Lesson,
    rows: &[usize],
    inputs: &dyn Inputs,
    settings: &Hyperparameters,
    progress: OnProgress<'_>,
) -> Result<Network, ModelError> {
    let values = &lesson.consensus;
    let outputs = values.len() / rows.len();
    let (centres, sds): (Vec<f64>, Vec<f64>) = moments(values, outputs).unzip();
    let sd = sds.into_iter().fold(0.0, f64::hypot).max(1e-9);
    let standardise = |(value, centre): (&f64, &f64)| ((value - centre) / sd) as f32;
    let targets: Vec<f32> = values.iter().zip(centres.iter().cycle()).map(standardise).collect();
    let epochs = settings.epochs.unwrap_or(EPOCHS).min(EPOCHS);
    let steps = (epochs * settings.steps_per_epoch(rows.len())).min(MOST_STEPS);
    let regime = Regime {
        batch: BATCH,
        rate: RATE,
        square_decay: 0.999,
        decay: Decay::Decoupled(0.02),
        anneal_steps: Some(steps),
        phase_in_steps: 0,
        lasso: Some(lasso_for_copying(lesson.loss)),
    };
    let stream = Stream::Student as u64;
    let mut trainer =
        trainer(settings, &Objective::numbers(outputs), regime, inputs.width(), narrow(rows), stream, stream);
    let counter = StepCounter::new(steps, progress);
    while counter.steps() < steps {
        let stretch = STEPS_PER_REPORT.min(steps - counter.steps());
        trainer.advance(inputs, &targets, stretch)?;
        counter.add(stretch)?;
    }
    Ok(trainer.network().rescaled(&vec![sd; outputs], &centres))
}
