//! The accounts of sites and clients, in the table `members`. Only hashes of their secrets are kept.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use confero_wire::{Invitation, Joined, Secret, Trust};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use sha2::{Digest, Sha256};

use super::State;
use crate::HubError;

const LONGEST_NAME: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Site,
    Client,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Site => "site",
            Self::Client => "client",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Invited {
        expires: Timestamp,
    },
    /// Has a credential, and has never served.
    Joined,
    /// As the hub last noted it, which holds only while [`State::is_served`].
    Seen {
        online: bool,
        since: Timestamp,
    },
}

#[derive(Debug, Clone)]
pub struct Account {
    /// Never used again, so a session cannot pass to a later account of the same name.
    pub(crate) id: i64,
    pub name: String,
    pub role: Role,
    pub weight_cap: f64,
    pub standing: Standing,
    /// The hash of the model that it served last.
    pub model: Option<String>,
    /// When its credential ends, if ever.
    pub expires: Option<Timestamp>,
}

impl Account {
    const SELECT: &str =
        "SELECT id, name, role, weight_cap, invitation_expires, online, since, model, credential_expires FROM members";

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let time = |column| row.get::<_, Option<i64>>(column).map(|time| Timestamp::from_second(time?).ok());
        let standing = match (time(4)?, time(6)?) {
            (Some(expires), _) => Standing::Invited { expires },
            (None, Some(since)) => Standing::Seen { online: row.get(5)?, since },
            (None, None) => Standing::Joined,
        };
        let role = if row.get::<_, String>(2)? == Role::Site.name() { Role::Site } else { Role::Client };
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            role,
            weight_cap: row.get(3)?,
            standing,
            model: row.get(7)?,
            expires: time(8)?,
        })
    }
}

impl State {
    /// Replaces an invitation to `name` that has not been used. Without `pin`, the site trusts its system's
    /// authorities.
    pub fn invite(&self, name: &str, valid_for: Duration, pin: bool) -> Result<Invitation, HubError> {
        let secret = new_secret("invitation");
        let insert = "INSERT INTO members (name, role, invitation_hash, invitation_expires) VALUES (?1, 'site', ?2, ?3)
                      ON CONFLICT (name, role) DO UPDATE SET invitation_hash = ?2, invitation_expires = ?3
                      WHERE credential_hash IS NULL";
        if self.database.execute(insert, params![checked(name)?, hash(&secret), after(valid_for)])? == 0 {
            return Err(taken(name, Role::Site));
        }
        let trust = if pin && !self.url.is_plain() { self.trust()? } else { Trust::System };
        Ok(Invitation { url: self.url.clone(), trust, secret })
    }

    /// Replaces a token of `name` that has expired.
    pub fn add_client(&self, name: &str, valid_for: Option<Duration>) -> Result<Secret, HubError> {
        let credential = new_secret("client");
        let insert =
            "INSERT INTO members (name, role, credential_hash, credential_expires) VALUES (?1, 'client', ?2, ?3)
                      ON CONFLICT (name, role) DO UPDATE SET credential_hash = ?2, credential_expires = ?3
                      WHERE credential_expires <= ?4";
        let values = params![checked(name)?, hash(&credential), valid_for.map(after), Timestamp::now().as_second()];
        if self.database.execute(insert, values)? == 0 { Err(taken(name, Role::Client)) } else { Ok(credential) }
    }

    /// Ends the credentials and the invitation of `name`, or only what it has in one role.
    pub fn revoke(&self, name: &str, role: Option<Role>) -> Result<(), HubError> {
        let transaction = self.write_lock()?;
        let delete = "DELETE FROM members WHERE name = ? AND role = coalesce(?, role)";
        if self.database.execute(delete, params![name, role.map(Role::name)])? == 0 {
            return Err(unknown(role.map_or("account", Role::name), name));
        }
        self.note_units_changed()?;
        Ok(transaction.commit()?)
    }

    pub fn cap(&self, name: &str, weight: f64) -> Result<(), HubError> {
        if !(weight > 0.0 && weight <= 1.0) {
            return Err(HubError::Input(format!("the cap is {weight}, but must be above 0 and at most 1")));
        }
        let update = "UPDATE members SET weight_cap = ? WHERE name = ? AND role = 'site'";
        if self.database.execute(update, params![weight, name])? == 0 { Err(unknown("site", name)) } else { Ok(()) }
    }

    /// Sites first, each role by name.
    pub fn accounts(&self) -> rusqlite::Result<Vec<Account>> {
        self.select("ORDER BY role DESC, name")
    }

    /// The sites that have joined.
    pub(crate) fn sites(&self) -> rusqlite::Result<Vec<Account>> {
        self.select("WHERE role = 'site' AND credential_hash IS NOT NULL ORDER BY name")
    }

    /// What is compared is a hash, so the time that the search takes tells nothing of any credential.
    pub(crate) fn identify(&self, credential: &Secret) -> rusqlite::Result<Option<Account>> {
        let mut select = self.database.prepare_cached(&format!("{} WHERE credential_hash = ?", Account::SELECT))?;
        select.query_row([hash(credential)], Account::read).optional()
    }

    /// Trades an invitation for a credential, in one statement, so that only one of two callers can.
    pub(crate) fn redeem(&self, invitation: &Secret) -> rusqlite::Result<Option<Joined>> {
        // Read first: a stranger's guess must not take the write lock.
        if !self
            .database
            .prepare_cached("SELECT 1 FROM members WHERE invitation_hash = ?")?
            .exists([hash(invitation)])?
        {
            return Ok(None);
        }
        let (credential, dictionary) = (new_secret("site"), self.dictionary()?.as_deref().cloned());
        let update = "UPDATE members SET credential_hash = ?, invitation_hash = NULL, invitation_expires = NULL
                      WHERE invitation_hash = ? AND invitation_expires > ? RETURNING name";
        let values = params![hash(&credential), hash(invitation), Timestamp::now().as_second()];
        // `RETURNING` gives its row before the commit, whose failure only a transaction of our own reports.
        let transaction = self.write_lock()?;
        let name = transaction.query_row(update, values, |row| row.get(0)).optional()?;
        transaction.commit()?;
        Ok(name.map(|name| Joined { name, credential, dictionary }))
    }

    /// Notes which sites are online, each with its model's hash, for `hub status`.
    pub(crate) fn note_presence(&self, online: &[(i64, String)]) -> rusqlite::Result<()> {
        let (transaction, now) = (self.write_lock()?, Timestamp::now().as_second());
        for site in self.sites()? {
            let model = online.iter().find(|(id, _)| *id == site.id).map(|(_, model)| model);
            let was_online = matches!(site.standing, Standing::Seen { online: true, .. });
            if model != site.model.as_ref().filter(|_| was_online) {
                let update = "UPDATE members SET online = ?, since = ?, model = coalesce(?, model) WHERE id = ?";
                self.database.execute(update, params![model.is_some(), now, model, site.id])?;
            }
        }
        transaction.commit()
    }

    fn select(&self, clauses: &str) -> rusqlite::Result<Vec<Account>> {
        self.database.prepare_cached(&format!("{} {clauses}", Account::SELECT))?.query_map([], Account::read)?.collect()
    }
}

/// In seconds since 1970.
fn after(time: Duration) -> i64 {
    Timestamp::now().as_second().saturating_add_unsigned(time.as_secs())
}

/// 256 random bits. The prefix lets people and secret scanners tell what it is.
fn new_secret(kind: &str) -> Secret {
    Secret::new(&format!("confero_{kind}_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())))
}

/// A secret is random and long, so a fast hash without salt is enough.
fn hash(secret: &Secret) -> [u8; 32] {
    Sha256::digest(secret.expose()).into()
}

fn checked(name: &str) -> Result<&str, HubError> {
    let length = name.chars().count();
    if (1..=LONGEST_NAME).contains(&length) && name == name.trim() && !name.contains(char::is_control) {
        return Ok(name);
    }
    Err(HubError::Input(format!(
        "{name:?} cannot be a name: it takes 1 to {LONGEST_NAME} printable characters, with no space at either end"
    )))
}

fn taken(name: &str, role: Role) -> HubError {
    let role = role.name();
    HubError::Input(format!(
        "{name:?} already has an account as a {role}: choose another name, or end that one with `confero hub revoke \
         --role {role}`"
    ))
}

pub(super) fn unknown(kind: &str, name: &str) -> HubError {
    HubError::Input(format!("there is no {kind} {name:?}; `confero hub status` lists them"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_whose_commit_fails_is_an_error_and_leaves_the_invitation() {
        let folder = tempfile::tempdir().unwrap();
        let state = State::init(folder.path(), "http://localhost".parse().unwrap(), None).unwrap();
        let invitation = state.invite("north", Duration::from_secs(60), true).unwrap();
        // A deferred constraint fails at the commit, as a full disk does.
        let trap = "CREATE TABLE trap (member REFERENCES members DEFERRABLE INITIALLY DEFERRED);
                    CREATE TRIGGER spring AFTER UPDATE ON members BEGIN INSERT INTO trap VALUES (-1); END";
        state.database.execute_batch(trap).unwrap();
        assert!(state.redeem(&invitation.secret).is_err());

        state.database.execute_batch("DROP TRIGGER spring").unwrap();
        let joined = state.redeem(&invitation.secret).unwrap().unwrap();
        assert_eq!(state.identify(&joined.credential).unwrap().unwrap().name, "north");
    }
}
