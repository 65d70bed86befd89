//! A lesson from the teachers' numbers, in which neither another unit nor an offset matters.

use confero_model::Lesson;
use confero_statistics::mean_and_sd;
use confero_task::Loss;

use crate::{
    consensus::{agreed, agreement},
    replies::Reply,
};

/// A teacher's target may vary by this factor more or less than the member's before all the excess is scaled away. Up
/// to there half of it is, since a wider target is as often a wider population as a steeper effect.
const LIKE_SDS: f64 = 2.0;
/// No teacher's answers may vary by more than this many of the member's standard deviations.
const MOST_VARIATION: f64 = 2.5;
/// Every teacher keeps this much of its usual weight in a row that others know better.
const FLOOR: f64 = 0.1;

/// `sd` is the standard deviation of the member's target.
pub(super) fn lesson(teachers: &[Reply], sd: f64) -> Lesson {
    let answers: Vec<Vec<f64>> = teachers.iter().map(|teacher| standardised(teacher, sd)).collect();
    let intercepts = teachers.iter().map(|teacher| mean_and_sd(teacher.mean.iter().copied()).0).collect();
    let sizes = teachers.iter().map(|teacher| teacher.rows.max(1) as f64).collect();
    let weigh = |claim: f64, size: f64| claim.sqrt() + FLOOR * size;
    Lesson { intercepts, ..agreed(Loss::SquaredError, teachers, sizes, &answers, &agreement(&answers), weigh) }
}

/// A teacher's answers less their mean, in the member's standard deviations.
fn standardised(teacher: &Reply, sd: f64) -> Vec<f64> {
    let (mean, variation) = mean_and_sd(teacher.mean.iter().copied());
    let theirs = teacher.summary.sd();
    let unit =
        if sd > 0.0 && theirs > 0.0 { theirs / (theirs / sd).clamp(LIKE_SDS.recip(), LIKE_SDS).sqrt() } else { sd };
    let unit = unit.max(variation / MOST_VARIATION).max(f64::MIN_POSITIVE);
    teacher.mean.iter().map(|answer| (answer - mean) / unit).collect()
}
