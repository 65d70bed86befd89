//! From an inference request to a table.

use std::collections::HashMap;

use confero_cells::Cell;
use confero_table::name_key;
use confero_wire::{Code, Question, Schema};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{content, tensor::InputTensor};
use crate::{
    admission::Ticket,
    routes::{
        Rejection, bad_request,
        cells::{QueryReader, cell_of_json},
        json,
        parameters::Parameters,
        warnings::Asked,
    },
};

#[derive(Deserialize, ToSchema)]
pub struct InferRequest {
    /// Comes back in the response.
    id: Option<String>,
    /// Also `binary_data_output`, which asks for every output as bytes. Others are ignored.
    parameters: Option<Parameters>,
    inputs: Vec<InputTensor>,
    /// By default, all.
    outputs: Option<Vec<RequestedOutput>>,
}

#[derive(Deserialize, ToSchema)]
struct RequestedOutput {
    name: String,
    parameters: Option<OutputParameters>,
}

#[derive(Deserialize, ToSchema)]
struct OutputParameters {
    /// Whether to send this output as bytes after the JSON.
    binary_data: Option<bool>,
}

/// How the caller wants the response.
pub struct ResponseForm {
    pub id: Option<String>,
    /// Each output's name, and whether it is to be binary. Empty for all.
    pub outputs: Vec<(String, bool)>,
    pub binary: bool,
}

pub fn read(
    body: &[u8],
    json_length: Option<&str>,
    schema: &Schema,
    ticket: &mut Ticket,
) -> Result<(Question, Asked, ResponseForm), Rejection> {
    let split = json_length.map_or(Some((body, &[][..])), |length| body.split_at_checked(length.parse().ok()?));
    let (text, binary) =
        split.ok_or_else(|| bad_request("Inference-Header-Content-Length is no length in the body"))?;
    let InferRequest { id, parameters, inputs, outputs } = json::parse(text, ticket).map_err(|mut refusal| {
        // tritonclient leaves this header in the caller's dictionary, and so sends it again with the next request.
        if json_length.is_some() && refusal.code == Code::BadRequest {
            refusal.error += &format!(" (Inference-Header-Content-Length says that it has {} bytes)", text.len());
        }
        refusal
    })?;
    let parameters = parameters.unwrap_or_default();
    if let Some(Value::String(content_type)) = parameters.others.get("content_type")
        && !content::PLAIN.contains(&content_type.as_str())
    {
        return Err(bad_request(format!("the request has the content type {content_type:?}: give it per input")).into());
    }
    let asked = Asked { horizons: parameters.horizons(schema)?, ..read_inputs(&inputs, binary, schema, ticket)? };

    let binary = parameters.others.get("binary_data_output") == Some(&Value::Bool(true));
    let named_output =
        |output: RequestedOutput| (output.name, output.parameters.and_then(|p| p.binary_data).unwrap_or(binary));
    let outputs = outputs.into_iter().flatten().map(named_output).collect();
    Ok((parameters.question(asked.rows.clone()), asked, ResponseForm { id, outputs, binary }))
}

fn read_inputs(
    inputs: &[InputTensor],
    mut binary: &[u8],
    schema: &Schema,
    ticket: &mut Ticket,
) -> Result<Asked, Rejection> {
    let (rows, _) = inputs.first().ok_or_else(|| bad_request("there are no inputs"))?.rows_and_columns()?;
    ticket.reserve_table(rows, schema.columns.len())?;
    let by_key: HashMap<_, _> = schema.columns.iter().map(|column| (name_key(&column.name), column)).collect();
    let mut reader = QueryReader::new(rows, schema);
    for input in inputs {
        let bytes = input.take_bytes(&mut binary)?;
        let features = match by_key.get(&name_key(&input.name)) {
            Some(&feature) => std::slice::from_ref(feature),
            None if inputs.len() == 1 && input.is_matrix() => &schema.columns,
            None => continue,
        };
        if input.rows_and_columns()? != (rows, features.len()) {
            let names = features.iter().map(|feature| &feature.name).collect::<Vec<_>>();
            return Err(input
                .wrong(&format!("must have the shape [{rows}, {}], for {names:?}", features.len()))
                .into());
        }
        let mut cells = input.cells(bytes, rows * features.len())?;
        let decoded = input.decoded(&cells)?;
        if let Some(values) = &decoded {
            cells = values.iter().map(|value| cell_of_json(value).unwrap_or(Cell::Empty)).collect();
        }
        for (position, feature) in features.iter().enumerate() {
            reader.add(feature, cells.iter().skip(position).step_by(features.len()).copied())?;
        }
    }
    if !binary.is_empty() {
        return Err(bad_request("more bytes follow the JSON than the inputs claim").into());
    }
    reader.finish()
}
