//! Asks a panel, counts the rows, and sees that the same sites answer throughout.

use confero_fusion::Predictions;
use confero_model::OnProgress;
use confero_table::Table;

use crate::{ValidateError, panel::Panel};

pub(crate) struct Inquiry<'a> {
    panel: &'a Panel<'a>,
    level: f64,
    progress: OnProgress<'a>,
    most_rows: usize,
    /// How many rows each site has been asked about.
    pub rows: usize,
    answered: Vec<String>,
    /// Why nothing more is asked.
    pub failure: Option<ValidateError>,
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(panel: &'a Panel<'a>, level: f64, most_rows: usize, progress: OnProgress<'a>) -> Self {
        Self { panel, level, progress, most_rows, rows: 0, answered: Vec::new(), failure: None }
    }

    /// `[levels]`, with each site's share in the first. Through a hub there must be one level.
    pub(crate) fn ask_first(&mut self, rows: &Table, levels: &[f64]) -> Result<Vec<Predictions>, ValidateError> {
        let all = self.ask(rows, levels, true)?;
        let first = &all[0];
        if first.answered.is_empty() || first.forecast.mean.iter().any(|mean| mean.is_nan()) {
            let reasons = first.absent.iter().map(|it| format!("site {:?}: {}", it.site, it.reason));
            let reasons =
                reasons.chain((!first.answered.is_empty()).then(|| "the others do not reach the horizon".to_owned()));
            return Err(ValidateError::NoAnswer(reasons.collect::<Vec<_>>().join("; ")));
        }
        if first.findings.swaps.iter().any(|swap| swap.row > 0) || first.outcome != self.panel.outcome {
            return Err(ValidateError::SitesChanged);
        }
        self.answered.clone_from(&first.answered);
        Ok(all)
    }

    /// `None` from the first failure on, so that what was measured before it is not lost. By default at the first
    /// level.
    pub(crate) fn ask_again(&mut self, rows: &Table, level: Option<f64>) -> Option<Predictions> {
        if self.failure.is_some() {
            return None;
        }
        let outcome = self.ask(rows, &[level.unwrap_or(self.level)], false).and_then(|mut all| {
            let predictions = all.swap_remove(0);
            let is_same = predictions.answered == self.answered
                && predictions.findings.swaps.is_empty()
                && predictions.outcome == self.panel.outcome;
            if is_same { Ok(predictions) } else { Err(ValidateError::SitesChanged) }
        });
        outcome.map_err(|failure| self.failure = Some(failure)).ok()
    }

    fn ask(&mut self, rows: &Table, levels: &[f64], explain: bool) -> Result<Vec<Predictions>, ValidateError> {
        if (self.progress)(self.rows as f64 / self.most_rows as f64).is_break() {
            return Err(ValidateError::Stopped);
        }
        self.rows += rows.rows();
        self.panel.predict(rows, levels, explain)
    }
}
