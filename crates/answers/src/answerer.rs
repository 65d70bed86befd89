//! What can be asked.

use confero_table::Table;
use serde::{Deserialize, Serialize};

use crate::{Answers, Profile};

/// Anything that can stand as a site.
pub trait Answerer: Send + Sync {
    fn profile(&self) -> &Profile;

    /// Answers every row. A row's answer must not depend on the other rows.
    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention>;

    /// The same site, if it can tell how well it knows rows without predicting them.
    fn staged(&self) -> Option<&dyn Staged> {
        None
    }
}

/// A site whose answers have two parts. Its estimates must be sound for any row, since one that is never asked for
/// cannot get the site left out.
pub trait Staged: Sync {
    /// All of [`Answerer::answer`] but the mean, u and the error's scales.
    fn recognise(&self, query: Query<'_>) -> Result<Answers, Abstention>;

    /// Those three alone.
    fn estimate(&self, rows: &Table) -> Result<Answers, Abstention>;

    /// The mean alone, which may take much less work.
    fn means(&self, rows: &Table) -> Result<Vec<f64>, Abstention> {
        Ok(self.estimate(rows)?.mean)
    }
}

/// Rows to answer.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    pub rows: &'a Table,
    /// Columns that the log-density must leave out, because not every site has them as one kind. Densities over
    /// different columns have different units, and cannot be compared.
    pub uncompared: &'a [String],
}

/// Why a site gives no answer. No variant has room for a cell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Abstention {
    #[error("the queries have no column {}", quoted(.0))]
    MissingColumns(Vec<String>),
    #[error("its query budget is spent")]
    BudgetSpent,
    #[error("its model failed")]
    Failed,
}

/// For a message.
pub fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}
