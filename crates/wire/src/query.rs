//! What confero's own client asks of the hub, and what it gets back.

use std::time::Duration;

use confero_fusion::{Absence, FarOut, FusionOptions, FusionSettings, Predictions, Share};
use confero_table::Table;
use serde::{Deserialize, Serialize};

use crate::{
    Code, Malformed, Refusal,
    frame::{Reader, Writer},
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

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub rows: Table,
    pub options: QueryOptions,
    /// Sites not to ask, because they missed another part of the same table.
    pub skip: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct QuestionHead {
    options: QueryOptions,
    skip: Vec<String>,
}

impl Question {
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.json(&QuestionHead { options: self.options, skip: self.skip.clone() });
        table::write(&mut writer, &self.rows);
        writer.finish()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let QuestionHead { options, skip } = reader.json()?;
        let rows = table::read(&mut reader)?;
        reader.finish().map(|()| Self { rows, options, skip })
    }
}

#[derive(Serialize, Deserialize)]
struct PredictionsHead {
    is_familiar_withheld: bool,
    answered: Vec<String>,
    absent: Vec<Absence>,
    far_out: Vec<FarOut>,
    /// Each share's site, and whether it has u.
    shares: Vec<(String, bool)>,
}

pub fn encode_predictions(predictions: Predictions) -> Vec<u8> {
    let Predictions { prediction, lower, upper, familiar, is_familiar_withheld, answered, absent, shares, far_out } =
        predictions;
    let listed = shares.iter().map(|share| (share.site.clone(), share.uncertainty.is_some())).collect();
    let mut writer = Writer::default();
    writer.json(&PredictionsHead { is_familiar_withheld, answered, absent, far_out, shares: listed });
    [prediction, lower, upper].iter().for_each(|values| writer.numbers(values));
    writer.flags(&familiar);
    for Share { site: _, weight, mean, uncertainty, lower, upper } in shares {
        [weight, mean, lower, upper].iter().chain(&uncertainty).for_each(|values| writer.numbers(values));
    }
    writer.finish()
}

pub(crate) fn decode_predictions(bytes: &[u8], rows: usize) -> Result<Predictions, Malformed> {
    let mut reader = Reader(bytes);
    let PredictionsHead { is_familiar_withheld, answered, absent, far_out, shares } = reader.json()?;
    if far_out.iter().flat_map(|far| &far.rows).any(|&row| row as usize >= rows) {
        return Err(Malformed("it calls a cell far out that does not exist"));
    }
    let (prediction, lower, upper) = (reader.numbers(rows)?, reader.numbers(rows)?, reader.numbers(rows)?);
    let familiar = reader.flags(rows)?;
    let share = |(site, has_uncertainty): (String, bool)| {
        let (weight, mean) = (reader.numbers(rows)?, reader.numbers(rows)?);
        let (lower, upper) = (reader.numbers(rows)?, reader.numbers(rows)?);
        let uncertainty = has_uncertainty.then(|| reader.numbers(rows)).transpose()?;
        Ok(Share { site, weight, mean, uncertainty, lower, upper })
    };
    let shares = shares.into_iter().map(share).collect::<Result<_, Malformed>>()?;
    reader.finish().map(|()| Predictions {
        prediction,
        lower,
        upper,
        familiar,
        is_familiar_withheld,
        answered,
        absent,
        shares,
        far_out,
    })
}
