//! Each site learns from the others' answers to rows that it makes up, as `confero learn` does.
//!
//! There is no verdict, so a site gets its learned model even where `learn` would keep its own.

use std::{cmp::Reverse, sync::Arc};

use confero_answers::{Answerer, Profile, Shared};
use confero_differential::Confidential;
use confero_learn::{LearnError, LearnOptions, Member};
use confero_model::{Draft, Model, ModelError, OnProgress};
use confero_net::Key;
use confero_notice::Notice;
use confero_task::Forecast;
use confero_trial::{SiteInput, TrialError, go_on};
use rayon::prelude::*;

use crate::{
    approach::{Approach, Predicted, Traffic},
    error::EvaluateError,
    setup::{OnPartProgress, Setup},
};

/// Of more sites, the largest teach. Else the work would grow with the square of their number.
const MOST_TEACHERS: usize = 100;
/// For the same reason, a member among many teachers asks fewer rows, so as to get at most this many answers.
const MOST_ANSWERS: usize = 150_000;

/// A site that has trained on its own rows. Learning goes on from the draft, so that nothing is trained twice.
pub(super) struct TrainedMember<'a> {
    input: &'a SiteInput<'a>,
    draft: Draft<'a>,
    pub own: Arc<dyn Answerer>,
    /// `None` if it has too few persons to protect.
    pub shared: Option<Shared>,
}

/// What one site got from learning.
struct Learned {
    /// For its test rows.
    forecast: Forecast,
    bytes: u64,
    /// Why it kept its own model, if it did.
    obstacle: Option<Notice>,
}

/// Also returns a warning for each site that could not learn.
pub(super) fn predict(
    setup: &Setup<'_>,
    members: &[TrainedMember<'_>],
    progress: OnPartProgress<'_>,
) -> Result<(Predicted, Vec<Notice>), EvaluateError> {
    let mut teachers: Vec<Arc<dyn Answerer>> =
        members.iter().filter_map(|member| member.shared.as_deref().cloned()).collect();
    teachers.sort_by_key(|teacher| Reverse(teacher.profile().rows));
    teachers.truncate(MOST_TEACHERS);
    let learn = |(site, member): (usize, &TrainedMember<'_>)| member.outcome(setup, site, &teachers, progress);
    let outcomes = members.par_iter().enumerate().with_max_len(1).map(learn).collect::<Result<Vec<_>, _>>()?;

    let traffic = Traffic::to_train(outcomes.iter().map(|outcome| outcome.bytes).sum());
    let obstacles = outcomes.iter().filter_map(|outcome| outcome.obstacle.clone()).collect();
    let forecasts = outcomes.into_iter().map(|outcome| outcome.forecast).collect();
    Ok((setup.joined(Approach::Learned, forecasts, traffic), obstacles))
}

impl<'a> TrainedMember<'a> {
    pub(super) fn new(
        input: &'a SiteInput<'a>,
        setup: &Setup<'_>,
        progress: OnProgress<'a>,
    ) -> Result<Self, EvaluateError> {
        let confidential = input.confidential(setup.dictionary).map_err(TrialError::from)?;
        let draft = Draft::new(input.training(progress)).map_err(|cause| input.failure(cause))?;
        let own = draft.shared(input.training(progress)).and_then(|own| match confidential {
            Some(rows) => own.sharing(rows.model().map_err(ModelError::Differential)?),
            None => Ok(own),
        });
        let own = own.map_err(|cause| input.failure(cause))?;
        go_on(progress(1.0))?;
        Ok(Self { input, draft, shared: own.shared().ok(), own: Arc::new(own) })
    }

    fn outcome(
        &self,
        setup: &Setup<'_>,
        position: usize,
        teachers: &[Arc<dyn Answerer>],
        progress: OnPartProgress<'_>,
    ) -> Result<Learned, EvaluateError> {
        let site = &setup.sites[position];
        let ask = |model| setup.ask_alone(model, &setup.scenario.features(), site);
        let obstacle = match self.learn(setup, teachers, &|share| progress(position, share)) {
            Ok((model, bytes)) => {
                go_on(progress(position, 1.0))?;
                return Ok(Learned { forecast: ask(Arc::new(model))?, bytes, obstacle: None });
            }
            Err(LearnError::NothingToSend) => "it has no column that it could ask about without showing a row",
            Err(LearnError::NoTeacher(_)) => "no other site's answers are of use to it",
            Err(LearnError::Model(cause)) => return Err(self.input.failure(cause).into()),
            Err(cause) => return Err(EvaluateError::Learn(cause)),
        };
        let obstacle = format!("site {:?} cannot learn, and keeps its own model: {obstacle}", site.name);
        Ok(Learned { forecast: ask(Arc::clone(&self.own))?, bytes: 0, obstacle: Some(obstacle.into()) })
    }

    /// The model, and the bytes of the queries and answers.
    fn learn(
        &self,
        setup: &Setup<'_>,
        teachers: &[Arc<dyn Answerer>],
        progress: OnProgress<'_>,
    ) -> Result<(Model, u64), LearnError> {
        let mut options = LearnOptions { budget: setup.budget, ..LearnOptions::default() };
        let confidential = self.input.confidential(setup.dictionary)?;
        let draw = |rows: Confidential<'_>| {
            let count = options.rows_to_make_up(rows.free_numbers());
            Ok(rows.population()?.queries(count, &mut Key::new(0).rng()))
        };
        let drawn = confidential.map(draw).transpose().map_err(ModelError::Differential)?;
        options.drawn = drawn.as_ref();
        let member = Member::new(self.input.training(progress), options)?;
        let profiles: Vec<&Profile> = teachers.iter().map(|teacher| teacher.profile()).collect();
        let mut queries = member.queries_for(&profiles)?;
        let rows = queries.table.rows();
        queries.table = queries.table.take(0..rows.min(MOST_ANSWERS / teachers.len()));
        let model = member.learn_from_draft(&self.draft, member.ask(&queries, teachers, setup.accepted)?)?;

        let asked = profiles.iter().filter(|profile| profile.name != self.own.profile().name);
        let per_row: u64 = asked.map(|profile| Traffic::of_asking(profile, queries.table.columns().len())).sum();
        Ok((model, rows as u64 * per_row))
    }
}
