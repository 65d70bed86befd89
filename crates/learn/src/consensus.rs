//! From the teachers' answers to what they agree on, and to how each departs from that. No row of the member's is used.

use confero_familiarity::mean_and_spread;
use confero_fusion::Classes;
use confero_model::Lesson;

use crate::{logits::logits, replies::Reply};

/// A teacher's target may vary by this factor more or less than the member's before all the excess is scaled away. Up
/// to there half of it is, since a wider target is as often a wider population as a steeper law.
const LIKE_SPREADS: f64 = 2.0;
/// No teacher's answers may vary by more than this many of the member's spreads.
const MOST_VARIATION: f64 = 2.5;
/// Answers that vary by less than this are taken to be in a smaller unit, where a hub does not tell the target's spread.
const LEAST_VARIATION: f64 = 0.05;
/// The power on a density. It is far below 1, since the queries lie where the teachers' densities are unsure.
const TEMPER: f64 = 0.4;
/// Every teacher keeps this much of its usual weight in a row that others know better.
const FLOOR: f64 = 0.1;
/// What a level that a teacher does not know leaves of its weight in that row.
const UNSEEN_FACTOR: f64 = 0.1;
/// Among fewer classifiers, the one that strays is as often the only one that has learned much.
const FEWEST_CLASSIFIERS_TO_AGREE: usize = 5;

/// `spread` is that of the member's target.
pub(crate) fn lesson(teachers: &[Reply], spread: f64) -> Lesson {
    let answers: Vec<Vec<f64>> = teachers.iter().map(|teacher| standardised(teacher, spread)).collect();
    let levels = teachers.iter().map(|teacher| mean_and_spread(teacher.mean.iter().copied()).0).collect();
    Lesson { levels, ..agreed(teachers, &answers, &agreement(&answers), |claim, size| claim.sqrt() + FLOOR * size) }
}

/// `classes` are those of the member and of all teachers. A teacher's levels, which its prevalences set, are kept apart
/// from what it says of the rows, so that another prevalence neither counts as straying nor bends the consensus.
pub(crate) fn lesson_of_classes(teachers: &[Reply], classes: &Classes) -> Lesson {
    let mut answers = logits(teachers, classes);
    let outputs = answers[0].len() / teachers[0].answered();
    let levels: Vec<Vec<f64>> = answers.iter_mut().map(|answers| centre(answers, outputs)).collect();
    let agreement =
        if teachers.len() < FEWEST_CLASSIFIERS_TO_AGREE { vec![1.0; teachers.len()] } else { agreement(&answers) };
    // A class tells less than a number, so averaging many teachers matters as much as hearing the nearest.
    let mut lesson = agreed(teachers, &answers, &agreement, |claim, size| claim + size);
    let level = |output: usize| levels.iter().zip(&lesson.weights).map(|(own, weight)| weight * own[output]).sum();
    let common: Vec<f64> = (0..outputs).map(level).collect();
    shift(&mut lesson.consensus, &common, 1.0);
    for (departure, own) in lesson.departures.iter_mut().zip(&levels) {
        shift(departure, own, 1.0);
        shift(departure, &common, -1.0);
    }
    lesson
}

/// `answers` are `[teachers][rows, outputs]`, and each output has mean 0. `weigh` gives a teacher's weight in a row from its
/// claim to that row and its size, both as shares of all teachers'.
fn agreed(teachers: &[Reply], answers: &[Vec<f64>], agreement: &[f64], weigh: fn(f64, f64) -> f64) -> Lesson {
    let rows = teachers[0].answered();
    let outputs = answers[0].len() / rows;
    let sizes = normalised(teachers.iter().map(Reply::size).collect());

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
    Lesson { departures: answers.iter().map(departure).collect(), consensus, weights: mean_weights, levels: Vec::new() }
}

/// A teacher's answers less their mean, in the member's spreads. So neither another unit nor an offset matters.
fn standardised(teacher: &Reply, spread: f64) -> Vec<f64> {
    let (mean, variation) = mean_and_spread(teacher.mean.iter().copied());
    let unit = match teacher.target_spread {
        Some(theirs) if spread > 0.0 && theirs > 0.0 => {
            theirs / (theirs / spread).clamp(LIKE_SPREADS.recip(), LIKE_SPREADS).sqrt()
        }
        None if variation < LEAST_VARIATION * spread => variation / LEAST_VARIATION.sqrt(),
        _ => spread,
    };
    let unit = unit.max(variation / MOST_VARIATION).max(f64::MIN_POSITIVE);
    teacher.mean.iter().map(|answer| (answer - mean) / unit).collect()
}

/// `[teachers]`: 1 for a teacher that lies as near the median answer as most do, and much less for one that strays.
fn agreement(answers: &[Vec<f64>]) -> Vec<f64> {
    let middle: Vec<f64> = (0..answers[0].len()).map(|row| median(answers.iter().map(|own| own[row]))).collect();
    let distance = |own: &Vec<f64>| own.iter().zip(&middle).map(|(own, middle)| (own - middle).powi(2)).sum::<f64>();
    let distances: Vec<f64> = answers.iter().map(distance).collect();
    let usual = median(distances.iter().copied()).max(1e-9);
    distances.iter().map(|distance| (2.0 * usual / (distance + usual)).min(1.0).powi(2)).collect()
}

/// `[teachers]`: how likely the row is to be each one's. Those that withhold their density keep their share of all rows.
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
    let mean = |output: usize| mean_and_spread(values[output..].iter().step_by(outputs).copied()).0;
    let means: Vec<f64> = (0..outputs).map(mean).collect();
    shift(values, &means, -1.0);
    means
}

/// Adds `factor` times `[outputs]` to each row of `[rows, outputs]`.
fn shift(values: &mut [f64], by: &[f64], factor: f64) {
    values.iter_mut().zip(by.iter().cycle()).for_each(|(value, by)| *value += factor * by);
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}
