//! Who may vouch for a hub's certificate.

use std::{path::Path, sync::Arc};

use rustls::{
    RootCertStore,
    client::{WebPkiServerVerifier, danger::ServerCertVerifier},
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use serde::{Deserialize, Serialize};

use crate::{WireError, read_text};

/// The cryptography of both ends. It becomes the process's default, which reqwest uses, unless there is one.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds small and wherever a C compiler is")]
pub fn cryptography() -> Arc<CryptoProvider> {
    let provider = rustls::crypto::ring::default_provider();
    let _ = provider.clone().install_default();
    provider.into()
}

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
        let pem = read_text(path).map_err(|error| wrong(error.to_string()))?;
        // A file that also holds a key must not end up in an invitation.
        if pem.contains("PRIVATE KEY") {
            return Err(wrong("it holds a private key, and should hold certificates only".into()));
        }
        authorities(&pem).map_err(|error| wrong(error.to_string()))?;
        Ok(Self::Only(pem))
    }

    /// Judges a certificate and the chain above it as a caller's handshake with `host` would now.
    pub fn verify(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
    ) -> Result<(), rustls::Error> {
        let verifier: Arc<dyn ServerCertVerifier> = match self {
            Self::System => Arc::new(rustls_platform_verifier::Verifier::new(cryptography())?),
            Self::Only(pem) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(authorities(pem).unwrap_or_default());
                let builder = WebPkiServerVerifier::builder_with_provider(roots.into(), cryptography());
                builder.build().map_err(|error| rustls::Error::General(error.to_string()))?
            }
        };
        verifier.verify_server_cert(certificate, chain, host, &[], UnixTime::now()).map(drop)
    }
}

pub(crate) fn authorities(pem: &str) -> Result<Vec<CertificateDer<'static>>, WireError> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| WireError::Input("no certificate in PEM form was found".into()))
}
