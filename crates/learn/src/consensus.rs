//! From the teachers' answers to what they agree on, and to how each departs from that. No row of the member's is used.

use confero_model::Lesson;
use confero_statistics::{mean_and_sd, normalise};
use confero_task::Loss;

use crate::replies::Reply;

/// The power on a density. It is far below 1, since the queries lie where the teachers' densities are unsure.
const TEMPER: f64 = 0.4;
/// What a level that a teacher does not know leaves of its weight in that row.
const UNSEEN_FACTOR: f64 = 0.1;
/// Among fewer teachers, the one that strays is as often the only one that has learned much.
const FEWEST_TO_AGREE: usize = 5;

/// `answers` are `[teachers][rows, outputs]`, and each output has mean 0. `sizes` say how much each has had to learn
/// from. `weigh` gives a teacher's weight in a row from its claim to that row and its size, both as shares of all
/// teachers'.
pub(crate) fn agreed(
    loss: Loss,
    teachers: &[Reply],
    sizes: Vec<f64>,
    answers: &[Vec<f64>],
    agreement: &[f64],
    weigh: fn(f64, f64) -> f64,
) -> Lesson {
    let rows = teachers[0].answered();
    let outputs = answers[0].len() / rows;
    let sizes = normalised(sizes);

    let mut consensus = vec![0.0; rows * outputs];
    let mut mean_weights = vec![0.0; teachers.len()];
    for (row, consensus) in consensus.chunks_exact_mut(outputs).enumerate() {
        let claims = claims(teachers, &sizes, row);
        let weight = |site: usize| {
            let known = UNSEEN_FACTOR.powi(teachers[site].unseen_levels[row].min(8).into());
            weigh(claims[site], sizes[site]) * agreement[site] * known
        };
        for (site, weight) in normalised((0..teachers.len()).map(weight).collect()).into_iter().enumerate() {
            shift(consensus, &answers[site][row * outputs..][..outputs], weight);
            mean_weights[site] += weight / rows as f64;
        }
    }
    centre(&mut consensus, outputs);
    let departure = |answers: &Vec<f64>| answers.iter().zip(&consensus).map(|(own, all)| own - all).collect();
    Lesson {
        loss,
        departures: answers.iter().map(departure).collect(),
        consensus,
        weights: mean_weights,
        intercepts: Vec::new(),
        events: Vec::new(),
    }
}

/// `[teachers]`: 1 for a teacher that lies as near the median answer as most do, and much less for one that strays.
pub(crate) fn agreement(answers: &[Vec<f64>]) -> Vec<f64> {
    let middle: Vec<f64> = (0..answers[0].len()).map(|row| median(answers.iter().map(|own| own[row]))).collect();
    let distance = |own: &Vec<f64>| own.iter().zip(&middle).map(|(own, middle)| (own - middle).powi(2)).sum::<f64>();
    let distances: Vec<f64> = answers.iter().map(distance).collect();
    let usual = median(distances.iter().copied()).max(1e-9);
    distances.iter().map(|distance| (2.0 * usual / (distance + usual)).min(1.0).powi(2)).collect()
}

/// As [`agreement`], for teachers that learn from little, as from classes or events.
pub(crate) fn agreement_of_many(answers: &[Vec<f64>]) -> Vec<f64> {
    if answers.len() < FEWEST_TO_AGREE { vec![1.0; answers.len()] } else { agreement(answers) }
}

/// `[teachers]`: how likely the row is to be each one's. Those that withhold their density keep their share of all
/// rows.
fn claims(teachers: &[Reply], sizes: &[f64], row: usize) -> Vec<f64> {
    let densities: Vec<Option<f64>> = teachers.iter().map(|it| it.log_density.as_ref().map(|all| all[row])).collect();
    let top = densities.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max);
    let telling = || densities.iter().zip(sizes).filter_map(|(density, size)| Some(((*density)?, size)));
    let likelihood = |density: f64| (TEMPER * (density - top)).exp();
    let telling_size: f64 = telling().map(|(_, size)| size).sum();
    let usual = telling().map(|(density, size)| size * likelihood(density)).sum::<f64>() / telling_size;
    let claim =
        |(density, size): (&Option<f64>, &f64)| density.map_or(*size, |density| size * likelihood(density) / usual);
    densities.iter().zip(sizes).map(claim).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// Takes its mean off each column of `[rows, outputs]`, and returns those means.
pub(crate) fn centre(values: &mut [f64], outputs: usize) -> Vec<f64> {
    let mean = |output: usize| mean_and_sd(values[output..].iter().step_by(outputs).copied()).0;
    let means: Vec<f64> = (0..outputs).map(mean).collect();
    shift(values, &means, -1.0);
    means
}

/// Adds `factor` times `[outputs]` to each row of `[rows, outputs]`.
pub(crate) fn shift(values: &mut [f64], by: &[f64], factor: f64) {
    values.iter_mut().zip(by.iter().cycle()).for_each(|(value, by)| *value += factor * by);
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    normalise(&mut weights);
    weights
}
