//! Why nothing could be learned.

use confero_answers::RosterError;
use confero_fusion::Absence;
use confero_model::ModelError;
use confero_table::TableError;
use confero_task::{TargetError, Task};

/// Fewer answers than this show too little of a teacher.
pub const FEWEST_QUERIES: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error("the budget is {0} rows, and learning needs at least {FEWEST_QUERIES}")]
    SmallBudget(usize),
    #[error("the public table has {0} rows, and learning needs at least {FEWEST_QUERIES}")]
    SmallPublicTable(usize),
    #[error("the public table has none of the columns that the sites and the member share")]
    UnrelatedPublicTable,
    #[error(
        "{0} rows of the public table are rows of the member's own, and too few others are left to send: give a table \
         that holds none"
    )]
    PrivateRows(usize),
    #[error(
        "no column that the other sites use has values that can be sent without showing a row: give more rows, or a \
         public table to ask about"
    )]
    NothingToSend,
    #[error(
        "the public table holds rows of the member's own. Under differential privacy none can be held back, since the \
         holes would show them: give a table that holds none"
    )]
    NotPublic,
    #[error("the other sites predict {theirs:?}, and the member {ours:?}")]
    OtherTarget { ours: String, theirs: String },
    #[error("the other sites' task is {theirs}, and the member's is {ours}: give the member the same task")]
    OtherTask { ours: Task, theirs: Task },
    #[error("there is no other site to learn from{}", reasons(.0))]
    NoTeacher(Vec<Absence>),
}

fn reasons(absent: &[Absence]) -> String {
    absent.iter().map(|Absence { site, reason }| format!("; site {site:?} is left out: {reason}")).collect()
}

impl LearnError {
    /// Whether the user's input or settings are the cause.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Model(error) => error.is_input(),
            _ => true,
        }
    }
}
