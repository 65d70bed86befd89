//! HTTP calls to a hub.

use std::{fs, path::Path, sync::Arc, time::Duration};

use bytes::Bytes;
use reqwest::{
    Certificate, RequestBuilder,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue},
    redirect,
};
use rustls::crypto::CryptoProvider;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Description, HubUrl, Malformed, PROTOCOL, PROTOCOL_HEADER, Refusal, Secret, WireError, frame::parse_json, limit,
    route,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SHORT_CALL: Duration = Duration::from_secs(15);
/// Below the time for which the hub keeps an idle connection.
const KEEP_IDLE: Duration = Duration::from_secs(15);

/// The cryptography of both ends. It becomes the process's default, which reqwest uses, unless there is one.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds small and wherever a C compiler is")]
pub fn cryptography() -> Arc<CryptoProvider> {
    let provider = rustls::crypto::ring::default_provider();
    let _ = provider.clone().install_default();
    provider.into()
}

/// Who may vouch for a hub's certificate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// The authorities that the operating system knows.
    System,
    /// Only the authorities in this PEM text.
    Only(String),
}

impl Trust {
    pub fn from_file(path: &Path) -> Result<Self, WireError> {
        let wrong = |cause: String| WireError::Input(format!("cannot use {} as a CA file: {cause}", path.display()));
        let pem = fs::read_to_string(path).map_err(|error| wrong(error.to_string()))?;
        // A file that also holds a key must not end up in an invitation.
        if pem.contains("PRIVATE KEY") {
            return Err(wrong("it holds a private key, and should hold certificates only".into()));
        }
        authorities(&pem).map_err(|error| wrong(error.to_string()))?;
        Ok(Self::Only(pem))
    }
}

fn authorities(pem: &str) -> Result<Vec<Certificate>, WireError> {
    let found = Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| WireError::Input("no certificate in PEM form was found".into()))
}

/// A way to one hub, with one credential. Proxies come from HTTPS_PROXY, ALL_PROXY and NO_PROXY.
#[derive(Clone)]
pub struct Link {
    url: HubUrl,
    http: reqwest::Client,
}

impl Link {
    pub fn new(url: &HubUrl, trust: &Trust, credential: Option<&Secret>) -> Result<Self, WireError> {
        cryptography();
        let mut headers = HeaderMap::new();
        headers.insert(PROTOCOL_HEADER, PROTOCOL.into());
        if let Some(credential) = credential {
            let mut bearer = HeaderValue::try_from(format!("Bearer {}", credential.expose()))
                .map_err(|_| WireError::Input("the credential has characters that none has".into()))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let builder = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(KEEP_IDLE);
        let builder = match trust {
            // A proxy would read the credential, and its loopback is not ours.
            _ if url.is_plain() => builder.no_proxy().tls_certs_only([]),
            Trust::Only(pem) => builder.tls_certs_only(authorities(pem)?),
            Trust::System => builder,
        };
        let unusable = |error: reqwest::Error| WireError::Input(format!("cannot set up TLS: {error:?}; try --ca FILE"));
        Ok(Self { url: url.clone(), http: builder.build().map_err(unusable)? })
    }

    pub async fn describe(&self) -> Result<Description, WireError> {
        let request = self.http.get(format!("{}{}", self.url, route::DESCRIBE));
        Ok(parse_json(&self.send(request, SHORT_CALL).await?.read().await?)?)
    }

    /// Posts JSON, and reads JSON.
    pub async fn call<T: DeserializeOwned>(&self, path: &str, message: &impl Serialize) -> Result<T, WireError> {
        let request = self.http.post(format!("{}{path}", self.url)).json(message);
        Ok(parse_json(&self.send(request, SHORT_CALL).await?.read().await?)?)
    }

    /// Posts a binary message, and returns once the response has begun. `timeout` covers reading it too.
    pub async fn post(&self, path: &str, body: Bytes, timeout: Duration) -> Result<Incoming<'_>, WireError> {
        let request = self.http.post(format!("{}{path}", self.url)).header(CONTENT_TYPE, "application/octet-stream");
        // Some proxies refuse a POST without a length, which an empty body would not get.
        self.send(request.header("content-length", body.len()).body(body), timeout).await
    }

    async fn send(&self, request: RequestBuilder, timeout: Duration) -> Result<Incoming<'_>, WireError> {
        let response = request.timeout(timeout).send().await;
        let response = response.map_err(|error| WireError::of_transport(&self.url, &error))?;
        let (status, from_hub) = (response.status(), response.headers().contains_key(PROTOCOL_HEADER));
        let incoming = Incoming { url: &self.url, response };
        let not_a_hub = || WireError::NotAHub { url: self.url.clone(), status: status.as_u16() };
        match (from_hub, status.is_success()) {
            (true, true) => Ok(incoming),
            (true, false) => {
                Err(parse_json::<Refusal>(&incoming.read().await?).map_or_else(|_| not_a_hub(), Into::into))
            }
            (false, _) => Err(not_a_hub()),
        }
    }
}

/// A response whose body is still on its way.
pub struct Incoming<'a> {
    url: &'a HubUrl,
    response: reqwest::Response,
}

impl Incoming<'_> {
    pub async fn read(self) -> Result<Vec<u8>, WireError> {
        self.read_up_to(limit::SITE_MESSAGE).await
    }

    pub(crate) async fn read_up_to(mut self, most_bytes: usize) -> Result<Vec<u8>, WireError> {
        let mut body = Vec::new();
        while let Some(chunk) =
            self.response.chunk().await.map_err(|error| WireError::of_transport(self.url, &error))?
        {
            if body.len() + chunk.len() > most_bytes {
                return Err(Malformed("it is longer than any message may be").into());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}
