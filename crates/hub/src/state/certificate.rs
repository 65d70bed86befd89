//! The hub's certificate. Invitations pin the authority above it, so it can be renewed without telling anyone.

use std::{fs, path::Path};

use confero_store::StoreError;
use confero_wire::{Trust, read_text};
use jiff::{SignedDuration, Timestamp, tz::Offset};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
    PublicKeyData,
};
use sha2::{Digest, Sha256};

use super::{Identity, Role, State, setting};
use crate::HubError;

const AUTHORITY_DAYS: i64 = 20 * 365;
const CERTIFICATE_DAYS: i64 = 90;
const RENEW_DAYS_BEFORE: i64 = 30;
/// A certificate starts this early, for callers whose clocks are behind.
const SLACK_DAYS: i64 = 1;

/// A certificate that the operator got elsewhere.
pub struct Supplied {
    identity: Identity,
    trust: Option<Trust>,
}

impl Supplied {
    /// Invitations pin `authority`; without it, sites rely on their system's authorities.
    pub fn read(chain: &Path, key: &Path, authority: Option<&Path>) -> Result<Self, HubError> {
        let read = |path| read_text(path).map_err(StoreError::at(path));
        let identity = Identity { chain_pem: read(chain)?, key_pem: read(key)?, expires: None };
        Ok(Self { identity, trust: authority.map(Trust::from_file).transpose()? })
    }
}

impl State {
    pub(super) fn first_certificate(&self, supplied: Option<Supplied>) -> Result<(), HubError> {
        if supplied.is_none() {
            let key = KeyPair::generate()?;
            self.set("trust", &own_trust(&key)?)?;
            self.set("authority_key", &key.serialize_pem())?;
        }
        self.renew(supplied, false)
    }

    /// Replaces the certificate with `supplied`, or with a new one from the hub's own authority.
    ///
    /// It must pass a caller's checks. Unless `is_new_authority`, it must also pass those of the sites that have
    /// pinned the present authority.
    pub fn renew(&self, supplied: Option<Supplied>, is_new_authority: bool) -> Result<(), HubError> {
        let transaction = self.write_lock()?;
        let pinned = self.trust()?;
        let (identity, trust) = match supplied {
            Some(Supplied { identity, trust: Some(trust) }) => (identity, trust),
            Some(Supplied { identity, .. }) if is_new_authority => (identity, Trust::System),
            Some(Supplied { identity, .. }) => (identity, pinned.clone()),
            None if is_new_authority => (self.issue(Timestamp::now())?, own_trust(&self.authority_key()?)?),
            None => (self.issue(Timestamp::now())?, pinned.clone()),
        };
        let has_sites = self.accounts()?.iter().any(|account| account.role == Role::Site);
        let locks_out = || has_sites && !is_new_authority && identity.verify(&self.url, &pinned).is_err();
        match identity.verify(&self.url, &trust) {
            Ok(()) if locks_out() => return Err(lock_out()),
            Err(_) if trust == pinned && identity.verify(&self.url, &Trust::System).is_ok() => return Err(lock_out()),
            verdict => verdict?,
        }
        self.set("identity", &identity)?;
        self.set("trust", &trust)?;
        transaction.commit()?;
        self.publish_authority()
    }

    /// When the certificate runs out, and whether it is the hub's own, which renews itself.
    pub fn certificate_end(&self) -> Result<(Option<Timestamp>, bool), HubError> {
        let identity = self.identity()?;
        Ok((identity.end(), identity.expires.is_some()))
    }

    /// The certificate to serve at `now`: renewed first, if it is the hub's own and near its end, or was made while the
    /// clock was ahead.
    pub(crate) fn fresh_identity(&self, now: Timestamp) -> Result<Identity, HubError> {
        let [due, unborn] =
            [RENEW_DAYS_BEFORE, CERTIFICATE_DAYS + SLACK_DAYS].map(|count| (now + days(count)).as_second());
        if self.identity()?.expires.is_some_and(|expires| !(due..=unborn).contains(&expires)) {
            self.set("identity", &self.issue(now)?)?;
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

    fn authority_key(&self) -> Result<KeyPair, HubError> {
        let pem: String = setting(&self.database, "authority_key")?.ok_or_else(|| {
            HubError::Input("this hub's certificate was supplied: give the next with --certificate and --key".into())
        })?;
        Ok(KeyPair::from_pem(&pem)?)
    }

    fn issue(&self, now: Timestamp) -> Result<Identity, HubError> {
        let authority_key = self.authority_key()?;
        let mut names = vec![self.url.host()];
        names.extend(["localhost", "127.0.0.1", "::1"].into_iter().filter(|&name| name != self.url.host()));
        let mut params = CertificateParams::new(names.into_iter().map(str::to_owned).collect::<Vec<_>>())?;
        params.distinguished_name.push(DnType::CommonName, "confero hub");
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        set_lifetime(&mut params, now - days(SLACK_DAYS), now + days(CERTIFICATE_DAYS));

        let key = KeyPair::generate()?;
        let chain_pem = params.signed_by(&key, &Issuer::new(authority(&authority_key), &authority_key))?.pem();
        Ok(Identity { chain_pem, key_pem: key.serialize_pem(), expires: Some(params.not_after.unix_timestamp()) })
    }
}

fn lock_out() -> HubError {
    HubError::Input(
        "the certificate comes from another authority than the one that invitations have pinned, so those sites could \
         not connect. To change the authority all the same, add --new-authority; each site then needs --ca, or a new \
         invitation"
            .into(),
    )
}

fn own_trust(authority_key: &KeyPair) -> Result<Trust, HubError> {
    Ok(Trust::Only(authority(authority_key).self_signed(authority_key)?.pem()))
}

/// The name follows from the key alone, since each renewal must arrive at the one that the pinned certificate has.
fn authority(key: &KeyPair) -> CertificateParams {
    let mut params = CertificateParams::default();
    let fingerprint = format!("{:x}", Sha256::digest(key.der_bytes()));
    params.distinguished_name.push(DnType::CommonName, format!("confero authority {}", &fingerprint[..12]));
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    // It is never made again, so it must hold even if the clock is ahead now.
    set_lifetime(&mut params, Timestamp::UNIX_EPOCH, Timestamp::now() + days(AUTHORITY_DAYS));
    params
}

fn set_lifetime(params: &mut CertificateParams, start: Timestamp, end: Timestamp) {
    [params.not_before, params.not_after] = [start, end].map(|moment| {
        let date = Offset::UTC.to_datetime(moment);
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

        // The clock is wrong for a moment, and then right again.
        for error in [365, 3, -365] {
            assert!(state.fresh_identity(Timestamp::now() + days(error)).is_ok());
            state.fresh_identity(Timestamp::now()).unwrap().verify(&state.url, &trust).unwrap();
        }
    }
}
