//! The scales of each site's model, and what the operator has accepted.

use confero_store::{from_json, to_json};
use confero_units::{Doubt, Jump};
use rusqlite::{OptionalExtension, Row, params};

use super::{Account, State, accounts::unknown, setting};
use crate::{
    HubError,
    units::{ModelScales, SiteUnits, Units},
};

/// What an acceptance covered.
#[derive(Debug)]
pub struct Accepted {
    /// The hash of the model.
    pub model: String,
    /// Why it was held, if it was.
    pub jumps: Vec<Jump>,
    /// Those that it ends, which includes the doubts of other sites in the same units.
    pub doubts: Vec<Doubt>,
}

impl State {
    pub fn units(&self) -> rusqlite::Result<Units> {
        let select = "SELECT name, served, held, acceptance FROM units JOIN members ON member = id";
        let site = |row: &Row<'_>| {
            Ok(SiteUnits {
                name: row.get(0)?,
                served: from_json(row, 1)?,
                held: from_json(row, 2)?,
                acceptance: from_json(row, 3)?,
            })
        };
        Ok(Units::new(self.database.prepare_cached(select)?.query_map([], site)?.collect::<Result<_, _>>()?))
    }

    /// Records that the units of the site's held model, or else of the one that it serves, are right.
    pub fn accept_units(&self, name: &str) -> Result<Accepted, HubError> {
        let transaction = self.write_lock()?;
        let account = self.site_named(name)?;
        let units = self.units()?;
        let site = units.site(&account.name).ok_or_else(|| {
            HubError::Input(format!("the hub knows no model of site {name:?} yet, so there is nothing to accept"))
        })?;
        let (acceptance, doubts) = units.acceptance(site);
        let update = "UPDATE units SET acceptance = ?, held = 'null' WHERE member = ?";
        self.database.execute(update, params![to_json(&acceptance), account.id])?;
        self.note_units_changed()?;
        transaction.commit()?;
        Ok(Accepted { model: site.held.as_ref().unwrap_or(&site.served).hash.clone(), jumps: site.jumps(), doubts })
    }

    /// Takes back [`Self::accept_units`].
    pub fn withdraw_acceptance(&self, name: &str) -> Result<(), HubError> {
        let transaction = self.write_lock()?;
        self.database.execute("UPDATE units SET acceptance = 'null' WHERE member = ?", [self.site_named(name)?.id])?;
        self.note_units_changed()?;
        Ok(transaction.commit()?)
    }

    /// Grows with every change of [`Self::units`], which is too slow to read for each query.
    pub(crate) fn units_revision(&self) -> rusqlite::Result<u64> {
        Ok(setting(&self.database, "units_revision")?.unwrap_or(0))
    }

    /// Call under the write lock.
    pub(super) fn note_units_changed(&self) -> rusqlite::Result<()> {
        self.set("units_revision", &(self.units_revision()? + 1))
    }

    /// Records `model` as the one that the site serves or, with the reasons, as held. Call under the write lock.
    pub(super) fn offer_scales(&self, site: &Account, model: &ModelScales) -> rusqlite::Result<Vec<Jump>> {
        let mut select = self.database.prepare_cached("SELECT served FROM units WHERE member = ?")?;
        let served: Option<ModelScales> = select.query_row([site.id], |row| from_json(row, 0)).optional()?;
        // The old model again ends a hold, since a site that still wants its new one offers that again.
        let ends_hold = self.held_model(site)?.is_some();
        if served.as_ref() == Some(model) && !ends_hold {
            return Ok(Vec::new());
        }
        let has_jumped = served.is_some_and(|served| !served.scales.jumps(&model.scales).is_empty());
        let jumps = if has_jumped { self.units()?.reasons_to_hold(&site.name, model) } else { Vec::new() };
        let record = if jumps.is_empty() {
            "INSERT INTO units (member, served) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET served = ?2, held = 'null'"
        } else {
            "UPDATE units SET held = ?2 WHERE member = ?1"
        };
        self.database.execute(record, params![site.id, to_json(model)])?;
        self.note_units_changed().map(|()| jumps)
    }

    pub(crate) fn held_model(&self, site: &Account) -> rusqlite::Result<Option<String>> {
        let mut select = self.database.prepare_cached("SELECT held FROM units WHERE member = ?")?;
        let held: Option<Option<ModelScales>> = select.query_row([site.id], |row| from_json(row, 0)).optional()?;
        Ok(held.flatten().map(|model| model.hash))
    }

    fn site_named(&self, name: &str) -> Result<Account, HubError> {
        let site = self.sites()?.into_iter().find(|site| site.name.eq_ignore_ascii_case(name));
        site.ok_or_else(|| unknown("site", name))
    }
}
