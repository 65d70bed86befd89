//! The state of the federation, for people and for Prometheus.

use std::collections::BTreeMap;

use axum::{Json, http::header, response::IntoResponse};
use confero_answers::{Protection, common_outcome};
use confero_fusion::Rule;
use confero_task::{Horizons, Outcome, TargetKind, Task};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Rejection, call::Call, columns::SchemaColumn, compute, refusals::Errors};
use crate::{
    Account, Role,
    metrics::{JobOutcome, Metrics},
};

#[derive(Serialize, ToSchema)]
pub struct Status {
    /// The hub's release of confero.
    version: &'static str,
    /// Null until the hub has a schema.
    #[schema(required)]
    target: Option<String>,
    /// The target, described as a column is.
    #[schema(required)]
    target_column: Option<SchemaColumn>,
    /// `regression`, `classification` or `survival`. Null until the operator or a first model has set it.
    #[schema(required)]
    task: Option<String>,
    /// Those of the sites that are online. Empty for any other task.
    classes: Vec<String>,
    /// For a time to an event: those of a query that names none. Empty while no site is online.
    horizons: Vec<f64>,
    /// Those that queries should have.
    columns: Vec<SchemaColumn>,
    /// Whether models that share their exact part are refused.
    refuses_exact: bool,
    /// Unless it is null, every model must be differentially private at this epsilon or a smaller one.
    #[schema(required)]
    most_epsilon: Option<f64>,
    /// Those that make sense for the task. The default comes first.
    rules: Vec<&'static str>,
    /// Every site that has joined.
    sites: Vec<SiteStatus>,
    /// Of one query.
    max_rows: usize,
    max_body_bytes: usize,
}

#[derive(Serialize, ToSchema)]
struct SiteStatus {
    name: String,
    online: bool,
    /// The hash of the model that it serves, or served last.
    #[schema(required)]
    model: Option<String>,
    /// `protected`, `differential`, or `exact` if that model's answers may give its rows away.
    /// Null if the hub knows no model.
    #[schema(required)]
    protection: Option<&'static str>,
    /// Null unless that model is differentially private.
    #[schema(required)]
    epsilon: Option<f64>,
    #[schema(required)]
    delta: Option<f64>,
    /// About how many rows the model was trained on; null while the site is offline.
    #[schema(required)]
    rows: Option<u64>,
    /// The classes that it knows, as it spells them. Empty for any other task, and while the site is offline.
    classes: Vec<String>,
    /// For a time to an event: the last horizon at which it answers. Null while the site is offline.
    #[schema(required)]
    follow_up: Option<f64>,
    weight_cap: f64,
    /// The median time that its latest replies took.
    #[schema(required)]
    latency_seconds: Option<f64>,
    /// Jobs since the hub started: `answered`, `abstained`, `late`, `malformed` and `lost`.
    jobs: BTreeMap<&'static str, u64>,
    /// A sentence for each of its units that is in doubt, for a new model that is held, and for each column that
    /// is not sent because no other site has it.
    doubts: Vec<String>,
}

/// The schema, the sites and their health
#[utoipa::path(get, path = "/v1/status", tag = "plain",
    responses((status = 200, description = "The status", body = Status), Errors))]
pub async fn status(call: Call) -> Result<Json<Status>, Rejection> {
    call.account_as(Role::Client)?;
    let hub = &call.hub;
    let online = call.hub.sessions.online();
    let units = hub.units()?;
    let (mut notices, units) = compute(move || Ok((units.notices(), units))).await?;
    for lone in hub.state().lone_columns()? {
        notices.entry(lone.site.clone()).or_default().push(lone.to_string());
    }
    let site = |site: Account| {
        let profile = online.get(&site.id);
        let protection = units.site(&site.name).and_then(|it| it.served.protection);
        let guarantee = protection.and_then(Protection::guarantee);
        let (classes, horizons) = classes_or_horizons(profile.map(|profile| Outcome::from(&profile.summary)));
        SiteStatus {
            online: profile.is_some(),
            model: profile.map(|profile| profile.hash.clone()).or(site.model),
            protection: protection.map(Protection::name),
            epsilon: guarantee.map(|it| it.epsilon),
            delta: guarantee.map(|it| it.delta),
            rows: profile.map(|profile| profile.rows),
            classes,
            follow_up: horizons.map(|horizons| horizons.reach()),
            weight_cap: site.weight_cap,
            latency_seconds: hub.metrics.median_latency(&site.name).map(|latency| latency.as_secs_f64()),
            jobs: JobOutcome::ALL.map(|outcome| (outcome.name(), hub.metrics.jobs(&site.name, outcome))).into(),
            doubts: notices.remove(&site.name).unwrap_or_default(),
            name: site.name,
        }
    };
    let state = hub.state();
    let schema = state.asked_schema()?;
    let task = schema.as_ref().and_then(|schema| schema.task);
    let outcome = common_outcome(&online.values().map(|profile| &**profile).collect::<Vec<_>>());
    let (classes, horizons) = classes_or_horizons(outcome.ok());
    let terms = state.terms()?;
    let has_classes = task.is_some_and(|task| task.kind() == TargetKind::Category);
    let columns = schema.iter().flat_map(|schema| schema.columns.iter().map(|column| SchemaColumn::of(column, schema)));
    Ok(Json(Status {
        version: env!("CARGO_PKG_VERSION"),
        target: schema.as_ref().map(|schema| schema.target.clone()),
        target_column: schema.as_ref().map(|schema| SchemaColumn::of_target(schema, has_classes)),
        task: task.map(|task| task.to_string()),
        classes,
        horizons: horizons.map(|horizons| horizons.usual().times().to_vec()).unwrap_or_default(),
        columns: columns.collect(),
        refuses_exact: terms.refuses_exact,
        most_epsilon: terms.most_epsilon,
        rules: Rule::names_for(task.unwrap_or(Task::Regression)),
        sites: state.sites()?.into_iter().map(site).collect(),
        max_rows: hub.admission.limits.rows,
        max_body_bytes: hub.admission.limits.body_bytes,
    }))
}

fn classes_or_horizons(outcome: Option<Outcome>) -> (Vec<String>, Option<Horizons>) {
    match outcome {
        Some(Outcome { task: Task::Survival, labels }) => (Vec::new(), Horizons::parse(&labels).ok()),
        outcome => (outcome.map(|outcome| outcome.labels).unwrap_or_default(), None),
    }
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "plain", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"), Errors))]
pub async fn metrics(call: Call) -> Result<impl IntoResponse, Rejection> {
    call.account_as(Role::Client)?;
    let hub = &call.hub;
    let online = call.hub.sessions.online();
    let sites = hub.state().sites()?.into_iter().map(|site| (site.name, online.contains_key(&site.id)));
    Ok(([(header::CONTENT_TYPE, Metrics::CONTENT_TYPE)], hub.metrics.render(sites, &hub.admission)))
}
