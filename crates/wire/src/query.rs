//! What confero's own client asks of the hub, and what it gets back.

use std::time::Duration;

use confero_fusion::{ClassPredictions, Classes, FarOut, FusionOptions, FusionSettings, Predictions, Share};
use confero_table::Table;

use crate::{
    Code, Malformed, Protocol, Refusal,
    description::BAD_CLASSES,
    frame::{Reader, Writer},
    limit, table,
    v1::{self, QuestionHead, each},
    v2::{PredictionsHead, PredictionsTail},
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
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

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub rows: Table,
    pub options: QueryOptions,
    /// Sites not to ask, such as those that missed another part of the same table.
    pub skip: Vec<String>,
}

impl Question {
    pub fn encode(&self, protocol: Protocol) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.json(&QuestionHead { options: self.options.into(), skip: self.skip.clone() });
        table::write(&mut writer, &self.rows);
        if protocol >= Protocol::V2 {
            table::write_second_readings(&mut writer, &self.rows);
        }
        writer.finish()
    }

    pub fn decode(bytes: &[u8], protocol: Protocol) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let QuestionHead { options, skip } = reader.json()?;
        let rows = table::read(&mut reader, protocol)?;
        reader.finish()?;
        Ok(Self { rows, options: options.try_into()?, skip })
    }
}

/// The response to a [`Question`].
#[derive(Debug, Clone, PartialEq)]
pub struct Fused {
    pub predictions: Predictions,
    /// The hash of each model that was fused, in the order of [`Predictions::answered`]. Protocol 1 tells none.
    pub models: Vec<String>,
}

impl Fused {
    pub fn encode(self, protocol: Protocol) -> Vec<u8> {
        let Self { predictions, models } = self;
        let mut writer = Writer::default();
        let base = v1::PredictionsHead {
            is_familiar_withheld: predictions.is_familiar_withheld,
            answered: predictions.answered,
            absent: each(predictions.absent),
            far_out: each(predictions.far_out),
            shares: predictions.shares.iter().map(|share| (share.site.clone(), share.uncertainty.is_some())).collect(),
        };
        writer.json(&PredictionsHead {
            base,
            classes: predictions.classes.as_ref().map(|classes| classes.names.clone()),
        });
        [predictions.prediction, predictions.lower, predictions.upper].iter().for_each(|values| writer.numbers(values));
        writer.flags(&predictions.familiar);
        if let Some(classes) = predictions.classes {
            writer.numbers(&classes.probabilities);
            writer.flags(&classes.in_set);
        }
        for share in predictions.shares {
            let always = [share.weight, share.mean, share.lower, share.upper];
            always.iter().chain(&share.uncertainty).for_each(|values| writer.numbers(values));
        }
        if protocol >= Protocol::V2 {
            writer.json(&PredictionsTail { models, findings: predictions.findings.into() });
        }
        writer.finish()
    }

    pub(crate) fn decode(bytes: &[u8], rows: usize, protocol: Protocol) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let PredictionsHead { base: head, classes } = reader.json()?;
        classes.iter().try_for_each(|names| Classes::check_names(names)).map_err(|_| BAD_CLASSES)?;
        let (means, intervals) = classes.as_ref().map_or((rows, rows), |names| (rows * names.len(), 0));
        let mut predictions = Predictions {
            prediction: reader.numbers(rows)?,
            lower: reader.numbers(intervals)?,
            upper: reader.numbers(intervals)?,
            familiar: reader.flags(rows)?,
            is_familiar_withheld: head.is_familiar_withheld,
            answered: head.answered,
            absent: each(head.absent),
            far_out: each(head.far_out),
            ..Predictions::default()
        };
        if let Some(names) = classes {
            let is_class = |&position: &f64| position.is_nan() || (0.0..names.len() as f64).contains(&position);
            if !predictions.prediction.iter().all(is_class) {
                return Err(Malformed("it predicts a class that does not exist"));
            }
            let probabilities = reader.numbers(means)?;
            let in_set = reader.flags(means)?;
            predictions.classes = Some(ClassPredictions { names, probabilities, in_set });
        }
        for (site, has_uncertainty) in head.shares {
            predictions.shares.push(Share {
                site,
                weight: reader.numbers(rows)?,
                mean: reader.numbers(means)?,
                lower: reader.numbers(intervals)?,
                upper: reader.numbers(intervals)?,
                uncertainty: reader.numbers_if(has_uncertainty, rows)?,
            });
        }
        let mut fused = Self { predictions, models: Vec::new() };
        if protocol >= Protocol::V2 {
            let tail: PredictionsTail = reader.json()?;
            fused.models = tail.models;
            fused.predictions.findings = tail.findings.into();
        }
        require_rows(fused.predictions.far_out.iter().chain(&fused.predictions.findings.unseen), rows)?;
        reader.finish().map(|()| fused)
    }
}

pub(crate) fn require_rows<'a>(marked: impl Iterator<Item = &'a FarOut>, rows: usize) -> Result<(), Malformed> {
    if marked.flat_map(|cells| &cells.rows).any(|&row| row as usize >= rows) {
        return Err(Malformed("it marks a cell that does not exist"));
    }
    Ok(())
}
