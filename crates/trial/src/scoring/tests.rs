//! Scores sites that give fixed answers, so that every score can be worked out by hand.

use std::sync::Arc;

use confero_answers::{Abstention, Answerer, Answers, Profile, Query};
use confero_error_model::{HeldOutErrors, Residuals};
use confero_fusion::Federation;
use confero_table::{Column, Table};
use confero_task::{NumberSummary, TargetSummary, Truths};

use super::*;
use crate::sites::SiteRows;

/// Answers `mean` to every row, and knows the rows whose x is near `mean`.
struct Fixed(Profile);

impl Answerer for Fixed {
    fn profile(&self) -> &Profile {
        &self.0
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let (mean, x) = (self.0.summary.mean().unwrap(), query.rows.get("x").unwrap().numbers());
        Ok(Answers {
            mean: vec![mean; x.len()],
            uncertainty: Some(vec![1.0; x.len()]),
            log_density: Some(x.iter().map(|x| -100.0 * (x - mean).abs()).collect()),
            familiar: Some(x.iter().map(|&x| x == mean).collect()),
            ..Answers::default()
        })
    }
}

/// Site b answers 0 and site a answers 10. Rows 0 to 2 are b's training, validation and test row, and so on for a.
fn score(methods: &str, x: [f64; 6], targets: [f64; 6]) -> TrialScores {
    let site = |name: &str, row: usize| SiteRows {
        name: name.into(),
        training: vec![row],
        validation: vec![row + 1],
        test: vec![row + 2],
    };
    let answerer = |name: &str, mean: f64| -> Arc<dyn Answerer> {
        Arc::new(Fixed(Profile {
            name: name.into(),
            hash: name.into(),
            protection: confero_answers::Protection::Exact,
            source: None,
            dictionary: None,
            trends: Vec::new(),
            columns: Vec::new(),
            scales: Vec::new(),
            target: "y".into(),
            rows: 2,
            summary: TargetSummary::Regression(NumberSummary { mean, sd: 1.0, bounds: Default::default() }),
            mean_uncertainty: Some(1.0),
            errors: HeldOutErrors {
                mean_squared: 1.0,
                residuals: Residuals::of_scores(&[2.0; 19], 0.0),
                distribution: None,
            },
        }))
    };
    let (sites, features) = ([site("b", 0), site("a", 3)], Table::new([("x", Column::Numbers(x.into()))]).unwrap());
    let answerers = [answerer("b", 0.0), answerer("a", 10.0)];
    let federation = Federation::new(answerers.to_vec()).unwrap();
    let oracle = oracle_picks(&features, &sites);
    let trained = TrainedSites {
        answerers: &answerers,
        federation: &federation,
        units: &Default::default(),
        silent: &[],
        sites: &sites,
        features: &features,
        truths: &Truths::new(answerers[0].profile().outcome(), "y", targets.to_vec().into()),
    };
    let scorer = Scorer { trained, oracle: &oracle, level: 0.9 };
    scorer.score(&methods.split(' ').map(|name| name.parse().unwrap()).collect::<Vec<_>>()).unwrap().0
}

#[test]
fn scores_are_those_worked_out_by_hand() {
    // Site b's test row lies among site a's rows.
    let scores = score(
        "oracle own-site new-site mean familiarity",
        [0.0, 0.0, 9.0, 10.0, 10.0, 10.0],
        [0.0, 0.0, 9.0, 10.0, 10.0, 13.0],
    );
    let column = |of: fn(&Score) -> f64| scores.methods.iter().map(of).collect::<Vec<_>>();
    assert_eq!(column(|score| score.figures["mae"]), [2.0, 6.0, 7.0, 6.0, 2.0]);
    assert_eq!(column(|score| score.own_site_picked), [0.5, 1.0, 0.0, 0.5, 0.5]);
    assert_eq!(scores.methods[4].weights, [[0.0, 1.0], [0.0, 1.0]]);
    let intervals = scores.methods[4].intervals.unwrap();
    assert_eq!((intervals.coverage, intervals.width, scores.unfamiliar), (0.5, Some(4.0), 0.5));
    assert_eq!((scores.own_errors.0[4].mean_error(), scores.foreign_errors.0[4].mean_error()), (6.0, 7.0));
}

#[test]
fn validation_rows_choose_even_where_test_rows_disagree() {
    let scores = score("familiarity mean chosen", [0.0, 0.0, 0.0, 10.0, 10.0, 10.0], [0.0, 5.0, 0.0, 10.0, 5.0, 10.0]);
    let [familiarity, _, chosen] = &scores.methods[..] else { panic!("three methods were scored") };
    assert_eq!((chosen.settled.to_string(), chosen.figures["rmse"]), ("mean".into(), 5.0));
    assert!(familiarity.figures["rmse"] < 1e-9);
}
