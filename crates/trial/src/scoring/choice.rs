//! What validation rows decide: the α of `d-ens`, and the rule of [`Method::Chosen`]. No test row is seen here.

use confero_fusion::FusionOptions;

use super::{method::Method, trained::TrainedSites};
use crate::{error::TrialError, sites::validation_sample};

/// The thesis's grid (section 4.2).
const ALPHAS: [f64; 3] = [0.1, 1.0, 10.0];
/// Only predictions are compared. No residuals support this level, so no time goes into intervals.
const LEVEL_OF_NO_INTERVAL: f64 = 1.0 - 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub settled: Method,
    pub validation_error: Option<f64>,
}

/// One choice per method.
pub(super) fn settle(trained: TrainedSites<'_>, methods: &[Method]) -> Result<Vec<Choice>, TrialError> {
    let rows = validation_sample(trained.sites).concat();
    let answers = trained.ask(&rows)?;
    let truths = trained.truths.take(&rows);
    let try_out = |settled: Method| -> Result<Choice, TrialError> {
        let options = FusionOptions { level: Some(LEVEL_OF_NO_INTERVAL), ..settled.fusion_options() };
        let (fused, _) = trained.fuse(&rows, &answers, |_| true, options)?;
        Ok(Choice { settled, validation_error: Some(truths.error(&fused.mean)) })
    };
    let mut choices = Vec::new();
    for &method in methods {
        let tried = candidates(method).into_iter().map(try_out).collect::<Result<Vec<_>, _>>()?;
        choices.push(best(&tried).unwrap_or(Choice { settled: method, validation_error: None }));
    }
    if let Some(chosen) = best(&choices) {
        choices.iter_mut().filter(|choice| choice.settled == Method::Chosen).for_each(|choice| *choice = chosen);
    }
    Ok(choices)
}

fn candidates(method: Method) -> Vec<Method> {
    match method {
        Method::Rule { rule, alpha: None } if rule.name() == "d-ens" => {
            ALPHAS.map(|alpha| Method::Rule { rule, alpha: Some(alpha) }).to_vec()
        }
        Method::Rule { .. } => vec![method],
        _ => Vec::new(),
    }
}

/// The first of those with the lowest validation error.
fn best(choices: &[Choice]) -> Option<Choice> {
    let tried = choices.iter().filter_map(|choice| Some((choice.validation_error?, *choice)));
    tried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}
