//! Scores methods on the test rows.

use confero_answers::Answers;
use confero_fusion::FusionOptions;
use confero_task::Forecast;
use rayon::prelude::*;

use super::{
    choice::settle,
    method::Method,
    scores::{Answered, Score, TrialScores},
    trained::TrainedSites,
    uncertainty::ErrorByUncertainty,
};
use crate::{error::TrialError, sites::test_rows, statistics::lowest};

/// Rows asked at once. Bounds the memory of `[sites, rows]` answers.
const BLOCK_ROWS: usize = 1024;

pub struct Scorer<'a> {
    pub trained: TrainedSites<'a>,
    /// What [`super::oracle_picks`] returned.
    pub oracle: &'a [usize],
    pub level: f64,
}

/// One block of test rows, all of one site.
struct Block {
    home: usize,
    /// One per method.
    answered: Vec<Answered>,
    unfamiliar_rows: usize,
    own_errors: ErrorByUncertainty,
    foreign_errors: ErrorByUncertainty,
}

impl Scorer<'_> {
    /// The scores, and `[methods][test rows, width]` of predictions.
    pub fn score(&self, methods: &[Method]) -> Result<(TrialScores, Vec<Vec<f64>>), TrialError> {
        let choices = settle(self.trained, methods)?;
        let settled: Vec<Method> = choices.iter().map(|choice| choice.settled).collect();
        let mut parts = Vec::new();
        for (home, site) in self.trained.sites.iter().enumerate() {
            parts.extend(site.test.chunks(BLOCK_ROWS).map(|rows| (home, rows)));
        }
        let blocks = parts.par_iter().map(|&(home, rows)| self.block(home, rows, &settled));
        let blocks = blocks.collect::<Result<Vec<Block>, _>>()?;

        let truths = self.trained.truths.take(&test_rows(self.trained.sites));
        let mut scores = Vec::new();
        let mut predictions = Vec::new();
        for (position, (&method, choice)) in methods.iter().zip(choices).enumerate() {
            let parts: Vec<_> = blocks.iter().map(|block| (block.home, &block.answered[position])).collect();
            let (score, prediction) = Score::of(method, &parts, &truths);
            scores.push(Score { settled: choice.settled, validation_error: choice.validation_error, ..score });
            predictions.push(prediction);
        }
        let scores = TrialScores {
            methods: scores,
            unfamiliar: blocks.iter().map(|block| block.unfamiliar_rows).sum::<usize>() as f64
                / truths.values.len() as f64,
            own_errors: blocks.iter().map(|block| block.own_errors).sum(),
            foreign_errors: blocks.iter().map(|block| block.foreign_errors).sum(),
        };
        Ok((scores, predictions))
    }

    fn block(&self, home: usize, rows: &[usize], methods: &[Method]) -> Result<Block, TrialError> {
        let answers = self.trained.ask(rows)?;
        let truths = self.trained.truths.take(rows);
        let mut own_errors = ErrorByUncertainty::default();
        let mut foreign_errors = ErrorByUncertainty::default();
        for (site, (profile, answers)) in self.trained.federation.profiles().zip(&answers).enumerate() {
            let Some((usual, uncertainty)) = profile.mean_uncertainty.zip(answers.uncertainty.as_ref()) else {
                continue;
            };
            let bins = if site == home { &mut own_errors } else { &mut foreign_errors };
            for (u, miss) in uncertainty.iter().zip(truths.misses(&self.trained.predictions(site, answers))) {
                bins.add(u / usual, miss);
            }
        }
        let answered = methods.iter().map(|&method| self.answer(method, home, rows, &answers));
        Ok(Block {
            home,
            answered: answered.collect::<Result<_, _>>()?,
            unfamiliar_rows: (0..rows.len()).filter(|&row| !is_familiar(&answers, row)).count(),
            own_errors,
            foreign_errors,
        })
    }

    fn answer(&self, method: Method, home: usize, rows: &[usize], answers: &[Answers]) -> Result<Answered, TrialError> {
        let TrainedSites { federation, sites, .. } = self.trained;
        let mut weights = vec![vec![0.0; rows.len()]; sites.len()];
        if method == Method::Oracle {
            let width = self.trained.truths.outcome.width();
            let of_sites: Vec<_> =
                answers.iter().enumerate().map(|(site, it)| self.trained.predictions(site, it)).collect();
            let mut forecast = Forecast::of_means(Vec::new(), width);
            for (position, &row) in rows.iter().enumerate() {
                weights[self.oracle[row]][position] = 1.0;
                forecast.mean.extend(&of_sites[self.oracle[row]][position * width..][..width]);
            }
            return Ok(Answered::new(home, &weights, forecast));
        }
        let largest = lowest(sites.iter().map(|site| -(site.training.len() as f64)));
        let takes_part = |site: usize| match method {
            Method::OwnSite => site == home,
            Method::LargestSite => Some(site) == largest,
            Method::NewSite => site != home,
            _ => true,
        };
        let options = FusionOptions { level: Some(self.level), explain: true, ..method.fusion_options() };
        let (forecast, shares) = self.trained.fuse(rows, answers, takes_part, options)?;
        for share in shares {
            let site = federation.profiles().position(|profile| profile.name == share.site);
            weights[site.expect("a share bears its profile's name")] = share.weight;
        }
        Ok(Answered::new(home, &weights, forecast))
    }
}

/// Whether any site knows the row.
fn is_familiar(answers: &[Answers], row: usize) -> bool {
    answers.iter().filter_map(|site| site.familiar.as_ref()).any(|known| known[row])
}
