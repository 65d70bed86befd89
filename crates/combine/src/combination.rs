//! The members' files, checked against each other and pooled.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use crate::{
    CombineError,
    forest::Forest,
    measures::{GAIN, OF_VALIDATIONS},
    submission::{Kind, Submission},
};

/// With fewer, the variance between sites is little more than a guess.
const ENOUGH_SITES: usize = 5;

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
        let horizons = Vec::from_iter(files.iter().map(|file| &file.horizons).filter(|it| !it.is_null()));
        if horizons.windows(2).any(|pair| pair[0] != pair[1]) {
            doubts.push("the files differ in their later horizons, so their Brier scores are not comparable".into());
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
