//! The routes that confero's own site and client call.

use std::sync::Arc;

use axum::{
    Json,
    body::Bytes,
    extract::{Query, rejection::QueryRejection},
};
use confero_answers::{Profile, SiteSummary, parsed_columns, unused_columns};
use confero_dictionary::Translation;
use confero_task::Outcome;
use confero_wire::{
    Attendance, Code, Description, Join, Joined, Poll, Question, Refusal, Reply, UnitQuestion, UnitVerdict, Welcome,
    limit, parse_json,
};

use super::{
    Rejection, bad_request,
    call::{Admitted, Call},
    compute,
};
use crate::{
    Account, Role,
    admission::{Ticket, stopping},
    fanout::roster,
    hub::Hub,
    metrics::JobOutcome,
    units::ModelScales,
};

const JOIN_BYTES: usize = 1 << 10;
const PROFILE_BYTES: usize = 4 << 20;
const LONGEST_HASH: usize = 128;

pub async fn join(mut call: Call) -> Result<Json<Joined>, Rejection> {
    call.require_protocol()?;
    let Join { invitation } = serde_json::from_slice(&call.read(JOIN_BYTES).await?).map_err(bad_request)?;
    let hub = Arc::clone(&call.hub);
    let joined = compute(move || Ok(hub.state().redeem(&invitation)?)).await?.ok_or_else(|| {
        Code::Credential.because("the invitation was used, replaced or revoked, or has expired: ask for a new one")
    })?;
    tracing::info!(site = joined.name, "a site joined");
    Ok(Json(joined))
}

pub async fn describe(call: Call) -> Result<Json<Description>, Rejection> {
    let account = call.account()?;
    call.require_protocol()?;
    let is_client = account.role == Role::Client;
    let mut terms = call.hub.state().terms()?;
    if is_client {
        terms.schema = call.hub.state().asked_schema()?;
    }
    let lone_columns = call.hub.state().lone_columns()?;
    let optional = call.hub.state().optional_columns()?;
    let (sites, _) = call.hub.connected_sites()?;
    let profiles = || sites.iter().map(|(_, profile)| &**profile);
    let columns = terms.schema.as_ref().map_or(&[][..], |schema| &schema.columns);
    let parsed = parsed_columns(columns, profiles());
    let unused = unused_columns(columns, profiles());
    let (outcome, uncompared) = roster(&sites)?.map(|roster| (roster.outcome, roster.uncompared)).unzip();
    let description = Description {
        attendance: Attendance { sites: sites.len(), uncompared: uncompared.unwrap_or_default(), parsed },
        terms,
        lone_columns,
        most_rows: call.hub.admission.limits.rows,
        most_bytes: call.hub.admission.limits.body_bytes,
        outcome: outcome.filter(|_| is_client),
        sites: if is_client { profiles().map(SiteSummary::of).collect() } else { Vec::new() },
        optional: optional.into_iter().map(|column| column.name).collect(),
        unused,
        held_model: call.hub.state().held_model(&account)?,
    };
    Ok(Json(description))
}

pub async fn hello(mut call: Call) -> Result<Json<Welcome>, Rejection> {
    let site = call.account_as(Role::Site)?;
    call.require_protocol()?;
    let body = call.read(PROFILE_BYTES).await?;
    let hub = Arc::clone(&call.hub);
    if hub.admission.is_closed() {
        return Err(stopping().into());
    }
    compute(move || {
        let profile = read_profile(&body, &site.name)?;
        let has_dictionary = hub.state().schema()?.is_some_and(|schema| schema.dictionary.is_some());
        let verdict = match require_fit_with_others(&hub, &site, &profile, has_dictionary) {
            Ok(()) => hub.state().admit(&site, &profile)?,
            refused => refused,
        };
        if let Err(refusal) = verdict {
            tracing::warn!(site = site.name, error = %refusal, "a model was refused");
            return Err(refusal.into());
        }
        tracing::info!(site = site.name, model = profile.hash, "a site is online");
        Ok(Json(Welcome { session: hub.sessions.open(site.id, profile), name: site.name }))
    })
    .await
}

/// Refuses the one model that would keep the others from being fused. `has_dictionary` is said of the hub.
fn require_fit_with_others(hub: &Hub, site: &Account, profile: &Profile, has_dictionary: bool) -> Result<(), Refusal> {
    let online = hub.sessions.online();
    let others = online.iter().filter(|(id, _)| **id != site.id).map(|(_, profile)| &**profile);
    if let (false, Some(own)) = (has_dictionary, &profile.dictionary) {
        for other in others.clone() {
            let conflict = |fault| Code::Schema.because(format!("against the model of site {:?}, {fault}", other.name));
            other.dictionary.iter().try_for_each(|theirs| theirs.joined(own).map(drop)).map_err(conflict)?;
        }
    }
    let summaries = others.chain([profile]).map(|it| &it.summary).filter(|summary| summary.task() == profile.task());
    let outcome = Outcome::of_sites(profile.task(), summaries);
    outcome.map(drop).map_err(|error| Code::Schema.because(format!("with this model, {error}")))
}

/// Changes nothing, and so does not disturb a model that is being served.
pub async fn units(mut call: Call) -> Result<Json<UnitVerdict>, Rejection> {
    let site = call.account_as(Role::Site)?;
    call.require_protocol()?;
    let body = call.read(PROFILE_BYTES).await?;
    let units = call.hub.units()?;
    compute(move || {
        let UnitQuestion { hash, scales } = parse_json(&body).map_err(bad_request)?;
        Ok(Json(units.verdict(&site.name, &ModelScales { hash, scales, hides_columns: false, protection: None })))
    })
    .await
}

/// The profile gets the name that the credential proves, whatever it claims.
pub fn read_profile(body: &[u8], name: &str) -> Result<Profile, Refusal> {
    let unusable = |fault: &dyn std::fmt::Display| Code::Schema.because(format!("the profile is malformed: {fault}"));
    let profile = Profile { name: name.to_owned(), ..serde_json::from_slice(body).map_err(|error| unusable(&error))? };
    profile.check().map_err(|error| unusable(&error))?;
    if profile.hash.len() > LONGEST_HASH || profile.hash.contains(char::is_control) {
        return Err(unusable(&"its hash is no hash"));
    }
    Ok(profile)
}

pub async fn poll(poll: Result<Query<Poll>, QueryRejection>, mut call: Call) -> Result<Bytes, Rejection> {
    let site = call.account_as(Role::Site)?;
    let hub = Arc::clone(&call.hub);
    call.require_protocol()?;
    let open_poll = hub.sessions.connect(site.id, poll.map_err(bad_request)?.0)?;
    call.hold_connection();
    let body = open_poll.assemble(call.read(limit::SITE_MESSAGE).await?)?;
    for reply in Poll::unpack(&body) {
        match reply.and_then(Reply::decode) {
            Ok(reply) => open_poll.deliver(reply)?,
            Err(fault) => {
                hub.metrics.count_job(&site.name, JobOutcome::Malformed);
                tracing::warn!(site = site.name, %fault, "dropped a reply that names no job, and those behind it");
                break;
            }
        }
    }
    drop(body);
    Ok(open_poll.finish().await?)
}

pub async fn query(mut call: Call) -> Result<Vec<u8>, Rejection> {
    let (client, question, mut ticket) = read_question(&mut call).await?;
    let fused = call.hub.ask(&client, question, None, &mut ticket).await?;
    compute(move || Ok(fused.encode())).await
}

pub async fn answers(mut call: Call) -> Result<Vec<u8>, Rejection> {
    let (client, mut question, mut ticket) = read_question(&mut call).await?;
    if let Some(translation) = call.schema()?.dictionary.map(Translation::plain) {
        question.rows = compute(move || Ok(translation.made_up_queries(&question.rows).map_err(bad_request)?)).await?;
    }
    let round = call.hub.ask_each(&client, question, &mut ticket).await?;
    compute(move || Ok(round.encode())).await
}

async fn read_question(call: &mut Call) -> Result<(Account, Question, Ticket), Rejection> {
    let Admitted { client, mut ticket, schema, body } = call.receive().await?;
    ticket.start()?;
    call.require_protocol()?;
    compute(move || {
        let question = Question::decode(&body);
        let question = question.map_err(|fault| bad_request(format!("the query is malformed: {fault}")))?;
        let rows = schema.select(&question.rows);
        ticket.reserve_table(rows.rows(), rows.columns().len())?;
        ticket.reserve_table(rows.rows(), rows.second_readings().columns().len())?;
        Ok((client, Question { rows, ..question }, ticket))
    })
    .await
}
