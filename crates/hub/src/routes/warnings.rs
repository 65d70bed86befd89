//! What a response warns of, in words.

use confero_cautions::{Caution, Cautions, Topic};
use confero_fusion::Predictions;
use confero_notice::Notice;
use confero_table::Table;

use crate::hub::Hub;

/// A request's cells, kept until its predictions are there.
pub struct Asked {
    pub rows: Table,
    /// Of how the cells were read.
    pub notices: Vec<Notice>,
}

impl Asked {
    pub fn note_lone_columns(&mut self, hub: &Hub) -> rusqlite::Result<()> {
        self.notices.extend(hub.state().lone_columns()?.iter().map(|lone| Notice::new(lone, None)));
        Ok(())
    }

    /// All but those of `shown` topics, which the response tells in fields of their own.
    pub fn warnings(&self, predictions: &Predictions, shown: &[Topic]) -> Vec<String> {
        let cautions = Cautions::of(predictions, &self.rows);
        let cautions = cautions.about_sites().into_iter().chain(cautions.about_queries());
        let untold = cautions.filter(|caution: &Caution| !shown.contains(&caution.topic));
        untold.map(|caution| caution.to_string()).chain(self.notices.iter().map(Notice::to_string)).collect()
    }
}
