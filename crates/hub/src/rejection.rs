//! How a request fails.

use axum::{
    Extension, Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use confero_wire::{Code, Refusal};

/// Runs work of a query's size off the threads that serve connections.
pub(crate) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Rejection> + Send + 'static,
) -> Result<T, Rejection> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Code::Internal.because("the hub failed").into()))
}

/// The one place where errors become HTTP.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Rejection {
    #[serde(flatten)]
    pub refusal: Refusal,
    /// The column of the cell that is at fault, if one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self { refusal, column: None }
    }
}

impl From<rusqlite::Error> for Rejection {
    fn from(error: rusqlite::Error) -> Self {
        tracing::error!(%error, "the database failed");
        Code::Internal.because("the hub's database failed").into()
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let code = self.refusal.code;
        let status = StatusCode::from_u16(code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match code {
            Code::Credential => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            Code::Busy => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, Extension(code), Json(self)).into_response()
    }
}
