//! What can go wrong between the two ends.

use std::{error::Error, io, iter};

use confero_notice::Remedy;
use rustls::CertificateError::{Expired, ExpiredContext, NotValidYet, NotValidYetContext};

use crate::{Code, Refusal};

/// Bytes that are not the message they should be. It never quotes them, so it can be logged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    /// A URL, invitation, certificate file or option that cannot be right.
    #[error("{0}")]
    Input(String),
    #[error(
        "cannot look up the host of {url}, or that of the proxy: {cause}. Check both names; if your network needs a \
         proxy, set HTTPS_PROXY"
    )]
    Name { url: String, cause: String },
    #[error(
        "cannot reach {url}: {cause}. Check that the hub runs and that the firewall lets you out; a proxy is taken \
         from HTTPS_PROXY"
    )]
    Connection { url: String, cause: String },
    #[error("the certificate of {url} is not trusted: {cause}")]
    Certificate {
        url: String,
        cause: String,
        #[source]
        remedy: Remedy,
    },
    #[error(
        "the certificate of {url} does not hold at the time of this machine's clock: {cause}. Check the clock here, and \
         then ask the operator to check the hub's clock and certificate"
    )]
    Clock { url: String, cause: String },
    #[error("cannot set up TLS: {cause}")]
    Tls {
        cause: String,
        #[source]
        remedy: Remedy,
    },
    #[error("{url} answered with HTTP status {status}, and not as a hub does. {}", advice(*status))]
    NotAHub { url: String, status: u16 },
    #[error("the hub refused: {0}")]
    Refused(#[from] Refusal),
    #[error("the hub's reply is malformed: {0}")]
    Malformed(#[from] Malformed),
    #[error("cannot start: {0}")]
    System(#[from] io::Error),
}

impl WireError {
    /// Whether the caller must change something, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Input(_) | Self::Certificate { .. } | Self::Tls { .. } => true,
            Self::Refused(refusal) => refusal.code.is_input(),
            _ => false,
        }
    }

    /// Whether the hub, or a proxy in front of it, refused a request for its size.
    pub fn is_too_large(&self) -> bool {
        self.code() == Some(Code::TooLarge) || matches!(self, Self::NotAHub { status: 413, .. })
    }

    pub fn code(&self) -> Option<Code> {
        if let Self::Refused(refusal) = self { Some(refusal.code) } else { None }
    }

    pub(crate) fn of_transport(url: &impl ToString, error: &reqwest::Error) -> Self {
        let url = url.to_string();
        let cause = causes(error).last().map(ToString::to_string).unwrap_or_default();
        let certificate_fault = causes(error).find_map(|cause| match cause.downcast_ref() {
            Some(rustls::Error::InvalidCertificate(fault)) => Some(fault),
            _ => None,
        });
        match certificate_fault {
            _ if error.is_dns() => Self::Name { url, cause },
            Some(Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. }) => {
                Self::Clock { url, cause }
            }
            Some(_) => Self::Certificate { url, cause, remedy: Remedy::TrustAuthority },
            None => Self::Connection { url, cause },
        }
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        413 => "A proxy in between limits the size of a request; in nginx, that is client_max_body_size",
        504 => "A proxy in between did not wait for the hub; in nginx, that is proxy_read_timeout",
        _ => "Check the URL, and any proxy in between",
    }
}

/// The chain of sources, with the errors inside an `io::Error`, which `source` skips.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner as &dyn Error),
        None => error.source(),
    })
}
