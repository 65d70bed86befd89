//! Trained sites, together with the table whose rows they are asked about.

use std::sync::Arc;

use confero_answers::{Abstention, Answerer, Answers};
use confero_fusion::{Federation, FusionOptions, Predictions, Reply, Share, fuse};
use confero_table::Table;
use confero_task::{Forecast, Truths};
use confero_units::UnitCheck;

use crate::{
    alignment::{aligned, aligned_forecast},
    error::TrialError,
    sites::SiteRows,
};

#[derive(Clone, Copy)]
pub struct TrainedSites<'a> {
    /// In the order of `sites`, and the same as a federation.
    pub answerers: &'a [Arc<dyn Answerer>],
    pub federation: &'a Federation,
    /// What fusing makes of the sites' units.
    pub units: &'a UnitCheck,
    /// The positions of the sites that have nothing to share, and so are never fused.
    pub silent: &'a [usize],
    pub sites: &'a [SiteRows],
    pub features: &'a Table,
    pub truths: &'a Truths<'a>,
}

impl TrainedSites<'_> {
    /// Every site's answers. A site that gives none, or unusable ones, would falsify the comparison.
    pub fn ask(&self, rows: &[usize]) -> Result<Vec<Answers>, TrialError> {
        let replies = self.federation.ask(&self.features.take(rows.iter().copied()));
        replies.into_iter().enumerate().map(|(site, reply)| self.checked(site, reply, rows.len())).collect()
    }

    pub fn ask_one(&self, site: usize, rows: &[usize]) -> Result<Answers, TrialError> {
        let alone = Federation::new(vec![Arc::clone(&self.answerers[site])])?;
        self.checked(site, alone.ask(&self.features.take(rows.iter().copied())).remove(0), rows.len())
    }

    fn checked(&self, site: usize, reply: Result<Answers, Abstention>, rows: usize) -> Result<Answers, TrialError> {
        let failure = |reason: String| TrialError::NoAnswer { site: self.sites[site].name.clone(), reason };
        let answers = reply.map_err(|abstention| failure(abstention.to_string()))?;
        answers.check(self.answerers[site].profile(), rows).map_err(|fault| failure(fault.to_string()))?;
        Ok(answers)
    }

    /// Fuses the answers to `rows` of the sites whose position `takes_part`.
    pub(super) fn fuse(
        &self,
        rows: &[usize],
        answers: &[Answers],
        takes_part: impl Fn(usize) -> bool,
        options: FusionOptions,
    ) -> Result<(Forecast, Vec<Share>), TrialError> {
        let sites = self
            .federation
            .profiles()
            .zip(answers)
            .enumerate()
            .filter(|(site, _)| takes_part(*site) && !self.silent.contains(site));
        let replies = sites.map(|(_, (profile, answers))| Reply { profile, answers: Ok(answers), weight_cap: 1.0 });
        let replies: Vec<Reply<'_>> = replies.collect();
        // A site that answers alone is right in its own units.
        let units = if replies.len() > 1 { self.units } else { &UnitCheck::default() };
        let (queries, settings) = (self.features.take(rows.iter().copied()), options.check()?);
        // Every test row needs a number, also where some of the sites alone would give none.
        let is_complete = |fused: &Predictions| (0..rows.len()).all(|row| fused.forecast.is_answered(row));
        let checked = fuse(&replies, &queries, units, &settings).ok().filter(is_complete);
        let fused = checked.map_or_else(|| fuse(&replies, &queries, &UnitCheck::default(), &settings), Ok)?;
        let fitted_rows = replies.iter().map(|reply| reply.profile.rows).sum();
        Ok((aligned_forecast(&fused, &self.truths.outcome, fitted_rows), fused.shares))
    }

    /// `[rows, width]`: what one site's answers predict.
    pub fn predictions(&self, site: usize, answers: &Answers) -> Vec<f64> {
        let profile = self.answerers[site].profile();
        aligned(&answers.mean, profile.summary.labels(), &self.truths.outcome, profile.rows)
    }
}
