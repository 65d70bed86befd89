//! A copy of what other sites answered, which a member can run on its own rows in private.

mod guidance;

use confero_columns::{Cells, Columns};
use confero_net::{Decay, Head, Inputs, Network, Regime};
use confero_smooth::Projection;
use confero_statistics::{evenly, mean_and_sd, normalise};
use confero_table::{Column, Table};
use confero_task::{Framing, Loss};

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
};
pub(crate) use guidance::{Guidance, Intercept};

/// Answers have no noise, so the network needs no held-out rows, and trains to the end.
const EPOCHS: u64 = 60;
const MOST_STEPS: u64 = 8_000;
const STEPS_PER_REPORT: u64 = 250;
const MOST_ROWS_FOR_SKILL: usize = 5_000;
const BATCH: usize = 64;
const RATE: f32 = 4e-3;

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
        let mut weights: Vec<f64> = self
            .weights
            .iter()
            .zip(teachers)
            .map(evened)
            .zip(chances)
            .map(|(weight, chance)| weight * chance)
            .collect();
        normalise(&mut weights);
        weights
    }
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
