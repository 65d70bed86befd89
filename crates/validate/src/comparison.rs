//! The model's forecasts beside the baselines', the sites' and the truths, from which any rows can be assessed.

use confero_baselines::fill_lacking_classes;
use confero_fusion::Predictions;
use confero_learn::Finding;
use confero_task::{Forecast, Held, Measure, TargetKind, Truths};

use crate::{
    assessment::{Assessment, Coverage, Errors, Role, gain},
    baselines::cross_fitted,
    calibration::{Bin, Pairs},
    cases::Cases,
    measures::{Reported, losses},
    sites::SiteFacts,
    statistics::{Estimate, Events, FEWEST_EVENTS, Sample, events_among, mean},
    subgroups::ranks_of,
    tasks::card,
};

/// The most points of a calibration curve.
const BINS: usize = 10;

/// All that was said of the rows, and what was true.
pub(crate) struct Comparison {
    pub truths: Truths<'static>,
    /// The class or the horizon whose probability calibration and decisions are about.
    pub event: Option<usize>,
    /// The model's is first.
    forecasts: Vec<(Role, String, Forecast)>,
    /// Ascending by level.
    levels: Vec<LevelOutcomes>,
}

/// At one level: `[rows]` each, with `None` for a row that was not asked about.
pub(crate) struct LevelOutcomes {
    level: f64,
    held: Vec<Option<Held>>,
}

impl LevelOutcomes {
    /// `predictions` are those of `rows`.
    pub(crate) fn new(
        level: f64,
        cases: &Cases,
        truths: &Truths<'_>,
        rows: &[usize],
        predictions: &Predictions,
    ) -> Self {
        let mut held = vec![None; cases.rows()];
        for (place, &row) in rows.iter().enumerate() {
            held[row] = predictions.forecast.held(place, truths.values[row]);
        }
        Self { level, held }
    }

    fn is_complete(&self) -> bool {
        self.held.iter().all(Option::is_some)
    }

    fn coverage(&self, cases: &Cases, sample: &Sample) -> Coverage {
        let asked = cases.sample(sample.rows.iter().copied().filter(|&row| self.held[row].is_some()));
        let outcomes = asked.rows.iter().filter_map(|&row| self.held[row]);
        let (covered, sizes): (Vec<f64>, Vec<f64>) =
            outcomes.map(|held| (f64::from(held.has_truth), held.size)).unzip();
        Coverage { level: self.level, rows: covered.len(), share: asked.share(&covered), size: mean(&sizes) }
    }
}

impl Comparison {
    pub(crate) fn new(
        cases: &Cases,
        truths: Truths<'static>,
        event: Option<usize>,
        predictions: &Predictions,
        sites: &[SiteFacts],
        mut levels: Vec<LevelOutcomes>,
    ) -> Self {
        let [constant, linear] = cross_fitted(cases, &truths);
        let ours = [(Role::Model, predictions.forecast.clone()), (Role::Constant, constant), (Role::Linear, linear)];
        let mut forecasts = Vec::from(ours.map(|(role, forecast)| (role, String::new(), forecast)));
        for share in predictions.shares.iter().filter(|_| predictions.shares.len() > 1) {
            let rows = sites.iter().find(|site| site.name == share.site).map_or(1, |site| site.rows);
            let mut alone = Forecast::of_means(share.alone.mean.clone(), share.alone.width);
            match truths.outcome.task.kind() {
                // Its follow-up ends before a horizon.
                TargetKind::Duration if alone.mean.iter().any(|risk| risk.is_nan()) => continue,
                _ => alone.mean.chunks_mut(alone.width).for_each(|row| fill_lacking_classes(row, rows)),
            }
            forecasts.push((Role::Site, share.site.clone(), alone));
        }
        levels.sort_by(|a, b| a.level.total_cmp(&b.level));
        Self { truths, event, forecasts, levels }
    }

    /// Of a model alone, for the first class or horizon.
    #[cfg(test)]
    pub(crate) fn of_model(truths: Truths<'static>, model: Forecast) -> Self {
        Self { truths, event: Some(0), forecasts: vec![(Role::Model, String::new(), model)], levels: Vec::new() }
    }

    pub(crate) fn model(&self) -> &Forecast {
        &self.forecasts[0].2
    }

    /// `[sample rows]`: 1 where the interval or set at `level` misses the truth.
    pub(crate) fn misses(&self, sample: &Sample, level: f64) -> Vec<f64> {
        let at_level = self.levels.iter().find(|outcomes| outcomes.level == level);
        sample.values(|row| f64::from(at_level.and_then(|it| it.held[row]).is_some_and(|held| !held.has_truth)))
    }

    /// Whether each row has the class at position `output`, or had the event by that horizon.
    pub(crate) fn events(&self, sample: &Sample, output: usize) -> Events {
        let truths = sample.values(|row| self.truths.values[row]);
        match self.kind() {
            TargetKind::Duration => Events::by(&truths, output as f64 + 1.0),
            _ => Events::known(truths.iter().map(|&truth| truth as usize == output)),
        }
    }

    /// What was predicted and what happened: of one class or horizon, or else as the task has it.
    pub(crate) fn pairs(&self, sample: &Sample, output: Option<usize>) -> Pairs {
        if let Some(output) = output {
            let events = self.events(sample, output);
            let predicted = sample.values(|row| self.model().row(row)[output]);
            return Pairs { predicted, observed: events.observed(), events: Some(events.count_rarer()) };
        }
        let Truths { outcome, values, .. } = &self.truths;
        let pairs =
            sample.rows.iter().map(|&row| outcome.task.predicted_and_observed(self.model().row(row), values[row]));
        let (predicted, observed): (Vec<f64>, Vec<f64>) = pairs.unzip();
        let events =
            (self.kind() == TargetKind::Category).then(|| events_among(observed.iter().map(|&it| it as usize)));
        Pairs { predicted, observed, events }
    }

    /// For probabilities, `[sample rows]`: the loss that the model expects of itself.
    pub(crate) fn expected_losses(&self, sample: &Sample) -> Option<Vec<f64>> {
        let expected: fn(&[f64]) -> f64 = match self.kind() {
            TargetKind::Quantity => return None,
            TargetKind::Category => |chances| {
                let losses =
                    chances.iter().zip(0..).map(|(it, class)| it * Measure::LOG_LOSS.of_row(chances, f64::from(class)));
                losses.sum()
            },
            TargetKind::Duration => {
                |risks| risks.iter().map(|risk| risk * (1.0 - risk)).sum::<f64>() / risks.len() as f64
            }
        };
        Some(sample.values(|row| expected(self.model().row(row))))
    }

    pub(crate) fn assess(&self, cases: &Cases, sample: &Sample) -> Assessment {
        let is_whole = sample.rows.len() == cases.rows();
        let truths = || sample.rows.iter().map(|&row| self.truths.values[row]);
        let events = match self.kind() {
            TargetKind::Quantity => usize::MAX,
            TargetKind::Category => events_among(truths().map(|truth| truth as usize)),
            TargetKind::Duration => truths().filter(|truth| (0.0..=self.model().width as f64).contains(truth)).count(),
        };
        let has_few_events = events < FEWEST_EVENTS;
        let ours = losses(sample, self.model(), &self.truths);
        let errors = |(role, name, forecast): &(Role, String, Forecast)| {
            let estimate = |&measure: &&'static Reported| {
                // A constant ranks no rows, but for the small differences between its folds.
                let is_void = *role == Role::Constant && measure.is_of_ranks();
                (measure, if is_void { Estimate::NONE } else { measure.estimate(sample, forecast, &self.truths) })
            };
            let measures = card(self.truths.outcome.task).measures.iter().map(estimate).collect();
            let is_compared = *role != Role::Model && (is_whole || *role != Role::Site) && !mean(&ours).is_nan();
            let error = self.truths.outcome.task.error();
            let (gain, finding) =
                is_compared.then(|| gain(sample, ours.clone(), losses(sample, forecast, &self.truths), error)).unzip();
            let finding = finding.map(|finding| if has_few_events { Finding::NoClearGain } else { finding });
            Errors { predictor: *role, site: (*role == Role::Site).then(|| name.clone()), measures, gain, finding }
        };
        // Of a level that only some rows were asked at, a subgroup may hold too few.
        let levels = self.levels.iter().filter(|outcomes| is_whole || outcomes.is_complete());
        Assessment {
            errors: self.forecasts.iter().map(errors).collect(),
            calibration: self.pairs(sample, self.event).calibration(sample),
            coverage: levels.map(|outcomes| outcomes.coverage(cases, sample)).collect(),
            has_few_events,
        }
    }

    /// A band whose follow-up ends before the horizon is left out.
    pub(crate) fn calibration_curve(&self, cases: &Cases, all: &Sample) -> Vec<Bin> {
        let bands =
            ranks_of(cases, &self.pairs(all, self.event).predicted, BINS).into_iter().map(|rows| cases.sample(rows));
        bands.map(|band| self.pairs(&band, self.event).bin(&band)).filter(|bin| !bin.observed.value.is_nan()).collect()
    }

    fn kind(&self) -> TargetKind {
        self.truths.outcome.task.kind()
    }
}
