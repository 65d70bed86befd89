//! The Open Inference Protocol, version 2, over HTTP, with its extension for binary tensors.

mod content;
pub(super) mod request;
mod response;
mod tensor;

use axum::{Json, response::Response};
use confero_cautions::Topic;
use confero_fusion::Predictions;
use confero_table::{Feature, Kind};
use confero_task::{Outcome, Task};
use confero_wire::Code;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Rejection,
    call::{Admitted, Call},
    compute,
    refusals::Errors,
};
use crate::{Role, admission::stopping, fanout::roster};
use request::InferRequest;
use response::{InferResponse, JSON_LENGTH_HEADER, MODEL};
use tensor::Datatype;

#[derive(Serialize, ToSchema)]
pub struct ServerMetadata {
    name: &'static str,
    version: &'static str,
    extensions: Vec<&'static str>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelMetadata {
    name: &'static str,
    platform: &'static str,
    /// One per column of the schema.
    inputs: Vec<TensorMetadata>,
    outputs: Vec<TensorMetadata>,
}

#[derive(Serialize, ToSchema)]
struct TensorMetadata {
    name: String,
    datatype: Datatype,
    shape: [i64; 1],
}

/// What the health routes give with status 200.
#[derive(Serialize, ToSchema)]
pub struct Health {
    name: &'static str,
    live: bool,
    ready: bool,
}

/// The server's name, version and extensions
#[utoipa::path(get, path = "/v2", tag = "inference",
    responses((status = 200, description = "The metadata", body = ServerMetadata), Errors))]
pub async fn server_metadata(call: Call) -> Result<Json<ServerMetadata>, Rejection> {
    call.account_as(Role::Client)?;
    let extensions = vec!["binary_tensor_data", "parameters"];
    Ok(Json(ServerMetadata { name: MODEL, version: env!("CARGO_PKG_VERSION"), extensions }))
}

/// Whether the hub runs
#[utoipa::path(get, path = "/v2/health/live", tag = "inference", security(()),
    responses((status = 200, description = "It does", body = Health)))]
pub async fn live(call: Call) -> Json<Health> {
    Json(Health { name: MODEL, live: true, ready: !call.hub.admission.is_closed() })
}

/// Whether the hub takes requests
///
/// It does not depend on sites, since they reach the hub through the load balancer that asks.
#[utoipa::path(get, path = "/v2/health/ready", tag = "inference", security(()),
    responses((status = 200, description = "It does", body = Health), (status = 503, description = "It is shutting down")))]
pub async fn ready(call: Call) -> Result<Json<Health>, Rejection> {
    if call.hub.admission.is_closed() { Err(stopping().into()) } else { Ok(live(call).await) }
}

/// Whether a site is connected
#[utoipa::path(get, path = "/v2/models/confero/ready", tag = "inference", security(()),
    responses((status = 200, description = "At least one is", body = Health), (status = 503, description = "None is")))]
pub async fn model_ready(call: Call) -> Result<Json<Health>, Rejection> {
    if call.hub.sessions.online().is_empty() {
        return Err(Code::Unavailable.because("no site is connected").into());
    }
    ready(call).await
}

/// The input and output tensors
#[utoipa::path(get, path = "/v2/models/confero", tag = "inference",
    responses((status = 200, description = "The metadata", body = ModelMetadata), Errors))]
pub async fn model_metadata(call: Call) -> Result<Json<ModelMetadata>, Rejection> {
    call.account_as(Role::Client)?;
    let tensor = |name, datatype| TensorMetadata { name, datatype, shape: [-1] };
    let input =
        |Feature { name, kind }| tensor(name, if kind == Kind::Number { Datatype::Fp64 } else { Datatype::Bytes });
    let schema = call.schema()?;
    let task = schema.task.unwrap_or(Task::Regression);
    let roster = roster(&call.hub.connected_sites()?.0)?;
    let outcome = roster.map_or(Outcome { task, labels: Vec::new() }, |roster| roster.outcome);
    if outcome.check().is_err() {
        let labels = if task == Task::Survival { "horizons" } else { task.noun() };
        let cause = format!("no site is connected, so the {labels} are not known");
        return Err(Code::Unavailable.because(cause).into());
    }
    let mut no_rows = Predictions::unanswered(outcome, 0);
    no_rows.errors = schema.dictionary.map(|_| Vec::new());
    let inputs = schema.columns.into_iter().map(input).collect();
    Ok(Json(ModelMetadata { name: MODEL, platform: MODEL, inputs, outputs: response::outputs(&no_rows, tensor) }))
}

/// Predict rows that are given as tensors
///
/// Send one tensor per column, or one tensor of shape `[rows, columns]` in the order of the model's metadata. With
/// the header `Inference-Header-Content-Length`, the JSON is followed by little-endian tensor data.
#[utoipa::path(post, path = "/v2/models/confero/infer", tag = "inference", request_body = InferRequest,
    params(("Inference-Header-Content-Length" = Option<usize>, Header, description = "Where the JSON ends")),
    responses((status = 200, description = "Also if some or all sites gave no answer", body = InferResponse), Errors))]
pub async fn infer(mut call: Call) -> Result<Response, Rejection> {
    let Admitted { client, mut ticket, schema, body } = call.admit().await?;
    let json_length = call.header(JSON_LENGTH_HEADER).map(str::to_owned);
    let read = move || Ok((request::read(&body, json_length.as_deref(), &schema, &mut ticket)?, ticket));
    let ((question, mut asked, form), mut ticket) = compute(read).await?;
    let predictions = asked.predict(&call.hub, &client, question, &mut ticket).await?;
    compute(move || Ok(response::write(&predictions, &asked.warnings(&predictions, &[Topic::Attendance]), form)?)).await
}
