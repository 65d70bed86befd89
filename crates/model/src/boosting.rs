//! Boosted trees beside a site's networks. They follow steps and thresholds, which networks blur.

use confero_statistics::evenly;
use confero_trees::{Booster, Edges, Examples, Forest, Growth};
use rayon::prelude::*;

use crate::{
    ModelError,
    encoding::{Encoding, Style},
    ensemble::Trees,
    held_out::{FoldOutputs, RowOutputs},
    hyperparameters::Stream,
    limits::MOST_TREE_INPUTS,
    mixing::mixed,
    recipes::{Fitting, Judged},
    shares::{Belief, share_for},
};

/// Fewer rows can neither grow trees nor tell what they are worth.
const FEWEST_ROWS: usize = 300;
/// Trees are fitted to no more rows than this, nor more rows times inputs than that.
const MOST_ROWS: usize = 200_000;
const MOST_CELLS: usize = 20_000_000;
/// How many rows, and rows times inputs, settle the thresholds that trees may use.
const SAMPLE_ROWS: usize = 20_000;
const SAMPLE_CELLS: usize = 4_000_000;

/// The folds grow their trees in rounds, and stop after some without progress.
const RATE: f32 = 0.3;
const TREES_PER_ROUND: usize = 10;
const MOST_ROUNDS: usize = 16;
const PATIENCE: usize = 3;
/// The trees that answer are fitted to all rows, which bear more fitting, and in smaller steps.
const FINAL_FIT: f32 = 1.5;
const FINAL_TREES_PER_TREE: usize = 4;
const MOST_FINAL_TREES: usize = 320;

/// The share of the mean that trees are expected to deserve.
const SHARE: Belief = Belief { mean: 0.35, deviation: 0.2 };
/// Trees that deserve less are not worth their time in each answer.
const LEAST_SHARE: f64 = 0.1;

/// Grows trees on the folds of `members`. If they deserve a share, they get it there and in `held_out`, and those for all rows are returned.
pub(crate) fn boost(
    fitting: Fitting<'_>,
    members: &mut [Judged],
    held_out: &mut FoldOutputs,
) -> Result<Option<Trees>, ModelError> {
    let Fitting { data, settings, progress, .. } = fitting;
    if fitting.rows().len() < FEWEST_ROWS || data.outputs() > 1 {
        return Ok(None);
    }
    let encoding = Encoding::new(data, Style::Clipped);
    if encoding.width() > MOST_TREE_INPUTS {
        return Ok(None);
    }
    let inputs = &*encoding.for_training(data);
    let sample = |rows: &[usize], most: usize, cells: usize| evenly(rows, most.min(cells / inputs.width().max(1)));
    let edges = &Edges::new(inputs, &sample(fitting.outline(), SAMPLE_ROWS, SAMPLE_CELLS));
    if edges.varying().is_empty() {
        return Ok(None);
    }
    let start = data.objective.start[0] as f32;
    let examples = Examples { head: data.objective.head, inputs, edges, targets: &data.scaled_targets, start };
    let booster = |index: usize, fit: &[usize], held_out: &[usize], rate: f32| {
        let key = settings.key(Stream::Trees).child(index as u64);
        Booster::new(examples, Growth { fit: &sample(fit, MOST_ROWS, MOST_CELLS), held_out, rate, key })
    };
    let go_on = || progress(1.0).continue_value().ok_or(ModelError::Stopped);

    let folds: Vec<(&Judged, &[usize])> = members.iter().zip(held_out.unseen.rows_by_fold()).collect();
    let of_fold = |(fold, &(judged, unseen)): (usize, &(&Judged, _))| booster(fold, &judged.fold.fit, unseen, RATE);
    // Beside networks, trees do best when they are fitted further than they would be alone.
    let loss_of_mix = |outputs: Vec<f64>| {
        let mix = mixed(&held_out.unseen.outputs, &outputs, SHARE.mean);
        data.mean_loss(&held_out.unseen.rows, &Vec::from_iter(mix.into_iter().map(|output| output as f32)))
    };
    let forests = grow_in_step(folds.par_iter().enumerate().map(of_fold).collect(), loss_of_mix, go_on)?;
    let outputs = |rows: &RowOutputs| -> Vec<f64> {
        let by_fold = forests.iter().zip(rows.rows_by_fold());
        by_fold.flat_map(|(forest, rows)| forest.predict(inputs, rows)).map(f64::from).collect()
    };
    let (unseen, seen) = (outputs(&held_out.unseen), outputs(&held_out.seen));
    let share = share_for(data, held_out, &unseen, SHARE);
    if share < LEAST_SHARE {
        return Ok(None);
    }
    held_out.mix_in(share, &unseen, &seen);

    let chosen = forests[0].trees();
    let trees = (FINAL_TREES_PER_TREE * chosen).min(MOST_FINAL_TREES);
    let mut last = booster(members.len(), fitting.rows(), &[], FINAL_FIT * RATE * chosen as f32 / trees as f32);
    for tree in 0..trees {
        go_on()?;
        // Searching for questions is most of the work, and the folds' questions, taken in turn, serve as well as new ones.
        last.grow(forests[tree % forests.len()].questions_of(tree * chosen / trees));
    }
    for (judged, forest) in members.iter_mut().zip(forests) {
        judged.trees = Some(Trees { share, forest, encoding: encoding.clone() });
    }
    Ok(Some(Trees { share, forest: last.forest(trees), encoding: encoding.clone() }))
}

/// Each fold's forest, at the one size at which `loss` was least for their held-out outputs, fold after fold.
fn grow_in_step(
    mut boosters: Vec<Booster<'_>>,
    loss: impl Fn(Vec<f64>) -> f64,
    go_on: impl Fn() -> Result<(), ModelError>,
) -> Result<Vec<Forest>, ModelError> {
    let mut best_loss = f64::INFINITY;
    let mut best_round = 1;
    for round in 1..=MOST_ROUNDS {
        go_on()?;
        boosters.par_iter_mut().for_each(|booster| (0..TREES_PER_ROUND).for_each(|_| booster.grow(&[])));
        let loss = loss(boosters.iter().flat_map(Booster::held_out_outputs).copied().map(f64::from).collect());
        if loss < best_loss {
            best_loss = loss;
            best_round = round;
        } else if round - best_round >= PATIENCE {
            break;
        }
    }
    Ok(boosters.iter().map(|booster| booster.forest(best_round * TREES_PER_ROUND)).collect())
}
