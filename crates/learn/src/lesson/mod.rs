//! What a member's student is to copy, for each loss.

mod logits;
mod numbers;

use confero_answers::RosterError;
use confero_model::Lesson;
use confero_task::{Classes, Loss, Outcome, TargetSummary};

use crate::replies::Reply;

/// Also gives what the member will predict: with its own labels, as it spells them, and those of its teachers.
pub(crate) fn lesson(own: &TargetSummary, teachers: &[Reply]) -> Result<(Lesson, Outcome), RosterError> {
    let theirs = Outcome::of_sites(own.task(), teachers.iter().map(|teacher| &teacher.summary))?;
    let outcome = Outcome::from(own).joined(&theirs)?;
    let lesson = match outcome.loss() {
        Loss::SquaredError => numbers::lesson(teachers, own.sd()),
        Loss::LogLoss { .. } => logits::lesson(teachers, &Classes::of(&**own)),
    };
    Ok((lesson, outcome))
}
