//! What the hub asks of a site, and what the site sends back.

use std::time::Duration;

use confero_answers::{Abstention, Answers};
use confero_table::Table;
use serde::{Deserialize, Serialize};

use crate::{
    Malformed, arrays,
    frame::{self, Arrays, Reader, Writer},
    limit, table,
};

/// One query, as every site gets it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    /// Who asks, for the site's budget and audit.
    pub client: String,
    /// See [`Query::uncompared`](confero_answers::Query::uncompared).
    pub uncompared: Vec<String>,
    /// They follow the JSON.
    #[serde(skip)]
    pub rows: Table,
}

impl Job {
    pub fn encode(&self) -> Vec<u8> {
        table::encode(self, &self.rows)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        table::decode(bytes).map(|(job, rows)| Self { rows, ..job })
    }
}

/// The hub's response to a poll: encoded jobs, each with the time left until its deadline. Clocks need not agree.
#[derive(Debug, Default, PartialEq)]
pub struct Batch<'a>(pub Vec<(Duration, &'a [u8])>);

impl<'a> Batch<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        for (time_left, job) in &self.0 {
            writer.json(&time_left.as_micros());
            writer.bytes(job);
        }
        writer.finish()
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (mut reader, mut jobs) = (Reader(bytes), Vec::new());
        while !reader.is_empty() {
            jobs.push((Duration::from_micros(reader.json()?).min(limit::DEADLINE), reader.bytes()?));
        }
        Ok(Self(jobs))
    }
}

/// A site's reply to one job. Its numbers stay encoded until the hub knows how many rows to expect.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reply<'a> {
    pub job: u64,
    /// The hash of the model that answered.
    pub model: String,
    answers: Result<Answers, Abstention>,
    #[serde(skip)]
    sections: &'a [u8],
}

impl<'a> Reply<'a> {
    pub fn encode(job: u64, model: &str, answers: Result<Answers, Abstention>) -> Vec<u8> {
        // Only a reader needs the width.
        frame::encode(Self { job, model: model.to_owned(), answers, sections: &[] }, |reply| reply.arrays(1))
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let reply = reader.json()?;
        Ok(Self { sections: reader.0, ..reply })
    }

    /// `width` is that of the site's summary.
    pub fn into_answers(mut self, rows: usize, width: usize) -> Result<Result<Answers, Abstention>, Malformed> {
        Reader(self.sections).fill(self.arrays(width), rows)?;
        Ok(self.answers)
    }

    fn arrays(&mut self, width: usize) -> Arrays<'_> {
        self.answers.as_mut().map(|answers| arrays::of_answers(answers, width)).unwrap_or_default()
    }
}
