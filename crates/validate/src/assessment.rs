//! Errors, calibration and coverage on some rows: all of them, or a subgroup.

use std::collections::BTreeMap;

use confero_baselines::fill_lacking_classes;
use confero_fusion::Predictions;
use confero_learn::{Finding, Gain, Pair};
use serde::Serialize;

use crate::{
    baselines::cross_fitted,
    cases::Cases,
    forecast::{Forecast, Measure, Truth},
    sites::SiteFacts,
    statistics::{Estimate, Sample, mean, slope},
    subgroups::ranks_of,
};

/// The most points of a calibration curve.
const BINS: usize = 10;

/// All that was said of the rows, and what was true.
pub(crate) struct Comparison {
    pub truth: Truth,
    /// The model's is first.
    forecasts: Vec<(Role, String, Forecast)>,
    /// Ascending by level.
    levels: Vec<LevelOutcomes>,
}

/// At one level: `[rows]` each, with `None` for a row that was not asked about.
pub(crate) struct LevelOutcomes {
    level: f64,
    covered_and_size: Vec<Option<(bool, f64)>>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Assessment {
    /// The model, the constant, the linear model, and each site if there are several.
    pub errors: Vec<Errors>,
    pub calibration: Calibration,
    pub coverage: Vec<Coverage>,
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
    #[serde(flatten)]
    pub measures: BTreeMap<Measure, Estimate>,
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
    pub(crate) fn new(level: f64, cases: &Cases, truth: &Truth, rows: &[usize], predictions: &Predictions) -> Self {
        let mut covered_and_size = vec![None; cases.rows()];
        for (place, &row) in rows.iter().enumerate() {
            covered_and_size[row] = Some(truth.covered_and_size(row, predictions, place));
        }
        Self { level, covered_and_size }
    }

    fn is_complete(&self) -> bool {
        self.covered_and_size.iter().all(Option::is_some)
    }

    fn coverage(&self, cases: &Cases, sample: &Sample) -> Coverage {
        let asked = cases.sample(sample.rows.iter().copied().filter(|&row| self.covered_and_size[row].is_some()));
        let outcomes = asked.rows.iter().filter_map(|&row| self.covered_and_size[row]);
        let (covered, sizes): (Vec<f64>, Vec<f64>) = outcomes.map(|(covered, size)| (f64::from(covered), size)).unzip();
        Coverage { level: self.level, rows: covered.len(), share: asked.share(&covered), size: mean(&sizes) }
    }
}

impl Comparison {
    pub(crate) fn new(
        cases: &Cases,
        truth: Truth,
        predictions: &Predictions,
        sites: &[SiteFacts],
        mut levels: Vec<LevelOutcomes>,
    ) -> Self {
        let model = Forecast::of(predictions);
        let width = model.width;
        let [constant, linear] = cross_fitted(cases, &truth);
        let ours = [(Role::Model, model), (Role::Constant, constant), (Role::Linear, linear)];
        let mut forecasts = Vec::from(ours.map(|(role, forecast)| (role, String::new(), forecast)));
        for share in predictions.shares.iter().filter(|_| predictions.shares.len() > 1) {
            let rows = sites.iter().find(|site| site.name == share.site).map_or(1, |site| site.rows);
            let mut values = share.mean.clone();
            values.chunks_mut(width).for_each(|row| fill_lacking_classes(row, rows));
            forecasts.push((Role::Site, share.site.clone(), Forecast { values, width }));
        }
        levels.sort_by(|a, b| a.level.total_cmp(&b.level));
        Self { truth, forecasts, levels }
    }

    pub(crate) fn model(&self) -> &Forecast {
        &self.forecasts[0].2
    }

    /// `[rows]`: 1 where the interval or set at `level` misses the truth. All rows were asked about at that level.
    pub(crate) fn misses(&self, level: f64) -> Vec<f64> {
        let at_level = self.levels.iter().filter(|outcomes| outcomes.level == level);
        at_level.flat_map(|it| it.covered_and_size.iter().flatten()).map(|(covered, _)| f64::from(!covered)).collect()
    }

    /// `[rows]`: what was predicted less what happened.
    pub(crate) fn excesses(&self, sample: &Sample) -> Vec<f64> {
        let (predicted, observed) = self.predicted_and_observed(sample.rows.iter().copied());
        predicted.iter().zip(&observed).map(|(predicted, observed)| predicted - observed).collect()
    }

    pub(crate) fn assess(&self, cases: &Cases, sample: &Sample) -> Assessment {
        let is_whole = sample.rows.len() == cases.rows();
        let errors = |(role, name, forecast): &(Role, String, Forecast)| {
            let measures = self.truth.measures().iter().copied().zip(self.truth.measure(sample, forecast));
            let mut measures: BTreeMap<_, _> = measures.collect();
            if *role == Role::Constant {
                // It ranks no rows, but for the small differences between its folds.
                measures.entry(Measure::Auc).and_modify(|auc| *auc = Estimate::NONE);
            }
            let is_compared = *role != Role::Model && (is_whole || *role != Role::Site);
            let (gain, finding) = is_compared.then(|| self.gain(sample, forecast)).unzip();
            Errors { predictor: *role, site: (*role == Role::Site).then(|| name.clone()), measures, gain, finding }
        };
        // Of a level that only some rows were asked at, a subgroup may hold too few.
        let levels = self.levels.iter().filter(|outcomes| is_whole || outcomes.is_complete());
        Assessment {
            errors: self.forecasts.iter().map(errors).collect(),
            calibration: self.calibration(sample),
            coverage: levels.map(|outcomes| outcomes.coverage(cases, sample)).collect(),
        }
    }

    pub(crate) fn calibration_curve(&self, cases: &Cases) -> Vec<Bin> {
        let (predicted, observed) = self.predicted_and_observed(0..cases.rows());
        let bin = |rows: Vec<usize>| {
            let sample = cases.sample(rows);
            let values = sample.values(|row| observed[row]);
            let observed = match self.truth {
                Truth::Numbers(_) => sample.mean(&values),
                Truth::Classes { .. } => sample.share(&values),
            };
            Bin { rows: values.len(), predicted: mean(&sample.values(|row| predicted[row])), observed }
        };
        ranks_of(cases, &predicted, BINS).into_iter().map(bin).collect()
    }

    fn calibration(&self, sample: &Sample) -> Calibration {
        let (predicted, observed) = self.predicted_and_observed(sample.rows.iter().copied());
        Calibration {
            predicted: mean(&predicted),
            observed: mean(&observed),
            bias: sample.mean(&self.excesses(sample)),
            slope: slope(sample, &predicted, &observed, self.truth.link()),
        }
    }

    fn predicted_and_observed(&self, rows: impl Iterator<Item = usize>) -> (Vec<f64>, Vec<f64>) {
        rows.map(|row| self.truth.predicted_and_observed(row, self.model().row(row))).unzip()
    }

    fn gain(&self, sample: &Sample, base: &Forecast) -> (Estimate, Finding) {
        let [ours, base] = [self.model(), base].map(|forecast| sample.sums(self.truth.losses(sample, forecast)));
        let pairs = (0..sample.groups()).map(|row| Pair { row, seed: 0, ours: ours[row], base: base[row] });
        let gain = match self.truth {
            Truth::Numbers(_) => Gain::of(pairs.collect()),
            Truth::Classes { .. } => Gain::of_means(pairs.collect()),
        };
        (Estimate { value: gain.estimate, lower: gain.lower, upper: gain.upper }, gain.finding)
    }
}

impl Assessment {
    pub(crate) fn of(&self, role: Role) -> &Errors {
        self.errors.iter().find(|errors| errors.predictor == role).expect("every role but a site's is assessed")
    }

    /// What a bias is large or small beside: the RMSE, or the rate of the rarer outcome.
    pub(crate) fn unit_of_bias(&self) -> f64 {
        match self.of(Role::Model).error() {
            (Measure::Rmse, rmse) => rmse.value,
            _ => self.calibration.observed.min(1.0 - self.calibration.observed),
        }
    }

    /// `level` is the one that the validation was asked for.
    pub(crate) fn coverage_at(&self, level: f64) -> &Coverage {
        self.coverage.iter().find(|coverage| coverage.level == level).expect("all rows were asked at that level")
    }
}

impl Errors {
    /// The RMSE or the log loss.
    pub(crate) fn error(&self) -> (Measure, Estimate) {
        self.measures.first_key_value().map(|(measure, error)| (*measure, *error)).expect("there are measures")
    }
}
