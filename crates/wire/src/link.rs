//! HTTP calls to a hub.

use std::time::Duration;

use bytes::Bytes;
use confero_notice::Remedy;
use reqwest::{
    Certificate, Method, RequestBuilder,
    header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue},
    redirect,
};
use serde::de::DeserializeOwned;

use crate::{
    Code, Description, HubUrl, Malformed, PROTOCOL_HEADER, Refusal, Secret, Trust, Version, WireError, cryptography,
    frame::parse_json, limit, proxy, route, trust::authorities,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SHORT_CALL: Duration = Duration::from_secs(15);
/// Below the time for which the hub keeps an idle connection.
const KEEP_IDLE: Duration = Duration::from_secs(15);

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
        if let Some(credential) = credential {
            let mut bearer = HeaderValue::try_from(format!("Bearer {}", credential.expose()))
                .map_err(|_| WireError::Input("the credential has characters that none has".into()))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let mut builder = reqwest::Client::builder()
            .no_proxy()
            .default_headers(headers)
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(KEEP_IDLE);
        let unusable =
            |error: reqwest::Error| WireError::Tls { cause: format!("{error:?}"), remedy: Remedy::TrustAuthority };
        builder = match trust {
            _ if url.is_plain() => builder.tls_certs_only([]),
            Trust::Only(pem) => {
                let roots: Result<Vec<_>, _> = authorities(pem)?.iter().map(|der| Certificate::from_der(der)).collect();
                builder.tls_certs_only(roots.map_err(unusable)?)
            }
            Trust::System => builder,
        };
        // Without TLS, a proxy would read the credential, and its loopback is not ours.
        if !url.is_plain()
            && let Some(proxy) = proxy::from_environment(url)?
        {
            builder = builder.proxy(proxy);
        }
        Ok(Self { url: url.clone(), http: builder.build().map_err(unusable)? })
    }

    pub async fn describe(&self) -> Result<Description, WireError> {
        let incoming = self.send(self.request(Method::GET, route::DESCRIBE), SHORT_CALL).await?;
        let description: Description = parse_json(&incoming.read().await?)?;
        description.check()?;
        Ok(description)
    }

    /// Posts JSON, and reads JSON.
    pub async fn call<T: DeserializeOwned>(&self, path: &str, json: Vec<u8>) -> Result<T, WireError> {
        let request = self.request(Method::POST, path).header(CONTENT_TYPE, "application/json");
        Ok(parse_json(&self.send(request.body(json), SHORT_CALL).await?.read().await?)?)
    }

    /// Posts a binary message, and returns once the response has begun. `timeout` covers reading it too.
    pub async fn post(&self, path: &str, body: Bytes, timeout: Duration) -> Result<Incoming, WireError> {
        let request = self.request(Method::POST, path).header(CONTENT_TYPE, "application/octet-stream");
        // Some proxies refuse a POST without a length, which an empty body would not get.
        self.send(request.header(CONTENT_LENGTH, body.len()).body(body), timeout).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).header(PROTOCOL_HEADER, Version::OURS.header())
    }

    async fn send(&self, request: RequestBuilder, timeout: Duration) -> Result<Incoming, WireError> {
        let response = request.timeout(timeout).send().await;
        let response = response.map_err(|error| WireError::of_transport(&self.url, &error))?;
        let status = response.status();
        let not_a_hub = || WireError::NotAHub { url: self.url.to_string(), status: status.as_u16() };
        let hub = response.headers().get(PROTOCOL_HEADER).and_then(|header| Version::parse(header.to_str().ok()?));
        let same_protocol = Version::require_same(hub.ok_or_else(not_a_hub)?, Version::OURS);
        let incoming = Incoming { url: self.url.clone(), response };
        if status.is_success() {
            return Ok(same_protocol.map(|()| incoming)?);
        }
        let refusal: Refusal = parse_json(&incoming.read().await?).map_err(|_| not_a_hub())?;
        // An older hub cannot name our release, so the mismatch is worded here.
        Err(same_protocol.err().filter(|_| refusal.code == Code::Protocol).unwrap_or(refusal).into())
    }
}

/// A response whose body is still on its way.
pub struct Incoming {
    url: HubUrl,
    response: reqwest::Response,
}

impl Incoming {
    pub async fn read(self) -> Result<Vec<u8>, WireError> {
        self.read_up_to(limit::SITE_MESSAGE).await
    }

    pub(crate) async fn read_up_to(mut self, most_bytes: usize) -> Result<Vec<u8>, WireError> {
        let mut body = Vec::new();
        while let Some(chunk) =
            self.response.chunk().await.map_err(|error| WireError::of_transport(&self.url, &error))?
        {
            if body.len() + chunk.len() > most_bytes {
                return Err(Malformed("it is longer than any message may be").into());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}
