//! What any model should beat: a constant and a linear or logistic regression, of each site's rows and of the pooled
//! rows.

use confero_baselines::{Linear, Logistic};
use confero_statistics::{class_counts, class_shares};
use confero_table::Table;
use confero_trial::{SiteRows, Targets, mean};

use crate::{
    approach::{Approach, Predicted, Traffic},
    setup::Setup,
};

pub(crate) fn predict(setup: &Setup<'_>) -> Vec<Predicted> {
    let features = setup.scenario.features();
    let pooled = [setup.pooled_rows()];
    let groups = [
        (&setup.sites[..], Approach::OwnLinear, Approach::OwnConstant, Traffic::to_train(0)),
        (&pooled[..], Approach::PooledLinear, Approach::PooledConstant, setup.traffic_of_pooling()),
    ];
    let mut predicted = Vec::new();
    for (sites, linear_approach, constant_approach, traffic) in groups {
        let mut of_linear = Vec::new();
        let mut of_constant = Vec::new();
        for site in sites {
            let (linear, constant) = linear_and_constant(&features, setup.targets, site);
            of_linear.extend(linear);
            of_constant.extend(constant.repeat(site.test.len()));
        }
        for (approach, prediction) in [(linear_approach, of_linear), (constant_approach, of_constant)] {
            predicted.push(Predicted { approach, prediction, intervals: None, traffic: Some(traffic) });
        }
    }
    predicted
}

/// `[the site's test rows, width]`, and the `[width]` that is the same for all.
fn linear_and_constant(features: &Table, targets: &Targets, site: &SiteRows) -> (Vec<f64>, Vec<f64>) {
    let SiteRows { training, test, .. } = site;
    let Targets { values, classes } = targets;
    if classes.is_empty() {
        let site_mean = mean(training.iter().map(|&row| values[row]));
        return (Linear::fit(features, training, values).predict(features, test), vec![site_mean]);
    }
    let codes: Vec<usize> = values.iter().map(|&class| class as usize).collect();
    let shares = class_shares(&class_counts(training.iter().map(|&row| codes[row]), classes.len()));
    (Logistic::fit(features, training, &codes, classes.len()).predict(features, test), shares)
}
