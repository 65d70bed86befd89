//! A copy of what other sites answered, which a member can run on its own rows in private.

use confero_columns::{Cells, Columns};
use confero_net::{Decay, Head, Inputs, Network, Regime};
use confero_smooth::{Guide, Projection};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::{Column, Table};
use confero_task::{ExpectedBaseline, Framing, Horizons, Loss};

use crate::{
    Hyperparameters, ModelError, OnProgress, Teacher, TrainSettings,
    encoding::Encoding,
    ensemble::{EncodedNetwork, check_size},
    hyperparameters::Stream,
    objective::{Objective, lasso_for_copying, means},
    progress::StepCounter,
    recipes::lockstep::{narrow, trainer},
    site_data::SiteData,
    skill::{chances_of_skill, correlation},
    supplement::{Addend, Taught},
    taught_baseline::expected_baseline,
};

/// Answers have no noise, so the network needs no held-out rows, and trains to the end.
const EPOCHS: u64 = 60;
const MOST_STEPS: u64 = 8_000;
const STEPS_PER_REPORT: u64 = 250;
const MOST_ROWS_FOR_SKILL: usize = 5_000;
const BATCH: usize = 64;
const RATE: f32 = 4e-3;
/// The member's regression function is expected to be the consensus, give or take this much of it.
const CONSENSUS_SCALE: f64 = 0.3;
/// It is expected to depart from the consensus by this share of what the teachers do.
const DEPARTURE_SCALE: f64 = 0.35;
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
    /// For hazards `[teachers, the member's horizons]`: the mean log cumulative hazard, or NaN past a teacher's reach.
    pub intercepts: Vec<f64>,
    /// `[teachers]`: how many events each has. Empty but for hazards.
    pub events: Vec<f64>,
}

/// What the teachers expect the mean of some rows' targets to be.
#[derive(Clone, Copy)]
pub(crate) struct Intercept {
    pub mean: f64,
    pub variance: f64,
}

/// How a member's fit is to use a student.
#[derive(Clone, Copy)]
pub(crate) struct Guidance<'a> {
    pub student: &'a Student,
    /// `[teachers]`, with sum 1. They take the place of the lesson's.
    pub weights: &'a [f64],
}

/// A network copies the consensus closely, and one set of smooth features copies all departures from it.
pub struct Student {
    loss: Loss,
    columns: Columns,
    consensus: EncodedNetwork,
    /// It reads the same inputs as the network.
    departures: Projection,
    weights: Vec<f64>,
    /// `[teachers]`: see [`Lesson::intercepts`].
    intercepts: Vec<f64>,
    events: Vec<f64>,
    /// `[teachers][outputs]`: the mean of each one's departure.
    offsets: Vec<Vec<f64>>,
}

impl Student {
    /// `target` is a name that no column of `queries` has.
    pub fn fit(
        queries: &Table,
        target: &str,
        lesson: Lesson,
        settings: &TrainSettings,
        progress: OnProgress<'_>,
    ) -> Result<Self, ModelError> {
        let mut table = queries.clone();
        table.push(target, Column::Numbers(vec![0.0; queries.rows()]))?;
        let outputs = lesson.consensus.len() / queries.rows();
        let recipe = settings.recipe;
        let settings =
            Hyperparameters { noise: Default::default(), p: Some(1e-4), passes: None, batch: BATCH, ..**settings };
        let data = SiteData::new(&table, target, &Framing::NONE, &settings)?;
        let encoding = Encoding::new(&data, recipe.smooth_style());
        check_size(&settings, encoding.width(), Head::Numbers(outputs), 1)?;
        let inputs = encoding.for_training(&data);
        let key = Some(settings.key(Stream::Student)).filter(|_| !recipe.is_linear);
        let project = |functions| Projection::fit(&*inputs, &data.truths.rows, functions, &lesson.consensus, key);
        let (consensus, departures) = rayon::join(
            || match recipe.is_linear {
                true => Ok(project(std::slice::from_ref(&lesson.consensus)).network(&vec![1.0; outputs])),
                false => copy(&lesson, &data.truths.rows, &*inputs, &settings, progress),
            },
            || project(&lesson.departures),
        );
        Ok(Self {
            loss: lesson.loss,
            columns: data.columns.clone(),
            consensus: EncodedNetwork { encoding: encoding.clone(), network: consensus? },
            departures,
            offsets: lesson
                .departures
                .iter()
                .map(|own| moments(own, outputs).map(|(mean, _)| mean).collect())
                .collect(),
            intercepts: lesson.intercepts,
            events: lesson.events,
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

    /// `[teachers]`: the lesson's weights, each times the chance that the teacher has skill on the member's `rows`.
    pub(crate) fn weights_by_skill(&self, data: &SiteData<'_>, rows: &[usize], teachers: &[Teacher]) -> Vec<f64> {
        let rows = evenly(rows, MOST_ROWS_FOR_SKILL);
        let (consensus, departures) = self.copies(data.table, &rows);
        let outputs = data.outputs();
        let targets: Vec<f64> = rows
            .iter()
            .flat_map(|&row| data.objective.head.aims(data.objective.target(data.truths.values[row])))
            .collect();
        let correlation = |departure: &Vec<f64>| {
            let answers: Vec<f64> = departure.iter().zip(&consensus).map(|(own, all)| own + all).collect();
            correlation(&answers, &targets, outputs)
        };
        let correlations: Vec<f64> = departures.iter().map(correlation).collect();
        let chances = chances_of_skill(&correlations, data.structure.count_groups(&rows));
        // Numbers from protected teachers stray by noise that averages away, so their weights go halfway to their
        // sizes.
        let evened = |(weight, teacher): (&f64, &Teacher)| match self.loss {
            Loss::SquaredError => (weight * teacher.rows.max(1) as f64).sqrt(),
            Loss::LogLoss { .. } | Loss::Hazard { .. } => *weight,
        };
        let weights: Vec<f64> = self
            .weights
            .iter()
            .zip(teachers)
            .map(evened)
            .zip(chances)
            .map(|(weight, chance)| weight * chance)
            .collect();
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }
}

impl Guidance<'_> {
    /// `[teachers]`: how much of each departure turns the lesson's consensus into that under the new weights.
    fn changes(&self) -> Vec<f64> {
        self.weights.iter().zip(&self.student.weights).map(|(new, old)| new - old).collect()
    }

    /// The consensus under the new weights, and each teacher's departure from that.
    fn copies(&self, table: &Table, rows: &[usize]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (mut consensus, mut departures) = self.student.copies(table, rows);
        let shift = weighted_sum(&departures, &self.changes());
        consensus.iter_mut().zip(&shift).for_each(|(value, shift)| *value += shift);
        for departure in &mut departures {
            departure.iter_mut().zip(&shift).for_each(|(value, shift)| *value -= shift);
        }
        (consensus, departures)
    }

    /// How far a class's intercept at the member is expected to lie from that in the consensus: as far as the teachers'
    /// do.
    pub(crate) fn intercept_scale(&self) -> f64 {
        let offsets = &self.student.offsets;
        let centre = weighted_sum(offsets, self.weights);
        let square = |own: &[f64]| own.iter().zip(&centre).map(|(own, centre)| (own - centre).powi(2)).sum::<f64>();
        let squares = offsets.iter().zip(self.weights).map(|(own, weight)| weight * square(own));
        (squares.sum::<f64>() / centre.len() as f64).sqrt().hypot(LEAST_INTERCEPT_SCALE)
    }

    /// Of the member's `rows`, where the teachers predict numbers and are enough to tell.
    pub(crate) fn intercept(&self, data: &SiteData<'_>, rows: &[usize]) -> Option<Intercept> {
        let concentration: f64 = self.weights.iter().map(|weight| weight * weight).sum();
        if self.student.loss != Loss::SquaredError
            || self.student.intercepts.is_empty()
            || concentration * FEWEST_TEACHERS_FOR_INTERCEPT > 1.0
        {
            return None;
        }
        let teachers = || self.student.intercepts.iter().zip(self.weights);
        let of_queries: f64 = teachers().map(|(intercept, weight)| weight * intercept).sum();
        let squares: f64 = teachers().map(|(intercept, weight)| weight * (intercept - of_queries).powi(2)).sum();
        let sd = mean_and_sd(rows.iter().map(|&row| data.truths.values[row])).1;
        Some(Intercept {
            mean: of_queries + sd * mean_and_sd(self.copies(data.table, rows).0.into_iter()).0,
            variance: squares / (1.0 - concentration) * (TRUE_SHARE_OF_VARIANCE + concentration),
        })
    }

    /// What the teachers expect of the usual one of the member's `rows`, where they predict hazards. They give `share`
    /// of its score.
    pub(crate) fn baseline(&self, data: &SiteData<'_>, rows: &[usize], share: f64) -> Option<ExpectedBaseline> {
        let Loss::Hazard { horizons } = self.student.loss else { return None };
        let offset = mean_and_sd(self.copies(data.table, rows).0.into_iter()).0;
        let curves: Vec<&[f64]> = self.student.intercepts.chunks(horizons).collect();
        let times = Horizons::of(&data.truths.outcome.labels);
        let events = 1.0
            / self
                .weights
                .iter()
                .zip(&self.student.events)
                .map(|(weight, events)| weight * weight / events)
                .sum::<f64>();
        expected_baseline(&curves, self.weights, &times, offset)
            .map(|it| ExpectedBaseline { events: share * events, ..it })
    }

    pub(crate) fn guides(&self, table: &Table, rows: &[usize]) -> Vec<Guide> {
        let (consensus, mut departures) = self.copies(table, rows);
        for (departure, weight) in departures.iter_mut().zip(self.weights) {
            departure.iter_mut().for_each(|value| *value *= weight.sqrt());
        }
        vec![
            Guide { values: vec![consensus], expected: 1.0, scale: CONSENSUS_SCALE },
            Guide { values: departures, expected: 0.0, scale: DEPARTURE_SCALE },
        ]
    }

    /// The sum of [`Self::guides`] under a fit's weights for them.
    pub(crate) fn weighted(&self, guide_weights: &[Vec<f64>]) -> Taught {
        let Student { columns, consensus, departures, .. } = self.student;
        let slopes = &guide_weights[0];
        let scaled = |(fitted, weight): (&[f64], &f64)| fitted.iter().map(|fitted| fitted * weight.sqrt()).collect();
        let own: Vec<Vec<f64>> = guide_weights[1].chunks_exact(slopes.len()).zip(self.weights).map(scaled).collect();
        let totals = weighted_sum(&own, &vec![1.0; own.len()]);
        let mut weights = Vec::new();
        for (own, change) in own.iter().zip(self.changes()) {
            weights.extend((0..slopes.len()).map(|output| own[output] + change * (slopes[output] - totals[output])));
        }
        let networks =
            [consensus.network.clone().rescaled(slopes, &vec![0.0; slopes.len()]), departures.network(&weights)];
        let addend =
            |network| Addend { weight: 1.0, member: EncodedNetwork { encoding: consensus.encoding.clone(), network } };
        Taught { columns: columns.clone(), addends: networks.map(addend).into() }
    }
}

fn weighted_sum(vectors: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    (0..vectors[0].len())
        .map(|at| vectors.iter().zip(weights).map(|(vector, weight)| weight * vector[at]).sum())
        .collect()
}

/// The mean and the standard deviation of each column of `[rows, outputs]`.
fn moments(values: &[f64], outputs: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..outputs).map(move |output| mean_and_sd(values[output..].iter().step_by(outputs).copied()))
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
