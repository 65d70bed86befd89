//! The description of the public routes, made from their handlers and types.

use axum::Json;
use serde_json::{Value, json};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};

use super::{call::Call, columns::row_schema, inference, refusals::Error, rows, status};
use crate::Role;

#[derive(OpenApi)]
#[openapi(
    info(title = "confero hub", description = "Fused predictions from sites that share neither rows nor parameters."),
    servers((url = ".")),
    tags((name = "plain", description = "Plain JSON"), (name = "inference", description = "Open Inference Protocol v2")),
    paths(
        rows::predict, status::status, status::metrics, inference::server_metadata, inference::live, inference::ready,
        inference::model_metadata, inference::model_ready, inference::infer,
    ),
    components(schemas(Error)),
    security(("token" = [])),
)]
struct Api;

/// Only a client is told the dictionary's columns.
pub async fn document(call: Call) -> Json<Value> {
    let mut api = Api::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", bearer);
    let mut api = json!(api);
    let schema = call.account_as(Role::Client).and_then(|_| call.schema());
    if let Some(schema) = schema.ok().filter(|schema| schema.dictionary.is_some()) {
        api["components"]["schemas"]["PredictRequest"]["properties"]["rows"]["items"] = row_schema(&schema);
    }
    Json(api)
}
