//! Asks trained sites about validation and test rows, and scores every method on their answers.

mod choice;
mod marks;
mod method;
#[cfg(test)]
mod tests;

use confero_fusion::{Answers, Federation, FusionOptions, Predictions, Reply, Rule, fuse};
use confero_table::Table;
use rayon::prelude::*;

use crate::{
    StudyError,
    geometry::{Points, Tree},
    sites::Site,
    statistics::lowest,
};
use marks::Answered;
pub(crate) use marks::{Bin, ErrorByUncertainty, Intervals, Marks, Score};
pub(crate) use method::Method;

/// Rows asked at once. Bounds the memory of `[sites, rows]` answers.
const BLOCK_ROWS: usize = 1024;

pub(crate) struct Exam<'a> {
    /// In the order of `sites`.
    pub federation: &'a Federation,
    pub sites: &'a [Site],
    pub features: &'a Table,
    /// `[rows]`.
    pub targets: &'a [f64],
    /// What [`oracle_picks`] returned.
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

/// `[rows]`: for each test row, the site that holds the nearest training or validation row.
pub(crate) fn oracle_picks(features: &Table, sites: &[Site]) -> Vec<usize> {
    let points = Points::standardised(features);
    let mut picks = vec![0; features.rows()];
    for (position, site) in sites.iter().enumerate() {
        site.held().into_iter().for_each(|row| picks[row] = position);
    }
    let tree = Tree::new(&points, sites.iter().flat_map(Site::held).collect());
    let tests = test_rows(sites);
    let nearest: Vec<usize> = tests.par_iter().map(|&row| tree.nearest(points.point(row))).collect();
    tests.into_iter().zip(nearest).for_each(|(row, nearest)| picks[row] = picks[nearest]);
    picks
}

/// Site after site: the order of every list of test predictions.
pub(crate) fn test_rows(sites: &[Site]) -> Vec<usize> {
    sites.iter().flat_map(|site| site.test.iter().copied()).collect()
}

impl Exam<'_> {
    /// The marks, and `[methods, test rows]` of predictions.
    pub(crate) fn sit(&self, methods: &[Method]) -> Result<(Marks, Vec<Vec<f64>>), StudyError> {
        let choices = self.settle(methods)?;
        let settled: Vec<Method> = choices.iter().map(|choice| choice.settled).collect();
        let homes = self.sites.iter().enumerate();
        let blocks: Vec<_> =
            homes.flat_map(|(home, site)| site.test.chunks(BLOCK_ROWS).map(move |rows| (home, rows))).collect();
        let blocks = blocks.par_iter().map(|&(home, rows)| self.sit_block(home, rows, &settled));
        let blocks = blocks.collect::<Result<Vec<Block>, _>>()?;

        let truths = self.truths(&test_rows(self.sites));
        let (mut scores, mut predictions) = (Vec::new(), Vec::new());
        for (position, (&method, choice)) in methods.iter().zip(choices).enumerate() {
            let parts: Vec<_> = blocks.iter().map(|block| (block.home, &block.answered[position])).collect();
            let (score, prediction) = Score::of(method, &parts, &truths);
            scores.push(Score { settled: choice.settled, validation_rmse: choice.validation_rmse, ..score });
            predictions.push(prediction);
        }
        let marks = Marks {
            scores,
            unfamiliar: blocks.iter().map(|block| block.unfamiliar_rows).sum::<usize>() as f64 / truths.len() as f64,
            own_errors: blocks.iter().map(|block| block.own_errors).sum(),
            foreign_errors: blocks.iter().map(|block| block.foreign_errors).sum(),
        };
        Ok((marks, predictions))
    }

    fn sit_block(&self, home: usize, rows: &[usize], methods: &[Method]) -> Result<Block, StudyError> {
        let answers = self.ask(rows)?;
        let answered = methods.iter().map(|&method| self.answer(method, home, rows, &answers));
        let is_familiar = |row: usize| answers.iter().filter_map(|site| site.familiar.as_ref()).any(|known| known[row]);
        let (mut own_errors, mut foreign_errors) = <(ErrorByUncertainty, ErrorByUncertainty)>::default();
        for (site, (profile, answers)) in self.federation.profiles().zip(&answers).enumerate() {
            let Some((usual, uncertainty)) = profile.mean_uncertainty.zip(answers.uncertainty.as_ref()) else {
                continue;
            };
            let bins = if site == home { &mut own_errors } else { &mut foreign_errors };
            for ((u, mean), &row) in uncertainty.iter().zip(&answers.mean).zip(rows) {
                bins.add(u / usual, mean - self.targets[row]);
            }
        }
        Ok(Block {
            home,
            answered: answered.collect::<Result<_, _>>()?,
            unfamiliar_rows: (0..rows.len()).filter(|&row| !is_familiar(row)).count(),
            own_errors,
            foreign_errors,
        })
    }

    fn answer(&self, method: Method, home: usize, rows: &[usize], answers: &[Answers]) -> Result<Answered, StudyError> {
        let mut weights = vec![vec![0.0; rows.len()]; self.sites.len()];
        if method == Method::Oracle {
            let picks = rows.iter().map(|&row| self.oracle[row]).enumerate();
            picks.clone().for_each(|(row, site)| weights[site][row] = 1.0);
            let prediction = picks.map(|(row, site)| answers[site].mean[row]).collect();
            return Ok(Answered::new(home, &weights, [prediction, Vec::new(), Vec::new()]));
        }
        let largest = lowest(self.sites.iter().map(|site| -(site.training.len() as f64)));
        let takes_part = |site: usize| match method {
            Method::OwnSite => site == home,
            Method::LargestSite => Some(site) == largest,
            Method::NewSite => site != home,
            _ => true,
        };
        let options = FusionOptions { level: Some(self.level), explain: true, ..fusion_options(method) };
        let fused = self.fuse(answers, takes_part, options)?;
        for share in fused.shares {
            let site = self.federation.profiles().position(|profile| profile.name == share.site);
            weights[site.expect("a share bears its profile's name")] = share.weight;
        }
        Ok(Answered::new(home, &weights, [fused.prediction, fused.lower, fused.upper]))
    }

    /// Every site's answers. A site that gives none, or unusable ones, would falsify the comparison.
    fn ask(&self, rows: &[usize]) -> Result<Vec<Answers>, StudyError> {
        let replies = self.federation.ask(&self.features.take(rows.iter().copied()));
        let checked = self.federation.profiles().zip(self.sites).zip(replies).map(|((profile, site), reply)| {
            let failure = |reason: String| StudyError::NoAnswer { site: site.name.clone(), reason };
            let answers = reply.map_err(|abstention| failure(abstention.to_string()))?;
            answers.check(profile, rows.len()).map_err(|fault| failure(fault.to_string()))?;
            Ok(answers)
        });
        checked.collect()
    }

    fn fuse(
        &self,
        answers: &[Answers],
        takes_part: impl Fn(usize) -> bool,
        options: FusionOptions,
    ) -> Result<Predictions, StudyError> {
        let sites = self.federation.profiles().zip(answers).enumerate().filter(|(site, _)| takes_part(*site));
        let replies = sites.map(|(_, (profile, answers))| Reply { profile, answers: Ok(answers), weight_cap: 1.0 });
        Ok(fuse(&replies.collect::<Vec<_>>(), answers[0].mean.len(), &options.check()?)?)
    }

    fn truths(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.targets[row]).collect()
    }
}

fn fusion_options(method: Method) -> FusionOptions {
    let (rule, alpha) = match method {
        Method::Rule { rule, alpha } => (rule, alpha),
        _ => (Rule::default(), None),
    };
    FusionOptions { rule: Some(rule), alpha, ..FusionOptions::default() }
}
