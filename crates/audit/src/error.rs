//! Why a model cannot be audited.

use confero_model::ModelError;
use confero_table::TableError;
use confero_task::TargetError;

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("this is not the table that the model was trained on: {0}")]
    OtherTable(String),
    #[error("the table has {found} persons, and an audit of this model needs {needed}")]
    TooFewPersons { found: usize, needed: usize },
    #[error("half of this table is too little to train on as the model was trained, so there can be no shadow models")]
    NoShadows,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Target(#[from] TargetError),
}

impl AuditError {
    /// Whether the input is wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Model(cause) => cause.is_input(),
            _ => true,
        }
    }
}
