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
    /// Of sites that could not learn, or could not answer.
    pub warnings: Vec<Notice>,
}

/// The parts that `progress` hears of are each site's training, and then each site's learning.
pub(crate) fn predict(
    setup: &Setup<'_>,
    progress: OnPartProgress<'_>,
) -> Result<(FederationOutcome, Vec<Predicted>), EvaluateError> {
    let mut inputs = Vec::new();
    for site in setup.sites.iter().enumerate() {
        let mut input = SiteInput::new(setup.scenario, site, setup.training)?;
        input.protection = setup.protection;
        inputs.push(input);
    }
    let listeners: Vec<_> = (0..inputs.len()).map(|site| move |share| progress(site, share)).collect();
    let trainings = inputs.par_iter().zip(&listeners).with_max_len(1);
    let members =
        trainings.map(|(input, listener)| TrainedMember::new(input, setup, listener)).collect::<Result<Vec<_>, _>>()?;
    let silent: Vec<usize> = (0..members.len()).filter(|&site| members[site].shared.is_none()).collect();
    if members.len() - silent.len() < 2 {
        return Err(EvaluateError::TooFewShare(members.len() - silent.len()));
    }
    // A silent site's own model only keeps its place.
    let answerers: Vec<Arc<dyn Answerer>> =
        members.iter().map(|member| Arc::clone(member.shared.as_deref().unwrap_or(&member.own))).collect();
    let federation = Federation::new(answerers.clone())?.accepting(setup.accepted);
    let features = setup.scenario.features();
    let trained = TrainedSites {
        answerers: &answerers,
        federation: &federation,
        units: federation.units(),
        silent: &silent,
        sites: &setup.sites,
        features: &features,
        truths: setup.truths,
    };

    let references = [Method::Chosen, Method::Oracle, Method::NewSite];
    let methods: Vec<Method> = Rule::for_task(setup.scenario.task()).map(Method::from).chain(references).collect();
    let oracle = oracle_picks(&features, &setup.sites);
    let (scores, predictions) = Scorer { trained, oracle: &oracle, level: setup.level }.score(&methods)?;

    let of_rules = Traffic::of_fusing(
        members.iter().filter_map(|member| Some(member.shared.as_ref()?.profile())),
        features.columns().len(),
    );
    let mut predicted = Vec::new();
    for (score, prediction) in scores.methods.iter().zip(predictions) {
        let traffic = score.method.is_deployable().then_some(of_rules);
        let approach = Approach::Sites(score.method);
        predicted.push(Predicted { approach, prediction, intervals: score.intervals, traffic });
    }
    predicted.push(own_models(setup, &members)?);
    let (learned, mut warnings) =
        learned::predict(setup, &members, &|site, share| progress(members.len() + site, share))?;
    predicted.push(learned);
    for &site in &silent {
        let name = &setup.sites[site].name;
        warnings.push(format!("site {name:?} has too few persons to protect, so it learns but answers nobody").into());
    }
    predicted.extend(best_site::predict(trained)?);
    Ok((FederationOutcome { scores, doubts: federation.units().doubts().to_vec(), warnings }, predicted))
}

/// Each site answers its own rows with its private part.
fn own_models(setup: &Setup<'_>, members: &[TrainedMember<'_>]) -> Result<Predicted, EvaluateError> {
    let features = setup.scenario.features();
    let ask = |(member, site): (&TrainedMember<'_>, _)| setup.ask_alone(Arc::clone(&member.own), &features, site);
    let forecasts = members.iter().zip(&setup.sites).map(ask).collect::<Result<_, _>>()?;
    Ok(setup.joined(Approach::OWN_SITE, forecasts, Traffic::to_train(0)))
}
