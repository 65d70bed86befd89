//! What a request to a public route asked, and what its response warns of.

use confero_answers::FarOut;
use confero_cautions::{Caution, Cautions, Topic};
use confero_fusion::Predictions;
use confero_notice::Notice;
use confero_table::Table;
use confero_task::Horizons;
use confero_wire::Question;

use crate::{Account, admission::Ticket, hub::Hub, rejection::Rejection};

/// A request's cells, kept until its predictions are there.
#[derive(Default)]
pub struct Asked {
    pub rows: Table,
    /// Of how the cells were read.
    pub notices: Vec<Notice>,
    /// See [`Predictions::errors`].
    pub errors: Option<Vec<String>>,
    /// The cells that the dictionary does not allow.
    pub invalid: Vec<FarOut>,
    /// See [`Predictions::horizons`].
    pub horizons: Option<Horizons>,
}

impl Asked {
    /// The predictions at the horizons that were asked for, with no number in a row that has a bad cell.
    pub async fn predict(
        &mut self,
        hub: &Hub,
        client: &Account,
        question: Question,
        ticket: &mut Ticket,
    ) -> Result<Predictions, Rejection> {
        self.note_filled_columns(hub)?;
        let fused = hub.ask(client, question, self.horizons.as_ref(), ticket).await?;
        let predictions = Predictions { horizons: self.horizons.take(), ..fused.predictions };
        Ok(self.errors.take().into_iter().fold(predictions, Predictions::refusing))
    }

    /// Notes the columns that sites will get with empty cells.
    fn note_filled_columns(&mut self, hub: &Hub) -> rusqlite::Result<()> {
        let state = hub.state();
        self.notices.extend(state.lone_columns()?.iter().map(|lone| Notice::new(lone, None)));
        let lacking = state.optional_columns()?.into_iter().filter(|column| self.rows.get(&column.name).is_none());
        let note = |name| format!("the queries have no column {name:?}, so the sites take its cells as empty").into();
        self.notices.extend(lacking.map(|column| -> Notice { note(column.name) }));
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
