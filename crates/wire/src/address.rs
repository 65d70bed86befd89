//! Where a hub is.

use std::{fmt, net::IpAddr, str::FromStr};

use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::WireError;

/// An HTTPS URL, or an HTTP URL on loopback. It may have a path, as behind a reverse proxy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct HubUrl(Box<Url>);

impl HubUrl {
    /// A name, or an address without brackets.
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.0.port_or_known_default().unwrap_or_default()
    }

    pub fn is_plain(&self) -> bool {
        self.0.scheme() == "http"
    }

    pub fn is_loopback(&self) -> bool {
        self.host() == "localhost" || self.host().parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

impl FromStr for HubUrl {
    type Err = WireError;

    fn from_str(text: &str) -> Result<Self, WireError> {
        // The text is not quoted, since it may hold a password.
        let wrong = |rule| Err(WireError::Input(format!("a hub's URL {rule}, as in https://hub.example.org:8443")));
        let url = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "https" | "http") => url,
            _ => return wrong("starts with https:// and names a host"),
        };
        if !url.username().is_empty() || url.password().is_some() || url.query().or(url.fragment()).is_some() {
            return wrong("has no user name, query or fragment");
        }
        let url = Self(Box::new(url));
        if url.is_plain() && !url.is_loopback() {
            return wrong("may use plain HTTP on loopback only; elsewhere it starts with https://");
        }
        Ok(url)
    }
}

impl fmt::Display for HubUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl From<HubUrl> for String {
    fn from(url: HubUrl) -> Self {
        url.to_string()
    }
}

impl TryFrom<String> for HubUrl {
    type Error = WireError;

    fn try_from(text: String) -> Result<Self, WireError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for url in ["http://localhost:1", "http://127.0.0.1", "http://[::1]:1", "https://hub.example.org/confero"] {
            assert_eq!(format!("{url}/").parse::<HubUrl>().unwrap().to_string(), url);
        }
        for url in ["http://hub.example.org", "http://localhost.example.org", "hub:8443", "https://a:b@hub", ""] {
            assert!(url.parse::<HubUrl>().is_err(), "{url}");
        }
    }
}
