//! How sites are asked to teach.

use std::path::Path;

use confero_model::OnProgress;

use crate::{SentLog, SitesError};

pub struct Teaching<'a> {
    /// Sites of a hub not to ask, beside the member's own.
    pub skip: &'a [String],
    /// The file that keeps a hub's answers so far, and from which a stopped run goes on.
    pub journal: Option<&'a Path>,
    pub log: &'a SentLog,
    pub progress: OnProgress<'a>,
}

/// Keeps the answers that were paid for, and keeps other runs from their file.
#[derive(Default)]
pub struct Receipt {
    #[cfg(feature = "hub")]
    pub(crate) journal: Option<crate::hub::Journal>,
}

impl Receipt {
    /// Gives up the answers of the run, once a model that was learned from them is saved.
    pub fn release(self) -> Result<(), SitesError> {
        #[cfg(feature = "hub")]
        self.journal.map(|journal| journal.finish()).transpose()?;
        Ok(())
    }
}
