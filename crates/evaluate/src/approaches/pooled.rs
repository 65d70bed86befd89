//! One model of every site's rows.

use std::sync::Arc;

use confero_model::OnProgress;
use confero_table::Column;
use confero_task::TargetKind;
use confero_trial::{Intervals, Scenario, TrialError, mean, train_site};

use crate::{
    approach::{Approach, Predicted},
    setup::Setup,
};

/// It is not told which site a row is from.
pub(crate) fn without_site(setup: &Setup<'_>, progress: OnProgress<'_>) -> Result<Predicted, TrialError> {
    predict(Approach::Pooled, setup.scenario, setup, progress)
}

/// It is told the site as a level, and by the mean of the site's training targets. That mean stands in for the level
/// where sites are too many for each to be kept as one. A class counts as its position, and a time as whether it ended in the event.
pub(crate) fn with_site(setup: &Setup<'_>, progress: OnProgress<'_>) -> Result<Predicted, TrialError> {
    let targets = &setup.truths.values;
    let mut levels = vec![None; targets.len()];
    let mut means = vec![f64::NAN; targets.len()];
    for (position, site) in setup.sites.iter().enumerate() {
        let site_mean = mean(site.training.iter().map(|&row| match setup.scenario.task().kind() {
            TargetKind::Duration => f64::from(targets[row] > 0.0),
            TargetKind::Quantity | TargetKind::Category => targets[row],
        }));
        for &row in site.held().iter().chain(&site.test) {
            levels[row] = Some(format!("site {position}"));
            means[row] = site_mean;
        }
    }
    let mut scenario = setup.scenario.clone();
    for (name, column) in
        [("site", Column::Levels(levels.into_iter().collect())), ("site mean", Column::Numbers(means))]
    {
        let mut name = name.to_owned();
        while scenario.table.get(&name).is_some() {
            name.push('+');
        }
        scenario.table.push(&name, column)?;
    }
    predict(Approach::PooledWithSite, &scenario, setup, progress)
}

fn predict(
    approach: Approach,
    scenario: &Scenario,
    setup: &Setup<'_>,
    progress: OnProgress<'_>,
) -> Result<Predicted, TrialError> {
    let rows = setup.pooled_rows();
    let model = train_site(scenario, (0, &rows), setup.training, progress)?;
    let answered = setup.ask_alone(Arc::new(model), &scenario.features(), &rows)?;
    Ok(Predicted {
        approach,
        intervals: Intervals::of(&answered, &setup.truths.take(&rows.test).values),
        prediction: answered.mean,
        traffic: Some(setup.traffic_of_pooling()),
    })
}
