//! Signs that a target is a time to an event, and that its event column may mean the reverse.

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Table, name_key};
use confero_task::Framing;

use crate::names::Name;

const FOLLOW_UP_WORDS: [&str; 12] =
    ["time", "futime", "survtime", "tte", "survival", "surv", "os", "pfs", "dfs", "rfs", "followup", "follow"];
const TIME_UNITS: [&str; 4] = ["days", "weeks", "months", "years"];
/// Whole names, without their separators.
const FOLLOW_UPS: [&str; 12] = [
    "time",
    "futime",
    "survtime",
    "survivaltime",
    "tte",
    "timetoevent",
    "ostime",
    "osmonths",
    "followup",
    "followuptime",
    "followupdays",
    "followupmonths",
];
const EVENTS: [&str; 7] = ["event", "status", "fustat", "censor", "censored", "cens", "observed"];
/// These tell an event only beside a target that is plainly a follow-up. A length of stay is none.
const DEATHS: [&str; 5] = ["dead", "died", "death", "failed", "failure"];

/// A regression on such a table would take the event for a feature, and each follow-up for a whole lifetime.
pub(crate) fn refuse_unnamed_event(table: &Table, target: &str, framing: &Framing) -> Result<(), Notice> {
    let words = Name::new(target);
    let is_follow_up = words.has(&FOLLOW_UP_WORDS);
    let is_event = |&(name, column): &(&str, &Column)| {
        let words = Name::new(name);
        let is_named = words.has(&EVENTS) && !words.has(&["marital", "smoking", "smoker"]);
        (is_named || is_follow_up && words.has(&DEATHS))
            && name != target
            && !framing.names_feature(name)
            && column.levels().texts().len() == 2
    };
    let is_time = framing.task().is_none()
        && (is_follow_up || words.has(&TIME_UNITS))
        && matches!(table.get(target), Some(Column::Numbers(_)));
    match table.columns().filter(|_| is_time).find(is_event) {
        Some((event, _)) if table.get(target).is_some_and(|times| times.levels().texts().len() > 2) => {
            Err(Notice::new(
                format!(
                    "the target {target:?} looks like the time to an event, and column {event:?} like whether that was seen"
                ),
                Remedy::NameEvent,
            ))
        }
        _ => Ok(()),
    }
}

/// How long a person was followed is not known beforehand, and is short because of the event.
pub(crate) fn refuse_follow_up(table: &Table, target: &str, framing: &Framing) -> Result<(), Notice> {
    let words = Name::new(target);
    let is_event = (words.has(&EVENTS) || words.has(&DEATHS))
        && table.get(target).is_some_and(|column| column.levels().texts().len() == 2);
    let is_follow_up = |&(name, column): &(&str, &Column)| {
        let is_time = framing.time().is_some_and(|time| name_key(time) == name_key(name));
        FOLLOW_UPS.contains(&&*name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
            && matches!(column, Column::Numbers(times) if times.iter().all(|time| !(*time < 0.0 || *time > 1e5)))
            && (is_time || framing.task().is_none())
            && !framing.names_feature(name)
            && !framing.is_described()
    };
    table.columns().filter(|_| is_event).find(is_follow_up).map_or(Ok(()), |(time, _)| {
        let cause = format!(
            "the target {target:?} looks like an event, and column {time:?} like how long each row was followed"
        );
        Err(Notice::new(cause, Remedy::NameFollowUp))
    })
}

/// A reversed event reverses every risk. `censor` and `cens` are published in both senses, so there the times decide.
/// A dictionary that `is_described` has had its say, and gets only a warning.
pub(crate) fn doubt_event(name: &str, signed_times: &[f64], is_described: bool) -> Result<Option<Notice>, Notice> {
    let words = Name::new(name);
    let says_reverse = words.has(&["censored", "cnsr", "alive", "survived"]);
    if words.has(&["not", "non", "no"]) || !says_reverse && !words.has(&["censor", "cens"]) {
        return Ok(None);
    }
    if !is_described && (says_reverse || are_longest_times_events(signed_times)) {
        let cause = format!(
            "column {name:?} may be 1 where follow-up ended without the event, and must be 1 where the event was seen. If \
             1 means the event, name it \"event\". If not, make a column \"event\" with the codes reversed"
        );
        return Err(cause.into());
    }
    let warning =
        format!("column {name:?} is read as 1 where the event was seen. If 1 says that it was not, reverse it");
    Ok(Some(warning.into()))
}

/// A study ends while some are still followed, so its longest times are censored more often than the others.
fn are_longest_times_events(signed_times: &[f64]) -> bool {
    let mut times: Vec<f64> = signed_times.iter().copied().filter(|time| !time.is_nan()).collect();
    times.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
    let share = |times: &[f64]| times.iter().filter(|&&time| time > 0.0).count() as f64 / times.len() as f64;
    let (longest, others) = times.split_at(times.len() / 10);
    longest.len() >= 5 && share(longest) >= (share(others) + 0.2).max(0.8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_is_the_wrong_way_round_is_refused() {
        let right: Vec<f64> = (1..100).map(|day| if day < 60 { f64::from(day) } else { -60.0 }).collect();
        let reversed: Vec<f64> = right.iter().map(|time| -time).collect();
        assert_eq!(doubt_event("died", &reversed, false), Ok(None));
        assert_eq!(doubt_event("not_censored", &right, false), Ok(None));
        assert!(doubt_event("cens", &right, false).is_ok() && doubt_event("cens", &reversed, false).is_err());
        assert!(doubt_event("is_alive", &right, false).is_err() && doubt_event("is_alive", &right, true).is_ok());
    }
}
