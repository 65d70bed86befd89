//! Survival: the risk that an event comes by each of some horizons, under right censoring.
//!
//! A predictor gives one score per row, which is the log of a hazard ratio. The calibration adds the baseline, and lets
//! hazards depart from proportion where held-out rows show it. A site's labels are its horizons, and its mean has a
//! risk for each. docs/survival.md has the method.

mod baseline;
mod calibration;
mod concordance;
mod curve;
mod departures;
mod hazard_fit;
mod horizons;
mod measures;
mod pooling;
mod reading;
mod summary;

use std::borrow::Cow;

use confero_error_model::HeldOutErrors;
use confero_notice::Notice;
use confero_table::{Column, Table};
use rand::Rng;

use super::{Calibration, TargetKind, TargetSummary, TaskDefinition};
use crate::{
    Bounds, Forecast, ForecastColumn, HeldOut, Loss, Measure, OutputColumn, Pooling, Region, SiteAnswers, TargetError,
    ValueKind, Values,
    output::{end, means},
};
pub use baseline::Baseline;
pub use calibration::{EventCalibration, ExpectedBaseline, errors_of_scores};
pub use concordance::{concordance, concordant_pairs, in_order_of_ending};
pub use curve::{FollowUp, hazard_of, risk_at, risk_of};
pub use horizons::{FEWEST_AT_RISK, Horizons};
pub use measures::{brier_score, censoring_weights};
use pooling::CurvePooling;
pub use reading::with_signed_times;
pub use summary::LifeTable;

const COLUMNS: &[ForecastColumn] = &[
    per_horizon("risk", "The risk that the event comes by a horizon. It is empty past every site's follow-up.")
        .read_by(means),
    per_horizon("lower", "The lower end of the interval for that risk.").read_by(end::<0>),
    per_horizon("upper", "The upper end of the interval for that risk.").read_by(end::<1>),
    OutputColumn::new("median", ValueKind::NumberOrEmpty, "The time at which the risk reaches one half, if it does.")
        .read_by(medians),
];

const SITE_COLUMNS: &[ForecastColumn] =
    &[per_horizon("mean", "The risk that the site gives by itself. It is empty past its follow-up.").read_by(means)];

const fn per_horizon(name: &'static str, meaning: &'static str) -> OutputColumn {
    OutputColumn::new(name, ValueKind::PerHorizon, meaning)
}

fn medians<'a>(forecast: &'a Forecast, labels: &[String]) -> Values<'a> {
    let horizons = Horizons::parse(labels).ok();
    let median = |risks| Some(horizons.as_ref()?.time(curve::median_position(risks)?));
    Values::Numbers(forecast.mean.chunks(forecast.width).map(|risks| median(risks).unwrap_or(f64::NAN)).collect())
}

pub(super) struct Survival;

impl TaskDefinition for Survival {
    fn name(&self) -> &'static str {
        "survival"
    }

    fn noun(&self) -> &'static str {
        "times to an event"
    }

    fn kind(&self) -> TargetKind {
        TargetKind::Duration
    }

    fn loss(&self, labels: &[String]) -> Loss {
        Loss::Hazard { horizons: labels.len() }
    }

    /// The column holds [signed times](with_signed_times).
    fn read<'a>(&self, name: &str, column: &'a Column) -> Result<(Cow<'a, [f64]>, Vec<String>), TargetError> {
        let times = column.numbers();
        let filled: Vec<f64> = times.iter().copied().filter(|time| !time.is_nan()).collect();
        let horizons = match filled.is_empty() {
            true => return Err(TargetError::Empty(name.to_owned())),
            false => Horizons::for_training(&filled).map_err(|cause| cause.at(format_args!("the target {name:?}")))?,
        };
        Ok((times.iter().map(|&time| horizons.position(time)).collect(), horizons.labels()))
    }

    fn truths_in(&self, table: &Table, name: &str, labels: &[String]) -> Result<Vec<f64>, TargetError> {
        let horizons = Horizons::parse(labels)?;
        Ok(table.column(name)?.numbers().iter().map(|&time| horizons.position(time)).collect())
    }

    fn relabelled_truths(&self, truths: &[f64], own: &[String], labels: &[String]) -> Option<Vec<f64>> {
        let (own, horizons) = (Horizons::of(own), Horizons::parse(labels).ok()?);
        Some(truths.iter().map(|&truth| horizons.position(own.time(truth))).collect())
    }

    fn labels_to_share(&self, truths: &[f64], labels: &[String], fewest: usize) -> Option<Vec<String>> {
        let own = Horizons::of(labels);
        let times: Vec<f64> = truths.iter().map(|&truth| own.time(truth)).collect();
        // A position gives its time back only to within rounding.
        let times: Vec<f64> = times.iter().filter_map(|time| format!("{time:.11e}").parse().ok()).collect();
        Some(Horizons::for_sharing(&times, fewest).ok()?.labels())
    }

    fn summarise(&self, truths: &[f64], labels: &[String], _: Bounds) -> TargetSummary {
        TargetSummary::Survival(LifeTable::of(truths, labels))
    }

    fn join_labels(&self, lists: &[&[String]]) -> Result<Vec<String>, Notice> {
        Ok(Horizons::parse(lists.iter().copied().flatten())?.labels())
    }

    fn calibrate(
        &self,
        summary: &TargetSummary,
        held_out: HeldOut<'_>,
    ) -> Result<(Calibration, HeldOutErrors), Notice> {
        let (calibration, errors) = EventCalibration::fit(&**summary, held_out)?;
        Ok((Calibration::Survival(calibration), errors))
    }

    fn draw(&self, summary: &TargetSummary, told: SiteAnswers<'_>, rng: &mut dyn Rng) -> Vec<f64> {
        let TargetSummary::Survival(table) = summary else { return Vec::new() };
        told.mean.chunks(summary.width()).map(|risks| table.draw(risks, rng)).collect()
    }

    fn pooling<'a>(
        &self,
        _: &[&TargetSummary],
        sites: &[(&'a TargetSummary, SiteAnswers<'a>)],
    ) -> Box<dyn Pooling + 'a> {
        Box::new(CurvePooling::new(sites.iter().map(|&(summary, told)| (&**summary, told)).collect()))
    }

    fn reads_all_sites(&self, _: &[&TargetSummary]) -> bool {
        false
    }

    fn unanswered(&self, rows: usize, width: usize) -> Forecast {
        let gaps = vec![f64::NAN; rows * width];
        Forecast { width, region: Region::Bands { lower: gaps.clone(), upper: gaps.clone() }, mean: gaps }
    }

    /// A horizon between two of its own is read off the curve, and one past them gets no number.
    fn relabelled(&self, forecast: Forecast, own: &[String], all: &[String], _: f64) -> Forecast {
        if own == all {
            return forecast;
        }
        let (Ok(own), Ok(all)) = (Horizons::parse(own), Horizons::parse(all)) else {
            return self.unanswered(forecast.rows(), all.len().max(1));
        };
        let positions: Vec<f64> = all.times().iter().map(|&time| own.position(time)).collect();
        let read = |cells: &[f64]| -> Vec<f64> {
            cells.chunks(forecast.width).flat_map(|risks| positions.iter().map(|&at| risk_at(risks, at))).collect()
        };
        let region = match &forecast.region {
            Region::Bands { lower, upper } => Region::Bands { lower: read(lower), upper: read(upper) },
            _ => Region::Unstated,
        };
        Forecast { width: positions.len(), mean: read(&forecast.mean), region }
    }

    fn error(&self) -> Measure {
        Measure::EVENT_LOG_LOSS
    }

    fn measures(&self) -> &'static [Measure] {
        &[Measure::EVENT_LOG_LOSS, Measure::EVENT_BRIER, Measure::CONCORDANCE]
    }

    fn predicted_and_observed(&self, mean: &[f64], truth: f64) -> (f64, f64) {
        measures::expected_and_observed(mean, truth)
    }

    fn miss(&self, mean: &[f64], truth: f64) -> f64 {
        let (expected, observed) = measures::expected_and_observed(mean, truth);
        expected - observed
    }

    fn columns(&self) -> &'static [ForecastColumn] {
        COLUMNS
    }

    fn site_columns(&self) -> &'static [ForecastColumn] {
        SITE_COLUMNS
    }
}
