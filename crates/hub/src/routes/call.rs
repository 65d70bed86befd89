//! A request whose body has not been read: who sent it, and may it be?

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, Request},
    http::{HeaderMap, header},
};
use confero_wire::{Code, PROTOCOL_HEADER, Refusal, Schema, Secret, Version};
use http_body_util::BodyExt;
use jiff::Timestamp;
use tokio::{select, time::timeout};

use super::{Rejection, bad_request, reservation::Reservation};
use crate::{Account, Role, admission::Ticket, hub::Hub};

/// For how long a refused body is still read. Closing on unread bytes resets the connection, and loses the refusal.
const LINGER: Duration = Duration::from_secs(2);
/// The bytes from which a query waits for its turn to be parsed.
const LONG_JSON: usize = 256 << 10;

pub(super) struct Call {
    pub hub: Arc<Hub>,
    reservation: Reservation,
    headers: HeaderMap,
    body: Body,
}

impl FromRequest<Arc<Hub>> for Call {
    type Rejection = Infallible;

    async fn from_request(request: Request, hub: &Arc<Hub>) -> Result<Self, Infallible> {
        let (mut head, body) = request.into_parts();
        let reservation = head.extensions.remove().expect("the router gives every request one");
        Ok(Self { hub: Arc::clone(hub), reservation, headers: head.headers, body })
    }
}

/// A client's query that has been let in and read.
pub(super) struct Admitted {
    pub client: Account,
    pub ticket: Ticket,
    pub schema: Schema,
    pub body: Vec<u8>,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn account(&self) -> Result<Account, Rejection> {
        let bearer = self.header(header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        let Some((_, credential)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Code::Credential.because("this route needs the header `Authorization: Bearer TOKEN`").into());
        };
        let account = self.hub.state().identify(&Secret::new(credential))?;
        let account = account
            .ok_or_else(|| Code::Credential.because("the credential is unknown or revoked; ask the operator"))?;
        if let Some(end) = account.expires.filter(|&end| end <= Timestamp::now()) {
            return Err(Code::Credential.because(format!("the token expired at {end}; ask the operator")).into());
        }
        Ok(account)
    }

    pub fn account_as(&self, role: Role) -> Result<Account, Rejection> {
        let account = self.account()?;
        if account.role != role {
            let (has, needs) = (account.role.name(), role.name());
            return Err(Code::Role
                .because(format!("this is a {has}'s credential, and the route needs a {needs}'s"))
                .into());
        }
        Ok(account)
    }

    /// For the routes of confero's own site and client.
    pub fn require_protocol(&self) -> Result<(), Refusal> {
        let caller = self.header(PROTOCOL_HEADER).and_then(Version::parse).ok_or_else(|| {
            Code::Protocol.because("the header Confero-Protocol is missing or damaged: a proxy must pass it on")
        })?;
        Version::require_same(Version::OURS, caller)
    }

    /// With only the columns that clients are asked for.
    pub fn schema(&self) -> Result<Schema, Rejection> {
        Ok(self
            .hub
            .state()
            .asked_schema()?
            .ok_or_else(|| Code::Unavailable.because("no site has served a model yet"))?)
    }

    /// For a query in JSON.
    pub async fn admit(&mut self) -> Result<Admitted, Rejection> {
        let admitted = self.receive().await?;
        if admitted.body.len() > LONG_JSON {
            admitted.ticket.wait_for_turn().await;
        }
        admitted.ticket.start()?;
        Ok(admitted)
    }

    /// Checks credential and limits before it reads a byte. The caller starts the ticket.
    pub async fn receive(&mut self) -> Result<Admitted, Rejection> {
        let client = self.account_as(Role::Client)?;
        let mut ticket = self.hub.admission.enter(client.id)?;
        self.reservation.hold(Some(ticket.clone()));
        // Memory is reserved as the bytes arrive, since declaring a length costs a caller nothing.
        let most = self.hub.admission.limits.body_bytes;
        let body = self.read_reserving(most, " (--max-body-bytes)", |bytes| ticket.reserve(bytes)).await?;
        Ok(Admitted { client, ticket, schema: self.schema()?, body })
    }

    /// Keeps the connection from being closed as idle, until the response is written.
    pub fn hold_connection(&self) {
        self.reservation.hold(None);
    }

    /// For the messages of sites, which the limit on memory does not count.
    pub async fn read(&mut self, most: usize) -> Result<Vec<u8>, Refusal> {
        self.read_reserving(most, "", |_| Ok(())).await
    }

    /// `flag` follows the limit in a refusal.
    async fn read_reserving(
        &mut self,
        most: usize,
        flag: &str,
        mut reserve: impl FnMut(usize) -> Result<(), Refusal>,
    ) -> Result<Vec<u8>, Refusal> {
        if self.header(header::CONTENT_ENCODING.as_str()).is_some_and(|encoding| encoding != "identity") {
            return Err(bad_request("the hub takes no compressed bodies"));
        }
        if self.body.size_hint().lower() > most as u64 {
            return Err(too_long(most, flag));
        }
        let admission = &self.hub.admission;
        let allowed = admission.limits.read_timeout;
        let mut bytes = Vec::new();
        let read = async {
            loop {
                let frame = select! {
                    biased;
                    frame = self.body.frame() => frame,
                    () = admission.give_up_after(Duration::MAX) => {
                        return Err(Code::Unavailable.because("the body stalled while the hub was busy"));
                    }
                };
                let Some(frame) = frame else { return Ok(()) };
                let data = frame.map_err(|_| bad_request("the body was cut short"))?.into_data().unwrap_or_default();
                if bytes.len() + data.len() > most {
                    return Err(too_long(most, flag));
                }
                reserve(data.len())?;
                bytes.extend_from_slice(&data);
            }
        };
        timeout(allowed, read).await.unwrap_or_else(|_| {
            let seconds = allowed.as_secs_f64();
            Err(Code::Unavailable.because(format!("the body took over the limit of {seconds} s (--read-timeout)")))
        })?;
        self.body = Body::empty();
        Ok(bytes)
    }
}

fn too_long(most: usize, flag: &str) -> Refusal {
    Code::TooLarge.because(format!("the body is longer than the limit of {most} bytes{flag}"))
}

impl Drop for Call {
    fn drop(&mut self) {
        if !self.body.is_end_stream() {
            let mut body = std::mem::take(&mut self.body);
            tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = body.frame().await {} }));
        }
    }
}
