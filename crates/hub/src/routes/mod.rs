//! The hub's HTTP interface.

mod call;
mod cells;
mod columns;
#[cfg(test)]
mod fuzz;
mod inference;
mod json;
mod native;
mod objects;
mod openapi;
mod page;
mod parameters;
mod refusals;
mod reservation;
mod rows;
mod status;
mod warnings;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use confero_wire::{Code, PROTOCOL_HEADER, Refusal, Version, route};

use crate::{
    connections::Connection,
    hub::Hub,
    rejection::{Rejection, compute},
};
use reservation::Reservation;

pub(crate) fn router(hub: Arc<Hub>) -> Router {
    let not_found = async |_: call::Call| {
        Rejection::from(
            Code::NotFound.because("there is no such route; /openapi.json lists them, and the model is `confero`"),
        )
    };
    Router::new()
        .route(route::JOIN, post(native::join))
        .route(route::DESCRIBE, get(native::describe))
        .route(route::HELLO, post(native::hello))
        .route(route::POLL, post(native::poll))
        .route(route::QUERY, post(native::query))
        .route(route::ANSWERS, post(native::answers))
        .route(route::UNITS, post(native::units))
        .route("/v1/predict", post(rows::predict))
        .route("/v1/status", get(status::status))
        .route("/metrics", get(status::metrics))
        .route("/v2", get(inference::server_metadata))
        .route("/v2/", get(inference::server_metadata))
        .route("/v2/health/live", get(inference::live))
        .route("/v2/health/ready", get(inference::ready))
        .route("/v2/models/confero", get(inference::model_metadata))
        .route("/v2/models/confero/ready", get(inference::model_ready))
        .route("/v2/models/confero/infer", post(inference::infer))
        .route("/openapi.json", get(openapi::document))
        .merge(page::router())
        .fallback(not_found)
        .method_not_allowed_fallback(async || Rejection::from(Code::Method.because("this route takes another method")))
        .layer(middleware::from_fn_with_state(Arc::clone(&hub), wrap_request))
        .with_state(hub)
}

/// What every request gets: the limit on connections, common headers, a count and, if it is refused, a log line.
async fn wrap_request(
    State(hub): State<Arc<Hub>>,
    Extension(connection): Extension<Connection>,
    mut request: Request,
    next: Next,
) -> Response {
    // The pattern and never the path, which is the caller's text.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    let mut response = if connection.is_past_limit() {
        let most = hub.admission.limits.connections;
        let refusal = format!("{most} connections are open, which is the limit (--max-connections)");
        ([(header::CONNECTION, "close")], Rejection::from(Code::Unavailable.because(refusal))).into_response()
    } else {
        let reservation = Reservation::new(connection);
        request.extensions_mut().insert(reservation.clone());
        reservation.attach(next.run(request).await).await
    };
    let status = response.status().as_u16();
    hub.metrics.count_request(route, status);
    // The code and never the message, which may quote a cell.
    if let Some(code) = response.extensions().get::<Code>() {
        tracing::info!(route, status, code = serde_json::json!(code).as_str(), "refused");
    }
    let headers = response.headers_mut();
    headers.insert(PROTOCOL_HEADER, Version::OURS.header().try_into().expect("a version is ASCII"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn bad_request(cause: impl std::fmt::Display) -> Refusal {
    Code::BadRequest.because(cause)
}
