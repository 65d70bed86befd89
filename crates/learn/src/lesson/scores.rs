//! A lesson from the teachers' curves of risk: the score that multiplies each one's hazard, and the curves' heights.

use confero_model::Lesson;
use confero_statistics::{evenly, mean_and_sd};
use confero_task::{Horizons, Loss, hazard_of, risk_at};

use crate::{
    consensus::{agreed, agreement_of_many, centre},
    replies::Reply,
};

/// How many queries settle the height of a teacher's curve.
const SAMPLE_ROWS: usize = 1_000;

/// `horizons` are the member's.
pub(super) fn lesson(teachers: &[Reply], horizons: &Horizons) -> Lesson {
    let scores: Vec<Vec<f64>> = teachers.iter().map(scores).collect();
    let agreement = agreement_of_many(&scores);
    let events: Vec<f64> = teachers.iter().map(|teacher| teacher.summary.events().unwrap_or(0) as f64 + 0.5).collect();
    let loss = Loss::Hazard { horizons: horizons.times().len() };
    let lesson = agreed(loss, teachers, events.clone(), &scores, &agreement, |claim, size| claim + size);
    Lesson { intercepts: teachers.iter().flat_map(|teacher| heights(teacher, horizons)).collect(), events, ..lesson }
}

/// `[queries]`, with mean 0. Where hazards are not proportional, it is the average over the whole follow-up.
fn scores(teacher: &Reply) -> Vec<f64> {
    let curves = teacher.mean.chunks(teacher.summary.width());
    let mut scores: Vec<f64> = curves.map(|risks| hazard_of(risks[risks.len() - 1]).ln()).collect();
    centre(&mut scores, 1);
    scores
}

/// `[horizons]`: see [`Lesson::intercepts`].
fn heights(teacher: &Reply, horizons: &Horizons) -> Vec<f64> {
    let own = Horizons::of(teacher.summary.labels());
    let curves = evenly(&Vec::from_iter(teacher.mean.chunks(teacher.summary.width())), SAMPLE_ROWS);
    let height = |position: f64| match position > own.times().len() as f64 {
        true => f64::NAN,
        false => mean_and_sd(curves.iter().map(|risks| hazard_of(risk_at(risks, position)).ln())).0,
    };
    horizons.times().iter().map(|&time| height(own.position(time))).collect()
}
