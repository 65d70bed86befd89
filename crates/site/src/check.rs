//! Walks the way from a site to its hub, and finds the step at which it is blocked.

use std::path::Path;

use confero_answers::{Profile, Shared};
use confero_table::lists_name;
use confero_units::Cause;
use confero_wire::{Code, Description, Link, Terms, UnitQuestion, UnitVerdict, Version, WireError, route, to_json};

use crate::{Policy, SiteError, error::listed, ledger::Ledger, membership, spending::pay_for_model, state};

/// In the order in which a call meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Name,
    Connection,
    Certificate,
    Credential,
    Version,
    Dictionary,
    Schema,
    Units,
}

impl Step {
    fn of(error: &SiteError) -> Self {
        match (error, error.code()) {
            (SiteError::Wire(WireError::Name { .. }), _) => Self::Name,
            (SiteError::Wire(WireError::Certificate { .. } | WireError::Clock { .. }), _) => Self::Certificate,
            (_, Some(Code::Credential | Code::Role)) => Self::Credential,
            (SiteError::Wire(WireError::Malformed(_)), _) | (_, Some(Code::Protocol)) => Self::Version,
            (SiteError::OtherDictionary(_) | SiteError::Store(_), _) => Self::Dictionary,
            (_, Some(Code::Schema)) => Self::Schema,
            _ => Self::Connection,
        }
    }
}

#[derive(Debug)]
pub enum Finding {
    Passed(String),
    /// The site can serve, but someone should look.
    Doubted(String),
    /// The error says what to do.
    Failed(SiteError),
    Skipped(&'static str),
}

/// Does not disturb a site that is being served. Beside the credential, it sends only the model's scales, as far as the
/// policy lets them out, and puts them on record.
pub fn check(folder: &Path, model: Option<&Shared>, ca: Option<&Path>) -> Result<Vec<(Step, Finding)>, SiteError> {
    let (database, membership) = membership::open(folder)?;
    let policy = Policy::read(folder)?;
    model.map_or(Ok(()), |model| policy.admit(model.profile()))?;
    let url = &membership.url;
    let runtime = membership::runtime()?;
    let link = membership.link(ca)?;
    let described = runtime.block_on(link.describe());
    let certificate = if url.is_plain() {
        Finding::Skipped("the hub uses plain HTTP on loopback")
    } else {
        Finding::Passed("it is trusted".into())
    };
    let mut findings = vec![
        (Step::Name, Finding::Passed(format!("{} resolves, here or at the proxy", url.host()))),
        (Step::Connection, Finding::Passed(format!("{url} answers"))),
        (Step::Certificate, certificate),
        (Step::Credential, Finding::Passed(format!("the hub knows this site as {:?}", membership.name))),
        (Step::Version, Finding::Passed(format!("both speak protocol {}", Version::OURS.protocol))),
        (Step::Dictionary, Finding::Skipped("the hub has none")),
        (Step::Schema, Finding::Skipped("no model was given")),
        (Step::Units, Finding::Skipped("no model was given")),
    ];
    let check_model = || -> Result<(), SiteError> {
        let description = described?;
        if let Some(dictionary) = description.terms.dictionary() {
            state::keep_dictionary(folder, dictionary)?;
            findings[Step::Dictionary as usize].1 = compare(&description.terms, model.map(|it| it.profile()), folder)?;
        }
        let Some(model) = model else { return Ok(()) };
        findings[Step::Schema as usize].1 = fit(description, &membership.name, model.profile())?;
        let profile = policy.redact_profile(model.profile());
        pay_for_model(&database, &policy, &profile)?;
        let units = runtime.block_on(units(&link, &Ledger(database), &profile));
        findings[Step::Units as usize].1 = units.unwrap_or_else(Finding::Failed);
        Ok(())
    };
    if let Err(error) = check_model() {
        let failed = Step::of(&error) as usize;
        findings[failed..].iter_mut().for_each(|(_, finding)| *finding = Finding::Skipped("an earlier step failed"));
        findings[failed].1 = Finding::Failed(error);
    }
    Ok(findings)
}

/// For terms that have a dictionary.
fn compare(terms: &Terms, profile: Option<&Profile>, folder: &Path) -> Result<Finding, SiteError> {
    let (Some(schema), Some(profile)) = (&terms.schema, profile) else {
        return Ok(Finding::Passed(format!("the hub's is in {}", state::dictionary_path(folder).display())));
    };
    schema.admit_dictionary(profile).map_err(|refusal| SiteError::OtherDictionary(refusal.error))?;
    let both = terms.dictionary().zip(profile.dictionary.as_deref());
    let differences: Vec<_> =
        both.into_iter().flat_map(|(ours, theirs)| ours.differences(theirs)).map(|it| it.text).collect();
    Ok(Finding::Passed(match &differences[..] {
        [] => "the model was made under the hub's".into(),
        _ => format!("the model's is compatible with the hub's: {}", listed(&differences)),
    }))
}

fn fit(description: Description, site: &str, profile: &Profile) -> Result<Finding, WireError> {
    let Description { mut terms, mut lone_columns, .. } = description;
    let passed =
        if terms.schema.is_some() { "the model fits" } else { "the hub has none yet, and will take this model's" };
    terms.admit(profile)?;
    lone_columns
        .retain(|lone| lone.site == site && lists_name(profile.filled_columns().map(|it| &it.name), &lone.column));
    Ok(if lone_columns.is_empty() { Finding::Passed(passed.into()) } else { Finding::Doubted(listed(&lone_columns)) })
}

async fn units(link: &Link, ledger: &Ledger, profile: &Profile) -> Result<Finding, SiteError> {
    let question = to_json(&UnitQuestion::of(profile));
    ledger.record_profile(&profile.hash, &question)?;
    let UnitVerdict { others, jumps, doubts } = link.call(route::UNITS, question).await?;
    if !jumps.is_empty() {
        return Err(SiteError::WouldBeHeld(jumps));
    }
    // A large store among small ones is no mistake, but codes that most sites do not use are one.
    if doubts.iter().any(|doubt| doubt.cause == Cause::Codes && !doubt.is_undecided) {
        return Err(SiteError::OtherCodes(doubts));
    }
    if !doubts.is_empty() {
        return Ok(Finding::Doubted(format!(
            "{}. If that is a mistake, train again. If the site truly differs, serve the model and ask the operator to \
             run `confero hub accept`: until then it counts for little or nothing",
            listed(&doubts)
        )));
    }
    Ok(Finding::Passed(match others {
        0 => "no other site has served yet, so there is nothing to compare with".into(),
        1 => "no doubt against the one other site".into(),
        _ => format!("no doubt against the {others} other sites"),
    }))
}
