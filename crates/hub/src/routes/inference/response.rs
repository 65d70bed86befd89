//! From predictions to an inference response.

use axum::{
    Json,
    http::header,
    response::{IntoResponse, Response},
};
use confero_fusion::{Predictions, Share};
use confero_wire::Refusal;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{
    JSON_LENGTH_HEADER, MODEL,
    request::Wishes,
    tensor::{Datatype, TensorParameters},
};
use crate::routes::bad_request;

#[derive(Serialize, ToSchema)]
pub struct InferResponse {
    model_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    parameters: Attendance,
    /// `prediction`, `lower`, `upper`, `familiar` and `answered`; with `explain` also `weight:SITE`, `mean:SITE` and
    /// `uncertainty:SITE`.
    outputs: Vec<OutputTensor>,
}

/// The protocol allows only scalars here, so lists are JSON within a string.
#[derive(Serialize, ToSchema)]
struct Attendance {
    /// Whether a site of the federation was not fused.
    partial: bool,
    /// A JSON list of the sites that were fused.
    answered: String,
    /// A JSON list of the others, each with `site` and `reason`.
    absent: String,
}

#[derive(Serialize, ToSchema)]
struct OutputTensor {
    name: String,
    datatype: Datatype,
    shape: [usize; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<TensorParameters>,
    /// JSON has neither NaN (no answer) nor infinity (an unbounded interval), so both are null here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<serde_json::Value>>)]
    data: Option<Values>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Values {
    Numbers(Vec<f64>),
    Flags(Vec<bool>),
    Counts(Vec<i32>),
}

impl Values {
    fn datatype(&self) -> Datatype {
        match self {
            Self::Numbers(_) => Datatype::Fp64,
            Self::Flags(_) => Datatype::Bool,
            Self::Counts(_) => Datatype::Int32,
        }
    }

    fn append_to(&self, bytes: &mut Vec<u8>) -> TensorParameters {
        let start = bytes.len();
        match self {
            Self::Numbers(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Self::Flags(values) => bytes.extend(values.iter().map(|&flag| u8::from(flag))),
            Self::Counts(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
        }
        TensorParameters { binary_data_size: Some(bytes.len() - start) }
    }
}

/// `describe` of the name and the datatype of each output that every response has.
pub fn outputs<T>(describe: impl Fn(String, Datatype) -> T) -> Vec<T> {
    columns(Predictions::default()).into_iter().map(|(name, values)| describe(name, values.datatype())).collect()
}

fn columns(predictions: Predictions) -> Vec<(String, Values)> {
    let answered = vec![predictions.answered.len() as i32; predictions.prediction.len()];
    let mut columns = vec![
        ("prediction".into(), Values::Numbers(predictions.prediction)),
        ("lower".into(), Values::Numbers(predictions.lower)),
        ("upper".into(), Values::Numbers(predictions.upper)),
        ("familiar".into(), Values::Flags(predictions.familiar)),
        ("answered".into(), Values::Counts(answered)),
    ];
    for Share { site, weight, mean, uncertainty, .. } in predictions.shares {
        for (part, values) in [("weight", Some(weight)), ("mean", Some(mean)), ("uncertainty", uncertainty)] {
            columns.extend(values.map(|values| (format!("{part}:{site}"), Values::Numbers(values))));
        }
    }
    columns
}

pub fn write(predictions: Predictions, wishes: Wishes) -> Result<Response, Refusal> {
    let parameters = Attendance {
        partial: !predictions.absent.is_empty(),
        answered: json!(predictions.answered).to_string(),
        absent: json!(predictions.absent).to_string(),
    };
    let (shape, mut columns) = ([predictions.prediction.len()], columns(predictions));
    let mut wanted = wishes.outputs;
    if wanted.is_empty() {
        wanted = columns.iter().map(|(name, _)| (name.clone(), wishes.binary)).collect();
    }
    let (mut outputs, mut binary) = (Vec::new(), None);
    for (name, as_bytes) in wanted {
        let Some(position) = columns.iter().position(|(offered, _)| *offered == name) else {
            let others: Vec<_> = columns.iter().map(|(name, _)| name).collect();
            return Err(bad_request(format!("there is no output {name:?}, or it is asked for twice; try {others:?}")));
        };
        let (name, values) = columns.remove(position);
        let parameters = as_bytes.then(|| values.append_to(binary.get_or_insert_default()));
        outputs.push(OutputTensor {
            name,
            datatype: values.datatype(),
            shape,
            parameters,
            data: (!as_bytes).then_some(values),
        });
    }
    let response = InferResponse { model_name: MODEL, id: wishes.id, parameters, outputs };
    let Some(binary) = binary else { return Ok(Json(response).into_response()) };
    let json = serde_json::to_vec(&response).expect("a response has text keys only");
    let headers = [
        (JSON_LENGTH_HEADER, json.len().to_string()),
        (header::CONTENT_TYPE.as_str(), "application/octet-stream".into()),
    ];
    Ok((headers, [json, binary].concat()).into_response())
}
