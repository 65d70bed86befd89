//! Classification: a probability for each class, and a set of classes that should hold the true one.
//!
//! A site's mean is that of the one-hot target, over the classes that it knows. docs/classes.md has the method.

mod calibration;
mod classes;
mod completion;
mod measures;
mod notes;
mod pooling;
mod reading;
mod sets;
mod tempering;

use std::borrow::Cow;

use confero_error_model::HeldOutErrors;
use confero_notice::Notice;
use confero_statistics::class_counts;
use confero_table::{Column, Table};
use rand::{Rng, RngExt};

use super::{Calibration, TargetKind, TargetSummary, TaskDefinition};
use crate::{
    Bounds, Forecast, ForecastColumn, HeldOut, Loss, Measure, OutputColumn, Pooling, Region, SiteAnswers, TargetError,
    ValueKind, Values, label_positions, output::means,
};
pub use calibration::ClassCalibration;
pub use classes::{CLASS_SEPARATOR, Classes, MOST_CLASSES, likeliest};
pub use completion::{ClassAnswers, complete_classes};
use pooling::ClassPooling;
pub(super) use reading::holds_words;
pub use tempering::Tempering;

const COLUMNS: &[ForecastColumn] = &[
    OutputColumn::new("prediction", ValueKind::Text, "The likeliest class. It is empty if no site answered.")
        .read_by(likeliest_classes),
    OutputColumn::new("probability", ValueKind::PerLabel, "The probability of a class. Those of a row sum to 1.")
        .read_by(means),
    OutputColumn::new(
        "set",
        ValueKind::Text,
        "The classes that should hold the true one at the level, joined by `|`. The likeliest is always among them.",
    )
    .read_by(joined_sets),
];

const SITE_COLUMNS: &[ForecastColumn] = &[OutputColumn::new(
    "mean",
    ValueKind::PerLabel,
    "The probability that the site gives a class by itself. It is empty if the site lacks the class.",
)
.read_by(means)];

fn likeliest_classes<'a>(forecast: &'a Forecast, classes: &[String]) -> Values<'a> {
    let name =
        |row| if forecast.is_answered(row) { classes[likeliest(forecast.row(row))].clone() } else { String::new() };
    Values::Texts((0..forecast.rows()).map(name).collect())
}

fn joined_sets<'a>(forecast: &'a Forecast, classes: &[String]) -> Values<'a> {
    let joined = |set: &[bool]| {
        let members = classes.iter().zip(set).filter(|(_, is_in)| **is_in);
        members.map(|(class, _)| class.as_str()).collect::<Vec<_>>().join(CLASS_SEPARATOR)
    };
    Values::Texts(forecast.sets().chunks(forecast.width).map(joined).collect())
}

pub(super) struct Classification;

impl TaskDefinition for Classification {
    fn name(&self) -> &'static str {
        "classification"
    }

    fn noun(&self) -> &'static str {
        "classes"
    }

    fn kind(&self) -> TargetKind {
        TargetKind::Category
    }

    fn loss(&self, labels: &[String]) -> Loss {
        Loss::LogLoss { classes: labels.len() }
    }

    fn read<'a>(&self, name: &str, column: &'a Column) -> Result<(Cow<'a, [f64]>, Vec<String>), TargetError> {
        let classes = reading::classes_in(name, column)?;
        Ok((reading::positions(column, &classes).into(), classes))
    }

    fn truths_in(&self, table: &Table, name: &str, labels: &[String]) -> Result<Vec<f64>, TargetError> {
        Ok(reading::positions(reading::as_trained(table, name, labels).column(name)?, labels))
    }

    fn relabelled_truths(&self, truths: &[f64], own: &[String], labels: &[String]) -> Option<Vec<f64>> {
        let positions: Vec<usize> = label_positions(own, labels).into_iter().collect::<Option<_>>()?;
        Some(
            truths.iter().map(|&truth| if truth.is_nan() { truth } else { positions[truth as usize] as f64 }).collect(),
        )
    }

    fn summarise(&self, truths: &[f64], labels: &[String], _: Bounds) -> TargetSummary {
        let counts = class_counts(truths.iter().map(|&truth| truth as usize), labels.len());
        TargetSummary::Classification(Classes { names: labels.to_vec(), counts })
    }

    fn join_labels(&self, lists: &[&[String]]) -> Result<Vec<String>, Notice> {
        classes::joined_names(lists)
    }

    fn calibrate(
        &self,
        summary: &TargetSummary,
        held_out: HeldOut<'_>,
    ) -> Result<(Calibration, HeldOutErrors), Notice> {
        let (calibration, errors) = ClassCalibration::fit(&Classes::of(&**summary), held_out)?;
        Ok((Calibration::Classification(calibration), errors))
    }

    fn draw(&self, summary: &TargetSummary, told: SiteAnswers<'_>, rng: &mut dyn Rng) -> Vec<f64> {
        let of_row = |probabilities: &[f64]| {
            let mut left: f64 = rng.random();
            let is_reached = |probability: &f64| {
                left -= probability;
                left < 0.0
            };
            probabilities.iter().position(is_reached).unwrap_or(probabilities.len() - 1) as f64
        };
        told.mean.chunks(summary.width()).map(of_row).collect()
    }

    fn pooling<'a>(
        &self,
        _: &[&TargetSummary],
        sites: &[(&'a TargetSummary, SiteAnswers<'a>)],
    ) -> Box<dyn Pooling + 'a> {
        Box::new(ClassPooling::new(sites.iter().map(|&(summary, told)| (Classes::of(&**summary), told)).collect()))
    }

    /// A site that lacks a class is given the word of all others on it.
    fn reads_all_sites(&self, summaries: &[&TargetSummary]) -> bool {
        summaries.windows(2).any(|pair| pair[0].labels() != pair[1].labels())
    }

    fn unanswered(&self, rows: usize, width: usize) -> Forecast {
        Forecast { width, mean: vec![f64::NAN; rows * width], region: Region::Sets(vec![false; rows * width]) }
    }

    fn notes(&self, forecast: &Forecast, labels: &[String], has_absent_sites: bool) -> Vec<String> {
        notes::empty_probabilities(forecast, labels, has_absent_sites)
    }

    fn error(&self) -> Measure {
        Measure::LOG_LOSS
    }

    fn measures(&self) -> &'static [Measure] {
        &[Measure::LOG_LOSS, Measure::BRIER, Measure::ACCURACY, Measure::AUC, Measure::CALIBRATION_ERROR]
    }

    fn predicted_and_observed(&self, mean: &[f64], truth: f64) -> (f64, f64) {
        measures::event(mean, truth)
    }

    fn miss(&self, mean: &[f64], truth: f64) -> f64 {
        measures::shortfall(mean, truth)
    }

    fn columns(&self) -> &'static [ForecastColumn] {
        COLUMNS
    }

    fn site_columns(&self) -> &'static [ForecastColumn] {
        SITE_COLUMNS
    }
}
