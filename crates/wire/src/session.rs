//! A site's standing call to the hub.

use serde::{Deserialize, Serialize};

use crate::{
    Malformed,
    frame::{Reader, Writer},
    route,
};

/// The hub's response to a hello, whose body is the model's profile.
#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub session: u64,
    /// The name under which the site was invited. It replaces the one in the model.
    pub name: String,
}

/// The query string of a poll. Its body is the site's replies, and its response a [`Batch`](crate::Batch).
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Poll {
    pub session: u64,
    pub intent: Intent,
    /// How many bytes of the body came before this call, as pieces.
    #[serde(default)]
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    /// Takes jobs, and waits for some. A job that was sent before and has no reply yet was lost, and comes again.
    Wait,
    /// Takes none and returns at once: the site is alive.
    Busy,
    /// Ends the session.
    Leave,
    /// Brings a piece of a body that is too long for a proxy, and returns at once.
    Piece,
}

impl Poll {
    pub fn new(session: u64, intent: Intent) -> Self {
        Self { session, intent, offset: 0 }
    }

    pub fn path(self) -> String {
        let path = format!("{}?session={}&intent={:?}", route::POLL, self.session, self.intent).to_lowercase();
        if self.offset == 0 { path } else { format!("{path}&offset={}", self.offset) }
    }

    /// A body of encoded replies.
    pub fn pack<'a>(replies: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
        let mut writer = Writer::default();
        replies.into_iter().for_each(|reply| writer.bytes(reply));
        writer.finish()
    }

    /// The encoded replies in a body, up to the first that is cut short.
    pub fn unpack(body: &[u8]) -> impl Iterator<Item = Result<&[u8], Malformed>> {
        let mut reader = Reader(body);
        std::iter::from_fn(move || (!reader.is_empty()).then(|| reader.bytes().inspect_err(|_| reader.0 = &[])))
    }
}
