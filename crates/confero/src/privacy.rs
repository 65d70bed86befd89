//! Auditing what a model gives away.

use crate::{Error, Model, Table};

/// What came of [`Model::audit`]. It holds no row.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Audited {
    /// Whether no attack clearly passes its limit.
    pub passed: bool,
    /// The verdict and each attack's result.
    pub text: String,
    /// Every figure, as `confero privacy --json` prints it.
    pub json: String,
    /// A self-contained HTML page for a data protection officer.
    pub report: String,
}

impl Model {
    /// Attacks the model's protection with shadow models, as `confero privacy` does. `table` must be the one that it
    /// was trained on. It takes about as long as training 40 times.
    pub fn audit(&self, table: &Table) -> Result<Audited, Error> {
        let audit = confero_audit::audit(&table.cells, &self.site.model, &confero_model::unwatched);
        let audit = audit.map_err(Error::of_audit)?;
        Ok(Audited { passed: audit.passed(), text: audit.text(), json: audit.json(), report: audit.report() })
    }
}
