//! Asking for fused predictions.

use std::{collections::BTreeMap, ops::Range};

use confero_answers::FarOut;
use confero_fusion::{Absence, Predictions, Swap};
use confero_table::Table;

use super::{CAME_OR_WENT, Client, Parts, joined};
use crate::{Code, Fused, Malformed, QueryOptions, WireError, route};

impl Client {
    /// Sends the schema's columns of `table`, and no others, in as many parts as the hub's limits need.
    ///
    /// One set of sites answers all rows: if a site misses a part, the parts that it answered are asked again
    /// without it. The deadline holds for each part.
    pub fn predict(&self, table: &Table, options: &QueryOptions) -> Result<Predictions, WireError> {
        let mut asking = Asking { parts: Parts::new(self, table, *options)?, absent: BTreeMap::new() };
        // Each pass that fails adds a site to `absent`, so the passes end.
        loop {
            if let Some(parts) = self.runtime.block_on(asking.every_part())? {
                let mut whole = self.combine(parts)?;
                whole.absent = asking.absent.into_iter().map(|(site, reason)| Absence { site, reason }).collect();
                return Ok(whole);
            }
        }
    }

    fn combine(&self, parts: Vec<Fused>) -> Result<Predictions, WireError> {
        let changed = || Code::Unavailable.because("the sites' task or classes changed meanwhile: ask again");
        let mut parts = parts.into_iter().map(|part| {
            let part = self.note_swaps(part);
            self.description.outcome.iter().try_fold(part, Predictions::over).map_err(|_| changed())
        });
        let mut whole = parts.next().expect("even a table without rows has one part")?;
        for part in parts {
            let part = part?;
            if part.outcome != whole.outcome {
                return Err(changed().into());
            }
            append(&mut whole, part);
        }
        Ok(whole)
    }

    /// Marks the sites that answered this part with another model than the part or the call before it.
    fn note_swaps(&self, part: Fused) -> Predictions {
        let Fused { mut predictions, models } = part;
        let mut known = self.models.lock();
        for (site, model) in predictions.answered.iter().zip(models) {
            if known.insert(site.clone(), model.clone()).is_some_and(|last| last != model) {
                predictions.findings.swaps.push(Swap { site: site.clone(), row: 0 });
            }
        }
        predictions
    }
}

struct Asking<'a> {
    parts: Parts<'a>,
    /// The sites that have missed a part, each with its first reason.
    absent: BTreeMap<String, String>,
}

impl Asking<'_> {
    /// `None` if two parts were answered by different sites.
    async fn every_part(&mut self) -> Result<Option<Vec<Fused>>, WireError> {
        let (mut rows, first) = self.part(0).await?;
        let sites = first.predictions.answered.clone();
        let mut parts = vec![first];
        while rows.end < self.parts.table.rows() {
            let part;
            (rows, part) = self.part(rows.end).await?;
            let answered = &part.predictions.answered;
            if *answered != sites {
                let is_in_one = |site: &&String| !(answered.contains(site) && sites.contains(site));
                for site in answered.iter().chain(&sites).filter(is_in_one) {
                    self.absent.entry(site.clone()).or_insert_with(|| CAME_OR_WENT.into());
                }
                return Ok(None);
            }
            parts.push(part);
        }
        Ok(Some(parts))
    }

    /// Asks for as many rows from `start` on as fit.
    async fn part(&mut self, start: usize) -> Result<(Range<usize>, Fused), WireError> {
        let skip: Vec<String> = self.absent.keys().cloned().collect();
        let (rows, response) = self.parts.post(route::QUERY, start, &skip).await?;
        let fused = Fused::decode(&response, rows.len())?;
        if fused.predictions.answered.iter().any(|site| self.absent.contains_key(site)) {
            return Err(Malformed("it fused a site that was to be left out").into());
        }
        for Absence { site, reason } in &fused.predictions.absent {
            self.absent.entry(site.clone()).or_insert_with(|| reason.clone());
        }
        Ok((rows, fused))
    }
}

/// Adds the rows of `part`, which the same sites answered.
fn append(whole: &mut Predictions, part: Predictions) {
    let start = whole.rows();
    whole.forecast.append(part.forecast);
    whole.familiar.extend(part.familiar);
    whole.is_familiar_withheld |= part.is_familiar_withheld;
    for (share, more) in whole.shares.iter_mut().zip(part.shares) {
        share.weight.extend(more.weight);
        share.alone.append(more.alone);
        share.uncertainty = joined(share.uncertainty.take(), more.uncertainty);
    }
    FarOut::append(&mut whole.far_out, part.far_out, start);
    whole.findings.append(part.findings, start);
}
