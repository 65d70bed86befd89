//! What any model should beat: a constant and a linear or logistic regression, of each site's rows and of the pooled
//! rows.

use confero_baselines::{Linear, constant};

use crate::{
    approach::{Approach, Predicted, Traffic},
    setup::Setup,
};

pub(crate) fn predict(setup: &Setup<'_>) -> Vec<Predicted> {
    let features = setup.scenario.features();
    let truths = &setup.truths.values;
    let loss = setup.truths.outcome.loss();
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
            of_linear.extend(Linear::fit(&features, &site.training, truths, loss).predict(&features, &site.test));
            of_constant.extend(constant(&site.training, truths, loss).repeat(site.test.len()));
        }
        for (approach, prediction) in [(linear_approach, of_linear), (constant_approach, of_constant)] {
            predicted.push(Predicted { approach, prediction, intervals: None, traffic: Some(traffic) });
        }
    }
    predicted
}
