//! The hub's certificate. Invitations pin the authority above it, so it can be renewed without telling anyone.

use std::{fs, path::Path, sync::Arc};

use confero_store::StoreError;
use confero_wire::{HubUrl, Trust};
use jiff::{SignedDuration, Timestamp, tz::Offset};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
    PublicKeyData,
};
use rustls::{
    ServerConfig,
    client::verify_server_name,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    server::ParsedCertificate,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{State, setting};
use crate::HubError;

const AUTHORITY_DAYS: i64 = 20 * 365;
const CERTIFICATE_DAYS: i64 = 90;
const RENEW_DAYS_BEFORE: i64 = 30;

/// What the hub shows in a handshake.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    chain_pem: String,
    key_pem: String,
    /// In seconds since 1970, if the hub made the certificate and so can renew it.
    expires: Option<i64>,
}

/// A certificate that the operator got elsewhere.
pub struct Supplied {
    identity: Identity,
    trust: Option<Trust>,
}

impl Supplied {
    /// Invitations pin `authority`; without it, sites rely on their system's authorities.
    pub fn read(chain: &Path, key: &Path, authority: Option<&Path>) -> Result<Self, HubError> {
        let read = |path| fs::read_to_string(path).map_err(StoreError::at(path));
        let identity = Identity { chain_pem: read(chain)?, key_pem: read(key)?, expires: None };
        Ok(Self { identity, trust: authority.map(Trust::from_file).transpose()? })
    }
}

impl Identity {
    /// Checks that the key belongs to the certificate, and the certificate to the hub's host.
    pub fn tls(&self, url: &HubUrl) -> Result<Arc<ServerConfig>, HubError> {
        let wrong = |cause: &dyn std::fmt::Display| HubError::Input(format!("cannot use the certificate: {cause}"));
        let chain: Vec<_> = CertificateDer::pem_slice_iter(self.chain_pem.as_bytes()).map_while(Result::ok).collect();
        let leaf = chain.first().ok_or_else(|| wrong(&"its file holds no certificate in PEM form"))?;
        let key = PrivateKeyDer::from_pem_slice(self.key_pem.as_bytes());
        let key = key.map_err(|_| wrong(&"the key's file holds no unencrypted private key in PEM form"))?;
        let host = ServerName::try_from(url.host()).map_err(|error| wrong(&error))?;
        ParsedCertificate::try_from(leaf).and_then(|leaf| verify_server_name(&leaf, &host)).map_err(|e| wrong(&e))?;

        let builder = ServerConfig::builder_with_provider(confero_wire::cryptography());
        let builder = builder.with_safe_default_protocol_versions().map_err(|error| wrong(&error))?;
        let mut config = builder.with_no_client_auth().with_single_cert(chain, key).map_err(|error| {
            if matches!(error, rustls::Error::InconsistentKeys(_)) {
                wrong(&"the key is another's")
            } else {
                wrong(&error)
            }
        })?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }
}

impl State {
    pub(super) fn first_certificate(&self, supplied: Option<Supplied>) -> Result<(), HubError> {
        if supplied.is_none() {
            let key = KeyPair::generate()?;
            self.set("trust", &Trust::Only(authority(&key).self_signed(&key)?.pem()))?;
            self.set("authority_key", &key.serialize_pem())?;
        }
        self.renew(supplied)
    }

    /// Replaces the certificate with `supplied`, or with a new one from the hub's own authority.
    pub fn renew(&self, supplied: Option<Supplied>) -> Result<(), HubError> {
        let Supplied { identity, trust } = match supplied {
            Some(supplied) => supplied,
            None => Supplied { identity: self.issue()?, trust: None },
        };
        identity.tls(&self.url)?;
        self.set("identity", &identity)?;
        trust.map_or(Ok(()), |trust| self.set("trust", &trust))?;
        self.publish_authority()
    }

    /// When the certificate runs out, if the hub made it.
    pub fn certificate_expires(&self) -> Result<Option<Timestamp>, HubError> {
        Ok(self.identity()?.expires.and_then(|seconds| Timestamp::from_second(seconds).ok()))
    }

    /// The certificate to serve at `now`: renewed first, if it is the hub's own and near its end.
    pub(crate) fn fresh_identity(&self, now: Timestamp) -> Result<Identity, HubError> {
        if self.certificate_expires()?.is_some_and(|expires| expires - days(RENEW_DAYS_BEFORE) < now) {
            self.renew(None)?;
        }
        self.identity()
    }

    pub(super) fn trust(&self) -> rusqlite::Result<Trust> {
        Ok(setting(&self.database, "trust")?.unwrap_or(Trust::System))
    }

    /// Writes `ca.pem`, for clients.
    pub(super) fn publish_authority(&self) -> Result<(), HubError> {
        let path = self.folder.join("ca.pem");
        match self.trust()? {
            Trust::Only(pem) if fs::read_to_string(&path).ok().as_ref() != Some(&pem) => {
                Ok(fs::write(&path, pem).map_err(StoreError::at(&path))?)
            }
            _ => Ok(()),
        }
    }

    fn identity(&self) -> Result<Identity, HubError> {
        setting(&self.database, "identity")?
            .ok_or_else(|| HubError::Input("the hub has no certificate: run `confero hub renew`".into()))
    }

    fn issue(&self) -> Result<Identity, HubError> {
        let authority_key: String = setting(&self.database, "authority_key")?.ok_or_else(|| {
            HubError::Input("this hub's certificate was supplied: give the next with --certificate and --key".into())
        })?;
        let authority_key = KeyPair::from_pem(&authority_key)?;
        let mut names = vec![self.url.host()];
        names.extend(["localhost", "127.0.0.1", "::1"].into_iter().filter(|&name| name != self.url.host()));
        let mut params = CertificateParams::new(names.into_iter().map(str::to_owned).collect::<Vec<_>>())?;
        params.distinguished_name.push(DnType::CommonName, "confero hub");
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        set_lifetime(&mut params, CERTIFICATE_DAYS);

        let key = KeyPair::generate()?;
        let chain_pem = params.signed_by(&key, &Issuer::new(authority(&authority_key), &authority_key))?.pem();
        Ok(Identity { chain_pem, key_pem: key.serialize_pem(), expires: Some(params.not_after.unix_timestamp()) })
    }
}

/// The name follows from the key alone, since each renewal must arrive at the one that the pinned certificate has.
fn authority(key: &KeyPair) -> CertificateParams {
    let mut params = CertificateParams::default();
    let fingerprint = format!("{:x}", Sha256::digest(key.der_bytes()));
    params.distinguished_name.push(DnType::CommonName, format!("confero authority {}", &fingerprint[..12]));
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    set_lifetime(&mut params, AUTHORITY_DAYS);
    params
}

/// From yesterday on, for members whose clocks are behind.
fn set_lifetime(params: &mut CertificateParams, length: i64) {
    [params.not_before, params.not_after] = [-1, length].map(|offset| {
        let date = Offset::UTC.to_datetime(Timestamp::now() + days(offset));
        rcgen::date_time_ymd(date.year().into(), date.month() as u8, date.day() as u8)
    });
}

fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_certificate_renews_itself_near_its_end_under_the_same_authority() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::init(folder.path(), "https://hub.example.org".parse().unwrap(), None).unwrap();
        let (first, trust) = (state.identity().unwrap(), state.trust().unwrap());
        assert!(state.fresh_identity(Timestamp::now() + days(58)).unwrap() == first);
        assert!(state.fresh_identity(Timestamp::now() + days(61)).unwrap() != first);
        assert_eq!(state.trust().unwrap(), trust);
    }
}
