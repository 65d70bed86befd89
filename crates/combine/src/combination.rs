//! The members' files, checked against each other and pooled.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    CombineError,
    measures::{Estimate, GAIN, Measure, OF_VALIDATIONS, Scale},
    pooling::{Effect, pool},
    submission::{Kind, Submission},
};

/// With fewer, the variance between sites is little more than a guess.
const ENOUGH_SITES: usize = 5;
/// That of a recorded gain's rounding.
const LEAST_VARIANCE: f64 = 1e-5;

/// It can be had as JSON, as text and as a page.
#[derive(Debug, Clone, Serialize)]
pub struct Combination {
    pub(crate) target: Option<String>,
    pub(crate) task: Option<String>,
    pub(crate) positive: Option<String>,
    pub(crate) horizon: Option<f64>,
    pub(crate) level: Option<f64>,
    /// Whether all validations judged the same models.
    pub(crate) is_one_model: bool,
    /// Those of the validations.
    pub(crate) measures: Vec<Forest>,
    pub(crate) learning: Option<Forest>,
    pub warnings: Vec<String>,
}

/// One measure at every site, and over them.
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

impl Combination {
    /// Each site bears the name of its file.
    pub fn of(paths: &[PathBuf]) -> Result<Self, CombineError> {
        let files: Vec<Submission> = paths.iter().map(|path| Submission::read(path)).collect::<Result<_, _>>()?;
        files.iter().enumerate().try_for_each(|(position, file)| check(file, &files[..position]))?;
        let of_kind = |kind: Kind| Vec::from_iter(files.iter().filter(|file| file.kind == kind));
        let [validations, verdicts] = [Kind::Validation, Kind::Learning].map(of_kind);
        if validations.len().max(verdicts.len()) < 2 {
            return Err(CombineError::TooFew);
        }
        let term = |what: &str| files.iter().find_map(|file| file.term(what));
        let text = |what: &str| term(what).and_then(Value::as_str).map(str::to_owned);
        let mut combination = Self {
            target: text("target"),
            task: text("task"),
            positive: text("event"),
            horizon: term("first horizon").and_then(Value::as_f64),
            level: term("level").and_then(Value::as_f64),
            is_one_model: validations.windows(2).all(|pair| pair[0].models == pair[1].models),
            measures: OF_VALIDATIONS.iter().filter_map(|measure| Forest::by_intervals(measure, &validations)).collect(),
            learning: Forest::by_intervals(GAIN, &verdicts).or_else(|| Forest::of_recorded_gains(&validations)),
            warnings: Vec::new(),
        };
        combination.warnings = combination.doubts(&files);
        Ok(combination)
    }

    pub(crate) fn forests(&self) -> impl Iterator<Item = &Forest> {
        self.measures.iter().chain(&self.learning)
    }

    fn doubts(&self, files: &[Submission]) -> Vec<String> {
        let mut doubts = Vec::new();
        for file in files {
            let name = file.path.display();
            if file.looks_like_training_rows {
                doubts.push(format!("{name} looks to be of rows that the model was trained on, which flatters it"));
            }
            if file.term("target").is_none() {
                doubts.push(format!("{name} does not name its target, so that could not be checked"));
            }
        }
        for Forest { measure, sites, summary, .. } in self.forests() {
            let left_out: Vec<&str> = sites.iter().filter(|it| it.weight.is_none()).map(|it| &it.site[..]).collect();
            if summary.is_some() && !left_out.is_empty() {
                let sites = left_out.join(", ");
                doubts.push(format!(
                    "the summary of \"{}\" leaves out the sites without an interval: {sites}",
                    measure.title
                ));
            }
        }
        if self.forests().any(|forest| forest.summary.is_some() && forest.sites.len() < ENOUGH_SITES) {
            doubts.push(format!("under {ENOUGH_SITES} sites tell little of how sites differ, so the ranges are wide"));
        }
        doubts
    }
}

impl Forest {
    fn by_intervals(measure: &'static Measure, files: &[&Submission]) -> Option<Self> {
        Self::new(measure, files, |estimate, rows| measure.scale.effect(estimate, rows))
    }

    /// Without intervals the members weigh the same, and the spread of their gains stands for chance too. The summary
    /// is then that of Student's test of one sample.
    fn of_recorded_gains(validations: &[&Submission]) -> Option<Self> {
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

fn check(file: &Submission, earlier: &[Submission]) -> Result<(), CombineError> {
    // Sites match columns and classes whatever their case.
    let key = |value: &Value| value.to_string().to_lowercase();
    for (what, found) in &file.terms {
        let Some((other, expected)) = earlier.iter().find_map(|other| Some((other, other.term(what)?))) else {
            continue;
        };
        if key(found) != key(expected) {
            let [found, expected] =
                [found, expected].map(|it| if it.is_null() { "none".into() } else { it.to_string() });
            return Err(CombineError::Differs {
                path: file.path.clone(),
                other: other.path.clone(),
                what,
                found,
                expected,
            });
        }
    }
    let repeated = earlier.iter().find(|other| file.repeats(other));
    repeated.map_or(Ok(()), |other| Err(CombineError::Repeat { path: file.path.clone(), other: other.path.clone() }))
}

/// The file's stem, or its whole path if another has that stem.
fn name_among(path: &Path, files: &[&Submission]) -> String {
    let is_alone = files.iter().filter(|file| file.path.file_stem() == path.file_stem()).count() == 1;
    path.file_stem().filter(|_| is_alone).unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
