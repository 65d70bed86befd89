//! The description of the public routes, made from their handlers and types.

use axum::Json;
use utoipa::{
    OpenApi,
    openapi::{
        self,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::{inference, refusals::Error, rows, status};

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

pub async fn document() -> Json<openapi::OpenApi> {
    let mut api = Api::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", bearer);
    Json(api)
}
