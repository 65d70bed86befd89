//! What validation rows decide: the α of `d-ens`, and the rule of [`Method::Chosen`]. No test row is seen here.

use confero_fusion::{Errors, FusionOptions};

use super::{Exam, Method, fusion_options};
use crate::StudyError;

/// The thesis's grid (section 4.2).
const ALPHAS: [f64; 3] = [0.1, 1.0, 10.0];
/// Of more validation rows than this, each site gives its share.
const MOST_ROWS: usize = 4000;
/// Only predictions are compared. No residuals support this level, so no time goes into intervals.
const LEVEL_OF_NO_INTERVAL: f64 = 1.0 - 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub settled: Method,
    pub validation_rmse: Option<f64>,
}

impl Exam<'_> {
    pub(super) fn settle(&self, methods: &[Method]) -> Result<Vec<Choice>, StudyError> {
        let rows = self.validation_rows();
        let (answers, truths) = (self.ask(&rows)?, self.truths(&rows));
        let try_out = |settled: Method| -> Result<Choice, StudyError> {
            let options = FusionOptions { level: Some(LEVEL_OF_NO_INTERVAL), ..fusion_options(settled) };
            let fused = self.fuse(&answers, |_| true, options)?;
            Ok(Choice { settled, validation_rmse: Some(Errors::of(&fused.prediction, &truths).rmse()) })
        };
        let mut choices = Vec::new();
        for &method in methods {
            let tried = candidates(method).into_iter().map(try_out).collect::<Result<Vec<_>, _>>()?;
            choices.push(best(&tried).unwrap_or(Choice { settled: method, validation_rmse: None }));
        }
        let chosen = best(&choices);
        let settle = |choice: Choice| chosen.filter(|_| choice.settled == Method::Chosen).unwrap_or(choice);
        Ok(choices.into_iter().map(settle).collect())
    }

    fn validation_rows(&self) -> Vec<usize> {
        let all: usize = self.sites.iter().map(|site| site.validation.len()).sum();
        let quota = |rows: usize| (rows * MOST_ROWS).div_ceil(all);
        self.sites.iter().flat_map(|site| site.validation.iter().take(quota(site.validation.len()))).copied().collect()
    }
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
    let tried = choices.iter().filter_map(|choice| Some((choice.validation_rmse?, *choice)));
    tried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}
