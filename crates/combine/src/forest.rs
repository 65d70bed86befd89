//! One measure at every site and pooled over them, as a forest plot shows it.

use std::{collections::HashSet, path::Path};

use serde::Serialize;

use crate::{
    measures::{Estimate, GAIN, Measure, Scale},
    pooling::{Effect, pool},
    submission::Submission,
};

/// The variance of a recorded gain's rounding.
const LEAST_VARIANCE: f64 = 1e-5;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Forest {
    #[serde(serialize_with = "key")]
    pub measure: &'static Measure,
    scale: Scale,
    pub sites: Vec<SiteFigure>,
    /// It needs two sites with an interval.
    pub summary: Option<Summary>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SiteFigure {
    pub site: String,
    pub rows: u64,
    pub estimate: Option<Estimate>,
    /// `None` if it is not pooled.
    pub weight: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Summary {
    #[serde(flatten)]
    pub mean: Estimate,
    pub new_site: Option<[f64; 2]>,
    /// On the measure's scale.
    tau: f64,
    pub i2: Option<f64>,
}

fn key<S: serde::Serializer>(measure: &&Measure, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(measure.key)
}

impl Forest {
    pub fn by_intervals(measure: &'static Measure, files: &[&Submission]) -> Option<Self> {
        Self::new(measure, files, |estimate, rows| measure.scale.effect(estimate, rows))
    }

    /// Without intervals the members weigh the same, and the spread of their gains stands for chance too. The summary
    /// is then that of Student's test of one sample.
    pub fn of_recorded_gains(validations: &[&Submission]) -> Option<Self> {
        let mut verdicts: Vec<Submission> = validations.iter().filter_map(|file| file.recorded_verdict()).collect();
        let mut models = HashSet::new();
        verdicts.retain(|verdict| models.insert(verdict.models.clone()));
        let effect = |gain: Estimate, _| {
            Some(Effect { value: (1.0 - gain.value).ln(), variance: LEAST_VARIANCE }).filter(|it| it.value.is_finite())
        };
        let mut forest = Self::new(GAIN, &Vec::from_iter(&verdicts), effect)?;
        forest.summary.as_mut()?.i2 = None;
        Some(forest)
    }

    /// `None` if no file has the measure. `effect` takes a site's figure and its rows.
    fn new(
        measure: &'static Measure,
        files: &[&Submission],
        effect: impl Fn(Estimate, u64) -> Option<Effect>,
    ) -> Option<Self> {
        let scale = measure.scale;
        let estimate = |file: &Submission| file.figures.get(measure.key).copied();
        let effects: Vec<Option<Effect>> = files.iter().map(|file| effect(estimate(file)?, file.rows)).collect();
        let pooled = pool(&Vec::from_iter(effects.iter().flatten().copied()));
        let mut weights = pooled.iter().flat_map(|pooled| pooled.weights.iter().copied());
        let site = |(file, effect): (&&Submission, &Option<Effect>)| SiteFigure {
            site: name_among(&file.path, files),
            rows: file.rows,
            estimate: estimate(file),
            weight: effect.and_then(|_| weights.next()),
        };
        let sites: Vec<SiteFigure> = files.iter().zip(&effects).map(site).collect();
        let summary = pooled.as_ref().map(|pooled| {
            let [lower, upper] = scale.ends(pooled.interval).map(Some);
            Summary {
                mean: Estimate { value: scale.figure(pooled.mean), lower, upper },
                new_site: pooled.new_site.map(|ends| scale.ends(ends)),
                tau: pooled.between.sqrt(),
                i2: Some(pooled.heterogeneity),
            }
        });
        sites.iter().any(|site| site.estimate.is_some()).then_some(Self { measure, scale, sites, summary })
    }
}

/// The file's stem, or its whole path if another has that stem.
fn name_among(path: &Path, files: &[&Submission]) -> String {
    let is_alone = files.iter().filter(|file| file.path.file_stem() == path.file_stem()).count() == 1;
    path.file_stem().filter(|_| is_alone).unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
