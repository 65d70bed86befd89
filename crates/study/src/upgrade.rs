//! Converts a stored result of any released version to the current one.

use serde_json::{Value, json};

pub(crate) const VERSION: u64 = 3;

/// `None` for a result that is damaged, or of a later version.
pub(crate) fn upgraded(mut result: Value) -> Option<Value> {
    let upgrade_score = match result["version"].as_u64()? {
        1 => score_of_numbers,
        2 => score_of_classes,
        version => return (version == VERSION).then_some(result),
    };
    let mut scores = result["marks"].take();
    let mut methods = scores.get_mut("scores")?.take();
    for score in methods.as_array_mut()? {
        score.is_object().then(|| upgrade_score(score))?;
    }
    scores["methods"] = methods;
    result["scores"] = scores;
    Some(result)
}

fn score_of_numbers(score: &mut Value) {
    score["figures"] = json!({ "mae": score["mae"], "rmse": score["rmse"] });
    score["validation_error"] = score["validation_rmse"].take();
}

fn score_of_classes(score: &mut Value) {
    score["validation_error"] = score["validation_log_loss"].take();
    let sets = score["sets"].take();
    if !sets.is_null() {
        score["intervals"] = json!({ "coverage": sets["coverage"], "unbounded": 0.0, "width": sets["size"] });
    }
}
