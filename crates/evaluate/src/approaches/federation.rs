//! Each site trains a model of its own, from which the test rows are answered in every way.

use std::sync::Arc;

use confero_answers::Answerer;
use confero_fusion::{Federation, Rule};
use confero_notice::Notice;
use confero_trial::{Method, Scorer, SiteInput, TrainedSites, TrialScores, oracle_picks};
use confero_units::Doubt;
use rayon::prelude::*;

use super::{
    best_site,
    learned::{self, TrainedMember},
};
use crate::{
    approach::{Approach, Predicted, Traffic},
    error::EvaluateError,
    setup::{OnPartProgress, Setup},
};

/// What is found beside the predictions.
pub(crate) struct FederationOutcome {
    pub scores: TrialScores,
    /// They name the models, and not the sites.
    pub doubts: Vec<Doubt>,
    /// A warning for each site that could not learn.
    pub unlearned: Vec<Notice>,
}

/// The parts that `progress` hears of are each site's training, and then each site's learning.
pub(crate) fn predict(
    setup: &Setup<'_>,
    progress: OnPartProgress<'_>,
) -> Result<(FederationOutcome, Vec<Predicted>), EvaluateError> {
    let inputs = setup.sites.iter().enumerate().map(|site| SiteInput::new(setup.scenario, site, setup.training));
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    let listeners: Vec<_> = (0..inputs.len()).map(|site| move |share| progress(site, share)).collect();
    let trainings = inputs.par_iter().zip(&listeners).with_max_len(1);
    let members =
        trainings.map(|(input, listener)| TrainedMember::new(input, listener)).collect::<Result<Vec<_>, _>>()?;
    let answerers: Vec<Arc<dyn Answerer>> = members.iter().map(|member| Arc::clone(&member.own)).collect();
    let federation = Federation::new(answerers.clone())?.accepting(setup.accepted);
    let features = setup.scenario.features();
    let trained = TrainedSites {
        answerers: &answerers,
        federation: &federation,
        units: federation.units(),
        sites: &setup.sites,
        features: &features,
        truths: setup.truths,
    };

    let references = [Method::Chosen, Method::Oracle, Method::NewSite, Method::OwnSite];
    let methods: Vec<Method> = Rule::for_task(setup.scenario.task()).map(Method::from).chain(references).collect();
    let oracle = oracle_picks(&features, &setup.sites);
    let (scores, predictions) = Scorer { trained, oracle: &oracle, level: setup.level }.score(&methods)?;

    let of_rules = Traffic::of_fusing(federation.profiles(), features.columns().len());
    let mut predicted = Vec::new();
    for (score, prediction) in scores.methods.iter().zip(predictions) {
        let traffic = match score.method {
            Method::OwnSite => Some(Traffic::to_train(0)),
            method => method.is_deployable().then_some(of_rules),
        };
        let approach = Approach::Sites(score.method);
        predicted.push(Predicted { approach, prediction, intervals: score.intervals, traffic });
    }
    let (learned, unlearned) = learned::predict(setup, &members, &|site, share| progress(members.len() + site, share))?;
    predicted.push(learned);
    predicted.extend(best_site::predict(trained)?);
    Ok((FederationOutcome { scores, doubts: federation.units().doubts().to_vec(), unlearned }, predicted))
}
