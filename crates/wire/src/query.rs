//! What confero's own client asks of the hub, and what it gets back.

use std::{mem::discriminant, time::Duration};

use confero_answers::FarOut;
use confero_fusion::{FusionOptions, FusionSettings, Predictions, Share};
use confero_table::Table;
use confero_task::{Layout, Values};
use serde::{Deserialize, Serialize};

use crate::{
    Code, Malformed, Refusal, arrays,
    description::check_outcome,
    frame::{self, Reader},
    limit, table,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryOptions {
    pub fusion: FusionOptions,
    /// Fail unless at least this many sites are fused.
    pub quorum: Option<usize>,
    /// How many seconds to wait for sites. By default, as the hub is set.
    pub deadline: Option<f64>,
}

impl QueryOptions {
    pub fn check(&self) -> Result<(FusionSettings, Option<Duration>), Refusal> {
        let settings = self.fusion.check().map_err(|error| Code::BadRequest.because(error))?;
        Ok((settings, self.deadline.map(Self::check_deadline).transpose()?))
    }

    pub fn check_deadline(seconds: f64) -> Result<Duration, Refusal> {
        let longest = limit::DEADLINE.as_secs_f64();
        if seconds > 0.0 && seconds <= longest {
            return Ok(Duration::from_secs_f64(seconds));
        }
        Err(Code::BadRequest.because(format!("the deadline is {seconds} s, but must be above 0 and at most {longest}")))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// They follow the JSON.
    #[serde(skip)]
    pub rows: Table,
    pub options: QueryOptions,
    /// Sites not to ask, such as those that missed another part of the same table.
    pub skip: Vec<String>,
}

impl Question {
    pub fn encode(&self) -> Vec<u8> {
        table::encode(self, &self.rows)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        table::decode(bytes).map(|(question, rows)| Self { rows, ..question })
    }
}

/// The response to a [`Question`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fused {
    pub predictions: Predictions,
    /// The hash of each model that was fused, in the order of [`Predictions::answered`].
    pub models: Vec<String>,
}

impl Fused {
    pub fn encode(self) -> Vec<u8> {
        frame::encode(self, |fused| arrays::of_predictions(&mut fused.predictions))
    }

    pub(crate) fn decode(bytes: &[u8], rows: usize) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let mut fused: Self = reader.json()?;
        let predictions = &mut fused.predictions;
        check_outcome(&predictions.outcome)?;
        reader.fill(arrays::of_predictions(predictions), rows)?;
        if !fits_its_task(predictions, rows) {
            return Err(Malformed("its predictions do not fit its task"));
        }
        require_rows(predictions.far_out.iter().chain(&predictions.findings.unseen), rows)?;
        // A client works these out for itself.
        predictions.findings.swaps.clear();
        Ok(fused)
    }
}

/// Whether each of the task's output columns can be read from `predictions`.
fn fits_its_task(predictions: &Predictions, rows: usize) -> bool {
    let Predictions { outcome, forecast, shares, .. } = predictions;
    let is_short =
        |values: Option<Values<'_>>| matches!(values, Some(Values::Numbers(numbers)) if numbers.len() < rows);
    let is_whole = |share: &Share| {
        share.alone.has_shape(rows, outcome.width())
            && !predictions.share_columns(Layout::Objects, share).into_iter().any(|(_, values)| is_short(values))
    };
    forecast.has_shape(rows, outcome.width())
        && discriminant(&forecast.region) == discriminant(&outcome.unanswered(0).region)
        && shares.iter().all(is_whole)
}

pub(crate) fn require_rows<'a>(marked: impl Iterator<Item = &'a FarOut>, rows: usize) -> Result<(), Malformed> {
    if marked.flat_map(|cells| &cells.rows).any(|&row| row as usize >= rows) {
        return Err(Malformed("it marks a cell that does not exist"));
    }
    Ok(())
}
