//! Replies on their way to the hub. Each stays here until a call that carried it has returned.

use std::time::{Duration, Instant};

use bytes::Bytes;
use confero_answers::Abstention;
use confero_wire::{Incoming, Intent, Link, Poll, Reply, WireError};

/// Below the 1 MiB that nginx takes by default.
const LONGEST_PIECE: usize = 1_000_000;
const SHORTEST_PIECE: usize = 4096;

/// An encoded reply, of use until its job's deadline.
pub(crate) struct Outgoing {
    pub job: u64,
    pub deadline: Instant,
    /// The hash of the model that answered.
    pub model: String,
    pub bytes: Vec<u8>,
}

pub(crate) struct Outbox {
    pub replies: Vec<Outgoing>,
    /// Halves whenever a proxy refuses a piece for its size.
    piece_bytes: usize,
}

impl Outbox {
    pub fn new() -> Self {
        Self { replies: Vec::new(), piece_bytes: LONGEST_PIECE }
    }

    /// Makes the call `poll` with every reply that is still of use, and returns once its response has begun.
    pub async fn send(&mut self, link: &Link, poll: Poll, timeout: Duration) -> Result<Incoming, WireError> {
        loop {
            self.replies.retain(|reply| Instant::now() < reply.deadline);
            let body = Poll::pack(self.replies.iter().map(|reply| reply.bytes.as_slice()));
            let length = body.len();
            match self.post(link, poll, body.into(), timeout).await {
                Ok(incoming) => {
                    self.replies.clear();
                    return Ok(incoming);
                }
                Err(error) if error.is_too_large() && self.shrink(length, &error) => {}
                Err(error) => return Err(error),
            }
        }
    }

    async fn post(&self, link: &Link, poll: Poll, mut body: Bytes, timeout: Duration) -> Result<Incoming, WireError> {
        let mut offset = 0;
        while body.len() > self.piece_bytes {
            let piece = Poll { intent: Intent::Piece, offset, ..poll };
            link.post(&piece.path(), body.split_to(self.piece_bytes), timeout).await?;
            offset += self.piece_bytes;
        }
        link.post(&Poll { offset, ..poll }.path(), body, timeout).await
    }

    /// Makes the next call shorter than that with a body of `length` bytes, which was refused. False if nothing can.
    fn shrink(&mut self, length: usize, refusal: &WireError) -> bool {
        let half = length.min(self.piece_bytes) / 2;
        // The hub's own limit holds for all pieces together.
        let is_from_proxy = refusal.code().is_none();
        if is_from_proxy && half >= SHORTEST_PIECE {
            tracing::warn!(bytes = half, "a proxy refused a reply for its size, so replies now go in smaller pieces");
            self.piece_bytes = half;
            return true;
        }
        let Some(longest) = self.replies.iter_mut().max_by_key(|reply| reply.bytes.len()) else { return false };
        // So that the client does not wait for its deadline.
        let failure = Reply::encode(longest.job, &longest.model, Err(Abstention::Failed));
        if failure.len() >= longest.bytes.len() {
            return false;
        }
        tracing::error!(
            bytes = longest.bytes.len(),
            error = %refusal,
            "dropped a reply that is too long: the hub's operator can raise the proxy's limit, or lower --max-rows"
        );
        longest.bytes = failure;
        true
    }
}
