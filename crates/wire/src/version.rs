//! Which protocol and release each end has, and what to say if the protocols differ.

use std::fmt;

use crate::{Code, Refusal};

/// Every request to `/wire`, and every response of a hub, has its sender's [`Version`] in this header.
pub const PROTOCOL_HEADER: &str = "confero-protocol";

const LONGEST_RELEASE: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Version<'a> {
    pub protocol: u32,
    /// Releases 0.1 and 0.2 do not tell theirs.
    release: Option<&'a str>,
}

impl<'a> Version<'a> {
    pub const OURS: Self = Self { protocol: 3, release: Some(env!("CARGO_PKG_VERSION")) };

    /// Such as `3; release=0.3.0`.
    pub fn header(self) -> String {
        format!("{}; release={}", self.protocol, self.release.unwrap_or_default())
    }

    /// The release ends up in messages and logs, so any other text is dropped.
    pub fn parse(header: &'a str) -> Option<Self> {
        let (protocol, release) = header.split_once("; release=").unwrap_or((header, ""));
        let is_release = (1..=LONGEST_RELEASE).contains(&release.len())
            && release.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
        Some(Self { protocol: protocol.parse().ok()?, release: is_release.then_some(release) })
    }

    /// Checks that a hub and its caller speak one protocol. The refusal is for the caller's user to read.
    pub fn require_same(hub: Self, caller: Self) -> Result<(), Refusal> {
        if hub.protocol == caller.protocol {
            return Ok(());
        }
        let step = if hub.protocol < caller.protocol {
            "ask the hub's operator to upgrade it to your release"
        } else {
            "upgrade confero here to the hub's release"
        };
        Err(Code::Protocol.because(format!(
            "the hub runs {hub}, and you run {caller}, which cannot work together: {step}. Credentials and state \
             folders stay valid"
        )))
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.release, self.protocol) {
            (Some(release), protocol) => write!(formatter, "confero {release} (protocol {protocol})"),
            // Either of the two may name protocol 1.
            (None, 1 | 2) => write!(formatter, "confero 0.1 or 0.2"),
            (None, protocol) => write!(formatter, "an unknown release of confero (protocol {protocol})"),
        }
    }
}
