//! A certificate with its key, and whether sites and clients could use it.

use std::{fmt::Display, sync::Arc, time::Duration};

use confero_wire::{HubUrl, Trust, cryptography};
use jiff::Timestamp;
use rustls::{
    CertificateError, RootCertStore, ServerConfig,
    client::{verify_server_cert_signed_by_trust_anchor, verify_server_name},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use serde::{Deserialize, Serialize};

use crate::HubError;

/// What the hub shows in a handshake.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(super) chain_pem: String,
    pub(super) key_pem: String,
    /// In seconds since 1970, if the hub made the certificate and so can renew it.
    pub(super) expires: Option<i64>,
}

impl Identity {
    /// Checks that the key belongs to the certificate, and the certificate to the hub's host.
    pub fn tls(&self, url: &HubUrl) -> Result<Arc<ServerConfig>, HubError> {
        let chain = self.chain()?;
        let key = PrivateKeyDer::from_pem_slice(self.key_pem.as_bytes());
        let key = key.map_err(|_| unusable("the key's file holds no unencrypted private key in PEM form"))?;
        let leaf = ParsedCertificate::try_from(&chain[0]).map_err(explain)?;
        verify_server_name(&leaf, &host(url)?).map_err(explain)?;

        let builder = ServerConfig::builder_with_provider(cryptography());
        let builder = builder.with_safe_default_protocol_versions().map_err(explain)?;
        let mut config = builder.with_no_client_auth().with_single_cert(chain, key).map_err(explain)?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }

    /// Checks all that a caller with this trust would.
    pub(super) fn verify(&self, url: &HubUrl, trust: &Trust) -> Result<(), HubError> {
        self.tls(url)?;
        let chain = self.chain()?;
        trust.verify(&chain[0], &chain[1..], &host(url)?).map_err(explain)
    }

    /// When the certificate runs out. rustls tells that only in the error for a time past it.
    pub(super) fn end(&self) -> Option<Timestamp> {
        let chain = self.chain().ok()?;
        let leaf = ParsedCertificate::try_from(&chain[0]).ok()?;
        let never = UnixTime::since_unix_epoch(Duration::MAX);
        match verify_server_cert_signed_by_trust_anchor(&leaf, &RootCertStore::empty(), &[], never, &[]) {
            Err(rustls::Error::InvalidCertificate(CertificateError::ExpiredContext { not_after, .. })) => {
                time(not_after)
            }
            _ => None,
        }
    }

    /// The certificate, and then the chain above it.
    fn chain(&self) -> Result<Vec<CertificateDer<'static>>, HubError> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(self.chain_pem.as_bytes()).map_while(Result::ok).collect();
        if chain.is_empty() { Err(unusable("its file holds no certificate in PEM form")) } else { Ok(chain) }
    }
}

fn host(url: &HubUrl) -> Result<ServerName<'_>, HubError> {
    ServerName::try_from(url.host()).map_err(unusable)
}

fn time(time: UnixTime) -> Option<Timestamp> {
    Timestamp::from_second(time.as_secs().try_into().ok()?).ok()
}

fn unusable(cause: impl Display) -> HubError {
    HubError::Input(format!("cannot use the certificate: {cause}"))
}

/// Says what to do about the faults that operators meet.
fn explain(error: rustls::Error) -> HubError {
    let fault = match &error {
        rustls::Error::InvalidCertificate(fault) => fault,
        rustls::Error::InconsistentKeys(_) => return unusable("the key is another's"),
        _ => return unusable(error),
    };
    let when = |moment| time(moment).unwrap_or_default();
    // rustls passes these two on from webpki, with no variant of its own.
    let is_named = |name| format!("{fault:?}").contains(name);
    unusable(match fault {
        CertificateError::ExpiredContext { not_after, .. } => format!("it expired at {}", when(*not_after)),
        CertificateError::NotValidYetContext { not_before, .. } => {
            format!("it is not valid before {}", when(*not_before))
        }
        CertificateError::UnknownIssuer | CertificateError::BadSignature => {
            "callers would not trust its issuer. Put any intermediate certificates after it in its file, and name a \
             private authority with --ca"
                .into()
        }
        CertificateError::NotValidForNameContext { .. } => {
            format!("{fault}. Only its subjectAltName counts, which OpenSSL sets with -addext subjectAltName=DNS:HOST")
        }
        _ if is_named("CaUsedAsEndEntity") => {
            "it is marked as an authority, which callers refuse in a server. OpenSSL marks a self-signed one so, \
             unless it gets -addext basicConstraints=CA:FALSE"
                .into()
        }
        _ if is_named("UnsupportedCertVersion") => {
            "it has no extensions, so it names no host. With `openssl x509 -req`, add -copy_extensions copy".into()
        }
        _ => error.to_string(),
    })
}
