//! Errors, calibration and coverage on some rows: all of them, or a subgroup.

use confero_learn::{Finding, Gain, Pair};
use confero_task::Measure;
use serde::{Serialize, Serializer};

use crate::{
    calibration::Calibration,
    measures::Reported,
    statistics::{Estimate, Sample},
};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Assessment {
    /// The model, the constant, the linear model, and each site if there are several.
    pub errors: Vec<Errors>,
    pub calibration: Calibration,
    /// Empty for times to an event, whose intervals no truth can test.
    pub coverage: Vec<Coverage>,
    /// Whether nearly all rows have one outcome, so that nothing is found from their losses.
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
pub(crate) struct Coverage {
    pub level: f64,
    pub rows: usize,
    pub share: Estimate,
    /// The mean width of the intervals, which may be infinite, or the mean number of classes in a set.
    pub size: f64,
}

/// The share by which our `measure` is lower than the base's, from what each row adds to them.
pub(crate) fn gain(sample: &Sample, ours: Vec<f64>, base: Vec<f64>, measure: Measure) -> (Estimate, Finding) {
    let [ours, base] = [ours, base].map(|losses| sample.sums(losses));
    let pairs = (0..sample.groups()).map(|row| Pair { row, seed: 0, ours: ours[row], base: base[row] });
    let gain = Gain::of(pairs.collect(), measure);
    (Estimate { value: gain.estimate, lower: gain.lower, upper: gain.upper }, gain.finding)
}

impl Assessment {
    pub(crate) fn of(&self, role: Role) -> &Errors {
        self.errors.iter().find(|errors| errors.predictor == role).expect("every role but a site's is assessed")
    }

    pub(crate) fn coverage_at(&self, level: f64) -> Option<&Coverage> {
        self.coverage.iter().find(|coverage| coverage.level == level)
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
