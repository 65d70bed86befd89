//! From predictions to an inference response.

use axum::{
    Json,
    http::header,
    response::{IntoResponse, Response},
};
use confero_fusion::{ERROR_COLUMN, Predictions, fused_columns, name_for_site, site_columns};
use confero_task::{Layout, NamedValues, Task, Values};
use confero_wire::Refusal;
use serde::{Serialize, Serializer};
use serde_json::json;
use utoipa::{
    ToSchema,
    openapi::{ObjectBuilder, schema::Type},
};

use super::{
    request::ResponseForm,
    tensor::{Datatype, TensorParameters},
};
use crate::routes::bad_request;

pub(super) const MODEL: &str = "confero";
/// The length of the JSON at the start of a body whose rest is binary.
pub(super) const JSON_LENGTH_HEADER: &str = "inference-header-content-length";

#[derive(Serialize, ToSchema)]
pub struct InferResponse<'a> {
    model_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    parameters: Attendance,
    outputs: Vec<OutputTensor<'a>>,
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
    /// A JSON list of sentences for people, if there is something to warn of, such as another unit or an unseen level.
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OutputTensor<'a> {
    #[schema(schema_with = output_name)]
    name: String,
    datatype: Datatype,
    shape: [usize; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<TensorParameters>,
    /// JSON has neither NaN (no answer) nor infinity (an unbounded interval), so both are null here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<serde_json::Value>>)]
    data: Option<Data<'a>>,
}

fn output_name() -> ObjectBuilder {
    let mut lines = vec![format!("- `{}`, under a dictionary: {}", ERROR_COLUMN.name, ERROR_COLUMN.meaning)];
    for &task in Task::ALL {
        lines.push(format!("\nFor {task}:"));
        for column in fused_columns(task, Layout::Table) {
            lines.push(format!("- `{}`: {}", column.pattern(), column.meaning));
        }
        for column in site_columns(task, Layout::Table) {
            lines.push(format!("- `{}`, with `explain`: {}", name_for_site(&column.pattern(), "SITE"), column.meaning));
        }
    }
    ObjectBuilder::new().schema_type(Type::String).description(Some(lines.join("\n")))
}

struct Data<'a>(Values<'a>);

impl Data<'_> {
    fn datatype(&self) -> Datatype {
        match self.0 {
            Values::Numbers(_) => Datatype::Fp64,
            Values::Flags(_) => Datatype::Bool,
            Values::Counts(_) => Datatype::Int32,
            Values::Texts(_) => Datatype::Bytes,
        }
    }

    fn append_to(&self, bytes: &mut Vec<u8>) -> TensorParameters {
        let start = bytes.len();
        match &self.0 {
            Values::Numbers(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Values::Flags(values) => bytes.extend(values.iter().map(|&flag| u8::from(flag))),
            Values::Counts(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Values::Texts(values) => {
                bytes.extend(
                    values.iter().flat_map(|text| (text.len() as u32).to_le_bytes().into_iter().chain(text.bytes())),
                );
            }
        }
        TensorParameters { binary_data_size: Some(bytes.len() - start), content_type: None }
    }
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Values::Numbers(values) => values.serialize(serializer),
            Values::Flags(values) => values.serialize(serializer),
            Values::Counts(values) => values.serialize(serializer),
            Values::Texts(values) => values.serialize(serializer),
        }
    }
}

/// `describe` of the name and the datatype of each output that every response has.
pub fn outputs<T>(no_rows: &Predictions, describe: impl Fn(String, Datatype) -> T) -> Vec<T> {
    columns(no_rows).into_iter().map(|(name, values)| describe(name, Data(values).datatype())).collect()
}

/// Unlike a file, a response has no columns for what a site did not tell.
fn columns(predictions: &Predictions) -> Vec<NamedValues<'_>> {
    let mut columns = predictions.columns(Layout::Table);
    for share in &predictions.shares {
        for (name, told) in predictions.share_columns(Layout::Table, share) {
            columns.extend(told.map(|values| (name_for_site(&name, &share.site), values)));
        }
    }
    columns
}

pub fn write(predictions: &Predictions, warnings: &[String], form: ResponseForm) -> Result<Response, Refusal> {
    let parameters = Attendance {
        partial: !predictions.absent.is_empty(),
        answered: json!(predictions.answered).to_string(),
        absent: json!(predictions.absent).to_string(),
        warnings: (!warnings.is_empty()).then(|| json!(warnings).to_string()),
    };
    let shape = [predictions.rows()];
    let mut columns = columns(predictions);
    let mut wanted = form.outputs;
    if wanted.is_empty() {
        wanted = columns.iter().map(|(name, _)| (name.clone(), form.binary)).collect();
    }
    let (mut outputs, mut binary) = (Vec::new(), None);
    for (name, as_bytes) in wanted {
        let Some(position) = columns.iter().position(|(offered, _)| *offered == name) else {
            let others: Vec<_> = columns.iter().map(|(name, _)| name).collect();
            return Err(bad_request(format!("there is no output {name:?}, or it is asked for twice; try {others:?}")));
        };
        let (name, values) = columns.remove(position);
        let values = Data(values);
        let parameters = as_bytes.then(|| values.append_to(binary.get_or_insert_default()));
        outputs.push(OutputTensor {
            name,
            datatype: values.datatype(),
            shape,
            parameters,
            data: (!as_bytes).then_some(values),
        });
    }
    let response = InferResponse { model_name: MODEL, id: form.id, parameters, outputs };
    let Some(binary) = binary else { return Ok(Json(response).into_response()) };
    let json = serde_json::to_vec(&response).expect("a response has text keys only");
    let headers = [
        (JSON_LENGTH_HEADER, json.len().to_string()),
        (header::CONTENT_TYPE.as_str(), "application/octet-stream".into()),
    ];
    Ok((headers, [json, binary].concat()).into_response())
}
