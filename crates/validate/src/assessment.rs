//! Errors, calibration and coverage on some rows: all of them, or a subgroup.

use confero_baselines::fill_lacking_classes;
use confero_fusion::Predictions;
use confero_learn::{Finding, Gain, Pair};
use confero_task::{Forecast, Held, Truths};
use serde::{Serialize, Serializer};

use crate::{
    baselines::cross_fitted,
    cases::Cases,
    measures::{AUC, Reported, losses},
    sites::SiteFacts,
    statistics::{Estimate, FEWEST_EVENTS, Sample, Scale, events_among, influences, mean, slope},
    subgroups::ranks_of,
    tasks::card,
};

/// The most points of a calibration curve.
const BINS: usize = 10;

/// All that was said of the rows, and what was true.
pub(crate) struct Comparison {
    pub truths: Truths<'static>,
    /// The class whose probability calibration judges.
    positive: Option<usize>,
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

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Assessment {
    /// The model, the constant, the linear model, and each site if there are several.
    pub errors: Vec<Errors>,
    pub calibration: Calibration,
    pub coverage: Vec<Coverage>,
    /// What a bias is large or small beside: the error, or for a probability the rate of the rarer outcome.
    #[serde(skip)]
    pub unit_of_bias: f64,
    /// Whether nearly all rows have one class, so that nothing is found from their losses.
    #[serde(skip)]
    pub has_few_events: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Model,
    Constant,
    Linear,
    Site,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Errors {
    pub predictor: Role,
    pub site: Option<String>,
    /// The task's error is first.
    #[serde(flatten, serialize_with = "by_key")]
    pub measures: Vec<(&'static Reported, Estimate)>,
    /// The share by which the model's error is lower than this one's. A subgroup has none for a site.
    pub gain: Option<Estimate>,
    pub finding: Option<Finding>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Calibration {
    /// Means.
    pub predicted: f64,
    pub observed: f64,
    /// The first less the second.
    pub bias: Estimate,
    pub slope: Estimate,
}

/// Rows with like predictions.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bin {
    pub rows: usize,
    pub predicted: f64,
    pub observed: Estimate,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Coverage {
    pub level: f64,
    pub rows: usize,
    pub share: Estimate,
    /// The mean width of the intervals, which may be infinite, or the mean number of classes in a set.
    pub size: f64,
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
        positive: Option<usize>,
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
            alone.mean.chunks_mut(alone.width).for_each(|row| fill_lacking_classes(row, rows));
            forecasts.push((Role::Site, share.site.clone(), alone));
        }
        levels.sort_by(|a, b| a.level.total_cmp(&b.level));
        Self { truths, positive, forecasts, levels }
    }

    pub(crate) fn model(&self) -> &Forecast {
        &self.forecasts[0].2
    }

    /// `[rows]`: 1 where the interval or set at `level` misses the truth. All rows were asked about at that level.
    pub(crate) fn misses(&self, level: f64) -> Vec<f64> {
        let at_level = self.levels.iter().filter(|outcomes| outcomes.level == level);
        at_level.flat_map(|it| it.held.iter().flatten()).map(|held| f64::from(!held.has_truth)).collect()
    }

    /// `[rows]`: what was predicted less what happened.
    pub(crate) fn excesses(&self, sample: &Sample) -> Vec<f64> {
        let (predicted, observed) = self.predicted_and_observed(sample.rows.iter().copied());
        predicted.iter().zip(&observed).map(|(predicted, observed)| predicted - observed).collect()
    }

    /// For probabilities: how often the rarer outcome was expected or happened, whichever is more.
    pub(crate) fn most_events(&self, sample: &Sample) -> Option<f64> {
        let (predicted, observed) = self.predicted_and_observed(sample.rows.iter().copied());
        let rarer = |values: &[f64]| mean(values).min(1.0 - mean(values)) * values.len() as f64;
        (self.scale() == Scale::Probability).then(|| rarer(&predicted).max(rarer(&observed)))
    }

    /// For probabilities, `[rows]`: the loss less the one that the model expects of itself.
    pub(crate) fn surprises(&self) -> Option<Vec<f64>> {
        let error = self.truths.outcome.task.error();
        let surprise = |(row, &truth): (usize, &f64)| {
            let chances = self.model().row(row);
            let expected =
                chances.iter().enumerate().map(|(class, chance)| chance * error.of_row(chances, class as f64));
            error.of_row(chances, truth) - expected.sum::<f64>()
        };
        (self.scale() == Scale::Probability).then(|| self.truths.values.iter().enumerate().map(surprise).collect())
    }

    pub(crate) fn assess(&self, cases: &Cases, sample: &Sample) -> Assessment {
        let is_whole = sample.rows.len() == cases.rows();
        let classes = sample.rows.iter().map(|&row| self.truths.values[row] as usize);
        let has_few_events = self.scale() == Scale::Probability && events_among(classes) < FEWEST_EVENTS;
        let errors = |(role, name, forecast): &(Role, String, Forecast)| {
            let estimate = |&measure: &&'static Reported| {
                // A constant ranks no rows, but for the small differences between its folds.
                let is_void = *role == Role::Constant && measure.key == AUC.key;
                (measure, if is_void { Estimate::NONE } else { measure.estimate(sample, forecast, &self.truths) })
            };
            let measures = card(self.truths.outcome.task).measures.iter().map(estimate).collect();
            let is_compared = *role != Role::Model && (is_whole || *role != Role::Site);
            let (gain, finding) = is_compared.then(|| self.gain(sample, forecast)).unzip();
            let finding = finding.map(|finding| if has_few_events { Finding::NoClearGain } else { finding });
            Errors { predictor: *role, site: (*role == Role::Site).then(|| name.clone()), measures, gain, finding }
        };
        // Of a level that only some rows were asked at, a subgroup may hold too few.
        let levels = self.levels.iter().filter(|outcomes| is_whole || outcomes.is_complete());
        let errors: Vec<Errors> = self.forecasts.iter().map(errors).collect();
        let calibration = self.calibration(sample);
        let unit_of_bias = match self.scale() {
            Scale::TargetUnits => errors[0].error().value,
            Scale::Probability => calibration.observed.min(1.0 - calibration.observed),
        };
        let coverage = levels.map(|outcomes| outcomes.coverage(cases, sample)).collect();
        Assessment { errors, calibration, coverage, unit_of_bias, has_few_events }
    }

    pub(crate) fn calibration_curve(&self, cases: &Cases) -> Vec<Bin> {
        let (predicted, observed) = self.predicted_and_observed(0..cases.rows());
        let bin = |rows: Vec<usize>| {
            let sample = cases.sample(rows);
            let values = sample.values(|row| observed[row]);
            let observed = match self.scale() {
                Scale::TargetUnits => sample.mean(&values),
                Scale::Probability => sample.share(&values),
            };
            Bin { rows: values.len(), predicted: mean(&sample.values(|row| predicted[row])), observed }
        };
        ranks_of(cases, &predicted, BINS).into_iter().map(bin).collect()
    }

    fn calibration(&self, sample: &Sample) -> Calibration {
        let (predicted, observed) = self.predicted_and_observed(sample.rows.iter().copied());
        let excesses = self.excesses(sample);
        let mut variance = sample.variance(influences(&excesses));
        let mut slope = slope(sample, &predicted, &observed, self.scale());
        if self.scale() == Scale::Probability {
            // Rows without events vary little, so the variance is at least that of draws from the model.
            let rows = excesses.len() as f64;
            variance = variance.max(predicted.iter().map(|chance| chance * (1.0 - chance)).sum::<f64>() / rows.powi(2));
            if events_among(observed.iter().map(|&observed| observed as usize)) < FEWEST_EVENTS {
                slope = Estimate::NONE;
            }
        }
        let bias = sample.with_variance(mean(&excesses), variance);
        Calibration { predicted: mean(&predicted), observed: mean(&observed), bias, slope }
    }

    fn predicted_and_observed(&self, rows: impl Iterator<Item = usize>) -> (Vec<f64>, Vec<f64>) {
        let Truths { outcome, values, .. } = &self.truths;
        let pair = |row: usize| match self.positive {
            Some(class) => (self.model().row(row)[class], f64::from(values[row] as usize == class)),
            None => outcome.task.predicted_and_observed(self.model().row(row), values[row]),
        };
        rows.map(pair).unzip()
    }

    fn scale(&self) -> Scale {
        card(self.truths.outcome.task).scale
    }

    fn gain(&self, sample: &Sample, base: &Forecast) -> (Estimate, Finding) {
        let [ours, base] = [self.model(), base].map(|forecast| sample.sums(losses(sample, forecast, &self.truths)));
        let pairs = (0..sample.groups()).map(|row| Pair { row, seed: 0, ours: ours[row], base: base[row] });
        let gain = Gain::of(pairs.collect(), self.truths.outcome.task.error());
        (Estimate { value: gain.estimate, lower: gain.lower, upper: gain.upper }, gain.finding)
    }
}

impl Assessment {
    pub(crate) fn of(&self, role: Role) -> &Errors {
        self.errors.iter().find(|errors| errors.predictor == role).expect("every role but a site's is assessed")
    }

    /// `level` is the one that the validation was asked for.
    pub(crate) fn coverage_at(&self, level: f64) -> &Coverage {
        self.coverage.iter().find(|coverage| coverage.level == level).expect("all rows were asked at that level")
    }
}

impl Errors {
    /// The task's own.
    pub(crate) fn error(&self) -> Estimate {
        self.measures[0].1
    }

    pub(crate) fn of(&self, measure: &Reported) -> Estimate {
        self.measures.iter().find(|(own, _)| own.key == measure.key).map_or(Estimate::NONE, |(_, estimate)| *estimate)
    }
}

fn by_key<S: Serializer>(measures: &[(&Reported, Estimate)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(measures.iter().map(|(measure, estimate)| (measure.key, estimate)))
}
