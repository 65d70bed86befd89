//! `confero hub status`.

use std::io::{self, Write};

use confero_answers::Protection;
use confero_hub::{Accepted, Account, HubError, Role, Standing, State, Units};
use jiff::Timestamp;
use serde_json::json;

use crate::cli::{
    Failure,
    service::{print_table, printable},
};

pub fn print(state: &State) -> Result<(), Failure> {
    let (mut out, served) = (io::stdout(), state.is_served()?);
    writeln!(out, "Hub: {} ({})", state.url(), if served { "serving" } else { "not serving" })?;
    writeln!(out, "Certificate: {}", certificate(state)?)?;
    print_schema(state)?;
    if let Some(most) = state.terms()?.most_epsilon {
        writeln!(out, "Differential privacy: required, with an epsilon of at most {most}")?;
    }
    writeln!(out, "Exact answers: {}\n", if state.terms()?.refuses_exact { "refused" } else { "allowed" })?;
    let units = state.units()?;
    let accounts = state.accounts()?.into_iter().map(|account| {
        let cap = if account.weight_cap < 1.0 { account.weight_cap.to_string() } else { String::new() };
        let shares = protection(&account, &units).map(in_words).unwrap_or_default();
        let (status, model) = (standing(&account, served), account.model.unwrap_or_default());
        [account.name, account.role.name().into(), status, model.chars().take(12).collect(), shares, cap]
    });
    print_table(["account", "role", "status", "model", "shares", "cap"], accounts)?;
    Ok(print_units(&units)?)
}

pub fn print_json(state: &State) -> Result<(), Failure> {
    let (served, terms, units) = (state.is_served()?, state.terms()?, state.units()?);
    let mut notices = units.notices();
    let account = |account: &Account| {
        let protection = protection(account, &units);
        let guarantee = protection.and_then(Protection::guarantee);
        json!({
            "name": account.name,
            "role": account.role.name(),
            "status": standing(account, served),
            "model": account.model,
            "protection": protection.map(Protection::name),
            "epsilon": guarantee.map(|it| it.epsilon),
            "delta": guarantee.map(|it| it.delta),
            "weight_cap": account.weight_cap,
            "doubts": notices.remove(&account.name).unwrap_or_default(),
        })
    };
    let status = json!({
        "url": state.url(),
        "serving": served,
        "schema": terms.schema,
        "lone_columns": state.lone_columns()?,
        "refuses_exact": terms.refuses_exact,
        "most_epsilon": terms.most_epsilon,
        "accounts": state.accounts()?.iter().map(account).collect::<Vec<_>>(),
    });
    Ok(writeln!(io::stdout(), "{status:#}")?)
}

fn protection(account: &Account, units: &Units) -> Option<Protection> {
    units.site(&account.name).filter(|_| account.role == Role::Site)?.served.protection
}

fn in_words(protection: Protection) -> String {
    protection.guarantee().map_or(protection.name().to_owned(), |guarantee| format!("epsilon {}", guarantee.epsilon))
}

fn print_units(units: &Units) -> io::Result<()> {
    let mut out = io::stdout();
    let notices: Vec<String> = units.notices().into_values().flatten().collect();
    if !notices.is_empty() {
        writeln!(out, "\nUnits in doubt")?;
        notices.iter().try_for_each(|notice| writeln!(out, "- {}", printable(notice)))?;
        writeln!(out, "Ask the site. If the difference is real, run `confero hub accept NAME`.")?;
    }
    if !units.accepted().is_empty() {
        writeln!(out, "\nUnits accepted: {}", printable(&units.accepted().join(", ")))?;
    }
    let unchecked: Vec<&str> =
        units.sites().iter().filter(|site| site.served.hides_columns).map(|site| site.name.as_str()).collect();
    if !unchecked.is_empty() {
        writeln!(out, "\nOnly the target's unit is checked for: {}", printable(&unchecked.join(", ")))?;
        writeln!(
            out,
            "These sites tell no scales of their columns, because their policy forbids it or they have an epsilon."
        )?;
    }
    Ok(())
}

pub fn print_accepted(name: &str, accepted: &Accepted) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(out, "Accepted the units of site {name:?}, as in model {:.12}.", printable(&accepted.model))?;
    let jumps = accepted.jumps.iter().map(ToString::to_string);
    if !(accepted.jumps.is_empty() && accepted.doubts.is_empty()) {
        writeln!(out, "Nobody is warned of this any more:")?;
    }
    for covered in jumps.chain(accepted.doubts.iter().map(ToString::to_string)) {
        writeln!(out, "- {}", printable(&covered))?;
    }
    writeln!(out, "Its answers are fused as they are: nothing is converted. `--undo` takes this back.")
}

pub fn print_schema(state: &State) -> Result<(), Failure> {
    let Some(schema) = state.schema()? else {
        return Ok(writeln!(io::stdout(), "Schema: none yet; the first model will set it")?);
    };
    let columns: Vec<_> = schema.columns.iter().map(|column| format!("{}:{}", column.name, column.kind)).collect();
    writeln!(io::stdout(), "Target: {}\nColumns: {}", printable(&schema.target), printable(&columns.join(", ")))?;
    if let Some(dictionary) = &schema.dictionary {
        let title = printable(dictionary.title().unwrap_or("untitled"));
        writeln!(io::stdout(), "Dictionary: {title}, with {} fields", dictionary.fields().len())?;
    }
    if let Some(task) = schema.task {
        writeln!(io::stdout(), "Task: {task}")?;
    }
    let optional = state.optional_columns()?;
    if !optional.is_empty() {
        let names: Vec<_> = optional.into_iter().map(|column| column.name).collect();
        writeln!(io::stdout(), "Optional in queries: {}", printable(&names.join(", ")))?;
    }
    Ok(state.lone_columns()?.iter().try_for_each(|lone| writeln!(io::stdout(), "Not sent: {lone}"))?)
}

fn certificate(state: &State) -> Result<String, HubError> {
    Ok(match state.certificate_end()? {
        (Some(end), true) => format!("the hub's own, until {end}; it renews itself"),
        (Some(end), false) if end <= Timestamp::now() => {
            format!("supplied, and EXPIRED at {end}; run `confero hub renew`")
        }
        (Some(end), false) => format!("supplied, until {end}; replace it with `confero hub renew` before then"),
        (None, _) => "unreadable; replace it with `confero hub renew`".into(),
    })
}

fn standing(account: &Account, served: bool) -> String {
    match account.standing {
        _ if account.role == Role::Client => match account.expires {
            Some(end) if end > Timestamp::now() => format!("may query until {end}"),
            Some(_) => "token expired".into(),
            None => "may query".into(),
        },
        Standing::Invited { expires } if expires > Timestamp::now() => format!("invited until {expires}"),
        Standing::Invited { .. } => "invitation expired".into(),
        Standing::Joined => "joined, has not served".into(),
        Standing::Seen { online: true, .. } if !served => "offline".into(),
        Standing::Seen { online: true, since } => format!("online since {since}"),
        Standing::Seen { online: false, since } => format!("offline since {since}"),
    }
}
