//! One member's file: a validation, or the verdict of `learn`.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use crate::{
    CombineError,
    measures::{Estimate, GAIN, OF_VALIDATIONS},
};

/// That of both kinds of JSON.
const VERSION: u64 = 1;
const MOST_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Validation,
    Learning,
}

#[derive(Debug, Clone)]
pub(crate) struct Submission {
    pub path: PathBuf,
    pub kind: Kind,
    /// What must be the same in every file that tells it, by the words for each.
    pub terms: Vec<(&'static str, Value)>,
    /// The rows that judged.
    pub rows: u64,
    /// By the key of each measure.
    pub figures: BTreeMap<&'static str, Estimate>,
    /// The hashes of the models that were validated.
    pub models: Vec<String>,
    /// All of them, over which the Brier score of times to an event is a mean. Null for another task.
    pub horizons: Value,
    pub looks_like_training_rows: bool,
    /// For the validation of one learned model: the rows that it was trained on, and the gain that it records.
    recorded_gain: Option<(u64, f64)>,
}

impl Submission {
    pub fn read(path: &Path) -> Result<Self, CombineError> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|source| CombineError::Read { path: path.into(), source })?;
        let foreign = |cause: &str| CombineError::Foreign { path: path.into(), cause: cause.to_owned() };
        let json: Value = serde_json::from_str(&text_of(&bytes)).map_err(|cause| foreign(&cause.to_string()))?;
        match &json["version"] {
            Value::Null => return Err(foreign("it has no version")),
            version if *version == VERSION => {}
            version => {
                return Err(CombineError::Version { path: path.into(), found: version.to_string(), known: VERSION });
            }
        }
        let empty = |cause| Err(CombineError::Empty { path: path.into(), cause });
        let submission = match (json.get("overall"), json.get("teachers").and(json.get("verdict"))) {
            (Some(Value::Null), _) => return empty("its rows had no true values"),
            (_, Some(Value::Null)) => return empty("the member had too few rows or events for a verdict"),
            (Some(_), _) => Self::of_validation(path, &json),
            (_, Some(_)) => Self::of_learning(path, &json),
            (None, None) => None,
        };
        submission.filter(|it| !it.figures.is_empty()).ok_or_else(|| foreign("its figures are not there"))
    }

    pub fn term(&self, what: &str) -> Option<&Value> {
        self.terms.iter().find(|(own, _)| *own == what).map(|(_, value)| value)
    }

    /// Other flags change a file, but not these.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.kind, self.rows, &self.figures) == (other.kind, other.rows, &other.figures)
    }

    /// The verdict that a validated model records. It has no interval.
    pub fn recorded_verdict(&self) -> Option<Self> {
        let (rows, value) = self.recorded_gain?;
        let figures = [(GAIN.key, Estimate { value, lower: None, upper: None })].into();
        Some(Self { kind: Kind::Learning, rows, figures, ..self.clone() })
    }

    fn of_validation(path: &Path, json: &Value) -> Option<Self> {
        let overall = &json["overall"];
        let errors = overall["errors"].as_array()?.iter().find(|errors| errors["predictor"] == "model")?;
        let at_level = overall["coverage"].as_array().into_iter().flatten().find(|it| it["level"] == json["level"]);
        let horizon = &json["horizons"][0];
        let task = match () {
            () if errors.get("concordance").is_some() || !horizon.is_null() => "survival",
            () if json["classes"].is_array() => "classification",
            () => "regression",
        };
        let figure = |key: &str| match key {
            "slope" | "bias" => overall["calibration"].get(key),
            "coverage" => at_level?.get("share"),
            // It depends on how each model divides the time.
            "log_loss" if task == "survival" => None,
            _ => errors.get(key),
        };
        let figures =
            OF_VALIDATIONS.iter().filter_map(|it| Some((it.key, Estimate::deserialize(figure(it.key)?).ok()?)));
        let models = json["sites"].as_array()?.iter().filter_map(|site| Some(site["model"].as_str()?.to_owned()));
        let mut terms = vec![("target", json["target"].as_str()?.into()), ("task", task.into())];
        terms.extend([("event", &json["positive"]), ("first horizon", horizon)].map(|(what, it)| (what, it.clone())));
        terms.extend(at_level.map(|_| ("level", json["level"].clone())));
        Some(Self {
            path: path.into(),
            kind: Kind::Validation,
            terms,
            rows: json["rows"].as_u64()?,
            figures: figures.collect(),
            models: models.collect(),
            horizons: json["horizons"].clone(),
            looks_like_training_rows: json["looks_like_training_rows"] == true,
            recorded_gain: match &json["sites"].as_array()?[..] {
                [site] => site["rows"].as_u64().zip(site["learned"]["benefit"]["gain"].as_f64()),
                _ => None,
            },
        })
    }

    /// Release 0.2 wrote neither the target nor the task.
    fn of_learning(path: &Path, json: &Value) -> Option<Self> {
        let verdict = &json["verdict"];
        let told = ["target", "task"].into_iter().filter_map(|key| Some((key, json.get(key)?.clone())));
        Some(Self {
            path: path.into(),
            kind: Kind::Learning,
            terms: told.collect(),
            rows: verdict["rows"].as_u64()?,
            figures: [(GAIN.key, Estimate::deserialize(&verdict["gain"]).ok()?)].into(),
            models: Vec::new(),
            horizons: Value::Null,
            looks_like_training_rows: false,
            recorded_gain: None,
        })
    }
}

/// PowerShell writes what is redirected as UTF-16, or with a byte-order mark.
fn text_of(bytes: &[u8]) -> String {
    match bytes {
        [0xff, 0xfe, rest @ ..] => {
            String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(u16::from_le_bytes)))
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
