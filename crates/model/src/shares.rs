//! How much of a mix a second predictor should give, beside the networks: its posterior mean, by the held-out rows.

use crate::{held_out::FoldOutputs, mixing::mixed, site_data::SiteData};

/// Where it has no closed form, the posterior is taken at this many steps from 0 to 1.
const STEPS: u32 = 20;

/// A normal prior on a share, and how errors move it.
#[derive(Clone, Copy)]
pub(crate) struct Belief {
    pub mean: f64,
    pub deviation: f64,
}

/// `other` holds the second predictor's outputs for the rows of [`FoldOutputs::unseen`].
pub(crate) fn share_for(data: &SiteData<'_>, held_out: &FoldOutputs, other: &[f64], belief: Belief) -> f64 {
    let (rows, networks) = (&held_out.unseen.rows, &held_out.unseen.outputs);
    let share = if data.objective.is_least_squares() {
        by_errors(&data.errors(rows, networks), &data.errors(rows, other), belief, held_out.shrinkage)
    } else {
        by_loss(data, held_out, other, belief)
    };
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

/// `shrinkage` is what averaging will make of the networks' errors.
fn by_errors(networks: &[f64], other: &[f64], belief: Belief, shrinkage: f64) -> f64 {
    let pairs = || networks.iter().zip(other).map(|(ours, theirs)| (ours, theirs - ours));
    let mixed_squares: f64 = pairs().map(|(error, step)| (error + belief.mean * step).powi(2)).sum();
    let prior_weight = mixed_squares / networks.len() as f64 / belief.deviation.powi(2);
    // What averaging removes is noise of each network's own, which no mix should get the credit for removing.
    let averaged_away = (1.0 - shrinkage.powi(2)) * pairs().map(|(error, _)| error * error).sum::<f64>();
    let pull = pairs().map(|(error, step)| -error * step).sum::<f64>() - averaged_away;
    let stiffness = (pairs().map(|(_, step)| step * step).sum::<f64>() - averaged_away).max(0.0);
    (pull + prior_weight * belief.mean) / (stiffness + prior_weight)
}

fn by_loss(data: &SiteData<'_>, held_out: &FoldOutputs, other: &[f64], belief: Belief) -> f64 {
    posterior_mean(belief, |share| {
        let outputs = mixed(&held_out.unseen.outputs, other, share);
        let loss: f64 = data.errors(&held_out.unseen.rows, &outputs).iter().sum();
        loss - (1.0 - share).powi(2) * held_out.averaged_away
    })
}

/// The share of the second of two predictors, whose `outputs` are for the rows of [`FoldOutputs::unseen`]. `trust` is
/// the power on a normal likelihood.
pub(crate) fn share_between(
    data: &SiteData<'_>,
    held_out: &FoldOutputs,
    outputs: [&[f64]; 2],
    belief: Belief,
    trust: f64,
) -> f64 {
    let rows = &held_out.unseen.rows;
    let draws = data.structure.count_groups(rows) as f64;
    posterior_mean(belief, |share| {
        let errors = data.errors(rows, &mixed(outputs[0], outputs[1], share));
        match data.objective.is_least_squares() {
            true => {
                trust * draws / 2.0 * errors.iter().map(|error| error * error).sum::<f64>().max(f64::MIN_POSITIVE).ln()
            }
            false => errors.iter().sum::<f64>() * draws / rows.len() as f64,
        }
    })
}

/// `misfit` is the negative log-likelihood of a share.
fn posterior_mean(belief: Belief, misfit: impl Fn(f64) -> f64) -> f64 {
    let cost = |share: f64| misfit(share) + 0.5 * ((share - belief.mean) / belief.deviation).powi(2);
    let costs: Vec<(f64, f64)> =
        (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)).map(|share| (share, cost(share))).collect();
    let least = costs.iter().map(|&(_, cost)| cost).fold(f64::INFINITY, f64::min);
    let posterior = || costs.iter().map(|&(share, cost)| (share, (least - cost).exp()));
    posterior().map(|(share, weight)| share * weight).sum::<f64>() / posterior().map(|(_, weight)| weight).sum::<f64>()
}
