//! Regression: one number per row, with an interval.

mod averaging;
mod calibration;
mod component;
mod interval;
mod pooling;
mod summary;

use std::borrow::Cow;

use confero_error_model::HeldOutErrors;
use confero_notice::{Notice, Remedy};
use confero_statistics::mean_and_sd;
use confero_table::{Column, Table};
use rand::Rng;

use super::{Calibration, TargetKind, TargetSummary, TaskDefinition};
use crate::{
    Bounds, Forecast, ForecastColumn, HeldOut, Layout, Loss, Measure, OutputColumn, Pooling, Region, SiteAnswers,
    Statistic, TargetError, ValueKind,
    output::{end, means},
};
pub use calibration::NumberCalibration;
use pooling::{NumberPooling, Regressor};
pub use summary::NumberSummary;

/// The largest truth whose squared errors can be summed.
const LARGEST: f64 = 1e100;

impl Measure {
    pub const MAE: Self = Self {
        key: "mae",
        name: "MAE",
        statistic: Statistic::Mean(|mean, truth| (mean[0] - truth).abs()),
        is_higher_better: false,
    };
    pub const RMSE: Self = Self {
        key: "rmse",
        name: "RMSE",
        statistic: Statistic::RootMean(|mean, truth| (mean[0] - truth).powi(2)),
        is_higher_better: false,
    };
}

const COLUMNS: &[ForecastColumn] = &[
    number("prediction", "The weighted mean of the sites' answers. It is empty if no site answered.").read_by(means),
    number(
        "lower",
        "The interval's lower end. It is unbounded where the sites have too few rows to vouch for the level.",
    )
    .read_by(end::<0>),
    number("upper", "The interval's upper end. It is unbounded where the lower end is.").read_by(end::<1>),
];

const SITE_COLUMNS: &[ForecastColumn] = &[
    OutputColumn::new("mean", ValueKind::Number, "What the site predicts by itself.").read_by(means),
    number("lower", "The lower end of the interval that the site would give alone.")
        .only_in(Layout::Objects)
        .read_by(end::<0>),
    number("upper", "The upper end of the interval that the site would give alone.")
        .only_in(Layout::Objects)
        .read_by(end::<1>),
];

const fn number(name: &'static str, meaning: &'static str) -> OutputColumn {
    OutputColumn::new(name, ValueKind::NumberOrEmpty, meaning)
}

pub(super) struct Regression;

impl TaskDefinition for Regression {
    fn name(&self) -> &'static str {
        "regression"
    }

    fn noun(&self) -> &'static str {
        "numbers"
    }

    fn kind(&self) -> TargetKind {
        TargetKind::Quantity
    }

    fn loss(&self, _: &[String]) -> Loss {
        Loss::SquaredError
    }

    fn read<'a>(&self, name: &str, column: &'a Column) -> Result<(Cow<'a, [f64]>, Vec<String>), TargetError> {
        let Column::Numbers(values) = column else {
            let example: String = column.levels().texts()[0].chars().take(60).collect();
            let cause =
                format!("the target {name:?} must hold numbers, but holds {}s such as {example:?}", column.kind());
            return Err(Notice::new(cause, Remedy::ReadTargetAsNumbers).into());
        };
        if values.iter().any(|value| value.abs() > LARGEST) {
            let cause = format!("the target {name:?} holds numbers too large to square: give it a larger unit");
            return Err(Notice::from(cause).into());
        }
        Ok((values.into(), Vec::new()))
    }

    fn truths_in(&self, table: &Table, name: &str, _: &[String]) -> Result<Vec<f64>, TargetError> {
        Ok(table.column(name)?.numbers().into_owned())
    }

    fn summarise(&self, truths: &[f64], _: &[String], bounds: Bounds) -> TargetSummary {
        let (mean, sd) = mean_and_sd(truths.iter().copied());
        TargetSummary::Regression(NumberSummary { mean, sd, bounds })
    }

    fn join_labels(&self, _: &[&[String]]) -> Result<Vec<String>, Notice> {
        Ok(Vec::new())
    }

    fn calibrate(
        &self,
        summary: &TargetSummary,
        held_out: HeldOut<'_>,
    ) -> Result<(Calibration, HeldOutErrors), Notice> {
        let (calibration, errors) = NumberCalibration::fit(summary.bounds(), held_out)?;
        Ok((Calibration::Regression(calibration), errors))
    }

    fn draw(&self, summary: &TargetSummary, told: SiteAnswers<'_>, rng: &mut dyn Rng) -> Vec<f64> {
        Regressor::new(NumberSummary::of(&**summary), told).draw(rng)
    }

    fn pooling<'a>(
        &self,
        asked: &[&TargetSummary],
        sites: &[(&'a TargetSummary, SiteAnswers<'a>)],
    ) -> Box<dyn Pooling + 'a> {
        let asked: Vec<NumberSummary> = asked.iter().map(|summary| NumberSummary::of(&***summary)).collect();
        Box::new(NumberPooling::new(&asked, sites.iter().map(|&(summary, told)| (NumberSummary::of(&**summary), told))))
    }

    fn reads_all_sites(&self, _: &[&TargetSummary]) -> bool {
        false
    }

    fn unanswered(&self, rows: usize, width: usize) -> Forecast {
        let gaps = vec![f64::NAN; rows];
        Forecast { width, region: Region::Intervals { lower: gaps.clone(), upper: gaps.clone() }, mean: gaps }
    }

    fn error(&self) -> Measure {
        Measure::RMSE
    }

    fn measures(&self) -> &'static [Measure] {
        &[Measure::MAE, Measure::RMSE]
    }

    fn predicted_and_observed(&self, mean: &[f64], truth: f64) -> (f64, f64) {
        (mean[0], truth)
    }

    fn miss(&self, mean: &[f64], truth: f64) -> f64 {
        mean[0] - truth
    }

    fn columns(&self) -> &'static [ForecastColumn] {
        COLUMNS
    }

    fn site_columns(&self) -> &'static [ForecastColumn] {
        SITE_COLUMNS
    }
}
