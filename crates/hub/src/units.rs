//! What the hub makes of its sites' units: whom it doubts, and which new model it holds back.

use std::{collections::BTreeMap, sync::OnceLock};

use confero_answers::{Profile, Protection};
use confero_table::{Kind, name_key};
use confero_units::{Doubt, Jump, Scales, SiteScales, UnitCheck};
use confero_wire::UnitVerdict;
use serde::{Deserialize, Serialize};

/// A target (`None`) or a column.
type Subject = Option<String>;

/// What the hub remembers of one site's units.
#[derive(Debug, Clone)]
pub struct SiteUnits {
    pub name: String,
    /// The model that it serves, or served last.
    pub served: ModelScales,
    /// A later model, which waits for the operator.
    pub held: Option<ModelScales>,
    pub(crate) acceptance: Option<Acceptance>,
}

/// Stored in the hub's state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelScales {
    pub hash: String,
    pub(crate) scales: Scales,
    /// Whether it has columns of numbers and tells no scales of them, so that only its target can be checked.
    pub hides_columns: bool,
    /// `None` for a model that was last served by release 0.2.
    pub protection: Option<Protection>,
}

/// The operator's word that a site's units are right. Stored in the hub's state.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Acceptance {
    /// It holds for any model of the site that does not jump from these.
    scales: Scales,
    /// What the operator was shown. A doubt of anything else ends the acceptance.
    subjects: Vec<Subject>,
}

impl ModelScales {
    pub(crate) fn of(profile: &Profile) -> Self {
        let has_numbers = profile.columns.iter().any(|column| column.kind == Kind::Number);
        let hides_columns = has_numbers && profile.scales.is_empty();
        Self {
            hash: profile.hash.clone(),
            scales: Scales::of(profile),
            hides_columns,
            protection: Some(profile.protection),
        }
    }
}

impl SiteUnits {
    /// Why the held model is held.
    pub fn jumps(&self) -> Vec<Jump> {
        self.held.iter().flat_map(|held| self.served.scales.jumps(&held.scales)).collect()
    }

    /// Says which model is held and why, if one is.
    fn hold_notice(&self) -> Option<String> {
        let held = self.held.as_ref()?;
        Some(format!(
            "site {:?} has a new model, {:.12}, which is held: {}",
            self.name,
            held.hash,
            listed(&self.jumps())
        ))
    }

    /// Whether the operator has accepted other units than those of the model that it serves.
    pub(crate) fn is_accepted_ahead(&self) -> bool {
        self.acceptance.is_some() && self.held.is_none() && self.accepted_subjects(&self.served.scales).is_none()
    }

    fn accepted_subjects(&self, scales: &Scales) -> Option<&[Subject]> {
        let acceptance = self.acceptance.as_ref().filter(|accepted| accepted.scales.jumps(scales).is_empty())?;
        Some(&acceptance.subjects)
    }
}

pub(crate) fn listed(jumps: &[Jump]) -> String {
    jumps.iter().map(Jump::to_string).collect::<Vec<_>>().join("; ")
}

/// The units of every site that has ever served, whether or not it is connected. So a doubt does not come and go with
/// the sites that outvote it.
#[derive(Debug)]
pub struct Units {
    /// Ascending by name.
    sites: Vec<SiteUnits>,
    /// Made on first use, since it compares every pair of sites.
    judged: OnceLock<Judgement>,
}

#[derive(Debug)]
struct Judgement {
    check: UnitCheck,
    /// The names of the sites whose acceptance holds.
    accepted: Vec<String>,
}

impl Units {
    pub(crate) fn new(mut sites: Vec<SiteUnits>) -> Self {
        sites.sort_by(|a, b| a.name.cmp(&b.name));
        Self { sites, judged: OnceLock::new() }
    }

    pub fn sites(&self) -> &[SiteUnits] {
        &self.sites
    }

    pub fn doubts(&self) -> &[Doubt] {
        self.check().doubts()
    }

    /// The names of the sites whose acceptance holds for the model that they serve.
    pub fn accepted(&self) -> &[String] {
        &self.judgement().accepted
    }

    /// By site: a sentence for each doubt, and one for a held model.
    pub fn notices(&self) -> BTreeMap<String, Vec<String>> {
        let doubts = self.doubts().iter().map(|doubt| (&doubt.site, doubt.to_string()));
        let holds = self.sites.iter().filter_map(|site| Some((&site.name, site.hold_notice()?)));
        let mut notices: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (site, notice) in doubts.chain(holds) {
            notices.entry(site.clone()).or_default().push(notice);
        }
        notices
    }

    pub(crate) fn check(&self) -> &UnitCheck {
        &self.judgement().check
    }

    pub fn site(&self, name: &str) -> Option<&SiteUnits> {
        let position = self.sites.binary_search_by(|site| site.name.as_str().cmp(name)).ok()?;
        Some(&self.sites[position])
    }

    /// As if the site served `model`.
    pub(crate) fn with(&self, name: &str, model: ModelScales) -> Self {
        let mut sites = self.sites.clone();
        match sites.binary_search_by(|site| site.name.as_str().cmp(name)) {
            Ok(position) => sites[position].served = model,
            Err(position) => {
                sites
                    .insert(position, SiteUnits { name: name.to_owned(), served: model, held: None, acceptance: None });
            }
        }
        Self::new(sites)
    }

    /// What would come of it if the site offered `model`.
    pub(crate) fn verdict(&self, name: &str, model: &ModelScales) -> UnitVerdict {
        let after = self.with(name, model.clone());
        let doubts = after.doubts().iter().filter(|doubt| doubt.site == name).cloned().collect();
        UnitVerdict { others: after.sites.len() - 1, jumps: self.reasons_to_hold(name, model), doubts }
    }

    /// The jumps from the site's last model, but for those that the operator accepted or that correct a doubted unit.
    pub(crate) fn reasons_to_hold(&self, name: &str, model: &ModelScales) -> Vec<Jump> {
        let Some(site) = self.site(name) else { return Vec::new() };
        let mut jumps = site.served.scales.jumps(&model.scales);
        if jumps.is_empty() || site.accepted_subjects(&model.scales).is_some() {
            return Vec::new();
        }
        let after = self.with(name, model.clone());
        jumps.retain(|jump| {
            let was_outvoted = find(self.doubts(), name, &jump.column).is_some_and(|doubt| !doubt.is_undecided);
            !was_outvoted || find(after.doubts(), name, &jump.column).is_some()
        });
        jumps
    }

    /// Accepts the site's held model or, if it has none, the one that it serves. Also returns the doubts that this
    /// ends.
    pub(crate) fn acceptance(&self, site: &SiteUnits) -> (Acceptance, Vec<Doubt>) {
        let model = site.held.as_ref().unwrap_or(&site.served);
        let before = self.with(&site.name, model.clone());
        let unaccepted = before.check_accepting(&[]);
        let mut ended: Vec<Doubt> =
            unaccepted.doubts().iter().filter(|doubt| doubt.site == site.name).cloned().collect();
        let subjects = ended.iter().map(|doubt| doubt.column.clone());
        let subjects = subjects.chain(site.jumps().into_iter().map(|jump| jump.column)).collect();

        let after = before.check_accepting(&[before.accepted(), std::slice::from_ref(&site.name)].concat());
        let others = before.doubts().iter().filter(|doubt| doubt.site != site.name);
        ended.extend(others.filter(|doubt| find(after.doubts(), &doubt.site, &doubt.column).is_none()).cloned());
        (Acceptance { scales: model.scales.clone(), subjects }, ended)
    }

    fn judgement(&self) -> &Judgement {
        self.judged.get_or_init(|| {
            let unaccepted = self.check_accepting(&[]);
            let still_holds = |site: &&SiteUnits| {
                let Some(subjects) = site.accepted_subjects(&site.served.scales) else { return false };
                let mut own = unaccepted.doubts().iter().filter(|doubt| doubt.site == site.name);
                own.all(|doubt| subjects.iter().any(|subject| is_same(subject, &doubt.column)))
            };
            let accepted: Vec<String> = self.sites.iter().filter(still_holds).map(|site| site.name.clone()).collect();
            let check = if accepted.is_empty() { unaccepted } else { self.check_accepting(&accepted) };
            Judgement { check, accepted }
        })
    }

    fn check_accepting(&self, accepted: &[String]) -> UnitCheck {
        UnitCheck::new(self.sites.iter().map(|site| SiteScales {
            name: &site.name,
            scales: &site.served.scales,
            is_accepted: accepted.contains(&site.name),
        }))
    }
}

fn find<'a>(doubts: &'a [Doubt], site: &str, subject: &Subject) -> Option<&'a Doubt> {
    doubts.iter().find(|doubt| doubt.site == site && is_same(&doubt.column, subject))
}

fn is_same(one: &Subject, other: &Subject) -> bool {
    one.as_deref().map(name_key) == other.as_deref().map(name_key)
}
