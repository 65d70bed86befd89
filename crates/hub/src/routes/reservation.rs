//! What a request holds of the hub until the last byte of its response is written.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes},
    response::Response,
};
use http_body_util::BodyExt;
use parking_lot::Mutex;

use crate::{
    admission::Ticket,
    connections::{Connection, InUse},
};

/// Goes with a request to its handler, which adds to it.
#[derive(Clone)]
pub(super) struct Reservation {
    connection: Connection,
    held: Arc<Mutex<Option<Held>>>,
}

struct Held {
    _connection: InUse,
    ticket: Option<Ticket>,
}

/// The bytes of a response, which free their reservation when hyper drops them.
struct Outgoing {
    bytes: Bytes,
    _held: Held,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Reservation {
    pub fn new(connection: Connection) -> Self {
        Self { connection, held: Arc::default() }
    }

    /// Holds the connection, and `ticket` if there is one.
    pub fn hold(&self, ticket: Option<Ticket>) {
        *self.held.lock() = Some(Held { _connection: self.connection.mark_in_use(), ticket });
    }

    /// Ties what is held to the response's body.
    pub async fn attach(self, response: Response) -> Response {
        let Some(held) = self.held.lock().take() else { return response };
        let (head, body) = response.into_parts();
        // Handlers make their whole body at once, so this neither waits nor fails.
        let bytes = body.collect().await.map(|body| body.to_bytes()).unwrap_or_default();
        held.ticket.iter().for_each(|ticket| ticket.finish(bytes.len()));
        Response::from_parts(head, Body::from(Bytes::from_owner(Outgoing { bytes, _held: held })))
    }
}
