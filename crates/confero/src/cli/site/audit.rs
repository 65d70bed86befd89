//! `confero site audit`.

use std::io::{self, Write};

use confero_answers::{ANSWER_FIELDS, FEWEST_PERSONS, PROFILE_FIELDS, Permissions};
use confero_site::{Audit, Policy, Spending};
use serde_json::Value;

use crate::cli::{
    Failure,
    service::{print_table, printable},
};

const LATEST: usize = 20;

pub fn print(audit: &Audit, json: bool) -> Result<(), Failure> {
    let mut out = io::stdout();
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(audit).map_err(Failure::other)?)?);
    }
    let policy =
        audit.policy.as_ref().map_or_else(|fault| format!("unusable, so nothing is answered: {fault}"), describe);
    match audit.site.as_ref().zip(audit.hub.as_ref()) {
        Some((site, hub)) => writeln!(out, "Site {site:?} of {hub}")?,
        None => writeln!(out, "A site that answers files, and has joined no hub")?,
    }
    writeln!(out, "Policy: {policy}")?;

    writeln!(out, "\nWho asked")?;
    let clients = audit.clients.iter().map(|total| {
        let [queries, answered, declined] =
            [total.queries, total.rows_answered, total.rows_declined].map(|n| n.to_string());
        [total.client.clone(), queries, answered, declined, total.first.clone(), total.last.clone()]
    });
    print_table(["client", "queries", "rows answered", "rows declined", "first", "last"], clients)?;

    writeln!(out, "\nWhat left in replies, beside the job's id and the model's hash")?;
    print_table(["field", "rows"], audit.fields.iter().map(|(field, rows)| [field.clone(), rows.to_string()]))?;

    writeln!(out, "\nWhat left once per model")?;
    for sent in &audit.profiles {
        let fields: Vec<_> = sent.profile.keys().map(String::as_str).collect();
        let part = sent.profile.get("protection").and_then(Value::as_str).unwrap_or_default();
        writeln!(out, "{}  {:.12}  {part:9}  {}", sent.first_sent, printable(&sent.model), fields.join(", "))?;
    }

    let Spending { epsilon, delta, releases } = &audit.differential_privacy;
    if !releases.is_empty() {
        writeln!(
            out,
            "\nDifferential privacy: ε = {epsilon:.2} and δ = {delta:e} are spent in all, on these releases"
        )?;
        let lines = releases.iter().map(|it| [it.time.clone(), it.kind.clone(), it.epsilon.to_string()]);
        print_table(["time", "release", "ε"], lines)?;
        if audit.profiles.iter().any(|sent| sent.profile.get("protection").is_some_and(|it| it != "differential")) {
            writeln!(out, "Other models have left too, and no guarantee covers those.")?;
        }
    }
    writeln!(out, "\nThe latest minutes with queries; --json has all")?;
    let latest = audit.activity[audit.activity.len().saturating_sub(LATEST)..].iter().map(|entry| {
        let (queries, rows) = (entry.queries.to_string(), entry.rows.to_string());
        [entry.minute.clone(), entry.client.clone(), queries, rows, entry.fields.join(", ")]
    });
    Ok(print_table(["minute", "client", "queries", "rows", "fields"], latest)?)
}

fn describe(policy: &Policy) -> String {
    let budget =
        |rows: Option<u64>, scope| rows.map_or(format!("no budget {scope}"), |rows| format!("{rows} rows {scope}"));
    let of_profile = PROFILE_FIELDS.iter().filter(|field| !policy.allows(field)).map(|field| field.key);
    let of_answers = ANSWER_FIELDS.iter().filter(|field| !policy.allows(field)).map(|field| field.key);
    let withheld: Vec<_> = of_profile.chain(of_answers).collect();
    let persons = match policy.fewest_persons {
        Some(fewest) => format!("at least {fewest} persons"),
        None => format!("at least {FEWEST_PERSONS} persons, unless a model is exact"),
    };
    format!(
        "{persons}; {}; {}{}; {}; withholds {}",
        budget(policy.budget.total, "in total"),
        budget(policy.budget.per_client, "per client"),
        policy.budget.epsilon.map(|total| format!("; ε = {total} in total")).unwrap_or_default(),
        policy.significant_digits.map_or("no rounding".into(), |digits| format!("{digits} significant digits")),
        if withheld.is_empty() { "nothing".into() } else { withheld.join(", ") },
    )
}
