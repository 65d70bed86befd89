//! Why sites cannot be fused. Each is a fault in the user's input.

use confero_answers::{RosterError, quoted};
use confero_task::Task;
use confero_units::Doubt;

#[derive(Debug, thiserror::Error)]
pub enum FusionError {
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error("rule {rule} makes no sense for {task}, as {reason}: use one of {fit}")]
    WrongTask { rule: &'static str, task: Task, reason: &'static str, fit: String },
    #[error("the queries have no column {}, which site {site:?} needs; no other site can answer either", quoted(.columns))]
    MissingColumns { site: String, columns: Vec<String> },
    #[error(
        "rule {rule} weighs sites by their uncertainty u, and the model of site {site:?} has none: use familiarity, mean or median"
    )]
    NoUncertainty { rule: &'static str, site: String },
    #[error("the sites contradict each other: {}. Mend the wrong one's table, or accept each site that is right", .0.iter().map(Doubt::to_string).collect::<Vec<_>>().join("; "))]
    Undecided(Vec<Doubt>),
    #[error(
        "the queries have other codes in column {0:?} than the sites, as 1 and 2 are to 0 and 1, and would be misread: recode that column"
    )]
    Miscoded(String),
    #[error("there is no rule {name:?}; the rules are {known}")]
    UnknownRule { name: String, known: String },
    #[error("{setting} is {value}, but must be {allowed}")]
    OutOfRange { setting: &'static str, value: f64, allowed: &'static str },
}
